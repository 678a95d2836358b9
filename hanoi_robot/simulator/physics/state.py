"""What the engine saw in one frame. The referee judges by this and by the rig."""

from dataclasses import dataclass
from typing import NamedTuple

from hanoi_robot.rig import Pose
from hanoi_robot.simulator.world import DiskPlace

FACING = 0.7
"""A push counts as going some way if its cosine is above this: within about 45 degrees."""


class Touch(NamedTuple):
    """A contact between two named things, the first of which is of the arm if either is."""

    one: str
    other: str
    force_n: float
    """Its share of the frame's mean force between the two, along the normal."""
    down: float
    """The cosine between straight down and the direction in which `one` pushes `other`."""
    pinch: int
    """If the inner face of a jaw pushes: 1 to the arm's left, -1 to its right. Otherwise 0."""
    by_arm: bool
    """Whether `one` is a part of the arm."""


class ToolReport(NamedTuple):
    grip_mm: float
    asked_gap_mm: float
    """The widest disk that the tool's commands would let go. A limp gripper asks for its gap."""
    held: int | None
    touches: tuple[Touch, ...]
    """Those that are left for the referee to judge."""
    pull: float = 0.0


@dataclass(frozen=True)
class EngineState:
    """The state at the end of a frame, and the contacts during it."""

    pose: Pose
    grip_centre_mm: tuple[float, float, float]
    """At the tool's neutral opening, so that a claw's swing is not taken for the hand's travel."""
    asked_gap_mm: float
    held: int | None
    disks: tuple[DiskPlace, ...]
    tilts_deg: tuple[float, ...]
    touches: tuple[Touch, ...]
    """Those of the arm, and those of any disk that the arm touched."""
    penetration_mm: float
    disk_axes: tuple[tuple[float, float, float], ...]
    pull: float
