"""What weight, play and friction do to the joints, and the targets that make up for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose, columns
from hanoi_robot.rig.tools import Power

SEATED_SHARE = 0.02
"""The share of its stall torque at which weight alone holds a joint to one side of its play."""
BEARING_FRICTION = 0.005
"""The friction in the base's bearing, as a share of its servo's stall torque. Assumed."""
SPIN_UP_S = 0.01
"""How long a small motor takes to reach its speed, which gives its rotor's inertia. Assumed."""


class Offsets(NamedTuple):
    """How far the servos must be asked beyond their joints' angles.

    Each array has a row for each pose, and a column for each of `Linkage.joint_names`.
    """

    steady_deg: Floats
    """For sag and play."""
    friction_deg: Floats
    """For friction, in the direction of travel. It is never negative."""


def torques_nm(rig: Rig, poses: Floats, load_g: Floats) -> dict[str, Floats]:
    """Return the torque with which weight pulls each loaded joint down, for a row of poses."""
    torques = rig.arm.gravity_nm(columns(poses).angles_deg, load_g)
    return dict(zip(rig.arm.loaded_joints, torques, strict=True))


def offsets(rig: Rig, poses: Floats, base_side: Floats, load_g: Floats) -> Offsets:
    """Return what makes up for sag, play and friction in a row of poses.

    `base_side` runs from -1 to 1: how far, and which way, the base's servo leads within its play.
    """
    base = rig.servos["base"]
    steady_deg = np.empty((len(poses), len(rig.arm.joint_names)))
    friction_deg = np.empty_like(steady_deg)
    steady_deg[:, 0] = base_side * base.play_deg / 2
    friction_deg[:, 0] = base.friction_nm * base.sag_deg_per_nm
    for joint, (name, torque_nm) in enumerate(torques_nm(rig, poses, load_g).items(), start=1):
        servo = rig.servos[name]
        side = np.clip(torque_nm / (SEATED_SHARE * servo.joint_stall_nm), -1, 1)
        steady_deg[:, joint] = torque_nm * servo.sag_deg_per_nm + side * servo.play_deg / 2
        friction_deg[:, joint] = servo.friction_at_nm(torque_nm) * servo.sag_deg_per_nm
    return Offsets(steady_deg, friction_deg)


def targets_deg(
    rig: Rig,
    poses: Floats,
    base_side: Floats,
    load_g: Floats,
    directions: Floats | float = 0.0,
    powers: Sequence[Power] = (Power.OFF,),
) -> Floats:
    """Return each servo's target, in the rig's order, for the arm to take a row of poses.

    `directions` are the ways that the joints turn, or last turned: 1 towards larger angles, and -1
    towards smaller. At 0 a joint is aimed at the middle of the band in which friction holds it.
    `powers` has the tool's setting in each pose, or one setting for all.
    """
    steady_deg, friction_deg = offsets(rig, poses, base_side, load_g)
    joints_deg = rig.arm.driven_deg(poses) + steady_deg + directions * friction_deg
    targets = dict(zip(rig.arm.joint_names, joints_deg.T, strict=True))
    targets |= rig.gripper.targets_deg(columns(poses).grip_mm, powers)
    still = np.zeros(len(poses))
    in_order = [still + targets.get(name, servo.centre_deg) for name, servo in rig.servos.items()]
    return np.stack(in_order, axis=-1)


def coasting_deg_s2(rig: Rig, pose: Pose) -> float:
    """Return how fast friction alone slows the base. Braked harder, it coasts across its play."""
    friction_nm = BEARING_FRICTION * rig.servos["base"].joint_stall_nm
    return float(np.degrees(friction_nm / rig.arm.inertia_kg_m2(pose, 0.0)[0, 0]))
