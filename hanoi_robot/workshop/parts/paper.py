"""Paper sizes, and the part of a page that is drawn on."""

from enum import StrEnum

from hanoi_robot.workshop.parts.layout import Box


class Paper(StrEnum):
    """A paper size that the PDF can be made for."""

    A4 = "a4"
    LETTER = "letter"

    @property
    def size_mm(self) -> tuple[float, float]:
        """The width and height of an upright page."""
        return (210.0, 297.0) if self is Paper.A4 else (215.9, 279.4)

    @property
    def frame(self) -> Box:
        """The page within its margins: 14 mm at each side, 10 above, and 24 for the footer."""
        width_mm, height_mm = self.size_mm
        return Box(14.0, 24.0, width_mm - 2 * 14, height_mm - 24 - 10)
