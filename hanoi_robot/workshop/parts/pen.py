"""Drawing on a PDF page in millimetres, with the origin at its lower left."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, pairwise
from typing import NamedTuple

from reportlab.lib.units import mm
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from hanoi_robot.planner.colours import Colour
from hanoi_robot.workshop.parts.fonts import PLAIN, font_of
from hanoi_robot.workshop.parts.layout import Box, Point

TEXT_MM = 3.2
ORIGIN = (0.0, 0.0)


class Stroke(NamedTuple):
    """The style of a line. A `grey` of 0 is black."""

    width_mm: float
    grey: float = 0.0
    dashes_mm: tuple[float, ...] = ()


EDGE = Stroke(0.35)
FINE = Stroke(0.15)
FAINT = Stroke(0.15, grey=0.65)
DASHED = Stroke(0.2, dashes_mm=(2, 1.5))


class Pen:
    """Draws lines, shapes and text on a PDF canvas. All lengths are in millimetres."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas

    @contextmanager
    def page(self) -> Iterator[None]:
        """Put all that is drawn inside the `with` block on one new page."""
        self._canvas.scale(mm, mm)
        yield
        self._canvas.showPage()

    @contextmanager
    def moved(self, origin: Point, scale: float = 1, within: Box | None = None) -> Iterator[None]:
        """Inside the `with` block, draw about another origin and at another scale.

        Anything outside the box `within`, which is in the present axes, is clipped.
        """
        self._canvas.saveState()
        if within:
            window = self._canvas.beginPath()
            window.rect(*within)
            self._canvas.clipPath(window, stroke=0)
        self._canvas.translate(*origin)
        self._canvas.scale(scale, scale)
        yield
        self._canvas.restoreState()

    def line(self, start: Point, end: Point, stroke: Stroke = FINE) -> None:
        """Draw a straight line between two points."""
        self._styled(stroke).line(*start, *end)

    def outline(self, corners: Sequence[Point], stroke: Stroke = EDGE) -> None:
        """Draw the closed polygon through these corners."""
        for start, end in pairwise([*corners, corners[0]]):
            self.line(start, end, stroke)

    def box(self, box: Box, stroke: Stroke = EDGE) -> None:
        """Draw the outline of an upright rectangle."""
        self._styled(stroke).rect(*box)

    def swatch(self, box: Box, colour: Colour) -> None:
        """Fill a box with a colour, given as red, green and blue out of 255."""
        with self._filling(colour):
            self._canvas.rect(*box, stroke=0, fill=1)

    def dot(self, centre: Point, diameter_mm: float, colour: Colour) -> None:
        """Fill a circle with a colour."""
        with self._filling(colour):
            self._canvas.circle(*centre, diameter_mm / 2, stroke=0, fill=1)

    def circle(self, centre: Point, diameter_mm: float, stroke: Stroke = EDGE) -> None:
        """Draw the outline of a circle."""
        self._styled(stroke).circle(*centre, diameter_mm / 2)

    def cross(self, centre: Point, size_mm: float) -> None:
        """Draw an upright cross, whose two lines are each `size_mm` long."""
        x, y = centre
        self.line((x - size_mm / 2, y), (x + size_mm / 2, y))
        self.line((x, y - size_mm / 2), (x, y + size_mm / 2))

    def hole(self, centre: Point, diameter_mm: float) -> None:
        """Draw a hole to be drilled, with a cross to centre the drill on."""
        self.circle(centre, diameter_mm, FINE)
        self.cross(centre, min(diameter_mm + 3, 8))

    def text(self, at: Point, words: str, size_mm: float = TEXT_MM) -> None:
        """Write one line of text in any script, starting at a point on its baseline."""
        line = self._canvas.beginText(*at)
        for font, letters in _font_runs(words):
            line.setFont(font, size_mm)
            line.textOut(letters)
        self._canvas.drawText(line)

    def label(self, at: Point, words: str, size_mm: float = TEXT_MM) -> None:
        """Write one line of text, centred on a point."""
        self.text((at[0] - text_width_mm(words, size_mm) / 2, at[1] - size_mm / 3), words, size_mm)

    def paragraph(self, at: Point, words: str, width_mm: float) -> float:
        """Write text wrapped to a width, downward from a point. Return the y of the next line."""
        x_mm, y_mm = at
        for line in simpleSplit(words, PLAIN, TEXT_MM, width_mm):
            self.text((x_mm, y_mm), line)
            y_mm -= 1.35 * TEXT_MM
        return y_mm

    def numbered(self, at: Point, steps: Iterable[str], width_mm: float) -> float:
        """Write a numbered list, downward from a point. Return the y of the next line."""
        x_mm, y_mm = at
        for number, step in enumerate(steps, 1):
            self.text((x_mm, y_mm), f"{number}.")
            y_mm = self.paragraph((x_mm + 6, y_mm), step, width_mm - 6) - 1.5
        return y_mm

    @contextmanager
    def _filling(self, colour: Colour) -> Iterator[None]:
        """Inside the `with` block, fill shapes with a colour. Later text is black again."""
        with self.moved(ORIGIN):
            self._canvas.setFillColorRGB(*(part / 255 for part in colour))
            yield

    def _styled(self, stroke: Stroke) -> Canvas:
        """Set the canvas to draw in this line style, and return the canvas."""
        self._canvas.setLineWidth(stroke.width_mm)
        self._canvas.setStrokeGray(stroke.grey)
        self._canvas.setDash(list(stroke.dashes_mm))
        return self._canvas


def text_width_mm(words: str, size_mm: float = TEXT_MM) -> float:
    """Return the printed width of one line of text."""
    return sum(stringWidth(letters, font, size_mm) for font, letters in _font_runs(words))


def _font_runs(words: str) -> list[tuple[str, str]]:
    """Split a text into (font, letters) pieces, each in a font that has its letters."""
    return [(font or PLAIN, "".join(letters)) for font, letters in groupby(words, font_of)]
