"""What Linux tells about processes and USB devices. Elsewhere, these find nothing."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.serial.ports import Candidate, canonical_port, identify


@dataclass(frozen=True)
class Process:
    """A running process, as /proc lists it."""

    pid: int
    name: str

    def __str__(self) -> str:
        return f"{self.name} (process {self.pid})"

    def open_files(self) -> set[str]:
        """Return the paths that the process has open. Another user's process shows none."""
        files = set()
        with suppress(OSError):
            for link in operating_system.path(f"/proc/{self.pid}/fd").iterdir():
                with suppress(OSError):
                    files.add(str(link.readlink()))
        return files


def processes() -> list[Process]:
    """Return every running process except this one."""
    return [
        Process(int(folder.name), operating_system.read_text(folder / "comm"))
        for folder in operating_system.path("/proc").glob("[0-9]*")
        if int(folder.name) != os.getpid()
    ]


def is_running(name: str) -> bool:
    """Return whether a process with this program name is running."""
    return any(process.name == name for process in processes())


def holders(device: str) -> list[Process]:
    """Return the processes that have this device file open."""
    node = canonical_port(device)
    return [process for process in processes() if node in process.open_files()]


def udev_rule(name: str) -> Path | None:
    """Return the rules file of that name that is in force. An empty one in /etc masks the rest."""
    for folder in ("/etc", "/usr/lib", "/lib"):
        if (file := operating_system.path(f"{folder}/udev/rules.d/{name}")).exists():
            return file if operating_system.read(file) else None
    return None


def boards_on_usb() -> list[Candidate]:
    """Return the boards that are plugged in, whether or not they were given a port."""
    found = []
    for vendor in sorted(operating_system.path("/sys/bus/usb/devices").glob("*/idVendor")):
        ids = [
            int(operating_system.read_text(file) or "0", 16)
            for file in (vendor, vendor.with_name("idProduct"))
        ]
        if board := identify(vendor.parent.name, *ids):
            found.append(board)
    return found
