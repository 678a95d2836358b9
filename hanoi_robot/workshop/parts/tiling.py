"""Prints a full-size drawing on as many pages as it needs, each with scale bars."""

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from hanoi_robot.workshop.parts.layout import Box
from hanoi_robot.workshop.parts.pen import DASHED, EDGE, Pen

OVERLAP_MM = 4.0
"""A tile shows this much of its neighbours, to line them up by."""
SCALE_BAR_MM = 100


class Drawing(NamedTuple):
    """A full-size drawing: its title, its extent, and the function that draws it."""

    title: str
    box: Box
    draw: Callable[[Pen], None]


def tiles(box: Box, frame: Box) -> list[Box]:
    """Divide a drawing's extent into tiles of a page frame's size, in reading order.

    The rows are counted from the bottom, where the puzzle is, so that a seam is least likely there.
    """
    _, _, width_mm, height_mm = frame
    columns = math.ceil(box.width_mm / width_mm)
    rows = math.ceil(box.height_mm / height_mm)
    left_mm = box.left_mm - (columns * width_mm - box.width_mm) / 2
    return [
        Box(left_mm + column * width_mm, box.bottom_mm + row * height_mm, width_mm, height_mm)
        for row, column in product(reversed(range(rows)), range(columns))
    ]


def print_full_size(pen: Pen, drawing: Drawing, frame: Box) -> None:
    """Add a page for each tile of a drawing, with a title, scale bars and any lines to cut on."""
    all_tiles = tiles(drawing.box, frame)
    left, bottom, width, height = frame
    visible = Box(
        left - OVERLAP_MM, bottom - OVERLAP_MM, width + 2 * OVERLAP_MM, height + 2 * OVERLAP_MM
    )
    for number, tile in enumerate(all_tiles, 1):
        with pen.page():
            with pen.moved((left - tile.left_mm, bottom - tile.bottom_mm), within=visible):
                drawing.draw(pen)
            title = drawing.title
            if len(all_tiles) > 1:
                pen.box(frame, DASHED)
                title += f", tile {number} of {len(all_tiles)}"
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
