"""Plain disks on bare plinths. Nothing centres them, so small errors add up from move to move."""

from hanoi_robot.rig.guides.guide import Guide


class FlatGuide(Guide):
    """No pegs and no cones."""

    @property
    def scatter_mm(self) -> float:
        """How far off the axis a stacked disk may lie: half the smallest disk's radius."""
        return self.disks.diameters_mm[0] / 4
