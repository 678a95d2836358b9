"""The goals of the wizard's questions. Those of one teaching method's marks are in its own file."""

from dataclasses import dataclass

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.workshop.calibration import close_ups
from hanoi_robot.workshop.calibration.questions import Goal, JogAxis, JogKeys, Key, TrueState
from hanoi_robot.workshop.page.pictures import CloseUp

GIVEN_WAY_DEG = 8.0
"""A joint that hangs this far below where it was sent is plainly not holding."""
LEAST_VISIBLE_TURN_DEG = 1.0
HEIGHT = JogAxis(Key.DOWN, Key.UP, "too high", "too low")
BASE_TURN = JogAxis(Key.DOWN, Key.UP, "too far anticlockwise", "too far clockwise")


class ArmHeld(Goal):
    """A person holds the limp arm in about the question's pose."""

    def rehearsed(self, state: TrueState, wanted: Pose | None) -> tuple[Pose, list[CloseUp]]:
        """Return the wanted pose, since in a rehearsal the arm is held for the owner."""
        return wanted or state.world.pose, []


@dataclass(frozen=True)
class ServoTurned(Goal):
    """A servo's angle has grown since the question before, when it was in the pose `start`."""

    servo: str
    keys: JogKeys
    start: Pose

    def true_answer(self, state: TrueState) -> Key:
        """Return YES if the servo's angle grew, NO if it shrank, and CANNOT if it stayed."""
        before = _servo_positions(state.rig, state.pose_at_last_question)
        turn = _servo_positions(state.rig, state.world.pose)[self.servo] - before[self.servo]
        if abs(turn) < LEAST_VISIBLE_TURN_DEG:
            return Key.CANNOT
        return Key.YES if turn > 0 else Key.NO

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return a view of the part that has turned, with the place that it has come from."""
        return [self._turn_close_up(rig, self.start, pose)]

    def rehearsed(self, state: TrueState, wanted: Pose | None) -> tuple[Pose, list[CloseUp]]:
        """Return the arm as it is held, and a view of how the servo has really turned."""
        before, now = (
            _held_in(state.rig, self.start, self.servo, true_pose)
            for true_pose in (state.pose_at_last_question, state.world.pose)
        )
        return now, [self._turn_close_up(state.rig, before, now)]

    def _turn_close_up(self, rig: Rig, before: Pose, now: Pose) -> CloseUp:
        """Return the view of the servo's part in one pose, with a line where it was in another."""
        angle_deg = rig.servos[self.servo].centre_deg
        earlier, later = (
            close_ups.jaws_close_up(rig, pose, None, self.keys)
            if self.servo == "gripper"
            else close_ups.servo_close_up(rig, pose, self.servo, angle_deg, self.keys)
            for pose in (before, now)
        )
        return close_ups.with_earlier_part(later, earlier, yes=self.keys.more_label)


@dataclass(frozen=True)
class JointAtAngle(Goal):
    """One joint is jogged to an angle."""

    servo: str
    angle_deg: float
    keys: JogKeys

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return by how many degrees the joint is past the wanted angle."""
        angles_deg = _servo_positions(state.rig, state.world.pose)
        if self.servo not in angles_deg:
            return {}  # No simulator has a joint for a held servo.
        axis = BASE_TURN if self.servo == "base" else HEIGHT
        return {axis: angles_deg[self.servo] - self.angle_deg}

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return the view of the joint against what it is lined up with."""
        return [close_ups.servo_close_up(rig, pose, self.servo, self.angle_deg, self.keys)]

    def rehearsed(self, state: TrueState, wanted: Pose | None) -> tuple[Pose, list[CloseUp]]:
        """Return the arm as it is held, with this joint at its true angle, and the view of that."""
        pose = _held_in(state.rig, wanted or state.world.pose, self.servo, state.world.pose)
        return pose, self.close_ups(state.rig, pose)


@dataclass(frozen=True)
class JawsAtGap(Goal):
    """The jaws are jogged until they just touch a disk of this diameter."""

    gap_mm: float
    disk: int
    keys: JogKeys

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return by how many millimetres the jaws are wider than the wanted gap."""
        opening = JogAxis(Key.DOWN, Key.UP, "too wide", "too tight")
        return {opening: state.world.pose.grip_mm - self.gap_mm}

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return the view of the disk between the jaws."""
        return [close_ups.jaws_close_up(rig, pose, self.disk, self.keys)]

    def rehearsed(self, state: TrueState, wanted: Pose | None) -> tuple[Pose, list[CloseUp]]:
        """Return the arm as it is held, with the jaws at their true gap, and the view of that."""
        pose = _held_in(state.rig, wanted or state.world.pose, "gripper", state.world.pose)
        return pose, self.close_ups(state.rig, pose)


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


def _held_in(rig: Rig, held: Pose, servo: str, true_pose: Pose) -> Pose:
    """Return the pose in which a person holds the limp arm, but with one servo as it really is."""
    positions = _servo_positions(rig, held)
    if servo in positions:
        positions[servo] = _servo_positions(rig, true_pose)[servo]
    *angles_deg, grip_mm = positions.values()
    return Pose(*rig.arm.pose_deg(angles_deg), grip_mm)


def _servo_positions(rig: Rig, pose: Pose) -> dict[str, float]:
    """Return each joint's angle in degrees, and the gripper's gap in mm, by the servo's name."""
    joints = zip(rig.arm.joint_names, driven_deg(rig, pose).tolist(), strict=True)
    return dict(joints) | {"gripper": pose.grip_mm}
