"""The quickest way along a path within the joints' speed and acceleration limits.

This is reachability analysis (Pham and Pham, 2018). With x the squared speed along the path,
every limit is linear in x and in the path's acceleration. A backward pass finds the greatest x
from which the end can still be reached, and a forward pass accelerates as hard as that allows.
The servos' strength is not linear in x, so only the forward pass heeds it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.mechanics import torques_nm
from hanoi_robot.rig.pose import Floats

BRAKING_HEADROOM_S = 0.2
"""A joint is never faster than it can brake from in this time, so that a pause is gentle."""
FRICTION_MARGIN = 1.35
"""Marks show friction as an angle. As a torque it is only as well known as the sag is."""
LEAST_SPARE = 0.05
"""Of the stall torque. A weaker arm is planned as if it had this much, and fails its `check`."""


@dataclass(frozen=True)
class Path:
    """A smooth curve of poses, and a grid on it that has a point wherever its bend jumps."""

    grid: Floats
    poses: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Limits:
    """Speed and acceleration limits, and the angles of a pose to which they apply."""

    rig: Rig
    speed_deg_s: Floats
    accel_deg_s2: Floats

    @classmethod
    def of(cls, rig: Rig) -> "Limits":
        """Return a rig's limits: those of its joints and servos, scaled by its pace."""
        names = rig.arm.limited_joints
        speeds = [
            min(rig.joints[name].speed_deg_s, rig.servos[name].usable_speed_deg_s) for name in names
        ]
        accels = np.array([rig.joints[name].accel_deg_s2 for name in names])
        if meant_for := rig.motion.accel_for_sag_deg_per_nm:  # A soft arm swings wide of its path.
            accels *= min(meant_for / rig.servos[rig.arm.lift_joint].sag_deg_per_nm, 1.0)
        top_speeds = np.minimum(speeds, accels * BRAKING_HEADROOM_S)
        return cls(rig, top_speeds * rig.motion.pace, accels * rig.motion.pace**2)

    def angles(self, poses: Floats) -> Floats:
        """Return the angles of some poses to which the limits apply, in the limits' order."""
        return self.rig.arm.limited_deg(poses)


@dataclass(frozen=True)
class Timing:
    """When each grid point is passed, and how fast. The acceleration is constant in between."""

    path: Path
    times_s: Floats
    speeds: Floats

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1])

    def poses(self, times_s: Floats) -> Floats:
        """Return the poses at some times since the start. After the end the arm stays there."""
        grid = self.path.grid
        step = np.clip(np.searchsorted(self.times_s, times_s) - 1, 0, len(grid) - 2)
        since_s = np.clip(times_s, 0, self.duration_s) - self.times_s[step]
        gain = np.diff(self.speeds)[step] / np.diff(self.times_s)[step]
        return self.path.poses(grid[step] + (self.speeds[step] + gain * since_s / 2) * since_s)


def quickest(path: Path, limits: Limits, *, stop_at_end: bool = True) -> Timing:
    """Return the quickest timing of a path that starts from rest, within the limits."""
    steps = np.diff(path.grid)[:, None]
    slopes, bends, steepest = _derivatives(path, limits)

    # Over a step, the squared speed x becomes keep * x, give or take slack. Each limit has a pair.
    slack = 2 * steps * np.tile(limits.accel_deg_s2, 2) / np.abs(slopes)
    keep = 1 - 2 * steps * bends / slopes
    rows = [list(zip(*row, strict=True)) for row in zip(keep.tolist(), slack.tolist(), strict=True)]

    # Each grid point takes the lower ceiling of the two steps that meet there.
    ceiling = np.minimum(_ceiling(keep, slack), ((limits.speed_deg_s / steepest) ** 2).min(axis=1))
    ceilings = np.minimum(np.append(ceiling, ceiling[-1]), np.append(ceiling[0], ceiling)).tolist()
    if stop_at_end:
        ceilings[-1] = 0.0

    # The backward pass: from each point, the next one's ceiling must be within reach.
    for index in reversed(range(len(rows))):
        reachable = [(ceilings[index + 1] + s) / k for k, s in rows[index] if k > 0]
        ceilings[index] = min([ceilings[index], *reachable])

    # The forward pass: speed up as hard as the ceilings, the limits and the servos' torque allow.
    squares = [0.0]
    driven = slice(len(limits.rig.arm.joint_names))
    lifts = _lifts(limits.rig, path.poses(path.grid[:-1]), slopes[:, driven], bends[:, driven])
    for row, most, step, lifting in zip(rows, ceilings[1:], steps.flat, lifts, strict=True):
        square = squares[-1]
        for lift in lifting:
            reachable_square = square + 2 * step * lift.most_accel(square)
            most = min(most, max(reachable_square, *[k * square - s for k, s in row], square / 2))
        squares.append(max(min(most, *[k * square + s for k, s in row]), 0.0))

    speeds = np.sqrt(squares)
    durations_s = 2 * steps[:, 0] / (speeds[:-1] + speeds[1:])
    return Timing(path, np.append(0.0, np.cumsum(durations_s)), speeds)


class Lift(NamedTuple):
    """The torque budget of one joint that rises during one step of a path, in newton metres.

    A motor's torque falls in a straight line, from its stall torque at rest to none at its top
    speed. Lifting an arm through stiff gears can leave less than the joints' limits would ask for.
    """

    spare_nm: float
    per_speed: float
    """What the motor loses for each unit of speed along the path."""
    per_square: float
    """What the path's bend takes, for each unit of squared speed."""
    per_accel: float

    def most_accel(self, square: float) -> float:
        """Return the greatest acceleration along the path that the motor has torque left for.

        `square` is the squared speed along the path.
        """
        used_nm = self.per_speed * math.sqrt(square) + self.per_square * square
        return (self.spare_nm - used_nm) / self.per_accel


def _lifts(rig: Rig, poses: Floats, slopes: Floats, bends: Floats) -> list[list[Lift]]:
    """Return, for each step of a path, the torque budget of each joint that lifts against friction.

    `slopes` and `bends` are the first and second derivatives of the driven angles, in degrees.
    The load is the largest disk.
    """
    lifts: list[list[Lift]] = [[] for _ in poses]
    load_g = rig.disks.mass_g(rig.disks.count)
    inertia = np.radians(rig.arm.inertia_kg_m2(Pose(*poses[len(poses) // 2]), load_g))
    per_accel = slopes @ inertia
    per_square = bends @ inertia
    weights_nm = torques_nm(rig, poses, np.full(len(poses), load_g))
    for joint, (name, weight_nm) in enumerate(weights_nm.items(), start=1):
        servo = rig.servos[name]
        if not servo.has_friction:
            continue
        stall_nm = servo.joint_stall_nm
        friction_nm = FRICTION_MARGIN * servo.friction_at_nm(weight_nm)
        spare_nm = np.maximum(stall_nm - weight_nm - friction_nm, LEAST_SPARE * stall_nm)
        per_speed = slopes[:, joint] * stall_nm * servo.gear_ratio / servo.speed_deg_s
        rows = np.column_stack([spare_nm, per_speed, per_square[:, joint], per_accel[:, joint]])
        rising = (slopes[:, joint] > 0) & (per_accel[:, joint] > 0)
        for step, row in zip(np.flatnonzero(rising).tolist(), rows[rising].tolist(), strict=True):
            lifts[step].append(Lift(*row))
    return lifts


def _derivatives(path: Path, limits: Limits) -> tuple[Floats, Floats, Floats]:
    """Return how the joints' angles change along a path, from a parabola fitted to each step.

    A joint's acceleration is slope * the path's acceleration + bend * the path's squared speed.
    The results are those slopes and bends, at both ends of each step, and each joint's steepest
    slope in the step.
    """
    grid = path.grid
    steps = np.diff(grid)[:, None]
    angles = limits.angles(path.poses(np.concatenate([grid, (grid[:-1] + grid[1:]) / 2])))
    at_points, middle = np.split(angles, [len(grid)])
    bend = 4 * (at_points[:-1] - 2 * middle + at_points[1:]) / steps**2
    entering = np.diff(at_points, axis=0) / steps - bend * steps / 2
    leaving = entering + bend * steps
    slopes = np.hstack([entering, leaving + 2 * steps * bend])  # x has grown by the far end.
    slopes[np.abs(slopes) < 1e-9] = 1e-9
    steepest = np.maximum(np.maximum(np.abs(entering), np.abs(leaving)), 1e-9)
    return slopes, np.hstack([bend, bend]), steepest


def _ceiling(keep: Floats, slack: Floats) -> Floats:
    """Return the greatest squared speed x at which each step of a path may be entered.

    Each limit lets x become keep * x, give or take slack. Above the result, those intervals have
    no value in common, or the only one left would halt the arm.
    """
    apart = np.maximum(keep[:, :, None] - keep[:, None, :], 1e-30)
    agreeing = ((slack[:, :, None] + slack[:, None, :]) / apart).min(axis=(1, 2))
    # Where more x now means less x next, stay low enough that the arm does not halt there.
    going_on = (slack / np.maximum(1 - keep, 1e-30) + np.where(keep < 0, 0, np.inf)).min(axis=1)
    ceiling: Floats = np.minimum(agreeing, going_on)
    return ceiling
