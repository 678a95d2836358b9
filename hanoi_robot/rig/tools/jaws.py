"""What every tool has in common that pinches a disk's rim between two upright pads."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from hanoi_robot.rig.guides import Guide
from hanoi_robot.rig.pose import Number
from hanoi_robot.rig.puzzle import Disks, MotionSettings, Rest
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.table import Length
from hanoi_robot.rig.tools.tool import Grasp, HandBox, Schedule, Tool, ToolState

LEAST_SLACK_MM = 3.0
"""On each side of a disk that has been let go."""
RETRY_HEIGHTS = (-0.3, 0.3, -0.55)
"""How much higher each retry of a grip is, as a share of the way to the disk's nearer face."""
RETRY_SQUEEZE = 1.25
PRINTED_PAD_MM = 0.6
SNUG_MM = 2.0
"""A held disk with less play than this rubs on its peg, and pushed down it can wedge."""


class Jaws(Tool):
    """The opening is the gap between the pads. It has a speed limit, and no acceleration limit."""

    lengths: ClassVar = {"opening_mm": "between the pads, with the claw wide open"}

    opening_mm: Length
    throat_mm: Length
    speed_mm_s: Annotated[float, Field(ge=5, le=2000)]
    pad_length_mm: Length
    pad_height_mm: Length
    pad_thickness_mm: Length
    pad_friction: Annotated[float, Field(gt=0, le=2)] = 0.8
    force_n: Annotated[float, Field(gt=0, le=100)] = 5.0
    printed_pads: bool = False
    """Whether each jaw has a strip of `PRINTED_PAD_MM` on it. The other figures include that."""

    def solids(self, grip_mm: Number) -> tuple[HandBox[Number], ...]:
        """Return the two jaws. Each has its pad's cross-section all the way back to the palm."""
        half_mm = (grip_mm + self.pad_thickness_mm) / 2
        section = self.pad_thickness_mm, self.pad_height_mm
        middle_mm = self.side_mm(grip_mm)
        return tuple(
            HandBox("jaw", -self.throat_mm, self.pad_length_mm / 2, side_mm, *section)
            for side_mm in (middle_mm + half_mm, middle_mm - half_mm)
        )

    @property
    def leeway_mm(self) -> float:
        """How far behind the grip centre the pads still take a disk: half of their length."""
        return self.ahead_mm

    def grip_height_mm(self, disks: Disks, motion: MotionSettings) -> float:
        """Return how far above a disk's underside the pads' middle grips it, as the rig says."""
        return motion.grip_height_mm

    def retried(self, disks: Disks, motion: MotionSettings, number: int) -> MotionSettings:
        """Return settings that grip a missed disk more firmly, and at another height."""
        under_mm = motion.grip_height_mm - self.below_mm
        room_mm = min(under_mm, disks.thickness_mm - under_mm)
        by_mm = room_mm * RETRY_HEIGHTS[(number - 1) % len(RETRY_HEIGHTS)]
        return motion.but(
            grip_height_mm=motion.grip_height_mm + by_mm,
            squeeze_mm=motion.squeeze_mm * RETRY_SQUEEZE,
        )

    def grasp(self, diameter_mm: float, play_mm: float, motion: MotionSettings) -> Grasp:
        """Return the gaps that clear, squeeze and release a disk that can lie `play_mm` off."""
        open_mm = min(diameter_mm + 2 * motion.jaw_clearance_mm, self.opening_mm)
        loose_mm = min(diameter_mm + 2 * max(play_mm, LEAST_SLACK_MM), open_mm)
        closed_mm = diameter_mm - motion.squeeze_mm
        return Grasp(ToolState(open_mm), ToolState(closed_mm), ToolState(loose_mm), diameter_mm)

    def stroke_s(self, servo: Servo, start_mm: float, end_mm: float) -> float:
        """Return how long the jaws take from one gap to another, at their top speed."""
        return abs(end_mm - start_mm) / self._top_speed_mm_s(servo)

    def schedule(
        self, servo: Servo, start: ToolState, via_mm: float, end: ToolState, descends_at_s: float
    ) -> Schedule:
        """Open the jaws at once to their widest, and close to `end` only as the hand descends."""
        speed_mm_s = self._top_speed_mm_s(servo)
        wide = ToolState(max(start.gap_mm, via_mm, end.gap_mm))
        open_s = (wide.gap_mm - start.gap_mm) / speed_mm_s
        narrow_s = max(open_s, descends_at_s) if end.gap_mm < wide.gap_mm else open_s
        return Schedule(
            [0.0, open_s, narrow_s, narrow_s + (wide.gap_mm - end.gap_mm) / speed_mm_s],
            [start, wide, wide, end],
            head_start_s=max((end.gap_mm - start.gap_mm) / speed_mm_s - descends_at_s, 0.0),
        )

    def misfits(self, guide: Guide, motion: MotionSettings | None) -> Iterator[str]:
        """Yield a sentence for a disk that is too wide, and for each setting that cannot grip."""
        smallest_mm = guide.disks.diameters_mm[0]
        widest_mm = guide.disks.diameters_mm[-1]
        if widest_mm >= self.opening_mm:
            yield (
                f"disks.diameters_mm: a disk of {widest_mm:g} mm is wider than the jaws can take; "
                f"they open {self.opening_mm:g} mm (gripper.opening_mm). Use smaller disks."
            )
        if motion is None:
            return
        needed = ("grip_height_mm", "jaw_clearance_mm", "squeeze_mm")
        missing = [key for key in needed if not getattr(motion, key)]
        if missing:
            yield from (f"motion.{key} is missing. Add it; jaws need it." for key in missing)
            return
        low_mm = self.below_mm
        high_mm = low_mm + guide.disks.thickness_mm
        if not low_mm < motion.grip_height_mm < high_mm:
            yield (
                f"motion.grip_height_mm: at {motion.grip_height_mm:g} mm the pads do not meet the "
                f"top disk alone. Set it between {low_mm:g} and {high_mm:g}."
            )
        if motion.squeeze_mm >= smallest_mm:
            yield (
                f"motion.squeeze_mm: the jaws cannot close {motion.squeeze_mm:g} mm below the "
                f"smallest disk's {smallest_mm:g} mm. Squeeze less."
            )

    def rest_misfits(self, rest: Rest, palm_height_mm: float) -> Iterator[str]:
        """Yield a sentence if the jaws are to rest wider than they can open."""
        if rest.grip_mm > self.opening_mm:
            yield (
                f"rest.grip_mm: {rest.grip_mm:g} mm is more than the jaws open. "
                f"Make it {self.opening_mm:g} or less."
            )

    def contradictions(self, guide: Guide, motion: MotionSettings) -> Iterator[str]:
        """Yield a warning for each motion setting that is valid, but does not suit the disks."""
        height_mm = motion.grip_height_mm
        thick_mm = guide.disks.thickness_mm
        play_mm = guide.play_mm
        edge_mm = height_mm - self.below_mm
        best = f"Set it to {self.below_mm + thick_mm / 2:g}."
        if edge_mm > 0.75 * thick_mm:
            yield (
                f"motion.grip_height_mm, {height_mm:g}, is above a disk of {thick_mm:g} mm: the "
                f"pads meet only its top {thick_mm - edge_mm:g} mm. {best}"
            )
        elif edge_mm < 0.25 * thick_mm:
            yield (
                f"motion.grip_height_mm, {height_mm:g}, brings the pads within {edge_mm:g} mm of "
                f"the disk below. {best}"
            )
        if motion.jaw_clearance_mm <= play_mm:
            yield (
                f"motion.jaw_clearance_mm, {motion.jaw_clearance_mm:g}, is no more than the "
                f"{play_mm:g} mm by which a disk can lie off its peg. Set it to {play_mm + 4:g}."
            )
        if 0 < play_mm < SNUG_MM and motion.let_go_below_tip_mm is None:
            yield (
                f"motion.let_go_below_tip_mm is off, but with {play_mm:g} mm of play a disk that "
                f"is pushed down its peg can wedge. Set it to {2 * thick_mm + 6:g}."
            )

    def _top_speed_mm_s(self, servo: Servo) -> float:
        """Return the gap's speed limit, lowered if the servo could not keep up with it."""
        gaps_mm = np.linspace(0, self.opening_mm, 50)
        deg_per_mm = float(np.diff(self.servo_deg(gaps_mm)).max() / gaps_mm[1])
        return min(self.speed_mm_s, servo.usable_speed_deg_s / deg_per_mm)
