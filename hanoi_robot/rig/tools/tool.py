"""What any kind of tool must be able to say of itself."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, Self

import numpy as np

from hanoi_robot.rig.guides import Guide
from hanoi_robot.rig.pose import Floats, Number, Spot
from hanoi_robot.rig.puzzle import Disks, MotionSettings
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.table import Table
from hanoi_robot.rig.tools.state import Power, ToolState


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
    """The names, in `[servos]`, of what works it."""
    servo_kind: ClassVar[str | None] = None
    """The `kind` that those must have, if they are no servos."""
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
        """All that a calibration rests on. Stored digests fix their order."""

    @property
    def neutral_mm(self) -> float:
        """The opening at which the grip centre is at the hand's full length."""
        return 0.0

    def setback_mm(self, grip_mm: Number) -> Number:
        """Return how far the grip centre has drawn back from there."""
        return 0.0 * grip_mm

    def side_mm(self, grip_mm: Number) -> Number:
        """Return how far to the left of the grip centre the middle of the opening is."""
        return 0.0 * grip_mm

    def neutral_spot(self, spot: Spot, grip_mm: float, gap_mm: float | None = None) -> Spot:
        """Return where to take the neutral grip centre, for the opening's middle to be on a spot.

        It draws back as at `grip_mm`, and lies to the side as at `gap_mm` if that is given.
        """
        turn = math.asin(self.side_mm(grip_mm if gap_mm is None else gap_mm) / spot.radius_mm)
        radius_mm = spot.radius_mm * math.cos(turn) + float(self.setback_mm(grip_mm))
        return Spot(spot.angle_deg - math.degrees(turn), radius_mm, spot.height_mm)

    @abstractmethod
    def servo_deg(self, grip_mm: Number) -> Number:
        """Return the angle of the tool's servo at an opening."""

    def targets_deg(self, grip_mm: Floats, powers: Sequence[Power]) -> dict[str, Floats]:
        """Return the targets of each of `outputs`, for a row of states."""
        return {"gripper": self.servo_deg(grip_mm)}

    @abstractmethod
    def grip_mm(self, servo_deg: Number) -> Number:
        """Undo `servo_deg`."""

    @property
    def swing(self) -> float:
        """How strongly the grip centre draws back as the tool opens: from 0 to below 1."""
        return 0.0

    def with_swing(self, swing: float) -> Self:
        """Return a copy with another `swing`, if it can have one. Calibration fits it."""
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
        """How far it reaches beyond the grip centre."""
        return max(box.front_mm for box in self.solids(0.0))

    @property
    def leeway_mm(self) -> float:
        """How far behind the grip centre it can still take a disk."""
        return 0.0

    @property
    def press_mm(self) -> float:
        """How far the hand goes below the height at which it carries a disk, to take hold."""
        return 0.0

    def standoff_mm(self, unsure_mm: float) -> float:
        """Return how far over a disk to wait, if the stack may be `unsure_mm` taller."""
        return 0.0

    @abstractmethod
    def grip_height_mm(self, disks: Disks, motion: MotionSettings) -> float:
        """Return the grip centre's height above the underside of a disk that it carries."""

    def retried(self, disks: Disks, motion: MotionSettings, number: int) -> MotionSettings:
        """Return the settings for one more try at a disk that was missed."""
        return motion

    def aside_mm(self, grip_mm: float) -> float:
        """Return how far it reaches to either side."""
        return max(abs(box.side_mm) + box.width_mm / 2 for box in self.solids(grip_mm))

    @abstractmethod
    def grasp(self, diameter_mm: float, play_mm: float, motion: MotionSettings) -> Grasp:
        """Return the states for a disk that can lie `play_mm` off its peg's axis."""

    @abstractmethod
    def stroke_s(self, servo: Servo, start_mm: float, end_mm: float) -> float:
        """Return how long it takes from one opening to another."""

    @abstractmethod
    def schedule(
        self, servo: Servo, start: ToolState, via_mm: float, end: ToolState, descends_at_s: float
    ) -> Schedule:
        """Return the tool's states during one travel, grip or release.

        The tool opens at once to at least `via_mm`, and closes no sooner than `descends_at_s`.
        """

    @abstractmethod
    def misfits(self, guide: Guide, motion: MotionSettings | None) -> Iterator[str]:
        """Say why it cannot take these disks, or take them with these settings."""

    @abstractmethod
    def contradictions(self, guide: Guide, motion: MotionSettings) -> Iterator[str]:
        """Name each setting that is possible, but was plainly meant for another puzzle."""
