"""A rig's hand from the front and from the side, with the dots' cards in place."""

from collections.abc import Sequence

from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import CARD_COLOUR, DOT_COLOURS, dot_places_mm
from hanoi_robot.rig.solids import palm_box
from hanoi_robot.rig.tools import HandBox
from hanoi_robot.workshop.parts.dot_cards import FOOT_MM, DotCard
from hanoi_robot.workshop.parts.layout import Box, Point
from hanoi_robot.workshop.parts.pen import EDGE, Pen, Stroke

PALM_COLOUR = (232, 232, 232)
TOOL_COLOUR = (190, 190, 190)
CARD_EDGE_MM = 0.7
"""How thick a card is drawn on the page, when it is seen edge on."""
LARGEST_SCALE = 1.5
# The room on the page that each view leaves for its words.
BESIDE_MM = 22.0
ABOVE_MM = 23.0
BELOW_MM = 12.0


class HandDiagram:
    """Two views at one scale. In both, up is measured from the hand's axis.

    The front view is a visitor's, whose right is the arm's left. In the side view the hand points
    to the right, and the palm's front is at 0.
    """

    def __init__(self, rig: Rig, card: DotCard) -> None:
        self._card = card
        palm = palm_box(rig)
        tool = rig.gripper.solids(rig.rest.grip_mm)
        setback_mm = float(rig.gripper.setback_mm(rig.rest.grip_mm))
        self._front = [_from_the_front(part) for part in (palm, *tool)]
        self._side = [
            _from_the_side(palm, zero_mm=palm.front_mm),
            *(_from_the_side(part, zero_mm=palm.front_mm + setback_mm) for part in tool),
        ]
        places_mm = dot_places_mm(rig).tolist()
        self._centres = [(left_mm, up_mm) for _, left_mm, up_mm in places_mm]
        self._card_ahead_mm = places_mm[0][0] - rig.arm.hand_mm - palm.front_mm
        self._squares = [
            Box(x_mm - card.side_mm / 2, y_mm - card.side_mm / 2, card.side_mm, card.side_mm)
            for x_mm, y_mm in self._centres
        ]

    def draw(self, pen: Pen, space: Box) -> None:
        """Draw the two views side by side, as large as `space` allows."""
        front = _around([*self._front, *self._squares])
        side = _around(self._side)
        scale = min(
            (space.width_mm - 2 * BESIDE_MM) / (front.width_mm + side.width_mm),
            (space.height_mm - ABOVE_MM - BELOW_MM) / front.height_mm,
            LARGEST_SCALE,
        )
        axis_mm = space.top_mm - ABOVE_MM - front.top_mm * scale
        side_from_mm = space.right_mm - BESIDE_MM / 2 - side.width_mm * scale
        pen.text((space.left_mm, space.top_mm - 5), "From the front", size_mm=4)
        with pen.moved((space.left_mm + 4 - front.left_mm * scale, axis_mm)):
            self._draw_front_view(pen, scale, front)
        pen.text((side_from_mm, space.top_mm - 5), "From the side", size_mm=4)
        with pen.moved((side_from_mm - side.left_mm * scale, axis_mm)):
            self._draw_side_view(pen, scale, side)

    def _draw_front_view(self, pen: Pen, scale: float, extent: Box) -> None:
        """Draw the hand and both cards, with the dots' names, their spacing and a card's size."""
        palm, *tool = self._front
        _draw_parts(pen, scale, palm, tool)
        top_mm = extent.top_mm * scale
        for centre, (name, colour) in zip(self._centres, DOT_COLOURS.items(), strict=True):
            with pen.moved((0, 0), scale):
                self._card.draw_face(pen, centre, colour)
            pen.label((centre[0] * scale, top_mm + 3), name)
        (first_mm, _), (second_mm, _) = self._centres
        ends = (first_mm * scale, top_mm + 7.5), (second_mm * scale, top_mm + 7.5)
        _draw_width(pen, *ends, f"{second_mm - first_mm:.0f} mm between centres", above=True)
        square = _scaled(self._squares[-1], scale)
        x_mm = extent.right_mm * scale + 3
        _draw_height(pen, x_mm, square.bottom_mm, square.top_mm, f"{self._card.side_mm:.0f} mm")
        pen.label((0, extent.bottom_mm * scale - 4), "at rest, not to scale")

    def _draw_side_view(self, pen: Pen, scale: float, extent: Box) -> None:
        """Draw the hand and a card's edge, with its height and its distance from the tool's tip."""
        palm, *tool = self._side
        _draw_parts(pen, scale, palm, tool)
        pen.label(((palm.left_mm + palm.width_mm / 2) * scale, 0), "palm")
        square = _scaled(self._squares[0], scale)
        x_mm = self._card_ahead_mm * scale
        pen.swatch(Box(x_mm, square.bottom_mm, CARD_EDGE_MM, square.height_mm), CARD_COLOUR)
        palm_top_mm = palm.top_mm * scale
        if self._card.has_tab:
            _draw_tab(pen, (x_mm, square.top_mm), palm_top_mm, FOOT_MM * scale)
        above_mm = self._card.above_palm_mm
        words = f"{abs(above_mm):.0f} mm {'below the top' if above_mm < 0 else 'above the palm'}"
        _draw_height(pen, x_mm + 4, palm_top_mm, square.top_mm, words)
        y_mm = extent.bottom_mm * scale - 4
        to_tip = f"{extent.right_mm - self._card_ahead_mm:.0f} mm from card to tip"
        _draw_width(pen, (x_mm, y_mm), (extent.right_mm * scale, y_mm), to_tip, above=False)


def _from_the_front(part: HandBox[float]) -> Box:
    """Return a part's outline as a visitor sees it."""
    return Box(part.side_mm - part.width_mm / 2, -part.below_mm, part.width_mm, part.height_mm)


def _from_the_side(part: HandBox[float], zero_mm: float) -> Box:
    """Return a part's outline from the side, measured from `zero_mm` ahead of the grip centre."""
    length_mm = part.front_mm - part.back_mm
    return Box(part.back_mm - zero_mm, -part.below_mm, length_mm, part.height_mm)


def _around(boxes: Sequence[Box]) -> Box:
    """Return the least box that holds all of these."""
    left_mm = min(box.left_mm for box in boxes)
    bottom_mm = min(box.bottom_mm for box in boxes)
    right_mm = max(box.right_mm for box in boxes)
    top_mm = max(box.top_mm for box in boxes)
    return Box(left_mm, bottom_mm, right_mm - left_mm, top_mm - bottom_mm)


def _scaled(box: Box, scale: float) -> Box:
    """Return a box that is scaled about the origin."""
    return Box(*(figure * scale for figure in box))


def _draw_parts(pen: Pen, scale: float, palm: Box, tool: Sequence[Box]) -> None:
    """Draw the palm, and the tool's parts over it in a darker grey."""
    for part, colour in [(palm, PALM_COLOUR), *((part, TOOL_COLOUR) for part in tool)]:
        pen.swatch(_scaled(part, scale), colour)
        pen.box(_scaled(part, scale), EDGE)


def _draw_tab(pen: Pen, card_top: Point, palm_top_mm: float, foot_mm: float) -> None:
    """Draw a folded tab from the side: down behind its card, and back along the palm's top."""
    stroke = Stroke(CARD_EDGE_MM, grey=0.45)
    x_mm, top_mm = card_top
    heel = x_mm - CARD_EDGE_MM / 2, palm_top_mm + CARD_EDGE_MM / 2
    pen.line((heel[0], top_mm), (heel[0], palm_top_mm), stroke)
    pen.line(heel, (x_mm - foot_mm, heel[1]), stroke)
    pen.label((x_mm - foot_mm / 2 - 1, palm_top_mm + 3), "foot")


def _draw_width(pen: Pen, left: Point, right: Point, words: str, *, above: bool) -> None:
    """Draw a level dimension, with its words above or below it."""
    pen.line(left, right)
    for x_mm, y_mm in (left, right):
        pen.line((x_mm, y_mm - 1.5), (x_mm, y_mm + 1.5))
    pen.label(((left[0] + right[0]) / 2, left[1] + (3.5 if above else -3.5)), words)


def _draw_height(pen: Pen, x_mm: float, from_mm: float, to_mm: float, words: str) -> None:
    """Draw an upright dimension, with its words to the right of its upper end."""
    pen.line((x_mm, from_mm), (x_mm, to_mm))
    for y_mm in (from_mm, to_mm):
        pen.line((x_mm - 1.5, y_mm), (x_mm + 1.5, y_mm))
    pen.text((x_mm + 2.5, max(from_mm, to_mm) - 3), words)
