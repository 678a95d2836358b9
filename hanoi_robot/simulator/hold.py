"""How strongly a magnet or a suction cup holds, as its outputs switch. Both simulators use it."""

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Lifter

LEAK_S = 20.0
"""A vacuum that no valve vents is gone after so long. Assumed."""


class Hold:
    gap_mm = 0.0

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self.pull, self.on = 0.0, False
        """The share of its full force, and whether it is switched on."""
        self._tool = tool
        self._outputs = [(list(rig.servos).index(n), rig.servos[n].encoding) for n in tool.outputs]

    def step(self, commands: tuple[float, ...]) -> None:
        """Let a frame pass. An output with no command is off."""
        self.on, *valves = (
            bool(commands[at]) and line.angle_deg(commands[at]) > 0.5 for at, line in self._outputs
        )
        tool = self._tool
        if self.on and not any(valves):
            self.pull = min(self.pull + FRAME_S / tool.take_s, 1.0)
        else:
            fading = self.pull - FRAME_S / (tool.release_s if all(valves) else LEAK_S)
            self.pull = max(fading, min(self.pull, tool.residual_percent / 100))
