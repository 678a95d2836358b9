"""How strongly a magnet or a suction cup holds, as its outputs switch. Both simulators use it."""

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Lifter

LEAK_S = 20.0
"""A vacuum that no valve vents has leaked away after this long. Assumed."""


class HoldingForce:
    """The force of a magnet or a cup, which builds up and fades over several frames."""

    gap_mm = 0.0
    """Such a tool has no jaws."""
    pull = 0.0
    """The share of its full force with which it now holds."""
    switched_on = False

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self._tool = tool
        self._outputs = [
            (list(rig.servos).index(name), rig.servos[name].encoding) for name in tool.outputs
        ]

    def step(self, commands: tuple[float, ...]) -> None:
        """Let the force build up or fade for one frame. An output with no command is off."""
        # A switch's "angle" is 0 for off and 1 for on.
        self.switched_on, *valves_open = (
            bool(commands[channel]) and encoding.angle_deg(commands[channel]) > 0.5
            for channel, encoding in self._outputs
        )
        if self.switched_on and not any(valves_open):
            self.pull = min(self.pull + FRAME_S / self._tool.take_s, 1.0)
        else:
            fade_s = self._tool.release_s if all(valves_open) else LEAK_S
            residual = min(self.pull, self._tool.residual_percent / 100)
            self.pull = max(self.pull - FRAME_S / fade_s, residual)
