"""The operator for `--auto`: it looks at a simulated arm, misjudges a little, and presses keys."""

import math
import random
from collections import Counter

from hanoi_robot.errors import MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.world import Simulator
from hanoi_robot.workshop.calibration.questions import JogAxis, JogStep, Key, Question, TrueState

EYE_MM = 1.0
"""How far off an eye may judge a mark, on each axis."""
HAND_MM = 1.5
"""How far off a person may hold a limp arm on a mark, on each axis."""
STRAIGHTEDGE_MM = 50.0
"""A joint's angle is judged over this length, which makes 1 mm a little over a degree."""
UNNOTICED = {"mm": 0.5, "deg": 1.0}
"""The error that a person would let pass, in each unit."""
MOST_KEYS = 150
"""A jog that takes more keys than this is given up."""


class SimulatedView:
    """What somebody who stood by a simulated arm would see, and do to it by hand."""

    def __init__(self, built: Rig, simulator: Simulator, seed: int = 0) -> None:
        """`built` is the rig that the simulator was made from. Only its shapes are read."""
        self._built = built
        self._simulator = simulator
        self._last_pose = simulator.world().pose
        self._chance = random.Random(f"hand {seed}")

    def attend_to(self, question: Question) -> TrueState:
        """Look at the simulated arm, then move it by hand if the question asks for that.

        Return what was seen. Call this at every question, since some ask what moved since the last.
        """
        state = TrueState(self._built, self._simulator.world(), self._last_pose)
        self._last_pose = state.world.pose
        if pose := question.goal.pose_by_hand(
            state, lambda: self._chance.uniform(-HAND_MM, HAND_MM)
        ):
            self._simulator.place_arm(pose)
        return state

    def describe(self, question: Question) -> str:
        """Return, in words, what a person would see of the simulated arm at this question."""
        state = self.attend_to(question)
        if answer := question.goal.true_answer(state):
            return {Key.YES: "yes", Key.NO: "no", Key.CANNOT: "nothing moved"}[answer]
        if question.step is None:
            return ""
        noticed = [
            f"{abs(error):.1f} {question.step.unit} "
            f"{axis.too_much if error > 0 else axis.too_little}"
            for axis, error in question.goal.errors(state).items()
            if abs(error) > UNNOTICED[question.step.unit]
        ]
        return ", ".join(noticed) or "it looks right"


class SimulatedOperator:
    """An `Operator` who misjudges each axis of a jog by up to `error_mm`, the same at each look."""

    def __init__(self, view: SimulatedView, seed: int = 0, error_mm: float = EYE_MM) -> None:
        self._view = view
        self._most_misjudged = {"mm": error_mm, "deg": math.degrees(error_mm / STRAIGHTEDGE_MM)}
        self._chance = random.Random(f"eye {seed}")  # Not the numbers that the arm was drawn from.
        # These three describe the jog that is under way.
        self._misjudged: dict[JogAxis, float] = {}
        self._pressed: list[tuple[Key, bool]] = []
        """Each key, and whether it was pressed at the finest step."""
        self._blocked: set[Key] = set()

    def tell(self, news: str) -> None:
        """Note that the last key is blocked: in a jog, the only news is of a refused move."""
        if self._pressed:
            self._blocked.add(self._pressed[-1][0])

    def ask(self, question: Question) -> Key:
        """Answer from the simulated arm. Raise MachineError if a jog never gets to its goal."""
        state = self._view.attend_to(question)
        if answer := question.goal.true_answer(state):
            return answer
        if question.step is None:  # It declines real work, such as refitting a horn.
            return Key.ENTER if Key.ENTER in question.keys else Key.NO
        if not self._pressed or self._pressed[-1][0] not in self._blocked:
            self._blocked.clear()  # The arm has moved, so every way is worth trying again.
        key = self._next_key(question.goal.errors(state), question.step)
        self._pressed.append((key, question.step.finest))
        if len(self._pressed) > MOST_KEYS:
            raise MachineError(
                f"The simulated operator gave up on this prompt after {MOST_KEYS} keys: "
                f"{question.text} Run it without --auto to see what is wrong."
            )
        if key in (Key.ENTER, Key.CANNOT):
            self._misjudged.clear()
            self._pressed.clear()
        return key

    def _next_key(self, errors: dict[JogAxis, float], step: JogStep) -> Key:
        """Return the key that mends the first visible error, or that refines or ends the jog."""
        if not self._misjudged:
            most = self._most_misjudged[step.unit]
            self._misjudged = {axis: self._chance.uniform(-most, most) for axis in errors}
        seen = {axis: error + self._misjudged.get(axis, 0.0) for axis, error in errors.items()}
        wanted = [
            axis.less if error > 0 else axis.more
            for axis, error in seen.items()
            if abs(error) > self._tolerance(axis, step)
        ]
        if free := [key for key in wanted if key not in self._blocked]:
            return free[0]
        if not step.finest:
            return Key.FINER
        return Key.CANNOT if wanted else Key.ENTER

    def _tolerance(self, axis: JogAxis, step: JogStep) -> float:
        """Return the error on an axis that is not worth another key at this step.

        A coarse step must not overshoot. Each time that it goes to and fro, it settles for less.
        """
        presses = Counter(key for key, finest in self._pressed if finest == step.finest)
        to_and_fro = min(presses[axis.less], presses[axis.more])
        return step.size * ((0.6 if step.finest else 1.0) + 0.4 * to_and_fro)
