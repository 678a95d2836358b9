"""A greedy search that improves a rig step by step: first its reliability, and then its speed."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hanoi_robot.errors import Fault, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig
from hanoi_robot.rig.feasibility import misfits
from hanoi_robot.rig.footprints import unbuildable
from hanoi_robot.simulator.arm_errors import with_random_errors
from hanoi_robot.workshop.check.reliability import first_faults
from hanoi_robot.workshop.check.report import seconds_per_move
from hanoi_robot.workshop.design.placement import SECONDS_PER_MM_OF_BLOCK
from hanoi_robot.workshop.guides.guide import Adjustment

TRIAL_ARMS = tuple(enumerate([1.5] * 16 + [1.0, 1.0, 0.6, 0.3], start=1_000_000))
"""Each trial arm's seed, and its errors as a multiple of the rig's tolerances.

The mild ones tell a poor rig from a hopeless one. `check` counts its seeds from 0, so it never
judges a rig by the arms that it was tuned on.
"""
FEW_FAILURES = 1
"""A rig that fails on no more trial arms than this is not worth slowing down."""
PACES = (0.7, 0.5)
"""The shares of full speed to fall back on."""
PLANNING_EFFORT = 3
"""Planning a rig's trial takes about as long as running it on this many arms."""


class Tried(NamedTuple):
    """A rig, the number of trial arms on which it failed, and the first one's fault."""

    rig: Rig
    failures: int
    fault: Fault | None = None


@dataclass
class Search:
    """Tries rigs on simulated arms, and keeps the changes that help.

    Its effort is counted in simulated runs and not by the clock, so it is repeatable.
    """

    effort_left: int
    on_try: Callable[[], None]
    speed: float = 1.0
    arms: list[tuple[int, float]] = field(default_factory=lambda: list(TRIAL_ARMS))

    def try_rig(self, rig: Rig | None, most_failures: float = math.inf) -> Tried | None:
        """Play a rig's hardest moves on the trial arms, and count the arms that fail.

        Return None if there is no rig, if it is impossible, or if more than `most_failures` fail.
        """
        if rig is None or most_failures < 0 or unbuildable(rig) or misfits(rig):
            return None
        self.on_try()
        self.effort_left -= PLANNING_EFFORT
        arms = (
            with_random_errors(rig, rig.tolerances.times(factor), seed)
            for seed, factor in self.arms.copy()
        )
        try:
            results = first_faults(Choreographer(rig, self.speed), *_hardest_moves(rig), arms)
        except InputError:
            return None
        faults: list[Fault] = []
        for index, fault in enumerate(results):
            self.effort_left -= 1
            if fault:
                # This arm is tried early next time, so that a bad rig is dropped sooner.
                self.arms.insert(len(faults), self.arms.pop(index))
                faults.append(fault)
            if len(faults) > most_failures:
                return None
        return Tried(rig, len(faults), faults[0] if faults else None)

    def _time_rig(self, rig: Rig) -> float:
        """Return the mean seconds of the tower's first moves, or infinity if one has no path.

        A tall plinth is charged for, so that it is raised only for a gain that is worth having.
        """
        self.effort_left -= 2 * PLANNING_EFFORT
        plinth_s = SECONDS_PER_MM_OF_BLOCK * rig.pegs.plinth_height_mm
        return timed_tower_s(rig, most_moves=16) + plinth_s

    def best_of(self, rigs: Iterable[Rig | None], good_enough: int) -> Tried | None:
        """Return the first rig with at most `good_enough` failures, or else the one with fewest.

        Return None if every rig is impossible.
        """
        best = None
        for rig in rigs:
            best = self.try_rig(rig, best.failures - 1 if best else math.inf) or best
            if best and (best.failures <= good_enough or self.effort_left <= 0):
                break
        return best

    def reduce_failures(
        self, best: Tried, adjustments: Sequence[Adjustment], good_enough: int
    ) -> Tried:
        """Keep each adjustment that makes fewer arms fail, until at most `good_enough` do.

        One that helped is tried again later. The search also ends when its effort is used up.
        """
        waiting = list(adjustments)
        while waiting and self.effort_left > 0 and best.failures > good_enough:
            adjust = waiting.pop(0)
            if better := self.try_rig(adjust(best.rig), best.failures - 1):
                best = better
                waiting.append(adjust)
        return best

    def slow_down(self, best: Tried, adjustments: Sequence[Adjustment]) -> Tried:
        """Lower the pace while too many arms fail and it helps. Retry `adjustments` each time."""
        for pace in PACES:
            if best.failures <= FEW_FAILURES or pace >= best.rig.motion.pace:
                continue
            slower = best.rig.but(motion=best.rig.motion.but(pace=pace))
            if better := self.try_rig(slower, best.failures - 1):
                best = self.reduce_failures(better, adjustments, FEW_FAILURES)
        return best

    def tighten(self, best: Tried, adjustments: Sequence[Adjustment]) -> Tried:
        """Make all these adjustments at once, again and again, while that adds no failure.

        Then go on with each half of them in the same way. This gets near the quickest rig in a few
        trials, none of which needs to be timed.
        """
        while self.effort_left > 0:
            rig = best.rig
            for adjust in adjustments:
                rig = adjust(rig) or rig
            if rig == best.rig:
                break
            tighter = self.try_rig(rig, best.failures)
            if tighter is None and len(adjustments) == 1:
                break
            if tighter is None:
                middle = len(adjustments) // 2
                return self.tighten(self.tighten(best, adjustments[:middle]), adjustments[middle:])
            best = tighter
        return best

    def speed_up(self, best: Tried, adjustments: Sequence[Adjustment]) -> Tried:
        """Keep each adjustment that saves time and adds no failure, until the effort is used up."""
        best_s = self._time_rig(best.rig)
        waiting = list(adjustments)
        while waiting and self.effort_left > 0:
            adjust = waiting.pop(0)
            rig = adjust(best.rig)
            seconds = self._time_rig(rig) if rig else math.inf
            quicker = self.try_rig(rig, best.failures) if seconds < best_s else None
            if quicker:
                best = quicker
                best_s = seconds
                waiting.append(adjust)
        return best


def timed_tower_s(rig: Rig, most_moves: int | None = None) -> float:
    """Return the mean seconds of a move in the rig's tower, or infinity if one has no path."""
    try:
        return seconds_per_move(Choreographer(rig), most_moves=most_moves)
    except InputError:
        return math.inf


def _hardest_moves(rig: Rig) -> tuple[Arrangement, list[Move]]:
    """Return an arrangement, and the few moves from it that are likeliest to fail.

    The largest disk passes a tall stack. The smallest then leaves that stack, returns to it, and
    goes on to the largest.
    """
    first, middle, *_, last = rig.pegs.names
    count = rig.disks.count
    stacks = {first: [count], middle: list(range(count - 1, 0, -1))}
    moves = [Move(count, first, last)]
    if count > 1:
        moves += [Move(1, middle, first), Move(1, first, middle), Move(1, middle, last)]
    return Arrangement.from_dict({peg: stacks.get(peg, []) for peg in rig.pegs.names}), moves
