"""What visitors can do to the show. Only the supervised mode can leave it waiting for staff."""

import secrets
from itertools import count

from hanoi_robot.exhibit.documents import Hold, Status
from hanoi_robot.exhibit.figures import Event
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.stacking import StackingTurn
from hanoi_robot.exhibit.turn import Mode, Turn
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.planner.notation import unknown_peg
from hanoi_robot.web.errors import ApiError, ApiErrorCode

_EVENTS: dict[Mode, Event] = {Mode.PLAY: "plays", Mode.CHALLENGE: "challenges", Mode.RACE: "races"}


class Visitors:
    """Each method either acts or raises InputError."""

    def __init__(self, show: Show) -> None:
        self._show, self._numbers = show, count(1)

    def pause(self) -> None:
        show = self._show
        if show.pause_budget_s <= 0:
            raise ApiError(ApiErrorCode.NOT_NOW, "The servos need relief, so the arm goes on.")
        if show.pause_left_s is None:
            show.figures.count("pauses")
        show.pause(show.timeouts.pause_s)

    def resume(self) -> None:
        self._show.pause_left_s = None

    def play(self, mode: Mode, disks: int | None, token: str) -> Turn:
        """Start from a tower of the smallest disks, on the peg where it is quickest to build."""
        table = self._table_for(token)
        disks = table.disks if disks is None else disks
        if not 1 <= disks <= table.disks:
            message = f"disks: choose 1 to {table.disks}, the number on the table."
            raise ApiError(ApiErrorCode.BAD_REQUEST, message, field="disks")
        return self._begin(mode, table, Arrangement.tower(disks, table.peg_of(disks), table.pegs))

    def challenge(self, goal: Arrangement, token: str) -> Turn:
        table = self._table_for(token)
        if goal.disks != table.disks:
            message = f"goal: place disks 1 to {table.disks} on the pegs {', '.join(table.pegs)}."
            raise ApiError(ApiErrorCode.BAD_REQUEST, message, field="goal")
        return self._begin(Mode.CHALLENGE, table, goal)

    def stack(self, token: str) -> Turn:
        """Have the arm park and switch off, so that the visitor can stack the real disks."""
        show = self._show
        self._require_free(token, offered=show.offers_stacking)
        show.end_turn()
        if show.hold is Hold.HANDS:  # The new turn keeps the arm off in its place.
            show.hold = None
        show.turn = StackingTurn(next(self._numbers), show.arm, show.timeouts)
        show.figures.count("challenges")
        return show.turn

    def go(self, token: str) -> None:
        self._unpaused(token).go()

    def move(self, token: str, source: str, target: str) -> Move:
        turn = self._unpaused(token)
        if message := unknown_peg((source, target), turn.board.pegs):
            raise ApiError(ApiErrorCode.BAD_REQUEST, message)
        return turn.move(source, target)

    def undo(self, token: str) -> None:
        self._unpaused(token).undo()

    def hint(self, token: str) -> None:
        self._theirs(token).give_hint()

    def finish(self, token: str) -> None:
        self._theirs(token).finish()

    def leave(self, token: str) -> None:
        self._theirs(token)
        self._show.end_turn()

    def _table_for(self, token: str) -> Arrangement:
        show = self._show
        due = show.rests.due or show.check_due
        self._require_free(token, offered=show.status is Status.OPEN and not (due or show.hands_in))
        return show.arm.ahead

    def _require_free(self, token: str, *, offered: bool) -> None:
        if self._show.mid_turn and not self._holds_turn(token):
            raise ApiError(ApiErrorCode.TAKEN, "Another visitor has the arm.")
        if not offered:
            raise ApiError(ApiErrorCode.UNAVAILABLE, "The exhibit takes no new turn just now.")

    def _begin(self, mode: Mode, table: Arrangement, board: Arrangement) -> Turn:
        show = self._show
        turn = Turn(next(self._numbers), mode, table, board, show.timeouts)
        show.end_turn()
        show.turn = turn
        show.figures.count(_EVENTS[mode])
        return turn

    def _unpaused(self, token: str) -> Turn:
        turn = self._theirs(token)
        if self._show.pause_left_s is not None:
            raise ApiError(ApiErrorCode.BUSY, "The game is paused with the arm.")
        return turn

    def _theirs(self, token: str) -> Turn:
        if self._show.turn is None or not self._holds_turn(token):
            raise ApiError(ApiErrorCode.NOT_YOUR_TURN, "That turn is over, or somebody else's.")
        return self._show.turn

    def _holds_turn(self, token: str) -> bool:
        turn = self._show.turn
        return turn is not None and secrets.compare_digest(turn.token.encode(), token.encode())
