"""One visitor's turn: the rules of play, challenge and race. It says what the arm should do."""

import math
import secrets
from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from hanoi_robot.planner import Arrangement, Move, count_moves, default_goal, solve
from hanoi_robot.vision.observation import Observation
from hanoi_robot.web.errors import ApiError, ApiErrorCode

COUNTDOWN_S = 3
MOVES_AHEAD = 3
"""How far the board may run ahead of the arm, however fast a child taps."""
Result = Literal["solved", "helped", "built", "rearranged", "unseen"]


class Mode(StrEnum):
    PLAY = "play"
    CHALLENGE = "challenge"
    RACE = "race"
    STACK = "stack"


class Phase(StrEnum):
    PREPARING = "preparing"
    STACKING = "stacking"
    LOOKING = "looking"
    COUNTDOWN = "countdown"
    PLAYING = "playing"
    FINISHING = "finishing"
    DONE = "done"


@dataclass(frozen=True)
class Timeouts:
    """How long the show waits for people who may have walked away."""

    pause_s: float = 60
    idle_s: float = 45
    result_s: float = 20
    turn_s: float = 600
    stack_s: float = 120


class Turn:
    """A game on the smallest disks. Larger ones are only a floor to it, and stay where they lie.

    Its time passes in `tick` alone, so a pause stops every clock of the game.
    """

    def __init__(
        self, number: int, mode: Mode, table: Arrangement, board: Arrangement, timeouts: Timeouts
    ) -> None:
        """`board` is the tower to start from, or for a challenge the arrangement to build."""
        self.number, self.mode, self.token = number, mode, secrets.token_urlsafe()
        self.board, self._floor = board, table.places[board.disks :]
        challenge = mode is Mode.CHALLENGE
        self.goal = board if challenge else default_goal(board)
        self.fewest = count_moves(table if challenge else board, self.goal)
        self.phase = Phase.FINISHING if challenge else Phase.PREPARING
        self.history: list[Move] = []
        self.orders: deque[Move] = deque()
        """The visitor's moves that the arm has yet to begin."""
        self.hint: Move | None = None
        self.hints, self.race_s = 0, 0.0
        self.robot_moves, self._table = 0, table
        """The arm's moves in a race, which stop counting with the visitor's clock."""
        self.winner: Literal["visitor", "robot"] | None = None
        self.result: Result | None = None
        self.problem: Observation | None = None
        """Why the camera turned down the latest Go."""
        self._timeouts, self._age_s, self._waited_s = timeouts, 0.0, 0.0

    def held_by(self, token: str | None) -> Self:
        """Take the token that the visitor's screen has chosen, if it has."""
        self.token = token or self.token
        return self

    @property
    def aim(self) -> Arrangement | None:
        """Where the arm should take the disks by itself, once it has no orders."""
        if self.result in ("rearranged", "unseen"):
            return None
        if self.phase is Phase.PREPARING:
            return self._on_table(self.board)
        racing = self.mode is Mode.RACE and self.phase is not Phase.COUNTDOWN
        return self._on_table(self.goal) if racing or self.phase is Phase.FINISHING else None

    @property
    def seconds_left(self) -> float | None:
        limits_s = {
            Phase.COUNTDOWN: COUNTDOWN_S - self._waited_s,
            Phase.PLAYING: min(self._idle_left_s, self._total_left_s),
            Phase.DONE: self._timeouts.result_s - self._waited_s,
        }
        return limits_s.get(self.phase)

    @property
    def out_of_time(self) -> bool:
        """Whether `seconds_left` runs to the limit of the whole turn, which no move puts off."""
        return self.phase is Phase.PLAYING and self._total_left_s <= self._idle_left_s

    @property
    def _idle_left_s(self) -> float:
        return self._timeouts.idle_s - self._waited_s

    @property
    def _total_left_s(self) -> float:
        """A visitor who has solved it sees the result, however far behind the arm is."""
        return math.inf if self.board == self.goal else self._timeouts.turn_s - self._age_s

    @property
    def over(self) -> bool:
        if self.phase in (Phase.PLAYING, Phase.STACKING, Phase.DONE):
            return (self.seconds_left or 0) <= 0
        return self._age_s >= self._timeouts.turn_s

    @property
    def can_move(self) -> bool:
        playing = self.phase is Phase.PLAYING and self.board != self.goal
        return playing and len(self.orders) < MOVES_AHEAD

    @property
    def hands_in(self) -> bool:
        """Whether hands may be at the disks, so that the servos must be off."""
        return False

    @property
    def can_go(self) -> bool:
        return False

    def go(self) -> None:
        """Start the robot on disks that were stacked by hand. No other turn takes that."""
        self._attend(False)

    def pause(self) -> None:
        """Be told that the show is paused."""

    def cut_short(self, why: Literal["rearranged", "unseen"]) -> None:
        """End a game that the table no longer follows. A result that was reached stands."""
        self.orders.clear()
        if self.phase is not Phase.DONE:
            self.result, self.winner = why, None
            self._enter(Phase.DONE)

    def tick(self, seconds: float, table: Arrangement, *, arm_idle: bool) -> None:
        """`table` is where the disks are now."""
        self._age_s += seconds
        self._waited_s += seconds
        settled = arm_idle and not self.orders
        home = settled and table == self._on_table(self.goal)
        racing = self.mode is Mode.RACE
        moved, self._table = table != self._table, table
        match self.phase:
            case Phase.PREPARING if settled and table == self.aim:
                self._enter(Phase.COUNTDOWN if racing else Phase.PLAYING)
            case Phase.COUNTDOWN if self._waited_s >= COUNTDOWN_S:
                self._enter(Phase.PLAYING)
            case Phase.PLAYING if racing:
                self.race_s += seconds
                self.robot_moves += moved
                self.winner = "robot" if home else None
            case Phase.PLAYING if home:
                self._end("solved")
            case Phase.PLAYING if not settled:
                self._waited_s = 0.0  # The visitor is waiting for the arm, not the other way.
            case Phase.FINISHING if home:
                self._end("helped" if self.mode is Mode.PLAY else "built")
        if self.phase is Phase.FINISHING and self.mode is Mode.PLAY and not self.orders:
            self.board = Arrangement(table.pegs, table.places[: self.board.disks])

    def move(self, source: str, target: str) -> Move:
        """Make a move on the board, or raise IllegalMoveError."""
        self._attend(self.can_move)
        move = self.board.move(source, target)
        self.history.append(move)
        self._make(move)
        return move

    def undo(self) -> None:
        self._attend(self.can_move)
        if not self.history:
            raise ApiError(ApiErrorCode.NOTHING_TO_UNDO, "No move has been made yet.")
        last = self.history.pop()
        self._make(Move(last.disk, last.target, last.source))

    def give_hint(self) -> None:
        self._attend(self.phase is Phase.PLAYING)
        if self.hint is None and self.board != self.goal:
            self.hint = next(solve(self.board, self.goal))
            self.hints += 1

    def finish(self) -> None:
        self._attend(self.phase is Phase.PLAYING and self.mode is Mode.PLAY)
        if self.board != self.goal:  # Else the visitor has solved it, and keeps the credit.
            self._enter(Phase.FINISHING)

    def _make(self, move: Move) -> None:
        self.board, self.hint = self.board.after(move), None
        if self.mode is Mode.PLAY:
            self.orders.append(move)
        elif self.board == self.goal:
            self.winner = self.winner or "visitor"
            self._end("solved")

    def _attend(self, allowed: bool) -> None:
        if not allowed:
            raise ApiError(ApiErrorCode.BUSY, f"That cannot be done now: the turn is {self.phase}.")
        self._waited_s = 0.0

    def _enter(self, phase: Phase) -> None:
        self.phase, self._waited_s, self.hint = phase, 0.0, None

    def _end(self, result: Result) -> None:
        self.board, self.result = self.goal, result
        self._enter(Phase.DONE)

    def _on_table(self, small: Arrangement) -> Arrangement:
        return Arrangement(small.pegs, small.places + self._floor)
