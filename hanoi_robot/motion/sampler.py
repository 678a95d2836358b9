"""From timed routes to frames, 20 ms apart, with the allowances for load, play and friction."""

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
from hanoi_robot.motion.paths import Route
from hanoi_robot.motion.segment import Segment
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import (
    rest_pose,
)
from hanoi_robot.rig.pose import Floats, columns
from hanoi_robot.rig.tools import Power, ToolState

RAMP_S = 0.08
"""A change of load, or of the side of the base's play, is eased in over this time."""


class Sampler:
    """Makes stretches for one rig at one speed. It checks ranges, but not clearance."""

    def __init__(self, rig: Rig, speed: float) -> None:
        self._rig = rig
        self._speed = speed
        self._rest = rest_pose(rig)
        self._tool = rig.gripper
        self._tool_servo = rig.servos["gripper"]

    def follow(
        self, stance: Stance, way: Route, tool: ToolState, load_g: float, what: str
    ) -> tuple[Segment, Floats]:
        """Return the stretch along a route that ends with the tool in a state, and its poses."""
        if not 0 <= tool.gap_mm <= self._tool.opening_mm:
            raise refusal(what, f"its jaws open 0 to {self._tool.opening_mm:g} mm")
        stroke = self._tool.schedule(
            self._tool_servo, stance.tool, stance.open_to_mm, tool, way.descends_at_s
        )
        waiting = len(self.ticks(stroke.head_start_s)) if stroke.head_start_s else 0
        moving = len(self.ticks(max(way.timing.duration_s, RAMP_S)))  # It fills whole frames.
        times_s = self.ticks(max((waiting + moving) * FRAME_S * self._speed, stroke.times_s[-1]))
        progress = np.clip((np.arange(len(times_s)) + 1 - waiting) / moving, 0, 1)
        poses = way.timing.poses(progress * way.timing.duration_s)
        columns(poses).grip_mm[:] = stroke.gaps_mm(times_s)

        arrival = Pose(*poses[-1].round(9).tolist()).with_grip(tool.gap_mm)
        turn_deg = arrival.base_deg - stance.pose.base_deg
        side, direction = stance.base_side, None
        if np.allclose(arrival, self._rest):
            side = 0.0  # The last frame of a run is the first of the next.
        elif abs(turn_deg) > 1e-6:
            side, direction = base_stop(self._rig, np.vstack([stance.pose, poses]))
        under_way = (progress > 0) & (progress < 1)
        end = Stance(arrival, side, load_g, power=tool.power)
        powers = stroke.powers(times_s)
        return self.stretch(stance, end, poses, powers, under_way, what, direction), poses

    def stretch(
        self,
        start: Stance,
        end: Stance,
        poses: Floats,
        powers: list[Power],
        under_way: np.typing.ArrayLike,
        what: str,
        base_direction: float | None = None,
    ) -> Segment:
        """Return the frames for some poses. `base_direction` overrides the base's own travel."""
        margin = joint_margin(self._rig, poses, what)
        ramp_frames = min(RAMP_S / self._speed / FRAME_S, len(poses))
        eased = np.minimum((np.arange(len(poses)) + 1) / ramp_frames, 1)
        side = start.base_side + eased * (end.base_side - start.base_side)
        load_g = start.load_g + eased * (end.load_g - start.load_g)
        directions = directions_along(self._rig, start, poses)
        if base_direction is not None:
            before = start.directions[0] if start.directions else 0.0
            directions[:, 0] = before + eased * (base_direction - before)
        at_rest = np.logical_not(np.broadcast_to(under_way, len(poses))).tolist()
        frames = make_frames(
            self._rig,
            poses,
            base_side=side,
            load_g=load_g,
            directions=directions,
            at_rest=at_rest,
            powers=powers,
            what=what,
        )
        return Segment(frames, end._replace(directions=last_directions(directions)), margin)

    def ticks(self, duration_s: float) -> Floats:
        """Return the times, on the clock of full speed, of the frames that cover a duration."""
        tick_s = FRAME_S * self._speed
        return tick_s * np.arange(1.0, max(math.ceil(duration_s / tick_s - 1e-9), 1) + 1)
