"""A stack of nesting disks, in the twin."""

from hanoi_robot.simulator.twin.stack import BRUSH_MM, Disk, Stack

SLIDING_SLOPE = 0.5
"""Friction holds a disk on a cone whose rise over run is less than this."""


class ConeStack(Stack):
    """The top cone centres a disk that comes down on its slope. Any other disk perches on it."""

    def centre(self, disk: Disk) -> None:
        """Slide a disk down the cone, on to the stack's axis."""
        self._confine(disk, 0.0)

    def seats(self, disk: Disk) -> bool:
        """Say whether a disk would slide home: it is over the cone's slope, which is steep."""
        nest = self._guide.nest
        slides: bool = nest.height_mm > SLIDING_SLOPE * nest.capture_mm
        return slides and disk.distance_mm(self.peg) < nest.capture_mm - BRUSH_MM

    def surface_under(self, disk: Disk) -> tuple[str, float]:
        """Return the name and height of what a disk would land on: the cone, if it cannot nest."""
        nest = self._guide.nest
        if disk.distance_mm(self.peg) < disk.radius_mm + nest.top_mm / 2 and not self.seats(disk):
            return f"the cone at {self.peg.name}", self.top_mm + nest.height_mm
        return super().surface_under(disk)
