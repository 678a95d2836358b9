"""The dots' black cards as patterns to cut out, with a tab if the palm is too low to carry them."""

from dataclasses import dataclass
from typing import Self

from hanoi_robot.planner.colours import Colour
from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import (
    CARD_COLOUR,
    CARD_IN_DOTS,
    DOT_COLOURS,
    dot_diameter_mm,
    dot_places_mm,
)
from hanoi_robot.workshop.parts.cut_patterns import Pattern
from hanoi_robot.workshop.parts.layout import Box, Point
from hanoi_robot.workshop.parts.pen import DASHED, Pen

FOOT_MM = 10.0
"""The length of a tab's end, which is glued on top of the palm."""
APART_MM = 5.0
"""The space between the two cards of a printed pair."""
CUT_MARK_MM = 1.5
"""A cut line runs this far past each corner, since it does not show on black."""


@dataclass(frozen=True)
class DotCard:
    """The shape of either card.

    A tab continues the card's top edge. Its *back* is folded down behind the card as far as the
    palm's top, and its *foot* lies on that. So it stays out of the way of the tool below.
    """

    dot_mm: float
    above_palm_mm: float
    """How far the card's top edge stands above the palm's top. It is negative if it is below."""

    @classmethod
    def for_rig(cls, rig: Rig) -> Self:
        """Return the card for this rig's hand."""
        dot_mm = dot_diameter_mm(rig)
        top_mm = float(dot_places_mm(rig)[:, 2].max()) + CARD_IN_DOTS * dot_mm / 2
        return cls(dot_mm, top_mm - rig.arm.hand_height_mm / 2)

    @property
    def side_mm(self) -> float:
        """The side of the black square."""
        return CARD_IN_DOTS * self.dot_mm

    @property
    def has_tab(self) -> bool:
        """Whether the palm's front is behind less than half of the card's height."""
        return self.above_palm_mm > self.side_mm / 2

    @property
    def cut_height_mm(self) -> float:
        """The height of the piece that is cut out, with any tab."""
        return self.side_mm + self.above_palm_mm + FOOT_MM if self.has_tab else self.side_mm

    def pair(self, caption: str) -> Pattern:
        """Return a full-size pattern of both cards, side by side as a visitor sees them."""
        return Pattern(2 * self.side_mm + APART_MM, self.cut_height_mm, (caption,), self._draw_pair)

    def draw_face(self, pen: Pen, centre: Point, colour: Colour) -> None:
        """Draw the black square and its dot."""
        x_mm, y_mm = centre
        half_mm = self.side_mm / 2
        pen.swatch(Box(x_mm - half_mm, y_mm - half_mm, self.side_mm, self.side_mm), CARD_COLOUR)
        pen.dot(centre, self.dot_mm, colour)

    def _draw_pair(self, pen: Pen) -> None:
        """Draw both pieces about the origin."""
        lefts_mm = -self.side_mm - APART_MM / 2, APART_MM / 2
        for left_mm, colour in zip(lefts_mm, DOT_COLOURS.values(), strict=True):
            with pen.moved((left_mm, -self.cut_height_mm / 2)):
                self.draw_face(pen, (self.side_mm / 2, self.side_mm / 2), colour)
                self._draw_cut_lines(pen)
                if self.has_tab:
                    self._draw_folds(pen)

    def _draw_cut_lines(self, pen: Pen) -> None:
        """Draw the edges of one piece, whose lower left corner is the origin."""
        for x_mm in (0, self.side_mm):
            pen.line((x_mm, -CUT_MARK_MM), (x_mm, self.cut_height_mm + CUT_MARK_MM))
        for y_mm in (0, self.cut_height_mm):
            pen.line((-CUT_MARK_MM, y_mm), (self.side_mm + CUT_MARK_MM, y_mm))

    def _draw_folds(self, pen: Pen) -> None:
        """Draw one piece's two fold lines, and name the parts of its tab."""
        foot_from_mm = self.side_mm + self.above_palm_mm
        for y_mm in (self.side_mm, foot_from_mm):
            pen.line((-CUT_MARK_MM, y_mm), (self.side_mm + CUT_MARK_MM, y_mm), DASHED)
        pen.label((self.side_mm / 2, self.side_mm + self.above_palm_mm / 2), "back")
        pen.label((self.side_mm / 2, foot_from_mm + FOOT_MM / 2), "foot")
