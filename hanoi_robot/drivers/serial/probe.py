"""Finds out what is at the other end of a port: our firmware, another version or a stranger."""

import re
from contextlib import closing
from typing import NamedTuple

from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.identity import family_on, opening_resets
from hanoi_robot.drivers.serial.messages import (
    ASK_DESCRIPTION,
    ASK_HELLO,
    ASK_VERSION,
    GREETING,
    HELLO_VERSION,
    PROTOCOL_VERSION,
    Description,
    Hello,
)
from hanoi_robot.drivers.serial.packets import Unpacker, pack
from hanoi_robot.drivers.serial.ports import Port, SerialPort
from hanoi_robot.rig.boards import ARDUINO, FAMILIES, BoardFamily

BOOT_S = 3.0
"""The longest that a bootloader runs. An Uno's takes 1.4 s."""
_ASKING_S = 1.0
_DESCRIBING_S = 0.1
"""How long a board that may be an Arduino, which never answers, is asked to describe itself."""
_STALE_S = 0.5
"""A USB bridge can deliver bytes from before the reset. No bootloader ends as soon as this."""
_KEPT_BYTES = 4096
_READABLE_TEXT = re.compile(rb"[ -~]{6,60}")


def _flash_remedy(advice: str, device: str) -> str:
    """Return this advice, followed by the command that flashes the board on this port."""
    return (
        f"{advice} (a Nano or a clone also needs --board):\n    hanoi-robot flash --port {device}"
    )


class NoFirmwareError(SetupError):
    """Nothing answers: the board is blank, or runs a sketch that never writes to the port."""

    said = "says nothing"

    def __init__(self, device: str) -> None:
        super().__init__(
            "no_firmware",
            f"Nothing answers on {device}. If that is not the arm's board, choose another --port.",
            _flash_remedy("If it is the arm's board, upload the firmware", device),
        )


class OtherSketchError(SetupError):
    """Something answers, but it is not our firmware."""

    def __init__(self, device: str, heard: bytes) -> None:
        text = _READABLE_TEXT.search(heard)
        self.said = f'says "{text[0].decode()}"' if text else "sends bytes that make no sense"
        """What was heard, as the rest of a sentence about the board."""
        super().__init__(
            "other_sketch",
            f"The board on {device} {self.said}, so it runs another sketch. If that is not the "
            "arm's board, choose another --port.",
            _flash_remedy("If it is the arm's board, replace that sketch", device),
        )


class OtherVersionError(SetupError):
    """Our firmware answers, in a version of the protocol that this package does not speak."""

    def __init__(self, device: str, version: int) -> None:
        age = "older" if version < PROTOCOL_VERSION else "newer"
        super().__init__(
            "firmware_version",
            f"The firmware on {device} is {age} than this program, which cannot drive it.",
            _flash_remedy("Flash the board again", device),
        )


class BoardReport(NamedTuple):
    """What was learnt of a board that runs our firmware."""

    family: BoardFamily
    pulses_us: tuple[int, ...] = ()
    """The width that each servo is being given. An Arduino, which has just reset, has none."""

    @property
    def holding(self) -> bool:
        """Whether the board is making pulses, and so may be holding an arm up."""
        return any(self.pulses_us)


def probe(device: str) -> BoardReport:
    """Open a port and report on its board. Unless the right firmware answers, raise to say why.

    Opening it resets an Arduino. No servo is driven, and a Pico goes on holding its arm.
    """
    resets = opening_resets(device)
    with closing(SerialPort(device)) as port:
        hello = greet(port, WallClock(), after_reset=resets)
        if not hello.session:  # It has reset, so its pulses have ended.
            power_marker.unmark(device)
        require_current_firmware(port, WallClock())
        return describe(port, WallClock())


def describe(port: Port, clock: Clock, expected: BoardFamily | None = None) -> BoardReport:
    """Ask a board that has said hello to describe itself. One that does not is an Arduino.

    On a noisy line silence proves little, so a board that is `expected` to answer, or whose port
    suggests that it will, is asked for longer.
    """
    likely = {expected, family_on(port.device)} - {None, ARDUINO}
    unpacker = Unpacker()
    for _ in range(round((_ASKING_S if likely else _DESCRIBING_S) / FRAME_S)):
        port.write(pack(ASK_DESCRIPTION))
        clock.sleep(FRAME_S)
        for answer in filter(None, map(Description.read, unpacker.take(port.read()))):
            if family := FAMILIES.get(answer.family):
                power_marker.note_family(port.device, family.name)
                return BoardReport(family, answer.pulses_us)
    return BoardReport(ARDUINO)


def require_current_firmware(port: Port, clock: Clock) -> None:
    """Raise OtherVersionError unless a board that has said hello speaks our protocol version.

    Older firmware ignores the question, so silence means that it is too old.
    """
    unpacker = Unpacker()
    for _ in range(round(_ASKING_S / FRAME_S)):
        port.write(pack(ASK_VERSION))
        clock.sleep(FRAME_S)
        answers = [each for each in unpacker.take(port.read()) if each[:-1] == ASK_VERSION]
        if any(answer[-1] >= PROTOCOL_VERSION for answer in answers):
            return
    raise OtherVersionError(port.device, HELLO_VERSION)


def greet(port: Port, clock: Clock, *, after_reset: bool) -> Hello:
    """Return the board's hello, or raise the error that says what is there instead.

    A bootloader may take stray bytes for an upload, so a board that has just been reset is left
    to speak first. One that did not reset is asked afterwards.
    """
    quiet_s = BOOT_S if after_reset else 0.0
    unpacker = Unpacker()
    heard = b""
    for tick in range(round((BOOT_S + _ASKING_S) / FRAME_S)):
        if tick * FRAME_S >= quiet_s:
            port.write(pack(ASK_HELLO))
        clock.sleep(FRAME_S)
        data = port.read()
        if after_reset and tick * FRAME_S < _STALE_S:
            continue
        heard = (heard + data)[:_KEPT_BYTES]
        if hellos := [message for message in unpacker.take(data) if message.startswith(GREETING)]:
            return _read_hello(port.device, hellos[-1].removeprefix(GREETING))
    raise OtherSketchError(port.device, heard) if heard else NoFirmwareError(port.device)


def _read_hello(device: str, fields: bytes) -> Hello:
    """Decode the bytes that follow a hello's greeting, or raise OtherVersionError."""
    version = fields[0] if fields else 0
    if version != HELLO_VERSION or len(fields) < len(Hello._fields):
        raise OtherVersionError(device, version)
    return Hello(*fields[: len(Hello._fields)])
