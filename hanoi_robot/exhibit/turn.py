"""One visitor's turn: the rules of play, challenge and race, and what each asks of the arm."""

import math
import secrets
from collections import deque
from enum import StrEnum
from typing import Literal, NamedTuple

from hanoi_robot.planner import Arrangement, Move, count_moves, default_goal, solve
from hanoi_robot.vision.observation import Observation
from hanoi_robot.web.errors import ApiError, ApiErrorCode

COUNTDOWN_S = 3
MAX_MOVES_AHEAD = 40
"""How far the board on the screen may run ahead of the arm: over a whole game of five disks.

It is bounded because a solved game has no time limit, and keeps the arm until that has caught up.
"""
TurnResult = Literal["solved", "helped", "built", "rearranged", "unseen"]


class TurnMode(StrEnum):
    """The kinds of turn that a visitor can take."""

    PLAY = "play"
    CHALLENGE = "challenge"
    RACE = "race"
    STACK = "stack"


class TurnPhase(StrEnum):
    """The stages of a turn, in order. No mode passes through all of them."""

    PREPARING = "preparing"
    STACKING = "stacking"
    LOOKING = "looking"
    COUNTDOWN = "countdown"
    PLAYING = "playing"
    FINISHING = "finishing"
    DONE = "done"


class Timeouts(NamedTuple):
    """How long the show waits for people who may have walked away."""

    pause_s: float = 60
    idle_s: float = 45
    result_s: float = 20
    turn_s: float = 600
    stack_s: float = 120


class Turn:
    """A game with the smallest disks. Any larger ones stay where they lie, beneath the game.

    Its time passes in `tick` alone, so a pause stops every clock of the game.
    """

    hint: Move | None = None
    hints_taken = 0
    race_s = 0.0
    robot_moves = 0
    """The arm's moves in a race, which stop counting with the visitor's clock."""
    winner: Literal["visitor", "robot"] | None = None
    result: TurnResult | None = None
    problem: Observation | None = None
    """Why the camera turned down the latest Go."""
    _age_s = 0.0
    _idle_s = 0.0
    """The time since the phase began, or since the visitor last acted."""

    def __init__(
        self,
        number: int,
        mode: TurnMode,
        table: Arrangement,
        board: Arrangement,
        timeouts: Timeouts,
    ) -> None:
        """Begin a turn with the real disks at `table`.

        `board` is the tower to start from, or for a challenge the arrangement to build.
        """
        self.number = number
        self.mode = mode
        self.token = secrets.token_urlsafe()
        self.board = board
        is_challenge = mode is TurnMode.CHALLENGE
        self.goal = board if is_challenge else default_goal(board)
        self.fewest_moves = count_moves(table if is_challenge else board, self.goal)
        self.phase = TurnPhase.PREPARING
        self.history: list[Move] = []
        self.pending_moves: deque[Move] = deque()
        """The visitor's moves that the arm has yet to begin."""
        self._larger_disk_pegs = table.places[board.disks :]
        self._last_table = table
        self._timeouts = timeouts

    @property
    def arm_goal(self) -> Arrangement | None:
        """Where the arm should take the disks by itself, or None if it should only follow."""
        if self.result in ("rearranged", "unseen") or self.wants_arm_to_halt:
            return None
        if self.phase is TurnPhase.PREPARING:
            return self._with_larger_disks(self.board)
        is_racing = self.mode is TurnMode.RACE and self.phase is not TurnPhase.COUNTDOWN
        solves_alone = is_racing or self.phase is TurnPhase.FINISHING
        return self._with_larger_disks(self.goal) if solves_alone else None

    @property
    def wants_arm_to_halt(self) -> bool:
        """Whether the arm should grip nothing more. A challenge counts from where that ends."""
        return self.mode is TurnMode.CHALLENGE and self.phase is TurnPhase.PREPARING

    @property
    def seconds_left(self) -> float | None:
        """The time until the present phase ends by itself, or None if it has no limit."""
        return {
            TurnPhase.STACKING: min(
                self._timeouts.stack_s - self._idle_s, self._timeouts.turn_s - self._age_s
            ),
            TurnPhase.COUNTDOWN: COUNTDOWN_S - self._idle_s,
            TurnPhase.PLAYING: min(self._timeouts.idle_s - self._idle_s, self._turn_left_s),
            TurnPhase.DONE: self._timeouts.result_s - self._idle_s,
        }.get(self.phase)

    @property
    def out_of_time(self) -> bool:
        """Whether `seconds_left` runs to the limit of the whole turn, which no move puts off."""
        return self.phase is TurnPhase.PLAYING and self.seconds_left == self._turn_left_s

    @property
    def _turn_left_s(self) -> float:
        """The time until the whole turn's limit. A visitor who has solved the board has none."""
        return math.inf if self.board == self.goal else self._timeouts.turn_s - self._age_s

    @property
    def expired(self) -> bool:
        """Whether the turn has run out of time, or its result has been shown for long enough."""
        if self.phase in (TurnPhase.PLAYING, TurnPhase.STACKING, TurnPhase.DONE):
            return (self.seconds_left or 0) <= 0
        return self._age_s >= self._timeouts.turn_s

    @property
    def can_move(self) -> bool:
        """Whether the visitor may move now: the game is on, and the arm is not too far behind."""
        is_playing = self.phase is TurnPhase.PLAYING and self.board != self.goal
        return is_playing and len(self.pending_moves) < MAX_MOVES_AHEAD

    @property
    def hands_in(self) -> bool:
        """Whether hands may be at the real disks: never, except in a `StackingTurn`."""
        return False

    @property
    def can_go(self) -> bool:
        """Whether the visitor may press Go, which only a stacking turn offers."""
        return False

    def go(self) -> None:
        """Refuse with ApiError, since only a stacking turn has a Go button."""
        self._accept_action(allowed=False)

    def reach_in(self) -> None:
        """Note a hand at the disks as the visitor's action, or raise ApiError if not invited."""
        self._accept_action(allowed=self.phase is TurnPhase.STACKING)

    def on_pause(self) -> None:
        """React to the show being paused. An ordinary turn needs to do nothing."""

    def cut_short(self, result: Literal["rearranged", "unseen"]) -> None:
        """End a game that the real disks no longer follow. A result already reached stands."""
        self.pending_moves.clear()
        if self.phase is not TurnPhase.DONE:
            self.result = result
            self.winner = None
            self._enter(TurnPhase.DONE)

    def tick(
        self, seconds: float, table: Arrangement, *, arm_idle: bool, arm_checking: bool = False
    ) -> None:
        """Let `seconds` pass, and change phase if it is time. `table` is where the disks are.

        The time for which the arm checks itself counts towards none of the turn's limits.
        """
        if not arm_checking or self.phase is TurnPhase.DONE:
            self._age_s += seconds
            self._idle_s += seconds
        caught_up = arm_idle and not (arm_checking or self.pending_moves)
        self._advance(seconds, table, caught_up=caught_up)
        self._last_table = table

    def _advance(self, seconds: float, table: Arrangement, *, caught_up: bool) -> None:
        """Apply the present phase's rule. `caught_up` means that the arm has no move to make."""
        at_goal = caught_up and table == self._with_larger_disks(self.goal)
        is_race = self.mode is TurnMode.RACE
        match self.phase:
            case TurnPhase.PREPARING if caught_up and self.wants_arm_to_halt:
                self.fewest_moves = count_moves(table, self.goal)
                self._enter(TurnPhase.FINISHING)
            case TurnPhase.PREPARING if caught_up and table == self.arm_goal:
                self._enter(TurnPhase.COUNTDOWN if is_race else TurnPhase.PLAYING)
            case TurnPhase.COUNTDOWN if self._idle_s >= COUNTDOWN_S:
                self._enter(TurnPhase.PLAYING)
            case TurnPhase.PLAYING if is_race:
                self._follow_race(seconds, table, robot_has_won=at_goal)
            case TurnPhase.PLAYING if at_goal:
                self._end("solved")
            case TurnPhase.PLAYING if not caught_up:
                self._idle_s = 0.0  # The visitor is waiting for the arm, and so is not idle.
            case TurnPhase.FINISHING if at_goal:
                self._end("helped" if self.mode is TurnMode.PLAY else "built")
            case TurnPhase.FINISHING if self.mode is TurnMode.PLAY and not self.pending_moves:
                self.board = self._without_larger_disks(table)

    def _follow_race(self, seconds: float, table: Arrangement, *, robot_has_won: bool) -> None:
        """Run the visitor's clock, count the robot's moves, and end the race if it is decided."""
        if self.board != self.goal:
            self.race_s += seconds
        if table != self._last_table:  # It goes back a move when a sensor finds that a grip missed.
            moves_left = count_moves(self._without_larger_disks(table), self.goal)
            self.robot_moves = max(self.fewest_moves - moves_left, 0)
        self.winner = "robot" if robot_has_won else None
        self._end_race_if_decided(table)

    def _end_race_if_decided(self, table: Arrangement) -> None:
        """End a race whose board is solved, unless the robot may have been first.

        That is so from when it lets go of its last disk until a sensor has checked that move.
        """
        awaits_sensor = self.winner is None and table == self._with_larger_disks(self.goal)
        if self.board == self.goal and not awaits_sensor:
            self.winner = self.winner or "visitor"
            self._end("solved")

    def move(self, source: str, target: str) -> Move:
        """Make and return the visitor's move between two pegs, or raise IllegalMoveError."""
        self._accept_action(allowed=self.can_move)
        move = self.board.move(source, target)
        self.history.append(move)
        self._apply(move)
        return move

    def undo(self) -> None:
        """Take back the visitor's last move, or raise ApiError.

        The arm makes its reverse, unless it had not begun that move.
        """
        self._accept_action(allowed=self.can_move)
        if not self.history:
            raise ApiError(ApiErrorCode.NOTHING_TO_UNDO, "There is no move to undo yet.")
        last = self.history.pop()
        is_waiting = bool(self.pending_moves) and self.pending_moves[-1] == last
        self._apply(Move(last.disk, last.target, last.source))
        if is_waiting:  # The move and its reverse cancel out.
            self.pending_moves.pop()
            self.pending_moves.pop()

    def give_hint(self) -> None:
        """Put the best next move in `hint`, and count it unless it is showing already."""
        self._accept_action(allowed=self.phase is TurnPhase.PLAYING)
        if self.hint is None and self.board != self.goal:
            self.hint = next(solve(self.board, self.goal))
            self.hints_taken += 1

    def finish(self) -> None:
        """Hand the rest of a game of `play` to the arm, or raise ApiError in any other turn."""
        self._accept_action(allowed=self.phase is TurnPhase.PLAYING and self.mode is TurnMode.PLAY)
        if self.board != self.goal:  # Otherwise the visitor has solved it, and keeps the credit.
            self._enter(TurnPhase.FINISHING)

    def _apply(self, move: Move) -> None:
        """Make a legal move on the screen's board.

        In `play`, queue it for the arm to copy. In a race, it may end the turn.
        """
        self.board = self.board.after(move)
        self.hint = None
        if self.mode is TurnMode.PLAY:
            self.pending_moves.append(move)
        else:
            self._end_race_if_decided(self._last_table)

    def _accept_action(self, *, allowed: bool) -> None:
        """Restart the idle timer if the visitor's action is allowed, or else raise ApiError."""
        if not allowed:
            raise ApiError(
                ApiErrorCode.BUSY, f"That cannot be done now. The turn's phase is `{self.phase}`."
            )
        self._idle_s = 0.0

    def _enter(self, phase: TurnPhase) -> None:
        """Change to `phase`, restarting the idle timer and dropping any hint."""
        self.phase = phase
        self._idle_s = 0.0
        self.hint = None

    def _end(self, result: TurnResult) -> None:
        """End the game with the board at its goal, and begin showing `result`."""
        self.board = self.goal
        self.result = result
        self._enter(TurnPhase.DONE)

    def _with_larger_disks(self, board: Arrangement) -> Arrangement:
        """Return the whole table's arrangement: `board`, on top of the disks outside the game."""
        return Arrangement(board.pegs, board.places + self._larger_disk_pegs)

    def _without_larger_disks(self, table: Arrangement) -> Arrangement:
        """Return the game's part of the whole table's arrangement."""
        return Arrangement(table.pegs, table.places[: self.board.disks])
