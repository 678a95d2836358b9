"""Allowances for the start of a lift, where the joints do not break free together."""

import numpy as np

from hanoi_robot.motion.frames import Stance
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward, inverse
from hanoi_robot.rig.pose import Floats, Spot

LIFT_OFF_DEG = 5.0
"""As a lift begins, an allowance changes to downward over this much travel of the lifting joint."""
BOW_PLAY_SHARE = 1 / 6
MOST_BOW_MM = 1.0
"""How far outward a lift is aimed: that share of a disk's play on its peg, up to this much."""
BOW_SPEEDS = (0.85, 1.0)
"""The bow is full up to the first of these shares of full speed, and has gone at the second."""
BOW_RISES_MM = (2.0, 12.0, 30.0, 55.0)
"""The rises at which that bow begins, is full, begins to fade and has gone."""


def lifting_first(rig: Rig, start: Stance, poses: Floats, directions: Floats) -> Floats:
    """Return the directions of a lift, with those of the joints that turn downward held back.

    Friction is never known exactly. A joint that broke free before the lifting one did would
    press the disk down on what it lies on. One that breaks free late only raises it sooner.
    """
    if not start.directions:
        return directions
    lifting = rig.arm.joint_names.index(rig.arm.lift_joint)
    angles_deg = rig.arm.driven_deg(np.vstack([start.pose, poses]))[:, [lifting]]
    travel_deg = np.abs(np.diff(angles_deg, axis=0)).cumsum(axis=0)
    least = np.array(start.directions) - 2 * travel_deg / LIFT_OFF_DEG
    least[:, [0, lifting]] = -1.0  # The base bears no weight.
    return np.asarray(np.maximum(directions, least))


def bowed_outward(rig: Rig, poses: Floats, speed: float) -> Floats:
    """Return the poses at which to aim a lift, so that the disk does not bow inward on its peg.

    Friction turns the hand's nose down as the arm rises, which draws the disk in. One that has
    crept inward then rubs on its peg. That drags the nose further down, and so the disk wedges. At
    full speed the release tosses the disks outward, and a bow would wedge them on that side.
    Servos that report are steered along the line by their feedback loop instead.
    """
    bow_mm = min(BOW_PLAY_SHARE * rig.guide.play_mm, MOST_BOW_MM)
    bow_mm *= float(np.interp(speed * rig.motion.pace, BOW_SPEEDS, (1, 0)))
    if not (bow_mm and rig.has_friction) or rig.measured_joints:
        return poses
    spots = np.array([Spot.at(*point) for point in forward(rig, poses)[:, -1].tolist()])
    rises_mm = spots[:, 2] - spots[0, 2]
    top = int(rises_mm.argmax())
    shortening = min(rises_mm[top] / BOW_RISES_MM[-1], 1.0)
    spots[:top, 1] += bow_mm * np.interp(
        rises_mm[:top], shortening * np.array(BOW_RISES_MM), (0, 1, 1, 0)
    )
    aimed = poses.copy()
    aimed[:top] = inverse(rig, spots[:top], poses[0, -1])
    return aimed
