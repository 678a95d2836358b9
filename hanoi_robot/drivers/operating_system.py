"""What the operating system says about its devices, and what to do when one is not ready."""

import os
import shlex
from pathlib import Path

from hanoi_robot.errors import NotReachedError
from hanoi_robot.files import shipped

ROOT = Path("/")
UDEV_RULES = shipped("config") / "99-hanoi-robot.rules"
INSTALL_UDEV_RULES = (
    f"    sudo cp {shlex.quote(str(UDEV_RULES))} /etc/udev/rules.d/\n"
    "    sudo udevadm control --reload && sudo udevadm trigger"
)


class SetupError(NotReachedError):
    """The computer is not ready for the arm. `doctor` reports the three parts separately."""

    def __init__(self, code: str, problem: str, remedy: str) -> None:
        super().__init__(f"{problem}\n{remedy}")
        self.code, self.problem, self.remedy = code, problem, remedy


def path(name: str) -> Path:
    """Return a file under /dev, /sys, /proc or /boot."""
    return ROOT / name.lstrip("/")


def read(file: Path) -> bytes:
    """Return a kernel file's bytes, or none if it is absent or private."""
    try:
        return file.read_bytes()
    except OSError:
        return b""


def read_text(file: Path) -> str:
    return read(file).decode(errors="replace").strip("\0\n ")


def no_permission(device: Path) -> SetupError:
    return SetupError("no_permission", f"You may not use {device}.", _way_in(device))


def _way_in(device: Path) -> str:
    import getpass
    import grp

    try:
        status, user = device.stat(), getpass.getuser()
    except OSError:
        return "Check that you may enter the folder that it is in."
    groups = [group for group in grp.getgrall() if group.gr_gid == status.st_gid]
    if not groups or status.st_gid == 0 or not status.st_mode & 0o020:
        return f"It is reserved for root. Give it to a group:\n{INSTALL_UDEV_RULES}"
    name = groups[0].gr_name
    if status.st_gid in os.getgroups():
        return f"You are in its group, {name}, so a sandbox or a service's settings forbid it."
    if user in groups[0].gr_mem:
        return f"You joined its group, {name}, after you logged in. Log out and in again."
    return f"Join its group, then log out and in again:\n    sudo usermod -aG {name} {user}"
