"""A short, gentle move, after which each joint lies on a known side of its play and friction."""

import math

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.motion.frames import (
    Stance,
    directions_along,
    joint_margin,
    last_directions,
    make_frames,
)
from hanoi_robot.motion.segment import Segment
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.mechanics import coasting_deg_s2
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.tools import Power

SHORTEST_S = 0.12
ACCEL_SHARE = 0.1
"""A creep uses this share of a joint's acceleration limit."""
STILL_DEG = 1e-6


def eased(seconds: float) -> Floats:
    """Return the share of a smooth move, from rest to rest, that is done at each of its frames."""
    frames = max(math.ceil(seconds / FRAME_S), 2)
    return np.asarray((1 - np.cos(np.pi * np.arange(1, frames + 1) / frames)) / 2)


def creep(rig: Rig, start: Stance, pose: Pose) -> Segment:
    """Plan a move to a pose, so gentle that the base ends on a known side of its play.

    It goes straight in joint space, so it stays in range if its ends do. Raise InputError if the
    pose is out of range. Clearance is not checked.
    """
    margin = joint_margin(rig, np.array([pose]), "go there")
    turn_deg = pose.base_deg - start.pose.base_deg
    side = math.copysign(1, turn_deg) if abs(turn_deg) > STILL_DEG else start.base_side
    servo_deg = abs(turn_deg + (side - start.base_side) * rig.servos["base"].play_deg / 2)
    turns_deg = np.abs(driven_deg(rig, pose) - driven_deg(rig, start.pose))
    accels = [ACCEL_SHARE * rig.joints[name].accel_deg_s2 for name in rig.arm.joint_names]
    # An eased turn that takes t seconds accelerates by at most (pi / t)² times half its angle.
    square_s2 = max(servo_deg / coasting_deg_s2(rig, pose), *(turns_deg / accels))
    stroke_s = rig.gripper.stroke_s(rig.servos["gripper"], start.pose.grip_mm, pose.grip_mm)
    shares = eased(max(math.pi * math.sqrt(square_s2 / 2), 2 * stroke_s, SHORTEST_S))
    poses = np.array(start.pose) + shares[:, None] * np.subtract(pose, start.pose)
    directions = directions_along(rig, start, poses)
    frames = make_frames(
        rig,
        poses,
        base_side=start.base_side + shares * (side - start.base_side),
        load_g=np.zeros(len(poses)),
        directions=directions,
        powers=[Power.OFF] * len(poses),
        at_rest=[False] * (len(poses) - 1) + [True],
        what="go there",
    )
    return Segment(frames, Stance(pose, side, directions=last_directions(directions)), margin)
