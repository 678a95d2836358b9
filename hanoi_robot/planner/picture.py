"""The towers as an SVG picture, in the advised colours."""

from collections.abc import Mapping, Sequence
from html import escape

from hanoi_robot.planner.colours import colour_of, hex_code, ink_on

_INK = "#151b28"
_MARGIN = 16
_COLUMN_WIDTH = 140


def towers_svg(stacks: Mapping[str, Sequence[int]], title: str) -> str:
    """Return an SVG picture of each peg's disks, bottom first. `title` is for a screen reader."""
    count = sum(map(len, stacks.values()))
    thickness = min(20, 320 // count)
    floor = 2 * _MARGIN + thickness * count
    width = 2 * _MARGIN + _COLUMN_WIDTH * len(stacks)
    height = floor + 42  # With room for the pegs' names.
    shapes = [_bar(width / 2, 0, width, height, _INK, radius=10)]
    for column, (peg, stack) in enumerate(stacks.items()):
        x = _MARGIN + _COLUMN_WIDTH * (column + 0.5)
        shapes.append(_bar(x, _MARGIN, width=6, height=floor - _MARGIN + 3, fill="#a8b2c2"))
        shapes.append(_label(x, floor + 29, peg, size=min(16, 130 / len(peg)), fill="#f3f5f9"))
        for level, disk in enumerate(stack, start=1):
            top = floor - level * thickness
            diameter = 28 + 96 * disk / max(count, 3)
            colour = colour_of(disk)
            shapes.append(_bar(x, top, diameter, thickness - 1, hex_code(colour), radius=6))
            if thickness >= 14:  # A thinner disk has no room for its number.
                ink = hex_code(ink_on(colour))
                shapes.append(_label(x, top + thickness / 2 + 4, str(disk), size=13, fill=ink))
    shapes.append(_bar(width / 2, floor, width - 2 * _MARGIN, height=7, fill="#e8cda4"))  # Base.
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-weight="600" '
        f'text-anchor="middle"><title>{escape(title)}</title>{"".join(shapes)}</svg>'
    )


def _bar(middle: float, top: float, width: float, height: float, fill: str, radius: int = 3) -> str:
    """Return an SVG rectangle with round corners, centred on the x coordinate `middle`."""
    box = f'x="{middle - width / 2:g}" y="{top:g}" width="{width:g}" height="{height:g}"'
    return f'<rect {box} rx="{radius}" fill="{fill}"/>'


def _label(x: float, y: float, text: str, size: float, fill: str) -> str:
    """Return an SVG text element."""
    return f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" fill="{fill}">{escape(text)}</text>'
