"""Choose which lines of a text are its move list, by playing the candidates. Refuse if in doubt."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.candidates import HOW_TO_WRITE, find_candidates
from hanoi_robot.move_lists.entries import ListEntry, Listing
from hanoi_robot.move_lists.interpretation import (
    CONVINCING_MOVES,
    play_best,
    refuse_ambiguous_peg_numbers,
)
from hanoi_robot.move_lists.playthrough import ListOptions, Playthrough
from hanoi_robot.move_lists.records import quote_line
from hanoi_robot.move_lists.tables import TableColumns

_MAX_RESTARTS = 8
"""A list is tried for a fresh start at this many of its first gaps."""
_MAX_CHOICES_SHOWN = 5


def select_list(text: str, options: ListOptions) -> tuple[Playthrough, set[int]]:
    """Find the move list in a text and play it. Raise InputError unless there is clearly one.

    Also return the numbers of the lines that resemble moves, but were left out of the list.
    """
    candidates, move_like_lines = _candidates_in_range(text, options)
    best = _resolve(candidates or [Listing([], [])], options)
    is_sound = best and (best.legal or best.solved_early)
    if candidates and options.lines is None and not is_sound:
        # Before a list is called illegal, see whether the text's layout explains that.
        if repaired := _without_headings(text, _join(candidates), options, may_refuse=bool(best)):
            best = repaired
        elif best:
            _refuse_draft_and_restart(text, best.listing, options)
    if best is None:
        raise _several_lists_error(text, candidates)
    if not best.listing.entries and not best.solved:
        # Windows-1252 can pass for GBK, which then swallows a peg's letter.
        hint = "" if text.isascii() else " If the file does hold moves, save it as UTF-8."
        raise InputError(f"The text holds no moves. {HOW_TO_WRITE}{hint}")
    refuse_ambiguous_peg_numbers(best)
    _refuse_ellipsis(text, best)
    return best, move_like_lines.difference(best.listing.lines)


def _candidates_in_range(text: str, options: ListOptions) -> tuple[list[Listing], set[int]]:
    """Return a text's candidate lists and its move-like line numbers, heeding `--lines`.

    With `--lines` there is one candidate: that which spans just those lines, or else all the
    moves within them.
    """
    columns = None if options.columns is None else TableColumns.from_option(options.columns)
    pegs = options.list_peg_names or options.pegs or ()
    if options.lines is None:
        return find_candidates(text, pegs, columns)
    rows = text.split("\n")
    first, last = _parse_line_range(options.lines, len(rows) if rows[-1] else len(rows) - 1)
    with suppress(InputError):  # The line at fault may lie outside the range.
        for candidate in find_candidates(text, pegs, columns)[0]:
            if candidate.lines[0] == first and candidate.lines[-1] == last:
                return [candidate], set()
    excerpt = "\n" * (first - 1) + "\n".join(rows[first - 1 : last])  # Lines keep their numbers.
    candidates, move_like_lines = find_candidates(excerpt, pegs, columns)
    return [_join(candidates)], move_like_lines


def _parse_line_range(option: str, line_count: int) -> tuple[int, int]:
    """Return the first and last line of a range like `8-14`, `8-` or `8`, or raise InputError."""
    if match := re.fullmatch(r" *(\d{1,9}) *(?:[-–:] *(\d{0,9}) *)?", option):
        first = int(match[1])
        last = first if match[2] is None else int(match[2] or line_count + 1)
        if 0 < first <= min(last, line_count):
            return first, last
    raise InputError(
        f"--lines {option} is not a range within the text's {line_count} lines. Write it like 1-7."
    )


def _resolve(candidates: list[Listing], options: ListOptions) -> Playthrough | None:
    """Decide whether candidate move lists are one list or alternatives, and play the result.

    Return None if the verdict would depend on which of them is meant.
    """
    first, *rest = candidates
    whole = play_best(_join(candidates), options)
    if not rest:
        return whole
    starts_well = len(whole.moves) >= CONVINCING_MOVES
    if len({entry.style for entry in first.entries}) == len(first.entries) < CONVINCING_MOVES:
        # A line or two before the list: a move after a prompt, or a heading that mentions a move.
        if starts_well or 1 in (first.entries[0].disk, first.entries[0].unlabelled):
            return _resolve([_join(candidates[:2]), *candidates[2:]], options)
        without = _resolve(rest, options)
        if without is None or len(without.moves) < CONVINCING_MOVES:
            return None
        return without if without.solved or _has_solution_length(without.listing) else None
    ending = candidates[-1].entries
    # A closing remark may pass for a missing last move, but it names no disk.
    ends_with_moves = len(ending) >= CONVINCING_MOVES or ending[-1].disk
    is_interleaved = all(_is_interleaved(other, first) for other in rest)
    if (whole.solved and ends_with_moves) or (starts_well and is_interleaved):
        return whole
    alone = [play_best(candidate, options) for candidate in candidates]
    fails_anyway = not alone[0].legal and len(_join(rest).entries) < CONVINCING_MOVES
    all_agree = len(set(map(_outcome, alone))) == 1
    return alone[0] if fails_anyway or all_agree else None


def _without_headings(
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
    if not (rest.solved and _has_solution_length(rest.listing)):
        return None
    unexplained = [lines[i] for i in odd if i > usual[-1] or not _restates(*entries[i : i + 2])]
    if unexplained and may_refuse:
        raise InputError(
            f"Line {unexplained[0]} is worded unlike the list, which solves the puzzle without "
            f"such lines: {quote_line(text, unexplained[0])}.\n"
            f"Delete it, or if it is a move add `--lines {lines[0]}-`."
        )
    return None if unexplained else rest


def _refuse_draft_and_restart(text: str, listing: Listing, options: ListOptions) -> None:
    """Raise InputError if a list is an abandoned draft, then a gap, then a whole solution."""
    entries, lines = listing
    if len(lines) < 2:
        return
    usual_gap = lines[-1] - lines[-2]
    gaps = (after - before for before, after in pairwise(lines[: len(lines) // 2 + 1]))
    restarts = [index for index, gap in enumerate(gaps, 1) if gap > usual_gap]
    for index in restarts[:_MAX_RESTARTS]:
        second = play_best(Listing(entries[index:], lines[index:]), options)
        starts_alike = entries[index].source == entries[0].source
        if starts_alike and second.solved and len(second.moves) >= CONVINCING_MOVES:
            raise _several_lists_error(text, [listing.subset(range(index)), second.listing])


def _refuse_ellipsis(text: str, played: Playthrough) -> None:
    """Raise InputError if a `...` inside an incomplete list stands for moves that are left out."""
    lines = played.listing.lines
    if lines and not (played.solved and _has_solution_length(played.listing)):
        inside = enumerate(text.split("\n")[lines[0] : lines[-1] - 1], lines[0] + 1)
        ellipses = [line for line, row in inside if re.match(r"\W*(\.\.\.|…|⋮)", row)]
        if len(ellipses) == 1:  # More would be the empty rows of pictures.
            raise InputError(
                f"Line {ellipses[0]} stands for moves that are left out. List them all."
            )


def _several_lists_error(text: str, candidates: list[Listing]) -> InputError:
    """Return the error for a text with several possible lists. It offers `--lines` for each."""
    message = "More than one part of the text could be the move list. Pick one with:\n"
    for _, lines in candidates[:_MAX_CHOICES_SHOWN]:
        span = f"{lines[0]}-{lines[-1]}" if lines[-1] > lines[0] else str(lines[0])
        message += f"  --lines {span:7} {quote_line(text, lines[0])}\n"
    return InputError(
        f"{message}If they are all one list, add `--lines {candidates[0].lines[0]}-`."
    )


def _has_solution_length(listing: Listing) -> bool:
    """Return whether a list has 2**n - 1 moves, as the shortest solution for n disks has."""
    return (len(listing.entries) + 1).bit_count() == 1


def _restates(heading: ListEntry, move: ListEntry) -> bool:
    """Return whether a heading names the same pegs as a move, and no other disk."""
    same_pegs = heading.source == move.source and heading.target == move.target
    return same_pegs and (None in (heading.disk, move.disk) or heading.disk == move.disk)


def _outcome(played: Playthrough) -> tuple[object, ...]:
    """Return a value that is equal for two lists that do the same, whatever they call the pegs."""
    position = played.start.pegs.index
    moves = [(disk, position(source), position(target)) for disk, source, target in played.moves]
    return len(played.listing.entries), played.solved, *moves


def _is_interleaved(inner: Listing, outer: Listing) -> bool:
    """Return whether `inner` begins among the lines of `outer`, and has the same form.

    That happens when a recursive program words its base case differently from its other moves.
    """
    same_form = inner.entries[0].style.form is outer.entries[0].style.form
    return same_form and outer.lines[0] <= inner.lines[0] < outer.lines[-1]


def _join(listings: Sequence[Listing]) -> Listing:
    """Merge several listings into one, in the order of their lines."""
    if len(listings) == 1:
        return listings[0]
    entries = [entry for listing in listings for entry in listing.entries]
    lines = [line for listing in listings for line in listing.lines]
    return Listing(entries, lines).subset(sorted(range(len(lines)), key=lines.__getitem__))
