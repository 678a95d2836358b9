"""Prints a full-size drawing on as many pages as it needs, each with scale bars."""

import math
from collections.abc import Callable
from itertools import product

from hanoi_robot.workshop.parts.layout import Box
from hanoi_robot.workshop.parts.pen import DASHED, EDGE, Pen

OVERLAP_MM = 4.0
"""A tile shows this much of its neighbours, to line them up by."""
SCALE_BAR_MM = 100


def tiles(box: Box, frame: Box) -> list[Box]:
    """Divide a drawing's extent into tiles of a page frame's size, in reading order.

    The rows are counted from the bottom, where the puzzle is, so that a seam is least likely there.
    """
    columns = math.ceil(box.width_mm / frame.width_mm)
    rows = math.ceil(box.height_mm / frame.height_mm)
    left_mm = box.left_mm - (columns * frame.width_mm - box.width_mm) / 2
    return [
        frame._replace(
            left_mm=left_mm + column * frame.width_mm,
            bottom_mm=box.bottom_mm + row * frame.height_mm,
        )
        for row, column in product(reversed(range(rows)), range(columns))
    ]


def print_full_size(
    pen: Pen, title: str, draw: Callable[[Pen], None], extent: Box, frame: Box
) -> None:
    """Add a page for each tile of a drawing, with a title, scale bars and any lines to cut on.

    `draw` makes the whole drawing, within `extent`. `frame` is the part of a page that shows it.
    """
    all_tiles = tiles(extent, frame)
    left, bottom, width, height = frame
    visible = Box(
        left - OVERLAP_MM, bottom - OVERLAP_MM, width + 2 * OVERLAP_MM, height + 2 * OVERLAP_MM
    )
    for number, tile in enumerate(all_tiles, 1):
        with pen.page():
            with pen.moved((left - tile.left_mm, bottom - tile.bottom_mm), within=visible):
                draw(pen)
            if len(all_tiles) > 1:
                pen.box(frame, DASHED)
                pen.text((left, 15), f"{title}, tile {number} of {len(all_tiles)}")
            else:
                pen.text((left, 15), title)
            _draw_scale_bars(pen, left, bottom)


def _draw_scale_bars(pen: Pen, left_mm: float, bottom_mm: float) -> None:
    """Draw a scale bar in the bottom and the left margin, since a printer can stretch one way."""
    pen.line((left_mm, 9), (left_mm + SCALE_BAR_MM, 9), EDGE)
    pen.line((7, bottom_mm), (7, bottom_mm + SCALE_BAR_MM), EDGE)
    for tick_mm in range(0, SCALE_BAR_MM + 1, 10):
        pen.line((left_mm + tick_mm, 9), (left_mm + tick_mm, 11))
        pen.line((7, bottom_mm + tick_mm), (9, bottom_mm + tick_mm))
    pen.text((left_mm + SCALE_BAR_MM + 3, 9), f"Both bars must measure {SCALE_BAR_MM} mm.")
