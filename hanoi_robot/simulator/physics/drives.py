"""A servo's figures as mechanics: a geared motor under a position loop, with play after it."""

import math
from collections.abc import Callable

from hanoi_robot.rig import Rig
from hanoi_robot.simulator.command_path import servo_response

# No rig file gives these three, so they are assumed.
GEAR_FRICTION = 0.05
"""The share of its stall torque that it takes to turn an unpowered servo by its horn."""
PIVOT_FRICTION = 0.005
"""The friction in a joint's own bearing, as a share of the stall torque."""
OVERTRAVEL_DEG = 10.0
"""How far a servo's end stops lie beyond its range of commands."""


class Drive:
    """One servo as its joint feels it: in radians and newton metres, or metres and newtons."""

    def __init__(
        self, rig: Rig, name: str, position: Callable[[float], float], per_deg: float, stall: float
    ) -> None:
        """Describe the rig's servo of this name, whose greatest torque or force is `stall`.

        `position` turns the servo's angle into the joint's position. On average that changes by
        `per_deg` for a degree.
        """
        servo = rig.servos[name]
        self.name = name
        self.servo = servo
        self.position = position
        self.stall = stall
        self.aim_deg = servo_response(name, servo)
        self.stiffness = stall / (servo.joint_stall_nm * servo.sag_deg_per_nm * per_deg)
        self.motor_damping = stall / (servo.speed_deg_s / servo.gear_ratio * per_deg)
        """Back EMF. It takes the whole stall torque at the unloaded speed, and so limits that."""
        self.loop_damping = servo.lag_s * self.stiffness - self.motor_damping
        """What the position loop adds to the motor's damping, to follow `lag_s` behind."""
        self.play = servo.play_deg * per_deg
        low, high = sorted(map(position, servo.encoding.range_deg))
        overtravel = OVERTRAVEL_DEG / servo.gear_ratio * per_deg
        self.end_stops = low - overtravel, high + overtravel

    def friction(self, load_nm: float) -> float:
        """Return the gears' dry friction, while weight loads the servo with this torque."""
        return self.stall * self.servo.friction_at_nm(load_nm) / self.servo.joint_stall_nm


def joint_drives(rig: Rig) -> list[Drive]:
    """Return the drive of each of the arm's joints, base first, without the tool's."""
    return [
        Drive(rig, name, math.radians, math.radians(1), rig.servos[name].joint_stall_nm)
        for name in rig.arm.joint_names
    ]
