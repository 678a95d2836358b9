"""What stands where on the board, and how it is fixed. The STL files and the PDF both follow it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import CRADLE_END_MM, CRADLE_SIDE_MM, overlaps
from hanoi_robot.rig.puzzle import Nest
from hanoi_robot.rig.shapes import Block
from hanoi_robot.rig.solids import plinths, rest_block, stations

Point = tuple[float, float]

FOOT_MM = 15.0
"""How far a peg goes down into its plinth, and on into the board if the plinth is thinner."""
GLUE_GAP_MM = 0.2
"""A socket is this much wider than its peg."""
SCREW_MM = 3.4
SCREW_HEAD_MM = 7.0
"""Clearances for a 3 mm wood screw. Its head is sunk, so that nothing stands in the arm's way."""
WALL_MM = 2.5
BOARD_MARGIN_MM = 15.0
UNDER_SCREW_HEAD_MM = 4.0
CRADLE_GAP_MM = 0.2
"""Between a bought puzzle's board and each lip of its cradles."""
LIP_MM, END_WALL_MM = CRADLE_SIDE_MM - CRADLE_GAP_MM, CRADLE_END_MM - CRADLE_GAP_MM
"""A cradle's end holds screws, because there may be no room for them under the puzzle."""
SEAT_MM = 25.0
"""How far a cradle reaches along the puzzle: past any rounding of its corners."""


class Box(NamedTuple):
    left_mm: float
    bottom_mm: float
    width_mm: float
    height_mm: float


@dataclass(frozen=True)
class Stand:
    """A plinth or the rest block. Its own axes run away from the arm, and to the left of that."""

    block: Block
    socket_mm: float
    """The diameter of the hole for a peg, or 0."""
    nest: Nest | None = field(default=None, kw_only=True)
    """The cone on its top, for disks that nest."""

    @property
    def is_made(self) -> bool:
        """One without height or cone is only a mark on the board."""
        return self.block.top_mm > 0 or self.nest is not None

    @property
    def corners(self) -> list[Point]:
        along, across = self.block.length_mm / 2, self.block.width_mm / 2
        return [(-along, -across), (along, -across), (along, across), (-along, across)]

    @property
    def screws(self) -> list[Point]:
        """One in each corner, or as many as there is room for."""
        inset_mm = SCREW_HEAD_MM / 2 + WALL_MM
        spans = [size / 2 - inset_mm for size in (self.block.length_mm, self.block.width_mm)]
        if self.block.top_mm <= 0 or min(spans) < 0:
            return []
        rows = [(-span, span) if 2 * span >= SCREW_HEAD_MM + WALL_MM else (0.0,) for span in spans]
        middle_mm = self.nest.base_mm if self.nest else self.socket_mm
        clear_mm = middle_mm / 2 + inset_mm if middle_mm else 0
        return [(x, y) for x, y in product(*rows) if math.hypot(x, y) >= clear_mm]

    @property
    def heading_rad(self) -> float:
        return self.block.heading_rad

    def on_board(self, point: Point) -> Point:
        block, (along, across) = self.block, point
        cos, sin = math.cos(self.heading_rad), math.sin(self.heading_rad)
        return block.x_mm + along * cos - across * sin, block.y_mm + along * sin + across * cos

    @property
    def outline(self) -> list[Point]:
        return [self.on_board(corner) for corner in self.corners]


@dataclass(frozen=True)
class Cradle(Stand):
    """Raises and locates one end of a bought puzzle's board. The other end has its twin."""

    turned_rad: float
    riser_mm: float
    """The height of the pocket's floor. At 0 it has none, and the cradle is a fence."""

    @property
    def heading_rad(self) -> float:
        return self.turned_rad

    @property
    def pocket(self) -> list[Point]:
        """The corners of the room for the puzzle. It is open on the right."""
        along, across = self.block.length_mm / 2 - LIP_MM, self.block.width_mm / 2
        end = across - END_WALL_MM
        return [(-along, -across), (along, -across), (along, end), (-along, end)]

    @property
    def screws(self) -> list[Point]:
        """Those under the puzzle are left out where their heads could not be sunk."""
        deep, end = self.riser_mm >= 2 * UNDER_SCREW_HEAD_MM, self.pocket[-1][1]
        return [(along, across) for along, across in super().screws if deep or across > end]


def cradles(rig: Rig) -> list[Cradle]:
    if rig.pegs.board is None:
        return []
    (base,), thickness_mm = plinths(rig), rig.pegs.board.thickness_mm
    length_mm = base.length_mm + 2 * (CRADLE_GAP_MM + LIP_MM)
    width_mm = min(SEAT_MM, base.width_mm / 4) + END_WALL_MM
    out_mm = base.width_mm / 2 + CRADLE_GAP_MM + END_WALL_MM - width_mm / 2
    top_mm = round(base.top_mm - thickness_mm / 3, 1)  # The hand comes down to the puzzle's top.
    return [
        Cradle(
            Block("cradle", *Stand(base, 0.0).on_board((0, at_mm)), length_mm, width_mm, top_mm),
            socket_mm=0.0,
            turned_rad=base.heading_rad + turn_rad,
            riser_mm=max(base.top_mm - thickness_mm, 0.0),
        )
        for at_mm, turn_rad in ((out_mm, 0.0), (-out_mm, math.pi))
    ]


def stands(rig: Rig) -> list[Stand]:
    """Return the cradles, or the plinths in the pegs' order, and last the rest block."""
    socket_mm = shaft_mm(rig)[0] + GLUE_GAP_MM if rig.pegs.height_mm else 0.0
    blocks = [Stand(block, socket_mm, nest=rig.disks.nest) for block in plinths(rig)]
    return [*(cradles(rig) if rig.pegs.board else blocks), Stand(rest_block(rig), 0.0)]


def stands_to_make(rig: Rig) -> dict[str, list[Stand]]:
    """Return the stands that have a height, with those that are alike under one name."""
    *under_pegs, rest = stands(rig)
    if len({stand.block.top_mm for stand in under_pegs}) == 1:
        named = {"cradle" if rig.pegs.board else "plinth": under_pegs}
    else:
        named = {stand.block.name: [stand] for stand in under_pegs}
    named[rest.block.name] = [rest]
    return {name: alike for name, alike in named.items() if alike[0].is_made}


def shaft_mm(rig: Rig) -> tuple[float, float]:
    """Return a peg's diameter and its height above the plinth, without any cap."""
    pegs = rig.pegs
    if pegs.capped_mm:
        return pegs.capped_mm, pegs.height_mm - pegs.cone_mm
    return pegs.diameter_mm, pegs.height_mm


def peg_profile(rig: Rig) -> list[Point]:
    """Return radius and height round the right half of a peg, from the middle of its foot."""
    (diameter_mm, height_mm), pegs = shaft_mm(rig), rig.pegs
    radius_mm, shoulder_mm = diameter_mm / 2, FOOT_MM + pegs.height_mm - pegs.cone_mm
    return [(0, 0), (radius_mm, 0), (radius_mm, shoulder_mm), (0, FOOT_MM + height_mm)]


def hand_at_rest(rig: Rig) -> list[Point]:
    """Return a rectangle round the resting hand, from its wrist to its fingertips."""
    gripper, angle = rig.gripper, math.radians(rig.rest.angle_deg)
    seen = math.cos(math.radians(rig.rest.tilt_deg))  # A tilted hand is shorter from above.
    hand_mm = seen * (rig.arm.hand_mm - float(gripper.setback_mm(rig.rest.grip_mm)))
    length_mm = hand_mm + seen * gripper.ahead_mm
    width_mm = max(rig.arm.hand_width_mm, 2 * gripper.aside_mm(rig.rest.grip_mm))
    middle_mm = rig.rest.radius_mm - hand_mm + length_mm / 2
    x_mm, y_mm = middle_mm * math.cos(angle), middle_mm * math.sin(angle)
    return Stand(Block("hand", x_mm, y_mm, length_mm, width_mm, 0.0), 0.0).outline


def from_above(point: Point) -> Point:
    """Turn x and y into right and up on a drawing that has the visitor at its foot."""
    return point[1], -point[0]


def board(rig: Rig) -> Box:
    """Return, as drawn from above, a board of whole centimetres that carries everything."""
    plate_mm, disk_mm = rig.arm.base_plate_mm / 2, rig.disks.diameters_mm[-1] / 2
    points = [(-plate_mm, -plate_mm), (plate_mm, plate_mm), *hand_at_rest(rig)]
    points += [corner for stand in stands(rig) for corner in stand.outline]
    pegs = stations(rig).values()
    points += [(peg.x_mm + r, peg.y_mm + r) for peg in pegs for r in (-disk_mm, disk_mm)]
    across, up = zip(*map(from_above, points), strict=True)
    left, bottom = (10 * math.floor((min(v) - BOARD_MARGIN_MM) / 10) for v in (across, up))
    right, top = (10 * math.ceil((max(v) + BOARD_MARGIN_MM) / 10) for v in (across, up))
    return Box(left, bottom, right - left, top - bottom)


def misfits(rig: Rig) -> Iterator[str]:
    """Say what cannot be built as drawn. The template may still serve for a bought puzzle."""
    for one, other, depth_mm in overlaps(rig):
        one = one.replace("puzzle board", "the puzzle's cradles")
        yield (
            f"The footprints of {one} and {other} overlap by {depth_mm:.1f} mm. "
            "Move them apart, or narrow one."
        )
    for name, (stand, *_) in stands_to_make(rig).items():
        if not stand.screws:
            yield f"There is no room for a screw in the {name}. Glue it to the board."
