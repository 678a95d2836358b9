"""Forward and inverse kinematics of a whole rig, for one sample or an array."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose, Spot, columns

HOVER_MM = 15.0
"""A hand that rests tilted is last level this far above its support."""


def forward(rig: Rig, poses: ArrayLike) -> Floats:
    """Return x, y, z of each link's root, and of the grip centre: shape (..., links + 1, 3)."""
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
    """Return the one pose that puts the grip centre at a spot. Out of reach, its angles are NaN."""
    return Pose(*inverse(rig, spot, grip_mm, tilt_deg).tolist())


def spot_of(rig: Rig, pose: Pose) -> Spot:
    """Return where the grip centre is in a pose."""
    return Spot.at(*forward(rig, pose)[-1].tolist())


def held_disk_mm(rig: Rig, poses: ArrayLike, disk: int) -> Floats:
    """Return x, y, z of the middle of the underside of a disk that is held as planned."""
    base = np.radians(columns(poses).base_deg)
    depth_mm = rig.grip_depth_mm(disk)
    side_mm = rig.gripper.side_mm(rig.grasp(disk).holding_mm)
    behind = np.broadcast_arrays(
        depth_mm * np.cos(base) + side_mm * np.sin(base),
        depth_mm * np.sin(base) - side_mm * np.cos(base),
        rig.grip_height_mm,
    )
    places: Floats = forward(rig, poses)[..., -1, :] - np.stack(behind, axis=-1)
    return places


def rest_spot(rig: Rig) -> Spot:
    """Return where the level hand is lowest over its resting place.

    A hand that rests tilted is let down from there, and its wrist goes straight down.
    """
    rest = rig.rest
    height_mm = rest.support_height_mm + rig.arm.hand_height_mm / 2
    if rest.tilt_deg:
        height_mm += HOVER_MM
    radius_mm = rest.radius_mm + rig.arm.hand_mm * (1 - math.cos(math.radians(rest.tilt_deg)))
    return Spot(rest.angle_deg, radius_mm, height_mm)


def rest_pose(rig: Rig) -> Pose:
    """Return the pose in which the hand lies on its support, level or tilted as the rig says."""
    arm = rig.arm
    rest = rig.rest
    tilt = math.radians(rest.tilt_deg)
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


def servo_angles_deg(rig: Rig, pose: Pose) -> Floats:
    """Return each servo's angle in a pose, in the rig's order. A held servo is at its centre."""
    angles_deg = {name: servo.centre_deg for name, servo in rig.servos.items()}
    angles_deg |= zip(rig.arm.joint_names, driven_deg(rig, pose), strict=True)
    angles_deg["gripper"] = float(rig.gripper.servo_deg(pose.grip_mm))
    return np.array(list(angles_deg.values()))


def driven_directions(rig: Rig, pose: Pose, *, rising: bool) -> Floats:
    """Return the way that each joint turns, 1 or -1, as the hand goes straight up or down.

    The base has 0. So has any joint at a pose that the links can only just span.
    """
    higher = pose_at(rig, spot_of(rig, pose).moved(up_mm=0.1), pose.grip_mm, rig.arm.tilt_deg(pose))
    upward = np.nan_to_num(np.sign(driven_deg(rig, higher) - driven_deg(rig, pose)))
    upward[0] = 0.0
    return upward if rising else -upward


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
