"""Disks that nest: a blunt cone on each disk and plinth fits a hollow under the next disk."""

from collections.abc import Iterator
from dataclasses import dataclass

from hanoi_robot.rig.guides.guide import Guide, TopFace
from hanoi_robot.rig.puzzle import Nest
from hanoi_robot.rig.shapes import Column, Role, Station

NEST_PLAY_MM = 0.15
"""A hollow is this much wider than its cone on each side, so that a disk lies flat on its rim."""


@dataclass(eq=False)
class ConeGuide(Guide):
    """Nesting cones, as `[disks.nest]` describes them."""

    release_wait_lags = 1.2  # The cone makes up for what is left of the base's overshoot.
    cuts_corners = True

    nest: Nest

    @property
    def capture_mm(self) -> float:
        """How far off the axis a disk's hollow still comes down on the cone's slope."""
        return self.nest.capture_mm

    @property
    def scatter_mm(self) -> float:
        """How far off the axis a nested disk may lie: the play of its hollow on the cone."""
        return NEST_PLAY_MM

    def solids(self, station: Station) -> list[Column]:
        """Return the cone that stands on a plinth."""
        return [self.cone(f"the cone at {station.name}", *station.foot_mm)]

    def disk_solids(self) -> list[Column]:
        """Return the cone on top of each disk, placed from the middle of the disk's underside."""
        return [self.cone("cone", 0.0, 0.0, self.disks.thickness_mm)]

    @property
    def washer_mm(self) -> float:
        """The diameter of the steel washer in each disk's cone, or 0 if it has none."""
        return self.nest.washer_mm

    def cone(self, name: str, x_mm: float, y_mm: float, bottom_mm: float) -> Column:
        """Return the cone that stands on a plinth or a disk, whose top is at this place."""
        return Column(
            name,
            Role.CONE,
            x_mm,
            y_mm,
            bottom_mm,
            bottom_mm + self.nest.height_mm,
            self.nest.base_mm,
            taper_mm=self.nest.height_mm,
            tip_diameter_mm=self.nest.top_mm,
        )

    def top_face(self, disk: int) -> TopFace:
        """Return the cone's flat top. A magnet needs its washer, which would let a cup leak."""
        return TopFace(self.nest.top_mm, steel_mm=self.washer_mm, airtight=not self.washer_mm)

    def misfits_by_hand(self) -> Iterator[str]:
        """Yield no objection to calibrating by hand, since closed fingers can rest on a cone."""
        yield from ()

    def warnings_from_above(self) -> Iterator[str]:
        """Yield no warning, since the cones centre what a magnet or a cup sets down."""
        yield from ()
