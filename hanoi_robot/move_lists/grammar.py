"""What one record says. The patterns run over the kinds of its tokens, from `vocabulary`."""

import re
from collections.abc import Collection
from enum import IntEnum, auto
from typing import NamedTuple

from hanoi_robot.move_lists import vocabulary as v
from hanoi_robot.move_lists.tokens import Slot, Token, kinds_of, tokenise


class Form(IntEnum):
    """What a record seems to be. The earlier, the more plainly it is a move."""

    MOVE = auto()  # Move disk 1 from A to C
    TEMPLATE = auto()  # Lege Ring 1 von 1 nach 3, among its like
    NUMBERS = auto()  # 1 3
    SUMMARY = auto()  # Moving 3 disks from A to C
    SCRAP = auto()  # 7
    PROSE = auto()  # Total: 7 moves


class Style(NamedTuple):
    """How a record is written, apart from the pegs and numbers in it."""

    form: Form
    problem: str = ""  # What keeps it from being a move.
    width: int = 0  # How many values it has, if no word or arrow joins them.
    words: frozenset[str] = frozenset()  # Its other tokens. Those after a move do not count.
    build: tuple[type, ...] = ()  # Of its pegs, disk and other number.


class Phrase(NamedTuple):
    """Where the parts of one move are in a record."""

    style: Style
    source: Slot | None = None
    target: Slot | None = None
    disk: Slot | None = None
    loose: Slot | None = None  # A number without a label: the disk, or the step.


NO_SOURCE, NO_TARGET = "it has no source peg", "it has no target peg"
_NO_PAIR = "it does not name two pegs"
_DISK_OR_PEG = "it may begin with a disk or a peg (say `--columns from,to` or `--columns disk,to`)"

# A group's name begins with the part of the move that it finds.
_KEYED = re.compile(r"(?=.*?fp*(?P<source>[PLNwk]))(?=.*?[t>][pm]*(?P<target>[PLNwk]))")
_JOINED = re.compile(
    r"""(?P<source>[PL]) (?:>N|[pmdN]{0,6}) [t>] [pm]* (?P<target>[PL])       # A -> C
      | (?<=md)(?P<disk>N) tp (?P<target_peg>N)                              # disk 1 to peg 3
      | (?P<source_number>N) (?:pd)?[pm]* [t>] [pm]* (?P<target_number>N)(?![t>])    # 1 -> 3
      | (?P<source_word>[PLw]) p? (?:>|(?<=[fp].)t) p? (?P<target_word>[PLwk])  # red -> blue
      | (?P<target_back>[PLN]) p? < p? (?P<source_back>[PLN])                # C <- A
      | (?P<disk_only>N) [dm]* [t>] p* (?P<target_only>[PL])                 # disk 1 to C
    """,
    re.VERBOSE,
)
_LEFT_OVER = re.compile(r"P(?![wd])|[t>]p*[PL]")
_ROW = re.compile(r"(?:.*[kx])?[mp]*(?:sN|NS)?(?P<row>(?:[mpd]{0,3}N){2,})")
_HALF_A_MOVE = re.compile(r"[ft><][pm]{0,3}[PLN]|[PN][pmd]{0,3}[t><]|mdN|dNm|Ndm|mdf|^N?mP")
_TWO_LETTERS = re.compile(r"[\W0]*+(?:(?:[a-e]{2}|[x-z]{2})(?![a-z])[\W0]*+)+")


def parse(shape: str, pegs: Collection[str] = ()) -> list[Phrase]:
    """Return a phrase for each move in a record, or one that says what else the record is."""
    if _TWO_LETTERS.fullmatch(shape):  # AC AB CB
        shape = re.sub("([a-z])([a-z])", r"\1 \2", shape)
    if not (tokens := tokenise(shape, pegs)):
        return []
    kinds = kinds_of(tokens)
    first, *others = _joined(tokens, kinds) or _bare(tokens, kinds) or [_no_move(shape, kinds)]
    ends = (first, *others)[-1][1:3]
    end = max((i for i, token in enumerate(tokens) if token.slot in ends), default=len(tokens))
    form = _form(shape, tokens, first) if first.style.form is Form.MOVE else first.style.form
    skipped = "PLNwkx" if form is Form.NUMBERS else "PLN"  # What precedes a row is a prompt.
    words = frozenset(str(token.slot) for token in tokens[:end] if token.kind not in skipped)
    style = first.style._replace(form=form, words=words, build=tuple(map(type, first[1:])))
    return [phrase._replace(style=style) for phrase in (first, *others)]


def _form(shape: str, tokens: list[Token], move: Phrase) -> Form:
    """Tell a move from a heading that mentions one, by the words in its own clause."""
    marks = [token.position for token in tokens if token.kind == v.SUMMARY]
    if shape.lstrip().startswith(("# ", "//")):
        return Form.SUMMARY
    if move.style.problem or not (marks or shape.rstrip().endswith(":")):
        return Form.SUMMARY if marks else Form.MOVE
    peg = next(token for token in reversed(tokens) if token.slot in (move.source, move.target))
    past_colon = marks and re.search(r"[:?=\[]", shape[marks[-1] : peg.position])
    names_disk = any(token.slot == move.disk and token.position < peg.position for token in tokens)
    return Form.MOVE if past_colon or names_disk else Form.SUMMARY


def _joined(tokens: list[Token], kinds: str) -> list[Phrase]:
    """Read moves whose pegs an arrow or `to` joins. A peg left over spoils the record."""
    keyed = kinds.count("f") == len(re.findall("[t>]", kinds)) == 1 and _KEYED.match(kinds)
    if not (found := [keyed] if keyed else list(_JOINED.finditer(kinds))):
        return []
    if re.fullmatch("[^fx]*(?<!N)dN[t>]N[^ft>]*", kinds):
        return [Phrase(Style(Form.MOVE, _DISK_OR_PEG))]
    # Each move takes the words before it, unless the record's numbers all come after their moves.
    trailing = "N" not in kinds[: found[0].start()]
    cuts = [match.start() for match in found[1:]] if trailing else [m.end() for m in found[:-1]]
    phrases = []
    for match, begin, end in zip(found, [0, *cuts], [*cuts, len(kinds)], strict=True):
        at = {name.split("_")[0]: match.start(name) for name, k in match.groupdict().items() if k}
        own = tokens[begin:end]
        by_letter = len(str(tokens[at["target"]].slot)) == 1  # Then `first` and `left` are no pegs.
        seen = ["w" if by_letter and k == "P" and len(str(s)) > 3 else k for k, s, _ in own]
        rest = "".join("_" if i in at.values() else kind for i, kind in enumerate(seen, begin))
        if _LEFT_OVER.search(rest) or ("f" in rest and "source" not in at):
            return [Phrase(Style(Form.MOVE, _what_is_wrong(kinds)))]
        slots = {name: tokens[index].slot for name, index in at.items()}
        phrases.append(Phrase(Style(Form.MOVE), **_numbers(own, rest) | slots))
    return phrases


def _bare(tokens: list[Token], kinds: str) -> list[Phrase]:
    """Read pegs or numbers that merely stand side by side."""
    names = [token.slot for token in tokens if token.kind in "PL"]
    pair = Style(Form.MOVE, width=2)
    if "P" in kinds and len(names) == 2 and _are_pegs(names, kinds):
        return [Phrase(pair, names[0], names[1], **_numbers(tokens, kinds))]
    if re.fullmatch("(PP)+", kinds) and len(set(names)) < len(names):
        return [Phrase(pair, *pegs) for pegs in zip(names[::2], names[1::2], strict=True)]
    if not (row := _ROW.fullmatch(kinds)):
        return []
    *others, source, target = (t.slot for t in tokens[row.start("row") :] if t.kind == v.NUMBER)
    width = len(others) + 2
    problem = f"it has {width} numbers (name them with `--columns`)" if width > 4 else ""
    loose = others[-1] if others else None
    return [Phrase(Style(Form.NUMBERS, problem, width), source, target, loose=loose)]


def _are_pegs(names: list[Slot], kinds: str) -> bool:
    """Among other words, `a` and `I` are pegs only if the other name is of their family."""
    if re.search("[ft><](?!p*[PL])|^[^PL]*[t>]", kinds):
        return False
    families = ({name for peg in family for name in peg} for family in v.FAMILIES)
    return "w" not in kinds or (len(set(names)) == 2 and any(set(names) <= f for f in families))


def _no_move(shape: str, kinds: str) -> Phrase:
    if _HALF_A_MOVE.search(kinds):
        return Phrase(Style(Form.MOVE, _what_is_wrong(kinds)))
    is_scrap = re.fullmatch("[PNw]{1,4}", kinds) and kinds.count("w") < min(2, len(kinds))
    is_scrap = is_scrap or (kinds == v.LABEL and shape.endswith(":")) or kinds.startswith("mw")
    pegs = len(re.findall("[PL]", kinds))
    return Phrase(Style(Form.SCRAP if is_scrap else Form.PROSE, _NO_PAIR, width=pegs))


def _numbers(tokens: list[Token], kinds: str) -> dict[str, Slot]:
    """Find the disk's number, or else the last number without a label, which could be it."""
    if labelled := re.search("dN", kinds):
        return {"disk": tokens[labelled.end() - 1].slot}
    before_stacks = re.split("L|NNN", kinds)[0]
    loose = list(re.finditer("(?<![skx])N(?![Sx])", before_stacks))
    return {"loose": tokens[loose[-1].start()].slot} if loose else {}


def _what_is_wrong(kinds: str) -> str:
    if kinds.count("P") > 2:
        return "it names more than two pegs"
    return NO_SOURCE if re.search("[t>][pm]*[PLNw]", kinds) else NO_TARGET
