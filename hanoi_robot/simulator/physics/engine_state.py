"""What the physics engine reports of one frame. Mishaps are judged from this and the rig alone."""

from typing import NamedTuple

from hanoi_robot.rig import Pose
from hanoi_robot.simulator.world import DiskPlace

FACING = 0.7
"""A push counts as going in some direction if its cosine is above this: within 45 degrees."""


class Touch(NamedTuple):
    """A contact between two named things. If either is a part of the arm, that is `one`."""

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
    """The state of the tool at the end of a frame."""

    grip_mm: float
    """The gap between its jaws."""
    asked_gap_mm: float
    """The widest disk that its commands would let go. For limp jaws, this is their gap."""
    held: int | None
    """The number of the disk that it holds."""
    touches: tuple[Touch, ...]
    """The contacts of the arm and of any disk that it touched, without a magnet's or cup's hold."""
    pull: float = 0.0
    """The share of its full force with which a magnet or a cup holds."""


class EngineState(NamedTuple):
    """The state of the physics world at the end of a frame."""

    pose: Pose
    grip_centre_mm: tuple[float, ...]
    """At the tool's neutral opening, so that a claw's swing is not taken for the hand's travel."""
    tool: ToolReport
    disks: tuple[DiskPlace, ...]
    """Disk 1 first."""
    disk_axes: tuple[tuple[float, float, float], ...]
    """The unit vector out of each disk's top."""
    penetration_mm: float
    """The deepest that any two solids overlapped during the frame."""
