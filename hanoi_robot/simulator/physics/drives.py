"""A servo's figures as mechanics: a geared motor under a position loop, with play after it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hanoi_robot.rig import Rig
from hanoi_robot.rig.mechanics import SPIN_UP_S
from hanoi_robot.rig.servos import Servo
from hanoi_robot.simulator.command_path import servo_response

# No rig file gives these three, so they are assumed.
GEAR_FRICTION = 0.05
"""The share of its stall torque that it takes to turn an unpowered servo by its horn."""
PIVOT_FRICTION = 0.005
"""The friction in a joint's own bearing, as a share of the stall torque."""
OVERTRAVEL_DEG = 10.0
"""How far a servo's end stops lie beyond its range of commands."""


@dataclass(frozen=True, eq=False)
class Drive:
    """One servo as its joint feels it: in radians and newton metres, or metres and newtons."""

    name: str
    servo: Servo
    position: Callable[[float], float]
    """Where the joint is at one of the servo's angles."""
    per_deg: float
    """How far the joint goes in one such degree, on average."""
    stall: float

    @property
    def stiffness(self) -> float:
        servo = self.servo
        stalls_at_deg = servo.joint_stall_nm * servo.sag_deg_per_nm
        return self.stall / (stalls_at_deg * self.per_deg)

    @property
    def motor_damping(self) -> float:
        """Back EMF. It takes the whole stall torque at the unloaded speed, and so limits it."""
        return self.stall / (self.servo.speed_deg_s / self.servo.gear_ratio * self.per_deg)

    @property
    def loop_damping(self) -> float:
        """What the position loop adds to the motor's damping, to follow `lag_s` behind."""
        return self.servo.lag_s * self.stiffness - self.motor_damping

    @property
    def inertia(self) -> float:
        return self.motor_damping * SPIN_UP_S

    def friction(self, load_nm: float) -> float:
        """Return the gears' dry friction, while weight loads the servo with this torque."""
        return self.stall * self.servo.friction_at_nm(load_nm) / self.servo.joint_stall_nm

    @property
    def play(self) -> float:
        """From side to side."""
        return self.servo.play_deg * self.per_deg

    @property
    def end_stops(self) -> tuple[float, float]:
        low, high = sorted(map(self.position, self.servo.encoding.range_deg))
        beyond = OVERTRAVEL_DEG / self.servo.gear_ratio * self.per_deg
        return low - beyond, high + beyond

    @cached_property
    def aim_deg(self) -> Callable[[float], float]:
        return servo_response(self.name, self.servo)

    def target(self, command: float) -> float:
        return self.position(self.aim_deg(command))


def joint_drives(rig: Rig) -> list[Drive]:
    """Return the drives of `Linkage.joint_names`."""
    servos = [(name, rig.servos[name]) for name in rig.arm.joint_names]
    return [Drive(name, s, math.radians, math.radians(1), s.joint_stall_nm) for name, s in servos]
