"""Writes new rig files, without ever replacing one."""

import os
import re
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from hanoi_robot.control.output_paths import require_outside_state
from hanoi_robot.errors import InputError


def require_new(file: Path) -> None:
    """Raise InputError if a file exists, is in the state folder, or has no writable folder."""
    require_outside_state(file)
    if os.path.lexists(file):
        raise InputError(f"{file} already exists, and is left alone. Give another name.")
    if not os.access(file.parent, os.W_OK):
        raise InputError(
            f"{file}: its folder is missing or read-only. Give a place that you can write to."
        )


def unused_name(file: Path, word: str) -> Path:
    """Return a path beside `file` that is free: my-arm-WORD.toml, my-arm-WORD-2.toml and so on."""
    endings = (word if number == 1 else f"{word}-{number}" for number in count(1))
    paths = (file.with_name(f"{file.stem}-{ending}{file.suffix}") for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


def rig_name_for(file: Path) -> str:
    """Return the name that a rig gets from its file's."""
    return re.sub(r"\W+", "-", file.stem).strip("-")[:64].rstrip("-") or "my-arm"


def named_after(file: Path, text: str) -> str:
    """Return a rig file's text with its `name` set from the file's.

    The rig then gets its own calibration and journal.
    """
    document: Any = tomlkit.parse(text)
    name = rig_name_for(file)
    document["name"] = name
    # Keep the line's comment in its column.
    document.item("name").trivia.comment_ws = " " * max(19 - len(name), 1)
    return tomlkit.dumps(document)


def write_rig(file: Path, text: str) -> None:
    """Write a new rig file, with the rig named after it, or raise InputError."""
    require_new(file)
    named = named_after(file, text)
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(named)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give a place that you can write to.") from None
