"""What visitors can do to the show. Only the supervised mode can leave it waiting for staff."""

import secrets
from itertools import count

from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import ArmState
from hanoi_robot.exhibit.schemas import ShowStatus, WaitReason
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.stacking_turn import StackingTurn
from hanoi_robot.exhibit.turn import Turn, TurnMode
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.planner.notation import unknown_peg_message
from hanoi_robot.web.errors import ApiError, ApiErrorCode, bad_field

_COUNTERS = {
    TurnMode.PLAY: "plays",
    TurnMode.CHALLENGE: "challenges",
    TurnMode.RACE: "races",
    TurnMode.STACK: "challenges",
}


class VisitorControls:
    """The visitors' commands. Each acts or raises InputError. A caller's `token` may be empty."""

    def __init__(self, show: Show) -> None:
        """Act on `show`, numbering its turns from 1."""
        self._show = show
        self._turn_numbers = count(1)

    def pause(self) -> None:
        """Brake the arm and freeze the game, or renew the pause, unless the servos need relief."""
        show = self._show
        if show.pause_budget_s <= 0:
            raise ApiError(
                ApiErrorCode.NOT_NOW,
                "The arm has been paused for too long, and must go on so its servos can rest.",
                reason="pause_too_long",
            )
        if show.pause_left_s is None:
            show.statistics.add(pauses=1)
        show.pause_left_s = show.timeouts.pause_s
        if show.turn:
            show.turn.on_pause()
        if show.arm.scene.state is not ArmState.PAUSED:
            show.arm.post(ask.Pause())

    def resume(self) -> None:
        """End the pause, whoever began it."""
        self._show.pause_left_s = None

    def play(self, mode: TurnMode, disks: int | None, token: str) -> Turn:
        """Begin a game or a race with the smallest `disks`, or with all of them if that is None.

        They start as a tower on the peg where it is quickest to build.
        """
        self._require_new_game(token)
        table = self._show.arm.planned_arrangement
        disks = table.disks if disks is None else disks
        if not 1 <= disks <= table.disks:
            raise bad_field(
                "disks", f"A game can have 1 to {table.disks} disks, as no more are on the table."
            )
        tower = Arrangement.tower(disks, table.peg_of(disks), table.pegs)
        return self._begin(Turn(next(self._turn_numbers), mode, table, tower, self._show.timeouts))

    def challenge(self, goal: Arrangement, token: str) -> Turn:
        """Begin a turn in which the arm builds the visitor's `goal` by the shortest way."""
        self._require_new_game(token)
        table = self._show.arm.arrangement_once_set_down
        if goal.disks != table.disks:
            pegs = ", ".join(table.pegs)
            raise bad_field(
                "goal", f"The goal must put each of disks 1 to {table.disks} on one of pegs {pegs}."
            )
        number = next(self._turn_numbers)
        return self._begin(Turn(number, TurnMode.CHALLENGE, table, goal, self._show.timeouts))

    def stack(self, token: str) -> Turn:
        """Begin a turn in which the arm parks and switches off, and the visitor stacks disks."""
        show = self._show
        self._require_available(token, offered=show.offers_stacking)
        number = next(self._turn_numbers)
        turn = self._begin(StackingTurn(number, show.arm.require_camera(), show.timeouts))
        if show.wait_reason is WaitReason.HANDS:  # The new turn keeps the arm off in its place.
            show.wait_reason = None
        return turn

    def move(self, token: str, source: str, target: str) -> Move:
        """Make and return a move between two pegs in the caller's turn."""
        turn = self.own_unpaused_turn(token)
        if message := unknown_peg_message((source, target), turn.board.pegs):
            raise ApiError(ApiErrorCode.BAD_REQUEST, message)
        return turn.move(source, target)

    def put_disk(self, token: str, disk: int, peg: str) -> None:
        """Move a simulated disk as the caller's hand would, while their turn invites hands."""
        self.own_turn(token).reach_in()
        self._show.hands.put_disk(disk, peg)

    def leave(self, token: str) -> None:
        """End the caller's turn."""
        self.own_turn(token)
        self._show.end_turn()

    def _require_new_game(self, token: str) -> None:
        """Raise ApiError unless the caller may start a game, a race or a challenge now."""
        show = self._show
        is_busy = show.rest_timer.due or show.disk_check_due() or show.hands_in
        self._require_available(token, offered=show.status is ShowStatus.OPEN and not is_busy)

    def _require_available(self, token: str, *, offered: bool) -> None:
        """Raise ApiError if another visitor is in mid-turn, or if the turn is not `offered` now."""
        if self._show.mid_turn and not self._owns_turn(token):
            raise ApiError(ApiErrorCode.TAKEN, "Another visitor has the arm. Wait for your turn.")
        if not offered:
            raise ApiError(
                ApiErrorCode.UNAVAILABLE, "The exhibit takes no new turn just now. Try again later."
            )

    def _begin(self, turn: Turn) -> Turn:
        """Start a visitor's turn at the exhibit, ending any other. Count it, and return it."""
        self._show.end_turn()
        self._show.turn = turn
        self._show.statistics.add(**{_COUNTERS[turn.mode]: 1})
        return turn

    def own_unpaused_turn(self, token: str) -> Turn:
        """Return the caller's turn, or raise ApiError if they have none or the show is paused."""
        turn = self.own_turn(token)
        if self._show.pause_left_s is not None:
            raise ApiError(ApiErrorCode.BUSY, "The arm is paused, and the game with it. Resume it.")
        return turn

    def own_turn(self, token: str) -> Turn:
        """Return the present turn if `token` is its token, or else raise ApiError."""
        if self._show.turn is None or not self._owns_turn(token):
            raise ApiError(
                ApiErrorCode.NOT_YOUR_TURN,
                "That turn is over, or belongs to another visitor. Start a new one.",
            )
        return self._show.turn

    def _owns_turn(self, token: str) -> bool:
        """Return whether there is a turn and `token` is its token, comparing in constant time."""
        turn = self._show.turn
        return turn is not None and secrets.compare_digest(turn.token.encode(), token.encode())
