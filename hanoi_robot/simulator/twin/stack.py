"""The twin's disks, and a stack of them. `guides/` adds a peg or nesting cones to the stack."""

import math
from dataclasses import dataclass
from typing import Any

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.rig.shapes import Station

GRAVITY_MM_S2 = 9810.0
BRUSH_MM = 1.0
"""A touch no deeper than this is a brush, not a collision."""
YIELD_MM = 4.0
"""How far the soft arm gives when a disk is pressed against its peg or the stack below."""


def mishap(code: FaultCode, clause: str) -> FaultError:
    """Return the error that ends a simulated run, with the clause made into a sentence."""
    return FaultError(Fault(code, f"{clause[0].upper()}{clause[1:]}."))


@dataclass(eq=False)
class Disk:
    """A disk that always lies level. Its place is the middle of its underside."""

    number: int
    radius_mm: float
    x_mm: float
    y_mm: float
    z_mm: float
    lands_at_mm: float
    """The height at which it lies, or will lie once it has fallen."""
    falling_mm_s: float = 0.0
    threaded: bool = True
    """Whether a peg passes through it. Only a stack with a peg uses this."""

    def fall(self) -> None:
        """Let the disk fall for one frame, unless it has landed."""
        if self.z_mm > self.lands_at_mm:
            self.falling_mm_s += GRAVITY_MM_S2 * FRAME_S
            drop_mm = (self.falling_mm_s - GRAVITY_MM_S2 * FRAME_S / 2) * FRAME_S
            self.z_mm = max(self.z_mm - drop_mm, self.lands_at_mm)

    def drop_to(self, height_mm: float) -> None:
        """Start the disk's fall to a height. If it is lower than that, lift it there."""
        self.lands_at_mm = height_mm
        self.falling_mm_s = 0.0
        self.z_mm = max(self.z_mm, height_mm)

    def distance_mm(self, other: "Disk | Station") -> float:
        """Return the distance, seen from above, to the middle of another disk or of a peg."""
        return math.hypot(self.x_mm - other.x_mm, self.y_mm - other.y_mm)


class Stack:
    """The disks on one plinth, bottom to top, with no guide. A subclass adds one."""

    longest_fall_mm = 10.0
    """A disk that is let go from higher than this may bounce anywhere."""

    def __init__(self, guide: Any, peg: Station, numbers: tuple[int, ...]) -> None:
        self._guide = guide
        self.peg = peg
        self.disks: list[Disk] = []
        for number in numbers:
            radius_mm = guide.disks.diameter_mm(number) / 2
            self.disks.append(Disk(number, radius_mm, peg.x_mm, peg.y_mm, self.top_mm, self.top_mm))

    @property
    def top_mm(self) -> float:
        """The height at which the next disk would lie."""
        return self.peg.floor_mm + len(self.disks) * float(self._guide.disks.thickness_mm)

    def posts(self) -> list[tuple[str, float, float]]:
        """Return the name, radius and top of each fixed part on the axis that the arm can hit."""
        return []

    def steer(self, disk: Disk) -> None:
        """Let the guide act on a carried disk that has just moved. This may raise a mishap."""

    def restrain(self, disk: Disk) -> float:
        """Hold back a stacked disk that a jaw has pushed, and return by how many millimetres."""
        return 0.0

    def centre(self, disk: Disk) -> None:
        """Move a disk that has been let go on the stack to where the guide makes it lie."""

    def seats(self, disk: Disk) -> bool:
        """Say whether a disk would stay on this stack: its middle is well within all below it."""
        return disk.distance_mm(self.peg) < self._guide.pegs.plinth_width_mm / 4 and all(
            disk.distance_mm(other) < other.radius_mm / 2 for other in self.disks
        )

    def surface_under(self, disk: Disk) -> tuple[str, float]:
        """Return the name and the height of the highest thing that a carried disk overhangs."""
        for other in reversed(self.disks):
            if disk.distance_mm(other) < disk.radius_mm + other.radius_mm:
                top_mm = other.lands_at_mm + self._guide.disks.thickness_mm
                return f"disk {other.number} on {self.peg.name}", top_mm
        if disk.distance_mm(self.peg) < disk.radius_mm + self._guide.pegs.plinth_width_mm / 2:
            return f"plinth {self.peg.name}", self.peg.floor_mm
        return "the table", 0.0

    def _confine(self, disk: Disk, play_mm: float) -> float:
        """Move a disk to within `play_mm` of the stack's axis, and return how far it was moved."""
        excess_mm = disk.distance_mm(self.peg) - play_mm
        if excess_mm <= 0:
            return 0.0
        share = excess_mm / (excess_mm + play_mm)
        disk.x_mm += (self.peg.x_mm - disk.x_mm) * share
        disk.y_mm += (self.peg.y_mm - disk.y_mm) * share
        return excess_mm
