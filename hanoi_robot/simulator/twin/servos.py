"""The twin's servos. Each is a damped spring with dry friction, and has play after it."""

import math
from functools import lru_cache
from operator import mul

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.mechanics import BEARING_FRICTION, SPIN_UP_S
from hanoi_robot.simulator.command_path import servo_response

SUBSTEPS = 2
STEP_S = FRAME_S / SUBSTEPS
INERTIA_GRID_DEG = 5
"""The arm's inertia changes little within this, so it is worked out once for each such cell."""
FRICTION_SWEEPS = 12
FRICTION_SOLVED_NM = 1e-4

Mobility = list[list[float]]
"""The speed, in degrees a second, that each joint gains in one step from 1 Nm at each joint."""


class Shaft:
    """A servo's output shaft, and where its link is within the play. Angles are the joint's."""

    def __init__(self, rig: Rig, name: str, angle_deg: float) -> None:
        self.servo = rig.servos[name]
        self.channel = list(rig.servos).index(name)
        self.aim_deg = servo_response(name, self.servo)
        self.angle_deg = angle_deg
        self.speed_deg_s = 0.0
        self.slack_deg = 0.0
        """How far the link is ahead of the shaft."""
        self.friction_nm = 0.0
        """The torque with which friction now holds the shaft back."""
        self.stall_nm = self.servo.joint_stall_nm
        self.top_deg_s = self.servo.speed_deg_s / self.servo.gear_ratio
        self._nm_per_deg = 1 / self.servo.sag_deg_per_nm
        self._back_emf_nm_per_deg_s = self.stall_nm / self.top_deg_s
        # The trapezoidal rule looks half a step ahead, which acts as more drag and more inertia.
        self._lead_s = self.servo.lag_s + STEP_S / 2
        self.own_inertia = (
            self._back_emf_nm_per_deg_s * SPIN_UP_S + self._nm_per_deg * self._lead_s * STEP_S / 2
        )

    def torque_nm(self, aim_deg: float) -> float:
        """Return the motor's torque towards an angle. Its limit falls to 0 at its top speed."""
        torque_nm = self._nm_per_deg * (aim_deg - self.angle_deg - self._lead_s * self.speed_deg_s)
        lost_nm = self._back_emf_nm_per_deg_s * self.speed_deg_s
        if abs(torque_nm + lost_nm) < self.stall_nm:
            return torque_nm
        return math.copysign(self.stall_nm, torque_nm + lost_nm) - lost_nm

    def turn(self, gain_deg_s: float) -> None:
        """Turn the shaft for one step, during which it gains this much speed, up to its limit."""
        speed_deg_s = _limited(self.speed_deg_s + gain_deg_s, self.top_deg_s)
        self.angle_deg += (self.speed_deg_s + speed_deg_s) * STEP_S / 2
        self.speed_deg_s = speed_deg_s


class Joints:
    """The arm's joints, base first, which the links' inertia couples."""

    def __init__(self, rig: Rig, pose: Pose) -> None:
        self._arm = rig.arm
        angles_deg = zip(rig.arm.joint_names, driven_deg(rig, pose).tolist(), strict=True)
        self._shafts = [Shaft(rig, name, angle_deg) for name, angle_deg in angles_deg]
        weights_nm = rig.arm.gravity_nm(pose.angles_deg, 0.0)
        for shaft, weight_nm in zip(self._shafts[1:], weights_nm, strict=True):
            # Weight has taken up the play already, or the link would drop through it at once.
            shaft.slack_deg = -math.copysign(shaft.servo.play_deg / 2, weight_nm)
            shaft.angle_deg -= shaft.slack_deg
        self._cached_dynamics = lru_cache(2048)(self._dynamics)
        self._coasting_deg_s = 0.0

    @property
    def state(self) -> object:
        """A copy of every value that `step` changes, to compare with a later one."""
        shafts = [(s.angle_deg, s.speed_deg_s, s.slack_deg, s.friction_nm) for s in self._shafts]
        return shafts, self._coasting_deg_s

    def step(
        self, commands: tuple[float, ...], pose: Pose, weights_nm: tuple[float, ...], load_g: float
    ) -> list[float]:
        """Follow the commands for one frame, and return each joint's driven angle.

        `weights_nm` are gravity's torques on all joints but the base. A joint that gets no
        command is taken to be held still by a person.
        """
        cell = tuple(round(angle_deg / INERTIA_GRID_DEG) for angle_deg in pose.angles_deg[1:])
        mobility, base_inertia = self._cached_dynamics(cell, load_g)
        shafts = self._shafts
        aims = [s.aim_deg(commands[s.channel]) if commands[s.channel] else None for s in shafts]
        joints = list(zip(shafts, aims, (0.0, *weights_nm), strict=True))
        most_friction_nm = [
            0.0 if aim_deg is None else shaft.servo.friction_at_nm(load_nm)
            for shaft, aim_deg, load_nm in joints
        ]
        for _ in range(SUBSTEPS):
            spare_nm = [
                0.0 if aim_deg is None else shaft.torque_nm(aim_deg) - load_nm - shaft.friction_nm
                for shaft, aim_deg, load_nm in joints
            ]
            gains_deg_s = [sum(map(mul, row, spare_nm)) for row in mobility]
            self._apply_friction(gains_deg_s, mobility, most_friction_nm)
            base_was_deg = shafts[0].angle_deg
            for shaft, aim_deg, gain_deg_s in zip(shafts, aims, gains_deg_s, strict=True):
                shaft.turn(-shaft.speed_deg_s if aim_deg is None else gain_deg_s)
            self._coast(shafts[0], shafts[0].angle_deg - base_was_deg, base_inertia)
        for shaft, aim_deg, load_nm in joints[1:]:
            if aim_deg is not None:  # Weight keeps the link on one side of the play.
                shaft.slack_deg = -math.copysign(shaft.servo.play_deg / 2, load_nm)
        return [shaft.angle_deg + shaft.slack_deg for shaft in shafts]

    def prop_up(self, weights_nm: tuple[float, ...]) -> tuple[float, ...]:
        """Let the resting place catch each joint that is too weak for its weight and is sinking.

        Return the torques that are left for the servos to bear, for all joints but the base.
        """
        borne_nm = list(weights_nm)
        for index, shaft in enumerate(self._shafts[1:]):
            if weights_nm[index] > shaft.stall_nm and shaft.speed_deg_s <= 0:
                shaft.speed_deg_s = 0.0
                borne_nm[index] = shaft.stall_nm
        return tuple(borne_nm)

    def _apply_friction(
        self, gains_deg_s: list[float], mobility: Mobility, most_nm: list[float]
    ) -> None:
        """Find each joint's friction for this step, and correct its gain of speed in place.

        Friction is whatever torque stops a joint, up to `most_nm`. Holding one joint back swings
        the others, so this sweeps over them until they agree (projected Gauss-Seidel).
        """
        for _ in range(FRICTION_SWEEPS):
            solved = True
            for index, shaft in enumerate(self._shafts):
                speed_deg_s = shaft.speed_deg_s + gains_deg_s[index]
                stopping_nm = shaft.friction_nm + speed_deg_s / mobility[index][index]
                friction_nm = _limited(stopping_nm, most_nm[index])
                if change_nm := friction_nm - shaft.friction_nm:
                    shaft.friction_nm = friction_nm
                    for other, deg_s_per_nm in enumerate(mobility[index]):
                        gains_deg_s[other] -= deg_s_per_nm * change_nm
                    if abs(change_nm) > FRICTION_SOLVED_NM:
                        solved = False
            if solved:
                return

    def _coast(self, base: Shaft, turned_deg: float, inertia: float) -> None:
        """Move the arm within the base's play, in a step in which the shaft has `turned_deg`.

        No weight loads the base, so the arm coasts, slowed only by its bearing, until it meets
        one end of the play.
        """
        was_deg_s = self._coasting_deg_s
        most_loss_deg_s = BEARING_FRICTION * base.stall_nm / inertia * STEP_S
        self._coasting_deg_s -= _limited(was_deg_s, most_loss_deg_s)
        base.slack_deg += (was_deg_s + self._coasting_deg_s) * STEP_S / 2 - turned_deg
        if abs(base.slack_deg) >= base.servo.play_deg / 2:
            base.slack_deg = math.copysign(base.servo.play_deg / 2, base.slack_deg)
            self._coasting_deg_s = base.speed_deg_s

    def _dynamics(self, cell: tuple[int, ...], load_g: float) -> tuple[Mobility, float]:
        """Return the inverse mass matrix times one step, and the arm's inertia about the base.

        `cell` holds the angles of all joints but the base, in units of `INERTIA_GRID_DEG`.
        """
        pose = Pose(*(float(steps * INERTIA_GRID_DEG) for steps in (0, *cell, 0)))
        inertia = np.radians(self._arm.inertia_kg_m2(pose, load_g))
        own = np.diag([shaft.own_inertia for shaft in self._shafts])
        return (np.linalg.inv(inertia + own) * STEP_S).tolist(), float(inertia[0, 0])


class ToolServo:
    """The servo of a pair of jaws. They weigh next to nothing, so inertia is left out."""

    pull = 0.0

    def __init__(self, rig: Rig, gap_mm: float) -> None:
        self.gap_mm = gap_mm
        self._jaws_deg = float(rig.gripper.servo_deg(gap_mm))
        self._shaft = Shaft(rig, "gripper", self._jaws_deg)
        self._gap_mm_at = lru_cache(1)(rig.gripper.grip_mm)

    def step(self, commands: tuple[float, ...]) -> None:
        """Update the jaws' gap for one frame. The servo lags, and stops short by its friction."""
        shaft = self._shaft
        servo = shaft.servo
        if command := commands[shaft.channel]:
            error_deg = shaft.aim_deg(command) - shaft.angle_deg
            error_deg -= _limited(error_deg, servo.friction_nm * servo.sag_deg_per_nm)
            change_deg = error_deg * (1 - math.exp(-FRAME_S / servo.lag_s))
            shaft.angle_deg += _limited(change_deg, shaft.top_deg_s * FRAME_S)
        # The jaws stay where they are until the shaft has taken up the play.
        self._jaws_deg = min(self._jaws_deg, shaft.angle_deg + servo.play_deg / 2)
        self._jaws_deg = max(self._jaws_deg, shaft.angle_deg - servo.play_deg / 2)
        self.gap_mm = max(float(self._gap_mm_at(self._jaws_deg)), 0.0)


def _limited(value: float, most: float) -> float:
    """Return the value, clamped to between `-most` and `most`."""
    return math.copysign(most, value) if abs(value) > most else value
