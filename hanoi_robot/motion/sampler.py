"""Samples timed routes into frames 20 ms apart, with allowances for load, play and friction."""

import math

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.motion.base_stop import base_stop
from hanoi_robot.motion.frames import (
    Stance,
    directions_along,
    joint_margin,
    last_directions,
    make_frames,
    refusal,
)
from hanoi_robot.motion.lift_off import bowed_outward, lifting_first
from hanoi_robot.motion.paths import Route
from hanoi_robot.motion.segment import Segment
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.pose import Floats, columns
from hanoi_robot.rig.tools import Power, ToolState

RAMP_S = 0.08
"""A change of load, or of the side of the base's play, is eased in over this time."""


class Sampler:
    """Makes segments for one rig at one speed. It checks ranges, but not clearance."""

    def __init__(self, rig: Rig, speed: float) -> None:
        self._rig = rig
        self._speed = speed
        self._rest = rest_pose(rig)

    def follow(
        self, stance: Stance, way: Route, tool: ToolState, load_g: float, what: str
    ) -> tuple[Segment, Floats]:
        """Return the segment that follows a route and leaves the tool in a state, and its poses.

        `what` names the motion in the InputError that refuses it.
        """
        gripper = self._rig.gripper
        if not 0 <= tool.gap_mm <= gripper.opening_mm:
            raise refusal(what, f"its jaws open 0 to {gripper.opening_mm:g} mm")
        stroke = gripper.schedule(
            self._rig.servos["gripper"], stance.tool, stance.open_to_mm, tool, way.descends_at_s
        )

        # The arm may first wait for the tool. Its motion is then stretched to fill whole frames.
        waiting = len(self.ticks(stroke.head_start_s)) if stroke.head_start_s else 0
        moving = len(self.ticks(max(way.timing.duration_s, RAMP_S)))
        times_s = self.ticks(max((waiting + moving) * FRAME_S * self._speed, stroke.times_s[-1]))
        progress = np.clip((np.arange(len(times_s)) + 1 - waiting) / moving, 0, 1)
        poses = way.timing.poses(progress * way.timing.duration_s)
        columns(poses).grip_mm[:] = stroke.gaps_mm(times_s)

        arrival = Pose(*poses[-1].round(9).tolist()).with_grip(tool.gap_mm)
        side = stance.base_side
        direction = None
        if np.allclose(arrival, self._rest):
            side = 0.0  # The last frame of a run must be the first of the next.
        elif abs(arrival.base_deg - stance.pose.base_deg) > 1e-6:
            side, direction = base_stop(self._rig, np.vstack([stance.pose, poses]))
        end = Stance(arrival, side, load_g, power=tool.power)
        powers = stroke.powers(times_s)
        return self.segment(stance, end, poses, powers, what, progress, direction), poses

    def segment(
        self,
        start: Stance,
        end: Stance,
        poses: Floats,
        powers: list[Power],
        what: str,
        progress: Floats | float = 0.0,
        base_direction: float | None = None,
    ) -> Segment:
        """Return a segment with a frame for each pose, easing the allowances from start to end.

        `progress` is how much of the joints' motion is done at each pose: at 0 and at 1 they stand
        still. `base_direction` replaces the base's own direction of travel, for its friction.
        """
        margin = joint_margin(self._rig, poses, what)
        ramp_frames = min(RAMP_S / self._speed / FRAME_S, len(poses))
        eased = np.minimum((np.arange(len(poses)) + 1) / ramp_frames, 1)
        directions = directions_along(self._rig, start, poses)
        aimed = poses
        if end.load_g > start.load_g:
            directions = lifting_first(self._rig, start, poses, directions)
            aimed = bowed_outward(self._rig, poses, self._speed)
            joint_margin(self._rig, aimed, what)
        if base_direction is not None:
            before = start.directions[0] if start.directions else 0.0
            directions[:, 0] = before + eased * (base_direction - before)
        frames = make_frames(
            self._rig,
            poses,
            base_side=start.base_side + eased * (end.base_side - start.base_side),
            load_g=start.load_g + eased * (end.load_g - start.load_g),
            directions=directions,
            at_rest=np.broadcast_to((progress == 0) | (progress == 1), len(poses)).tolist(),
            powers=powers,
            what=what,
            aimed=aimed,
        )
        return Segment(frames, end._replace(directions=last_directions(directions)), margin)

    def ticks(self, duration_s: float) -> Floats:
        """Return the times of the frames that cover a duration. Both are as at full speed."""
        tick_s = FRAME_S * self._speed
        return tick_s * np.arange(1.0, max(math.ceil(duration_s / tick_s - 1e-9), 1) + 1)
