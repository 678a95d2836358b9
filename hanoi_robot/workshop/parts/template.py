"""The board from above at full size: where the arm, the pegs and the resting place go."""

import math
from functools import partial

from hanoi_robot.rig import Rig
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import plinths, stations
from hanoi_robot.workshop.parts.layout import (
    SCREW_MM,
    Box,
    Point,
    Stand,
    board,
    from_above,
    hand_at_rest,
    stands,
)
from hanoi_robot.workshop.parts.pen import DASHED, GUIDE, Pen
from hanoi_robot.workshop.parts.sheets import Drawing

GRID_MM = 50
_AXIS = (0.0, 0.0)


def template(rig: Rig) -> Drawing:
    """The drawing's origin is the base axis."""
    return Drawing(f"{rig.name}: placement template", board(rig), partial(_draw, rig))


def _draw(rig: Rig, pen: Pen) -> None:
    _board(pen, board(rig))
    _base_plate(pen, rig.arm.base_plate_mm)
    *under_pegs, rest = stands(rig)
    for stand in under_pegs:
        if stand.is_made:
            _stand(pen, stand)
    pegs, before_mm = stations(rig).values(), rig.pegs.plinth_width_mm / 2 + 15
    if rig.pegs.board:
        base = Stand(plinths(rig)[0], 0.0)
        pen.outline([from_above(corner) for corner in base.outline], DASHED)
        pen.label(from_above(base.on_board((base.block.length_mm / 4, 0))), "the puzzle's base")
        for peg in pegs:
            pen.cross(from_above((peg.x_mm, peg.y_mm)), 8)
            _peg(pen, peg, base.on_board((-before_mm, base.block.local(peg.x_mm, peg.y_mm)[1])))
    else:
        for peg, plinth in zip(pegs, under_pegs, strict=True):
            pen.hole(from_above((peg.x_mm, peg.y_mm)), plinth.socket_mm or SCREW_MM)
            _peg(pen, peg, plinth.on_board((-before_mm, 0)))
    pen.outline([from_above(corner) for corner in hand_at_rest(rig)], DASHED)
    x_mm, y_mm = from_above(rest.on_board(_AXIS))
    if rest.is_made:
        _stand(pen, rest)
        pen.label((x_mm - math.hypot(*rest.corners[0]) - 12, y_mm + 8), "rest block")
    else:
        pen.label((x_mm, y_mm), "the hand rests here")
    if rig.rest.tilt_deg:
        pen.label((x_mm, y_mm - 5), f"fingers {rig.rest.tilt_deg:g}° up")


def _board(pen: Pen, box: Box) -> None:
    """The grid gives every seam between two tiles some lines to match."""
    left, bottom, right, top = *box[:2], box.left_mm + box.width_mm, box.bottom_mm + box.height_mm
    for x_mm in range(math.ceil(left / GRID_MM) * GRID_MM, int(right), GRID_MM):
        pen.line((x_mm, bottom), (x_mm, top), GUIDE)
    for y_mm in range(math.ceil(bottom / GRID_MM) * GRID_MM, int(top), GRID_MM):
        pen.line((left, y_mm), (right, y_mm), GUIDE)
    pen.box(box)
    size = f"{box.width_mm:g} × {box.height_mm:g} mm"
    pen.text((left + 4, bottom + 4), f"The visitor's edge of the board, {size}")


def _base_plate(pen: Pen, diameter_mm: float) -> None:
    """The plate hides the axis, so scales run out from under it on all four sides."""
    reach_mm = diameter_mm / 2 + 12
    pen.circle(_AXIS, diameter_mm)
    pen.cross(_AXIS, 2 * reach_mm)
    for tick_mm in range(10, int(reach_mm), 10):
        for at_mm in (-tick_mm, tick_mm):
            pen.cross((at_mm, 0), 3)
            pen.cross((0, at_mm), 3)
            pen.label((at_mm, -3.5), str(tick_mm), 2.2)
            pen.label((-4.5, at_mm), str(tick_mm), 2.2)
    pen.text((3, 4), "base axis")
    pen.text((3, diameter_mm / 4 + 4), f"base plate, {diameter_mm:g} mm")
    pen.outline([(-2, -reach_mm), (2, -reach_mm), (0, -reach_mm - 6)])
    pen.text((4, -reach_mm - 5), "base at 0°")


def _peg(pen: Pen, peg: Station, label_at: Point) -> None:
    """The label lies on the arm's side of the peg, where it still shows when all is built."""
    pen.line(_AXIS, from_above((peg.x_mm, peg.y_mm)), GUIDE)
    radius_mm, bearing_rad = math.hypot(peg.x_mm, peg.y_mm), math.atan2(peg.y_mm, peg.x_mm)
    x_mm, y_mm = from_above(label_at)
    pen.label((x_mm, y_mm + 3), peg.name, 7)
    pen.label((x_mm, y_mm - 3), f"{radius_mm:.1f} mm, {math.degrees(bearing_rad):.1f}°")


def _stand(pen: Pen, stand: Stand) -> None:
    pen.outline([from_above(corner) for corner in stand.outline])
    for screw in stand.screws:
        pen.hole(from_above(stand.on_board(screw)), SCREW_MM)
