"""Whether what stands on the table can be built where the rig puts it."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.shapes import Block
from hanoi_robot.rig.solids import plinths, rest_block

TOUCHING_MM = 0.05
"""Blocks may abut. Figures that were rounded can overlap by this much."""
CRADLE_SIDE_MM = 2.2
CRADLE_END_MM = 12.2
"""How far the cradles that fix a puzzle's board reach beyond its front and back, and its ends."""


def footprints(rig: Rig) -> list[Block]:
    """Return the plinths, or the board as large as it is in its cradles."""
    if rig.pegs.board is None:
        return plinths(rig)
    (board,) = plinths(rig)
    length_mm = board.length_mm + 2 * CRADLE_SIDE_MM
    width_mm = board.width_mm + 2 * CRADLE_END_MM
    return [board._replace(length_mm=length_mm, width_mm=width_mm)]


def overlaps(rig: Rig) -> Iterator[tuple[str, str, float]]:
    """Yield each two things whose footprints overlap, and how deeply."""
    blocks = [block for block in (*footprints(rig), rest_block(rig)) if block.top_mm > 0]
    for one, other in combinations(blocks, 2):
        depth_mm = -gap_mm(one, other)
        if depth_mm > TOUCHING_MM:
            yield one.name, other.name, depth_mm
    for block in blocks:
        nearest_mm = math.hypot(block.x_mm, block.y_mm) - block.length_mm / 2
        depth_mm = rig.arm.base_plate_mm / 2 - nearest_mm
        if depth_mm > TOUCHING_MM:
            yield block.name, "base plate", depth_mm


def unbuildable(rig: Rig) -> str | None:
    """Return a sentence that names two things whose footprints overlap, or None if none do.

    Plinths that would abut in a straight row are taken for what they describe: one board.
    """
    spacings_mm = row_spacings_mm(rig)
    abutting = spacings_mm and min(spacings_mm) > rig.pegs.plinth_width_mm - TOUCHING_MM
    for one, other, depth_mm in overlaps(rig):
        if not (abutting and one.startswith("plinth") and other.startswith("plinth")):
            return f"The footprints of {one} and {other} overlap by {max(depth_mm, 0.1):.1f} mm."
    return None


def gap_mm(one: Block, other: Block) -> float:
    """Return the widest gap between two blocks along a side of either. Negative is an overlap."""
    cos = abs(math.cos(one.heading_rad - other.heading_rad))
    sin = abs(math.sin(one.heading_rad - other.heading_rad))
    gaps_mm = []
    for near, far in ((one, other), (other, one)):
        along_mm, across_mm = near.local(far.x_mm, far.y_mm)
        gaps_mm += [
            abs(along_mm) - (near.length_mm + far.length_mm * cos + far.width_mm * sin) / 2,
            abs(across_mm) - (near.width_mm + far.length_mm * sin + far.width_mm * cos) / 2,
        ]
    return max(gaps_mm)


def row_spacings_mm(rig: Rig) -> list[float] | None:
    """Return the distance from each peg to the next, if all stand level and in a straight row."""
    places = list(rig.pegs.at.values())
    spacings_mm = [math.dist(one.xy_mm, other.xy_mm) for one, other in pairwise(places)]
    straight = sum(spacings_mm) - math.dist(places[0].xy_mm, places[-1].xy_mm) < TOUCHING_MM
    return spacings_mm if straight and len({place.z_mm for place in places}) == 1 else None
