"""The moves of a speed round: those that an arm is likeliest to fail as it gets quicker."""

from typing import NamedTuple

from hanoi_robot.drivers.driver import Frame
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.check.cues import plan_cues


class RoundLeg(NamedTuple):
    """Half of a round, from the rest pose to the rest pose, and where it leaves the disks."""

    frames: list[Frame]
    end: Arrangement


def round_start(rig: Rig) -> Arrangement:
    """Return how the disks lie between rounds: the largest is free, beside the tallest stack."""
    first, second, *_ = rig.pegs.names
    return Arrangement(rig.pegs.names, (second,) * (rig.disks.count - 1) + (first,))


def plan_round(rig: Rig, speed: float) -> tuple[RoundLeg, RoundLeg]:
    """Plan a round's way out and its way back. Raise InputError if a move has no path.

    Every disk that is moved ends a leg on another peg, so one look shows any grip that missed.
    """
    motion = Choreographer(rig, speed)
    moves_out = _moves_out(rig)
    moves_back = [Move(move.disk, move.target, move.source) for move in reversed(moves_out)]
    out = _plan_leg(motion, round_start(rig), moves_out)
    return out, _plan_leg(motion, out.end, moves_back)


def _moves_out(rig: Rig) -> list[Move]:
    """Return the first half of a round.

    The heaviest disk makes the longest swing, past the tall stack. The smallest, which is gripped
    with the least to spare, goes from the highest place to the lowest. Then the empty hand swings
    all the way back for it, and carries it across.
    """
    first, second, *_, last = rig.pegs.names
    largest = rig.disks.count
    moves = [
        Move(1, second, first),
        Move(2, second, last),
        Move(1, first, last),
    ]
    return [Move(largest, first, last), *(move for move in moves if move.disk < largest)]


def _plan_leg(motion: Choreographer, start: Arrangement, moves: list[Move]) -> RoundLeg:
    """Plan some moves as a run makes them, each straight after the last, and the way to rest."""
    cues = list(plan_cues(motion, start, moves))
    return RoundLeg([frame for cue in cues for frame in cue.frames], cues[-1].arrangement)
