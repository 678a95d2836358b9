"""Gathers a backup from the state folder. It takes no lock, since every file is replaced whole."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from hanoi_robot.backends.unfinished_restore import require_no_unfinished_restore
from hanoi_robot.control import journal
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.exhibit.backup.contents import (
    ARM_FILES,
    PIN_MEMBER,
    RIG_MEMBER,
    SETUP_MEMBER,
    Backup,
    RigFile,
    arm_folders,
    arm_member,
    check_for,
    setup_path,
)
from hanoi_robot.exhibit.languages import LANGUAGES_FOLDER
from hanoi_robot.files import rig_dir, state_dir
from hanoi_robot.rig import Rig


def collect(rig_file: RigFile) -> Backup:
    """Return a backup of a rig file and all that was taught and set under the rig's name.

    Raise InputError if a file is damaged or cannot be read: a backup must be one that restores.
    """
    rig = rig_file.rig
    require_no_unfinished_restore(rig.name)
    files = {RIG_MEMBER: rig_file.text.encode()}
    try:
        for member, path in _candidates(rig_file).items():
            check = check_for(member)
            if check and path.is_file():
                check(path, rig)
                files[member] = path.read_bytes()
        arms = [folder for folder in arm_folders(rig_dir(rig.name)) if _has_state(folder)]
        disks = {folder.name: _disks_in_play(folder, rig) for folder in arms}
    except OSError as error:
        raise InputError(
            f"No backup was made. {error.filename} cannot be read: {error.strerror}. Make the "
            "backup as the user who runs the arm."
        ) from None
    except HanoiError as error:
        raise InputError(f"No backup was made. {error}") from None
    return Backup(rig, datetime.now().astimezone().replace(microsecond=0), files, disks)


def other_rigs(rig: Rig) -> list[str]:
    """Return the names of the other rigs for which something has been taught or set."""
    own = rig_dir(rig.name)
    found = (path for name in ARM_FILES for path in state_dir().glob(f"*/*/{name}"))
    return sorted({path.parents[1].name for path in found if path.parents[1] != own})


def _candidates(rig_file: RigFile) -> dict[str, Path]:
    """Return the files that may belong in a backup, by their members' names. Some do not exist."""
    rig_folder = rig_dir(rig_file.rig.name)
    setup = setup_path(rig_file.path)
    if not setup.exists():  # The rig file may have been renamed since.
        setup = rig_folder / SETUP_MEMBER
    paths = {SETUP_MEMBER: setup, PIN_MEMBER: state_dir() / PIN_MEMBER}
    languages = state_dir() / LANGUAGES_FOLDER
    if languages.is_dir():
        paths |= {f"{LANGUAGES_FOLDER}/{path.name}": path for path in sorted(languages.iterdir())}
    for folder in arm_folders(rig_folder):
        paths |= {arm_member(folder.name, name): folder / name for name in ARM_FILES}
    return paths


def _has_state(folder: Path) -> bool:
    """Return whether the arm that has this folder has been run, or taught or set anything."""
    return any((folder / name).is_file() for name in (journal.FILE_NAME, *ARM_FILES))


def _disks_in_play(folder: Path, rig: Rig) -> int:
    """Return how many disks an arm's journal has. If it does not say, that is all the rig's."""
    with suppress(journal.JournalError):
        if entry := journal.recall(folder, rig):
            return entry.belief.show_disks or entry.belief.arrangement.disks
    return rig.disks.count
