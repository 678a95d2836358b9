"""Plans every kind of move that a rig can be asked for, and finds the tightest spots."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product

from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer, Segment
from hanoi_robot.motion.clearance import Clearance
from hanoi_robot.motion.commands import pick_and_place
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig

EVERY_LEVEL_UP_TO = 5
"""With more disks than this, a disk is tried only at the lowest and highest level it can have."""


@dataclass(frozen=True)
class Survey:
    moves: int
    """How many were planned, each with the ways to it and from it."""
    clearance: Clearance | None
    joint_margin: tuple[float, str] | None
    refusal: str | None
    """Why the first move that cannot be made cannot."""


def survey(motion: Choreographer, *, every_level: bool = True) -> Survey:
    clearances, margins, moves = [], [], 0
    every_level &= motion.rig.disks.count <= EVERY_LEVEL_UP_TO
    for arrangement, move in kinds_of_move(motion.rig, every_level=every_level):
        try:
            for stretch in stretches_around(motion, arrangement, move):
                clearances += [stretch.clearance] if stretch.clearance else []
                margins.append(stretch.joint_margin)
        except InputError as refusal:
            why = str(refusal).removesuffix(" `hanoi-robot check` shows what would help.")
            return Survey(moves, None, None, f"{move}, from {arrangement}. {why}")
        moves += 1
    return Survey(moves, min(clearances), min(margins), None)


def kinds_of_move(rig: Rig, *, every_level: bool) -> Iterator[tuple[Arrangement, Move]]:
    """Yield each disk between each two pegs, from and to each level that it can have there.

    All other disks stand on a third peg, which makes that stack as tall as it can be.
    """
    pegs, count = rig.pegs.names, rig.disks.count
    for disk, (source, target) in product(range(count, 0, -1), permutations(pegs, 2)):
        larger = list(range(count, disk, -1))
        levels = range(len(larger) + 1) if every_level else {0, len(larger)}
        for under_source, under_target in product(levels, repeat=2):
            if (used := under_source + under_target) > len(larger):
                continue
            for third in (peg for peg in pegs if peg not in (source, target)):
                stacks: dict[str, list[int]] = {peg: [] for peg in pegs}
                stacks[source] = [*larger[:under_source], disk]
                stacks[target] = larger[under_source:used]
                stacks[third] = [*larger[used:], *range(disk - 1, 0, -1)]
                yield Arrangement.from_dict(stacks), Move(disk, source, target)


def stretches_around(motion: Choreographer, before: Arrangement, move: Move) -> Iterator[Segment]:
    """Yield the way from rest to a move, the move, and every way on from it."""
    plan, after = motion.move(motion.rest, before, move), before.after(move)
    yield from (plan.reach, plan.grip, plan.carry, motion.park(plan.end, after))
    for peg in after.pegs:
        if stack := after.stack(peg):
            next_move = Move(stack[-1], peg, peg)
            reach = pick_and_place(motion.rig, after, next_move, motion.overshoot_mm).reach
            yield motion.travel(plan.end, after, reach)
