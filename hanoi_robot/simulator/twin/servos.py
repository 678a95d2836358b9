"""Where commands take the joints. A servo is a damped spring with dry friction, then play."""

import math
from functools import lru_cache
from operator import mul

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.mechanics import BEARING_FRICTION, SPIN_UP_S
from hanoi_robot.rig.tools import Tool
from hanoi_robot.simulator.scatter import response

SUBSTEPS = 2
STEP_S = FRAME_S / SUBSTEPS
INERTIA_GRID_DEG = 5
"""The arm's inertia changes little within this, so it is worked out once for each such cell."""
FRICTION_SWEEPS = 12
FRICTION_SOLVED_NM = 1e-4


class Shaft:
    """A servo's shaft, and where the link is within its play. Angles are in degrees."""

    def __init__(self, rig: Rig, name: str, angle_deg: float) -> None:
        self.servo = servo = rig.servos[name]
        self.channel, self.aim_deg = list(rig.servos).index(name), response(name, servo)
        self.shaft_deg, self.speed_deg_s, self.slack_deg = angle_deg, 0.0, 0.0
        self.friction_nm = 0.0
        """The torque with which friction now holds the shaft back."""
        self.stall_nm = servo.joint_stall_nm
        self._top_deg_s = servo.speed_deg_s / servo.gear_ratio
        # The trapezoidal rule looks half a step ahead, which acts as more drag and more inertia.
        self._spring, self._lead_s = 1 / servo.sag_deg_per_nm, servo.lag_s + STEP_S / 2
        self._lost_nm_per_deg_s = self.stall_nm / self._top_deg_s
        rotor = self._lost_nm_per_deg_s * SPIN_UP_S
        self.own_inertia = rotor + self._spring * self._lead_s * STEP_S / 2

    def torque_nm(self, asked_deg: float) -> float:
        """Return the motor's torque. The most that it has falls to nothing at its top speed."""
        torque_nm = self._spring * (asked_deg - self.shaft_deg - self._lead_s * self.speed_deg_s)
        lost_nm = self._lost_nm_per_deg_s * self.speed_deg_s
        if abs(torque_nm + lost_nm) < self.stall_nm:
            return torque_nm
        return math.copysign(self.stall_nm, torque_nm + lost_nm) - lost_nm

    def speed_up(self, gain_deg_s: float) -> None:
        speed_deg_s = self.speed_deg_s + gain_deg_s
        if abs(speed_deg_s) > self._top_deg_s:
            speed_deg_s = math.copysign(self._top_deg_s, speed_deg_s)
        self.shaft_deg += (self.speed_deg_s + speed_deg_s) * STEP_S / 2
        self.speed_deg_s = speed_deg_s


class Joints:
    """The arm's joints, base first, which the links' inertia couples."""

    def __init__(self, rig: Rig, angles_deg: list[float]) -> None:
        self._arm = rig.arm
        self._joints = [
            Shaft(rig, name, angle_deg)
            for name, angle_deg in zip(rig.arm.joint_names, angles_deg, strict=True)
        ]
        self._response = lru_cache(2048)(self._work_out_response)
        self._coasting_deg_s = 0.0
        self._has_friction = any(joint.servo.has_friction for joint in self._joints)

    def step(
        self, commands: tuple[float, ...], pose: Pose, weights_nm: tuple[float, ...], load_g: float
    ) -> list[float]:
        """Follow the commands for a frame. A joint that gets none is taken to be held still."""
        cell = tuple(round(angle_deg / INERTIA_GRID_DEG) for angle_deg in pose.angles_deg[1:])
        gains, base_inertia = self._response(cell, load_g)
        joints, base = self._joints, self._joints[0]
        asked = [j.aim_deg(command) if (command := commands[j.channel]) else None for j in joints]
        loads_nm = (0.0, *weights_nm)
        most_friction_nm = [
            0.0 if asked_deg is None else joint.servo.friction_at_nm(load_nm)
            for joint, asked_deg, load_nm in zip(joints, asked, loads_nm, strict=True)
        ]
        for _ in range(SUBSTEPS):
            spare_nm = [
                0.0 if asked_deg is None else joint.torque_nm(asked_deg) - load - joint.friction_nm
                for joint, asked_deg, load in zip(joints, asked, loads_nm, strict=True)
            ]
            gains_deg_s = [sum(map(mul, row, spare_nm)) for row in gains]
            if self._has_friction:
                self._apply_friction(gains_deg_s, gains, most_friction_nm)
            base_was_deg = base.shaft_deg
            for joint, asked_deg, gain_deg_s in zip(joints, asked, gains_deg_s, strict=True):
                joint.speed_up(-joint.speed_deg_s if asked_deg is None else gain_deg_s)
            self._coast(base, base.shaft_deg - base_was_deg, base_inertia)
        for joint, weight_nm in zip(joints[1:], weights_nm, strict=True):
            if commands[joint.channel]:  # Weight keeps the link on one side of the play.
                joint.slack_deg = -math.copysign(joint.servo.play_deg / 2, weight_nm)
        return [joint.shaft_deg + joint.slack_deg for joint in joints]

    def prop_up(self, weights_nm: tuple[float, ...]) -> tuple[float, ...]:
        """Stop each joint that is giving way, and return the weights less what a support bears."""
        borne = []
        for joint, weight_nm in zip(self._joints[1:], weights_nm, strict=True):
            giving_way = weight_nm > joint.stall_nm and joint.speed_deg_s <= 0
            if giving_way:
                joint.speed_deg_s = 0.0
            borne.append(joint.stall_nm if giving_way else weight_nm)
        return tuple(borne)

    def _apply_friction(
        self, gains_deg_s: list[float], response: list[list[float]], most_nm: list[float]
    ) -> None:
        """Find each joint's friction for this step, and correct its gain of speed in place.

        Friction is whatever stops a joint, up to `most_nm`. Holding one joint back swings the
        others, so this sweeps over them until they agree (projected Gauss-Seidel).
        """
        for _ in range(FRICTION_SWEEPS):
            solved = True
            for index, joint in enumerate(self._joints):
                row = response[index]
                speed_deg_s = joint.speed_deg_s + gains_deg_s[index]
                stopping_nm = joint.friction_nm + speed_deg_s / row[index]
                if abs(stopping_nm) > most_nm[index]:
                    stopping_nm = math.copysign(most_nm[index], stopping_nm)
                if change_nm := stopping_nm - joint.friction_nm:
                    joint.friction_nm = stopping_nm
                    for other, per_nm in enumerate(row):
                        gains_deg_s[other] -= per_nm * change_nm
                    if abs(change_nm) > FRICTION_SOLVED_NM:
                        solved = False
            if solved:
                return

    def _coast(self, base: Shaft, turned_deg: float, inertia: float) -> None:
        """No weight loads the base, so within its play it keeps its speed but for friction."""
        loss_deg_s = BEARING_FRICTION * base.stall_nm / inertia * STEP_S
        was_deg_s, most_deg = self._coasting_deg_s, base.servo.play_deg / 2
        self._coasting_deg_s -= max(-loss_deg_s, min(was_deg_s, loss_deg_s))
        base.slack_deg += (was_deg_s + self._coasting_deg_s) * STEP_S / 2 - turned_deg
        if abs(base.slack_deg) >= most_deg:
            base.slack_deg = math.copysign(most_deg, base.slack_deg)
            self._coasting_deg_s = base.speed_deg_s

    def _work_out_response(
        self, cell: tuple[int, ...], load_g: float
    ) -> tuple[list[list[float]], float]:
        """Return each joint's gain of speed in a step, by torque, and the base's inertia."""
        pose = Pose(*(float(steps * INERTIA_GRID_DEG) for steps in (0, *cell, 0)))
        inertia = np.radians(self._arm.inertia_kg_m2(pose, load_g))
        own = np.diag([joint.own_inertia for joint in self._joints])
        return (np.linalg.inv(inertia + own) * STEP_S).tolist(), float(inertia[0, 0])


class ToolServo:
    """A tool weighs next to nothing, so it only lags, and stops short by its friction."""

    pull = 0.0

    def __init__(self, rig: Rig, tool: Tool, pose: Pose) -> None:
        self._servo, self._channel = rig.servos["gripper"], list(rig.servos).index("gripper")
        self._tool = tool
        self.gap_mm = pose.grip_mm
        self._angle_deg = self._shaft_deg = float(tool.servo_deg(pose.grip_mm))
        self._aim_deg = response("gripper", self._servo)
        self._closing = 1 - math.exp(-FRAME_S / self._servo.lag_s)
        self._most_deg = self._servo.speed_deg_s / self._servo.gear_ratio * FRAME_S
        self._sticks_deg = self._servo.friction_nm * self._servo.sag_deg_per_nm

    def step(self, commands: tuple[float, ...]) -> None:
        if command := commands[self._channel]:
            error_deg = self._aim_deg(command) - self._shaft_deg
            error_deg -= max(-self._sticks_deg, min(error_deg, self._sticks_deg))
            change_deg = error_deg * self._closing
            self._shaft_deg += max(-self._most_deg, min(change_deg, self._most_deg))
        slack_deg = self._servo.play_deg / 2
        low_deg, high_deg = self._shaft_deg - slack_deg, self._shaft_deg + slack_deg
        self._angle_deg = max(low_deg, min(self._angle_deg, high_deg))
        self.gap_mm = max(float(self._tool.grip_mm(self._angle_deg)), 0.0)
