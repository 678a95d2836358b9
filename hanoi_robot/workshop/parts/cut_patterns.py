"""Full-size outlines of the parts, to stick on card or wood and cut out."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from hanoi_robot.rig import Rig
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.guides.guide import TurnedPart
from hanoi_robot.workshop.parts.layout import SCREW_HEAD_MM, SCREW_MM, Box, Stand, stands_to_make
from hanoi_robot.workshop.parts.pen import DASHED, ORIGIN, Pen, text_width_mm
from hanoi_robot.workshop.parts.tiling import print_full_size
from hanoi_robot.workshop.tools import workshop_tool

GAP_MM = 8.0
CAPTION_LINE_MM = 4.5


class Pattern(NamedTuple):
    """An outline that is drawn about its middle, with a caption under it."""

    width_mm: float
    height_mm: float
    caption: tuple[str, ...]
    draw: Callable[[Pen], None]


def print_cut_patterns(pen: Pen, rig: Rig, page: Box) -> None:
    """Add the pages of the puzzle's cut patterns."""
    print_patterns(pen, f"{rig.name}: cut patterns", _patterns(rig), page)


def print_patterns(pen: Pen, title: str, patterns: Iterable[Pattern], page: Box) -> None:
    """Add as many pages as some patterns need. One that is too large for a page is tiled."""
    for cells in _pack(patterns, page):
        width_mm = max(page.width_mm, *(cell.right_mm for _, cell in cells))
        height_mm = max(page.height_mm, *(-cell.bottom_mm for _, cell in cells))
        sheet = Box(0, -height_mm, width_mm, height_mm)
        print_full_size(pen, title, partial(_draw_sheet, cells), sheet, page)


def _pack(patterns: Iterable[Pattern], page: Box) -> Iterator[list[tuple[Pattern, Box]]]:
    """Fill pages row by row, and yield each page's patterns with the cell that each one takes.

    A page's origin is its top left corner.
    """
    cells: list[tuple[Pattern, Box]] = []
    for pattern in patterns:
        width_mm = max([pattern.width_mm, *map(text_width_mm, pattern.caption)]) + GAP_MM
        height_mm = pattern.height_mm + CAPTION_LINE_MM * len(pattern.caption) + GAP_MM
        last = cells[-1][1] if cells else Box(0, 0, 0, 0)
        cell = Box(last.right_mm, last.top_mm - height_mm, width_mm, height_mm)
        if cell.right_mm > page.width_mm:
            row_bottom_mm = min((each.bottom_mm for _, each in cells), default=0)
            cell = Box(0, row_bottom_mm - height_mm, width_mm, height_mm)
        if cells and -cell.bottom_mm > page.height_mm:
            yield cells
            cells = []
            cell = Box(0, -height_mm, width_mm, height_mm)
        cells.append((pattern, cell))
    if cells:
        yield cells


def _draw_sheet(cells: list[tuple[Pattern, Box]], pen: Pen) -> None:
    """Draw each pattern at the top of its cell, with its caption under it."""
    for pattern, cell in cells:
        half_mm = pattern.height_mm / 2
        with pen.moved((cell.left_mm + cell.width_mm / 2, cell.top_mm - half_mm - GAP_MM / 4)):
            pattern.draw(pen)
            for number, line in enumerate(pattern.caption, 1):
                pen.label((0, -half_mm - number * CAPTION_LINE_MM), line)


def _patterns(rig: Rig) -> Iterator[Pattern]:
    """Yield a pattern for each part that can be sawn. A part with a boss cannot be."""
    guide = workshop_guide(rig)
    disks = rig.disks
    if not (rig.pegs.board or guide.disk_centring.boss):
        hole = f", hole {disks.hole_mm:g}" if disks.hole_mm else ""
        for number, size_mm in enumerate(disks.diameters_mm, 1):
            caption = (f"Disk {number}: {size_mm:g} mm{hole}", f"{disks.thickness_mm:g} mm thick")
            yield Pattern(size_mm, size_mm, caption, partial(_draw_disk, size_mm, disks.hole_mm))
    for part in guide.parts():
        yield Pattern(*part.size_mm, part.caption, partial(_draw_turned_part, part))
    for strip in workshop_tool(rig).parts():
        length_mm, height_mm, thickness_mm = strip.size_mm
        title = f"{strip.name.capitalize()}: make {strip.copies}, {length_mm:g} × {height_mm:g} mm"
        draw = partial(Pen.box, box=Box(-length_mm / 2, -height_mm / 2, length_mm, height_mm))
        yield Pattern(length_mm, height_mm, (title, f"{thickness_mm:g} mm thick"), draw)
    for name, stand, copies in stands_to_make(rig):
        if not stand.centring.boss:
            yield from _stand_patterns(name[0].upper() + name[1:], stand, copies)


def _stand_patterns(title: str, stand: Stand, copies: int) -> Iterator[Pattern]:
    """Yield the top view and the front view of a plinth, a cradle or the rest block."""
    block = stand.block
    caption = (f"{title}: make {copies}", f"{block.width_mm:g} × {block.length_mm:g} mm")
    yield Pattern(block.width_mm, block.length_mm, caption, partial(_draw_top_view, stand))
    height = f"{block.top_mm:g} mm high"
    if recess := stand.recess:
        height += f", its floor {recess.floor_mm:g}" if recess.floor_mm else ", with no floor"
    caption = (f"{title}, from the front", height)
    yield Pattern(block.width_mm, block.top_mm, caption, partial(_draw_front_view, stand))


def _draw_disk(diameter_mm: float, hole_mm: float, pen: Pen) -> None:
    """Draw a disk's rim, a cross at its middle, and its hole if it has one."""
    pen.circle(ORIGIN, diameter_mm)
    pen.cross(ORIGIN, 6)
    if hole_mm:
        pen.circle(ORIGIN, hole_mm)


def _draw_turned_part(part: TurnedPart, pen: Pen) -> None:
    """Draw a round part's cross-section, with a dashed line where any foot enters its plinth."""
    width_mm, height_mm = part.size_mm
    with pen.moved((0, -height_mm / 2)):
        pen.outline([*part.profile, *((-x_mm, z_mm) for x_mm, z_mm in reversed(part.profile))])
        if part.foot_mm:
            pen.line((-width_mm / 2 - 3, part.foot_mm), (width_mm / 2 + 3, part.foot_mm), DASHED)


def _draw_top_view(stand: Stand, pen: Pen) -> None:
    """Draw a block from above, with its socket or recess and its screw holes."""
    pen.outline([(across, along) for along, across in stand.corners])
    if stand.centring.pocket_diameter_mm:
        pen.hole(ORIGIN, stand.centring.pocket_diameter_mm)
    if stand.recess:
        pen.outline([(across, along) for along, across in stand.recess.corners])
    for along, across in stand.screws:
        pen.hole((across, along), SCREW_MM)
        pen.circle((across, along), SCREW_HEAD_MM, DASHED)


def _draw_front_view(stand: Stand, pen: Pen) -> None:
    """Draw a block from the front, with any recess or socket in dashed lines."""
    height_mm = stand.block.top_mm
    pen.box(Box(-stand.block.width_mm / 2, -height_mm / 2, stand.block.width_mm, height_mm))
    if recess := stand.recess:
        size_mm = recess.end_wall_mm - recess.open_side_mm, height_mm - recess.floor_mm
        pen.box(Box(recess.open_side_mm, recess.floor_mm - height_mm / 2, *size_mm), DASHED)
    if socket_mm := stand.centring.pocket_diameter_mm:
        depth_mm = min(stand.centring.pocket_depth_mm, height_mm)
        pen.box(Box(-socket_mm / 2, height_mm / 2 - depth_mm, socket_mm, depth_mm), DASHED)
