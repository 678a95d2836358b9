"""From text to records: pieces that hold a move each, with their line numbers."""

import re

from hanoi_robot.errors import InputError
from hanoi_robot.planner.notation import fold

ADVICE = "Write one move on each line, like `A -> C`."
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
_ACTION = re.compile(r"[a-z][ (]+([a-z]+[-_]?)\d+[ ,]+([\w-]+)[ ,]+([\w-]+) *(?![\w -])")
_LABEL = re.compile(r"(?<=[^\W\d]) ?\d+|\d+:|^ *\d+[.)]|\d{3,}", re.MULTILINE)


def plain(text: str) -> str:
    """Drop case, colours, escapes and full-width forms. Every line keeps its number."""
    text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)).replace("\n", " "), text)
    return fold(_COLOURS_AND_INVISIBLES.sub("", text)).replace("&gt;", ">")


def records(text: str) -> tuple[list[int], list[str]]:
    """Return the number of each record's first line, and the records: lines, or a list's items."""
    text = _SPREAD_MOVE.sub(lambda m: m[0].replace("\n", " ") + "\n" * m[0].count("\n"), text)
    lines = (text := _BETWEEN_ITEMS.sub("\0", text)).split("\n")
    numbers = [number for number, line in enumerate(lines, 1) for _ in range(line.count("\0") + 1)]
    return numbers, text.replace("\0", "\n").split("\n") if "\0" in text else lines


def refuse_other_forms(text: str) -> None:
    """Raise InputError for a solution that does not name the pegs of each move."""
    actions = _ACTION.findall(head := text[:20_000])
    if {(True, False), (False, True)} <= {
        (a.startswith(d), b.startswith(d)) for d, a, b in actions
    }:
        raise InputError(f"It is a PDDL plan, which names what is under each disk. {ADVICE}")
    # Stacks give every disk once, over and over. A 0 is an empty place, and a count may come first.
    numbers = [int(number) for number in re.findall("[1-9][0-9]?", _LABEL.sub("", head))]
    if (disks := max(numbers, default=0)) > 2 or (disks == 2 and "0" not in head):
        shown = [set(numbers[end - disks : end]) for end in range(len(numbers), disks - 1, -disks)]
        if len(shown) > 3 and all(len(each) == disks for each in shown):
            raise InputError(f"It shows only the stacks, which are not read as moves. {ADVICE}")


def quote(text: str, line: int) -> str:
    """Return a line as the user wrote it, cut short enough for a message."""
    words = text.split("\n", line)[line - 1].strip()
    return repr(words if len(words) <= 60 else words[:57] + "...")
