"""Finds and reads a rig file, and reports all that is wrong with it at once."""

import re
import sys
import tomllib
import warnings
from collections.abc import Iterator
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hanoi_robot.errors import InputError, UnusedKeyWarning
from hanoi_robot.files import decode_text, shipped
from hanoi_robot.rig.feasibility import misfits
from hanoi_robot.rig.model import FORMAT_VERSION, Rig
from hanoi_robot.rig.unused_keys import unused_keys
from hanoi_robot.rig.validation import (
    hand_problems,
    joint_problems,
    rest_problems,
    syntax_problems,
    value_problems,
    wiring_problems,
)

MAX_BYTES = 1_000_000
MAX_DEPTH = 8
"""Of keys and lists within each other. A rig needs four."""

_TEXTS_AND_COMMENTS = re.compile(
    r"""  "{3} (?:\\.|[^\\"]|"(?!""))*+ "{0,5}  |  '{3} (?:[^']|'(?!''))*+ '{0,5}
        | " (?:\\.|[^\\"\n])*+ "?  |  ' [^'\n]*+ '?  |  \# [^\n]*+ """,
    re.VERBOSE | re.DOTALL,
)
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MAX_DEPTH}}}")


def shipped_rigs() -> dict[str, Path]:
    """Return the path of each rig file that comes with the package, by its name."""
    return {path.stem: path for path in sorted(shipped("config").glob("*.toml"))}


def load_rig(name_or_file: str | PathLike[str] = "braccio") -> Rig:
    """Read a shipped rig by its name, or a rig file. No calibration is applied.

    A key that has no effect gives an `UnusedKeyWarning`, since a file that has worked must open.
    """
    rig = parse_rig(read_rig_text(rig_path(name_or_file)), str(name_or_file))
    for problem in unused_keys(rig):
        warnings.warn(f"{name_or_file}: {problem}", UnusedKeyWarning, stacklevel=2)
    return rig


def load_rig_strictly(name_or_file: str | PathLike[str]) -> Rig:
    """Read a rig as `load_rig` does, but raise InputError for a key that has no effect."""
    rig = parse_rig(read_rig_text(rig_path(name_or_file)), str(name_or_file))
    if problems := unused_keys(rig):
        raise _refusal(str(name_or_file), problems)
    return rig


def read_rig(name_or_file: str | PathLike[str]) -> Rig:
    """Read a rig as `load_rig` does, without asking whether its arm can work its puzzle."""
    return parse_rig(read_rig_text(rig_path(name_or_file)), str(name_or_file), feasible=False)


def rig_path(name_or_file: str | PathLike[str]) -> Path:
    """Return the file of the shipped rig with this name, or else the name as a path."""
    return shipped_rigs().get(str(name_or_file).lower()) or Path(name_or_file)


def read_rig_text(path: Path) -> str:
    """Return a rig file's text in whatever encoding it was saved, or raise InputError."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        names = list(shipped_rigs())
        hint = "".join(f" Did you mean {name}?" for name in get_close_matches(str(path), names, 1))
        raise InputError(
            f"{path}: there is no such rig or file.{hint} The shipped rigs are "
            f"{', '.join(names)}; `hanoi-robot init FILE` makes one of your own."
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a rig file that you can read.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of 1 MB for a rig file. Is it the right file?")
    text = decode_text(data)
    if "\0" in text:
        raise InputError(
            f"{path} is not text, or is UTF-16 without a byte-order mark. Save it as UTF-8."
        )
    return re.sub(r"[^\S\n\t]", " ", text)  # Web pages paste spaces that only look so.


def parse_rig(text: str, source: str, *, feasible: bool = True) -> Rig:
    """Return the rig that a text describes, or raise InputError with every problem in it.

    `source` names the text in messages. Unless `feasible` is False, a rig that cannot work is
    refused too.
    """
    return rig_from(parse_tables(text, source), source, feasible=feasible)


def rig_from(tables: dict[str, Any], source: str, *, feasible: bool) -> Rig:
    """Return the rig that parsed TOML describes, or raise InputError with every problem in it.

    `source` names the file in messages. If `feasible`, a rig that cannot work is refused too.
    """
    problems: list[str] = []
    try:
        rig = Rig.model_validate(tables)
    except ValidationError as error:
        rig = _sound_tables(tables, error)
        problems += value_problems(tables, error)

    if rig.has_tables("arm", "joints", "servos"):
        misnamed = list(joint_problems(rig))
        if misnamed:  # The checks of wiring and reach need the servos' names to be right.
            rig = Rig.model_construct(**{key: table for key, table in rig if key != "servos"})
        problems += misnamed
    if rig.has_tables("servos", "wiring"):
        problems += wiring_problems(rig)
    if rig.has_tables("arm", "gripper"):
        problems += hand_problems(rig)
    if rig.has_tables("arm", "rest"):
        problems += rest_problems(rig)
    if feasible:
        problems += misfits(rig)
    if problems:
        raise _refusal(source, problems)
    return rig


def parse_tables(text: str, source: str) -> dict[str, Any]:
    """Parse a rig file's TOML. Raise InputError if it is invalid, absurdly deep, or no rig file."""
    # The parser's memory grows with the square of a key's depth, so that is checked first.
    bare = _TEXTS_AND_COMMENTS.sub(lambda found: "x" + "\n" * found[0].count("\n"), text)
    if deep := _DEEP_KEY.search(bare):
        line = bare.count("\n", 0, deep.start()) + 1
        problem = f"line {line}: a key is nested over the limit of {MAX_DEPTH} parts. Correct it."
        raise _refusal(source, [problem])
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _refusal(source, syntax_problems(text, error)) from None
    except (RecursionError, ValueError):
        raise _refusal(source, ["a value is absurdly long or nested. Is it a rig file?"]) from None
    if problem := next(_oversized(tables), ""):
        raise _refusal(source, [problem])
    _refuse_other_formats(tables, source)
    return tables


def _oversized(value: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield a problem for each value that is nested too deeply, or too large for a float."""
    if len(path) > MAX_DEPTH:
        yield f"{'.'.join(path)} is nested over the limit of {MAX_DEPTH} parts. Correct it."
    elif isinstance(value, int) and abs(value) > sys.float_info.max:
        yield f"{'.'.join(path)}: the number is absurdly long. Correct it."
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _oversized(inner, (*path, str(key)))


def _refuse_other_formats(tables: dict[str, Any], source: str) -> None:
    """Raise InputError if the tables are of a newer format, or are not a rig file's at all."""
    version = tables.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        newer = f"version {version} is newer than this program reads ({FORMAT_VERSION})."
        raise _refusal(source, [f"{newer} Upgrade hanoi-robot."])
    if not tables.keys() & Rig.model_fields.keys():
        raise _refusal(source, ["this is not a rig file. `hanoi-robot init FILE` makes one."])


def _sound_tables(tables: dict[str, Any], error: ValidationError) -> Rig:
    """Return a rig with only the valid tables, so that what spans those is still checked."""
    invalid = {detail["loc"][0] for detail in error.errors()}
    sound = {
        key: TypeAdapter(Rig.model_fields[key].rebuild_annotation()).validate_python(value)
        for key, value in tables.items()
        if key not in invalid
    }
    return Rig.model_construct(**sound)


def _refusal(source: str, problems: list[str]) -> InputError:
    """Return one error that lists all the problems of the file named `source`."""
    if len(problems) == 1:
        return InputError(f"{source}: {problems[0]}")
    listed = "".join(f"\n  - {problem}" for problem in problems)
    return InputError(f"{source} has {len(problems)} problems:{listed}")
