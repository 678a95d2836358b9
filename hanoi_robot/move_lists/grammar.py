"""Find the moves in one record.

The patterns here match a string with one character for each token. `TokenKind` lists them: `P` is
a peg, `L` a peg used as a label, `N` a number, `f` from, `t` to, `d` disk, `m` a verb, `p` a word
such as `rod`, `x` a word such as `total`, and `w` and `k` are unknown words.
"""

import re
from collections.abc import Collection
from enum import IntEnum, auto
from typing import NamedTuple

from hanoi_robot.move_lists.tokens import VALUE_KINDS, Slot, Token, kinds_of, tokenise
from hanoi_robot.move_lists.vocabulary import PEG_FAMILIES, TokenKind


class RecordForm(IntEnum):
    """What a record seems to be. The lower the value, the more clearly it is a move."""

    MOVE = auto()  # Move disk 1 from A to C
    TEMPLATE = auto()  # Lege Ring 1 von 1 nach 3, among other lines worded alike
    NUMBERS = auto()  # 1 3
    SUMMARY = auto()  # Moving 3 disks from A to C
    FRAGMENT = auto()  # 7
    PROSE = auto()  # Total: 7 moves


class RecordStyle(NamedTuple):
    """How a record is written, apart from its pegs and numbers. A list's moves share a style."""

    form: RecordForm
    problem: str = ""
    """What keeps it from being a move, as a clause for a message."""
    bare_values: int = 0
    """How many pegs and numbers it has, if no arrow or word such as `to` joins them."""
    words: frozenset[str] = frozenset()
    """Its other tokens, up to the end of its last move."""
    slot_types: tuple[type, ...] = ()
    """Whether each part of its move is a word, a number or absent."""


class Phrase(NamedTuple):
    """Where the parts of one move are in a record."""

    style: RecordStyle
    source: Slot | None = None
    target: Slot | None = None
    disk: Slot | None = None
    unlabelled: Slot | None = None
    """A number that could be the disk or the step."""


NO_SOURCE = "it has no source peg"
NO_TARGET = "it has no target peg"
_MAX_NUMBERS_IN_ROW = 4  # The step, the disk and two pegs.

# In these two, a group's name begins with the field of `Phrase` that it finds.
_FROM_AND_TO = re.compile(r"(?=.*?fp*(?P<source>[PLNwk]))(?=.*?[t>][pm]*(?P<target>[PLNwk]))")
_JOINED_PEGS = re.compile(
    r"""(?P<source>[PL]) (?:>N|[pmdN]{0,6}) [t>] [pm]* (?P<target>[PL])       # A -> C
      | (?<=md)(?P<disk>N) tp (?P<target_peg>N)                              # disk 1 to peg 3
      | (?P<source_number>N) (?:pd)?[pm]* [t>] [pm]* (?P<target_number>N)(?![t>])    # 1 -> 3
      | (?P<source_word>[PLw]) p? (?:>|(?<=[fp].)t) p? (?P<target_word>[PLwk])  # red -> blue
      | (?P<target_back>[PLN]) p? < p? (?P<source_back>[PLN])                # C <- A
      | (?P<disk_only>N) [dm]* [t>] p* (?P<target_only>[PL])                 # disk 1 to C
    """,
    re.VERBOSE,
)
_SPARE_PEG = re.compile(r"P(?![wd])|[t>]p*[PL]")
_ROW_OF_NUMBERS = re.compile(r"(?:.*[kx])?[mp]*(?:sN|NS)?(?P<row>(?:[mpd]{0,3}N){2,})")
_HALF_A_MOVE = re.compile(r"[ft><][pm]{0,3}[PLN]|[PN][pmd]{0,3}[t><]|mdN|dNm|Ndm|mdf|^N?mP")
# Unlike the others, this matches a record's own text.
_LETTER_PAIRS = re.compile(r"[\W0]*+(?:(?:[a-e]{2}|[x-z]{2})(?![a-z])[\W0]*+)+")


def parse_record(shape: str, pegs: Collection[str] = ()) -> list[Phrase]:
    """Return a phrase for each move in a record, or one phrase that says why it is no move.

    `shape` is the record with every number written as 0. A blank record gives no phrase.
    """
    if _LETTER_PAIRS.fullmatch(shape):  # AC AB CB
        shape = re.sub("([a-z])([a-z])", r"\1 \2", shape)
    tokens = tokenise(shape, pegs)
    if not tokens:
        return []
    phrases = _joined_moves(tokens) or _bare_moves(tokens) or [_non_move(shape, kinds_of(tokens))]
    style = _full_style(shape, tokens, phrases)
    return [phrase._replace(style=style) for phrase in phrases]


def _full_style(shape: str, tokens: list[Token], phrases: list[Phrase]) -> RecordStyle:
    """Return the style of a parsed record, with its final form and its wording filled in."""
    style, *slots = phrases[0]
    form = style.form
    if form is RecordForm.MOVE and _is_summary(shape, tokens, phrases[0]):
        form = RecordForm.SUMMARY
    last_pegs = (phrases[-1].source, phrases[-1].target)
    end = max((i for i, token in enumerate(tokens) if token.slot in last_pegs), default=len(tokens))
    # The words before a row of numbers are a prompt, and no part of its style.
    prompt_kinds = (TokenKind.WORD, TokenKind.KEY, TokenKind.SUMMARY)
    skipped = (*VALUE_KINDS, *prompt_kinds) if form is RecordForm.NUMBERS else VALUE_KINDS
    words = frozenset(str(token.slot) for token in tokens[:end] if token.kind not in skipped)
    return style._replace(form=form, words=words, slot_types=tuple(map(type, slots)))


def _is_summary(shape: str, tokens: list[Token], move: Phrase) -> bool:
    """Return whether a line only mentions a move, as a comment, heading or total does.

    `Moving 3 disks from A to C` is such a line. `Moves: A -> C` and `Moves disk 1 to C` are not.
    """
    summary_words = [token.position for token in tokens if token.kind is TokenKind.SUMMARY]
    if shape.lstrip().startswith(("# ", "//")):
        return True
    if move.style.problem or not (summary_words or shape.rstrip().endswith(":")):
        return bool(summary_words)
    last_peg = max(token.position for token in tokens if token.slot in (move.source, move.target))
    in_own_clause = summary_words and re.search(r"[:?=\[]", shape[summary_words[-1] : last_peg])
    names_disk = any(token.slot == move.disk and token.position < last_peg for token in tokens)
    return not (in_own_clause or names_disk)


def _joined_moves(tokens: list[Token]) -> list[Phrase]:
    """Return the moves of a line whose pegs are joined by an arrow or `to`, like `A -> C`.

    If the line is ambiguous or has a peg left over, return one phrase that names the problem.
    """
    kinds = kinds_of(tokens)
    matches = list(_JOINED_PEGS.finditer(kinds))
    if kinds.count(TokenKind.FROM) == 1 and len(re.findall("[t>]", kinds)) == 1:
        keyed = _FROM_AND_TO.match(kinds)  # One `from` and one `to` may come in either order.
        matches = [keyed] if keyed else matches
    if not matches:
        return []
    if re.fullmatch("[^fx]*(?<!N)dN[t>]N[^ft>]*", kinds):  # Move disk 1 -> 3
        advice = "say `--columns from,to` or `--columns disk,to`"
        return [damaged_move(f"it may begin with a disk or a peg ({advice})")]
    # Each move takes the words before it, unless the record's numbers all come after their moves.
    if TokenKind.NUMBER in kinds[: matches[0].start()]:
        cuts = [match.end() for match in matches[:-1]]
    else:
        cuts = [match.start() for match in matches[1:]]
    spans = map(range, [0, *cuts], [*cuts, len(kinds)])
    moves = [_matched_move(tokens, *each) for each in zip(matches, spans, strict=True)]
    return list(filter(None, moves)) if all(moves) else [damaged_move(_peg_problem(kinds))]


def _matched_move(tokens: list[Token], match: re.Match[str], span: range) -> Phrase | None:
    """Build the move that a pattern matched, from the tokens whose indices are in `span`.

    Return None if those tokens hold a peg or a `from` that the move does not account for.
    """
    index_of = {
        group.split("_")[0]: match.start(group) for group, kind in match.groupdict().items() if kind
    }
    pegs_are_letters = len(str(tokens[index_of["target"]].slot)) == 1
    rest = ""
    for index in span:
        kind, slot, _ = tokens[index]
        if index in index_of.values():
            rest += "_"
        elif pegs_are_letters and kind is TokenKind.PEG and _is_ordinary_word(str(slot)):
            rest += TokenKind.WORD
        else:
            rest += kind
    if _SPARE_PEG.search(rest) or (TokenKind.FROM in rest and "source" not in index_of):
        return None
    slots = _disk_slot(tokens[span.start :], rest)
    slots |= {field: tokens[index].slot for field, index in index_of.items()}
    return Phrase(RecordStyle(RecordForm.MOVE), **slots)


def _is_ordinary_word(peg_name: str) -> bool:
    """Return whether a peg's name is just a word beside A and C, as in `the first one`."""
    return len(peg_name) > 3 or peg_name in ("one", "two", "end")


def _bare_moves(tokens: list[Token]) -> list[Phrase]:
    """Return the moves of a line whose pegs just stand side by side, like `A C` or `1 0 2`."""
    kinds = kinds_of(tokens)
    names = [token.slot for token in tokens if token.kind in (TokenKind.PEG, TokenKind.LABEL)]
    pair = RecordStyle(RecordForm.MOVE, bare_values=2)
    if TokenKind.PEG in kinds and len(names) == 2 and _is_peg_pair(names, kinds):
        return [Phrase(pair, names[0], names[1], **_disk_slot(tokens, kinds))]
    if re.fullmatch("(PP)+", kinds) and len(set(names)) < len(names):  # A C A B C B
        return [Phrase(pair, *pegs) for pegs in zip(names[::2], names[1::2], strict=True)]
    row = _ROW_OF_NUMBERS.fullmatch(kinds)
    if not row:
        return []
    numbers = [token.slot for token in tokens[row.start("row") :] if token.kind in VALUE_KINDS]
    problem = ""
    if len(numbers) > _MAX_NUMBERS_IN_ROW:
        problem = f"it has {len(numbers)} numbers (name them with `--columns`)"
    *others, source, target = numbers
    style = RecordStyle(RecordForm.NUMBERS, problem, len(numbers))
    return [Phrase(style, source, target, unlabelled=others[-1] if others else None)]


def _is_peg_pair(names: list[Slot], kinds: str) -> bool:
    """Return whether a line's two peg names are really a move's source and target.

    They are not if a `from`, `to` or arrow lacks its peg. Among unknown words, the names must be
    of one family, such as A and C, because `a` and `I` are also English words. `kinds` has a
    `TokenKind` letter for each of the line's tokens.
    """
    if re.search("[ft><](?!p*[PL])|^[^PL]*[t>]", kinds):
        return False
    families = ({name for peg in family for name in peg} for family in PEG_FAMILIES)
    are_related = names[0] != names[1] and any(family >= set(names) for family in families)
    return are_related or TokenKind.WORD not in kinds


def _non_move(shape: str, kinds: str) -> Phrase:
    """Classify a line in which no move was found: as a damaged move, a fragment or prose.

    `kinds` has a `TokenKind` letter for each of the line's tokens.
    """
    if _HALF_A_MOVE.search(kinds):
        return damaged_move(_peg_problem(kinds))
    is_fragment = (
        (
            re.fullmatch("[PNw]{1,4}", kinds) and kinds.count(TokenKind.WORD) < min(2, len(kinds))
        )  # 3 C
        or (kinds == TokenKind.LABEL and shape.endswith(":"))  # A:
        or kinds.startswith("mw")  # Move something
    )
    form = RecordForm.FRAGMENT if is_fragment else RecordForm.PROSE
    peg_count = len(re.findall("[PL]", kinds))
    return Phrase(RecordStyle(form, "it does not name two pegs", peg_count))


def damaged_move(problem: str) -> Phrase:
    """Return the phrase for a line that is meant as a move, but cannot be read as one."""
    return Phrase(RecordStyle(RecordForm.MOVE, problem))


def _disk_slot(tokens: list[Token], kinds: str) -> dict[str, Slot]:
    """Find a move's disk number, and return it as a keyword argument for `Phrase`.

    It is the number after the word `disk`, or else the last number that is not a step, a total or
    part of a printed stack. `kinds` has a `TokenKind` letter for each of the `tokens`.
    """
    if labelled := re.search("dN", kinds):
        return {"disk": tokens[labelled.end() - 1].slot}
    before_stacks = re.split("L|NNN", kinds)[0]
    unlabelled = list(re.finditer("(?<![skx])N(?![Sx])", before_stacks))
    return {"unlabelled": tokens[unlabelled[-1].start()].slot} if unlabelled else {}


def _peg_problem(kinds: str) -> str:
    """Return what is wrong with the pegs of a damaged move, as a clause for a message."""
    if kinds.count(TokenKind.PEG) > 2:
        return "it names more than two pegs"
    has_target = re.search("[t>][pm]*[PLNw]", kinds)  # `to` or an arrow, and then a name.
    return NO_SOURCE if has_target else NO_TARGET
