"""What a simulator lets others see of its world."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from hanoi_robot.drivers.player import Readings, ReportingOutput
from hanoi_robot.errors import FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg

SURVIVABLE = frozenset({FaultCode.MISSED_GRIP, FaultCode.DISK_DROPPED, FaultCode.LARGER_ON_SMALLER})
"""The mishaps that a simulator can go on past. A collision or two disks gripped ends its run."""


class DiskPlace(NamedTuple):
    """The middle of a disk's underside."""

    x_mm: float
    y_mm: float
    z_mm: float


@dataclass(frozen=True)
class World:
    """Where things really are, whatever the controller believes."""

    pose: Pose
    disks: tuple[DiskPlace, ...]
    """Disk 1 first."""
    stacks: dict[str, list[int]]
    """The disks on each peg, bottom to top, without one that is held or was dropped."""
    held: int | None
    visitor_mm: tuple[float, float, float] | None = None
    """The middle of a person's hand, if one is at the puzzle."""
    disk_axes: tuple[tuple[float, float, float], ...] = ()
    """The unit vector out of each disk's top. Empty in a world whose disks are always level."""
    pull: float = 0.0
    """The share of its full force with which a magnet or a cup holds."""


def readings_at(rig: Rig, pose: Pose) -> Readings:
    """Return what encoders on the joints would read. No simulator models load or heat."""
    angles_deg = dict(zip(rig.arm.joint_names, driven_deg(rig, pose).tolist(), strict=True))
    angles_deg["gripper"] = float(rig.gripper.servo_deg(pose.grip_mm))
    servos = rig.servos.items()
    return Readings(
        tuple(round(s.encoding.command(angles_deg.get(n, s.centre_deg))) for n, s in servos)
    )


class Simulator(ReportingOutput, Protocol):
    """A pulse output that stands in for an arm. Each `write` is 20 ms of its time.

    It is built from a rig and an arrangement. After that it learns nothing but pulse widths, and
    `sense` reports its first mishap until `arrange` is called.
    """

    def world(self) -> World:
        """Look at the arm and the disks. Any thread may."""

    def supported(self) -> AbstractContextManager[None]:
        """Do what a person does to try one servo: hold the arm clear, then lay it at rest."""

    def arrange(self, arrangement: Arrangement) -> None:
        """Do what a person does after a mishap: empty the jaws and stack the disks by hand."""

    def guide(self, pose: Pose) -> None:
        """Do what a person does to teach a limp arm: put it in a pose, and hold it there."""

    def fumble(self) -> None:
        """Let the held disk slide out of the tool, which stays closed."""

    def overlook(self, codes: frozenset[FaultCode]) -> None:
        """From now on go on past these mishaps without reporting them, as a real arm would."""
