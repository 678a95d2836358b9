"""The observer of an arm whose servos report: the gap between its jaws shows a lost disk."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.observers.observer import Observer, Sensor
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import held_disk_mm, pose_from_servos
from hanoi_robot.rig.solids import stations
from hanoi_robot.vision.observation import Doubt, Observation

SAME_GAP_MM = 0.01
"""Two intended jaw gaps that differ by less than this are the same."""
ON_AXIS_MM = 1.0
"""A disk whose centre is this near a peg's axis is centred on it."""


def is_squeezing(rig: Rig, disk: int, intended: Pose) -> bool:
    """Return whether the jaws are commanded fully closed on this disk."""
    return intended.grip_mm < rig.grasp(disk).closed.gap_mm + SAME_GAP_MM


def holds_disk(rig: Rig, disk: int, intended: Pose, feedback: Feedback) -> bool:
    """Return whether the jaws squeeze, and something as wide as this disk keeps them apart."""
    grasp = rig.grasp(disk)
    gap_mm = pose_from_servos(rig, feedback.angles_deg).grip_mm
    half_squeezed_mm = (grasp.holding_mm + grasp.closed.gap_mm) / 2
    return is_squeezing(rig, disk, intended) and gap_mm > half_squeezed_mm


@dataclass
class FeedbackMonitor(Sensor):
    """Notices a missed grip or a dropped disk. It knows only about the disk in the jaws."""

    rig: Rig
    store: BeliefStore
    judge: Observer
    """Checks the other disks, if the arm is simulated."""
    _mishap: Observation | None = None

    def take_feedback(self, feedback: Feedback, intended: Pose, carried: Move | None) -> None:
        """Note a mishap, and journal it at once, if the jaws have closed on no disk."""
        if self._mishap or carried is None or not is_squeezing(self.rig, carried.disk, intended):
            return
        if not holds_disk(self.rig, carried.disk, intended, feedback):
            self._mishap = self._where_it_fell(carried, intended)
        if self._mishap:  # The queued frames still run, and a crash must not leave them believed.
            self.store.record(f"felt disk {carried.disk} slip", known=False)

    def glance(self, believed: Arrangement, max_age_s: float) -> Arrangement | None:
        """Return the believed arrangement, or after a slip the one that the slip left, if known."""
        return self._mishap.arrangement if self._mishap else believed

    def after_glance(self, belief: Belief) -> str | None:
        """Return how a simulator's stacks differ from the belief. On a real arm, return None."""
        return self.judge.after_landing(belief)

    def watch(self, disks: int, give_up: Callable[[], bool]) -> Steps[Observation]:
        """Wait one tick, then return the slip that was noticed, or else the believed disks."""
        yield
        return self.take_mishap() or Observation(self.store.belief.arrangement)

    def take_mishap(self) -> Observation | None:
        """Return the slip that has been noticed, if any, and forget it."""
        mishap = self._mishap
        self._mishap = None
        return mishap

    def end_session(self) -> None:
        """Forget the move in hand and any slip, because the controller has let go of the arm."""
        super().end_session()
        self._mishap = None

    def _where_it_fell(self, move: Move, intended: Pose) -> Observation | None:
        """Return the result of losing a move's disk at this pose, or None if it is on its target.

        A disk that is lost on a peg slides down it. Anywhere else it is dropped.
        """
        x_mm, y_mm, z_mm = held_disk_mm(self.rig, intended, move.disk).tolist()
        source = stations(self.rig)[move.source]
        target = stations(self.rig)[move.target]
        from_source_mm = math.hypot(x_mm - source.x_mm, y_mm - source.y_mm)
        if from_source_mm <= max(self.rig.guide.play_mm, ON_AXIS_MM):
            return Observation(self.store.belief.arrangement)
        if math.hypot(x_mm - target.x_mm, y_mm - target.y_mm) < ON_AXIS_MM and z_mm < target.tip_mm:
            return None
        text = (
            f"Disk {move.disk} slipped out of the jaws on its way to {move.target}. Find it, and "
            "put it on a peg."
        )
        return Observation(None, Doubt.OFF_PEG, text, move.disk)
