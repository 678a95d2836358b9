"""Write new files for a command, without ever replacing one."""

import os
import re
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


def write_rig(file: Path, text: str) -> None:
    """Write a new rig file, or raise InputError.

    The rig's `name` is set from the file's, so that it gets its own calibration and journal.
    """
    require_new(file)
    document: Any = tomlkit.parse(text)
    name = re.sub(r"\W+", "-", file.stem).strip("-")[:64].rstrip("-") or "my-arm"
    document["name"] = name
    # Keep the line's comment in its column.
    document.item("name").trivia.comment_ws = " " * max(19 - len(name), 1)
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(tomlkit.dumps(document))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give a place that you can write to.") from None
