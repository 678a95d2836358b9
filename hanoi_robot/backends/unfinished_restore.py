"""Keeps an arm from starting on files of which only some have been restored from a backup."""

import os
from pathlib import Path

from hanoi_robot.errors import InputError
from hanoi_robot.files import rig_dir

FILE_NAME = "unfinished-restore.zip"


def unfinished_restore(rig_name: str) -> Path:
    """Return where a restore keeps its archive, from before its first change until its last."""
    return rig_dir(rig_name).absolute() / FILE_NAME


def require_no_unfinished_restore(rig_name: str) -> None:
    """Raise InputError, with the command that finishes it, if a restore of this rig was cut off."""
    archive = unfinished_restore(rig_name)
    if os.path.lexists(archive):
        raise InputError(
            f"A restore of {rig_name} has not finished, so its files may be a mix of old and new. "
            f'To finish it, run:\n    hanoi-robot restore "{archive}"'
        )
