"""Makes a simulated world misbehave, at random but repeatably: `--mishaps`."""

import math
import random
from collections import Counter
from dataclasses import replace
from enum import StrEnum
from typing import Any

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.world import Simulator, World

LONGEST_VISIT_S = 4.0
"""How long the hand of a visitor who has moved disks may stay in view."""
VISITOR_AHEAD_MM = 75.0
VISITOR_BELOW_TIP_MM = 15.0
DROP_MARGIN_MM = 5.0
"""A disk is dropped only where its hole is this far clear of every peg."""
DROP_CHANCE = 0.5
"""The chance, in each frame between the pegs, that a planned drop happens."""


class Mishap(StrEnum):
    """What can be made to go wrong in a move."""

    SLIP = "slip"
    """The grip slips, and the disk stays on its peg."""
    DROP = "drop"
    """The disk falls between two pegs."""
    REARRANGEMENT = "rearrangement"
    """As the disk is let go, a visitor moves others. Half the time their hand is never seen."""


class Mishaps:
    """A `Simulator` that wraps another, and causes a mishap in the share `rate` of all grips."""

    def __init__(self, rig: Rig, inner: Simulator, clock: Clock, rate: float, seed: int) -> None:
        self.counts: Counter[Mishap] = Counter()
        self._rig = rig
        self._inner = inner
        self._clock = clock
        self._rate = rate
        self._random = random.Random(seed)
        self._pegs = stations(rig)
        self._planned: Mishap | None = None
        self._held: int | None = None
        self._visitor_mm = (0.0, 0.0, 0.0)
        self._visit_ends_s = -math.inf

    def __getattr__(self, name: str) -> Any:
        """Leave every other method to the wrapped simulator."""
        return getattr(self._inner, name)

    def write(self, pulses_us: tuple[int, ...]) -> None:
        """Simulate a frame, perhaps plan a mishap at a new grip, and cause one that is due."""
        self._inner.write(pulses_us)
        world = self._inner.world()
        gripped = world.held and not self._held
        if gripped and self._planned is None and self._random.random() < self._rate:
            self._planned = self._random.choice(list(Mishap))
        if self._planned and self._cause_if_due(self._planned, world):
            self.counts[self._planned] += 1
            self._planned = None
        self._held = world.held

    def world(self) -> World:
        """Return the wrapped simulator's world, with a visitor's hand in it during a visit."""
        if self._clock.now() < self._visit_ends_s:
            return replace(self._inner.world(), visitor_mm=self._visitor_mm)
        return self._inner.world()

    def _cause_if_due(self, mishap: Mishap, world: World) -> bool:
        """Cause a mishap if the move has reached the right moment. Return whether it was caused."""
        if mishap is Mishap.REARRANGEMENT:
            just_released = self._held is not None and world.held is None
            return just_released and self._rearrange(world)
        if world.held is None:
            return False
        x_mm, y_mm, _ = world.disks[world.held - 1]
        peg = self._nearest_peg(x_mm, y_mm)
        clear_mm = self._rig.disks.hole_mm / 2 + self._rig.pegs.diameter_mm + DROP_MARGIN_MM
        between_pegs = math.dist((x_mm, y_mm), (peg.x_mm, peg.y_mm)) > clear_mm
        due = mishap is Mishap.SLIP or (between_pegs and self._random.random() < DROP_CHANCE)
        if due:
            self._inner.fumble()
        return due

    def _rearrange(self, world: World) -> bool:
        """Have a visitor restack, in another legal way, the disks that are not under the tool.

        Return False, and change nothing, if there are none or the table is already in disorder.
        """
        busy = self._nearest_peg(*forward(self._rig, world.pose)[-1, :2]).name
        free = [name for name in world.stacks if name != busy]
        moved = sorted((disk for name in free for disk in world.stacks[name]), reverse=True)
        kept = world.stacks[busy]
        if not moved or len(moved + kept) < len(world.disks) or kept != sorted(kept, reverse=True):
            return False
        stacks = world.stacks
        while stacks == world.stacks:
            peg_of = {disk: self._random.choice(free) for disk in moved} | dict.fromkeys(kept, busy)
            stacks = {name: [disk for disk in peg_of if peg_of[disk] == name] for name in stacks}
        self._inner.arrange(Arrangement.from_dict(stacks))
        peg = self._pegs[self._random.choice(free)]
        self._visitor_mm = peg.x_mm + VISITOR_AHEAD_MM, peg.y_mm, peg.tip_mm - VISITOR_BELOW_TIP_MM
        # A visit of negative length is one that the camera never sees.
        self._visit_ends_s = self._clock.now() + self._random.uniform(-1, 1) * LONGEST_VISIT_S
        return True

    def _nearest_peg(self, x_mm: float, y_mm: float) -> Station:
        """Return the peg that is nearest to a point on the table."""
        return min(self._pegs.values(), key=lambda p: math.hypot(p.x_mm - x_mm, p.y_mm - y_mm))
