"""The public way to move disks from Python. Each call returns when the arm has done it."""

from collections.abc import Iterable
from html import escape
from typing import Self, SupportsIndex

from hanoi_robot.control import requests as ask
from hanoi_robot.control.request_rules import read_arrangement
from hanoi_robot.errors import Fault, FaultError
from hanoi_robot.move_lists import MoveSequenceReader, collect_moves
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, default_goal
from hanoi_robot.planner.formats import counted, shortfall
from hanoi_robot.scripting import registry
from hanoi_robot.scripting.connection import ArmConnection
from hanoi_robot.view.replay import in_iframe


class Robot:
    """An energised arm, from `open_robot`. Other threads may only `pause`, `go_on` and `stop`."""

    def __init__(self, connection: ArmConnection, reader: MoveSequenceReader) -> None:
        """Wrap an open arm. Scripts get their robot from `open_robot` instead."""
        self._connection = connection
        self._controller = connection.controller
        self._reader = reader
        self._was_given_goal = False

    def __enter__(self) -> Self:
        """Begin a `with` block, at whose end the arm is parked and closed."""
        self._connection.require_open()
        self._connection.in_with_block = True
        return self

    def __exit__(self, _: object, ending: BaseException | None, __: object) -> None:
        """Park and close. Raise FaultError if that leaves a real arm stopped in the air."""
        self._connection.close(ending)
        if ending is None and self._connection.unparked_fault:
            raise FaultError(self._connection.unparked_fault)

    def __repr__(self) -> str:
        """Return the rig's name, the arm's state, where the disks are, and the count of moves."""
        name = self._connection.machine.rig.name
        made = counted(self._connection.progress.made, "move")
        state = "closed" if self._connection.refusal else self._controller.scene.state
        return f"<Robot {name}, {state}, at {self.arrangement} after {made}>"

    def _repr_html_(self) -> str:
        """Return what a notebook shows: the replay, below a sentence if it misses a given goal."""
        replay = in_iframe(self._connection.replay_html())
        goal = self._connection.goal
        if self._was_given_goal and self.arrangement != goal:
            return f"<p><strong>{escape(shortfall(self.arrangement, goal))}.</strong></p>{replay}"
        return replay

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
        return list(self._connection.moves)

    def solve(self, goal: Arrangement | str | None = None, *, rule: str = "free") -> int:
        """Move the disks to a goal, such as "C" or "A:3 B:2,1", in the fewest moves.

        Return the number of moves made.
        """
        now = self._arrangement_when_idle()
        rig = self._connection.machine.rig
        end = default_goal(now) if goal is None else read_arrangement(goal, now.disks, rig)
        made_before = self._connection.progress.made
        self._connection.progress.replan(count_moves(now, end, rule=rule))
        self._connection.goal = end
        self._connection.run_job(ask.Solve(end, Rule.named(rule)))
        return self._connection.progress.made - made_before

    def move(self, source: str | SupportsIndex, target: str | SupportsIndex) -> Move:
        """Carry the top disk of one peg to another, or raise IllegalMoveError.

        A peg is given by its name, or by its number as in `perform`.
        """
        return self._check_and_perform([(source, target)], Rule.FREE)[0]

    def perform(
        self, moves: Iterable[object], *, rule: str = "free", goal: Arrangement | str | None = None
    ) -> None:
        """Check all the moves, then make them with no wait in between.

        Each is (source, target), (disk, source, target), or text such as "AC" or "A->C". Numbered
        pegs count from the robot's `first_peg`. Without one, the first numbers must show it, by a
        0 or by the last peg's number from 1, or else InputError is raised.

        `goal` is where the moves are meant to lead. The replay says so if they end elsewhere.
        """
        if goal is not None:
            rig = self._connection.machine.rig
            self._connection.goal = read_arrangement(goal, self.arrangement.disks, rig)
            self._was_given_goal = True
        self._check_and_perform(collect_moves(moves), Rule.named(rule))

    def correct(self, arrangement: Arrangement | str) -> None:
        """Tell the robot where the disks really are. An arm that waited for help restarts."""
        now = self.arrangement if self._connection.needs_help else self._arrangement_when_idle()
        told = read_arrangement(arrangement, now.disks, self._connection.machine.rig)
        self._update_belief(ask.Correct(told, "a script"))

    def look(self) -> Arrangement:
        """Park, and return where the camera sees the disks. Raise MachineError if it cannot tell.

        An arm that waited for help then restarts.
        """
        self._connection.require_open()
        self._controller.observer.require_camera()
        if not self._connection.needs_help:
            self._connection.run_job(ask.Park())
        self._update_belief(ask.Look())
        return self.arrangement

    def pause(self) -> None:
        """Slow the arm to a halt on its path. A call that is moving it waits for `go_on`."""
        self._connection.post(ask.Pause())

    def go_on(self) -> None:
        """Let the arm continue after `pause`."""
        self._connection.post(ask.GoOn())

    def stop(self) -> None:
        """Stop the arm and hold it there. A call that is moving it raises FaultError."""
        self._connection.post(ask.Stop())

    def clear(self) -> None:
        """Clear a stop, or a fault that the arm can go on from, and finish the current move."""
        self._connection.call(ask.Clear())
        self._controller.post(ask.Cancel())
        self._connection.call(ask.GoOn())

    def close(self) -> None:
        """Park, switch the servos off, finish the files and free the arm. Repeats do nothing.

        A stopped arm is left as it is, with a warning, because only a person may clear it.
        """
        self._connection.close()
        registry.close_superseded(frozenset(), ask=None)  # Any that a notebook has lost track of.

    def _check_and_perform(self, items: list[object], rule: Rule) -> list[Move]:
        """Check that all the items are legal moves, then have the arm make them. Return them."""
        moves, end = self._reader.read(items, self._arrangement_when_idle(), rule)
        self._connection.progress.replan(len(moves))
        self._connection.run_job(ask.Perform(moves, rule, end))
        return moves

    def _update_belief(self, request: ask.Correct | ask.Look) -> None:
        """Update where the disks are believed to be, and restart an arm that waited for help."""
        if self._connection.needs_help:
            self._controller.call(request)  # Directly, or the latched fault would be raised.
            self._connection.call(ask.Clear())
            self._connection.call(ask.Energise())
        else:
            self._connection.call(request)

    def _arrangement_when_idle(self) -> Arrangement:
        """Wait for the arm to be idle, and return where the disks are. Raise if it is stopped."""
        self._connection.call(None)
        return self.arrangement
