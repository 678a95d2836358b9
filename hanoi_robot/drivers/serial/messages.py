"""The messages between the host and the board, and their encoding as bytes."""

import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

from hanoi_robot.drivers.playback import Point
from hanoi_robot.drivers.switching import SwitchOutput

PROTOCOL_VERSION = 2
"""The only version that this package speaks. A board names it in answer to `ASK_VERSION`."""
HELLO_VERSION = 1
"""The version byte in the board's hello. It is the oldest version that the firmware serves."""
BAUD = 115200
MAX_SERVOS = 6
SHORTEST_PULSE_US = 300
LONGEST_PULSE_US = 2750

ASK_HELLO = b"H"
ASK_VERSION = b"V"
ASK_DESCRIPTION = b"D"
GREETING = b"Hhanoi-robot"
"""In every version of the protocol a board's hello is these bytes, its version, then the rest."""
FRESH_HELLO = GREETING + bytes([HELLO_VERSION, 0])
"""The start of a hello with session 0, from a board that has reset and not been energised."""

_NO_PIN = 255
_STATUS = struct.Struct("<c3B2HB?2B")
_DESCRIPTION = struct.Struct(f"<c{MAX_SERVOS}H")


class Command(IntEnum):
    """An order that the board obeys at once, ahead of its queued frames."""

    PAUSE = 1
    RESUME = 2
    STOP = 3
    CLEAR = 4
    RELEASE = 5


class PulseMode(IntEnum):
    """How far the board is with starting its pulses and the servo power."""

    OFF = 0
    ACCEPTED = 1
    STARTING = 2
    ON = 3


class BoardFault(IntEnum):
    """Why the board has halted the arm, or would not start it."""

    NONE = 0
    STOPPED = 1
    STOP_SWITCH = 2
    HOST_SILENT = 3
    OUT_OF_RANGE = 4
    STEP_TOO_LARGE = 5
    BAD_PIN = 6
    BAD_LIMITS = 7
    ON_TOO_LONG = 8


@dataclass(frozen=True)
class Channel:
    """One servo's pin, and the pulses that the board lets it have."""

    name: str
    pin: int
    min_us: int
    max_us: int
    max_step_us: int


@dataclass(frozen=True)
class BoardSetup:
    """The pins and limits that a board is sent when it is energised."""

    channels: tuple[Channel, ...]
    power_pin: int | None = None
    soft_start: bool = False
    stop_pin: int | None = None
    switches: tuple[SwitchOutput, ...] = ()


class Hello(NamedTuple):
    """A board's greeting: its oldest protocol version, its session and its queue's length."""

    version: int
    session: int
    queue_frames: int


class Description(NamedTuple):
    """What a Pico says of itself. An Arduino does not answer the question."""

    family: str
    pulses_us: tuple[int, ...]
    """The width that each servo is being given, or 0."""

    @classmethod
    def read(cls, message: bytes) -> Self | None:
        """Return the description in a message, or None if it is some other message."""
        if len(message) <= _DESCRIPTION.size or not message.startswith(ASK_DESCRIPTION):
            return None
        family = message[_DESCRIPTION.size :].decode(errors="replace")
        return cls(family, _DESCRIPTION.unpack_from(message)[1:])


class BoardStatus(NamedTuple):
    """The answer to a poll. Its counters wrap: commands at 8 bits, frames at 16."""

    token: int
    session: int
    commands_done: int
    received: int
    executed: int
    mode: int
    moving: bool
    fault: int
    culprit: int
    """The pin, or the index of the servo, that the fault is about."""

    @classmethod
    def read(cls, message: bytes) -> Self | None:
        """Return the status in a message, or None if it is some other message."""
        if len(message) != _STATUS.size or not message.startswith(b"S"):
            return None
        return cls(*_STATUS.unpack(message)[1:])


def next_session(session: int) -> int:
    """Return the next session number, from 1 to 255. Session 0 means that the board has reset."""
    return session % 255 + 1


def energise(session: int, setup: BoardSetup, first: Point) -> bytes:
    """Encode the message that gives the board its setup and starts the pulses at `first`."""
    power_pin = _NO_PIN if setup.power_pin is None else setup.power_pin
    stop_pin = _NO_PIN if setup.stop_pin is None else setup.stop_pin
    head = [session, power_pin, setup.soft_start, stop_pin, first.at_rest, len(setup.channels)]
    servos = (
        struct.pack("<B4H", each.pin, each.min_us, each.max_us, each.max_step_us, _word(pulse_us))
        for each, pulse_us in zip(setup.channels, first.pulses_us, strict=True)
    )
    switches = (
        struct.pack("<BH??", each.place, each.limit_frames, each.plain_pin, each.holds_disk)
        for each in setup.switches
    )
    return b"".join([b"E", bytes(head), *servos, *switches])


def frame(number: int, point: Point) -> bytes:
    """Encode the message that adds one frame's pulse widths to the board's queue."""
    pulses_us = [_word(pulse_us) for pulse_us in point.pulses_us]
    return struct.pack(f"<cH?{len(pulses_us)}H", b"F", number % 2**16, point.at_rest, *pulses_us)


def command(number: int, order: Command) -> bytes:
    """Encode a numbered command. The board obeys each number once, and in order."""
    return b"C" + bytes([number % 2**8, order])


def poll(token: int) -> bytes:
    """Encode a request for the board's status. The answer repeats the token."""
    return b"P" + bytes([token])


def _word(pulse_us: int) -> int:
    """Return a pulse as 16 bits. One that does not fit becomes one that the board refuses."""
    return pulse_us if 0 <= pulse_us < 2**16 else 2**16 - 1
