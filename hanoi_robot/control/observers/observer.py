"""The `Observer` interface. Every move passes through the same calls, whatever the observer.

During the reach come `glance` and then `after_glance`, at the grip `expect`, and once the disk is
down `after_landing`. If a glance disagrees with the belief, the arm parks and `watch` decides.
"""

import math
from collections.abc import Callable

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.events import ActiveMove
from hanoi_robot.control.requests import RefusedError
from hanoi_robot.control.retries import RetryTally
from hanoi_robot.control.scene import CameraStatus
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose
from hanoi_robot.simulator.world import SURVIVABLE, Simulator
from hanoi_robot.vision.observation import Doubt, Observation

NO_CAMERA = (
    "There is no camera to look with. Teach one with `hanoi-robot camera teach`, or give a "
    "simulator the camera `sim`."
)


class Observer:
    """Says where the disks are. This base class has no sensor, and trusts every move."""

    unseen_move: ActiveMove | None = None
    """The latest move, from its grip until the observer has seen its result."""
    lead_frames: float = math.inf
    """A glance may release a grip once no more than this many frames remain before it."""

    def require_camera(self) -> None:
        """Raise RefusedError unless this observer can look at the whole table."""
        raise RefusedError(NO_CAMERA)

    def follow(self, pose: Pose) -> None:
        """Take note of the arm's intended pose. This is called every tick, even while it is off."""

    def expose(self) -> None:
        """Have a simulated camera take its picture, if there is one. This ends every tick."""

    def take_feedback(self, feedback: Feedback, intended: Pose, carried: Move | None) -> None:
        """Take one tick's servo readings. `carried` is the move whose disk should be held."""

    def glance(self, believed: Arrangement, max_age_s: float) -> Arrangement | None:
        """Return where the disks were seen in the last `max_age_s` seconds, or None if unsure.

        It is called every tick while the empty hand reaches for a disk.
        """
        return believed

    def after_glance(self, belief: Belief) -> str | None:
        """Take note that a glance agreed. Return a sentence about any misplaced disk, or None."""
        return None

    def expect(self, move: ActiveMove) -> None:
        """Take note that a move's grip has been queued. A sensor must now see its result."""

    def after_landing(self, belief: Belief) -> str | None:
        """Take note that a disk is down. Return a sentence about any misplaced disk, or None."""
        return None

    def watch(self, disks: int, give_up: Callable[[], bool]) -> Steps[Observation]:
        """Watch the table while the arm is parked, and return the first conclusive observation.

        That is an arrangement, or a disk that a person must put right. Once `give_up` returns
        True, return an observation that says what prevented both.
        """
        yield
        return Observation(None, Doubt.NO_PICTURE, NO_CAMERA)

    def take_mishap(self) -> Observation | None:
        """Return and forget any mishap that was noticed during the latest move, or else None."""
        return None

    def keep_picture(self) -> str:
        """Store the latest picture, and return a sentence with its path, or "" if there is none."""
        return ""

    def status(self, retries: RetryTally) -> CameraStatus | None:
        """Return what a scene shows about the camera, or None if there is no camera."""
        return None

    def take_over_from(self, simulator: Simulator) -> None:
        """Stop a simulator from reporting the mishaps that this observer should notice itself."""

    def end_session(self) -> None:
        """Forget the move in hand, because the controller has let go of the arm."""
        self.unseen_move = None

    def close(self) -> None:
        """Release any device and thread."""


class Sensor(Observer):
    """An observer that checks the result of each move, so that the arm can mend a mistake."""

    lead_frames = 5  # It looks for as long as it can, but a serial link needs these to keep up.

    def expect(self, move: ActiveMove) -> None:
        """Remember a move whose grip has been queued, until its result has been seen."""
        self.unseen_move = move

    def take_over_from(self, simulator: Simulator) -> None:
        """Have a simulator carry on past missed grips and drops, for the sensor to notice."""
        simulator.overlook(SURVIVABLE)


def has_disk_amiss(seen: Observation) -> bool:
    """Return whether an observation says that a disk is missing, misplaced or the wrong one."""
    return seen.reason is not None and seen.reason.about_a_disk
