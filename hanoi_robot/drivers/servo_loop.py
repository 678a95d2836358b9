"""Feedback control of servos that report their positions: trims, gates and collision detection.

Friction stops a real joint up to 4 degrees from where it stops when it comes from the other side.
Calibration takes out most of that, and each `JointLoop` trims away the rest. At a gate, the hand
waits until it is measured to be in place. No encoder sees an error of the calibration itself.
"""

import math

from hanoi_robot.drivers.driver import FRAME_S, Frame, Gate
from hanoi_robot.drivers.joint_loop import MOST_TRIM_DEG, JointLoop
from hanoi_robot.errors import SAME_ARM, Fault, FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import driven_deg, forward, spot_of

LONGEST_WAIT_S = 3.0
"""The longest wait at a gate: enough for several corrections, and for a trim to reach its bound."""
SETTLED_MM_S = 60.0
"""A hand that is quicker than this is only passing through its target."""
ASIDE_SHARE = math.sqrt(0.5)
"""The share of a gate's width that the base may use. It leaves as much for the other joints."""
_NOT_MEASURED = [math.inf] * 3


class ServoLoop:
    """Turns planned commands into those to send. Make a new one at each energising.

    In each tick, call `read`, then `lets_pass`, and then one of `commands`, `stay` and `freeze`.
    Frames without allowances go through unchanged, and are not judged.
    """

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._channels = [list(rig.servos).index(name) for name in rig.arm.joint_names]
        self._named = {
            name: JointLoop(rig.servos[name], coasts=name not in rig.arm.loaded_joints)
            for name in rig.arm.joint_names
        }
        self._joints = list(self._named.values())
        self._frame: Frame | None = None
        self._planned: tuple[int, ...] = ()
        self._sent: tuple[int, ...] = ()
        self._waited_ticks = 0
        self._last_miss_mm = _NOT_MEASURED
        self._waiting_at: Gate | None = None
        self.fault: Fault | None = None
        """Why the arm must stop, as of this tick."""

    @property
    def strain(self) -> float:
        """How near the worst joint is to counting as a collision, which it does above 1."""
        return max(joint.strain for joint in self._joints)

    def read(self, positions: tuple[int, ...]) -> None:
        """Take this tick's servo positions, and set `fault` if they show a collision."""
        self.fault = None
        self._waiting_at = None
        for joint, channel in zip(self._joints, self._channels, strict=True):
            joint.read(positions[channel])
        if self.strain > 1:
            self.fault = self._collision()

    def lets_pass(self, gate: Gate | None) -> bool:
        """Return whether the next frame, which has this gate, may be played.

        It may once the hand is measured to be near its target and settled. Until then the
        commands nudge the hand there, and after `LONGEST_WAIT_S` the fault `off_target` is set.
        """
        if gate is None or self._frame is None or not self._frame.allowances:
            self._reset_the_wait()
            return True
        miss_mm = self._miss_mm(self._frame)
        settled = math.dist(miss_mm, self._last_miss_mm) < SETTLED_MM_S * FRAME_S
        self._last_miss_mm = miss_mm
        near = math.hypot(*miss_mm[:2]) <= gate.level_mm and abs(miss_mm[2]) <= gate.upright_mm
        if near and settled and not any(joint.reversing for joint in self._joints):
            self._reset_the_wait()
            return True
        self._waited_ticks += 1
        if self._waited_ticks * FRAME_S > LONGEST_WAIT_S:
            self.fault = self.fault or self._off_target(math.hypot(*miss_mm))
            self._reset_the_wait()
            for joint in self._joints:  # Something may be in the way, so stop pushing.
                joint.forget_trims()
        else:
            self._waiting_at = gate
        return False

    def commands(self, planned: tuple[int, ...], frame: Frame) -> tuple[int, ...]:
        """Return the `planned` commands with their trims. `frame` is the one last played."""
        self._planned = planned
        self._frame = frame
        commands = list(planned)
        if frame.allowances:
            for joint, channel, allowance in zip(
                self._joints, self._channels, frame.allowances, strict=True
            ):
                commands[channel] = joint.command(
                    planned[channel], allowance, homing=self._needs_homing(joint, frame)
                )
        else:
            for joint in self._joints:
                joint.stand_by()
        self._sent = tuple(commands)
        return self._sent

    def stay(self) -> tuple[int, ...]:
        """Return the trimmed commands for the same frame again, while a gate blocks the next."""
        assert self._frame is not None
        return self.commands(self._planned, self._frame)

    def freeze(self) -> tuple[int, ...]:
        """Return exactly the last commands again, so that the arm holds still after a fault."""
        for joint in self._joints:
            joint.hold()
        return self._sent

    def _needs_homing(self, joint: JointLoop, here: Frame) -> bool:
        """Return whether this joint must be nudged to its target, for the hand to pass a gate.

        A joint that coasts is left alone when it is near enough, since its nudges are coarse.
        """
        if self._waiting_at is None:
            return False
        if not joint.coasts:
            return True
        aside_mm = math.radians(joint.short_deg) * spot_of(self._rig, here.pose).radius_mm
        return abs(aside_mm) > ASIDE_SHARE * self._waiting_at.level_mm

    def _reset_the_wait(self) -> None:
        """Forget the time waited at this gate and the last miss, ready for the next gate."""
        self._waited_ticks = 0
        self._last_miss_mm = _NOT_MEASURED

    def _miss_mm(self, here: Frame) -> list[float]:
        """Return the measured grip centre minus its position in this frame, as x, y and z."""
        angles_deg = driven_deg(self._rig, here.pose) - [joint.short_deg for joint in self._joints]
        measured = [*self._rig.arm.pose_deg(angles_deg.tolist()), here.pose.grip_mm]
        wanted_mm, measured_mm = forward(self._rig, [here.pose, measured])[:, -1]
        miss_mm: list[float] = (measured_mm - wanted_mm).tolist()
        return miss_mm

    def _collision(self) -> Fault:
        """Return the collision fault, naming the joint that is held back most."""
        name = max(self._named, key=lambda name: self._named[name].strain)
        return Fault(
            FaultCode.COLLISION,
            f"The {name} is {self._named[name].held_back_deg:.0f} degrees off its path, so the arm "
            f"has stopped. If nothing is in its way, run `hanoi-robot calibrate` {SAME_ARM}.",
        )

    def _off_target(self, miss_mm: float) -> Fault:
        """Return the fault for a hand that never reached its gate, naming the worst joint."""
        name = max(self._named, key=lambda name: abs(self._named[name].short_deg))
        return Fault(
            FaultCode.OFF_TARGET,
            f"The hand stays {miss_mm:.0f} mm from its target, so the arm has stopped. The {name} "
            f"is {abs(self._named[name].short_deg):.1f} degrees off, and a correction of up to "
            f"{MOST_TRIM_DEG:g} degrees did not help. If nothing is in its way, run "
            f"`hanoi-robot calibrate` {SAME_ARM}.",
        )
