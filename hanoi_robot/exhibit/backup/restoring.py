"""Puts a backup into the state folder, so that a cut at any instant loses nothing.

1. The backup is unpacked into a scratch folder, and each file is read as the program would.
2. What it will replace is copied aside. Up to here, no file that is in use has changed.
3. The archive is stored as a marker. While that exists, no arm of this rig starts.
4. The journals forget where the disks are, and the files are renamed into place.
5. The marker is deleted. After a cut, restoring the marker itself finishes the work.
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hanoi_robot.backends import TWIN
from hanoi_robot.backends.lock import LOCK_NAME, locked
from hanoi_robot.backends.unfinished_restore import (
    require_no_unfinished_restore,
    unfinished_restore,
)
from hanoi_robot.control import journal
from hanoi_robot.control.belief import Belief
from hanoi_robot.drivers.operating_system import is_locked
from hanoi_robot.errors import HanoiError, InputError, MachineError
from hanoi_robot.exhibit.backup.archive import BadArchiveError, pack, unpack
from hanoi_robot.exhibit.backup.contents import (
    ARM_FILES,
    Backup,
    arm_folders,
    check_for,
    stored_path,
)
from hanoi_robot.exhibit.show_lock import SHOW_LOCK_NAME
from hanoi_robot.files import rig_dir, state_dir, sync_folder, write_atomically
from hanoi_robot.planner import Arrangement

KEPT_FOLDER = "before_restore"
"""Within the rig's folder. No arm's folder has an underscore."""
_SCRATCH_PREFIX = ".restoring-"


class Restored(NamedTuple):
    """What a restore did."""

    backup: Backup
    kept: Path | None
    """The folder that has the files which it replaced or removed, if there were any."""


class _RestorePlan(NamedTuple):
    """The changes that a restore will make."""

    members: dict[Path, str]
    """The member that goes to each path."""
    removed: list[Path]
    """The files of the backup's arms that the backup does not have, and damaged journals."""
    beliefs: dict[Path, Belief]
    """What the journal in each arm's folder is to say."""


def restore(archive: Path) -> Restored:
    """Make each arm in an archive as it was backed up, with the disks' places unknown.

    Raise InputError for an archive that cannot be used, and MachineError if an arm or a show is in
    use or the state folder cannot be written. Nothing has changed then, unless the error says so.
    """
    backup = unpack(archive)
    name = backup.rig.name
    was_cut_off = unfinished_restore(name).exists()
    with _explaining_failure(name):
        arms = {*backup.disks, TWIN.folder_name}  # The plain simulator stands for the real arm.
        folders = {*arm_folders(rig_dir(name)), *(rig_dir(name) / arm for arm in arms)}
        _require_inside_state(stored_path(member, backup.rig).parent for member in backup.files)
        _require_inside_state(folder / journal.FILE_NAME for folder in folders)
        _require_nothing_in_use()
        with _unpacked(backup, archive) as scratch, _locking(folders, name):
            plan = _plan(backup, folders)
            kept = _keep_replaced(backup, plan)
            write_atomically(unfinished_restore(name), pack(backup), private=True)
            _carry_out(plan, backup, scratch)
            unfinished_restore(name).unlink()
            sync_folder(rig_dir(name))
            for left_over in set(state_dir().glob(f"{_SCRATCH_PREFIX}*")) - {scratch}:
                shutil.rmtree(left_over, ignore_errors=True)
    every_kept = rig_dir(name) / KEPT_FOLDER
    if was_cut_off and every_kept.exists():  # The first attempt kept more than this one found.
        kept = every_kept
    return Restored(backup, kept)


@contextmanager
def _explaining_failure(rig_name: str) -> Iterator[None]:
    """Turn a failed write into MachineError, which says whether the restore has to be finished."""
    try:
        yield
    except (OSError, journal.JournalError) as error:
        cause = str(error)
        if isinstance(error, OSError):
            cause = (
                f"{error.filename or state_dir()} cannot be used: {error.strerror}. Check its "
                "permissions and the free space."
            )
        try:
            require_no_unfinished_restore(rig_name)
        except InputError as unfinished:
            raise MachineError(f"{cause}\n{unfinished}") from error
        raise MachineError(f"Nothing was changed. {cause}") from error


def _require_inside_state(paths: Iterable[Path]) -> None:
    """Raise InputError if a link leads any of these paths out of the state folder."""
    for path in paths:
        if not path.resolve().is_relative_to(state_dir().resolve()):
            raise InputError(
                f"Nothing was changed: a link leads {path} out of the state folder, to "
                f"{path.resolve()}. Put what it leads to in the link's place, and try again."
            )


def _require_nothing_in_use() -> None:
    """Raise MachineError if an arm or a show of any rig is in use, since all share the PIN."""
    for lock_name, what in ((SHOW_LOCK_NAME, "exhibit of"), (LOCK_NAME, "arm")):
        for lock in state_dir().glob(f"*/*/{lock_name}"):
            if is_locked(lock):
                raise MachineError(
                    f"Nothing was changed: the {what} {lock.parents[1].name} is in use. End it "
                    "with Ctrl-C, or with `sudo systemctl stop hanoi-robot`, and try again."
                )


@contextmanager
def _locking(folders: Iterable[Path], rig_name: str) -> Iterator[None]:
    """Keep other processes from the arms that have these folders, or raise ArmBusyError."""
    with ExitStack() as stack:
        for folder in sorted(folders):
            stack.enter_context(locked(folder / LOCK_NAME, f"the arm {rig_name}"))
        yield


@contextmanager
def _unpacked(backup: Backup, archive: Path) -> Iterator[Path]:
    """Yield a scratch folder, in the state folder, that has the backup's files on the disk.

    Raise BadArchiveError if this release cannot read one of them.
    """
    state_dir().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=state_dir()) as name:
        scratch = state_dir() / Path(name).name
        for member, content in backup.files.items():
            write_atomically(scratch / member, content, private=True)
        for member in backup.files:
            check = check_for(member)
            assert check is not None
            try:
                check(scratch / member, backup.rig)
            except (HanoiError, RecursionError):
                raise BadArchiveError(
                    archive,
                    f"has a {member} that this release cannot read. If a newer one made the "
                    "backup, upgrade hanoi-robot. Otherwise use another backup.",
                ) from None
        yield scratch


def _plan(backup: Backup, folders: Iterable[Path]) -> _RestorePlan:
    """Return what must change. An arm of which the backup has no file keeps its own."""
    members = {stored_path(member, backup.rig): member for member in backup.files}
    removed = []
    beliefs = {}
    for folder in sorted(folders):
        if folder.name in backup.arms:
            paths = (folder / name for name in ARM_FILES)
            removed += [path for path in paths if path.exists() and path not in members]
        try:
            entry = journal.recall(folder, backup.rig)
        except journal.DamagedJournalError:
            entry = None
            removed += folder.glob(f"{journal.FILE_NAME}*")
        beliefs[folder] = _unsure(entry, backup, folder.name)
    return _RestorePlan(members, removed, beliefs)


def _unsure(entry: journal.JournalEntry | None, backup: Backup, arm: str) -> Belief:
    """Return the belief that an arm has after a restore: any disk may be anywhere.

    What this computer's journal knows of the arm itself still holds. With no journal, the arm may
    be anywhere too, with its servos on.
    """
    rig = backup.rig
    lost = replace(journal.initial_belief(rig), parked=False, powered=True)
    belief = replace(entry.belief if entry else lost, known=False, goal=None)
    if arm not in backup.disks or belief.in_doubt:  # The jaws may still hold the disk in doubt.
        return belief
    disks = min(backup.disks[arm], rig.disks.count)
    tower = Arrangement.tower(disks, rig.pegs.names[0], rig.pegs.names)
    return replace(belief, arrangement=tower, show_disks=None)


def _keep_replaced(backup: Backup, plan: _RestorePlan) -> Path | None:
    """Copy the files that would be lost into a new folder, laid out as the state folder is.

    Return that folder, or None if nothing would be lost.
    """
    differing = [
        path
        for path, member in plan.members.items()
        if path.exists() and path.read_bytes() != backup.files[member]
    ]
    if not differing and not plan.removed:
        return None
    parent = rig_dir(backup.rig.name) / KEPT_FOLDER
    _require_inside_state([parent])
    folders = (parent / f"{date.today()}-{number}" for number in count(1))
    kept = next(folder for folder in folders if not folder.exists())
    for path in differing + plan.removed:
        write_atomically(kept / path.relative_to(state_dir()), path.read_bytes(), private=True)
    _sync_tree(parent)
    return kept


def _carry_out(plan: _RestorePlan, backup: Backup, scratch: Path) -> None:
    """Make the changes, and return once they are on the disk."""
    for path in plan.removed:
        path.unlink()
    for folder, belief in plan.beliefs.items():
        with closing(journal.Journal(folder, backup.rig)) as book:
            book.write(belief, "restored from a backup")
    for path, member in plan.members.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        (scratch / member).replace(path)
    for folder in {state_dir(), *plan.beliefs, *(path.parent for path in plan.members)}:
        sync_folder(folder)


def _sync_tree(top: Path) -> None:
    """Flush a new folder, its subfolders and its own name to the disk."""
    for folder in (top.parent, *top.glob("**/")):
        sync_folder(folder)
