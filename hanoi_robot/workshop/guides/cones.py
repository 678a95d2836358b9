"""Nesting cones in the workshop."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import ClassVar, cast

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.rig.puzzle import Disks, Nest
from hanoi_robot.rig.tools import Lifter
from hanoi_robot.workshop.guides.guide import (
    GLUE_GAP_MM,
    Adjustment,
    Centring,
    Profile,
    WorkshopGuide,
)

LIFTER_CAPTURE_MM = 5.0
"""The horizontal run of the slope of a new cone for a magnet or a cup."""
JAW_CAPTURES_MM = (7.0, 6.0, 5.0)
"""The same for jaws, whose long arms swing wider. The first that the jaws have room for is used."""
MOST_CAPTURE_MM = 10.0
SLOPE = 0.75
"""A cone's rise over its run, at the least: steep enough for any plastic to slide on."""
JAW_TOP_MM = 6.0
"""Jaws need no flat top. This much is left for an owner to aim at, and for a camera's marks."""
THINNEST_DISK_MM = 8.0
THICKEST_DISK_MM = 18.0
ROOF_MM = 3.0
"""A disk is at least this much thicker than its cone is high, for a roof over its hollow."""
HIGHEST_RELEASE_MM = 6
"""A disk that falls from much higher than this may bounce off its cone."""
FIRST_LIFT_MM = 9.0
LOWER_GRIP_MM = 1.0
RIM_MM = 2.0
"""The flat ring round the cone of the smallest disk."""
SCREW_ROOM_MM = 16
"""A plinth is at least this much wider than its cone, to leave room for screws."""


class WorkshopCones(WorkshopGuide):
    """Designs and describes disks and plinths that each carry a blunt cone."""

    axis_name = "the cone on {peg}"
    top_name = "the flat top of the cone on {disk}"
    top_sketch = ("   /-\\    cone", "[=======] disk")
    fingers_on: ClassVar = {
        "disk": "Shut its fingers, and rest them lightly on the middle of the top cone, {ahead} "
        "from their tips.",
    }
    # A hand that has paused over a disk grips it up to 3 mm too high, since it does not dip. With
    # less lift than this, a stiff arm then drags that disk over the cone beneath.
    least_lift_mm = 7.0

    @property
    def _nest(self) -> Nest:
        """The cones' dimensions, which every rig with this guide has."""
        return cast(Nest, self.rig.disks.nest)

    def puzzles_for_lifter(self, count: int, lifter: Lifter) -> Iterator[Rig]:
        """Yield puzzles whose cones have the flat top that the lifter needs, the heavier first."""
        top_mm, washer_mm = lifter.wanted_top_mm(LIFTER_CAPTURE_MM)
        nest = _cone(top_mm, LIFTER_CAPTURE_MM).but(washer_mm=washer_mm)
        for step_mm in (4.0, 2.0):
            yield _with_nesting_disks(self.rig, count, nest, step_mm, thickness_mm=8.0)

    def puzzles_for_jaws(
        self, count: int, widest_disk_mm: float, side_gap_mm: float, widest_plinth_mm: float
    ) -> Iterator[Rig]:
        """Yield the rig with a new puzzle of `count` disks, whose cones forgive as much as can be.

        The disks are no wider than their cones need, since narrow stacks can stand close together.
        Yield nothing if even the least cone needs a wider disk or plinth than is allowed.
        """
        for capture_mm, step_mm in product(JAW_CAPTURES_MM, (4.0, 3.0, 2.0)):
            nest = _cone(JAW_TOP_MM, capture_mm)
            rig = _with_nesting_disks(self.rig, count, nest, step_mm, thickness_mm=12.0)
            disks_fit = rig.disks.diameters_mm[-1] <= widest_disk_mm
            if disks_fit and rig.pegs.plinth_width_mm <= widest_plinth_mm:
                yield rig
                return

    def reshapes_for_reliability(self) -> list[Adjustment]:
        """Return adjustments that give larger targets: wider cones, and thicker disks."""
        return [partial(_reshaped, wider_mm=1), partial(_reshaped, thicker_mm=2)]

    def reshapes_for_speed(self) -> list[Adjustment]:
        """Return the adjustment that lowers the stacks: thinner disks.

        Narrower cones would save a hundredth of a second, and cost most of a landing's margin.
        """
        return [partial(_reshaped, thicker_mm=-1)]

    def with_first_release(self) -> Rig:
        """Return the rig set to let a disk go before it could be pressed on the cone's slope.

        A sprung tool gives way instead, so it may go lower. A cone needs less lift than a peg.
        Jaws grip below a disk's middle, since friction leaves a short descent high.
        """
        motion = super().with_first_release().motion
        if "grip_height_mm" not in self.rig.gripper.unused_settings:
            motion = motion.but(grip_height_mm=motion.grip_height_mm - LOWER_GRIP_MM)
        unpressed_mm = math.ceil(self._nest.height_mm - 2 * self.rig.gripper.press_mm)
        return self.rig.but(
            motion=motion.but(
                set_down_mm=float(max(motion.set_down_mm, min(unpressed_mm, HIGHEST_RELEASE_MM))),
                lift_clearance_mm=min(motion.lift_clearance_mm, FIRST_LIFT_MM),
            )
        )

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

    def summary_rows(self, spacing_mm: float) -> list[tuple[str, str]]:
        """Return the row on the cones' size and spacing, for the summary that `design` prints."""
        nest = self._nest
        size = f"{nest.height_mm:g} mm high, tapering from {nest.base_mm:g} to {nest.top_mm:g} mm"
        return [("Cones", f"{size}; the stacks are {spacing_mm:.0f} mm apart")]


def _cone(top_mm: float, capture_mm: float) -> Nest:
    """Return a cone with this flat top, whose slope runs `capture_mm` outward all round."""
    height_mm = math.ceil(2 * SLOPE * capture_mm) / 2
    return Nest(top_mm=top_mm, base_mm=top_mm + 2 * capture_mm, height_mm=height_mm)


def _with_nesting_disks(
    rig: Rig, count: int, nest: Nest, step_mm: float, thickness_mm: float
) -> Rig:
    """Return the rig with the smallest disks and plinths that have room for this cone.

    Each disk is `step_mm` wider than the one before.
    """
    disks = Disks(
        diameters_mm=tuple(nest.base_mm + 2 * RIM_MM + step_mm * n for n in range(count)),
        thickness_mm=thickness_mm,
        hole_mm=0.0,
        density_g_cm3=rig.disks.density_g_cm3,
        nest=nest,
    )
    pegs = rig.pegs.but(
        diameter_mm=0.0,
        height_mm=0.0,
        cone_mm=0.0,
        capped_mm=None,
        plinth_width_mm=max(disks.diameters_mm[-1] - 2 * RIM_MM, nest.base_mm + SCREW_ROOM_MM),
    )
    return rig.but(disks=disks, pegs=pegs)


def _reshaped(rig: Rig, wider_mm: float = 0.0, thicker_mm: float = 0.0) -> Rig | None:
    """Return a new puzzle's rig with cones that capture `wider_mm` more, or with thicker disks.

    Return None if a size would leave its useful range, or the hollow would break through its disk.
    """
    old = cast(Nest, rig.disks.nest)
    nest = _cone(old.top_mm, old.capture_mm + wider_mm).but(washer_mm=old.washer_mm)
    thickness_mm = rig.disks.thickness_mm + thicker_mm
    if nest.capture_mm > MOST_CAPTURE_MM:
        return None
    if not max(THINNEST_DISK_MM, nest.height_mm + ROOF_MM) <= thickness_mm <= THICKEST_DISK_MM:
        return None
    sizes_mm = rig.disks.diameters_mm
    step_mm = (sizes_mm[-1] - sizes_mm[0]) / max(len(sizes_mm) - 1, 1)
    reshaped = _with_nesting_disks(rig, len(sizes_mm), nest, step_mm, thickness_mm)
    if "grip_height_mm" in rig.gripper.unused_settings:
        return reshaped
    return reshaped.but(
        motion=rig.motion.but(grip_height_mm=rig.motion.grip_height_mm + thicker_mm / 2)
    )
