"""The supervised mode: a visitor stacks the real disks, and the robot solves from there."""

from hanoi_robot.control import requests as ask
from hanoi_robot.exhibit.arm import ShowArm
from hanoi_robot.exhibit.turn import COUNTDOWN_S, Mode, Phase, Timeouts, Turn
from hanoi_robot.planner import Arrangement, count_moves, default_goal
from hanoi_robot.vision.observation import Doubt, Observation

GO_AFTER_S = 1.0
"""Go is refused for this long after it appears, so that no second tap lands on it."""
PATIENCE_S = 1.5
"""The camera gets no longer, or the arm would start well after anybody expects it."""


class StackingTurn(Turn):
    """Park, invite hands, and after Go: look, count down, look again, energise and solve.

    Whatever goes wrong between Go and energising leads back to `STACKING`, and needs another Go.
    """

    def __init__(self, number: int, arm: ShowArm, timeouts: Timeouts) -> None:
        super().__init__(number, Mode.STACK, arm.ahead, arm.ahead, timeouts)
        self._arm = arm
        self._answer: ask.Answer | None = None

    @property
    def hands_in(self) -> bool:
        return self.phase is not Phase.FINISHING and self.result in (None, "unseen")

    @property
    def can_go(self) -> bool:
        return self.phase is Phase.STACKING and self._waited_s >= GO_AFTER_S

    @property
    def seconds_left(self) -> float | None:
        if self.phase is Phase.STACKING:
            return min(self._timeouts.stack_s - self._waited_s, self._timeouts.turn_s - self._age_s)
        return super().seconds_left

    def go(self) -> None:
        self._attend(self.can_go)
        self.problem, self._answer = None, self._arm.look(PATIENCE_S)
        self._enter(Phase.LOOKING)

    def pause(self) -> None:
        """Withdraw a Go: a pause lapses by itself, and that must not start the arm."""
        if self.phase in (Phase.LOOKING, Phase.COUNTDOWN):
            self._invite(None)

    def tick(self, seconds: float, table: Arrangement, *, arm_idle: bool) -> None:
        if self.phase in (Phase.FINISHING, Phase.DONE):
            return super().tick(seconds, table, arm_idle=arm_idle)
        self._age_s += seconds
        self._waited_s += seconds
        if self.phase is Phase.PREPARING and self._arm.off:
            self._invite(None)
        elif self._answer and self._answer.done():
            self._heed(self._answer.exception(), table)
        elif self.phase is Phase.COUNTDOWN and self._waited_s >= COUNTDOWN_S:
            self._answer = self._answer or self._arm.look(PATIENCE_S)
        return None

    def _heed(self, error: BaseException | None, table: Arrangement) -> None:
        self._answer = None
        if isinstance(error, ask.CannotSeeError):
            self._invite(error.observation)
        elif error:
            self._invite(Observation(None, Doubt.NO_PICTURE))
        elif self.phase is Phase.LOOKING:
            self.board, self.goal = table, default_goal(table)
            self.fewest = count_moves(table, self.goal)
            self._enter(Phase.COUNTDOWN)
        elif table != self.board:  # Only a hand can have done that.
            self._invite(Observation(None, Doubt.HIDDEN, intruder=True))
        else:
            self._arm.energise()
            self._age_s = 0.0
            self._enter(Phase.FINISHING)

    def _invite(self, problem: Observation | None) -> None:
        self._arm.doubt_the_disks()
        self.problem, self._answer = problem, None
        self._enter(Phase.STACKING)
