"""The moves of a speed round: those that an arm is likeliest to fail as it gets quicker."""

from typing import NamedTuple

from hanoi_robot.drivers.driver import Frame
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.check.cues import plan_cues


class RoundLeg(NamedTuple):
    """Some moves, from the rest pose to the rest pose, and where they leave the disks."""

    frames: list[Frame]
    end: Arrangement


def round_start(rig: Rig) -> Arrangement:
    """Return how the disks lie between rounds: the largest is free, beside the tallest stack."""
    first, second, *_ = rig.pegs.names
    return Arrangement(rig.pegs.names, (second,) * (rig.disks.count - 1) + (first,))


def plan_round(rig: Rig, speed: float, *, move_by_move: bool) -> list[RoundLeg]:
    """Plan a round, which takes the disks across and back. Raise InputError if a move has no path.

    With `move_by_move`, the arm goes to rest after each move, to give a camera a clear view.
    """
    motion = Choreographer(rig, speed)
    out = _moves_out(rig)
    moves = out + [Move(move.disk, move.target, move.source) for move in reversed(out)]
    legs = []
    arrangement = round_start(rig)
    for in_one_go in [[move] for move in moves] if move_by_move else [moves]:
        cues = list(plan_cues(motion, arrangement, in_one_go))
        arrangement = cues[-1].arrangement
        legs.append(RoundLeg([frame for cue in cues for frame in cue.frames], arrangement))
    return legs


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
