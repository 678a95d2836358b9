"""Read moves in any language. Where lines repeat one template, the pegs are what varies."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, combinations, islice, pairwise

from hanoi_robot.move_lists.grammar import NO_SOURCE, Phrase, RecordForm, RecordStyle
from hanoi_robot.move_lists.tokens import NAME_KINDS, VALUE_KINDS, Slot, Token, kinds_of, tokenise
from hanoi_robot.move_lists.vocabulary import TokenKind
from hanoi_robot.planner.notation import MAX_PEGS

MIN_REPEATS = 3
"""This many records worded alike make a template."""
SAMPLE_SIZE = 50
"""This many records are enough to show what varies among them."""
MAX_DIGITS = 18
"""Only this many of a number's last digits are read, since `int` refuses very long ones."""
_MAX_TOKENS = 30

_Template = tuple[Slot, ...]  # A record's fixed words, with "" in place of each peg and number.


def find_peg_words(shapes: Iterable[str]) -> set[str]:
    """Return the words that a move list uses as peg names, such as `links` and `rechts`.

    They are found where several lines are the same but for two words.
    """
    pairs_in = defaultdict(set)
    for shape in islice(shapes, 10 * SAMPLE_SIZE):
        tokens = tokenise(shape)[:_MAX_TOKENS]
        slots = [str(token.slot) for token in tokens]
        words = (i for i, token in enumerate(tokens) if token.kind in (*NAME_KINDS, TokenKind.KEY))
        for i, j in combinations(words, 2):
            others = (*slots[:i], *slots[i + 1 : j], *slots[j + 1 :])
            pairs_in[i, j, others].add((slots[i], slots[j]))
    return {
        name
        for pairs in pairs_in.values()
        if len(pairs) >= MIN_REPEATS and _look_like_pegs(pairs)
        for name, uses in Counter(chain(*pairs)).items()
        if uses > 1
    }


def reparse_by_template(
    records: Iterable[tuple[str, list[str]]], phrases: dict[str, list[Phrase]], pegs: set[str]
) -> dict[str, list[Phrase]]:
    """Group lines that share their wording, and return better phrases for those that need them.

    Each record is a shape with its numbers. `phrases` is the grammar's result for each shape.
    """
    tokens_of = {shape: tokenise(shape, pegs) for shape in phrases if len(phrases[shape]) == 1}
    rows = defaultdict[_Template, list[list[str]]](list)
    shapes_of = defaultdict[_Template, set[str]](set)
    for shape, numbers in records:
        tokens = tokens_of.get(shape)
        if tokens is not None and len(tokens) <= _MAX_TOKENS:
            template = _template_of(tokens)
            shapes_of[template].add(shape)
            slots = (token.slot for token in tokens if token.kind in VALUE_KINDS)
            rows[template].append([numbers[s] if isinstance(s, int) else s for s in slots])
    layouts = {template: _find_layout(rows[template][:SAMPLE_SIZE]) for template in rows}
    better = {}
    for template, shapes in shapes_of.items():
        # A prompt may stand before the first move on its line, so try each ending of the template.
        endings = (template[start:] for start in range(len(template)))
        layout = next(filter(None, map(layouts.get, endings)), {})
        sources = [phrases[shape][0].source for shape in shapes]
        for shape in shapes:
            better[shape] = [_reparse(shape, tokens_of[shape], phrases[shape][0], layout, sources)]
    return better


def _template_of(tokens: list[Token]) -> _Template:
    """Return a line's words with its pegs and numbers blanked, and any closing remark cut off."""
    length = len(kinds_of(tokens).rstrip(TokenKind.WORD + TokenKind.KEY))
    return tuple("" if token.kind in VALUE_KINDS else token.slot for token in tokens[:length])


def _reparse(
    shape: str,
    tokens: list[Token],
    phrase: Phrase,
    layout: dict[str, int],
    sources: list[Slot | None],
) -> Phrase:
    """Correct the grammar's `phrase` for one line, in the light of the lines worded like it.

    `layout` is where those lines have their pegs, and is empty if they do not vary as moves do.
    `sources` is the source peg that the grammar found in each of them.
    """
    style = phrase.style
    kinds = kinds_of(tokens)
    if not layout:
        # In `disco 1 a C`, the `a` never changes, and so it is no peg.
        is_constant = len(sources) >= MIN_REPEATS and len(set(sources) - {None}) == 1
        if is_constant and style.bare_values and not style.problem and TokenKind.WORD in kinds:
            return Phrase(style._replace(problem=NO_SOURCE))
        return phrase
    only_a_colon = shape.rstrip().endswith(":") and TokenKind.SUMMARY not in kinds
    if style.form is RecordForm.SUMMARY and only_a_colon:  # The other lines have that colon too.
        return phrase._replace(style=style._replace(form=RecordForm.TEMPLATE))
    in_unknown_words = re.fullmatch("[^<>]*[wk][^<>]*", kinds)  # And with no arrow.
    is_unread = None in sources and (style.problem or style.bare_values)
    is_subgoal = "xNtN" in kinds  # Gather disks 1 to 4 on C
    if is_unread and in_unknown_words and not is_subgoal:
        slots = [token.slot for token in tokens if token.kind in VALUE_KINDS]
        style = RecordStyle(RecordForm.TEMPLATE, bare_values=2, words=style.words)
        return Phrase(style, **{field: slots[index] for field, index in layout.items()})
    return phrase


def _find_layout(rows: Sequence[Sequence[str]]) -> dict[str, int]:
    """Work out which columns of some rows of values are the source, the target and the disk.

    Return each one's negative index by its field of `Phrase`, or nothing if the rows are no moves.
    """
    varying = {
        index - len(rows[0]): column
        for index, column in enumerate(zip(*rows, strict=True))
        if len(set(column)) > 1
    }
    pairs_at = {(i, j): [(row[i], row[j]) for row in rows] for i, j in combinations(varying, 2)}
    options = [at for at, pairs in pairs_at.items() if _look_like_pegs(pairs)]
    if len(rows) < MIN_REPEATS or not options:
        return {}
    # Where the evidence does not decide, the pegs come last.
    source, target = min(reversed(options), key=lambda at: _doubts_about_pegs(pairs_at[at]))
    others = {index: column for index, column in varying.items() if index not in (source, target)}
    # A third name is a stack's label, or a recursive call's spare peg.
    has_third_name = not all(map(str.isdecimal, chain(*others.values())))
    if has_third_name or _look_like_stacks(pairs_at[source, target]):
        return {}
    disks = [
        index
        for index, column in others.items()
        if not look_like_steps([int(number[-MAX_DIGITS:]) for number in column])
    ]
    layout = {"source": source, "target": target}
    return layout | {"unlabelled": disks[0]} if len(disks) == 1 else layout


def _look_like_pegs(pairs: Collection[tuple[str, str]]) -> bool:
    """Return whether pairs of names could be the sources and targets of moves.

    Both sides must vary over one small set of names, and be equal in one pair at most.
    """
    sources, targets = map(set, zip(*pairs, strict=True))
    return (
        min(len(sources), len(targets)) > 1
        and not sources.isdisjoint(targets)
        and len(sources | targets) <= MAX_PEGS
        and sum(source == target for source, target in pairs) <= 1
    )


def _doubts_about_pegs(pairs: list[tuple[str, str]]) -> int:
    """Count the signs that pairs of values are not the sources and targets of a solution.

    No move ends where it began, and a solution opens with two moves from one peg.
    """
    same_peg = sum(source == target for source, target in pairs)
    return same_peg if pairs[0][0] == pairs[1][0] else same_peg + 1


def _look_like_stacks(pairs: list[tuple[str, str]]) -> bool:
    """Return whether pairs of numbers are all in one order, as stacked disks are and pegs are not.

    The exception is the solution for two disks, whose three moves all go to a higher peg.
    """
    rising = {first < second for first, second in pairs}
    solves_two_disks = len(pairs) == 3 and rising == {True}
    return pairs[0][0].isdecimal() and len(rising) == 1 and not solves_two_disks


def look_like_steps(numbers: Sequence[int]) -> bool:
    """Return whether numbers mostly go up by one, or never change. Disk numbers do neither."""
    rises = sum(after == before + 1 for before, after in pairwise(numbers))
    is_constant = len(numbers) > 2 and len(set(numbers)) == 1
    return is_constant or rises > 0.6 * (len(numbers) - 1)
