"""The interface of a simulator, and the snapshot of its world that it gives out."""

import math
import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from hanoi_robot.drivers.outputs import Readings, ReportingOutput
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import servo_angles_deg
from hanoi_robot.rig.shapes import Column, Station

SURVIVABLE = frozenset({FaultCode.MISSED_GRIP, FaultCode.DISK_DROPPED, FaultCode.LARGER_ON_SMALLER})
"""The mishaps that a simulator can go on past. A collision or two disks gripped ends its run."""


class DiskPlace(NamedTuple):
    """The middle of a disk's underside."""

    x_mm: float
    y_mm: float
    z_mm: float

    def off_axis_mm(self, post: Station | Column) -> float:
        """Return how far the disk's middle is from the axis of a peg or a cone."""
        return math.hypot(self.x_mm - post.x_mm, self.y_mm - post.y_mm)


@dataclass(frozen=True)
class World:
    """Where the arm and the disks really are, whatever the controller believes."""

    pose: Pose
    disks: tuple[DiskPlace, ...]
    """Disk 1 first."""
    stacks: dict[str, list[int]]
    """The disks on each peg, bottom to top, without one that is held or was dropped."""
    held: int | None
    """The number of the disk in the tool, if there is one."""
    visitor_mm: tuple[float, float, float] | None = None
    """The middle of a person's hand, if one is at the puzzle."""
    disk_axes: tuple[tuple[float, float, float], ...] = ()
    """The unit vector out of each disk's top. Empty in a world whose disks are always level."""
    pull: float = 0.0
    """The share of its full force with which a magnet or a cup holds."""


class Simulator(ReportingOutput, Protocol):
    """A pulse output that stands in for an arm. Each `write` is 20 ms of its time.

    It is built from a rig and an arrangement. After that it is told nothing but the servos'
    commands, and `sense` reports its first mishap until `arrange` is called.
    """

    def world(self) -> World:
        """Return where the arm and the disks are now. Any thread may call this."""

    def supported(self) -> AbstractContextManager[None]:
        """Have a person bear the arm's weight during the block, so that one servo can be tried."""

    def arrange(self, arrangement: Arrangement) -> None:
        """Have a person empty the tool and stack the disks, which clears any mishap."""

    def place_arm(self, pose: Pose) -> None:
        """Have a person move the limp arm into a pose, as when teaching it by hand."""

    def fumble(self) -> None:
        """Let the held disk slide out of the tool, which stays closed."""

    def overlook(self, codes: frozenset[FaultCode]) -> None:
        """From now on go on past these mishaps without reporting them, as a real arm would."""


class BaseSimulator(Simulator):
    """What the twin and the physics world share: a lock, the first mishap, and exact encoders."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._lock = threading.Lock()
        self._fault: Fault | None = None
        self._overlooked: frozenset[FaultCode] = frozenset()

    def sense(self) -> Fault | None:
        """Return the first mishap since the disks were last stacked, or None."""
        return self._fault

    def measure(self) -> Readings:
        """Return what encoders on the joints would read. Load and heat are not simulated."""
        angles_deg = servo_angles_deg(self._rig, self.world().pose).tolist()
        servos = zip(self._rig.servos.values(), angles_deg, strict=True)
        return Readings(tuple(round(servo.encoding.command(deg)) for servo, deg in servos))

    def overlook(self, codes: frozenset[FaultCode]) -> None:
        """From now on, do not report mishaps with these codes."""
        self._overlooked = codes

    def close(self) -> None:
        """Do nothing, since a simulator has no device to release."""

    def _report(self, fault: Fault) -> None:
        """Keep a mishap for `sense`, unless it is overlooked or an earlier one is kept."""
        if self._fault is None and fault.code not in self._overlooked:
            self._fault = fault
