"""What an arm whose servos report can feel: a missed grip, and its own heat."""

import math
from collections import deque
from collections.abc import Callable, Generator
from statistics import median

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.observers import Observer, Sensor
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import held_disk_mm, pose_from_servos
from hanoi_robot.rig.solids import stations
from hanoi_robot.vision.observation import Doubt, Observation

HOT_C = 60.0
COOL_C = 50.0
"""The arm rests between these. An STS3215 switches itself off at 70."""
HEAT_READINGS = 25
"""Half a second of them. A motor warms over minutes, so a reading that jumps is a stray."""


class Feel(Sensor):
    """Follows the servos' feedback. It knows only of the disk in the jaws."""

    def __init__(self, rig: Rig, store: BeliefStore, judge: Observer) -> None:
        self.hot: str | None = None
        """Why the arm must rest, until it has cooled."""
        self._rig = rig
        self._store = store
        self._judge = judge
        self.begin()

    def begin(self) -> None:
        """Start afresh, as the arm is energised."""
        self._heats_c: deque[tuple[float, ...]] = deque(maxlen=HEAT_READINGS)
        self._mishap: Observation | None = None
        self._gap_mm = 0.0

    def take_in(self, feedback: Feedback, intended: Pose, carried: Move | None) -> None:
        """Take one tick's feedback."""
        self._gap_mm = pose_from_servos(self._rig, feedback.angles_deg).grip_mm
        self._take_in_heat(feedback.heat_c)
        if carried and self._mishap is None:
            self._mishap = self._grip_mishap(carried, intended)
            if self._mishap:  # The frames run on, and a crash must not leave them believed.
                self._store.record(f"felt disk {carried.disk} slip", known=False)

    def holds(self, disk: int, intended: Pose) -> bool:
        """Say whether the jaws squeeze, and something as wide as this disk keeps them apart."""
        grasp = self._rig.grasp(disk)
        squeezing = intended.grip_mm < grasp.closed.gap_mm + 0.01
        return squeezing and self._gap_mm > (grasp.holding_mm + grasp.closed.gap_mm) / 2

    def objection(self, belief: Belief) -> str | None:
        return self._judge.objection(belief)

    def glance(self, disks: int, within_s: float) -> Arrangement | None:
        return self._mishap.arrangement if self._mishap else self._store.belief.arrangement

    def watch(self, disks: int, give_up: Callable[[], bool]) -> Generator[None, None, Observation]:
        yield
        return self.take_mishap() or Observation(self._store.belief.arrangement)

    def take_mishap(self) -> Observation | None:
        felt, self._mishap = self._mishap, None
        return felt

    def _grip_mishap(self, move: Move, intended: Pose) -> Observation | None:
        """A disk that is lost on a peg slides down it. Anywhere else it is dropped."""
        rig, grasp = self._rig, self._rig.grasp(move.disk)
        if intended.grip_mm > grasp.closed.gap_mm + 0.01 or self.holds(move.disk, intended):
            return None
        x_mm, y_mm, z_mm = held_disk_mm(rig, intended, move.disk).tolist()
        source, target = (stations(rig)[name] for name in (move.source, move.target))
        if math.hypot(x_mm - source.x_mm, y_mm - source.y_mm) <= max(rig.guide.play_mm, 1):
            return Observation(self._store.belief.arrangement)
        if math.hypot(x_mm - target.x_mm, y_mm - target.y_mm) < 1 and z_mm < target.tip_mm:
            return None
        text = f"Disk {move.disk} slipped out of the jaws on its way to {move.target}. Find it."
        return Observation(None, Doubt.OFF_PEG, text, move.disk)

    def _take_in_heat(self, heat_c: tuple[float, ...]) -> None:
        if heat_c:
            self._heats_c.append(heat_c)
        if len(self._heats_c) < HEAT_READINGS:
            return
        steady_c = map(median, zip(*self._heats_c, strict=True))
        hottest_c, name = max(zip(steady_c, self._rig.servos, strict=True))
        if hottest_c >= HOT_C:
            self.hot = f"The {name} servo is over {HOT_C:g} °C. The arm rests until it has cooled."
        elif hottest_c <= COOL_C:
            self.hot = None
