"""Breadth-first search, for the puzzles on four and five pegs that no recursion solves exactly."""

from collections import deque
from itertools import permutations

from hanoi_robot.errors import InputError
from hanoi_robot.planner.moves import Move, Rule

# By number of pegs. Either is under 400,000 arrangements: a few seconds and tens of megabytes.
MAX_SEARCHED_DISKS = {4: 9, 5: 8}


class TooLargeToSearchError(InputError):
    """The puzzle is legal, but its shortest solution is beyond the search."""


def search(
    start: tuple[str, ...], goal: tuple[str, ...], pegs: tuple[str, ...], rule: Rule
) -> tuple[Move, ...]:
    """Return a shortest solution. `start` and `goal` give each disk's peg, smallest disk first."""
    disks = len(start)
    limit = MAX_SEARCHED_DISKS[len(pegs)]
    if disks > limit:
        raise TooLargeToSearchError(
            f"This puzzle needs an exact search over {disks} disks, and on {len(pegs)} pegs the"
            f" search stops at {limit}.\nUse fewer disks, three pegs, or a whole tower under the"
            " free rule."
        )
    # An arrangement is one integer: a field of bits for each peg, and in it a bit for each disk.
    first, last = (
        sum(1 << (pegs.index(peg) * disks + bit) for bit, peg in enumerate(places))
        for places in (start, goal)
    )
    routes = [
        (pegs.index(source) * disks, pegs.index(target) * disks)
        for source, target in permutations(pegs, 2)
        if rule.allows(pegs, source, target)
    ]
    came_from = _breadth_first(first, last, routes, peg_mask=2**disks - 1)
    moves = []
    while last != first:
        before = came_from[last]
        # The move cleared one bit and set another.
        source, bit = divmod((before & ~last).bit_length() - 1, disks)
        target = ((last & ~before).bit_length() - 1) // disks
        moves.append(Move(bit + 1, pegs[source], pegs[target]))
        last = before
    return tuple(reversed(moves))


def _breadth_first(
    first: int, last: int, routes: list[tuple[int, int]], peg_mask: int
) -> dict[int, int]:
    """Search from one arrangement until another is reached. Return each one's predecessor.

    An arrangement has a field of bits for each peg, with a bit for each disk, smallest lowest.
    `routes` are the offsets of the source's and the target's field, for each allowed move.
    """
    came_from = {first: first}
    frontier = deque([first])
    while last not in came_from:
        here = frontier.popleft()
        for source, target in routes:
            stack = (here >> source) & peg_mask
            top = stack & -stack  # The lowest set bit.
            smaller_on_target = (here >> target) & (top - 1)
            if top and not smaller_on_target:
                there = here ^ (top << source) ^ (top << target)
                if there not in came_from:
                    came_from[there] = here
                    frontier.append(there)
    return came_from
