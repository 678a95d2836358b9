"""Finds out whether a teaching failed because of its marks, and if so what was done wrongly.

Whatever is coloured in one picture and not in another is a disk. Good marks put nearly all of that
where the pictures' arrangements say. The usual mistakes are undone in turn, to see which does.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm
from hanoi_robot.vision import colours
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.masks import Mask, without_specks
from hanoi_robot.vision.puzzle_view import WORST_MARK_MM, PuzzleView
from hanoi_robot.vision.viewpoint_fit import Marks, PegMarks, fit_viewpoint, marked_mm

_WIDTH_PX = 640
"""Wider pictures are shrunk to this."""
_LEAST_COLOURED_PX = 200
"""With less colour than this in all the pictures, nothing can be said about the marks."""
_GOOD_SCORE = 0.75
"""Right marks score about 0.8 in real pictures, which have reflections and shadows."""
_CLEARLY_BETTER = 0.05
_ABOUT_AS_GOOD = 0.025
"""Differences between two scores."""
_LEAST_FILLED = 0.35
"""Disks fill at least this share of the area in which they may lie, if the view is right."""
_MARKING_MM = 1.0
"""Two fits whose worst misses differ by less than this are equally good."""


def how_to_mark(rig: Rig) -> str:
    """Return two sentences that tell the owner which peg is which, and where its marks go."""
    return (
        f"Facing the arm, the pegs are {', '.join(_left_to_right(rig))} from left to right. "
        + guide_vision(rig).marking_advice
    )


def look_reversed(rig: Rig, marks: Marks, viewpoint: Viewpoint, miss_mm: float) -> bool:
    """Say whether the marks plainly name the pegs in reverse order, by their geometry alone.

    `viewpoint` and `miss_mm` are the best fit to the marks as they are. Pegs on an arc bulge
    towards the visitor. Reversed, they fit badly, or fit only a camera that is under the table. A
    straight row fits equally well either way, and gives False.
    """
    other, other_miss_mm = fit_viewpoint(rig, _reversed(rig, marks), viewpoint.size_px)
    if miss_mm > 2 * other_miss_mm and miss_mm > other_miss_mm + _MARKING_MM:
        return other_miss_mm <= WORST_MARK_MM
    from_below = viewpoint.axes[2, 2] > -math.sin(math.radians(1))
    other_from_above = other.axes[2, 2] < -math.sin(math.radians(8))
    return bool(from_below and other_from_above and other_miss_mm <= miss_mm + _MARKING_MM)


def fault_in_marks(
    rig: Rig, marks: Marks, arrangements: Sequence[Arrangement], pictures: Sequence[Pixels]
) -> str | None:
    """Return a message that says what is wrong with the marks, or None if they are not to blame.

    Each of the `pictures` shows the corresponding one of the `arrangements`.
    """
    height, width = pictures[0].shape[:2]
    coloured = _coloured(pictures)
    if np.count_nonzero(coloured) < _LEAST_COLOURED_PX:
        return None
    agreement = partial(_agreement, rig, (width, height), arrangements, coloured)
    marked_score, colour_is_elsewhere = agreement(marks)
    if marked_score > 1 - _CLEARLY_BETTER:
        return None
    scores = [
        (agreement(corrected)[0], mistake)
        for mistake, corrected in _usual_mistakes(rig, marks, (width, height))
    ]
    best_score, _ = max(scores)
    needed = max(_GOOD_SCORE, marked_score + _CLEARLY_BETTER, best_score - _ABOUT_AS_GOOD)
    # Of corrections that are about as good, the first assumes the fewest mistakes.
    for score, mistake in scores:
        if score >= needed:
            return f"{mistake} {how_to_mark(rig)}"
    if colour_is_elsewhere:
        return (
            "The disks in the pictures are not where the marks put them. Correct the marks, or "
            f"check that each picture shows its arrangement. {how_to_mark(rig)}"
        )
    return None


def _agreement(
    rig: Rig,
    size_px: tuple[int, int],
    arrangements: Sequence[Arrangement],
    coloured: Sequence[Mask],
    marks: Marks,
) -> tuple[float, bool]:
    """Compare where the marks put each arrangement's disks with where its picture is `coloured`.

    Return a score from 0 (nowhere near) to 1 (just there), and whether there is plenty of colour
    that lies elsewhere. Pale disks give too little colour for that: then the paint is at fault.
    """
    viewpoint, miss_mm = fit_viewpoint(rig, marks, size_px)
    if miss_mm > WORST_MARK_MM:
        return 0.0, False
    view = PuzzleView(rig, viewpoint, marks)
    shrunk = [view.shrunk(mask) for mask in coloured]
    allowed = np.array([view.envelope(each.to_dict()) for each in arrangements])
    both_px = np.count_nonzero(allowed & [view.crop(mask) for mask in shrunk])
    coloured_px = max(int(np.count_nonzero(shrunk)), 1)
    expected_px = _LEAST_FILLED * max(int(np.count_nonzero(allowed)), 1)
    explained = float(both_px / coloured_px)
    score = explained * min(float(both_px / expected_px), 1)
    return score, coloured_px > expected_px and explained < _GOOD_SCORE


def _usual_mistakes(
    rig: Rig, marks: Marks, size_px: tuple[int, int]
) -> Iterator[tuple[str, Marks]]:
    """Yield a sentence for each usual mistake in marking, and the marks with that one undone."""
    # The pictures cannot tell which of the two was reversed, so nothing is corrected unasked.
    backwards = "The marks name the pegs in reverse order, or else the disks were stacked so."
    yield backwards, _reversed(rig, marks)
    yield from _misplaced_clicks(rig, marks, size_px)
    for mistake, corrected in _misplaced_clicks(rig, _reversed(rig, marks), size_px):
        yield f"{backwards} {mistake}", corrected


def _misplaced_clicks(
    rig: Rig, marks: Marks, size_px: tuple[int, int]
) -> Iterator[tuple[str, Marks]]:
    """Yield a sentence for each wrong spot that a peg is often marked at, and the mended marks."""
    # Where one mark is both base and tip, this changes nothing and so is never blamed.
    yield (
        "The marks have each peg's base and tip exchanged.",
        {peg: PegMarks(tip, base) for peg, (base, tip) in marks.items()},
    )
    for forward_mm in (rig.pegs.plinth_width_mm / 2, 0.0):  # Its front edge, or its middle.
        clicked = {}
        for peg, (base, tip) in marked_mm(rig).items():
            on_table = base * (1, 1, 0)
            foot = on_table + forward_mm * on_table / np.linalg.norm(on_table)
            clicked[peg] = np.array(guide_vision(rig).base_and_tip([foot, tip]))
        viewpoint, _ = fit_viewpoint(rig, marks, size_px, marked=clicked)
        yield (
            "The marks are at the plinths' feet, which is too low.",
            {
                peg: PegMarks(*map(tuple, viewpoint.project(points).tolist()))
                for peg, points in marked_mm(rig).items()
            },
        )


def _reversed(rig: Rig, marks: Marks) -> Marks:
    """Return the marks with the pegs' names in the opposite order from left to right."""
    order = _left_to_right(rig)
    return {peg: marks[other] for peg, other in zip(order, reversed(order), strict=True)}


def _left_to_right(rig: Rig) -> list[str]:
    """Return the pegs' names from left to right, for somebody who faces the arm across them."""
    x_mm, y_mm, _ = puzzle_centre_mm(rig)
    pegs = sorted(stations(rig).values(), key=lambda peg: peg.y_mm * x_mm - peg.x_mm * y_mm)
    return [peg.name for peg in pegs]


def _coloured(pictures: Sequence[Pixels]) -> list[Mask]:
    """Return a mask for each picture, of where it has a colour that the greyest picture lacks."""
    scale = min(_WIDTH_PX / pictures[0].shape[1], 1.0)
    small = [
        cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for each in pictures
    ]
    cells = np.array([colours.cells_of(colours.balanced(each, small[0])) for each in small])
    greyest = np.abs(colours.CHROMAS[cells]).argmin(axis=0, keepdims=True)
    changes = colours.chroma_change(cells, np.take_along_axis(cells, greyest, axis=0))
    return [without_specks(change > 2 * colours.CHANGED_CHROMA) for change in changes]
