"""Makes a simulated world misbehave, at random but repeatably: `--mishaps`."""

import math
import random
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import replace
from enum import StrEnum

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.player import Readings
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.world import Simulator, World

LONGEST_VISIT_S = 4.0
VISITOR_AHEAD_MM = 75.0


class Mishap(StrEnum):
    SLIP = "slip"
    """The grip slips, and the disk stays on its peg."""
    DROP = "drop"
    """The disk falls between two pegs."""
    REARRANGEMENT = "rearrangement"
    """As the disk is let go, somebody moves others. Half the time their hand is never seen."""


class Mishaps:
    """A `Simulator` round another. Each time that a disk is gripped, it may plan a mishap."""

    def __init__(self, rig: Rig, inner: Simulator, clock: Clock, rate: float, seed: int) -> None:
        self.counts: Counter[Mishap] = Counter()
        self._rig, self._inner, self._clock, self._rate = rig, inner, clock, rate
        self._random, self._pegs = random.Random(seed), stations(rig)
        self._planned: Mishap | None = None
        self._held: int | None = None
        self._visitor_mm, self._visit_ends_s = (0.0, 0.0, 0.0), -math.inf

    def write(self, pulses_us: tuple[int, ...]) -> None:
        self._inner.write(pulses_us)
        world = self._inner.world()
        if world.held and not self._held and self._planned is None:
            unlucky = self._random.random() < self._rate
            self._planned = self._random.choice(list(Mishap)) if unlucky else None
        let_go, self._held = bool(self._held and not world.held), world.held
        if self._planned and self._carry_out(self._planned, world, let_go):
            self.counts[self._planned] += 1
            self._planned = None

    def world(self) -> World:
        world = self._inner.world()
        visiting = self._clock.now() < self._visit_ends_s
        return replace(world, visitor_mm=self._visitor_mm) if visiting else world

    def start(self, pulses_us: tuple[int, ...]) -> None:
        self._inner.start(pulses_us)

    def sense(self) -> Fault | None:
        return self._inner.sense()

    def measure(self) -> Readings:
        return self._inner.measure()

    def end(self) -> None:
        self._inner.end()

    def close(self) -> None:
        self._inner.close()

    def supported(self) -> AbstractContextManager[None]:
        return self._inner.supported()

    def arrange(self, arrangement: Arrangement) -> None:
        self._inner.arrange(arrangement)

    def guide(self, pose: Pose) -> None:
        self._inner.guide(pose)

    def fumble(self) -> None:
        self._inner.fumble()

    def overlook(self, codes: frozenset[FaultCode]) -> None:
        self._inner.overlook(codes)

    def _carry_out(self, mishap: Mishap, world: World, let_go: bool) -> bool:
        """Do it if its moment has come, and say whether it was done."""
        if mishap is Mishap.REARRANGEMENT:
            return let_go and self._rearrange(world)
        if world.held is None:
            return False
        place = world.disks[world.held - 1]
        clear_mm = self._rig.disks.hole_mm / 2 + self._rig.pegs.diameter_mm + 5
        peg = self._nearest(place.x_mm, place.y_mm)
        between = math.dist(place[:2], (peg.x_mm, peg.y_mm)) > clear_mm
        if mishap is Mishap.DROP and not (between and self._random.random() < 0.5):
            return False
        self._inner.fumble()
        return True

    def _rearrange(self, world: World) -> bool:
        """Restack the disks that are not under the arm's hand, in another legal way."""
        busy = self._nearest(*forward(self._rig, world.pose)[-1, :2]).name
        free = [name for name in world.stacks if name != busy]
        disks = sorted((disk for name in free for disk in world.stacks[name]), reverse=True)
        kept = world.stacks[busy]
        if not disks or len(disks + kept) < len(world.disks) or kept != sorted(kept, reverse=True):
            return False
        stacks = world.stacks
        while stacks == world.stacks:
            pegs = {disk: self._random.choice(free) for disk in disks} | dict.fromkeys(kept, busy)
            stacks = {name: [disk for disk in pegs if pegs[disk] == name] for name in stacks}
        self._inner.arrange(Arrangement.from_dict(stacks))
        peg = self._pegs[self._random.choice(free)]
        self._visitor_mm = peg.x_mm + VISITOR_AHEAD_MM, peg.y_mm, peg.tip_mm - 15
        self._visit_ends_s = self._clock.now() + self._random.uniform(-1, 1) * LONGEST_VISIT_S
        return True

    def _nearest(self, x_mm: float, y_mm: float) -> Station:
        return min(self._pegs.values(), key=lambda p: math.hypot(p.x_mm - x_mm, p.y_mm - y_mm))
