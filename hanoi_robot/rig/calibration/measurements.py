"""The raw measurements of an arm: servo commands or readings, and what was seen at each."""

from typing import Literal

from pydantic import Field

from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.table import Table

SIDES: tuple[Literal[1, -1], ...] = (1, -1)
"""The values of `Mark.side`."""


class ServoReading(Table):
    """The angle that a person saw a servo at, and the command that put it there."""

    angle_deg: float
    command: float
    grip_mm: float | None = None
    """For the tool's servo: the opening that was seen. The angle is worked out from it."""


class ServoNotes(Table):
    """The direction and the readings of one servo, measured apart from the others."""

    direction: Literal[1, -1]
    readings: tuple[ServoReading, ...] = ()


class Mark(Table):
    """A calibration point: a place on a peg's axis that a person can line the hand up with."""

    peg: str
    at: Literal["tip", "disk"]
    """What the lower edge of the pads is level with: the peg's tip, or the top of its stack."""
    side: Literal[1, -1]
    """The way that the base turns to get there: 1 is anticlockwise, seen from above."""
    level: bool = False
    """Whether the hand is levelled there too."""
    wide: bool = False
    """Whether the jaws are opened wide, to show how far they draw back."""

    def __str__(self) -> str:
        """Name the mark as the wizard's messages do."""
        if self.at == "tip":
            return f"the tip of {self.peg} (jaws wide)" if self.wide else f"the tip of {self.peg}"
        if self.wide:
            return f"the disk on {self.peg} (jaws wide)"
        return f"the disk on {self.peg} (arriving from the {'left' if self.side > 0 else 'right'})"


class Sighting(Table):
    """One measurement of a mark: the servo values with which the hand was on it."""

    mark: Mark
    height_mm: float
    """The grip centre's height above the plinth."""
    depth_mm: float = 0.0
    """How far behind the grip centre the peg's axis was."""
    gap_mm: float
    """The tool's opening. It counts only if `commands` lacks the tool's servo."""
    commands: dict[str, float]
    """Each servo's command, or the position that it read if it reports one."""
    known_deg: dict[str, float] = Field(default_factory=dict)
    """For a servo that has been changed since, the angle that its joint had."""
    directions: dict[str, float] = Field(default_factory=dict)
    """The way that each jogged joint last turned, from -1 to 1, which decides its friction."""


class Notes(Table):
    """All the raw measurements of an arm. A calibration can be fitted again from these."""

    servos: dict[str, ServoNotes] = Field(default_factory=dict)
    sightings: tuple[Sighting, ...] = ()
    redoing: tuple[str, ...] = ()
    """The parts of the rig file that are being taught again, if not all of them."""
    carried_drift: Drift | None = None
    """While parts are taught again: the drift correction that was put into the kept measurements.

    It is None if nothing was kept from a finished calibration.
    """
    with_friction: bool = True
    """False for marks that were taught without their `directions`. No friction is fitted then."""
    offsets_ticks: dict[str, int] = Field(default_factory=dict)
    """The homing offset that each bus servo had while its positions were read."""
