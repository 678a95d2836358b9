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
# One move on two lines, with its source on the first.
_MOVE_ON_TWO_LINES = re.compile(r"^( *from[ :=]+\w+) *\n( *to[ :=]+\w+) *$", re.MULTILINE)
# The stacks in a row, as in `[[3, 2, 1], [], []]`.
_ROW_OF_STACKS = re.compile(r"(?:\[[\d, ]*\][, ]*){3,5}")
# One stack on a line of its own, as in `peg 0: [3, 2, 1]`.
_NAMED_STACK = re.compile(
    r"^[-* ]*(?:(?:peg|rod|tower|pole|post|stack) ?\w+|(?:initial|starting)[a-z ]*)[* ]*[:=][* ]*"
    r"\[[\d, ]*\]",
    re.MULTILINE,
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
    text = _MOVE_ON_TWO_LINES.sub("\\1 \\2\n", text)
    text = _BETWEEN_ITEMS.sub("\0", _without_stacks(text))
    line_numbers = [
        number
        for number, line in enumerate(text.split("\n"), 1)
        for _ in range(line.count("\0") + 1)
    ]
    return text.replace("\0", "\n").split("\n"), line_numbers


def _without_stacks(text: str) -> str:
    """Return a text without its bracketed pictures of the stacks, whose numbers look like moves."""

    def unless_stacks(row: re.Match[str]) -> str:
        """Return a row of brackets, or nothing if no number comes twice, as one does in moves."""
        numbers = re.findall(r"\d+", row[0])
        return " " if len(set(numbers)) == len(numbers) else row[0]

    if "[]" in text:  # Some peg is empty at the start. Most long lists are thus spared the search.
        text = _ROW_OF_STACKS.sub(unless_stacks, text)
    return _NAMED_STACK.sub("", text)


def quote_line(text: str, number: int, longest: int = 60) -> str:
    """Return a line of a text in quotes, cut short for a message. Lines count from 1."""
    line = text.split("\n", number)[number - 1].strip()
    return repr(line if len(line) <= longest else line[: longest - 3] + "...")
