"""How often a rig solves its tower on simulated arms that differ from it within its tolerances."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from hanoi_robot.backends import TWIN, Backend
from hanoi_robot.errors import Fault, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move, solve
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.arm_errors import with_random_errors
from hanoi_robot.workshop.check.cues import plan_cues, play_cues


class Trials(NamedTuple):
    """The simulated arms on which a rig is tried."""

    arms: int = 40
    backend: Backend = TWIN
    """Supplies the simulator. A real backend supplies the twin."""
    own_arm: Rig | None = None
    """The true figures of one particular simulated arm, which is tried as well."""
    most_faults: float = math.inf
    """Once more arms than this have failed, the rest are not tried and count as failures."""


class SolveRate(NamedTuple):
    """How many simulated arms solved the tower cleanly, of how many, and the commonest fault."""

    clean: int
    arms: int
    usual_fault: Fault | None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95 % confidence interval for the chance of a clean solve."""
        z2 = 1.96**2
        middle = (self.clean + z2 / 2) / (self.arms + z2)
        spread = self.clean * (self.arms - self.clean) / self.arms + z2 / 4
        half_width = math.sqrt(z2 * spread) / (self.arms + z2)
        return max(middle - half_width, 0.0), min(middle + half_width, 1.0)


def tower_solution(rig: Rig) -> tuple[Arrangement, list[Move]]:
    """Return the rig's full tower on its first peg, and its solution's first 63 moves at most."""
    start = Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names)
    return start, list(islice(solve(start), 63))


def solve_rate(motion: Choreographer, trials: Trials) -> SolveRate:
    """Solve the tower on seeded arms within the rig's tolerances, and count the clean solves."""
    arms = (
        with_random_errors(motion.rig, motion.rig.tolerances, seed) for seed in range(trials.arms)
    )
    clean = 0
    faults = []
    for fault in first_faults(motion, *tower_solution(motion.rig), arms, trials.backend):
        if fault:
            faults.append(fault)
        else:
            clean += 1
        if len(faults) > trials.most_faults:
            break
    counts = Counter(fault.code for fault in faults)
    return SolveRate(clean, trials.arms, max(faults, key=lambda f: counts[f.code], default=None))


def first_faults(
    motion: Choreographer,
    start: Arrangement,
    moves: list[Move],
    true_arms: Iterable[Rig],
    backend: Backend = TWIN,
) -> Iterator[Fault | None]:
    """Plan the moves once, and yield each simulated arm's first fault in playing them, or None.

    Raise InputError at once if some move has no path. An arm plays only when its result is needed.
    """
    cues = list(plan_cues(motion, start, moves))
    return (play_cues(motion.rig, cues, backend.make_simulator(a, start)).fault for a in true_arms)


def inward_creep_mm(rig: Rig) -> float | None:
    """Return how far the smallest disk creeps towards the arm each time that the twin moves it.

    Return None if the twin cannot solve the tower.
    """
    start, moves = tower_solution(rig)
    twin = TWIN.make_simulator(rig, start)
    try:
        if play_cues(rig, plan_cues(Choreographer(rig), start, moves), twin).fault:
            return None
    except InputError:  # Some move has no path, and `check` will name it.
        return None
    its_moves = [move for move in moves if move.disk == 1]
    peg_radius_mm = math.hypot(*rig.pegs.at[its_moves[-1].target].xy_mm)
    return (peg_radius_mm - math.hypot(*twin.world().disks[0][:2])) / len(its_moves)
