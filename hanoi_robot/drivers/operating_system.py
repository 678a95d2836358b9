"""Access to device and kernel files, and errors for a computer that is not ready for the arm."""

import os
import shlex
import stat
from pathlib import Path

from filelock import FileLock, Timeout

from hanoi_robot.errors import NotReachedError
from hanoi_robot.files import shipped

ROOT = Path("/")
UDEV_RULES = shipped("config") / "99-hanoi-robot.rules"
INSTALL_UDEV_RULES = (
    f"    sudo cp {shlex.quote(str(UDEV_RULES))} /etc/udev/rules.d/\n"
    "    sudo udevadm control --reload && sudo udevadm trigger"
)


class SetupError(NotReachedError):
    """The computer or a device is not ready. `doctor` shows code, problem and remedy apart."""

    def __init__(self, code: str, problem: str, remedy: str) -> None:
        super().__init__(f"{problem}\n{remedy}")
        self.code = code
        self.problem = problem
        self.remedy = remedy


def path(name: str) -> Path:
    """Return the path of a file under /dev, /sys, /proc or /boot. Tests move `ROOT`."""
    return ROOT / name.lstrip("/")


def read(file: Path) -> bytes:
    """Return a kernel file's bytes, or empty bytes if it is missing or unreadable."""
    try:
        return file.read_bytes()
    except OSError:
        return b""


def read_text(file: Path) -> str:
    """Return a kernel file's text without its padding, or "" if it is missing or unreadable."""
    return read(file).decode(errors="replace").strip("\0\n ")


def is_locked(lock_file: Path) -> bool:
    """Return whether some process holds this lock file. The lock is not kept."""
    try:
        if lock_file.exists():
            with FileLock(lock_file, timeout=0):
                pass
    except OSError as error:
        return isinstance(error, Timeout)
    return False


def no_permission(device: Path) -> SetupError:
    """Return the error for a device file that this user may not open, with the remedy."""
    return SetupError("no_permission", f"You may not use {device}.", _how_to_get_access(device))


def _how_to_get_access(device: Path) -> str:
    """Return advice on getting access to a device file, judged from its group and mode."""
    import getpass
    import grp

    try:
        status = device.stat()
        user = getpass.getuser()
    except OSError:
        return "Check that you may enter the folder that it is in."
    group = next((each for each in grp.getgrall() if each.gr_gid == status.st_gid), None)
    if group is None or status.st_gid == 0 or not status.st_mode & stat.S_IWGRP:
        return f"It is reserved for root. Give it to a group:\n{INSTALL_UDEV_RULES}"
    if status.st_gid in os.getgroups():
        return f"You are in its group, {group.gr_name}, so a sandbox or a service forbids it."
    if user in group.gr_mem:
        return f"You joined its group, {group.gr_name}, after you logged in. Log out and in again."
    return (
        f"Join its group, then log out and in again:\n    sudo usermod -aG {group.gr_name} {user}"
    )
