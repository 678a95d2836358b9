"""A drift check or a recording that staff have asked for, from waking the arm to its outcome."""

from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import ArmState
from hanoi_robot.exhibit.schemas import ErrandStage, StaffAction
from hanoi_robot.exhibit.show_arm import ShowArm
from hanoi_robot.vision.observation import Observation


class DriftErrand:
    """Takes the arm from the show for one routine, even while the show waits or is closed."""

    problem: Observation | None = None
    """What the camera saw, if that kept the arm from waking."""
    _answer: ask.Answer | None = None
    _is_cancelled = False

    def __init__(self, action: StaffAction, routine: ask.Routine, arm: ShowArm) -> None:
        """Prepare the `routine` that staff asked for by `action`. Nothing moves until `advance`."""
        self.action = action
        self._routine = routine
        self._arm = arm

    @property
    def stage(self) -> ErrandStage:
        """Whether it is still under way, or else how it ended."""
        if self._is_cancelled:
            return ErrandStage.CANCELLED
        if self.problem:
            return ErrandStage.CANNOT_SEE
        if self._answer is None or not self._answer.done():
            return ErrandStage.RUNNING
        error = self._answer.exception()
        if isinstance(error, ask.WithdrawnError):
            return ErrandStage.CANCELLED
        return ErrandStage.FAILED if error else ErrandStage.DONE

    def advance(self) -> None:
        """Wake the arm, or let it finish its moves, and then start the routine. Call each tick."""
        arm = self._arm
        if self._answer or arm.is_parking:
            return
        if not arm.scene.energised:
            arm.wake()
            # It gets one look, or the arm would start long after staff expect it to.
            self.problem = arm.failed_look
        elif arm.scene.state is ArmState.IDLE and not arm.queue:
            self._answer = arm.post(self._routine)

    def cancel(self) -> None:
        """End the errand, if it is still under way. An arm that has set out goes back to rest."""
        if self.stage is not ErrandStage.RUNNING:
            return
        self._is_cancelled = True
        self._arm.cancel_waking()
        if self._answer:
            self._arm.post(ask.Cancel())
