"""Finds out whether a teaching failed because of its marks, and if so what was done wrongly.

Whatever is coloured in one picture and not in another is a disk. Good marks put nearly all of that
where the pictures' arrangements say. The usual mistakes are undone in turn, to see which does.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import puzzle_centre_mm
from hanoi_robot.vision import colours
from hanoi_robot.vision.puzzle_view import (
    WORST_MARK_MM,
    Mask,
    PegMarks,
    View,
    fit_viewpoint,
    marked_mm,
    without_specks,
)

Marks = Mapping[str, PegMarks]

_WIDTH_PX = 640
_LEAST_COLOURED_PX = 200
"""With less colour than this in all the pictures, nothing can be said about the marks."""
_GOOD_SCORE = 0.75
"""Right marks score about 0.8 in real pictures, which have reflections and shadows."""
_BETTER = 0.05
_AS_GOOD = 0.025
"""Differences between two scores."""
_LEAST_FILLED = 0.35
"""Disks fill at least this share of where their play lets them lie. A wild view's is far less."""
_MARKING_MM = 1.0
"""Two fits whose worst misses differ by less than this are equally good."""


class _Agreement(NamedTuple):
    """The areas that have colour, that the marks allow the disks to lie in, and that do both."""

    coloured_px: int
    allowed_px: int
    both_px: int

    @property
    def score(self) -> float:
        """1 if the marks put the disks just where the colour is, and 0 if nowhere near."""
        explained = self.both_px / self.coloured_px
        filled = self.both_px / self.allowed_px
        return explained * min(filled / _LEAST_FILLED, 1)

    @property
    def colour_is_elsewhere(self) -> bool:
        """Pale disks give too little colour to say so: then the paint is at fault."""
        strong = self.coloured_px > _LEAST_FILLED * self.allowed_px
        return strong and self.both_px < _GOOD_SCORE * self.coloured_px


def how_to_mark(rig: Rig) -> str:
    """Return two sentences that say which peg is which, and where its marks go."""
    order = f"Facing the arm, the pegs are {', '.join(_left_to_right(rig))} from left to right."
    if rig.pegs.height_mm:
        return f"{order} A base is where the peg meets its plinth's top, and a tip is its very top."
    return f"{order} Mark the middle of each {'cone' if rig.disks.nest else 'plinth'}'s top."


def look_reversed(rig: Rig, marks: Marks, size_px: tuple[int, int]) -> bool:
    """Say whether the marks plainly name the pegs in reverse order, without any picture.

    Pegs on an arc bulge towards the visitor. Reversed, they fit badly, or fit only a camera that is
    under the table. A straight row fits equally well either way, and gives False.
    """
    viewpoint, miss_mm = fit_viewpoint(rig, marks, size_px)
    other, other_miss_mm = fit_viewpoint(rig, _reversed(rig, marks), size_px)
    if miss_mm > 2 * other_miss_mm and miss_mm > other_miss_mm + _MARKING_MM:
        return other_miss_mm <= WORST_MARK_MM
    from_below = viewpoint.axes[2, 2] > -math.sin(math.radians(1))
    other_from_above = other.axes[2, 2] < -math.sin(math.radians(8))
    return bool(from_below and other_from_above and other_miss_mm <= miss_mm + _MARKING_MM)


def fault_in_marks(
    rig: Rig, marks: Marks, shown: Sequence[tuple[Arrangement, Pixels]]
) -> str | None:
    """Say what is wrong with the marks, or return None if they are not to blame."""
    height, width = shown[0][1].shape[:2]
    masks = _coloured([picture for _, picture in shown])
    if sum(map(cv2.countNonZero, masks)) < _LEAST_COLOURED_PX:
        return None

    arrangements = [arrangement for arrangement, _ in shown]

    def agreement(candidate: Marks) -> _Agreement | None:
        return _agreement(rig, candidate, (width, height), arrangements, masks)

    as_marked = agreement(marks)
    marked_score = as_marked.score if as_marked else 0.0
    if marked_score > 1 - _BETTER:
        return None
    scores = []
    for mistake, mended in _other_readings(rig, marks, (width, height)):
        if as_mended := agreement(mended):
            scores.append((as_mended.score, mistake))
    best_score = max((score for score, _ in scores), default=0.0)
    # Of readings that are about as good, the first has the fewest mistakes.
    needed = max(_GOOD_SCORE, marked_score + _BETTER, best_score - _AS_GOOD)
    for score, mistake in scores:
        if score >= needed:
            return f"{mistake} {how_to_mark(rig)}"
    if as_marked and as_marked.colour_is_elsewhere:
        return (
            "The disks in the pictures are not where the marks put them. Correct the marks, or "
            f"check that each picture shows its arrangement. {how_to_mark(rig)}"
        )
    return None


def _agreement(
    rig: Rig,
    marks: Marks,
    size_px: tuple[int, int],
    arrangements: Sequence[Arrangement],
    masks: Sequence[Mask],
) -> _Agreement | None:
    """Compare the marks with each picture's colour. Return None if no camera could see them so."""
    viewpoint, miss_mm = fit_viewpoint(rig, marks, size_px)
    if miss_mm > WORST_MARK_MM:
        return None
    view = View(rig, viewpoint, marks)
    shrunk = np.array([view.shrunk(mask) for mask in masks])
    cropped = np.array([view.crop(mask) for mask in shrunk])
    allowed = np.array([view.envelope(each.to_dict()) for each in arrangements])
    return _Agreement(
        coloured_px=max(int(np.count_nonzero(shrunk)), 1),
        allowed_px=max(int(np.count_nonzero(allowed)), 1),
        both_px=int(np.count_nonzero(cropped & allowed)),
    )


def _other_readings(
    rig: Rig, marks: Marks, size_px: tuple[int, int]
) -> Iterator[tuple[str, Marks]]:
    """Yield each usual mistake, and the marks that were meant if it was made."""
    reversed_marks = _reversed(rig, marks)
    # The pictures cannot tell which of the two was reversed, so nothing is mended unasked.
    backwards = "The marks name the pegs in reverse order, or else the disks were stacked so."
    yield backwards, reversed_marks
    for mistake, mended in _other_spots(rig, marks, size_px):
        yield mistake, mended
    for mistake, mended in _other_spots(rig, reversed_marks, size_px):
        yield f"{backwards} {mistake}", mended


def _other_spots(rig: Rig, marks: Marks, size_px: tuple[int, int]) -> Iterator[tuple[str, Marks]]:
    if rig.pegs.height_mm:
        exchanged = {name: PegMarks(tip, base) for name, (base, tip) in marks.items()}
        yield "The marks have each peg's base and tip exchanged.", exchanged
    meant = marked_mm(rig)
    for forward_mm in (rig.pegs.plinth_width_mm / 2, 0.0):
        clicked = {}
        for name, (base, tip) in meant.items():
            foot = base * (1 - UP)
            foot += forward_mm * foot / np.linalg.norm(foot)
            clicked[name] = np.array([foot, tip if rig.pegs.height_mm else foot])
        viewpoint, _ = fit_viewpoint(rig, marks, size_px, marked=clicked)
        raised = {
            name: PegMarks(*map(tuple, viewpoint.project(points).tolist()))
            for name, points in meant.items()
        }
        yield "The marks are at the plinths' feet, which is too low.", raised


def _reversed(rig: Rig, marks: Marks) -> Marks:
    order = _left_to_right(rig)
    return {name: marks[other] for name, other in zip(order, order[::-1], strict=True)}


def _left_to_right(rig: Rig) -> list[str]:
    """Return the pegs as they are seen by somebody who faces the arm across the puzzle."""
    x_mm, y_mm, _ = puzzle_centre_mm(rig)
    pegs = stations(rig)
    bearing = math.atan2(y_mm, x_mm)
    return sorted(
        pegs, key=lambda n: pegs[n].y_mm * math.cos(bearing) - pegs[n].x_mm * math.sin(bearing)
    )


def _coloured(pictures: Sequence[Pixels]) -> list[Mask]:
    """Return where each picture has a colour that the greyest picture there has not."""
    scale = min(_WIDTH_PX / pictures[0].shape[1], 1.0)
    small = [
        cv2.resize(each, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for each in pictures
    ]
    evened = [colours.balanced(each, small[0])[0] for each in small]
    chromas = np.array([colours.chromas(colours.cells_of(each)) for each in evened])
    greyest = np.take_along_axis(chromas, np.abs(chromas).argmin(axis=0)[None], axis=0)
    changed = np.abs(chromas - greyest) > 2 * colours.CHANGE
    return [without_specks(each.view(np.uint8), 3) for each in changed]
