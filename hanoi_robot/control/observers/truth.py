"""The observer of a simulated arm that has no sensor."""

from dataclasses import dataclass

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.observers.observer import Observer
from hanoi_robot.simulator.world import Simulator


@dataclass
class TruthObserver(Observer):
    """Checks the belief against a simulator. It mends nothing, as the real arm could not."""

    simulator: Simulator

    def after_landing(self, belief: Belief) -> str | None:
        """Return how the simulator's stacks differ from the belief, or None if they agree."""
        return belief.contradiction(self.simulator.world().stacks)
