"""Chooses which lines of a text are its move list by playing them, and refuses if in doubt."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.best_reading import (
    CONVINCING,
    best_reading,
    refuse_if_pegs_are_ambiguous,
)
from hanoi_robot.move_lists.listing import Listing, Parts, list_moves
from hanoi_robot.move_lists.playthrough import Given, PlayedList
from hanoi_robot.move_lists.scanning import Entry
from hanoi_robot.move_lists.tables import Columns
from hanoi_robot.move_lists.text import ADVICE, quote

_ELLIPSIS = re.compile(r"\W*(\.\.\.|…|⋮)")
_MOST_RESTARTS = 8
"""At so many of its first breaks, a list is tried for a fresh start."""


def choose(text: str, given: Given) -> tuple[PlayedList, list[str]]:
    """Return the list, played, and a note if lines that resemble moves were left out of it."""
    columns = None if given.columns is None else Columns.named(given.columns)
    listed = partial(list_moves, pegs=given.spelt_as or given.pegs or (), columns=columns)
    parts, alike = listed(text) if given.lines is None else _picked(text, given.lines, listed)
    play = partial(best_reading, given=given)
    best = _one_list(parts or [Listing([], [])], play)
    if parts and given.lines is None and not (best and (best.legal or best.solved_early)):
        best = _second_look(text, _joined(parts), best, play)
    if best is None:
        raise InputError(_rivalry(text, parts))
    if not best.listing.entries and not best.solved:
        raise InputError(f"It holds no moves. {ADVICE}")
    refuse_if_pegs_are_ambiguous(best)
    _refuse_if_moves_are_left_out(text, best)
    if not (aside := alike.difference(best.listing.lines)):
        return best, []
    line, more = min(aside), len(aside) - 1
    others = f"; nor {'is 1 more line' if more == 1 else f'are {more} more lines'}" * bool(more)
    return best, [f"line {line}, {quote(text, line)}, is not a move{others}"]


def _picked(text: str, lines: str, listed: Callable[[str], Parts]) -> Parts:
    """Return the part that spans just these lines, or else all the moves within them."""
    rows, span = text.split("\n"), re.fullmatch(r" *(\d{1,9}) *(?:[-–:] *(\d{0,9}) *)?", lines)
    first, count = int(span[1]) if span else 0, len(rows) - (not rows[-1])
    last = first if not span or span[2] is None else int(span[2] or count + 1)
    if not 0 < first <= min(last, count):
        raise InputError(
            f"--lines {lines} is no range within its {count} lines. Write it like 1-7."
        )
    with suppress(InputError):  # The line at fault may lie outside them.
        for part in listed(text)[0]:
            if (part.lines[0], part.lines[-1]) == (first, last):
                return [part], set()
    parts, alike = listed("\n" * (first - 1) + "\n".join(rows[first - 1 : last]))
    return [_joined(parts)], alike


def _one_list(parts: list[Listing], play: Callable[[Listing], PlayedList]) -> PlayedList | None:
    """Return the list that the parts come to, or None if that depends on which of them is meant."""
    first, *rest = parts
    whole = play(_joined(parts))
    if not rest:
        return whole
    made, last = len(whole.moves), parts[-1].entries
    if len({entry.style for entry in first.entries}) == len(first.entries) < CONVINCING:
        # A line or two before the list: a heading that mentions a move, or a move after a prompt.
        if made >= CONVINCING or 1 in (first.entries[0].disk, first.entries[0].loose):
            return _one_list([_joined(parts[:2]), *parts[2:]], play)
        without = _one_list(rest, play)
        if without is None or len(without.moves) < CONVINCING:
            return None
        return without if without.solved or _has_full_length(without.listing) else None
    if whole.solved and (len(last) >= CONVINCING or last[-1].disk):
        return whole  # A closing remark may pass for a missing move, but it names no disk.
    if made >= CONVINCING and all(_amid(part, first) for part in rest):
        return whole
    alone = list(map(play, parts))
    if not alone[0].legal and sum(len(part.entries) for part in rest) < CONVINCING:
        return alone[0]  # It is illegal before the lines that are in doubt.
    return alone[0] if len(set(map(_outcome, alone))) == 1 else None


def _second_look(
    text: str, whole: Listing, best: PlayedList | None, play: Callable[[Listing], PlayedList]
) -> PlayedList | None:
    """Return `best`, which is illegal or in doubt, unless the text's layout explains that.

    A heading that restates its move is left out. For any other such cause, raise InputError.
    """
    entries, lines = whole
    uses = Counter(entry.style for entry in entries)
    usual = [i for i, entry in enumerate(entries) if uses[entry.style] >= CONVINCING]
    strays = [i for i, entry in enumerate(entries) if uses[entry.style] < CONVINCING]
    if usual and strays:
        rest = play(Listing([entries[i] for i in usual], [lines[i] for i in usual]))
        news = [i for i in strays if i > usual[-1] or not _restates(entries[i], entries[i + 1])]
        # Without its largest disk's move, a solution still solves a smaller puzzle.
        is_complete = rest.solved and _has_full_length(rest.listing)
        if is_complete and not news:
            return rest
        if is_complete and best:
            raise InputError(
                f"Line {lines[news[0]]} is worded unlike the list, which solves the puzzle without "
                f"such lines: {quote(text, lines[news[0]])}.\n"
                f"Delete it, or if it is a move add `--lines {lines[0]}-`."
            )
    if best is None:
        return None
    entries, lines = best.listing
    gaps = [after - before for before, after in pairwise(lines[: len(lines) // 2 + 1])]
    usual_gap = lines[-1] - lines[-2] if gaps else 0
    for at in [at for at, gap in enumerate(gaps, 1) if gap > usual_gap][:_MOST_RESTARTS]:
        again = play(Listing(entries[at:], lines[at:]))
        if (
            again.solved
            and len(again.moves) >= CONVINCING
            and entries[at].source == entries[0].source
        ):
            raise InputError(_rivalry(text, [Listing(entries[:at], lines[:at]), again.listing]))
    return best


def _has_full_length(listing: Listing) -> bool:
    """Whether it has 2**n - 1 moves, as some tower's shortest solution has."""
    return (len(listing.entries) + 1).bit_count() == 1


def _restates(heading: Entry, move: Entry) -> bool:
    same_lane = (heading.source, heading.target) == (move.source, move.target)
    return same_lane and (None in (heading.disk, move.disk) or heading.disk == move.disk)


def _outcome(played: PlayedList) -> tuple[object, ...]:
    """Return what a list does, whatever it calls the pegs."""
    at = played.start.pegs.index
    moves = [(disk, at(source), at(target)) for disk, source, target in played.moves]
    return len(played.listing.entries), played.solved, *moves


def _amid(part: Listing, other: Listing) -> bool:
    """Whether it is another wording that alternates with the other, as a base case's may."""
    alike = part.entries[0].style.form is other.entries[0].style.form
    return alike and other.lines[0] <= part.lines[0] < other.lines[-1]


def _joined(parts: Sequence[Listing]) -> Listing:
    if len(parts) == 1:
        return parts[0]
    moves = [move for part in parts for move in zip(part.lines, part.entries, strict=True)]
    moves.sort(key=lambda move: move[0])
    return Listing([entry for _, entry in moves], [line for line, _ in moves])


def _rivalry(text: str, parts: list[Listing]) -> str:
    def shown(lines: Sequence[int]) -> str:
        span = f"{lines[0]}-{lines[-1]}" if lines[-1] > lines[0] else str(lines[0])
        return f"\n  --lines {span:7} {quote(text, lines[0])}"

    return (
        "More than one part of it could be the list. Pick one with:"
        + "".join(shown(part.lines) for part in parts[:5])
        + f"\nIf they are all one list, add `--lines {parts[0].lines[0]}-`."
    )


def _refuse_if_moves_are_left_out(text: str, played: PlayedList) -> None:
    lines = played.listing.lines
    if lines and not (played.solved and _has_full_length(played.listing)):
        rows = enumerate(text.split("\n")[lines[0] : lines[-1] - 1], lines[0] + 1)
        cuts = [line for line, row in rows if _ELLIPSIS.match(row)]
        if len(cuts) == 1:  # More would be the empty rows of pictures.
            raise InputError(f"Line {cuts[0]} stands for moves that are left out. List them all.")
