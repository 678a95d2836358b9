"""What a tool is told: a gap for its jaws, or a setting for its power."""

from enum import Enum
from typing import NamedTuple


class Power(Enum):
    """The setting of a magnet or a suction cup. A trace shows its value."""

    OFF = 0
    ON = 1
    VENTING = 2
    """A cup's pump is off, and its valve lets the air back in."""


class ToolState(NamedTuple):
    """Each tool uses the field that it has hardware for, and leaves the other at its default."""

    gap_mm: float = 0.0
    power: Power = Power.OFF
