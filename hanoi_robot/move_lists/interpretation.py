"""Work out what a list's peg names, numbers and columns stand for, by playing each possibility."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.entries import ListEntry, Listing
from hanoi_robot.move_lists.grammar import RecordForm
from hanoi_robot.move_lists.playthrough import DiskMapping, ListOptions, PegMapping, Playthrough
from hanoi_robot.move_lists.templates import SAMPLE_SIZE, look_like_steps
from hanoi_robot.move_lists.vocabulary import KIND_OF_WORD, PEG_FAMILIES, PegFamily
from hanoi_robot.planner.notation import MAX_PEGS, PEGS, fold

CONVINCING_MOVES = 3
"""This many legal moves in a row do not happen by chance under a wrong interpretation."""
_COUNTED_FROM_ONE, _COUNTED_FROM_ZERO = PEG_FAMILIES[1:3]


def play_best(listing: Listing, options: ListOptions) -> Playthrough:
    """Play a move list under the interpretation of its pegs and numbers that suits it best.

    That is the usual one, unless another solves the puzzle, or makes several legal moves where
    the usual one fails at once.
    """
    playthroughs = _play_each_interpretation(listing, options)
    usual = next(playthroughs)
    if usual.solved:
        return usual
    fails_at_once = not usual.legal and len(usual.moves) < CONVINCING_MOVES
    better = [
        other
        for other in playthroughs
        if len(other.moves) >= CONVINCING_MOVES and (other.solved or fails_at_once)
    ]
    return max([usual, *better], key=lambda played: (played.solved, len(played.moves)))


def refuse_ambiguous_peg_numbers(played: Playthrough) -> None:
    """Raise InputError if a list's numbered pegs could count from 0 as well as from 1.

    Pegs 1 and 2 alone may be the left two or the right two. That matters only with a stated
    start, from which counting from 0 also gives a legal first move.
    """
    options = played.options
    entries = played.listing.entries
    if not options.start or options.list_peg_names or any(map(str.isdigit, options.pegs or ())):
        return
    names = _peg_names(entries)
    count = len(options.pegs or PEGS)
    from_zero = _COUNTED_FROM_ZERO[:count]
    if names and _all_in(names, from_zero) and _all_in(names, _COUNTED_FROM_ONE[:count]):
        pegs = _map_by_position(from_zero, names, options.pegs)
        if replace(played, pegs=pegs, disks=next(_disk_mappings(entries))).moves:
            raise InputError(
                "The list's pegs may be counted from 0 or from 1, and the moves differ.\n"
                "Say which with `--pegs 0,1,2` or `--pegs 1,2,3`, or name the pegs by letter."
            )


def refuse_guessed_peg_order(played: Playthrough) -> None:
    """Raise InputError if a stated goal or start means pegs that the list's names do not identify.

    Names with no known order are ordered by the list's own moves. It would then always end on the
    last peg, and so a tower on the helper peg would pass for solved.
    """
    if not played.pegs.is_by_use:
        return
    options = played.options
    starts_as_a_tower = len(set(played.start.places)) == 1
    stated = options.goal or (None if starts_as_a_tower else options.start)
    if stated is None:
        return
    typed = played.names_used_in(stated)
    names = list(played.pegs.peg_of)
    if list(map(fold, typed)) == names:  # The option is in the list's own names.
        return
    first, *others = names
    message = f"The list's names do not say which of its pegs is {typed[-1]}. Give them in order:"
    for last in others:
        order = ",".join([first, *(name for name in others if name != last), last])
        message += f"\n  if it is {last}, use `--pegs {order}`."
    raise InputError(message)


def _play_each_interpretation(as_written: Listing, options: ListOptions) -> Iterator[Playthrough]:
    """Play a list with each column order, peg mapping, disk numbering and starting peg in turn.

    The usual interpretation comes first. Raise InputError if the options fit none of them.
    """
    refusals = []
    any_played = False
    for listing, notes in _column_orders(as_written, options):
        entries = listing.entries
        for pegs, disks in product(_peg_mappings(entries, options), _disk_mappings(entries)):
            disks = disks._replace(assumed=notes + disks.assumed)
            first_pegs = [pegs.names[0]]
            if options.start is None and entries:
                first_pegs.append(pegs.peg_of.get(str(entries[0].source), pegs.names[0]))
            for first_peg in dict.fromkeys(first_pegs):
                try:
                    yield Playthrough(listing, pegs, disks, options, first_peg)
                    any_played = True
                except InputError as refusal:  # The start or goal names other pegs.
                    refusals.append(refusal)
    if not any_played:
        raise refusals[0]


def _column_orders(
    listing: Listing, options: ListOptions
) -> Iterator[tuple[Listing, tuple[str, ...]]]:
    """Yield a list as written, and then with each line's values in their other possible order.

    Each comes with the notes that tell the user what was assumed.
    """
    yield listing, ()
    distinct = set(listing.entries)
    styles = {entry.style for entry in distinct}
    # With no arrow and no known word for `from` or `to`, the target may come first.
    in_unknown_words = all(s.bare_values and s.words - KIND_OF_WORD.keys() for s in styles)
    if all(style.form is RecordForm.NUMBERS and style.bare_values == 3 for style in styles):
        order = "from, to and disk"
        reordered = {
            e: ListEntry(e.style, str(e.unlabelled), e.source, int(e.target or 0), None)
            for e in distinct
        }
    elif in_unknown_words and not options.columns:
        order = "the target and the source"
        reordered = {e: replace(e, source=e.target, target=e.source) for e in distinct}
    else:
        return
    note = f"each line gives {order}, in that order (--columns)"
    yield Listing([reordered[entry] for entry in listing.entries], listing.lines), (note,)


def _peg_mappings(entries: list[ListEntry], options: ListOptions) -> Iterator[PegMapping]:
    """Yield the ways to match a list's peg names to the puzzle's pegs, the most usual first."""
    pegs = options.pegs or PEGS
    names = _peg_names(entries)
    uses_stated_names = options.pegs and (
        options.list_peg_names or set(map(fold, pegs)) & set(names)
    )
    if uses_stated_names or not names:
        yield PegMapping(
            pegs, dict(zip(map(fold, options.list_peg_names or pegs), pegs, strict=True))
        )
        return
    # The first move chooses a family of names, such as letters. The others break a tie.
    family = max(
        PEG_FAMILIES, key=lambda f: (_count_in(names[:2], f), _count_in(names, f[: len(pegs)]))
    )
    fitted = family[: len(pegs)]
    opens_in_family = _all_in(names[:2], family) and _all_in(names[:1], fitted)
    if opens_in_family:
        yield _map_by_position(fitted, names, options.pegs)
    if _all_in(names, fitted):
        return
    wider = [f[:size] for size in (4, MAX_PEGS) for f in PEG_FAMILIES if len(f) >= size]
    wider = [each for each in wider if _all_in(names, each)]
    if wider and not options.pegs:
        yield _map_by_position(wider[0], names, None)
    elif not opens_in_family or len(names) == len(pegs):
        by_use = _order_by_use(names, str(entries[-1].target), len(pegs))
        yield _map_by_position(by_use, names, options.pegs)._replace(is_by_use=True)


def _peg_names(entries: list[ListEntry]) -> list[str]:
    """Return the peg names of a list in the order of their first use."""
    pairs = ((entry.source, entry.target) for entry in dict.fromkeys(entries))
    return list(dict.fromkeys(name for pair in pairs for name in pair if name is not None))


def _count_in(names: list[str], family: PegFamily) -> int:
    """Return how many of the peg names belong to a family of names, such as left, middle, right."""
    return sum(any(name in peg for peg in family) for name in names)


def _all_in(names: list[str], family: PegFamily) -> bool:
    """Return whether every peg name belongs to a family of names, such as left, middle, right."""
    return _count_in(names, family) == len(names)


def _order_by_use(names: list[str], last_target: str, count: int) -> PegFamily:
    """Put unfamiliar peg names in order: the list's first source, the others, its last target.

    `names` are in order of first use. Names are made up if there are fewer than `count`.
    """
    first, *others = names[:count]
    unused = [f"spare{number}" for number in range(count)]
    last = last_target if last_target in others else (others or unused)[-1]
    middle = [name for name in others if name != last] + unused
    return tuple((name,) for name in (first, *middle[: count - 2], last))


def _map_by_position(
    family: PegFamily, names: list[str], pegs: tuple[str, ...] | None
) -> PegMapping:
    """Match a family of peg names to the puzzle's `pegs`, from left to right.

    `names` are those that the list uses. If `pegs` is None, the puzzle takes the list's names.
    """
    used = [next((name for name in names if name in peg), peg[0]) for peg in family]
    # Letters and Roman numerals were folded to lower case.
    shown = tuple(n.upper() if len(n) == 1 or n in ("ii", "iii", "iv") else n for n in used)
    pegs = pegs or shown
    peg_of = {name: peg for spellings, peg in zip(family, pegs, strict=False) for name in spellings}
    note = f"the pegs are {', '.join(shown)}, in that order (--pegs)"
    if pegs != shown:
        note = f"the list's pegs {', '.join(shown)} are {', '.join(pegs)}"
    return PegMapping(pegs, peg_of, () if pegs == shown == PEGS else (note,))


def _disk_mappings(entries: list[ListEntry]) -> Iterator[DiskMapping]:
    """Yield the ways in which a list may number its disks: from 1, from 0, or from the largest."""
    number_of, assumed = _written_disks(entries)
    numbers = list(number_of.values())
    if not numbers or numbers[0] != 0:
        yield DiskMapping(number_of, assumed)
    if 0 in numbers:
        note = "the list counts disks from 0, so its disk 0 is disk 1 here"
        yield DiskMapping({entry: n + 1 for entry, n in number_of.items()}, (*assumed, note))
    if numbers and min(numbers) < numbers[0] == max(numbers):
        note = f"the list counts disks from the largest, so its disk {numbers[0]} is disk 1 here"
        disk_of = {entry: numbers[0] + 1 - n for entry, n in number_of.items()}
        yield DiskMapping(disk_of, (*assumed, note))


def _written_disks(entries: list[ListEntry]) -> DiskMapping:
    """Return the disk number that is written in each entry of a list.

    If no number is labelled as a disk, an unlabelled number on every line is taken for the disk,
    unless it counts the steps.
    """
    distinct = dict.fromkeys(entries)
    labelled = {entry: entry.disk for entry in distinct if entry.disk is not None}
    unlabelled = {entry: entry.unlabelled for entry in distinct if entry.unlabelled is not None}
    if labelled or not unlabelled:
        return DiskMapping(labelled)
    on_every_line = len(unlabelled) == len(distinct)
    if not on_every_line:
        return DiskMapping({}, ("the numbers beside some moves are not disks (--columns)",))
    if look_like_steps([unlabelled[entry] for entry in entries[:SAMPLE_SIZE]]):
        return DiskMapping({}, ("the number beside each move counts the steps (--columns)",))
    return DiskMapping(unlabelled, ("the number beside each move is its disk (--columns)",))
