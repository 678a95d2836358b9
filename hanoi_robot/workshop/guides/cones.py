"""Nesting cones in the workshop."""

from collections.abc import Iterator
from typing import cast

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.rig.puzzle import Disks, Nest
from hanoi_robot.rig.tools import Lifter
from hanoi_robot.workshop.guides.guide import GLUE_GAP_MM, Centring, Profile, WorkshopGuide

CAPTURE_MM = 5.0
"""The horizontal run of a new cone's slope. It is 4 mm high: steep enough for any plastic."""
RIM_MM = 2.0
"""The flat ring round the cone of the smallest disk."""
SCREW_ROOM_MM = 16
"""A plinth is at least this much wider than its cone, to leave room for screws."""


class WorkshopCones(WorkshopGuide):
    """Designs and describes disks and plinths that each carry a blunt cone."""

    @property
    def _nest(self) -> Nest:
        """The cones' dimensions, which every rig with this guide has."""
        return cast(Nest, self.rig.disks.nest)

    def puzzles_for_lifter(self, count: int, lifter: Lifter) -> Iterator[Rig]:
        """Yield puzzles whose cones have the flat top that the lifter needs, the heavier first."""
        top_mm, washer_mm = lifter.wanted_top_mm(CAPTURE_MM)
        base_mm = top_mm + 2 * CAPTURE_MM
        for step_mm in (4.0, 2.0):
            disks = Disks(
                diameters_mm=tuple(base_mm + 2 * RIM_MM + step_mm * n for n in range(count)),
                thickness_mm=8.0,
                hole_mm=0.0,
                density_g_cm3=self.rig.disks.density_g_cm3,
                nest=Nest(top_mm=top_mm, base_mm=base_mm, height_mm=4.0, washer_mm=washer_mm),
            )
            pegs = self.rig.pegs.but(
                diameter_mm=0.0,
                height_mm=0.0,
                cone_mm=0.0,
                capped_mm=None,
                plinth_width_mm=max(disks.diameters_mm[-1] - 2 * RIM_MM, base_mm + SCREW_ROOM_MM),
            )
            yield self.rig.but(disks=disks, pegs=pegs)

    @property
    def disk_centring(self) -> Centring:
        """A cone on top of each disk, a hollow under it, and a pocket for any washer."""
        return self.plinth_centring._replace(
            # The hollow's ceiling is printed as a bridge, which droops, so it is made higher.
            hollow=self._cone_profile(wider_mm=NEST_PLAY_MM, higher_mm=0.6),
            pocket_diameter_mm=self._nest.washer_mm + GLUE_GAP_MM if self._nest.washer_mm else 0.0,
            # The washer lies flush, since even a small gap takes most of a magnet's pull.
            pocket_depth_mm=self._nest.washer_thickness_mm - self._nest.height_mm,
            weight_note=" with its washer" if self._nest.washer_mm else "",
        )

    @property
    def plinth_centring(self) -> Centring:
        """A cone on top of each plinth."""
        return Centring(self._nest.base_mm, boss=self._cone_profile(wider_mm=0, higher_mm=0))

    def _cone_profile(self, wider_mm: float, higher_mm: float) -> Profile:
        """Return the cone's half cross-section, enlarged on each side and at the top."""
        top_radius_mm = self._nest.top_mm / 2 + wider_mm
        return [
            (0, 0),
            (self._nest.base_mm / 2 + wider_mm, 0),
            (top_radius_mm, self._nest.height_mm),
            (top_radius_mm, self._nest.height_mm + higher_mm),
            (0, self._nest.height_mm + higher_mm),
        ]

    def making_steps(self) -> Iterator[str]:
        """Yield the booklet's instructions for printing nesting disks and fitting washers."""
        yield (
            "Print the disks and plinths, since their cones must match. Each disk must lie flat on "
            "any other, and slide to its middle when it is set down off centre."
        )
        if self._nest.washer_mm:
            yield (
                f"Glue a plain steel washer, {self._nest.washer_mm:g} × "
                f"{self._nest.washer_thickness_mm:g} mm, flush into each disk's top. A magnet does "
                "not hold most stainless steel."
            )

    def describe_disk_centre(self) -> str:
        """Return what the disks have in their middles, as words to follow "with"."""
        return "cones that centre them"
