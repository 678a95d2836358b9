"""Choose which lines of a text are its move list, by playing the candidates. Refuse if in doubt."""

import re
from collections.abc import Sequence
from contextlib import suppress

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.brackets import split_at_brackets
from hanoi_robot.move_lists.candidates import HOW_TO_WRITE, find_candidates
from hanoi_robot.move_lists.entries import Listing, parse_entries
from hanoi_robot.move_lists.interpretation import (
    CONVINCING_MOVES,
    play_best,
    refuse_ambiguous_peg_numbers,
    refuse_guessed_peg_order,
)
from hanoi_robot.move_lists.layout import (
    first_copy,
    has_solution_length,
    refuse_ellipsis,
    refuse_fresh_start,
    several_lists_error,
    without_headings,
)
from hanoi_robot.move_lists.playthrough import ListOptions, Playthrough
from hanoi_robot.move_lists.tables import TableColumns


def select_list(text: str, options: ListOptions) -> tuple[Playthrough, set[int]]:
    """Find the move list in a text and play it. Raise InputError unless there is clearly one.

    Also return the numbers of the lines that resemble moves, but were left out of the list.
    """
    candidates, move_like_lines = _candidates_in_range(text, options)
    best = _resolve(candidates or [Listing([], [])], options)
    if candidates and options.lines is None and not (best and best.solved):
        best = _reconsider(text, _join(candidates), best, options)
    if best is None:
        raise several_lists_error(text, candidates)
    if not best.listing.entries and not best.solved:
        # Windows-1252 can pass for GBK, which then swallows a peg's letter.
        hint = "" if text.isascii() else " If the file does hold moves, save it as UTF-8."
        raise InputError(f"The text holds no moves. {HOW_TO_WRITE}{hint}")
    refuse_ambiguous_peg_numbers(best)
    refuse_guessed_peg_order(best)
    refuse_ellipsis(text, best)
    used = _join(candidates) if best.copies > 1 else best.listing
    return best, move_like_lines.difference(used.lines)


def _reconsider(
    text: str, everything: Listing, best: Playthrough | None, options: ListOptions
) -> Playthrough | None:
    """Return the list that a text's layout suggests, in place of a reading that does not solve.

    Return that reading if the layout explains nothing. Raise InputError if it shows two lists.
    """
    best = (best and first_copy(best)) or best
    if best and best.legal:
        return best
    if not (best and best.solved_early):
        repaired = without_headings(text, everything, options, may_refuse=bool(best))
        if repaired:
            return repaired
    if best:
        refuse_fresh_start(text, best)
    return best


def _candidates_in_range(text: str, options: ListOptions) -> tuple[list[Listing], set[int]]:
    """Return a text's candidate lists and its move-like line numbers, heeding `--lines`.

    With `--lines` there is one candidate: that which spans just those lines, or else all the
    moves within them.
    """
    if options.lines is None:
        return _bracketed_candidates(text, options) or _candidates(text, options)
    rows = text.split("\n")
    first, last = _parse_line_range(options.lines, len(rows) if rows[-1] else len(rows) - 1)
    with suppress(InputError):  # The line at fault may lie outside the range.
        for candidate in _candidates(text, options)[0]:
            if candidate.lines[0] == first and candidate.lines[-1] == last:
                return [candidate], set()
    excerpt = "\n" * (first - 1) + "\n".join(rows[first - 1 : last])  # Lines keep their numbers.
    found = _bracketed_candidates(excerpt, options) or _candidates(excerpt, options)
    candidates, move_like_lines = found
    return [_join(candidates)], move_like_lines


def _candidates(text: str, options: ListOptions) -> tuple[list[Listing], set[int]]:
    """Return a text's candidate lists and its move-like line numbers."""
    columns = None if options.columns is None else TableColumns.from_option(options.columns)
    return find_candidates(text, options.list_peg_names or options.pegs or (), columns)


def _bracketed_candidates(text: str, options: ListOptions) -> tuple[list[Listing], set[int]] | None:
    """Return the candidates among a text's whole bracketed lists, which outrank any remarks.

    Return None if it has no such list, or if the rest of the text holds a rival: one that makes
    several legal moves, and is not just the beginning of the bracketed list.
    """
    split = split_at_brackets(text)
    if split is None:
        return None
    candidates, _ = _candidates(split.lists, options)
    if not candidates:
        return None
    try:
        others, remarks = _candidates(split.rest, options)
        rivals = [play_best(other, options) for other in others]
    except InputError:
        # Prose about a list is often like a damaged move. A longer list with one is no remark.
        entries = parse_entries(split.rest, ()).entries
        moves = [entry for entry in entries if not entry.style.problem]
        return (candidates, set()) if len(moves) <= len(_join(candidates).entries) else None
    if rivals := [rival for rival in rivals if len(rival.moves) >= CONVINCING_MOVES]:
        listed = _by_position(play_best(_join(candidates), options))
        if not all(r.legal and _by_position(r) == listed[: len(r.moves)] for r in rivals):
            return None
    return candidates, remarks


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
        return without if without.solved or has_solution_length(without.listing) else None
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


def _outcome(played: Playthrough) -> tuple[object, ...]:
    """Return a value that is equal for two lists that do the same, whatever they call the pegs."""
    return len(played.listing.entries), played.solved, *_by_position(played)


def _by_position(played: Playthrough) -> list[tuple[int, int, int]]:
    """Return a list's legal moves, with the pegs counted from the left."""
    position = played.start.pegs.index
    return [(disk, position(source), position(target)) for disk, source, target in played.moves]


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
