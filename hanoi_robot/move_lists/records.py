"""Normalise a text, and cut it into records: lines, or the items of a bracketed list."""

import re

from hanoi_robot.planner.notation import fold

_COLOURS_AND_INVISIBLES = re.compile(
    "[\x1b\ufeff\u200b-\u200f\u2060\ufe0f](?:(?<=\x1b)\\[[0-9;]*[A-Za-z])?"
)
_JSON_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
# One move that a JSON printer has spread over several lines, a field on each.
_SPREAD_MOVE = re.compile(
    r"""[\[{(] *\n(?:[ \t]*+(?:\S+: *"[^"\n]*"|[\w"':. ]+),?\n){2,8}\s*[\]})]"""
)
# Inside a line, records end between the items of a list of lists, and at the list's own brackets.
_BETWEEN_ITEMS = re.compile(
    r"""[\[\]})] (?: (?<=\[) (?=\ *[\[{(])                                   # [ before [
                   | (?<!\[) [ ,;]*+ (?=[\[{(]\ *[\w"':]+[, ]+[\w"'])        # ], before [1, 2
                   | (?<!\[) \ *+\] )                                        # ]]
    """,
    re.VERBOSE,
)


def normalise(text: str) -> str:
    """Drop case, terminal colours, escapes and full-width forms. Every line keeps its number."""
    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)).replace("\n", " "), text)
    return fold(_COLOURS_AND_INVISIBLES.sub("", text)).replace("&gt;", ">")


def split_records(text: str) -> tuple[list[str], list[int]]:
    """Cut a text into lines and list items. Return them, and the line number of each."""
    # Join a spread move on its first line, and leave its other lines blank.
    text = _SPREAD_MOVE.sub(lambda m: m[0].replace("\n", " ") + "\n" * m[0].count("\n"), text)
    text = _BETWEEN_ITEMS.sub("\0", text)
    line_numbers = [
        number
        for number, line in enumerate(text.split("\n"), 1)
        for _ in range(line.count("\0") + 1)
    ]
    return text.replace("\0", "\n").split("\n"), line_numbers


def quote_line(text: str, number: int, longest: int = 60) -> str:
    """Return a line of a text in quotes, cut short for a message. Lines count from 1."""
    line = text.split("\n", number)[number - 1].strip()
    return repr(line if len(line) <= longest else line[: longest - 3] + "...")
