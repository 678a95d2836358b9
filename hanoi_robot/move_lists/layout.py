"""Before a list is blamed, see whether the layout of its text explains what is wrong with it."""

import re
import statistics
from collections import Counter
from itertools import islice, pairwise

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.entries import ListEntry, Listing
from hanoi_robot.move_lists.interpretation import CONVINCING_MOVES, play_best
from hanoi_robot.move_lists.playthrough import ListOptions, Playthrough
from hanoi_robot.move_lists.records import quote_line

_MAX_COPIES = 8
_MAX_RESTARTS = 8
"""A list is tried for a fresh start at this many of its first gaps."""
_MAX_CHOICES_SHOWN = 5


def first_copy(whole: Playthrough) -> Playthrough | None:
    """Play just one copy of a list that is printed several times, or return None if it is not.

    Moves may also repeat by mistake. So the copy must solve the puzzle, or end at a gap.
    """
    entries, lines = whole.listing
    moves = [(each.source, each.target, each.disk, each.unlabelled) for each in entries]
    for copies in range(_MAX_COPIES, 1, -1):
        length, left_over = divmod(len(moves), copies)
        if left_over or length < CONVINCING_MOVES or moves[length:] != moves[:-length]:
            continue
        copy = play_best(whole.listing.subset(range(length)), whole.options)
        widest_gap = max(after - before for before, after in pairwise(lines[:length]))
        if copy.solved or lines[length] - lines[length - 1] > widest_gap:
            copy.copies = copies
            return copy
    return None


def without_headings(
    text: str, listing: Listing, options: ListOptions, *, may_refuse: bool
) -> Playthrough | None:
    """Play a list without its oddly worded lines, which may be headings that restate a move.

    Return that playthrough if it is a full solution and they all are such headings, else None.
    With `may_refuse`, raise InputError if it is a full solution but one of them says something new.
    """
    entries, lines = listing
    uses = Counter(entry.style for entry in entries)
    usual = [i for i, entry in enumerate(entries) if uses[entry.style] >= CONVINCING_MOVES]
    odd = [i for i, entry in enumerate(entries) if uses[entry.style] < CONVINCING_MOVES]
    if not (usual and odd):
        return None
    rest = play_best(listing.subset(usual), options)
    # The length matters: without its largest disk's move, a solution solves a smaller puzzle.
    if not (rest.solved and has_solution_length(rest.listing)):
        return None
    unexplained = [lines[i] for i in odd if i > usual[-1] or not _restates(*entries[i : i + 2])]
    if unexplained and may_refuse:
        raise InputError(
            f"Line {unexplained[0]} is worded unlike the list, which solves the puzzle without "
            f"such lines: {quote_line(text, unexplained[0])}.\n"
            f"Delete it, or if it is a move add `--lines {lines[0]}-`."
        )
    return None if unexplained else rest


def refuse_fresh_start(text: str, whole: Playthrough) -> None:
    """Raise InputError if a list that does not solve is really two, with a gap between them."""
    entries, lines = whole.listing
    if len(lines) < 2:
        return
    usual_gap = statistics.median_low(after - before for before, after in pairwise(lines))
    gaps = (i for i in range(1, len(lines)) if lines[i] - lines[i - 1] > usual_gap)
    restarts = (index for index in gaps if entries[index].source == entries[0].source)
    for index in islice(restarts, _MAX_RESTARTS):
        second = play_best(Listing(entries[index:], lines[index:]), whole.options)
        starts_well = len(second.moves) >= CONVINCING_MOVES
        breaks_there = not whole.legal and 0 <= len(whole.moves) - index < CONVINCING_MOVES
        if starts_well and (second.solved or breaks_there):
            raise several_lists_error(text, [whole.listing.subset(range(index)), second.listing])


def refuse_ellipsis(text: str, played: Playthrough) -> None:
    """Raise InputError if a `...` inside an incomplete list stands for moves that are left out."""
    lines = played.listing.lines
    if lines and not (played.solved and has_solution_length(played.listing)):
        inside = enumerate(text.split("\n")[lines[0] : lines[-1] - 1], lines[0] + 1)
        ellipses = [line for line, row in inside if re.match(r"\W*(\.\.\.|…|⋮)", row)]
        if len(ellipses) == 1:  # More would be the empty rows of pictures.
            raise InputError(
                f"Line {ellipses[0]} stands for moves that are left out. List them all."
            )


def several_lists_error(text: str, candidates: list[Listing]) -> InputError:
    """Return the error for a text with several possible lists. It offers `--lines` for each."""
    message = "More than one part of the text could be the move list. Pick one with:\n"
    for _, lines in candidates[:_MAX_CHOICES_SHOWN]:
        span = f"{lines[0]}-{lines[-1]}" if lines[-1] > lines[0] else str(lines[0])
        message += f"  --lines {span:7} {quote_line(text, lines[0])}\n"
    return InputError(
        f"{message}If they are all one list, add `--lines {candidates[0].lines[0]}-`."
    )


def has_solution_length(listing: Listing) -> bool:
    """Return whether a list has 2**n - 1 moves, as the shortest solution for n disks has."""
    return (len(listing.entries) + 1).bit_count() == 1


def _restates(heading: ListEntry, move: ListEntry) -> bool:
    """Return whether a heading names the same pegs as a move, and no other disk."""
    same_pegs = heading.source == move.source and heading.target == move.target
    return same_pegs and (None in (heading.disk, move.disk) or heading.disk == move.disk)
