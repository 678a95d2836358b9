"""The booklet's page on the dots: how to fit them, where they go, and the cards to cut out."""

from collections.abc import Iterator
from functools import partial

from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import DOT_COLOURS
from hanoi_robot.workshop.parts.cut_patterns import GAP_MM, Pattern, print_patterns
from hanoi_robot.workshop.parts.dot_cards import DotCard
from hanoi_robot.workshop.parts.hand_diagram import HandDiagram
from hanoi_robot.workshop.parts.layout import Box
from hanoi_robot.workshop.parts.pen import Pen

SPARE_PAIRS = 2
GUIDE_MM = 158.0
"""The height of the steps and the views. It leaves two rows for cards on letter paper."""


def print_dots_page(pen: Pen, rig: Rig, frame: Box) -> None:
    """Add the page on the dots. Cards that are too large for it go on to another."""
    card = DotCard.for_rig(rig)
    width_mm = frame.width_mm - GAP_MM
    patterns = [
        Pattern(width_mm, GUIDE_MM, (), partial(_draw_guide, rig, card, width_mm)),
        card.pair(f"{card.dot_mm:g} mm dots"),
        *[card.pair("Spares")] * SPARE_PAIRS,
    ]
    print_patterns(pen, f"{rig.name}: dots for the hand", patterns, frame)


def _draw_guide(rig: Rig, card: DotCard, width_mm: float, pen: Pen) -> None:
    """Draw the heading, the steps and the two views of the hand, about the origin."""
    space = Box(-width_mm / 2, -GUIDE_MM / 2, width_mm, GUIDE_MM)
    pen.text((space.left_mm, space.top_mm - 8), "Dots for the hand, if you add a camera", size_mm=6)
    y_mm = pen.numbered((space.left_mm, space.top_mm - 17), _fitting_steps(card), width_mm)
    HandDiagram(rig, card).draw(pen, space._replace(height_mm=y_mm - space.bottom_mm))


def _fitting_steps(card: DotCard) -> Iterator[str]:
    """Yield the instructions for making the cards and sticking them on, in order."""
    on_the_left, on_the_right = DOT_COLOURS
    yield (
        "Print this page in colour at actual size, on stiff matt card, or glue it to some. Use no "
        "clear tape, which shines. Cut out one card of each colour along the solid lines."
    )
    if card.has_tab:
        yield (
            "This palm is too low to carry a card, so each has a tab. Score the dashed lines. Fold "
            "the back down behind the black square and glue it there. Fold the foot out backwards, "
            "and glue it on top of the palm, so that the card stands upright at the palm's front."
        )
    else:
        yield "Glue the cards to the palm's front, upright and just above the tool."
    yield (
        f"Face the arm as a visitor does: {on_the_left} is on your left, and {on_the_right} on "
        "your right. A few mm either way do not matter. Keep the cards clear of all that moves."
    )
    yield (
        "Stick each card on separately and firmly, and never join them. Then a knock moves only "
        "one, and is not taken for a slipped joint."
    )
    yield (
        "Once the arm is calibrated and the camera is taught, run hanoi-robot drift --record. Run "
        "it again whenever a dot has been moved or replaced."
    )
