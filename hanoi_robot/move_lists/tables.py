"""Read records as the rows of a table, whose columns a heading or the user has named."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.grammar import (
    NO_SOURCE,
    NO_TARGET,
    Phrase,
    RecordForm,
    RecordStyle,
    parse_record,
)
from hanoi_robot.move_lists.tokens import NAME_KINDS, VALUE_KINDS, Slot, kinds_of, tokenise
from hanoi_robot.move_lists.vocabulary import FIELD_NAMES, TokenKind
from hanoi_robot.planner.notation import fold

_ROLES = ("disk", "from", "to", "step", "skip")
_MAX_ROW_CHARACTERS = 1000
_MAX_UNDELIMITED_COLUMNS = 4  # A line with more words and no delimiter is a sentence.


@dataclass(frozen=True)
class TableColumns:
    """The role of each column. Without a delimiter, each peg or number is a column."""

    roles: tuple[str, ...]
    delimiter: str = ""

    @staticmethod
    def from_option(text: str) -> "TableColumns":
        """Read the value of `--columns`, such as `step,from,to`, or raise InputError."""
        roles = tuple(re.findall(r"\w+", fold(text)))
        if _needed_roles(roles) not in ("disk from to", "from to", "disk to"):
            raise InputError(
                f"Cannot use the columns {text!r}. Name each value on a line as one of"
                f" {', '.join(_ROLES)}, like step,from,to."
            )
        return TableColumns(roles)

    @staticmethod
    def from_heading(shape: str, pegs: Collection[str]) -> "TableColumns | None":
        """Return the columns that a line such as `Disk;From;To` names, or None if it is no heading.

        Raise InputError for a heading that lacks a column for a peg.
        """
        if len(shape) > _MAX_ROW_CHARACTERS or re.search("[>:]", shape):
            return None
        delimiter = max(",;\t|", key=shape.count) if re.search("[,;\t|]", shape) else ""
        if delimiter:
            shape = _without_needless_columns(shape, delimiter)
        if "0" in shape:
            return None
        roles = tuple(map(_column_role, _cells(shape, delimiter) if delimiter else shape.split()))
        names = (token.slot for token in tokenise(shape, pegs) if token.kind is TokenKind.PEG)
        names_a_peg = any(name in pegs or name not in FIELD_NAMES for name in names)
        if names_a_peg or (not delimiter and len(roles) > _MAX_UNDELIMITED_COLUMNS):
            return None
        needed = _needed_roles(roles)
        # Words for disk, from, to, move and step, and words for pegs.
        only_known_words = re.fullmatch("[dftmspP]{2,}", kinds_of(tokenise(shape)))
        is_surely_heading = delimiter and only_known_words
        if is_surely_heading and needed in ("from", "disk from", "to"):
            missing = "source" if needed == "to" else "target"
            raise InputError(f"The table has no column for the {missing} peg. Add one.")
        if re.fullmatch("(disk )*from to", needed) or (is_surely_heading and needed == "disk to"):
            return TableColumns(roles, delimiter)
        return None

    def parse_row(self, shape: str, pegs: Collection[str]) -> list[Phrase]:
        """Return the move in a table row. A line that does not fit is parsed as ordinary text."""
        cells = dict(zip(self.roles, self._row_values(shape, pegs), strict=False))
        source = cells.get("from")
        target = cells.get("to")
        disk = cells["disk"] if isinstance(cells.get("disk"), int) else None
        if source is None and target is None and disk is None:
            return parse_record(shape, pegs)
        origin = source if "from" in self.roles else disk  # A disk implies the peg that it is on.
        if origin is not None and target is not None:
            style = RecordStyle(RecordForm.MOVE, bare_values=len(self.roles))
            return [Phrase(style, source, target, disk)]
        is_total = TokenKind.SUMMARY in kinds_of(tokenise(shape, pegs))
        form = RecordForm.SUMMARY if is_total else RecordForm.MOVE
        return [Phrase(RecordStyle(form, NO_TARGET if target is None else NO_SOURCE))]

    def _row_values(self, shape: str, pegs: Collection[str]) -> list[Slot | None]:
        """Return the value in each column of a row, or nothing if the line does not fit them."""
        if self.delimiter and self.delimiter in shape and len(shape) <= _MAX_ROW_CHARACTERS:
            return _cell_values(_cells(shape, self.delimiter), pegs)
        tokens = tokenise(shape, pegs)
        values: list[Slot | None] = [token.slot for token in tokens if token.kind in VALUE_KINDS]
        if len(values) != len(self.roles) and TokenKind.SUMMARY not in kinds_of(tokens):
            # The pegs may have names that we do not know.
            values = [each.slot for each in tokens if each.kind in (*VALUE_KINDS, TokenKind.WORD)]
        return values if len(values) == len(self.roles) else []


def _needed_roles(roles: tuple[str, ...]) -> str:
    """Return the column roles that bear on a move, sorted and joined, like `disk from to`."""
    return " ".join(sorted(role for role in roles if role not in ("step", "skip")))


def _cells(shape: str, delimiter: str) -> list[str]:
    """Split one line of CSV into its cells."""
    return next(csv.reader([shape.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True))


def _without_needless_columns(heading: str, delimiter: str) -> str:
    """Return a heading with only the names of its source, target and disk columns left in it.

    The others may be called anything, such as `peg 0`. A line in which the source and the target
    are not neighbours, or which has a bare number, may be a move, and is returned as it is.
    """
    cells = _cells(heading, delimiter)
    roles = list(map(_column_role, cells))
    neighbours = [{*pair} for pair in pairwise(roles)]
    if {"from", "to"} not in neighbours or "0" in map(str.strip, cells):
        return heading
    first = neighbours.index({"from", "to"})
    needed = {first, first + 1}
    if "disk" in roles:
        needed.add(roles.index("disk"))
    return delimiter.join(cell if index in needed else "" for index, cell in enumerate(cells))


def _cell_values(cells: list[str], pegs: Collection[str]) -> list[Slot | None]:
    """Return each table cell's value: the index of its first number, else its last word, else None.

    Every number in the cells is written as 0, and the index counts along the whole row.
    """
    values: list[Slot | None] = []
    numbers_seen = 0
    for cell in cells:
        words = [token.slot for token in tokenise(cell, pegs) if token.kind in NAME_KINDS]
        if re.match("#[a-z]", cell):  # A spreadsheet's error, such as #DIV/0!
            values.append(None)
        elif "0" in cell:
            values.append(numbers_seen)
        else:
            values.append(words[-1] if words else None)
        numbers_seen += cell.count("0")
    return values


def _column_role(heading: str) -> str:
    """Return `from`, `to` or `disk` for a column with such a heading, and otherwise `skip`."""
    kinds = {FIELD_NAMES.get(str(token.slot), token.kind) for token in tokenise(heading)}
    return next(
        (role for role in ("from", "to", "disk") if TokenKind[role.upper()] in kinds), "skip"
    )
