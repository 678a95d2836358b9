"""A shortest solution as a tree of sub-goals, from which moves, counts and reasons are read."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from hanoi_robot.planner.moves import Move, Rule
from hanoi_robot.planner.search import search


class SubGoal(NamedTuple):
    """Take a run of consecutive disks from one set of places to another."""

    start: tuple[str, ...]  # Each disk's peg, smallest disk first.
    goal: tuple[str, ...]
    pegs: tuple[str, ...]  # Those that no smaller disk blocks.
    rule: Rule
    smallest: int = 1

    @property
    def largest(self) -> int:
        """The number of the largest disk."""
        return self.smallest + len(self.start) - 1

    @property
    def is_tower(self) -> bool:
        """Whether the disks begin on one peg and end on one peg."""
        return len(set(self.start)) == len(set(self.goal)) == 1

    def between(self, start: tuple[str, ...], goal: tuple[str, ...]) -> "SubGoal":
        """Return a sub-goal that takes this one's smallest disks from `start` to `goal`."""
        return SubGoal(start, goal, self.pegs, self.rule, self.smallest)

    def trimmed(self) -> "SubGoal":
        """Return this sub-goal without its largest disks that are in place, and so never move."""
        disks = len(self.start)
        while disks and self.start[disks - 1] == self.goal[disks - 1]:
            disks -= 1
        return self.between(self.start[:disks], self.goal[:disks])


PlanNode = Move | SubGoal
"""A node of a plan's tree. The leaves are moves."""


# A puzzle of n disks has about 12 n distinct sub-goals, however many moves it takes.
@lru_cache(maxsize=4096)
def expand(task: SubGoal) -> tuple[PlanNode, ...]:
    """Return the moves and smaller sub-goals that reach a sub-goal in the fewest moves."""
    task = task.trimmed()
    if not task.start:
        return ()
    if len(task.pegs) == 3:
        return min(_ways_of_largest_disk(task), key=lambda parts: sum(map(moves_in, parts)))
    if task.is_tower and task.rule is Rule.FREE:
        return _frame_stewart(task)
    return search(task.start, task.goal, task.pegs, task.rule)


@lru_cache(maxsize=4096)
def moves_in(node: PlanNode) -> int:
    """Return how many moves a part of a plan takes, without listing them."""
    return 1 if isinstance(node, Move) else sum(map(moves_in, expand(node)))


def _ways_of_largest_disk(task: SubGoal) -> Iterator[tuple[PlanNode, ...]]:
    """Yield the plans in which the largest disk goes straight home, and by way of the spare peg.

    No third way is shorter, for a disk gains nothing by coming back to a peg. While it moves,
    all the others must wait on the remaining peg, and that fixes the sub-goals in between.

    The detour moves that disk twice, but can save the others more. So both must be counted.
    """
    source = task.start[-1]
    target = task.goal[-1]
    (spare,) = set(task.pegs) - {source, target}
    # Each hop is the largest disk's source and target, and the peg where the others wait.
    straight = [(source, target, spare)]
    detour = [(source, spare, target), (spare, target, source)]
    for hops in straight, detour:
        if all(task.rule.allows(task.pegs, here, there) for here, there, _ in hops):
            parts: list[PlanNode] = []
            others = task.start[:-1]
            for here, there, aside in hops:
                waiting = (aside,) * len(others)
                parts += task.between(others, waiting), Move(task.largest, here, there)
                others = waiting
            parts.append(task.between(others, task.goal[:-1]))
            yield tuple(filter(moves_in, parts))


def _frame_stewart(task: SubGoal) -> tuple[PlanNode, ...]:
    """Return the Frame-Stewart plan for a tower on four or five pegs.

    It parks the top disks on a spare peg, moves the rest without that peg, and fetches the top.
    """
    parking = next(peg for peg in task.pegs if peg not in (task.start[0], task.goal[0]))
    _, top = _best_parking(len(task.start), len(task.pegs))
    parked = (parking,) * top
    others = tuple(peg for peg in task.pegs if peg != parking)
    parts = (
        task.between(task.start[:top], parked),
        SubGoal(task.start[top:], task.goal[top:], others, task.rule, task.smallest + top),
        task.between(parked, task.goal[:top]),
    )
    return tuple(part for part in parts if part.start)


@cache
def _best_parking(disks: int, pegs: int) -> tuple[int, int]:
    """Return the fewest moves for a tower, and how many disks to park to achieve them."""
    if pegs == 3 or disks == 0:
        return 2**disks - 1, 0
    return min(
        (2 * _best_parking(top, pegs)[0] + _best_parking(disks - top, pegs - 1)[0], top)
        for top in range(disks)
    )
