"""Plans every kind of move that a rig can be asked for, and finds the smallest margins."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer, Segment
from hanoi_robot.motion.clearance import Clearance
from hanoi_robot.motion.commands import pick_and_place
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig

EVERY_LEVEL_UP_TO = 5
"""With more disks than this, a disk is tried only at the lowest and highest level it can have."""


class MoveSurvey(NamedTuple):
    """How many kinds of move were planned, and the smallest margins in any of them."""

    moves: int
    clearance: Clearance | None = None
    joint_margin: tuple[float, str] | None = None
    """In degrees, with the joint's name."""
    refusal: str | None = None
    """The first impossible move, and why it is impossible."""


def survey_moves(motion: Choreographer, *, every_level: bool = True) -> MoveSurvey:
    """Plan every kind of move, and return the smallest margins or the first impossible move.

    Without `every_level`, each disk is tried only at its lowest and highest level in a stack.
    """
    every_level = every_level and motion.rig.disks.count <= EVERY_LEVEL_UP_TO
    moves = list(kinds_of_move(motion.rig, every_level=every_level))
    margins = []
    for planned, (arrangement, move) in enumerate(moves):
        try:
            segments = segments_around(motion, arrangement, move)
            margins += [(segment.clearance, segment.joint_margin) for segment in segments]
        except InputError as refusal:
            why = str(refusal).removesuffix(" `hanoi-robot check` shows what would help.")
            return MoveSurvey(planned, refusal=f"{move}, from {arrangement}. {why}")
    clearances, joint_margins = zip(*margins, strict=True)
    return MoveSurvey(len(moves), min(filter(None, clearances)), min(joint_margins))


def kinds_of_move(rig: Rig, *, every_level: bool) -> Iterator[tuple[Arrangement, Move]]:
    """Yield each disk's move between each two pegs, from and to each level that it can have.

    Each move comes with the arrangement before it. All other disks stand on a third peg, which
    makes that stack as tall as it can be.
    """
    for disk, (source, target) in product(
        range(rig.disks.count, 0, -1), permutations(rig.pegs.names, 2)
    ):
        larger = list(range(rig.disks.count, disk, -1))
        levels = range(len(larger) + 1) if every_level else {0, len(larger)}
        other_pegs = [peg for peg in rig.pegs.names if peg not in (source, target)]
        for under_source, under_target, third in product(levels, levels, other_pegs):
            used = under_source + under_target
            if used <= len(larger):
                stacks = {
                    **{peg: [] for peg in rig.pegs.names},
                    source: [*larger[:under_source], disk],
                    target: larger[under_source:used],
                    third: [*larger[used:], *range(disk - 1, 0, -1)],
                }
                yield Arrangement.from_dict(stacks), Move(disk, source, target)


def segments_around(motion: Choreographer, before: Arrangement, move: Move) -> Iterator[Segment]:
    """Yield the path from rest to a move, the move itself, and every path that can follow it."""
    plan = motion.move(motion.rest, before, move)
    after = before.after(move)
    yield from (plan.reach, plan.grip, plan.carry, motion.park(plan.end, after))
    for peg in after.pegs:
        if stack := after.stack(peg):
            next_move = Move(stack[-1], peg, peg)
            reach = pick_and_place(motion.rig, after, next_move, motion.overshoot_mm).reach
            yield motion.travel(plan.end, after, reach)
