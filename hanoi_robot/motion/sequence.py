"""Plans a sequence of moves ahead of time, from the rest pose on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import InputError
from hanoi_robot.motion.choreographer import CACHED_MOVES, Choreographer
from hanoi_robot.motion.segment import MovePlan
from hanoi_robot.planner import Arrangement, Move


class PlannedMove(NamedTuple):
    plan: MovePlan
    after: Arrangement

    @property
    def frame_count(self) -> int:
        """From the end of the move before, or from rest, to the end of this one."""
        return len(self.plan.reach.frames) + len(self.plan.handling)


def plan_sequence(
    motion: Choreographer, start: Arrangement, moves: Iterable[Move]
) -> Iterator[PlannedMove]:
    """Yield each move's plan, begun where the last ended. One with no path raises InputError."""
    stance, arrangement = motion.rest, start
    for move in moves:
        plan = motion.move(stance, arrangement, move)
        stance, arrangement = plan.end, arrangement.after(move)
        yield PlannedMove(plan, arrangement)


def mean_seconds(planned: Sequence[PlannedMove]) -> float:
    """Return the seconds a move, from the first grip to the last release."""
    frames = sum(each.frame_count for each in planned) - len(planned[0].plan.reach.frames)
    return frames * FRAME_S / len(planned)


def forecast_s(
    motion: Choreographer, start: Arrangement, moves: Iterable[Move], total: int
) -> float:
    """Return the time that `total` moves take from rest to rest, judged by the first of them.

    Their plans stay in the cache, ready for the arm. A refusal names its move.
    """
    first, planned = list(islice(moves, CACHED_MOVES)), list[PlannedMove]()
    try:
        for each in plan_sequence(motion, start, first):
            planned.append(each)
    except InputError as refusal:
        raise InputError(f"{first[len(planned)]} (move {len(planned) + 1}): {refusal}") from None
    if not planned:
        return 0.0
    frames, last = sum(each.frame_count for each in planned), planned[-1]
    parking = motion.park(last.plan.end, last.after)
    return (frames * total / len(planned) + len(parking.frames)) * FRAME_S
