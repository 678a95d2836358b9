"""Seven-segment numerals: they need no font, and a printer's nozzle can follow them."""

from manifold3d import CrossSection

# The ends of each bar, in a digit that is one unit wide and two high.
_BARS = {
    "a": (0, 2, 1, 2),
    "b": (1, 1, 1, 2),
    "c": (1, 0, 1, 1),
    "d": (0, 0, 1, 0),
    "e": (0, 0, 0, 1),
    "f": (0, 1, 0, 2),
    "g": (0, 1, 1, 1),
}
_DIGITS = ("abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgecd", "abc", "abcdefg", "abcdfg")
_STROKE = 0.5
_PITCH = 2


def numeral(number: int, height_mm: float) -> CrossSection:
    """Return the outline of a number in seven-segment digits, centred on the origin."""
    figure = CrossSection()
    for place, digit in enumerate(str(number)):
        for left, bottom, right, top in (_BARS[name] for name in _DIGITS[int(digit)]):
            bar = CrossSection.square((right - left + _STROKE, top - bottom + _STROKE))
            figure += bar.translate((left + place * _PITCH, bottom))
    left, bottom, right, top = figure.bounds()
    scale = height_mm / (top - bottom)
    return figure.translate((-(left + right) / 2, -(bottom + top) / 2)).scale((scale, scale))
