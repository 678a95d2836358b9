"""What stands on the twin's table, and the mishap that ends a run."""

import math
from dataclasses import dataclass

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import stations

GRAVITY_MM_S2 = 9810.0
BRUSH_MM = 1.0
"""A touch no deeper than this is a brush, not a collision."""
YIELD_MM = 4.0
"""How far the soft arm gives when a disk is pressed against its peg or the stack below."""


def mishap(code: FaultCode, what: str) -> FaultError:
    return FaultError(Fault(code, f"{what[0].upper()}{what[1:]}."))


@dataclass
class Disk:
    number: int
    radius_mm: float
    x_mm: float
    y_mm: float
    z_mm: float
    """Of its underside."""
    lands_at_mm: float
    falling_mm_s: float = 0.0

    def fall(self) -> None:
        if self.z_mm > self.lands_at_mm:
            self.falling_mm_s += GRAVITY_MM_S2 * FRAME_S
            drop_mm = (self.falling_mm_s - GRAVITY_MM_S2 * FRAME_S / 2) * FRAME_S
            self.z_mm = max(self.z_mm - drop_mm, self.lands_at_mm)

    def drop_to(self, height_mm: float) -> None:
        self.lands_at_mm, self.falling_mm_s = height_mm, 0.0
        self.z_mm = max(self.z_mm, height_mm)


class Stack:
    """A station and the disks on it, bottom to top."""

    def __init__(self, rig: Rig, station: Station, numbers: tuple[int, ...]) -> None:
        self.peg, self._thickness_mm = station, rig.disks.thickness_mm
        self.disks: list[Disk] = []
        for number in numbers:
            radius_mm, z_mm = rig.disks.diameter_mm(number) / 2, self.top_mm
            self.disks.append(Disk(number, radius_mm, station.x_mm, station.y_mm, z_mm, z_mm))

    @property
    def top_mm(self) -> float:
        return self.peg.floor_mm + len(self.disks) * self._thickness_mm

    def distance_mm(self, x_mm: float, y_mm: float) -> float:
        return math.hypot(x_mm - self.peg.x_mm, y_mm - self.peg.y_mm)

    def confine(self, disk: Disk, play_mm: float) -> float:
        """Move a threaded disk to where its peg lets it be, and return how far that was."""
        excess_mm = self.distance_mm(disk.x_mm, disk.y_mm) - play_mm
        if excess_mm <= 0:
            return 0.0
        share = excess_mm / (excess_mm + play_mm)
        disk.x_mm += (self.peg.x_mm - disk.x_mm) * share
        disk.y_mm += (self.peg.y_mm - disk.y_mm) * share
        return excess_mm


def set_up(rig: Rig, arrangement: Arrangement) -> list[Stack]:
    return [Stack(rig, peg, arrangement.stack(name)) for name, peg in stations(rig).items()]
