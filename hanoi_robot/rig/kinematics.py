"""Between poses and places, for a whole rig. Everything here takes one sample or an array."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose, Spot, columns

HOVER_MM = 15.0


def forward(rig: Rig, poses: ArrayLike) -> Floats:
    """Return x, y, z of each hinge, and last of the grip centre: shape (..., links + 1, 3)."""
    poses = np.asarray(poses, dtype=float)
    return rig.arm.forward(poses, rig.gripper.setback_mm(columns(poses).grip_mm))


def inverse(rig: Rig, spots: ArrayLike, grip_mm: float, tilt_deg: float = 0.0) -> Floats:
    """Return the poses that put the grip centre at `Spot`s, with the tool so far open.

    A spot that the links cannot span gives NaN. `joint_margins_deg` judges the limits.
    """
    setback_mm = rig.gripper.setback_mm(grip_mm)
    angles = rig.arm.inverse(np.asarray(spots, dtype=float), setback_mm, tilt_deg)
    return np.concatenate([angles, np.full_like(angles[..., :1], grip_mm)], axis=-1)


def pose_at(rig: Rig, spot: Spot, grip_mm: float, tilt_deg: float = 0.0) -> Pose:
    return Pose(*inverse(rig, spot, grip_mm, tilt_deg).tolist())


def spot_of(rig: Rig, pose: Pose) -> Spot:
    return Spot.at(*forward(rig, pose)[-1].tolist())


def held_disk_mm(rig: Rig, poses: ArrayLike, disk: int) -> Floats:
    """Return x, y, z of the middle of the underside of a disk that is held as planned."""
    base, depth_mm = np.radians(columns(poses).base_deg), rig.grip_depth_mm(disk)
    cos, sin, side_mm = np.cos(base), np.sin(base), rig.gripper.side_mm(rig.grasp(disk).holding_mm)
    behind = np.broadcast_arrays(
        depth_mm * cos + side_mm * sin, depth_mm * sin - side_mm * cos, rig.grip_height_mm
    )
    places: Floats = forward(rig, poses)[..., -1, :] - np.stack(behind, axis=-1)
    return places


def rest_spot(rig: Rig) -> Spot:
    """Return where the level hand is lowest over its resting place.

    A hand that rests tilted is let down from there, and its wrist goes straight down.
    """
    arm, rest = rig.arm, rig.rest
    height_mm = rest.support_height_mm + arm.hand_height_mm / 2 + HOVER_MM * bool(rest.tilt_deg)
    radius_mm = rest.radius_mm + arm.hand_mm * (1 - math.cos(math.radians(rest.tilt_deg)))
    return Spot(rest.angle_deg, radius_mm, height_mm)


def rest_pose(rig: Rig) -> Pose:
    arm, rest, tilt = rig.arm, rig.rest, math.radians(rig.rest.tilt_deg)
    if not tilt:
        return pose_at(rig, rest_spot(rig), rest.grip_mm)
    on_palm_mm = arm.hand_height_mm / 2 * math.cos(tilt) - arm.palm_from_mm * math.sin(tilt)
    wrist_mm = rest.support_height_mm + max(arm.link_width_mm / 2, on_palm_mm)
    lying = Spot(rest.angle_deg, rest.radius_mm, wrist_mm + arm.hand_mm * math.sin(tilt))
    return pose_at(rig, lying, rest.grip_mm, rest.tilt_deg)


def driven_deg(rig: Rig, poses: ArrayLike) -> Floats:
    """Return the angle that each joint's servo sets, in the order of `Linkage.joint_names`."""
    return rig.arm.driven_deg(np.asarray(poses, dtype=float))


def pose_from_servos(rig: Rig, angles_deg: Sequence[float]) -> Pose:
    """Return the pose in which the servos, in the rig's order, have these angles."""
    by_name = dict(zip(rig.servos, angles_deg, strict=True))
    joints_deg = rig.arm.pose_deg([by_name[name] for name in rig.arm.joint_names])
    return Pose(*joints_deg, float(rig.gripper.grip_mm(by_name["gripper"])))


def driven_directions(rig: Rig, pose: Pose, *, rising: bool) -> Floats:
    """Return the way that each joint turns, 1 or -1, as the hand goes straight up or down.

    The base has 0. So has any joint at a pose that the links can only just span.
    """
    spot = spot_of(rig, pose)
    higher = pose_at(
        rig, spot._replace(height_mm=spot.height_mm + 0.1), pose.grip_mm, rig.arm.tilt_deg(pose)
    )
    upward = np.nan_to_num(np.sign(driven_deg(rig, higher) - driven_deg(rig, pose)))
    upward[0] = 0.0
    directions: Floats = upward if rising else -upward
    return directions


def joint_margins_deg(rig: Rig, poses: ArrayLike) -> Floats:
    """Return how far each joint is inside its limits and its servo's range of commands.

    The commands are those that make up for the empty arm's sag, and for friction either way.
    The order is that of `Linkage.joint_names`. Negative is outside, and out of reach is -inf.
    """
    poses = np.asarray(poses, dtype=float)
    rows = poses.reshape(-1, poses.shape[-1])
    still = np.zeros(len(rows))
    steady_deg, friction_deg = offsets(rig, rows, still, still)
    asked_deg = rig.arm.driven_deg(rows) + steady_deg
    low, high = np.array([rig.servos[name].encoding.range_deg for name in rig.arm.joint_names]).T
    in_range = np.minimum(asked_deg - low, high - asked_deg) - friction_deg
    in_limits = rig.arm.margins_deg(rig.joints, poses)
    margins = np.minimum(in_limits, in_range.reshape(in_limits.shape))
    return np.where(np.isnan(margins), -np.inf, margins)


def reach_mm(rig: Rig, heights_mm: ArrayLike, grip_mm: float) -> tuple[float, float] | None:
    """Return the least and greatest radius at which the hand reaches all these heights."""
    radii = rig.arm.radii_mm(1.0)
    spots = np.stack(np.broadcast_arrays(0.0, radii[:, None], np.atleast_1d(heights_mm)), axis=-1)
    margins = joint_margins_deg(rig, inverse(rig, spots, grip_mm))[..., 1:]
    reached = radii[(margins >= 0).all(axis=(1, 2))]
    return (float(reached[0]), float(reached[-1])) if reached.size else None
