"""What the camera must know about any guide."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from hanoi_robot.rig.shapes import UP
from hanoi_robot.vision.puzzle_view import PuzzleView
from hanoi_robot.vision.rims import RimMeasurement
from hanoi_robot.vision.viewpoint_fit import Sighting

TopRim = tuple[str, Sequence[int], RimMeasurement]
"""A peg's name, the stack on it, and the measured rim of that stack's top disk."""

_CARRIED_MM = 30.0
"""Without pegs, a carried disk hangs this far above its place."""
_HOVERING_SHARE = 0.6
"""A disk that looks larger by this share of what hovering would add has not landed."""
_LEAST_SWELLING_PX = 2.0
"""A smaller gain in diameter than this may be only blur."""


class GuideVision:
    """The camera's rules for one kind of guide. The defaults are for plain disks without pegs."""

    spots: ClassVar[tuple[tuple[str, str], ...]]
    """The points that the owner clicks at each peg, in order: each one's name and description."""
    marking_advice: ClassVar[str]
    """A sentence that says where the marks go."""
    marked_thing: ClassVar[str] = "plinth"
    """The noun for what the marks are put on."""

    def base_and_tip(self, clicks: Sequence[Any]) -> tuple[Any, Any]:
        """Return a peg's base and tip from the clicks on its `spots`. One spot stands for both."""
        return clicks[0], clicks[len(self.spots) - 1]

    def hover_height_mm(self, view: PuzzleView, peg: str, top_mm: float) -> float:
        """Return how far above its place a disk is if it has not come down onto its stack.

        `top_mm` is the height of the disk's top face once it has landed.
        """
        return _CARRIED_MM

    def sightings(self, view: PuzzleView, top_rims: Iterable[TopRim]) -> list[Sighting]:
        """Return what locates the pegs better than the owner's clicks, given the top disks' rims.

        A disk that may lie off centre says nothing of where its peg is, so there are none.
        """
        return []

    def is_seated(
        self, view: PuzzleView, peg: str, stack: Sequence[int], rims: Mapping[int, RimMeasurement]
    ) -> bool:
        """Say whether the top disk of a peg's `stack` has landed, judging by its measured rim.

        From the side, its place in the picture already shows that. From above, a hovering disk
        covers almost the same pixels as a landed one, but it is nearer and so looks larger.
        """
        if view.is_side_on(peg):
            return True
        disk = stack[-1]
        _, face = np.split(view.disk_hull(disk, peg, len(stack) - 1), 2)
        landed = view.on_peg(peg, face)
        hovering = view.on_peg(peg, face + UP * self.hover_height_mm(view, peg, face[0, 2]))
        zoom = np.ptp(hovering, axis=0).max() / np.ptp(landed, axis=0).max()
        parallax_px = hovering.mean(axis=0) - landed.mean(axis=0)
        scatter_px = view.rig.guide.scatter_mm * view.px_per_mm * zoom + view.slack_px
        if np.linalg.norm(rims[disk].shift_mm * view.px_per_mm - parallax_px) > scatter_px:
            return True  # A hovering disk would appear somewhere else.
        swelling_mm = (zoom - 1) * view.rig.disks.diameter_mm(disk)
        limit_mm = max(_HOVERING_SHARE * swelling_mm, _LEAST_SWELLING_PX / view.px_per_mm)
        return bool(rims[disk].oversize_mm <= limit_mm)
