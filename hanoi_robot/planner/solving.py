"""The shortest solution of a puzzle: its moves, their number, and any one of them directly."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from hanoi_robot.errors import InputError
from hanoi_robot.planner.algorithms import ALGORITHMS, Algorithm
from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import Move, Rule
from hanoi_robot.planner.puzzle import default_goal
from hanoi_robot.planner.subgoals import PlanNode, SubGoal, expand, moves_in

# A long solution repeats the same few sub-goals. The moves of those up to this length are cached.
_BATCH_MOVES = 1024


def solve(
    start: Arrangement,
    goal: Arrangement | None = None,
    *,
    rule: str = "free",
    algorithm: str | None = None,
) -> Iterator[Move]:
    """Stream a shortest solution. Memory grows with the disks, not with the moves.

    The default goal is the tower on the last peg, or on the first if it starts on the last.
    `rule` is free, adjacent or cyclic. `algorithm` picks recursive, alternating or binary, which
    move a whole tower on three pegs under the free rule. Bad input raises InputError at once.
    """
    task = root_subgoal(start, goal, rule)
    if algorithm is not None:
        return _solve_by_algorithm(task, algorithm)
    moves_in(task)  # Any search runs, or is refused, now and not at the first move.
    return chain.from_iterable(_batches(task))


def count_moves(start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free") -> int:
    """Return the number of moves that `solve` gives, without making them."""
    return moves_in(root_subgoal(start, goal, rule))


def is_proved_shortest(
    start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free"
) -> bool:
    """Return whether the planner's solution is proved to be the shortest.

    It is, except for a tower on five pegs, where Frame-Stewart is only presumed to be.
    """
    task = root_subgoal(start, goal, rule).trimmed()
    return not (len(task.pegs) > 4 and task.is_tower and task.rule is Rule.FREE)


def move_at(
    number: int, start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free"
) -> tuple[Move, Arrangement]:
    """Return one move of the solution, counted from 1, and the arrangement after it."""
    task = root_subgoal(start, goal, rule)
    if not 1 <= number <= moves_in(task):
        raise InputError(f"There is no move {number}: the solution has {moves_in(task)} moves.")
    places = list(start.places)
    pending: list[PlanNode] = [task]  # A stack, with the next part of the plan on top.
    while True:
        node = pending.pop()
        if isinstance(node, Move):
            places[node.disk - 1] = node.target
            number -= 1
            if number == 0:
                return node, Arrangement(start.pegs, tuple(places))
        elif moves_in(node) < number:  # Skip the whole sub-goal.
            places[node.smallest - 1 : node.largest] = node.goal
            number -= moves_in(node)
        else:
            pending += reversed(expand(node))


def root_subgoal(start: Arrangement, goal: Arrangement | None, rule: str) -> SubGoal:
    """Return the root of the tree of sub-goals, or raise InputError if there is no such puzzle."""
    for given in [start] if goal is None else [start, goal]:
        if not isinstance(given, Arrangement):
            raise InputError(f"{given!r} is not an Arrangement. Make one with Arrangement.parse.")
    goal = default_goal(start) if goal is None else goal
    if start.disks != goal.disks or set(start.pegs) != set(goal.pegs):
        raise InputError(
            f"The start has {start.disks} disks on {', '.join(start.pegs)} and the goal has"
            f" {goal.disks} on {', '.join(goal.pegs)}. Give both the same disks and pegs."
        )
    return SubGoal(start.places, goal.places, start.pegs, Rule.named(rule))


def _batches(node: PlanNode) -> Iterator[tuple[Move, ...]]:
    """Yield the moves of a plan in order, in batches that are small enough to cache."""
    if isinstance(node, Move) or moves_in(node) <= _BATCH_MOVES:
        yield _all_moves(node)
    else:
        for child in expand(node):
            yield from _batches(child)


@lru_cache(maxsize=512)
def _all_moves(node: PlanNode) -> tuple[Move, ...]:
    """Return every move of a short plan, in order."""
    return (node,) if isinstance(node, Move) else tuple(chain(*map(_all_moves, expand(node))))


def _solve_by_algorithm(task: SubGoal, algorithm: str) -> Iterator[Move]:
    """Move a tower by the named classic algorithm. Raise InputError if that cannot do the task."""
    if algorithm not in ALGORITHMS:
        raise InputError(
            f"There is no algorithm {algorithm!r}. Choose from {', '.join(Algorithm)}."
        )
    if not task.is_tower or len(task.pegs) != 3 or task.rule is not Rule.FREE:
        raise InputError(
            f"The {algorithm} algorithm moves only a whole tower on three pegs, under the "
            "free rule (a disk may go to any peg).\n"
            "Leave the algorithm out, and the planner solves this puzzle too."
        )
    source = task.start[0]
    target = task.goal[0]
    if source == target:
        return iter(())
    (spare,) = set(task.pegs) - {source, target}
    return ALGORITHMS[Algorithm(algorithm)](len(task.start), source, target, spare)
