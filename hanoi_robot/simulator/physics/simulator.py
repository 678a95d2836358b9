"""The physics world as a pulse output."""

from collections.abc import Iterator
from contextlib import contextmanager

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.errors import FaultCode, InputError
from hanoi_robot.extras import PHYSICS
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.command_path import CommandPath
from hanoi_robot.simulator.physics.collisions import Collisions
from hanoi_robot.simulator.physics.engine_state import Touch
from hanoi_robot.simulator.physics.referee import Referee, mishap
from hanoi_robot.simulator.world import BaseSimulator, World

SETTLING_S = 2.0
"""How long an arm is left to fall when the power goes. No `write` follows to pass the time."""


class Physics(BaseSimulator):
    """The MuJoCo `Simulator`. Its arm has weight, and its jaws hold a disk by friction alone."""

    def __init__(self, rig: Rig, arrangement: Arrangement) -> None:
        if problem := PHYSICS.problem:
            alternative = "" if PHYSICS.is_left_out else " Or use `--backend sim`."
            raise InputError(f"{problem} {PHYSICS.remedy}{alternative}")
        super().__init__(rig)
        self.max_penetration_mm = 0.0
        """The deepest that any two solids have overlapped. A result is only as good as this."""
        self.touches: tuple[Touch, ...] = ()
        """The arm's contacts during the last frame."""
        self._collisions = Collisions(rig)
        self._command_path = CommandPath(rig)
        self._limp = True
        self.arrange(arrangement)

    def start(self, commands: tuple[int, ...]) -> None:
        """Note that the servos have power. They jump to their commands in the next `write`."""
        self._limp = not any(commands)

    def write(self, commands: tuple[int, ...]) -> None:
        """Simulate one frame under these commands, and judge what happened in it."""
        with self._lock:
            seen = self._engine.advance(self._command_path.step(commands))
            self._limp = not any(commands)
            self.touches = seen.tool.touches
            self.max_penetration_mm = max(self.max_penetration_mm, seen.penetration_mm)
            for fault in self._referee.watch(seen):
                self._report(fault)
            if crash := self._collisions.judge(seen):
                self._report(mishap(FaultCode.COLLISION, crash))

    def end(self) -> None:
        """Switch the servos off, and simulate the arm until it has fallen and settled."""
        for _ in range(round(SETTLING_S / FRAME_S)):
            self.write((OFF,) * len(self._rig.servos))

    def world(self) -> World:
        """Return where the arm and the disks were at the end of the last frame."""
        return self._referee.world

    def arrange(self, arrangement: Arrangement) -> None:
        """Stack the disks in a new world, and clear any mishap. A limp arm is laid at rest."""
        from hanoi_robot.simulator.physics.engine import Engine  # It imports MuJoCo, an extra.

        with self._lock:
            pose = rest_pose(self._rig) if self._limp else self.world().pose
            self._engine = Engine(self._rig, arrangement, pose)
            self._referee: Referee = Referee(self._rig, self._engine.look())
            self._fault = None
            self._collisions.excuse()

    def fumble(self) -> None:
        """Let the held disk, if there is one, fall through the tool."""
        with self._lock:
            if disk := self.world().held:
                self._engine.let_through(disk)

    @contextmanager
    def supported(self) -> Iterator[None]:
        """Have a person hold the arm clear of everything during the block, then lay it at rest."""
        with self._lock:
            self._engine.lift()
        try:
            yield
        finally:
            self.place_arm(rest_pose(self._rig))

    def place_arm(self, pose: Pose) -> None:
        """Put the arm in a pose at once, standing still."""
        with self._lock:
            self._engine.lay(pose)
            self._referee = Referee(self._rig, self._engine.look())
