"""Explains a rig file's invalid syntax, values and names, in sentences that name the key."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.table import Kinds

_DECIMAL_COMMA = re.compile(r"""^[^#]*?([\w-]+)["']?\s*=\s*([+-]?\d+[,，]\d+)""")
_EXPECTED = {
    "float_type": "a number, without quotes or a unit",
    "int_type": "a whole number, without quotes or a unit",
    "bool_type": "true or false, without quotes",
    "string_type": "text in quotes",
    "tuple_type": "a list in [square brackets]",
    "dict_type": "a table",
    "model_type": "a table",
    "finite_number": "a finite number",
    "string_pattern_mismatch": "up to 64 letters and digits, with spaces, dots or dashes between",
    "literal_error": "{expected}",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than_equal": "at most {le:g}",
}


def syntax_problems(text: str, error: tomllib.TOMLDecodeError) -> list[str]:
    """Return sentences that explain why a text is not TOML.

    The parser stops at its first error. Decimal commas tend to repeat, so all are listed.
    """
    lines = text.split("\n")
    problems = {
        number: f"line {number}: {found[1]} = {found[2]} has a decimal comma. "
        f"Write {re.sub('[,，]', '.', found[2])}."
        for number, line in enumerate(lines, 1)
        if len(line) < 500 and (found := _DECIMAL_COMMA.match(line))
    }
    where = re.search(r" \(at line (\d+), column \d+\)$", str(error))
    if where is None:
        problems[len(lines) + 1] = f"this is not valid TOML: {error}. Correct the end of the file."
    elif int(where[1]) not in problems:
        number = int(where[1])
        reason = str(error)[: where.start()]
        line = lines[number - 1].strip()[:80]
        problems[number] = f"line {number} is not valid TOML ({reason}). Correct it: {line}"
    return [problems[number] for number in sorted(problems)]


def value_problems(tables: dict[str, Any], error: ValidationError) -> Iterator[str]:
    """Yield a sentence for each invalid key.

    A misspelt key is one problem, and not both an unknown key and a missing one.
    """
    details = error.errors()
    meant = {d["loc"]: _meant(tables, d["loc"]) for d in details if d["type"] == "extra_forbidden"}
    explained = {(*path[:-1], key) for path, key in meant.items()}
    for detail in details:
        path = detail["loc"]
        key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")
        if meant.get(path):
            yield f"{key} is unknown. Did you mean {meant[path]}?"
        elif path in meant:
            yield f"{key} is unknown. The keys here are {', '.join(_keys(tables, path[:-1]))}."
        elif detail["type"] != "missing":
            yield f"{key}: {_complaint(detail)}."
        elif path not in explained:
            yield f"{key} is missing. Add it; `hanoi-robot init` writes a complete example."


def _complaint(detail: ErrorDetails) -> str:
    """Return one of pydantic's errors in plain words: what is wrong, and what to give instead."""
    kind = detail["type"]
    value = detail["input"]
    bounds = detail.get("ctx", {})
    if kind == "value_error":
        return str(bounds["error"])
    if kind == "too_short":
        return f"there are too few; give at least {bounds['min_length']}"
    if kind == "too_long":
        return f"there are too many; the limit is {bounds['max_length']}"
    if isinstance(value, str) and re.fullmatch(r"[+-]?\d+,\d+", value):
        return f'"{value}" has a decimal comma. Write {value.replace(",", ".")}, without quotes'
    shown = str(value).lower() if isinstance(value, bool) else repr(value)[:60].replace("'", '"')
    if kind in _EXPECTED:
        return f"{shown} will not do. Give {_EXPECTED[kind].format(**bounds)}"
    return f"{shown} will not do. {detail['msg']}"


def _meant(tables: dict[str, Any], path: tuple[int | str, ...]) -> str | None:
    """Return the valid key that an unknown one is probably a misspelling of, if any."""
    matches = get_close_matches(str(path[-1]).lower(), _keys(tables, path[:-1]), 1)
    return matches[0] if matches else None


def _keys(values: Any, path: tuple[int | str, ...]) -> list[str]:
    """Return the keys that the table at a path may have. `values` is the whole file's TOML."""
    table: Any = Rig
    for step in path:
        named = get_origin(table) is dict
        kind = get_args(table)[1] if named else table.model_fields[step].rebuild_annotation()
        values = values[step]
        options = [k.choose(values) for k in get_args(kind) if isinstance(k, Kinds)]
        options += [kind, *get_args(kind)]  # An optional table, or one with limits.
        table = next(k for k in options if isinstance(k, type) or get_origin(k) is dict)
    return list(table.model_fields)


def joint_problems(rig: Rig) -> Iterator[str]:
    """Yield a problem wherever `[joints]` or `[servos]` does not match the arm and the tool."""
    joints = list(rig.arm.joint_names)
    tool = getattr(rig, "gripper", None)
    outputs = tool.outputs if tool else [n for n in ("gripper", "valve") if n in rig.servos]
    yield from _names("joints", list(rig.joints), joints)
    moving = [name for name, servo in rig.servos.items() if not servo.held]
    for name in set(rig.servos).difference(moving) & {*joints, *outputs}:
        moving.append(name)
        yield f"servos.{name}.held: the {name} has to move. Remove this line."
    why = " A further servo needs held = true."
    yield from _names("servos", moving, [*joints, *(outputs or ["gripper"])], why)
    if tool is None:
        return
    for name, servo in rig.servos.items():
        wanted = tool.servo_kind if name in outputs else None
        if wanted and servo.kind != wanted:
            yield f'servos.{name}.kind: this tool is switched on and off. Set it to "{wanted}".'
        elif not wanted and not servo.turns:
            yield f"servos.{name}.kind: the {name} needs a servo, not a switch. Remove this line."


def hand_problems(rig: Rig) -> Iterator[str]:
    """Yield a problem if the hand is longer than the arm, or the tool longer than the hand."""
    if min(link.length_mm for link in rig.arm.links) < 0:
        yield f"arm.hand_mm: {rig.arm.hand_mm:g} mm is more than the whole arm reaches. Correct it."
    if rig.gripper.throat_mm >= rig.arm.hand_mm:
        yield (
            f"gripper.throat_mm: {rig.gripper.throat_mm:g} mm leaves nothing of the hand. "
            f"Make it less than arm.hand_mm ({rig.arm.hand_mm:g})."
        )


def rest_problems(rig: Rig) -> Iterator[str]:
    """Yield a problem if the hand is to rest tilted, on an arm that cannot tilt it."""
    if rig.rest.tilt_deg and "tilt" not in rig.arm.hand_axes:
        yield "rest.tilt_deg: this arm has no wrist servo, so its hand stays level. Remove it."


def wiring_problems(rig: Rig) -> Iterator[str]:
    """Yield a problem wherever a wiring table does not fit the rig's servos, or its board."""
    for backend, table in rig.wiring:
        if table is not None:
            key = f"wiring.{backend}.{table.servos_key}"
            yield from _names(key, table.wired_servos, [*rig.servos])
    serial = rig.wiring.serial
    if serial and serial.family:
        for problem in serial.problems_on(serial.family, rig.servos):
            yield f"wiring.serial: {problem}"


def _names(table: str, given: list[str], wanted: list[str], why: str = "") -> Iterator[str]:
    """Yield a problem for each unknown or missing name in a table, guessing at misspellings.

    `why` is added to the message for an unknown name that resembles none.
    """
    missing = [name for name in wanted if name not in given]
    for name in given:
        if name in wanted:
            continue
        if meant := get_close_matches(name, missing, 1):
            missing.remove(meant[0])
            yield f"{table}.{name} is unknown. Did you mean {meant[0]}?"
        else:
            yield f"{table}.{name} is unknown. This arm has {', '.join(wanted)}.{why}"
    for name in missing:
        yield f"{table}.{name} is missing. Add it."
