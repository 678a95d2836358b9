"""A Pico in its bootloader has no serial port. It is a USB drive, which takes a UF2 file."""

import os
import platform
import re
import string
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.errors import MachineError

HOLD_BOOTSEL = "Unplug the Pico, and plug it in again while you hold its BOOTSEL button."
_RP2040 = "RPI-RP2"
_RP2350 = "RP2350"
"""Each is both the drive's label and the Board-ID in its INFO_UF2.TXT."""
_RESTART_BAUD = 1200
_MOUNTING_S = 20


@dataclass(frozen=True)
class BootDrive:
    """The drive of one board that is waiting for firmware."""

    label: str
    folder: Path | None
    """Where it is mounted. A Linux computer with no desktop leaves it unmounted."""

    def __str__(self) -> str:
        return f"the drive {self.folder or self.label}"

    @property
    def unfit(self) -> str | None:
        """A sentence that says that the firmware does not run on this board, or else None."""
        if self.label == _RP2040:
            return None
        return f"The board on {self} is a Raspberry Pi Pico 2, which the firmware does not run on."

    def write(self, image: Path) -> None:
        """Copy a UF2 file to the drive, after which the board restarts. Or raise MachineError."""
        folder = self.folder or self._mount()
        try:
            data = image.read_bytes()
            file = (folder / image.name).open("wb", buffering=0)
        except OSError as error:
            raise MachineError(
                f"The firmware cannot be copied to {folder}: {error.strerror}. {HOLD_BOOTSEL} Then "
                "try again, as a user who may write to that drive."
            ) from error
        # The drive vanishes as the last block arrives, so only the board's answer shows success.
        with suppress(OSError), file:
            file.write(data)
            os.fsync(file.fileno())

    def _mount(self) -> Path:
        """Have udisks mount the drive, and return its folder. Or raise with the way to do so."""
        disk = _disk(self.label)
        command = ["udisksctl", "mount", "--no-user-interaction", "--block-device", str(disk)]
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, capture_output=True, timeout=_MOUNTING_S)
        for drive in _mounted():  # A desktop may have got there first.
            if drive.folder and drive.label == self.label:
                return drive.folder
        raise MachineError(
            f"The Pico's drive {self.label} is not mounted. Mount it, then flash again:\n"
            f"    sudo mkdir -p /mnt/pico && sudo mount -o uid=$(id -u) {disk} /mnt/pico\n"
            "    hanoi-robot flash --board pico"
        )


def waiting() -> list[BootDrive]:
    """Return the drive of each Pico that is in its bootloader. Nothing is mounted or written."""
    drives = _mounted()
    for label in (_RP2040, _RP2350):
        if _disk(label).exists() and all(each.label != label for each in drives):
            drives.append(BootDrive(label, None))
    return drives


def restart_into_bootloader(port: str) -> None:
    """Ask a Pico's program to restart as a drive, by lowering DTR at 1200 baud."""
    import serial

    # The port vanishes as the board obeys, so only the drive's appearing shows success.
    with suppress(OSError), serial.Serial(port, _RESTART_BAUD) as line:
        line.dtr = False


def _disk(label: str) -> Path:
    """Return the device file that Linux gives a drive with this label."""
    return operating_system.path(f"/dev/disk/by-label/{label}")


def _mounted() -> list[BootDrive]:
    """Return the mounted drives that call themselves a Pico's bootloader."""
    drives = []
    for folder in _mount_points():
        about = operating_system.read_text(folder / "INFO_UF2.TXT")
        if found := re.search(rf"^Board-ID: ({_RP2040}|{_RP2350})\s*$", about, re.MULTILINE):
            drives.append(BootDrive(found[1], folder))
    return drives


def _mount_points() -> list[Path]:
    """Return the folders at which this operating system may have mounted a USB drive."""
    if platform.system() == "Windows":
        return [Path(f"{letter}:/") for letter in string.ascii_uppercase[3:]]
    if platform.system() == "Darwin":
        return sorted(operating_system.path("/Volumes").glob("*"))
    table = operating_system.read_text(operating_system.path("/proc/mounts"))
    # A drive that has vanished stays in the table until somebody unmounts it.
    rows = re.findall(r"^(\S+) (\S+) (?:vfat|msdos) ", table, re.MULTILINE)
    folders = {
        disk: folder.replace(r"\040", " ")
        for disk, folder in rows
        if operating_system.path(disk).exists()
    }
    return [operating_system.path(folder) for folder in folders.values()]
