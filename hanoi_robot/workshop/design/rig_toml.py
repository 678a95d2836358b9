"""Writes a design as the text of a rig file, and a change to a rig as the keys to edit."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import tomlkit
from pydantic import BaseModel

from hanoi_robot.rig import Rig

_COMMENTS = {
    "rest": "The hand lies here whenever the power goes on or off.",
    "rest.support_height_mm": "A block, which `hanoi-robot parts` makes. 0 is the table.",
    "rest.grip_mm": "The gap between the jaws.",
    "disks.diameters_mm": "From the smallest up.",
    "disks.hole_mm": "For a peg. The wider it is, the more error it forgives.",
    "disks.nest": "The cone on each disk and plinth, which centres the next disk.",
    "pegs.height_mm": "Above what the peg stands on. 0 means no pegs.",
    "pegs.cone_mm": "So much of the top guides a disk on.",
    "pegs.capped_mm": "The flat peg under a printed cap, which the figures above include.",
    "pegs.plinth_width_mm": "Of a square plinth, or of the board from front to back.",
    "pegs.plinth_height_mm": "From the table to where the lowest disk lies.",
    "pegs.board": "The puzzle's own. A riser makes up the rest of its height.",
    "pegs.at": "From the visitor's left.",
    "motion.grip_height_mm": "Grip centre above the disk's underside.",
    "motion.lift_clearance_mm": "Over the tallest thing on the way.",
    "motion.jaw_clearance_mm": "On each side of a disk, as far as the jaws open.",
    "motion.squeeze_mm": "The jaws are told to close this far below the disk's diameter.",
    "motion.set_down_mm": "A disk is let go at least this far above where it lands.",
    "motion.let_go_below_tip_mm": "From there it slides down its peg: quick, but it clacks.",
    "motion.let_go_out_mm": "Makes up for how far a disk creeps inward with each move.",
    "motion.pace": "The share of the joints' top speed that is reliable.",
    "motion.hardware_speed": "Until `hanoi-robot calibrate` finds your arm's own.",
    "gripper.printed_pads": "Strips that `parts` makes. The figures above include them.",
}
_TITLE = "# `hanoi-robot design` chose [rest], [disks], [pegs] and [motion] for this arm.\n"


def designed_text(source_text: str, source: Rig, design: Rig) -> str:
    """Return a rig file's text with the design's tables in place of its own.

    `source` is the rig that the text describes. Every other line and comment is kept.
    """
    chosen = {name: getattr(design, name) for name in ("rest", "disks", "pegs", "motion")}
    document: Any = tomlkit.parse(with_tables(without_puzzle_in_title(source_text), chosen))
    for key, value in design.gripper:
        if value != getattr(source.gripper, key):
            line = _key_line("gripper", key, value)
            document["gripper"][key] = tomlkit.parse(line + "\n").item(key)
    return _TITLE + tomlkit.dumps(document).removeprefix(_TITLE)


def with_tables(text: str, tables: Mapping[str, BaseModel]) -> str:
    """Return a rig file's text with these tables, by name, in place of its own."""
    document: Any = tomlkit.parse(text)
    for name, table in tables.items():
        document[name] = tomlkit.parse("\n".join(_table_lines(name, table)) + "\n")[name]
    return tomlkit.dumps(document)


def with_changes(text: str, before: Rig, after: Rig) -> str:
    """Return the text of the rig `before`, with each value that differs in `after` written in."""
    document = tomlkit.parse(text)
    old = dict(_flatten(before))
    for dotted_key, value in _flatten(after):
        if old.get(dotted_key) != value:
            *path, key = dotted_key.split(".")
            table: Any = document
            for name in path:
                table = table.setdefault(name, {})
            table[key] = tomlkit.value(_toml_value(value))
    return tomlkit.dumps(document)


def without_puzzle_in_title(text: str) -> str:
    """Remove words such as ", with a five-disk puzzle" from the comment that heads a rig file."""
    return re.sub(r"\A(#.*?),? (?:with|and) a \w+-disk puzzle.*", r"\1.", text)


def key_edits(before: Rig, after: Rig, prefix: str = "") -> list[str]:
    """Return `table.key = value` for each key that differs and starts with `prefix`.

    A key that must be deleted is given as `no table.key`.
    """
    old = dict(_flatten(before))
    return [
        f"no {key}" if value is None else f"{key} = {_toml_value(value)}"
        for key, value in _flatten(after)
        if key.startswith(prefix) and old.get(key) != value
    ]


def _flatten(table: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value in nested tables with its dotted key. A peg's place counts as one value."""
    for key, value in dict(table).items():
        if isinstance(value, BaseModel | dict) and path != "pegs.at.":
            yield from _flatten(value, f"{path}{key}.")
        else:
            yield f"{path}{key}", value


def _table_lines(name: str, table: BaseModel | dict[str, Any]) -> Iterator[str]:
    """Yield the TOML lines of a table, and then those of the tables within it.

    A key at its default is written only if it has a comment and a value other than zero.
    """
    yield _with_comment(f"[{name}]", name)
    fields = type(table).model_fields if isinstance(table, BaseModel) else {}
    inner_lines: list[str] = []
    for key, value in dict(table).items():
        is_default = key in fields and value == fields[key].default
        worth_showing = not is_default or (value and f"{name}.{key}" in _COMMENTS)
        if fields and isinstance(value, BaseModel | dict):
            inner_lines += _table_lines(f"{name}.{key}", value)
        elif value is not None and worth_showing:
            yield _key_line(name, key, value)
    yield from ("", *inner_lines)


def _key_line(table: str, key: str, value: Any) -> str:
    """Return the TOML line `key = value`, with the comment that explains the key if it has one."""
    return _with_comment(f"{tomlkit.key(key).as_string()} = {_toml_value(value)}", f"{table}.{key}")


def _with_comment(line: str, dotted_key: str) -> str:
    """Append the comment that explains a key of the rig file to its line, if there is one."""
    return f"{line:27} # {_COMMENTS[dotted_key]}" if dotted_key in _COMMENTS else line


def _toml_value(value: Any) -> str:
    """Format a value as a person would type it in TOML: inline, and to at most three decimals."""
    if isinstance(value, BaseModel):
        given = value.model_dump(exclude_defaults=True).items()
        return "{ " + ", ".join(f"{key} = {_toml_value(each)}" for key, each in given) + " }"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_toml_value, value))}]"
    if isinstance(value, float):
        return f"{round(value, 3):z.10g}"
    return str(tomlkit.item(value).as_string())
