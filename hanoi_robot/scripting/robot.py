"""The public way to move disks from Python. Each call returns when the arm has done it."""

from collections.abc import Iterable
from typing import Self, SupportsIndex

from hanoi_robot.control import requests as ask
from hanoi_robot.control.request_rules import read_arrangement
from hanoi_robot.errors import Fault, FaultError
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, default_goal
from hanoi_robot.planner.formats import counted
from hanoi_robot.scripting.moves import MoveReader, listed
from hanoi_robot.scripting.session import Session
from hanoi_robot.view.replay import framed


class Robot:
    """An energised arm, from `open_robot`. Other threads may only `pause`, `go_on` and `stop`."""

    def __init__(self, session: Session, reader: MoveReader) -> None:
        self._session, self._controller, self._reader = session, session.controller, reader

    def __enter__(self) -> Self:
        self._session.require_open()
        self._session.in_block = True
        return self

    def __exit__(self, _: object, ending: BaseException | None, __: object) -> None:
        self._session.close(ending)
        if ending is None and (fault := self._session.left_holding):
            raise FaultError(fault)

    def __repr__(self) -> str:
        name = self._controller.motion.rig.name
        made = counted(self._session.record.progress.made, "move")
        state = "closed" if self._session.refusal else self._controller.scene.state
        return f"<Robot {name}, {state}, at {self.arrangement} after {made}>"

    def _repr_html_(self) -> str:
        """Return what a notebook shows: the replay of all that the robot has done."""
        return framed(self._session.record.page())

    @property
    def arrangement(self) -> Arrangement:
        """Where the disks are believed to be."""
        return self._controller.scene.arrangement

    @property
    def fault(self) -> Fault | None:
        """What has stopped the arm, until it is cleared."""
        return self._controller.scene.fault

    @property
    def history(self) -> list[Move]:
        """The moves made, oldest first. Of a longer run, the last 100,000 are kept."""
        return list(self._session.record.moves)

    def solve(self, goal: Arrangement | str | None = None, *, rule: str = "free") -> int:
        """Take the shortest way to a goal, such as "C" or "A:3 B:2,1". Return the moves made."""
        now, rig, record = self._settled(), self._controller.motion.rig, self._session.record
        last = default_goal(now) if goal is None else read_arrangement(goal, now.disks, rig)
        before = record.progress.made
        record.progress.replan(count_moves(now, last, rule=rule))
        record.goal = last
        self._session.work(ask.Solve(last, Rule.named(rule)))
        return record.progress.made - before

    def move(self, source: str | SupportsIndex, target: str | SupportsIndex) -> Move:
        """Carry the top disk of one peg to another, or raise IllegalMoveError.

        A peg is given by its name, or by its number as in `perform`.
        """
        return self._make([(source, target)], "free")[0]

    def perform(self, moves: Iterable[object], *, rule: str = "free") -> None:
        """Check all the moves, then make them with no wait in between.

        Each is (source, target), (disk, source, target), or text such as "AC" or "A->C". Numbered
        pegs count from the robot's `first_peg`. Without one, the first numbers must show it, by a
        0 or by the last peg's number from 1, or else InputError is raised.
        """
        self._make(listed(moves), rule)

    def correct(self, arrangement: Arrangement | str) -> None:
        """Say where the disks really are. If the arm had asked for help, it then wakes."""
        now = self.arrangement if self._session.needs_help else self._settled()
        told = read_arrangement(arrangement, now.disks, self._controller.motion.rig)
        self._set_right(ask.Correct(told, "a script"))

    def look(self) -> Arrangement:
        """Park, and return where the camera sees the disks. Raise MachineError if it cannot tell.

        If the arm had asked for help, it then wakes.
        """
        if self._controller.camera and not self._session.needs_help:
            self._session.work(ask.Park())
        self._set_right(ask.Look())
        return self.arrangement

    def pause(self) -> None:
        """Brake along the path. A call that is moving the arm waits for `go_on`."""
        self._session.post(ask.Pause())

    def go_on(self) -> None:
        """End a pause."""
        self._session.post(ask.GoOn())

    def stop(self) -> None:
        """Freeze and hold. A call that is moving the arm raises FaultError."""
        self._session.post(ask.Stop())

    def clear(self) -> None:
        """Unlatch a stop or a fault that allows it, and finish the move in hand."""
        self._session.call(ask.Clear())
        self._controller.post(ask.Cancel())
        self._session.call(ask.GoOn())

    def close(self) -> None:
        """Park, switch the servos off, finish the files and free the arm. Repeats do nothing.

        A stopped arm is left as it is, with a warning, because only a person may clear it.
        """
        self._session.close()

    def _make(self, given: list[object], rule: str) -> list[Move]:
        moves, end = self._reader.read(given, self._settled(), Rule.named(rule))
        self._session.record.progress.replan(len(moves))
        self._session.work(ask.Perform(moves, Rule.named(rule), end))
        return moves

    def _set_right(self, request: ask.Correct | ask.Look) -> None:
        if not self._session.needs_help:
            return self._session.call(request)
        self._controller.call(request)
        self._session.call(ask.Clear())
        return self._session.call(ask.Energise())

    def _settled(self) -> Arrangement:
        self._session.call(None)
        return self.arrangement
