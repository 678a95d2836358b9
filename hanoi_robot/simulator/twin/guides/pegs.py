"""A stack on a peg, in the twin."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.simulator.twin.stack import BRUSH_MM, YIELD_MM, Disk, Stack, mishap


class PegStack(Stack):
    """A peg keeps a threaded disk within the play of its hole, and guides a fall of any length."""

    longest_fall_mm = math.inf

    def posts(self) -> list[tuple[str, float, float]]:
        """Return the peg's name, its radius and the height of its tip."""
        return [(f"peg {self.peg.name}", self._guide.pegs.diameter_mm / 2, self.peg.tip_mm)]

    def steer(self, disk: Disk) -> None:
        """Thread a carried disk on the peg, or free it. Raise a collision if it strikes or jams."""
        depth_mm = self.peg.tip_mm - disk.z_mm
        off_axis_mm = disk.distance_mm(self.peg)
        shaft_radius_mm = self._guide.pegs.diameter_mm / 2
        if depth_mm <= 0 or (not disk.threaded and off_axis_mm > disk.radius_mm + shaft_radius_mm):
            disk.threaded = False
            return
        hole_radius_mm = self._guide.disks.hole_mm / 2
        tip_radius_mm = max(self._guide.radius_mm(0.0), min(BRUSH_MM, shaft_radius_mm))
        if not disk.threaded and off_axis_mm > hole_radius_mm - tip_radius_mm:
            raise mishap(
                FaultCode.COLLISION,
                f"disk {disk.number} struck peg {self.peg.name}, {off_axis_mm:.0f} mm off its axis",
            )
        disk.threaded = True
        if self._confine(disk, hole_radius_mm - self._guide.radius_mm(depth_mm)) > YIELD_MM:
            raise mishap(FaultCode.COLLISION, f"disk {disk.number} jammed on peg {self.peg.name}")

    def restrain(self, disk: Disk) -> float:
        """Move a disk back until the peg is within its hole, and return how far it was moved."""
        return self._confine(disk, self._guide.play_mm)

    def centre(self, disk: Disk) -> None:
        """Bring a disk that slides down the peg to within the play of its hole."""
        self.restrain(disk)

    def seats(self, disk: Disk) -> bool:
        """Say whether a disk would stay on this stack, which it does if it is on the peg."""
        return disk.threaded
