"""Builds the firmware and uploads it, with whichever Arduino tools this computer has."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.errors import MachineError
from hanoi_robot.files import shipped
from hanoi_robot.workshop.flash.models import AVR_CORE, BoardModel

SKETCH = shipped("firmware") / "hanoi_robot" / "hanoi_robot.ino"
DEBIAN_HARDWARE = Path("/usr/share/arduino/hardware")
DEBIAN_PACKAGES = "arduino-builder arduino-core-avr avrdude"
_TIMEOUT_S = 300
_LINES_SHOWN = 8
_UPLOAD_REMEDY = (
    "Check --board and --port, and close the IDE's serial monitor. Many Nano clones need "
    "--board nano-old."
)


class FirmwareImage(NamedTuple):
    """Firmware, compiled for one board."""

    board: BoardModel
    file: Path
    log: str
    """All that the compiler said, with every warning switched on."""


class ArduinoCli:
    """Arduino's own command line, on any system."""

    name = "arduino-cli"

    @staticmethod
    def installed() -> bool:
        """Return whether arduino-cli is on the search path."""
        return bool(shutil.which("arduino-cli"))

    def build(self, board: BoardModel, folder: Path) -> FirmwareImage:
        """Compile the firmware for this board into `folder`, or raise MachineError."""
        command = ["arduino-cli", "compile", "--fqbn", board.fqbn, "--warnings", "all"]
        remedy = f"If the {board.core.title} core is missing, run `{board.core.install_command}`."
        return _compile([*command, "--build-path", folder, SKETCH.parent], board, folder, remedy)

    def upload(self, image: FirmwareImage, port: str) -> None:
        """Write the firmware to the board on this port and verify it, or raise MachineError."""
        command = ["arduino-cli", "upload", "--fqbn", image.board.fqbn, "--port", port, "--verify"]
        _run([*command, "--input-dir", image.file.parent, SKETCH.parent], _UPLOAD_REMEDY)


class DebianTools:
    """The builder, core and uploader that Debian, Ubuntu and Raspberry Pi OS package."""

    name = "arduino-builder and avrdude"

    @staticmethod
    def installed() -> bool:
        """Return whether arduino-builder, avrdude and the AVR core are all installed."""
        programs = all(map(shutil.which, ("arduino-builder", "avrdude")))
        return programs and (DEBIAN_HARDWARE / "arduino" / "avr").is_dir()

    def build(self, board: BoardModel, folder: Path) -> FirmwareImage:
        """Compile the firmware for this board into `folder`, or raise MachineError."""
        command: list[str | Path] = [
            *("arduino-builder", "-compile", "-fqbn", board.fqbn, "-warnings", "all"),
            *("-hardware", DEBIAN_HARDWARE, "-hardware", "/usr/share/arduino-builder"),
            *("-tools", "/usr/bin", "-build-path", folder.resolve()),
            # The core's WString.cpp needs this macro, which Debian's avr-gcc hides from C++.
            *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        ]
        remedy = f"Check the tools with `sudo apt install --reinstall {DEBIAN_PACKAGES}`."
        return _compile([*command, SKETCH], board, folder, remedy)

    def upload(self, image: FirmwareImage, port: str) -> None:
        """Write the firmware to the board on this port with avrdude, or raise MachineError."""
        board = image.board
        command: list[str | Path] = [
            *("avrdude", "-q", "-p", board.chip, "-c", board.bootloader),
            *("-P", port, "-b", str(board.baud)),
            "-D",  # A bootloader erases page by page, and cannot erase the whole chip.
            *("-U", f"flash:w:{image.file}:i"),
        ]
        _run(command, _UPLOAD_REMEDY)


BuildTools = ArduinoCli | DebianTools


def find_tools(board: BoardModel | None) -> BuildTools:
    """Return installed tools that can build for this board, or for some board if it is None.

    If there are none, raise MachineError with the steps for the IDE.
    """
    core = board.core if board else AVR_CORE
    if ArduinoCli.installed():
        return ArduinoCli()
    if core.in_debian and DebianTools.installed():
        return DebianTools()
    choice = f"the {board.title}" if board else "your board"
    missing = f"Building for {choice} needs arduino-cli, which is not installed."
    from_apt = ""
    if core.in_debian:
        missing = "Neither arduino-cli nor arduino-builder with avrdude is installed."
        from_apt = f"run `sudo apt install {DEBIAN_PACKAGES}`, or " if shutil.which("apt") else ""
    steps = [
        *core.ide_steps,
        f"Open {SKETCH}",
        f"Under Tools, choose {choice} and its port.",
        "Press Upload, then check it with `hanoi-robot doctor --backend serial`.",
    ]
    numbered = "".join(f"  {number}. {step}\n" for number, step in enumerate(steps, start=1))
    raise MachineError(
        f"{missing} To upload from the Arduino IDE:\n{numbered}To use this command instead, "
        f"{from_apt}install arduino-cli and run `{core.install_command}`."
    )


def _compile(
    command: list[str | Path], board: BoardModel, folder: Path, remedy: str
) -> FirmwareImage:
    """Run a command that builds the firmware into `folder`, and return the image."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{SKETCH.name}.{board.core.image_type}"
    return FirmwareImage(board, file, log=_run(command, remedy))


def _run(command: list[str | Path], remedy: str) -> str:
    """Run a build or upload tool and return its output.

    If it fails, raise MachineError with its last lines and this remedy.
    """
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise MachineError(f"{command[0]} did not finish in {_TIMEOUT_S} s. {remedy}") from None
    except OSError as error:
        raise MachineError(f"{command[0]} does not start: {error.strerror}. Install it.") from None
    if done.returncode:
        lines = [line for line in done.stdout.splitlines() if line.strip()][-_LINES_SHOWN:]
        raise MachineError("\n    ".join([f"{command[0]} failed:", *lines]) + f"\n{remedy}")
    return done.stdout
