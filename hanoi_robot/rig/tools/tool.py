"""The interface of every kind of tool: its shape, its commands and their timing."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, Self

import numpy as np

from hanoi_robot.rig.guides import Guide
from hanoi_robot.rig.pose import Floats, Number, Spot
from hanoi_robot.rig.puzzle import Disks, MotionSettings, Rest
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.table import Table


class Power(Enum):
    """The setting of a magnet or a suction cup. The `--trace` CSV file shows its value."""

    OFF = 0
    ON = 1
    VENTING = 2
    """A cup's pump is off, and its valve lets the air back in."""


class ToolState(NamedTuple):
    """What a tool is told: a gap if it has jaws, or else a power. The other keeps its default."""

    gap_mm: float = 0.0
    power: Power = Power.OFF


class HandBox(NamedTuple, Generic[Number]):
    """A part of the hand, measured from the grip centre: forward, to the left, and its height."""

    name: str
    back_mm: float
    front_mm: float
    side_mm: Number
    width_mm: float
    height_mm: float
    drop_mm: float = 0.0
    """How far its middle is below the hand's axis."""

    @property
    def below_mm(self) -> float:
        """How far the part's underside is below the hand's axis."""
        return self.drop_mm + self.height_mm / 2


class Grasp(NamedTuple):
    """What a tool is told, at each stage of handling one disk."""

    open: ToolState
    """To go down to the disk, or up from it."""
    closed: ToolState
    """To hold it. Jaws are asked for less than its width, so that they squeeze."""
    loose: ToolState
    """The least that lets it go, wherever it then settles."""
    holding_mm: float = 0.0
    """The gap that the jaws really have, with the disk between them."""


class Schedule(NamedTuple):
    """The tool's states over time. A gap changes linearly between them, and power switches."""

    times_s: list[float]
    states: list[ToolState]
    head_start_s: float = 0.0
    """How long the arm must wait, for the tool to be open before the descent."""

    def gaps_mm(self, times_s: Floats) -> Floats:
        """Return the gap at each of these times."""
        return np.interp(times_s, self.times_s, [state.gap_mm for state in self.states])

    def powers(self, times_s: Floats) -> list[Power]:
        """Return the power's setting at each of these times."""
        passed = np.searchsorted(self.times_s[1:], times_s)
        return [self.states[index].power for index in passed.tolist()]


class Tool(Table):
    """The `[gripper]` table. A tool is told a `ToolState`. Its *opening* is the gap of its jaws."""

    outputs: ClassVar[tuple[str, ...]] = ("gripper",)
    """The names, in `[servos]`, of the servos or switches that work it."""
    servo_kind: ClassVar[str | None] = None
    """The `kind` that its outputs must have in `[servos]`, or None for any servo that turns."""
    unused_settings: ClassVar[tuple[str, ...]] = ()
    """The keys of `[motion]` that have no effect on it."""
    lengths: ClassVar[Mapping[str, str]]
    """The keys that its owner must measure, and between what."""

    kind: str

    if TYPE_CHECKING:  # One tool has these as keys, and another works them out.

        @property
        def opening_mm(self) -> float:
            """The greatest opening."""

        @property
        def throat_mm(self) -> float:
            """From the grip centre back to the palm."""

    @property
    @abstractmethod
    def figures(self) -> tuple[float, ...]:
        """The values that a calibration depends on. Stored digests fix their order."""

    @property
    def reach_key(self) -> str:
        """The `[gripper]` key of the length to measure again, if the hand cannot reach a peg."""
        return next(iter(self.lengths))

    @property
    def neutral_mm(self) -> float:
        """The opening at which the grip centre is at the hand's full length."""
        return 0.0

    def setback_mm(self, grip_mm: Number) -> Number:
        """Return how far the grip centre has drawn back towards the palm, at an opening."""
        return 0.0 * grip_mm

    def side_mm(self, grip_mm: Number) -> Number:
        """Return how far to the left of the grip centre the middle of the opening is."""
        return 0.0 * grip_mm

    def neutral_spot(self, spot: Spot, grip_mm: float, gap_mm: float | None = None) -> Spot:
        """Return where the hand must go, for the middle of its opening to be on a spot.

        The result is the grip centre's place at the neutral opening. It allows for the jaws'
        setback at `grip_mm`, and for their sideways offset at `gap_mm`, which is `grip_mm`
        if not given.
        """
        turn = math.asin(self.side_mm(grip_mm if gap_mm is None else gap_mm) / spot.radius_mm)
        radius_mm = spot.radius_mm * math.cos(turn) + float(self.setback_mm(grip_mm))
        return Spot(spot.angle_deg - math.degrees(turn), radius_mm, spot.height_mm)

    def recentred(self, spot: Spot, from_mm: float, to_mm: float) -> Spot:
        """Return the spot that keeps the opening's middle in place while the gap changes.

        Only a tool with a fixed finger needs it to move.
        """
        before_mm = self.side_mm(from_mm)
        after_mm = self.side_mm(to_mm)
        if before_mm == after_mm:
            return spot
        middle_mm = math.hypot(spot.radius_mm, before_mm)
        after = math.asin(after_mm / middle_mm)
        turn_deg = math.degrees(math.asin(before_mm / middle_mm) - after)
        return Spot(spot.angle_deg + turn_deg, middle_mm * math.cos(after), spot.height_mm)

    @abstractmethod
    def servo_deg(self, grip_mm: Number) -> Number:
        """Return the angle of the tool's servo at an opening."""

    def targets_deg(self, grip_mm: Floats, powers: Sequence[Power]) -> dict[str, Floats]:
        """Return the targets of each of `outputs`, for a row of states."""
        return {"gripper": self.servo_deg(grip_mm)}

    @abstractmethod
    def grip_mm(self, servo_deg: Number) -> Number:
        """Return the opening at an angle of the tool's servo. This undoes `servo_deg`."""

    @property
    def swing(self) -> float:
        """How strongly the grip centre draws back as the tool opens: from 0 to below 1."""
        return 0.0

    def with_swing(self, swing: float) -> Self:
        """Return a copy whose jaws draw back by another share as they open. Most tools' do not."""
        return self

    @abstractmethod
    def solids(self, grip_mm: Number) -> tuple[HandBox[Number], ...]:
        """Return the tool's parts at an opening, without the palm."""

    @property
    def below_mm(self) -> float:
        """How far the tool reaches below the grip centre."""
        return max(box.below_mm for box in self.solids(0.0))

    @property
    def ahead_mm(self) -> float:
        """How far the tool reaches beyond the grip centre."""
        return max(box.front_mm for box in self.solids(0.0))

    @property
    def leeway_mm(self) -> float:
        """How far behind the grip centre the tool can still take a disk."""
        return 0.0

    @property
    def press_mm(self) -> float:
        """How far the hand goes below the height at which it carries a disk, to take hold."""
        return 0.0

    def standoff_mm(self, unsure_mm: float) -> float:
        """Return how far above a disk to wait, if its stack may be `unsure_mm` too tall."""
        return 0.0

    @abstractmethod
    def grip_height_mm(self, disks: Disks, motion: MotionSettings) -> float:
        """Return the grip centre's height above the underside of a disk that it carries."""

    def retried(self, disks: Disks, motion: MotionSettings, number: int) -> MotionSettings:
        """Return the motion settings for the next try at a disk, after `number` missed grips."""
        return motion

    def aside_mm(self, grip_mm: float) -> float:
        """Return how far the tool reaches to either side of the hand's axis, at an opening."""
        return max(abs(box.side_mm) + box.width_mm / 2 for box in self.solids(grip_mm))

    @abstractmethod
    def grasp(self, diameter_mm: float, play_mm: float, motion: MotionSettings) -> Grasp:
        """Return the states for a disk that can lie `play_mm` off its peg's axis."""

    @abstractmethod
    def stroke_s(self, servo: Servo, start_mm: float, end_mm: float) -> float:
        """Return how long the tool takes to go from one opening to another."""

    @abstractmethod
    def schedule(
        self, servo: Servo, start: ToolState, via_mm: float, end: ToolState, descends_at_s: float
    ) -> Schedule:
        """Return the tool's states during one travel, grip or release.

        The tool opens at once to at least `via_mm`, and closes no sooner than `descends_at_s`.
        """

    @abstractmethod
    def misfits(self, guide: Guide, motion: MotionSettings | None) -> Iterator[str]:
        """Yield a sentence for each reason why the tool cannot take the puzzle's disks.

        The motion settings are checked too, if they are given.
        """

    @abstractmethod
    def rest_misfits(self, rest: Rest, palm_height_mm: float) -> Iterator[str]:
        """Yield a sentence for each reason why the tool cannot rest as `[rest]` says."""

    @abstractmethod
    def contradictions(self, guide: Guide, motion: MotionSettings) -> Iterator[str]:
        """Yield a sentence for each setting that is valid, but plainly meant for another puzzle."""
