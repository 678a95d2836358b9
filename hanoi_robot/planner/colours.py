"""The colours of the disks: the paint that is advised, and the ink for a number on any paint."""

from collections.abc import Sequence

Colour = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""

DISK_COLOURS: dict[str, Colour] = {
    "yellow": (240, 205, 30),
    "blue": (30, 90, 215),
    "pink": (225, 45, 130),
    "green": (30, 165, 75),
    "purple": (120, 55, 190),
    "turquoise": (20, 200, 200),
    "red": (215, 30, 30),
    "lime": (140, 215, 30),
}
"""What to paint the disks for a camera, from the smallest. None is like wood, skin or an arm."""
ADVISED_COLOURS = tuple(DISK_COLOURS.values())
_BLACK = (0, 0, 0)
_WHITE = (255, 255, 255)
_EVEN_LUMINANCE = 0.179
"""On a paint of this luminance, black and white both have a contrast of 4.58 to 1."""


def colour_of(disk: int, colours: Sequence[Colour] = ADVISED_COLOURS) -> Colour:
    """Return the colour of a disk, counting from 1. In a tall tower the colours repeat."""
    return colours[(disk - 1) % len(colours)]


def ink_on(paint: Colour) -> Colour:
    """Return black or white, whichever has more contrast with a paint, as WCAG reckons it."""
    red, green, blue = map(_linear, paint)
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return _BLACK if luminance > _EVEN_LUMINANCE else _WHITE


def hex_code(colour: Colour) -> str:
    """Return a colour as CSS and terminals take it, such as "#f0cd1e"."""
    return f"#{bytes(colour).hex()}"


def _linear(level: int) -> float:
    """Return the share of full light that an sRGB level stands for."""
    share = level / 255
    return share / 12.92 if share <= 0.04045 else float(((share + 0.055) / 1.055) ** 2.4)
