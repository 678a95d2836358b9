"""Keeps the files that a user asks for away from those that the arms depend on."""

import os
from pathlib import Path

from hanoi_robot.errors import InputError
from hanoi_robot.files import state_dir


def file_identity(path: Path) -> tuple[int, int] | str:
    """Return a value that is equal for all names of one file, whether or not it exists yet."""
    try:
        found = path.stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def require_outside_state(*outputs: Path) -> None:
    """Raise InputError for a path that leads into the state folder, by any kind of link."""
    state_files = {file_identity(state_dir())} | {
        file_identity(Path(folder, name))
        for folder, folders, files in os.walk(state_dir(), followlinks=True)
        for name in folders + files
    }
    for path in outputs:
        real = Path(os.path.realpath(path))
        if not state_files.isdisjoint(map(file_identity, (real, *real.parents))):
            raise InputError(
                f"{path} leads into the state folder, {state_dir()}, which is only for the arms' "
                "journals and calibrations. Choose another place."
            )
