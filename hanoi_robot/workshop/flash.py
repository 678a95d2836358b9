"""Builds the firmware and uploads it, with whichever Arduino tools this computer has."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.drivers.serial import probe
from hanoi_robot.drivers.serial.ports import (
    WHAT_WORKS,
    candidate_at,
    unfit_board,
)
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.files import shipped

SKETCH = shipped("firmware") / "hanoi_robot" / "hanoi_robot.ino"
DEBIAN_HARDWARE = Path("/usr/share/arduino/hardware")
DEBIAN_PACKAGES = "arduino-builder arduino-core-avr avrdude"
_TIMEOUT_S = 300
_LINES_SHOWN = 8
_INSTALL_CORE = "arduino-cli core install arduino:avr"
_UPLOAD_REMEDY = (
    "Check --board and --port, and close the IDE's serial monitor. Many Nano clones need "
    "--board nano-old."
)


class ArduinoModel(NamedTuple):
    """How to build for and upload to one model of Arduino, from the core's boards.txt."""

    title: str
    fqbn: str
    chip: str = "atmega328p"
    bootloader: str = "arduino"
    baud: int = 115200


BOARDS = {
    "uno": ArduinoModel("Arduino Uno", "arduino:avr:uno"),
    "nano": ArduinoModel("Arduino Nano", "arduino:avr:nano:cpu=atmega328"),
    "nano-old": ArduinoModel(
        "Arduino Nano (Old Bootloader)", "arduino:avr:nano:cpu=atmega328old", baud=57600
    ),
    "mega": ArduinoModel(
        "Arduino Mega 2560", "arduino:avr:mega:cpu=atmega2560", "atmega2560", "wiring"
    ),
}


class FirmwareImage(NamedTuple):
    """Firmware, compiled for one board."""

    board: ArduinoModel
    hex_file: Path
    log: str
    """All that the compiler said, with every warning switched on."""


class ArduinoCli:
    """Arduino's own command line, on any system."""

    name = "arduino-cli"

    @staticmethod
    def installed() -> bool:
        """Return whether arduino-cli is on the search path."""
        return bool(shutil.which("arduino-cli"))

    def build(self, board: ArduinoModel, folder: Path) -> FirmwareImage:
        """Compile the firmware for this board into `folder`, or raise MachineError."""
        command = ["arduino-cli", "compile", "--fqbn", board.fqbn, "--warnings", "all"]
        remedy = f"If the AVR core is missing, run `{_INSTALL_CORE}`."
        return _compile([*command, "--build-path", folder, SKETCH.parent], board, folder, remedy)

    def upload(self, image: FirmwareImage, port: str) -> None:
        """Write the firmware to the board on this port and verify it, or raise MachineError."""
        command = ["arduino-cli", "upload", "--fqbn", image.board.fqbn, "--port", port, "--verify"]
        _run([*command, "--input-dir", image.hex_file.parent, SKETCH.parent], _UPLOAD_REMEDY)


class DebianTools:
    """The builder, core and uploader that Debian, Ubuntu and Raspberry Pi OS package."""

    name = "arduino-builder and avrdude"

    @staticmethod
    def installed() -> bool:
        """Return whether arduino-builder, avrdude and the AVR core are all installed."""
        programs = all(map(shutil.which, ("arduino-builder", "avrdude")))
        return programs and (DEBIAN_HARDWARE / "arduino" / "avr").is_dir()

    def build(self, board: ArduinoModel, folder: Path) -> FirmwareImage:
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
            *("-U", f"flash:w:{image.hex_file}:i"),
        ]
        _run(command, _UPLOAD_REMEDY)


def find_tools(board: ArduinoModel | None) -> ArduinoCli | DebianTools:
    """Return the installed Arduino tools, or raise MachineError with the steps for the IDE."""
    for tools in (ArduinoCli(), DebianTools()):
        if tools.installed():
            return tools
    choice = f"the {board.title}" if board else "your board"
    from_apt = f"run `sudo apt install {DEBIAN_PACKAGES}`, or " if shutil.which("apt") else ""
    raise MachineError(
        "Neither arduino-cli nor arduino-builder with avrdude is installed. To upload from the "
        "Arduino IDE:\n"
        f"  1. Open {SKETCH}\n"
        f"  2. Under Tools, choose {choice} and its port.\n"
        "  3. Press Upload, then check it with `hanoi-robot doctor --backend serial`.\n"
        f"To use this command instead, {from_apt}install arduino-cli and run `{_INSTALL_CORE}`."
    )


def board_named(name: str) -> ArduinoModel:
    """Return the Arduino model that --board names, or raise InputError."""
    if board := BOARDS.get(name.lower()):
        return board
    raise InputError(f"There is no board {name!r}. Choose from {', '.join(BOARDS)}.")


def board_on(port: str) -> ArduinoModel:
    """Return the Arduino model that a port's USB id names, or raise InputError if it names none."""
    found = candidate_at(port)
    if found and found.board:
        return BOARDS[found.board]
    if unfit := unfit_board(port):
        raise InputError(f"{unfit} {WHAT_WORKS}")
    raise InputError(
        f"The USB id of {found or port} does not tell which board it is. Add --board with one of "
        f"{', '.join(BOARDS)}."
    )


def overwrite_warning(port: str) -> str | None:
    """Return a warning that flashing would erase another program, or None if ours is there.

    This opens the port, which resets the device.
    """
    try:
        with suppress(probe.OtherVersionError):
            probe.probe(port)
    except (probe.OtherSketchError, probe.NoFirmwareError) as error:
        return (
            f"The device on {candidate_at(port) or port} {error.said}, so it does not run this "
            "firmware. Flashing erases its program for good. 3D printers, CNC machines and laser "
            "cutters have the same USB chips as an Arduino: if in doubt, unplug the arm's board "
            "and see whether this port disappears."
        )
    return None


def _compile(
    command: list[str | Path], board: ArduinoModel, folder: Path, remedy: str
) -> FirmwareImage:
    """Run a command that builds the firmware into `folder`, and return the image."""
    folder.mkdir(parents=True, exist_ok=True)
    return FirmwareImage(board, folder / f"{SKETCH.name}.hex", log=_run(command, remedy))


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
