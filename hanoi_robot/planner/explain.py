"""Why each move is made: the tree of sub-goals in words, and the next move's reason as data."""

from collections.abc import Iterator
from typing import NamedTuple

from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import Move
from hanoi_robot.planner.solving import root_subgoal
from hanoi_robot.planner.subgoals import PlanNode, SubGoal, expand, moves_in


class MoveReason(NamedTuple):
    """Disks 1 to `disks` go to `peg`, so that a larger disk can make the move `so_that`."""

    disks: int
    peg: str
    so_that: Move


def why_next(
    start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free"
) -> tuple[MoveReason, ...]:
    """Return the sub-goals that the next move of a shortest solution serves, outermost first.

    The result is empty when the puzzle is solved, when the way is clear for the largest misplaced
    disk to move, and when the solution comes from the search, which knows no sub-goals.
    """
    reasons = []
    parts = expand(root_subgoal(start, goal, rule))
    while parts and isinstance(parts[0], SubGoal):
        if reason := _reason_for(parts[0], parts[1:]):
            reasons.append(reason)
        parts = expand(parts[0])
    return tuple(reasons)


def explain(
    start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free"
) -> Iterator[str]:
    """Stream the lines of the tree of sub-goals. Its leaves are the moves, numbered in order."""
    root = root_subgoal(start, goal, rule)
    return _tree_lines(root, (), 0, "", "") if moves_in(root) else iter(())


def _reason_for(subgoal: SubGoal, following: tuple[PlanNode, ...]) -> MoveReason | None:
    """Return which larger disk's move a sub-goal makes way for, given the plan's next parts.

    Return None if nothing follows it, or if it does not move the smallest disks.
    """
    if not following or subgoal.smallest > 1:
        return None
    waiting = following[0]
    if isinstance(waiting, SubGoal):  # The lower part of a tower, on four or five pegs.
        waiting = Move(waiting.largest, waiting.start[-1], waiting.goal[-1])
    return MoveReason(subgoal.largest, subgoal.goal[0], waiting)


def _tree_lines(
    node: PlanNode, following: tuple[PlanNode, ...], moves_before: int, prefix: str, indent: str
) -> Iterator[str]:
    """Yield the lines that draw a move, or a sub-goal and all below it, as a text tree.

    `following` are the node's later siblings. `prefix` begins its own line, and `indent` those of
    its children.
    """
    while isinstance(node, SubGoal) and len(expand(node)) == 1:
        (node,) = expand(node)
    if isinstance(node, Move):
        yield f"{prefix}{moves_before + 1}. {node}"
        return
    yield f"{prefix}{_describe(node, _reason_for(node, following))} ({moves_in(node)} moves)"
    children = expand(node)
    for index, child in enumerate(children, 1):
        later = children[index:]
        branch, below = ("├─ ", "│  ") if later else ("└─ ", "   ")
        yield from _tree_lines(child, later, moves_before, indent + branch, indent + below)
        moves_before += moves_in(child)


def _describe(subgoal: SubGoal, reason: MoveReason | None) -> str:
    """Return a sub-goal in words, like `Gather disks 1 to 2 on B, so that disk 3 can reach C`."""
    span = f"disks {subgoal.smallest} to {subgoal.largest}"
    disks = span if subgoal.largest > subgoal.smallest else "the smallest disk"
    if subgoal.is_tower:
        words = f"Take {disks} from {subgoal.start[0]} to {subgoal.goal[0]}"
    elif len(set(subgoal.goal)) == 1:
        words = f"Gather {disks} on {subgoal.goal[0]}"
    else:
        words = f"Arrange {disks} as {Arrangement(subgoal.pegs, subgoal.goal)}"
    if reason:
        words += f", so that disk {reason.so_that.disk} can reach {reason.so_that.target}"
    return words
