"""What a backup holds: each member's name, its place in the state folder, and how it is checked.

    rig.toml
    setup.json
    exhibit-pin.json
    languages/nl.json
    arms/real/calibration.json
    arms/seed-3/exhibit-settings.json

The journal is left out, since the disks will have moved. So is whatever is made again: logs, locks,
pictures of faults, a refitted calibration and a Pico's path.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from hanoi_robot.control.drift_watch import PICTURE_NAME
from hanoi_robot.drift import store as drift_store
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit import settings, statistics
from hanoi_robot.exhibit.languages import LANGUAGES_FOLDER
from hanoi_robot.exhibit.logo import LOGO_FILE
from hanoi_robot.exhibit.pin import HashedPin
from hanoi_robot.files import rig_dir, state_dir
from hanoi_robot.json_store import StoredFile, StrictModel
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration import calibration_file
from hanoi_robot.rig.calibration.homing_offsets import NOTED_OFFSETS
from hanoi_robot.rig.loading import parse_rig, read_rig_text, rig_path
from hanoi_robot.vision import camera_file
from hanoi_robot.workshop.new_files import rig_name_for
from hanoi_robot.workshop.setup import progress

RIG_MEMBER = "rig.toml"
SETUP_MEMBER = progress.FILE_NAME
PIN_MEMBER = "exhibit-pin.json"
ARM_NAME = "[a-z][a-z0-9-]{0,63}"
"""The form of an arm's folder within its rig's, such as `real`, `simulated` or `seed-3`."""

Check = Callable[[Path, Rig], object]
"""Reads a stored file as the program would. Raises HanoiError if it is damaged or too new."""


def _load_stored(model: type[StrictModel], path: Path, _: Rig) -> None:
    """Read a file that holds one `model`. Raise InputError if it is damaged or too new."""
    file = StoredFile(path, model)
    file.load()
    if file.damage:
        raise InputError(f"{file.damage} Put it right, or move it away.")


def _accept(path: Path, rig: Rig) -> None:
    """Accept any bytes: no arm or show depends on this file, or another check covers it."""


ARM_FILES: dict[str, Check] = {
    calibration_file.FINISHED: lambda path, _: calibration_file.load_calibration(path.parent),
    NOTED_OFFSETS: _accept,
    "calibration.previous.json": _accept,
    calibration_file.UNFINISHED: _accept,
    camera_file.FILE_NAME: lambda path, _: camera_file.load_camera(path.parent),
    drift_store.FILE_NAME: lambda path, rig: drift_store.DriftStore(rig, path.parent),
    PICTURE_NAME: _accept,
    settings.FILE_NAME: partial(_load_stored, settings.Settings),
    statistics.FILE_NAME: partial(_load_stored, statistics.Tally),
    LOGO_FILE: _accept,
}
"""The files that a backup takes from each arm's folder."""
_SINGLE_FILES: dict[str, Check] = {
    RIG_MEMBER: _accept,
    SETUP_MEMBER: partial(_load_stored, progress.SetupProgress),
    PIN_MEMBER: partial(_load_stored, HashedPin),
}
_ARM_MEMBER = re.compile(f"arms/(?P<arm>{ARM_NAME})/(?P<file>[^/]+)")
# Zip tools disagree about other characters, and a language's code has none of them.
_LANGUAGE_MEMBER = re.compile(rf"{LANGUAGES_FOLDER}/\w[\w .()-]{{0,99}}\.json", re.ASCII | re.I)


class RigFile(NamedTuple):
    """A rig file, as it was when it was read."""

    path: Path
    text: str
    rig: Rig

    @classmethod
    def read(cls, name_or_file: str) -> Self:
        """Read a shipped rig or a rig file, or raise InputError."""
        path = rig_path(name_or_file)
        text = read_rig_text(path)
        return cls(path, text, parse_rig(text, name_or_file, feasible=False))


@dataclass(frozen=True)
class Backup:
    """A backup in memory."""

    rig: Rig
    made: datetime
    files: Mapping[str, bytes]
    """The content of each member, by its name."""
    disks: Mapping[str, int]
    """How many disks were in play on each arm that had been used, by its folder's name."""

    @property
    def arms(self) -> list[str]:
        """The arms for which something had been taught or set."""
        return [arm for arm in self.disks if self.files_of(arm)]

    def files_of(self, arm: str) -> list[str]:
        """Return the names of the files that it holds for one arm."""
        return [name for name in ARM_FILES if arm_member(arm, name) in self.files]


def arm_member(arm: str, file_name: str) -> str:
    """Return the member's name for a file in an arm's folder."""
    return f"arms/{arm}/{file_name}"


def arm_of(member: str) -> str | None:
    """Return the arm that a member belongs to, or None if it is no single arm's."""
    match = _ARM_MEMBER.fullmatch(member)
    return match["arm"] if match else None


def check_for(member: str) -> Check | None:
    """Return how a member is checked, or None if no backup has a member of this name."""
    if match := _ARM_MEMBER.fullmatch(member):
        return ARM_FILES.get(match["file"])
    if _LANGUAGE_MEMBER.fullmatch(member):
        return _accept  # The show names and skips a damaged one.
    return _SINGLE_FILES.get(member)


def stored_path(member: str, rig: Rig) -> Path:
    """Return where a member is restored to."""
    folder = rig_dir(rig.name)
    rig_file = folder / f"{folder.name}.toml"
    if match := _ARM_MEMBER.fullmatch(member):
        return folder / match["arm"] / match["file"]
    if member == RIG_MEMBER:
        return rig_file
    if member == SETUP_MEMBER:
        return setup_path(rig_file)
    return state_dir() / member


def setup_path(rig_file: Path) -> Path:
    """Return where `setup` keeps its progress with a rig file. That goes by the file's name."""
    return rig_dir(rig_name_for(rig_file)) / SETUP_MEMBER


def arm_folders(rig_folder: Path) -> list[Path]:
    """Return the folders of a rig's real and simulated arms. May raise OSError."""
    if not rig_folder.is_dir():
        return []
    folders = (path for path in rig_folder.iterdir() if path.is_dir())
    return sorted(folder for folder in folders if re.fullmatch(ARM_NAME, folder.name))
