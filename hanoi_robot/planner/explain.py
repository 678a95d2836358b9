"""Why each move is made: the tree of sub-goals in words, and the next move's reason as data."""

from collections.abc import Iterator
from typing import NamedTuple

from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import Move
from hanoi_robot.planner.solving import whole_task
from hanoi_robot.planner.subgoals import Part, SubGoal, length, split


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
    parts = split(whole_task(start, goal, rule))
    while parts and isinstance(first := parts[0], SubGoal):
        if reason := _reason(first, parts[1:]):
            reasons.append(reason)
        parts = split(first)
    return tuple(reasons)


def explain(
    start: Arrangement, goal: Arrangement | None = None, *, rule: str = "free"
) -> Iterator[str]:
    """Stream the lines of the tree of sub-goals. Its leaves are the moves, numbered in order."""
    task = whole_task(start, goal, rule)
    return _lines(task, (), 0, "", "") if length(task) else iter(())


def _reason(task: SubGoal, later: tuple[Part, ...]) -> MoveReason | None:
    if not later or task.smallest > 1:
        return None
    waiting = later[0]
    if isinstance(waiting, SubGoal):  # The lower part of a tower, on four or five pegs.
        waiting = Move(waiting.largest, waiting.start[-1], waiting.goal[-1])
    return MoveReason(task.largest, task.goal[0], waiting)


def _lines(part: Part, later: tuple[Part, ...], done: int, twig: str, stem: str) -> Iterator[str]:
    while isinstance(part, SubGoal) and len(split(part)) == 1:
        (part,) = split(part)
    if isinstance(part, Move):
        yield f"{twig}{done + 1}. {part}"
        return
    yield f"{twig}{_words(part, _reason(part, later))} ({length(part)} moves)"
    parts = split(part)
    for index, smaller in enumerate(parts, 1):
        branch, below = ("└─ ", "   ") if index == len(parts) else ("├─ ", "│  ")
        yield from _lines(smaller, parts[index : index + 1], done, stem + branch, stem + below)
        done += length(smaller)


def _words(task: SubGoal, reason: MoveReason | None) -> str:
    span = f"{task.smallest} to {task.largest}"
    disks = f"disks {span}" if task.largest > task.smallest else "the smallest disk"
    if task.is_tower:
        words = f"Take {disks} from {task.start[0]} to {task.goal[0]}"
    elif len(set(task.goal)) == 1:
        words = f"Gather {disks} on {task.goal[0]}"
    else:
        words = f"Arrange {disks} as {Arrangement(task.pegs, task.goal)}"
    if reason:
        words += f", so that disk {reason.so_that.disk} can reach {reason.so_that.target}"
    return words
