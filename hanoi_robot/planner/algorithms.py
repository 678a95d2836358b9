"""The three classic ways to move a tower on three pegs. All give the one shortest solution.

Before the largest of n disks can move, the others must stand on the spare peg, and afterwards they
must get back onto it. So a tower takes 2**n - 1 moves.
"""

from collections.abc import Iterator
from enum import StrEnum
from itertools import cycle

from hanoi_robot.planner.moves import Move


class Algorithm(StrEnum):
    """A classic algorithm, by the name that users choose it with."""

    RECURSIVE = "recursive"
    ALTERNATING = "alternating"
    BINARY = "binary"


def recursive(disks: int, source: str, target: str, spare: str) -> Iterator[Move]:
    """Yield a tower's moves by recursion: the rest aside, the largest across, the rest on top."""
    if disks:
        yield from recursive(disks - 1, source, spare, target)
        yield Move(disks, source, target)
        yield from recursive(disks - 1, spare, target, source)


def alternating(disks: int, source: str, target: str, spare: str) -> Iterator[Move]:
    """Yield a tower's moves: in turn, disk 1 steps round the pegs, and the other legal move."""
    floor = disks + 1  # An empty peg behaves like a disk too large to move.
    stacks = {source: list(range(floor, 0, -1)), target: [floor], spare: [floor]}
    a, b, c = (source, target, spare) if disks % 2 else (source, spare, target)
    for here, there, other in cycle([(a, b, c), (b, c, a), (c, a, b)]):
        stacks[there].append(stacks[here].pop())
        yield Move(1, here, there)
        if len(stacks[target]) == floor:
            return
        giver, taker = (here, other) if stacks[here][-1] < stacks[other][-1] else (other, here)
        stacks[taker].append(stacks[giver].pop())
        yield Move(stacks[taker][-1], giver, taker)


def binary(disks: int, source: str, target: str, spare: str) -> Iterator[Move]:
    """Yield a tower's moves from a binary counter.

    The trailing zeros of a move's number pick the disk, and the disk's parity its direction.
    """
    ring = (source, target, spare)
    for number in range(1, 2**disks):
        disk = (number & -number).bit_length()
        step = -1 if (disks - disk) % 2 else 1
        earlier_moves = number >> disk  # Of this disk, which always circles the same way.
        yield Move(disk, ring[earlier_moves * step % 3], ring[(earlier_moves + 1) * step % 3])


ALGORITHMS = {
    Algorithm.RECURSIVE: recursive,
    Algorithm.ALTERNATING: alternating,
    Algorithm.BINARY: binary,
}
