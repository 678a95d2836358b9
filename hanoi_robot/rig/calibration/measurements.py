"""What has been measured of an arm: raw servo commands, and what was seen at each."""

from typing import Literal

from pydantic import Field

from hanoi_robot.rig.table import Table


class ServoReading(Table):
    """A servo's angle, as it was judged, at one command."""

    angle_deg: float
    command: float
    grip_mm: float | None = None
    """For the tool's servo: the opening that was seen, from which the angle only follows."""


class ServoNotes(Table):
    """What was seen of one servo while it alone had power."""

    direction: Literal[1, -1]
    readings: tuple[ServoReading, ...] = ()


class Mark(Table):
    """A place on a peg's axis at which the hand can be judged."""

    peg: str
    at: Literal["tip", "disk"]
    """What the lower edge of the pads is level with: the peg's tip, or the top of its stack."""
    side: Literal[1, -1]
    """The way that the base turns to get there."""
    level: bool = False
    """Whether the hand is levelled there too."""
    wide: bool = False
    """Whether the jaws are opened wide, to show how far they draw back."""

    def __str__(self) -> str:
        if self.at == "tip":
            return f"the tip of {self.peg}" + " (jaws wide)" * self.wide
        return f"the disk on {self.peg} (arriving from the {'left' if self.side > 0 else 'right'})"


class Sighting(Table):
    """The commands that put the hand on a mark."""

    mark: Mark
    height_mm: float
    """Of the grip centre, above the plinth."""
    depth_mm: float = 0.0
    """How far behind the grip centre the peg's axis was."""
    gap_mm: float
    """The tool's opening. It counts only if `commands` lacks the tool's servo."""
    commands: dict[str, float]
    """For servos that report, the positions that they read."""
    known_deg: dict[str, float] = Field(default_factory=dict)
    """For a servo that has been changed since, the angle that its joint had."""
    directions: dict[str, float] = Field(default_factory=dict)
    """The way that each jogged joint last turned, from -1 to 1, which friction remembers."""


class Notes(Table):
    """All that has been taught. The figures of a calibration can be fitted again from these."""

    servos: dict[str, ServoNotes] = Field(default_factory=dict)
    sightings: tuple[Sighting, ...] = ()
    redoing: tuple[str, ...] = ()
    """The parts of the rig file that are being taught again, if not all of them."""
    with_friction: bool = True
    """False for marks that were taught without their `directions`. They fit no friction."""
    offsets_ticks: dict[str, int] = Field(default_factory=dict)
    """The homing offset that each bus servo had while its positions were read."""
