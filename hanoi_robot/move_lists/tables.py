"""Records whose columns are named, by a heading in the file or by the user."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import vocabulary as v
from hanoi_robot.move_lists.grammar import NO_SOURCE, NO_TARGET, Form, Phrase, Style, parse
from hanoi_robot.move_lists.tokens import Slot, kinds_of, tokenise
from hanoi_robot.planner.notation import fold

_ROLES = {"disk": v.DISK, "from": v.FROM, "to": v.TO, "step": "", "skip": ""}
_MAX_ROW_CHARACTERS = 1000


@dataclass(frozen=True)
class Columns:
    """The role of each column. Without a delimiter, each peg or number is a column."""

    roles: tuple[str, ...]
    delimiter: str = ""

    @staticmethod
    def named(text: str) -> "Columns":
        """Read a list of roles such as `step,from,to`."""
        names = re.findall(r"\w+", fold(text))
        roles = tuple(_ROLES.get(name, "?") for name in names)
        if "".join(sorted(roles)) not in ("dft", "ft", "dt"):
            raise InputError(
                f"Cannot use the columns {text!r}. Name each value on a line as one of"
                f" {', '.join(_ROLES)}, like step,from,to."
            )
        return Columns(roles)

    @staticmethod
    def of_heading(shape: str, pegs: Collection[str]) -> "Columns | None":
        """Return the columns that a record such as `Disk;From;To` names, if it is a heading."""
        if len(shape) > _MAX_ROW_CHARACTERS or re.search("[0>:]", shape):
            return None
        delimiter = max(",;\t|", key=shape.count) if re.search("[,;\t|]", shape) else ""
        roles = tuple(map(_role, _cells(shape, delimiter) if delimiter else shape.split()))
        names = (token.slot for token in tokenise(shape, pegs) if token.kind == v.PEG)
        is_sentence = any(name in pegs or name not in v.FIELDS for name in names)
        is_sentence |= not delimiter and len(roles) > 4
        named = "".join(sorted(roles))
        is_table = delimiter and re.fullmatch("[dftmspP]{2,}", kinds_of(tokenise(shape)))
        if is_table and not is_sentence and named in ("f", "df", "t"):
            lost = "source" if named == v.TO else "target"
            raise InputError(f"The table has no column for the {lost} peg. Add one.")
        is_whole = named.lstrip(v.DISK) == "ft" or (is_table and named == "dt")
        return Columns(roles, delimiter) if is_whole and not is_sentence else None

    def parse(self, shape: str, pegs: Collection[str]) -> list[Phrase]:
        """Read a row. A record that does not fit the columns is read like any other."""
        tokens = tokenise(shape, pegs)
        values: list[Slot | None] = [token.slot for token in tokens if token.kind in "PLN"]
        if self.delimiter and self.delimiter in shape and len(shape) <= _MAX_ROW_CHARACTERS:
            values = self._cell_values(shape, pegs)
        elif len(values) != len(self.roles):
            values = [token.slot for token in tokens if token.kind in "PLNw"]
            if len(values) != len(self.roles) or v.SUMMARY in kinds_of(tokens):
                return parse(shape, pegs)
        cells = {role: value for role, value in zip(self.roles, values, strict=False) if role}
        source, target, disk = map(cells.get, (v.FROM, v.TO, v.DISK))
        disk = disk if isinstance(disk, int) else None
        if target is not None and (source if v.FROM in self.roles else disk) is not None:
            return [Phrase(Style(Form.MOVE, width=len(self.roles)), source, target, disk)]
        if (source, target, disk) == (None, None, None):
            return parse(shape, pegs)
        form = Form.SUMMARY if v.SUMMARY in kinds_of(tokens) else Form.MOVE
        return [Phrase(Style(form, NO_TARGET if target is None else NO_SOURCE))]

    def _cell_values(self, shape: str, pegs: Collection[str]) -> list[Slot | None]:
        values: list[Slot | None] = []
        numbers = 0
        for cell in _cells(shape, self.delimiter):
            words = [token.slot for token in tokenise(cell, pegs) if token.kind in "PLw"]
            value = numbers if "0" in cell else words[-1] if words else None
            values.append(None if re.match("#[a-z]", cell) else value)  # As in #DIV/0!
            numbers += cell.count("0")
        return values


def _cells(shape: str, delimiter: str) -> list[str]:
    return next(csv.reader([shape.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True))


def _role(heading: str) -> str:
    roles = {v.FIELDS.get(str(token.slot), token.kind) for token in tokenise(heading)}
    return next((role for role in (v.FROM, v.TO, v.DISK) if role in roles), "")
