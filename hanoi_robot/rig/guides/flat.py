"""Plain disks on bare plinths. Nothing centres them, so small errors add up from move to move."""

from hanoi_robot.rig.guides.guide import Guide
from hanoi_robot.rig.puzzle import Disks, Pegs
from hanoi_robot.rig.shapes import Column, Station


class FlatGuide(Guide):
    """No pegs and no cones."""

    @staticmethod
    def describes(disks: Disks, pegs: Pegs) -> bool:
        return True

    @property
    def capture_mm(self) -> float:
        return 0.0

    @property
    def scatter_mm(self) -> float:
        return self.disks.diameters_mm[0] / 4

    def solids(self, station: Station) -> list[Column]:
        return []
