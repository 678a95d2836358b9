"""How hard the servos can speed up along a path, once weight and friction have had their share.

A motor's torque falls in a straight line, from its stall torque at rest to none at its top speed.
Lifting an arm through stiff gears can leave less than the joints' limits would ask for.
"""

import math
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.mechanics import torques_nm
from hanoi_robot.rig.pose import Floats

FRICTION_MARGIN = 1.35
"""Marks show friction as an angle. As a torque it is only as well known as the sag is."""
LEAST_SPARE = 0.05
"""Of the stall torque. A weaker arm is planned as if it had this much, and fails its `check`."""


class Lift(NamedTuple):
    """The torque budget of one joint that rises during one step of a path, in newton metres."""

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


def lifts_along(rig: Rig, poses: Floats, slopes: Floats, bends: Floats) -> list[list[Lift]]:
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
