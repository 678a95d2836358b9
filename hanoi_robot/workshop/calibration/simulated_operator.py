"""Who answers for `--auto`: it looks at a simulated arm, misjudges a little, and presses keys."""

import math
import random
from collections import Counter

from hanoi_robot.errors import MachineError
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg, pose_at, rest_pose, spot_of
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.world import Simulator, World
from hanoi_robot.workshop.calibration import marks
from hanoi_robot.workshop.calibration.questions import (
    Aim,
    Align,
    Direction,
    Guide,
    Holds,
    Jog,
    Key,
    Pinch,
    Question,
    Refit,
    Trial,
)

EYE_MM, HAND_MM = 1.0, 1.5
"""How far off an eye judges a mark, and a person's hand holds the arm's on one, on each axis."""
STRAIGHTEDGE_MM = 50.0
"""A joint's angle is judged over this length, which makes 1 mm a little over a degree."""
MOST_KEYS = 150
GIVEN_WAY_DEG = 8.0
"""A joint that hangs this far below where it was sent is plainly not holding."""
STILL_DEG = 1.0
Error = tuple[float, Key, Key]
"""How far off something is, the key that lessens that, and the key that adds to it."""
_TOO = {
    Key.LEFT: "too far right",
    Key.RIGHT: "too far left",
    Key.IN: "too far out",
    Key.OUT: "too far in",
    Key.DOWN: "too high",
    Key.UP: "too low",
    Key.NOSE_DOWN: "nose up",
    Key.NOSE_UP: "nose down",
}


class SimulatedView:
    """What somebody who stood by a simulated arm would see. It knows nothing of the servos."""

    def __init__(self, built: Rig, simulator: Simulator, seed: int = 0) -> None:
        """`built` is the rig that the simulator was made from. Its servos' figures go unread."""
        self._shapes, self._simulator = built, simulator
        self._before, self._chance = simulator.world().pose, random.Random(f"hand {seed}")

    def errors(self, question: Jog) -> list[Error]:
        """Return what is still wrong, in the question's unit and in the order to mend it."""
        pose = self._simulator.world().pose
        if isinstance(question, Pinch):
            return [(pose.grip_mm - question.diameter_mm, Key.DOWN, Key.UP)]
        if isinstance(question, Align):
            angles_deg = self._angles(pose)
            if question.servo not in angles_deg:
                return []  # No simulator has a joint for a held servo.
            return [(angles_deg[question.servo] - question.angle_deg, Key.DOWN, Key.UP)]
        assert isinstance(question, Aim)
        wanted = marks.spot(self._shapes, question.mark, question.depth_mm)
        hand = spot_of(self._shapes, pose)
        tilt_mm = self._shapes.arm.hand_mm * math.radians(self._shapes.arm.tilt_deg(pose))
        return [
            *[(tilt_mm, Key.NOSE_DOWN, Key.NOSE_UP)] * question.mark.level,
            (math.radians(hand.angle_deg - wanted.angle_deg) * hand.radius_mm, Key.LEFT, Key.RIGHT),
            *[(hand.radius_mm - wanted.radius_mm, Key.IN, Key.OUT)] * self._shapes.arm.reaches,
            (hand.height_mm - wanted.height_mm, Key.DOWN, Key.UP),
        ]

    def verdict(self, question: Question) -> Key | None:
        """Return the true answer to a question of yes or no. Call it at every question."""
        world = self._simulator.world()
        before, self._before = self._before, world.pose
        if isinstance(question, Guide):
            self._simulator.guide(self._guided(question, world))
        if isinstance(question, Trial):
            return Key.YES if world.stacks == question.arrangement.to_dict() else Key.NO
        if isinstance(question, Holds):
            now = self._angles(world.pose)
            drops = [angle_deg - now[name] for name, angle_deg in question.angles_deg.items()]
            return Key.YES if max(drops) < GIVEN_WAY_DEG else Key.NO
        if isinstance(question, Direction):
            turn = self._angles(world.pose)[question.servo] - self._angles(before)[question.servo]
            return Key.CANNOT if abs(turn) < STILL_DEG else Key.YES if turn > 0 else Key.NO
        return None

    def describe(self, question: Question) -> str:
        """Put into words what a person who rehearses would see."""
        if verdict := self.verdict(question):
            return {Key.YES: "yes", Key.NO: "no", Key.CANNOT: "nothing moved"}[verdict]
        if not isinstance(question, Jog):
            return ""
        errors = [error for error in self.errors(question) if abs(error[0]) > _near(question)]
        return ", ".join(_worded(question, *error) for error in errors) or "it looks right"

    def _guided(self, question: Guide, world: World) -> Pose:
        """Return the pose in which a slightly unsteady person would hold the arm."""
        rig = self._shapes
        gap_mm = world.pose.grip_mm
        if question.gap_mm is not None:
            gap_mm = question.gap_mm + self._shake_mm() / 3  # It is a touch.
        if question.to_rest:
            pose = rest_pose(rig)
        elif question.mark:
            pose = self._closed_on(marks.spot(rig, question.mark), question.gap_mm or gap_mm)
        elif question.disk:
            x_mm, y_mm, z_mm = world.disks[question.disk - 1]
            pose = self._closed_on(Spot.at(x_mm, y_mm, z_mm + rig.grip_height_mm), gap_mm)
        else:
            pose = world.pose
        return pose.with_grip(gap_mm)

    def _closed_on(self, place: Spot, width_mm: float) -> Pose:
        rig = self._shapes
        angle_deg, radius_mm, height_mm = rig.gripper.neutral_spot(place, width_mm)
        spot = Spot(
            angle_deg + math.degrees(self._shake_mm() / radius_mm),
            radius_mm + self._shake_mm(),
            height_mm + self._shake_mm(),
        )
        tilt_deg = math.degrees(self._shake_mm() / rig.arm.hand_mm)
        return pose_at(rig, spot, rig.gripper.neutral_mm, tilt_deg)

    def _shake_mm(self) -> float:
        return self._chance.uniform(-HAND_MM, HAND_MM)

    def _angles(self, pose: Pose) -> dict[str, float]:
        joints = zip(self._shapes.arm.joint_names, driven_deg(self._shapes, pose), strict=True)
        return {name: float(angle) for name, angle in joints} | {"gripper": pose.grip_mm}


class SimulatedOperator:
    """It misjudges each axis of each mark by up to `error_mm`, and by the same at every look."""

    def __init__(self, view: SimulatedView, seed: int = 0, error_mm: float = EYE_MM) -> None:
        self._view, self._error_mm = view, error_mm
        self._chance = random.Random(f"eye {seed}")  # Not the numbers that the arm was drawn from.
        self._misjudged: list[float] = []
        self._pressed: Counter[Key] = Counter()
        self._fine: Counter[Key] = Counter()
        self._last: Key | None = None
        self._blocked: set[Key] = set()

    def tell(self, news: str) -> None:
        if self._last:  # In mid-jog, the only news is that the arm goes no further that way.
            self._blocked.add(self._last)

    def ask(self, question: Question) -> Key:
        if verdict := self._view.verdict(question):
            return verdict
        if not isinstance(question, Jog):
            return Key.NO if isinstance(question, Refit) else Key.ENTER  # It has no screwdriver.
        if self._last not in self._blocked:
            self._blocked = set()
        self._last = key = self._jog(question)
        self._pressed[key] += 1
        self._fine[key] += question.finest
        if self._pressed.total() > MOST_KEYS:
            raise MachineError(f"The simulated eye could not do this: {question.text}")
        if key in (Key.ENTER, Key.CANNOT):
            self._misjudged, self._pressed, self._fine, self._last = [], Counter(), Counter(), None
        return key

    def _jog(self, question: Jog) -> Key:
        errors = self._view.errors(question)
        if not self._misjudged:
            most = self._error_mm
            if isinstance(question, Align):
                most = math.degrees(most / STRAIGHTEDGE_MM)
            self._misjudged = [self._chance.uniform(-most, most) for _ in errors]
        wanted = [
            lessen if error + misjudged > 0 else add
            for (error, lessen, add), misjudged in zip(errors, self._misjudged, strict=True)
            if abs(error + misjudged) > self._good_enough(question, lessen, add)
        ]
        if free := [key for key in wanted if key not in self._blocked]:
            return free[0]
        if not question.finest:
            return Key.FINER
        return Key.CANNOT if wanted else Key.ENTER

    def _good_enough(self, question: Jog, one: Key, other: Key) -> float:
        """A coarse step must not overshoot. After going to and fro, settle for less."""
        tried = self._fine if question.finest else self._pressed
        to_and_fro = min(tried[one], tried[other])
        return question.step * ((0.6 if question.finest else 1.0) + 0.4 * to_and_fro)


def _near(question: Jog) -> float:
    """Return the error that a person would let pass."""
    return 1.0 if isinstance(question, Align) else 0.5


def _worded(question: Jog, error: float, lessen: Key, add: Key) -> str:
    key = lessen if error > 0 else add
    wrong = _TOO[key]
    if isinstance(question, Pinch):
        wrong = "too wide" if error > 0 else "too tight"
    elif isinstance(question, Align) and question.servo == "base":
        wrong = "too far anticlockwise" if error > 0 else "too far clockwise"
    return f"{abs(error):.1f} {question.UNIT} {wrong}"
