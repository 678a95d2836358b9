"""The limits and the offset that a bus servo stores in itself, and where it is safe to start."""

from typing import NamedTuple

from hanoi_robot.rig.servos import TICKS_A_TURN, Servo

WRAP_MARGIN_TICKS = 32
JOINT_JUMP_DEG = 5.0
GRIPPER_JUMP_DEG = 10.0


class ServoSetup(NamedTuple):
    """What a bus servo holds in its EEPROM, in its own ticks. LeRobot's calibration writes it."""

    least: int
    most: int
    offset_ticks: int
    """The servo reads its raw angle less this, modulo a turn."""

    def shift_ticks(self, servo: Servo) -> int:
        """Return what to add to the servo's own ticks to get those of `servo.encoding`."""
        if servo.homing_offset is None:
            return 0
        centre = round(servo.encoding.centre)
        centre_now = (centre + servo.homing_offset - self.offset_ticks) % TICKS_A_TURN
        return centre - centre_now

    def range_deg(self, servo: Servo) -> tuple[float, float]:
        """Return the least and the greatest angle that the servo takes as a goal."""
        shift = self.shift_ticks(servo)
        return servo.encoding._replace(least=self.least + shift, most=self.most + shift).range_deg


def most_beyond_limit_deg(name: str) -> float:
    """Return how far beyond its own limits the bus servo of this name may be, and still start.

    It jumps to the limit as its torque goes on. That matters least in a finger, which is light,
    and which bends when it is pressed shut.
    """
    return GRIPPER_JUMP_DEG if name == "gripper" else JOINT_JUMP_DEG


def near_the_wrap(ticks: int) -> bool:
    """Say whether a bus servo's position is near or past where it jumps from 4095 to 0."""
    return not WRAP_MARGIN_TICKS <= ticks < TICKS_A_TURN - WRAP_MARGIN_TICKS
