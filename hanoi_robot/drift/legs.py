"""The frames that take the arm from stop to stop, and home again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hanoi_robot.drift.bound import is_clear
from hanoi_robot.drift.effects import spots_of
from hanoi_robot.drift.record import CameraStop, Tour
from hanoi_robot.drivers.driver import Allowance, Frame
from hanoi_robot.motion import Choreographer, Segment, Stance
from hanoi_robot.motion.creep import creep
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import inverse

POSES_ON_THE_WAY = 12
AT_REST = 1e-3
"""A pose that is this near to the rest pose, in degrees and millimetres, is that pose."""
LEAST_DOUBT_DEG = 0.1
"""Any doubt at all keeps a feedback loop from trimming."""


@dataclass(frozen=True)
class Legs:
    """Plans the legs of a tour. Each method raises InputError if the arm cannot make its leg."""

    motion: Choreographer
    tour: Tour
    arrangement: Arrangement

    def to_stop(self, stance: Stance, stop: CameraStop) -> Segment:
        """Return the way to a stop. It ends with the same gentle creep at any speed."""
        start = Pose(*stop.start)
        way = self.motion.visit(stance, self.arrangement, start, self._over_mm(stance.pose, start))
        arrival = creep(self.motion.rig, way.end, Pose(*stop.pose))
        is_leaving_rest = math.dist(stance.pose, self.motion.rest.pose) < AT_REST
        frames = self._untrimmed(way.frames, on_the_table=is_leaving_rest)
        return replace(arrival, frames=frames + self._untrimmed(arrival.frames))

    def home(self, stance: Stance) -> Segment:
        """Return the way from a stop to the rest pose."""
        way = self.motion.park(
            stance, self.arrangement, self._over_mm(stance.pose, self.motion.rest.pose)
        )
        *travelling, resting = way.frames
        return replace(way, frames=(*self._untrimmed(travelling, on_the_table=True), resting))

    def _over_mm(self, start: Pose, end: Pose) -> float:
        """Return the height at which to cross: the higher end's if that is clear, or the tour's."""
        rig = self.motion.rig
        here, there = spots_of(rig, np.array([start, end]))
        spots = np.linspace(here, there, POSES_ON_THE_WAY)
        spots[:, 2] = spots[:, 2].max()
        poses = inverse(rig, spots, rig.rest.grip_mm)
        if np.isfinite(poses).all() and is_clear(rig, poses, self.tour.bound).all():
            return float(spots[0, 2])
        return self.tour.over_mm

    def _untrimmed(
        self, frames: Sequence[Frame], *, on_the_table: bool = False
    ) -> tuple[Frame, ...]:
        """Return frames that a feedback loop leaves alone, since its trims would hide any sag.

        It still stops for a collision, but allows for as much sag as the bound does. A hand that
        has slipped downward is also held back for as long as it lies `on_the_table`.
        """
        held_back_deg = self.tour.bound.zero_deg if on_the_table else LEAST_DOUBT_DEG

        def with_doubt(joint: Allowance) -> Allowance:
            """Return a joint's allowance, with the most by which its give may have changed."""
            give_deg = abs(joint.steady_deg) + joint.friction_deg
            doubt_deg = give_deg * self.tour.bound.sag_percent / 100
            return joint._replace(doubt_deg=doubt_deg + held_back_deg)

        return tuple(
            replace(frame, allowances=tuple(map(with_doubt, frame.allowances))) for frame in frames
        )


def zero_shifts_deg(planned_on: Rig, played_on: Rig) -> tuple[float, ...]:
    """Return what to add to each servo's target, for it to give the same command on another rig."""
    pairs = zip(planned_on.servos.values(), played_on.servos.values(), strict=True)
    return tuple(
        (planned.encoding.centre - played.encoding.centre) / played.encoding.per_deg
        for planned, played in pairs
    )


def shifted(frame: Frame, shifts_deg: tuple[float, ...]) -> Frame:
    """Return a frame with `zero_shifts_deg` added to its targets."""
    if not any(shifts_deg):
        return frame
    return replace(frame, targets_deg=tuple(np.add(frame.targets_deg, shifts_deg).tolist()))
