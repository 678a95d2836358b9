"""What a robot has done, kept in bounded memory."""

from collections import deque

from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.planner import Move, default_goal
from hanoi_robot.view.recordings import Recorder

KEPT_MOVES = 100_000


class RobotHistory:
    """The moves that a machine has made, and their replay."""

    def __init__(self, machine: Machine) -> None:
        """Start recording the machine's moves and poses."""
        self._controller = machine.controller
        self._start = machine.controller.scene.arrangement
        self.goal = default_goal(self._start)
        self.moves: deque[Move] = deque(maxlen=KEPT_MOVES)
        self.progress = RunProgress(machine, 0, 0.0)
        self._recorder = Recorder(machine, self.progress)
        machine.controller.on_move.append(self.moves.append)

    def replay_html(self) -> str:
        """Return the replay of all moves so far, as a web page.

        A script need not state its goal, so a whole tower on any new peg is shown as solved.
        """
        now = self._controller.scene.arrangement
        is_new_tower = len(set(now.places)) == 1 and now != self._start
        return self._recorder.page(now if is_new_tower else self.goal)
