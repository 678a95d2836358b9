"""Finding a board's serial port, and opening it."""

import errno
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from hanoi_robot.drivers.serial.messages import BAUD
from hanoi_robot.errors import InputError, MachineError, NotReachedError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.boards import ARDUINO, PICO, BoardFamily

try:
    import termios

    # pyserial lets this one through, beside its own SerialException and a plain OSError.
    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError, termios.error)
except ImportError:
    _PORT_ERRORS = (OSError,)

WHAT_WORKS = (
    "Use an Uno R3 or older, a classic Nano, a Mega 2560 or a clone of one, or an original "
    "Raspberry Pi Pico or Pico W."
)

# The ids are from the boards.txt of Arduino's avr, megaavr, renesas and sam cores and of
# arduino-pico, and from Raspberry Pi's list of its product ids.
_LLC = 0x2341  # The USB vendor id of Arduino LLC.
_SRL = 0x2A03  # That of Arduino SRL.
_ATMEL = 0x03EB
_RASPBERRY_PI = 0x2E8A
_BOARDS = {
    "uno": {_LLC: (0x0001, 0x0043, 0x0062, 0x006A, 0x0243), _SRL: (0x0043,)},
    "mega": {_LLC: (0x0010, 0x0042, 0x0210, 0x0242), _SRL: (0x0010, 0x0042)},
}
_PICOS = {
    (_RASPBERRY_PI, 0x000A): PICO.title,
    (_RASPBERRY_PI, 0xF00A): f"{PICO.title} W",
    (_RASPBERRY_PI, 0x0005): f"{PICO.title} with MicroPython",
    (_RASPBERRY_PI, 0x000B): f"{PICO.title} with CircuitPython",
}
_PICO_2 = (_RASPBERRY_PI, 0x000F)
_UNFIT_BOARDS: dict[str, Mapping[int, Sequence[int]]] = {
    "Uno R4 Minima": {_LLC: (0x0069, 0x0369)},
    "Uno R4 WiFi": {_LLC: (0x1002, 0x006D)},
    "Uno WiFi Rev2": {_ATMEL: (0x2145,)},
    "Nano Every": {_LLC: (0x0058,)},
    "Leonardo": dict.fromkeys((_LLC, _SRL), (0x0036, 0x8036)),
    "Micro": {_LLC: (0x0037, 0x8037, 0x0237, 0x8237), _SRL: (0x0037, 0x8037)},
    "Yun": dict.fromkeys((_LLC, _SRL), (0x0041, 0x8041)),
    "Due": dict.fromkeys((_LLC, _SRL), (0x003D, 0x003E)),
}
_BRIDGES = {
    (0x1A86, 0x7523): "CH340",
    (0x1A86, 0x55D4): "CH9102",
    (0x0403, 0x6001): "FT232",
    (0x10C4, 0xEA60): "CP2102",
}
_WRITE_TIMEOUT_S = 0.1
_READ_BYTES = 4096


@dataclass(frozen=True)
class Candidate:
    """A port whose USB id is that of an Arduino, of a chip that its clones use, or of a Pico."""

    device: str
    description: str
    board: str | None
    """`uno`, `mega` or `pico`. None for a bridge chip, which does not say what is behind it."""
    family: BoardFamily = ARDUINO

    def __str__(self) -> str:
        return f"{self.device} ({self.description})"


class NoPortError(NotReachedError):
    """There is no such port, or no board is plugged in."""


class SeveralPortsError(InputError):
    """More than one port could be the arm's, so a person has to choose."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.problem = f"Several ports could be the arm's: {', '.join(map(str, candidates))}."
        super().__init__(f"{self.problem} Choose one with --port.")
        self.candidates = tuple(candidates)


class PortDeniedError(NotReachedError):
    """This user may not open the port."""


class PortBusyError(NotReachedError):
    """Another program holds the port."""


class UnpluggedError(MachineError):
    """A port that was open has gone."""


class Port(Protocol):
    """An open connection. Reading and writing may raise `UnpluggedError`."""

    device: str

    def read(self) -> bytes:
        """Return the bytes that have arrived, without waiting."""

    def write(self, data: bytes) -> None:
        """Send bytes to the board. Some may be lost on the way."""

    def close(self) -> None:
        """Close the port."""


def identify(device: str, vendor: int | None, product: int | None) -> Candidate | None:
    """Return the port as a candidate if its USB id is a usable board's or a clone's chip."""
    if board := _look_up(_BOARDS, vendor, product):
        return Candidate(device, f"Arduino {board.title()}", board)
    if title := _PICOS.get((vendor or 0, product or 0)):
        return Candidate(device, title, "pico", PICO)
    if chip := _BRIDGES.get((vendor or 0, product or 0)):
        return Candidate(device, f"{chip} USB serial chip", None)
    return None


def all_ports() -> list[Any]:
    """Return pyserial's description of every serial port, sorted by name. None is opened."""
    from serial.tools.list_ports import comports

    return sorted(comports(), key=lambda port: port.device)


def candidates() -> list[Candidate]:
    """Return the ports that could be an arm's board. None of them is opened."""
    return list(filter(None, (identify(port.device, port.vid, port.pid) for port in all_ports())))


def candidate_at(port: str) -> Candidate | None:
    """Return the description of this port, if its USB id is one that `identify` knows."""
    return next((each for each in candidates() if same_port(each.device, port)), None)


def unfit_board(port: str | None = None) -> str | None:
    """Return a sentence naming an unsupported board on this port, or on any. Else None."""
    for each in all_ports():
        if port and not same_port(each.device, port):
            continue
        if name := _look_up(_UNFIT_BOARDS, each.vid, each.pid):
            return f"{each.device} is an Arduino {name}, which the firmware does not run on."
        if (each.vid, each.pid) == _PICO_2:
            return f"{each.device} is a {PICO.title} 2, which the firmware does not run on."
        if each.vid in (_LLC, _SRL) and not identify(each.device, each.vid, each.pid):
            return (
                f"{each.device} is an Arduino that the firmware is not made for "
                f"({each.description}, USB id {each.vid:04x}:{each.pid:04x})."
            )
    return None


def canonical_port(name: str) -> str:
    """Return the one name of a port that may also be named by a link, or as com3 for COM3."""
    return os.path.realpath(name) if os.name == "posix" else name.upper()


def same_port(one: str, other: str) -> bool:
    """Return whether two names mean the same serial port."""
    return canonical_port(one) == canonical_port(other)


def named_port(rig: Rig, port: str | None) -> str | None:
    """Return the board's port as the command line names it, or else as the rig file does."""
    return port or (rig.wiring.serial.port if rig.wiring.serial else None)


def is_present(port: str) -> bool:
    """Return whether there is such a port, without opening it."""
    return Path(port).exists() or any(same_port(each.device, port) for each in all_ports())


def find_port() -> str:
    """Return the only port that could be the arm's. Raise if there are none or several."""
    found = candidates()
    if len(found) > 1:
        raise SeveralPortsError(found)
    if found:
        return found[0].device
    if unfit := unfit_board():
        raise NoPortError(f"{unfit} {WHAT_WORKS}")
    raise NoPortError(
        "No Arduino Uno, Nano or Mega is plugged in, and no Pico with a port. Check the USB cable, "
        "name the port with --port, or run `hanoi-robot doctor`."
    )


class SerialPort:
    """A port through pyserial. Opening it resets an Arduino, which drops an arm that it holds."""

    def __init__(self, device: str) -> None:
        import serial

        self.device = device
        self._write_timed_out = serial.SerialTimeoutException
        try:
            self._serial = serial.Serial(
                device, BAUD, timeout=0, write_timeout=_WRITE_TIMEOUT_S, exclusive=True
            )
        except _PORT_ERRORS as error:
            raise _why_not_open(device, error) from error

    def read(self) -> bytes:
        """Return the bytes that have arrived. Raise UnpluggedError if the port has gone."""
        try:
            return self._serial.read(_READ_BYTES)
        except _PORT_ERRORS as error:
            raise self._unplugged() from error

    def write(self, data: bytes) -> None:
        """Send bytes without blocking for long. Raise UnpluggedError if the port has gone."""
        try:
            self._serial.write(data)
        except self._write_timed_out:
            pass  # The board is not reading. To the link these are lost bytes like any others.
        except _PORT_ERRORS as error:
            raise self._unplugged() from error

    def close(self) -> None:
        """Unlock and close the port, even if it has been unplugged."""
        if os.name == "posix":
            with suppress(*_PORT_ERRORS):
                self._serial.exclusive = False  # A forked child's copy would keep the lock.
        with suppress(*_PORT_ERRORS):
            self._serial.close()

    def _unplugged(self) -> UnpluggedError:
        """Return the error for a port that failed while it was open."""
        return UnpluggedError(
            f"{self.device} has gone: the USB cable is out, the board has lost power, or another "
            "program is reading the port. Support the arm, then plug the cable in again."
        )


def no_such_port(device: str) -> NoPortError:
    """Return the error for a port that was named, and is not there."""
    return NoPortError(
        f"There is no port {device}. Plug the board in, or run `hanoi-robot doctor` to see which "
        "ports there are."
    )


def _look_up(
    boards: Mapping[str, Mapping[int, Sequence[int]]], vendor: int | None, product: int | None
) -> str | None:
    """Return the name of the board that has this USB id in the table, or None."""
    return next((name for name, ids in boards.items() if product in ids.get(vendor or 0, ())), None)


def _why_not_open(device: str, error: Exception) -> MachineError:
    """Return our error, with a remedy, for pyserial's failure to open a port.

    On Windows pyserial gives no errno, only the name of the error that it caught; and there
    "access is denied" means that the port is in use.
    """
    number = getattr(error, "errno", None)
    text = str(error)
    if number == errno.ENOENT or "FileNotFoundError" in text:
        return no_such_port(device)
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return PortBusyError(
            f"Another program is using {device}. Close it (it is often the Arduino IDE's serial "
            "monitor), or run `hanoi-robot doctor` to find it."
        )
    if number in (errno.EACCES, errno.EPERM):
        return PortDeniedError(
            f"You may not open {device}. Run `hanoi-robot doctor` to see which group to join."
        )
    return NoPortError(f"{device} does not work as a serial port ({text}). Check --port.")
