"""A magnet or a suction cup, which hangs below the hand and takes a disk by its upper face.

It has no jaws, so its gap is always 0, and it is told a `Power`. It slides up by `give_mm` when it
is pressed on a disk, so the hand's height need not be exact.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from hanoi_robot.rig.guides import Guide
from hanoi_robot.rig.pose import Floats, Number
from hanoi_robot.rig.puzzle import Disks, MotionSettings, Rest
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.table import Length
from hanoi_robot.rig.tools.tool import Grasp, HandBox, Power, Schedule, Tool, ToolState

N_PER_G = 9.81e-3
LIFT_FACTOR = 1.5
"""A quick lift adds up to half a disk's weight."""
BRACKET_MM = 8.0
"""From the tool's side back to the palm."""
JUST_AFTER_S = 1e-10
"""A switch acts in the frame after its time, so a wait of whole frames takes one more."""
SWITCHED_ON_AT = {"gripper": Power.ON, "valve": Power.VENTING}
"""The one setting at which each output is on. The gripper's is the coil or the pump."""
Seconds = Annotated[float, Field(ge=0.001, le=5)]


class Lifter(Tool):
    """What a magnet and a cup share. The grip centre is on the hand's axis, above the face."""

    needs: ClassVar[str]
    """What to do about disks that it cannot lift."""
    released: ClassVar[Power] = Power.OFF
    """The setting that lets a disk go."""
    servo_kind = "switch"
    unused_settings = ("grip_height_mm", "jaw_clearance_mm", "squeeze_mm")
    lengths: ClassVar = {"length_mm": "from the hand's axis down to the tool's face"}

    diameter_mm: Length
    length_mm: Length
    give_mm: Annotated[float, Field(ge=2, le=30)]
    hold_n: Annotated[float, Field(gt=0, le=100)]
    take_s: Seconds
    release_s: Seconds
    residual_percent: Annotated[float, Field(ge=0, le=100)] = 0.0

    @property
    def opening_mm(self) -> float:
        """The greatest gap, which is 0 since the tool has no jaws."""
        return 0.0

    @property
    def throat_mm(self) -> float:
        """The distance from the tool's axis back to the palm."""
        return self.diameter_mm / 2 + BRACKET_MM

    @property
    def figures(self) -> tuple[float, ...]:
        """The values of the tool that a stored calibration depends on, in a fixed order."""
        return (self.length_mm,)

    @property
    def below_mm(self) -> float:
        """How far the tool's face hangs below the hand's axis while nothing presses it."""
        return self.length_mm

    @property
    def press_mm(self) -> float:
        """How far the tool is pressed on a disk to take it: half of its sprung travel."""
        return self.give_mm / 2

    @abstractmethod
    def pull_n(self, guide: Guide, disk: int, off_mm: float, gap_mm: float) -> float:
        """Return the full pull on a disk whose top is `off_mm` off the axis and `gap_mm` below."""

    @abstractmethod
    def wanted_top_mm(self, off_mm: float) -> tuple[float, float]:
        """Return how wide a disk's top and its washer must be, to be lifted `off_mm` off centre."""

    def servo_deg(self, grip_mm: Number) -> Number:
        """Return 0 for each opening, since a magnet or a cup has no servo that turns."""
        return 0.0 * grip_mm

    def targets_deg(self, grip_mm: Floats, powers: Sequence[Power]) -> dict[str, Floats]:
        """Return each output's target at each of these settings: 1 for on, and 0 for off."""
        return {
            name: np.array([1.0 if power is SWITCHED_ON_AT[name] else 0.0 for power in powers])
            for name in self.outputs
        }

    def grip_mm(self, servo_deg: Number) -> Number:
        """Return a gap of 0 for each angle, since a magnet or a cup has no jaws."""
        return 0.0 * servo_deg

    def solids(self, grip_mm: Number) -> tuple[HandBox[Number], ...]:
        """Return the bracket, and the tool pressed right up: it yields until then."""
        half_mm = self.diameter_mm / 2
        tall_mm = self.length_mm - self.give_mm + BRACKET_MM
        body = -self.throat_mm, -half_mm, 0.0 * grip_mm, self.diameter_mm, BRACKET_MM
        tool = -half_mm, half_mm, 0.0 * grip_mm, self.diameter_mm, tall_mm
        return HandBox("bracket", *body), HandBox("tool", *tool, tall_mm / 2 - BRACKET_MM)

    def grip_height_mm(self, disks: Disks, motion: MotionSettings) -> float:
        """Return the height of the hand's axis above the underside of a disk that hangs on it."""
        return self.length_mm + disks.thickness_mm + disks.cone_height_mm

    def standoff_mm(self, unsure_mm: float) -> float:
        """Return how far above a disk to wait: as much as its stack may be taller than known."""
        return unsure_mm

    def grasp(self, diameter_mm: float, play_mm: float, motion: MotionSettings) -> Grasp:
        """Return the settings for any disk: off to reach, on to hold, and `released` to let go."""
        return Grasp(ToolState(), ToolState(power=Power.ON), ToolState(power=self.released))

    def stroke_s(self, servo: Servo, start_mm: float, end_mm: float) -> float:
        """Return 0, since the tool switches at once. `schedule` waits for that to take effect."""
        return 0.0

    def schedule(
        self, servo: Servo, start: ToolState, via_mm: float, end: ToolState, descends_at_s: float
    ) -> Schedule:
        """Switch as the hand begins to descend, then wait for the hold to build up or to fade.

        So a cup's valve stays open from a release until the hand comes down again.
        """
        if start == end:
            return Schedule([0.0], [start])
        wait_s = 0.0
        if end.power is Power.ON:
            wait_s = self.take_s
        elif start.power is Power.ON:
            wait_s = self.release_s
        switch_s = descends_at_s + JUST_AFTER_S
        return Schedule([0.0, switch_s, switch_s + wait_s], [start, end, end])

    def misfits(self, guide: Guide, motion: MotionSettings | None) -> Iterator[str]:
        """Yield a sentence if a peg is in the way, the give too long, or the pull too weak."""
        yield from guide.misfits_from_above(self.kind)
        if self.give_mm >= self.length_mm:
            yield (
                "gripper.give_mm: the tool cannot slide up by its whole length, so make it less "
                f"than length_mm ({self.length_mm:g})."
            )
        largest = guide.disks.count
        weight_n = guide.disks.mass_g(largest) * N_PER_G
        pull_n = self.pull_n(guide, largest, 0, 0)
        if pull_n < LIFT_FACTOR * weight_n:
            yield (
                f"gripper.hold_n: the tool pulls the largest disk with {pull_n:.2f} N, and a lift "
                f"takes {LIFT_FACTOR * weight_n:.2f}. {self.needs}"
            )

    def rest_misfits(self, rest: Rest, palm_height_mm: float) -> Iterator[str]:
        """Yield a sentence if the tool would rest on the table, or `[rest]` gives it a gap."""
        hangs_mm = self.below_mm - palm_height_mm / 2
        if hangs_mm > rest.support_height_mm:
            yield (
                f"rest.support_height_mm: the tool hangs {hangs_mm:g} mm below the palm. Rest the "
                "palm on a block that is higher than that."
            )
        if rest.grip_mm:
            yield "rest.grip_mm: this tool has no jaws, and rests switched off. Remove this line."

    def contradictions(self, guide: Guide, motion: MotionSettings) -> Iterator[str]:
        """Yield a warning if nothing centres the disks, which this tool cannot do itself."""
        return guide.warnings_from_above()


class Magnet(Lifter):
    """An electromagnet, which pulls on a steel washer in each disk's top."""

    HALVING_GAP_MM: ClassVar = 0.1
    """An air gap of this much halves the force, which then falls with its square. Assumed."""

    needs = "Give each a washer (disks.nest.washer_mm), or use lighter disks."

    kind: Literal["magnet"]
    residual_percent: Annotated[float, Field(ge=0, le=100)] = 0.5

    def wanted_top_mm(self, off_mm: float) -> tuple[float, float]:
        """Return the diameters of a top and its washer that the magnet lifts from `off_mm` off."""
        washer_mm = float(round(max(0.8 * self.diameter_mm, 3 * off_mm)))
        return washer_mm + 2, washer_mm

    def pull_n(self, guide: Guide, disk: int, off_mm: float, gap_mm: float) -> float:
        """Return the force on a disk's washer, which falls with their offset and the air gap."""
        washer_mm = guide.top_face(disk).steel_mm
        # It weakens from where the narrower of the two begins to overhang the other.
        small_mm, large_mm = sorted((washer_mm, self.diameter_mm))
        covered = 1 - (off_mm - (large_mm - small_mm) / 2) / (small_mm / 2) if small_mm else 0.0
        near = (1 + (2**0.5 - 1) * max(gap_mm, 0.0) / self.HALVING_GAP_MM) ** -2
        return self.hold_n * min(max(covered, 0.0), 1.0) * near


class SuctionCup(Lifter):
    """A suction cup. A pump makes the vacuum, and a valve lets the air back in."""

    LIP_MM: ClassVar = 1.0
    """The gap that its soft lip still seals. Assumed."""
    outputs = ("gripper", "valve")
    released = Power.VENTING
    needs = "Use light disks, with a flat top that is wider than the cup and has no washer."

    kind: Literal["suction"]

    def wanted_top_mm(self, off_mm: float) -> tuple[float, float]:
        """Return the diameter of a top that the cup seals on from `off_mm` off, and no washer."""
        return self.diameter_mm + 2 * off_mm, 0.0

    def pull_n(self, guide: Guide, disk: int, off_mm: float, gap_mm: float) -> float:
        """Return the cup's full force if its whole rim seals on a closed, flat face, or else 0."""
        face = guide.top_face(disk)
        rim_on_face = off_mm <= (face.diameter_mm - self.diameter_mm) / 2
        return self.hold_n if face.airtight and rim_on_face and gap_mm < self.LIP_MM else 0.0
