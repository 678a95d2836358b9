"""The backends `sim` and `physics`."""

from hanoi_robot.backends.base import SimulatedBackend
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.world import Simulator


class TwinBackend(SimulatedBackend):
    """The twin: a quick model of the servos and the disks that needs no extra library."""

    name = "sim"


class PhysicsBackend(SimulatedBackend):
    """A rigid-body simulation in MuJoCo."""

    name = "physics"

    def make_simulator(self, rig: Rig, arrangement: Arrangement) -> Simulator:
        from hanoi_robot.simulator.physics import Physics

        return Physics(rig, arrangement)


TWIN = TwinBackend()
PHYSICS = PhysicsBackend()
