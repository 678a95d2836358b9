"""Finds what a list's pegs, disks and columns stand for, by playing each way to read them."""

from collections.abc import Iterator

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import readings
from hanoi_robot.move_lists.grammar import Form
from hanoi_robot.move_lists.listing import Listing
from hanoi_robot.move_lists.playthrough import Given, PlayedList
from hanoi_robot.move_lists.scanning import Entry
from hanoi_robot.move_lists.vocabulary import KINDS
from hanoi_robot.planner.notation import fold

CONVINCING = 3
"""So many legal moves in a row do not happen by chance under a wrong reading."""


def best_reading(listing: Listing, given: Given) -> PlayedList:
    """Return the usual reading, unless another solves, or gets going where that fails at once."""
    tried = _readings(listing, given)
    if (usual := next(tried)).solved:
        return usual
    fails_at_once = not usual.legal and len(usual.moves) < CONVINCING
    better = [r for r in tried if len(r.moves) >= CONVINCING and (r.solved or fails_at_once)]
    return max([usual, *better], key=lambda played: (played.solved, len(played.moves)))


def _readings(usual: Listing, given: Given) -> Iterator[PlayedList]:
    """Yield the usual reading, played, and then every other that the list leaves room for."""
    refusals, played, told = [], False, None
    if given.pegs and given.spelt_as:
        peg_of = dict(zip(map(fold, given.spelt_as), given.pegs, strict=True))
        told = [readings.PegReading(given.pegs, peg_of)]
    for listing, notes in _orders(usual, given):
        for pegs in told or readings.peg_readings(listing.entries, given.pegs):
            first_pegs = [pegs.pegs[0]]
            if given.start is None and listing.entries:
                first_pegs.append(pegs.peg_of.get(str(listing.entries[0].source), pegs.pegs[0]))
            for disks in readings.disk_readings(listing.entries):
                disks = disks._replace(assumed=notes + disks.assumed)
                for first_peg in dict.fromkeys(first_pegs):
                    try:
                        yield PlayedList(listing, pegs, disks, given, first_peg)
                        played = True
                    except InputError as refusal:  # The start or goal names other pegs.
                        refusals.append(refusal)
    if not played:
        raise refusals[0]


def _orders(listing: Listing, given: Given) -> Iterator[tuple[Listing, tuple[str, ...]]]:
    """Yield the listing, and then with its values in the other order that its lines may have."""
    yield listing, ()
    distinct = set(listing.entries)
    if all(e.style.form is Form.NUMBERS and e.style.width == 3 for e in distinct):
        order = "from, to and disk"
        turned = {
            e: Entry(e.style, str(e.loose), e.source, int(e.target or 0), None) for e in distinct
        }
    elif (
        all(e.style.width and e.style.words - KINDS.keys() for e in distinct) and not given.columns
    ):
        order = "the target and the source"  # Nothing but unknown words tells them apart.
        turned = {e: Entry(e.style, e.target, e.source, e.disk, e.loose) for e in distinct}
    else:
        return
    note = f"each line gives {order}, in that order (--columns)"
    yield Listing([turned[entry] for entry in listing.entries], listing.lines), (note,)


def refuse_if_pegs_are_ambiguous(replay: PlayedList) -> None:
    """Pegs 1 and 2 alone may be the left two or the right two. A tower on the left settles it."""
    given, listing = replay.given, replay.listing
    is_open = given.start and not given.spelt_as
    other = is_open and readings.counted_from_zero(listing.entries, given.pegs)
    if not other:
        return
    disks = next(readings.disk_readings(listing.entries))
    if PlayedList(listing, other, disks, given, "").moves:
        raise InputError(
            "The list's pegs may be counted from 0 or from 1, and the moves differ.\n"
            "Say which with `--pegs 0,1,2` or `--pegs 1,2,3`, or name the pegs by letter."
        )
