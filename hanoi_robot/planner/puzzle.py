"""A start and a goal from what the user gave, with defaults for what they left out."""

from collections.abc import Sequence

from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.notation import PEGS, is_bare_peg


def default_goal(start: Arrangement) -> Arrangement:
    """Return the tower on the last peg, or on the first if it already stands on the last."""
    last = Arrangement.tower(start.disks, start.pegs[-1], start.pegs)
    return Arrangement.tower(start.disks, start.pegs[0], start.pegs) if start == last else last


def stated_disks(*typed: str | None, disks: int | None, pegs: Sequence[str]) -> int | None:
    """Return `disks`, else the disk count of the first typed arrangement that lists its disks."""
    spelt_out = [text for text in typed if text is not None and not is_bare_peg(text)]
    if disks is None and spelt_out:
        return Arrangement.parse(spelt_out[0], pegs=pegs).disks
    return disks


def read_puzzle(
    start: str | None,
    goal: str | None,
    *,
    disks: int | None,
    pegs: Sequence[str] = PEGS,
    default_disks: int,
) -> tuple[Arrangement, Arrangement]:
    """Return the start and the goal. Without a start, the tower stands on the first peg."""
    disks = stated_disks(start, goal, disks=disks, pegs=pegs)
    disks = default_disks if disks is None else disks
    first = Arrangement.parse(pegs[0] if start is None else start, disks, pegs)
    last = default_goal(first) if goal is None else Arrangement.parse(goal, disks, pegs)
    return first, last
