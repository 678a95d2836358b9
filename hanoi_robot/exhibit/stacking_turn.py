"""The supervised mode: a visitor stacks the real disks, and the robot solves from there."""

from hanoi_robot.control import requests as ask
from hanoi_robot.exhibit.camera_arm import CameraArm
from hanoi_robot.exhibit.turn import COUNTDOWN_S, Timeouts, Turn, TurnMode, TurnPhase
from hanoi_robot.planner import Arrangement, count_moves, default_goal
from hanoi_robot.vision.observation import Doubt, Observation

GO_AFTER_S = 1.0
"""Go is refused for this long after it appears, so that no second tap lands on it."""
LOOK_PATIENCE_S = 1.5
"""The camera gets no longer, or the arm would start well after anybody expects it."""


class StackingTurn(Turn):
    """Park, invite hands, and after Go: look, count down, look again, energise and solve.

    Whatever goes wrong between Go and energising leads back to `STACKING`, and needs another Go.
    """

    def __init__(self, number: int, arm: CameraArm, timeouts: Timeouts) -> None:
        """Begin a stacking turn, which first waits for the arm to park and switch off."""
        table = arm.planned_arrangement
        super().__init__(number, TurnMode.STACK, table, table, timeouts)
        self._arm = arm
        self._look: ask.Answer | None = None
        self._invited_s = 0.0
        """The turn's age when it last invited hands."""

    @property
    def hands_in(self) -> bool:
        """Whether hands may be at the real disks: from the start until the arm begins to solve."""
        return self.phase is not TurnPhase.FINISHING and self.result in (None, "unseen")

    @property
    def can_go(self) -> bool:
        """Whether the visitor may press Go: while stacking, except in its first moment."""
        return self.phase is TurnPhase.STACKING and self._age_s - self._invited_s >= GO_AFTER_S

    def go(self) -> None:
        """Take the visitor's word that the disks are stacked, and have the camera look."""
        self._accept_action(allowed=self.can_go)
        self.problem = None
        self._look = self._arm.look(LOOK_PATIENCE_S)
        self._enter(TurnPhase.LOOKING)

    def on_pause(self) -> None:
        """Withdraw a Go: a pause lapses by itself, and that must not start the arm."""
        if self.phase in (TurnPhase.LOOKING, TurnPhase.COUNTDOWN):
            self._invite_hands(None)

    def _advance(self, seconds: float, table: Arrangement, *, caught_up: bool) -> None:
        """Invite hands once the servos are off, and look at the table before the arm starts."""
        if self.phase in (TurnPhase.FINISHING, TurnPhase.DONE):
            super()._advance(seconds, table, caught_up=caught_up)
        elif self.phase is TurnPhase.PREPARING and self._arm.is_off:
            self._invite_hands(None)
        elif self._look and self._look.done():
            self._after_look(self._look.exception(), table)
        elif self.phase is TurnPhase.COUNTDOWN and self._idle_s >= COUNTDOWN_S:
            self._look = self._look or self._arm.look(LOOK_PATIENCE_S)

    def _after_look(self, error: BaseException | None, table: Arrangement) -> None:
        """Count down after a good first look, and energise after a second look that agrees.

        After any other outcome, go back to stacking.
        """
        self._look = None
        if isinstance(error, ask.CannotSeeError):
            self._invite_hands(error.observation)
        elif error:
            self._invite_hands(Observation(None, Doubt.NO_PICTURE))
        elif self.phase is TurnPhase.LOOKING:
            self.board = table
            self.goal = default_goal(table)
            self.fewest_moves = count_moves(table, self.goal)
            self._enter(TurnPhase.COUNTDOWN)
        elif table != self.board:  # Only a hand can have done that.
            self._invite_hands(Observation(None, Doubt.HIDDEN, intruder=True))
        else:
            self._arm.energise()
            self._age_s = 0.0
            self._enter(TurnPhase.FINISHING)

    def _invite_hands(self, problem: Observation | None) -> None:
        """Let the visitor stack the disks. `problem` is why the last Go failed, if it did."""
        self._arm.mark_disks_unknown()
        self.problem = problem
        self._look = None
        self._invited_s = self._age_s
        self._enter(TurnPhase.STACKING)
