"""The goals of the wizard's questions. Those of one teaching method's marks are in its own file."""

from dataclasses import dataclass

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.workshop.calibration.questions import Goal, JogAxis, Key, TrueState

GIVEN_WAY_DEG = 8.0
"""A joint that hangs this far below where it was sent is plainly not holding."""
LEAST_VISIBLE_TURN_DEG = 1.0
HEIGHT = JogAxis(Key.DOWN, Key.UP, "too high", "too low")
BASE_TURN = JogAxis(Key.DOWN, Key.UP, "too far anticlockwise", "too far clockwise")


@dataclass(frozen=True)
class ServoTurned(Goal):
    """A servo's angle has grown since the question before."""

    servo: str

    def true_answer(self, state: TrueState) -> Key:
        """Return YES if the servo's angle grew, NO if it shrank, and CANNOT if it stayed."""
        before = _servo_positions(state.rig, state.pose_at_last_question)
        turn = _servo_positions(state.rig, state.world.pose)[self.servo] - before[self.servo]
        if abs(turn) < LEAST_VISIBLE_TURN_DEG:
            return Key.CANNOT
        return Key.YES if turn > 0 else Key.NO


@dataclass(frozen=True)
class JointAtAngle(Goal):
    """One joint is jogged to an angle."""

    servo: str
    angle_deg: float

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return by how many degrees the joint is past the wanted angle."""
        angles_deg = _servo_positions(state.rig, state.world.pose)
        if self.servo not in angles_deg:
            return {}  # No simulator has a joint for a held servo.
        axis = BASE_TURN if self.servo == "base" else HEIGHT
        return {axis: angles_deg[self.servo] - self.angle_deg}


@dataclass(frozen=True)
class JawsAtGap(Goal):
    """The jaws are jogged until they just touch a disk of this diameter."""

    gap_mm: float

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return by how many millimetres the jaws are wider than the wanted gap."""
        opening = JogAxis(Key.DOWN, Key.UP, "too wide", "too tight")
        return {opening: state.world.pose.grip_mm - self.gap_mm}


@dataclass(frozen=True)
class JointsHeld(Goal):
    """Some joints bear the arm's weight at about these angles."""

    angles_deg: dict[str, float]

    def true_answer(self, state: TrueState) -> Key:
        """Return YES unless one of the joints hangs plainly below the angle it was sent to."""
        now_deg = _servo_positions(state.rig, state.world.pose)
        drop_deg = max(sent_deg - now_deg[name] for name, sent_deg in self.angles_deg.items())
        return Key.YES if drop_deg < GIVEN_WAY_DEG else Key.NO


@dataclass(frozen=True)
class DisksArranged(Goal):
    """A trial move has left the disks in this arrangement."""

    arrangement: Arrangement

    def true_answer(self, state: TrueState) -> Key:
        """Return YES if the simulated disks are in the wanted arrangement, and otherwise NO."""
        return Key.YES if state.world.stacks == self.arrangement.to_dict() else Key.NO


def _servo_positions(rig: Rig, pose: Pose) -> dict[str, float]:
    """Return each joint's angle in degrees, and the gripper's gap in mm, by the servo's name."""
    joints = zip(rig.arm.joint_names, driven_deg(rig, pose).tolist(), strict=True)
    return dict(joints) | {"gripper": pose.grip_mm}
