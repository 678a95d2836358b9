"""Decide which entries of a text are moves, and group them into candidate lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.entries import ListEntry, Listing, parse_entries
from hanoi_robot.move_lists.grammar import NO_SOURCE, NO_TARGET, RecordForm, RecordStyle
from hanoi_robot.move_lists.records import normalise, quote_line
from hanoi_robot.move_lists.tables import TableColumns
from hanoi_robot.move_lists.templates import MIN_REPEATS, SAMPLE_SIZE, look_like_steps

HOW_TO_WRITE = "Write one move on each line, like `A -> C`."
_INSPECTED_CHARACTERS = 20_000
_FUNCTION_DEFINITION = re.compile(r"\b(?:def|void|function) \w+ ?\(")
# As in `(move d1 d2 peg3)`. The groups are the prefix of the disks' names, and the two places.
_PDDL_ACTION = re.compile(r"[a-z][ (]+([a-z]+[-_]?)\d+[ ,]+([\w-]+)[ ,]+([\w-]+) *(?![\w -])")
_NUMBER_AS_LABEL = re.compile(r"(?<=[^\W\d]) ?\d+|\d+:|^ *\d+[.)]|\d{3,}", re.MULTILINE)

_Group = list[int]  # Indices of entries, in order.


def find_candidates(
    text: str, pegs: Sequence[str], columns: TableColumns | None
) -> tuple[list[Listing], set[int]]:
    """Return the groups of lines that could be a text's move list, and every move-like line number.

    Raise InputError if a line is a damaged move, or if the text shows a solution without its moves.
    """
    everything = parse_entries(text, pegs, columns)
    entries = everything.entries
    indices_of = defaultdict[RecordStyle, _Group](list)
    for index, entry in enumerate(entries):
        indices_of[entry.style].append(index)
    groups_by_form = _possible_moves(entries, indices_of)
    candidates = sorted(each for groups in groups_by_form.values() for each in _merge(groups))
    if all(entries[each[0]].style.form > RecordForm.TEMPLATE for each in candidates):
        _refuse_solutions_without_moves(normalise(text)[:_INSPECTED_CHARACTERS])
    if problems := _find_damaged_moves(entries, indices_of, candidates):
        line = everything.lines[min(problems)]
        problem = problems[min(problems)]
        lacks_column = len(problems) > 1 and set(problems.values()) in ({NO_SOURCE}, {NO_TARGET})
        if lacks_column and not candidates:
            raise InputError(
                f"On every line, {problem}. Add the column, or put each whole move on one line."
            )
        remedy = "Correct the line, or delete it if it is not a move."
        if _FUNCTION_DEFINITION.search(text[:_INSPECTED_CHARACTERS]):
            remedy = "The text seems to hold a program. Run that, and give only what it prints."
        raise InputError(
            f"Line {line} looks like a move, but {problem}: {quote_line(text, line)}.\n{remedy}"
        )
    move_like_lines = {
        everything.lines[index]
        for style, indices in indices_of.items()
        if style.form is not RecordForm.PROSE
        for index in indices
    }
    return list(map(everything.subset, candidates)), move_like_lines


def _possible_moves(
    entries: list[ListEntry], indices_of: dict[RecordStyle, _Group]
) -> dict[RecordForm, list[_Group]]:
    """Return the indices of the entries that could be moves: by form, one group for each style.

    Styles are taken from the clearest to the least clear. Beside a clearer list, a style is
    dropped if its lines look like remarks or pictures of the stacks.
    """
    styles = sorted((style for style in indices_of if not style.problem), key=lambda s: s.form)
    rows_are_pairs = all(s.bare_values == 2 for s in indices_of if s.form is RecordForm.NUMBERS)
    summaries_repeat = any(len(indices_of[s]) > 1 for s in styles if s.form is RecordForm.SUMMARY)
    groups = defaultdict[RecordForm, list[_Group]](list)
    for style in styles:
        form = style.form
        pegs_are_numbers = any(str(entries[g[0]].source).isdigit() for g in groups[RecordForm.MOVE])
        if form is RecordForm.NUMBERS and rows_are_pairs and pegs_are_numbers:
            form = RecordForm.MOVE  # `1 2` beside `1 -> 3`, and no stacks are shown.
        clearer = [g for other in groups if other < form for g in groups[other] if len(g) > 1]
        indices = _without_pictures(entries, indices_of[style], clearer)
        if clearer and form > RecordForm.TEMPLATE:
            fewest = MIN_REPEATS if form is RecordForm.SUMMARY else 1
            sample = [entries[index] for index in indices[:SAMPLE_SIZE]]
            is_plausible = len(indices) >= fewest and _vary_like_moves(sample)
        else:
            is_plausible = form is not RecordForm.SUMMARY or summaries_repeat
        if indices and is_plausible:
            groups[form].append(indices)
    return groups


def _without_pictures(entries: list[ListEntry], indices: _Group, clearer: list[_Group]) -> _Group:
    """Return the `indices` of one style's entries, less those that belong to pictures of stacks.

    `clearer` holds the indices of lists that are more clearly moves.
    """
    style = entries[indices[0]].style
    for other in clearer:
        # Lines inside a clearer list are its pictures, unless they repeat it move for move.
        if len(other) != len(indices):
            indices = [index for index in indices if not other[0] < index < other[-1]]
    if style.form is not RecordForm.NUMBERS or style.bare_values <= 2:
        return indices
    # A row such as `1 2 3` that comes on every other line labels the pegs of a picture.
    uses = Counter(entries[index] for index in indices)
    rest = [i for i in indices if uses[entries[i]] < max(len(indices) / 2, MIN_REPEATS)]
    # If it comes more often than that, some moves look just like it and cannot be told apart.
    return rest if len(indices) <= 2 * len(rest) + 1 else []


def _vary_like_moves(rows: list[ListEntry]) -> bool:
    """Return whether rows of values vary as moves do, rather than show stacks of disks.

    A stack never has the same number twice, whereas a move's disk often equals one of its pegs.
    """
    pegs = {row.target if len(rows) == 2 else row.source for row in rows}
    never_repeat = all(
        row.unlabelled and len({str(row.unlabelled), row.source, row.target}) == 3 for row in rows
    )
    are_stacks = never_repeat and not look_like_steps([row.unlabelled or 0 for row in rows])
    return len(pegs) > 1 and not are_stacks


def _merge(groups: list[_Group]) -> list[_Group]:
    """Merge the groups of differently worded moves that make up one list, and return the lists.

    Groups merge if their lines alternate, or if each has only a line or two. A long group that
    follows the others, or that restates every move, starts a list of its own.
    """
    merged: list[_Group] = []
    longest = 0  # The size of the largest group in the last list.
    for group in sorted(groups):
        current = merged[-1] if merged else []
        follows = current and group[0] > current[-1] and max(len(group), longest) >= MIN_REPEATS
        restates = len(group) == len(current) == longest >= MIN_REPEATS
        if not current or follows or restates:
            merged.append(group)
            longest = len(group)
        else:
            merged[-1] = sorted(current + group)
            longest = max(longest, len(group))
    return merged


def _find_damaged_moves(
    entries: list[ListEntry], indices_of: dict[RecordStyle, _Group], candidates: list[_Group]
) -> dict[int, str]:
    """Return what is wrong with each entry that was meant as a move, by the entry's index."""
    kept = Counter(entries[index].style for candidate in candidates for index in candidate)
    problems = dict(_unreadable_moves(indices_of, candidates, kept))
    for candidate in candidates:
        # A list may leave out every source, since the disks imply them, but not only some.
        sourceless = [index for index in candidate if not entries[index].source]
        if 0 < len(sourceless) < len(candidate):
            problems[sourceless[0]] = NO_SOURCE
    return problems


def _unreadable_moves(
    indices_of: dict[RecordStyle, _Group], candidates: list[_Group], kept: Counter[RecordStyle]
) -> Iterator[tuple[int, str]]:
    """Yield the index and the problem of each entry that is a broken move rather than a remark.

    That depends on how much it resembles the list, and on whether it lies inside the list.
    `kept` counts the moves of the `candidates` by style.
    """
    usual = max(kept, key=kept.__getitem__, default=RecordStyle(RecordForm.NUMBERS))
    list_words = frozenset[str]().union(*(style.words for style in kept))
    first = min((candidate[0] for candidate in candidates), default=0)
    last = max((candidate[-1] for candidate in candidates), default=0)
    for style, indices in indices_of.items():
        problem = style.problem
        follows_template = usual.form is RecordForm.TEMPLATE and style.words >= usual.words
        if (
            style.form is usual.form is RecordForm.NUMBERS
            and style.bare_values != usual.bare_values
        ):
            problem = problem or (
                f"it has {style.bare_values} numbers where other lines have {usual.bare_values}"
            )
            if len(candidates) > 1:  # Outside the usual rows, it may be another list.
                indices = [i for i in indices if indices_of[usual][0] < i < indices_of[usual][-1]]
        elif style.form is RecordForm.MOVE:
            if kept[usual] >= MIN_REPEATS and not style.words <= list_words:
                indices = [i for i in indices if first < i < last]  # Outside, it is a remark.
        elif not follows_template:
            is_suspect = (
                any(_share_most_words(style, other) for other in kept)
                or (len(indices) == 1 and usual.bare_values and style.words & usual.words)
                or (style.form is RecordForm.FRAGMENT and kept and not list_words)
            )
            # After the last move a lone number may be a count, but a lone peg is half a move.
            indices = [
                i for i in indices if is_suspect and first < i and (i < last or style.bare_values)
            ]
        yield from ((index, problem) for index in indices if problem)


def _share_most_words(one: RecordStyle, other: RecordStyle) -> bool:
    """Return whether two styles of line have more than half of their words in common."""
    return 2 * len(one.words & other.words) > len(one.words | other.words)


def _refuse_solutions_without_moves(text: str) -> None:
    """Raise InputError if a text is a PDDL plan, or shows only the stacks after each move."""
    # A PDDL plan moves a disk from a disk to a peg, and from a peg to a disk.
    ends_are_disks = {
        (source.startswith(disk_prefix), target.startswith(disk_prefix))
        for disk_prefix, source, target in _PDDL_ACTION.findall(text)
    }
    if ends_are_disks >= {(True, False), (False, True)}:
        raise InputError(
            "The text is a PDDL plan, which names what is under each disk instead of the pegs. "
            f"{HOW_TO_WRITE}"
        )
    # Stacks give every disk once, over and over. A 0 is an empty place, and a count may come first.
    numbers = [int(number) for number in re.findall("[1-9][0-9]?", _NUMBER_AS_LABEL.sub("", text))]
    disks = max(numbers, default=0)
    if disks > 2 or (disks == 2 and "0" not in text):
        states = [set(numbers[end - disks : end]) for end in range(len(numbers), disks - 1, -disks)]
        if len(states) > 3 and all(len(state) == disks for state in states):
            raise InputError(
                f"The text shows only the stacks of disks, and not the moves. {HOW_TO_WRITE}"
            )
