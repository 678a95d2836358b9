"""The camera `sim`: it watches either simulator's world, and hands over pixels and nothing else."""

from collections import deque
from collections.abc import Callable

import numpy as np

from hanoi_robot.drivers.camera import Picture
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.rig import Rig
from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.simulator.painter import Painter, PictureConditions
from hanoi_robot.simulator.world import World

FRAMES_PER_S = 30
LATENCY_S = (0.04, 0.12)
"""The range from which a seed draws the time between an exposure and its picture."""
STALE_S = 0.1
"""An exposure that was due longer ago than this is not shown."""


class SimulatedCamera:
    """A `Camera` that stands where `parts` advises. Its lamp and its latency come from the seed."""

    def __init__(self, rig: Rig, world: Callable[[], World], clock: Clock, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.settings: dict[str, float] = {}
        self.viewpoint = advised_viewpoint(rig)
        self.painter = Painter(rig, self.viewpoint, PictureConditions().relit(random), seed)
        self._world = world
        self._clock = clock
        self._latency_s = random.uniform(*LATENCY_S)
        self._exposures: deque[tuple[float, World]] = deque(maxlen=12)
        self._last: Picture | None = None

    def expose(self) -> None:
        """Remember the world as it is now. Call this every tick, so that pictures can be late."""
        self._exposures.append((self._clock.now(), self._world()))

    def latest(self) -> Picture:
        """Return the newest picture. It shows the world of one latency ago, if that was exposed."""
        time_s = int(self._clock.now() * FRAMES_PER_S) / FRAMES_PER_S
        if self._last is None or self._last.time_s != time_s:
            due_s = time_s - self._latency_s
            due = [seen for at_s, seen in list(self._exposures) if due_s - STALE_S < at_s <= due_s]
            self._last = Picture(self.painter.paint(due[-1] if due else self._world()), time_s)
        return self._last

    def close(self) -> None:
        """Do nothing, since a simulated camera has no device to release."""
