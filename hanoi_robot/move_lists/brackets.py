"""Finds the whole bracketed lists in a text, such as `moves = [[1, 0, 2], [2, 0, 1], ...]`."""

import re
from typing import NamedTuple

_VALUE = r"""\s*+["']?\w++["']?\s*+"""
_MOVE = rf"[\[(]{_VALUE}(?:,{_VALUE}){{1,3}}[\])]"
_COMMENT = r"(?:\#|//).*+"
_SPACE = rf"(?:\s++|{_COMMENT})*+"
_STEP = r"""["']?\d++["']?\s*+:\s*+"""
_ITEM = rf"{_SPACE}(?:{_STEP})?{_MOVE}{_SPACE}"
_LIST = re.compile(rf"[\[{{](?:{_ITEM},){{2,}}+(?:{_ITEM})?{_SPACE}[\]}}]")
"""Two or more moves in one pair of brackets. In a dictionary, each comes after its step."""
_NO_PART_OF_A_MOVE = re.compile(f"{_COMMENT}|{_STEP}")


class BracketSplit(NamedTuple):
    """A text in two parts. Each has all of the text's line ends, so lines keep their numbers."""

    lists: str
    """The whole lists, without their comments."""
    rest: str


def split_at_brackets(text: str) -> BracketSplit | None:
    """Part a text's whole bracketed lists of moves from the rest. Return None if it has none."""
    lists = []
    rest = []
    end = 0
    for match in _LIST.finditer(text):
        moves = _NO_PART_OF_A_MOVE.sub(_line_ends_of, match[0])
        if _could_be_moves(moves):
            before = text[end : match.start()]
            lists += ["\n" * before.count("\n"), f"[{moves[1:-1]}]"]
            rest += [before, " ", _line_ends_of(match)]
            end = match.end()
    if not lists:
        return None
    lists.append("\n" * text.count("\n", end))
    return BracketSplit("".join(lists), "".join([*rest, text[end:]]))


def _could_be_moves(items: str) -> bool:
    """Return whether a bracketed list has a value twice. A picture of the stacks has not."""
    values = re.findall(r"\w+", items[:1000])
    return len(set(values)) < len(values)


def _line_ends_of(match: re.Match[str]) -> str:
    """Return as many line ends as some matched text has."""
    return "\n" * match[0].count("\n")
