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
    """A move's plan, and the arrangement that it leaves."""

    plan: MovePlan
    after: Arrangement

    @property
    def frame_count(self) -> int:
        """The number of frames from the end of the move before, or from rest, to its own end."""
        return len(self.plan.reach.frames) + len(self.plan.handling)


def plan_sequence(
    motion: Choreographer, start: Arrangement, moves: Iterable[Move]
) -> Iterator[PlannedMove]:
    """Yield each move's plan, begun where the last ended. One with no path raises InputError."""
    stance = motion.rest
    arrangement = start
    for move in moves:
        plan = motion.move(stance, arrangement, move)
        stance = plan.end
        arrangement = arrangement.after(move)
        yield PlannedMove(plan, arrangement)


def mean_seconds(planned: Sequence[PlannedMove]) -> float:
    """Return the mean time of a move, counted from the first grip to the last release."""
    frames = sum(each.frame_count for each in planned) - len(planned[0].plan.reach.frames)
    return frames * FRAME_S / len(planned)


def forecast_s(
    motion: Choreographer, start: Arrangement, moves: Iterable[Move], total: int
) -> float:
    """Estimate how long `total` moves take from rest to rest, by planning the first of them.

    Their plans stay in the cache, ready for the arm. If one cannot be planned, raise InputError
    with that move's number.
    """
    first = list(islice(moves, CACHED_MOVES))
    planned: list[PlannedMove] = []
    try:
        for each in plan_sequence(motion, start, first):
            planned.append(each)
    except InputError as refusal:
        raise InputError(f"{first[len(planned)]} (move {len(planned) + 1}): {refusal}") from None
    if not planned:
        return 0.0
    frames = sum(each.frame_count for each in planned)
    parking = motion.park(planned[-1].plan.end, planned[-1].after)
    return (frames * total / len(planned) + len(parking.frames)) * FRAME_S
