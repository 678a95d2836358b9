"""Nesting disks, as a camera sees them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hanoi_robot.vision.guides.base import GuideVision, TopRim
from hanoi_robot.vision.puzzle_view import PuzzleView
from hanoi_robot.vision.rims import RimMeasurement
from hanoi_robot.vision.viewpoint_fit import Sighting

_MOST_SHIFT_MM = 3.0
_MOST_TILT_DEG = 7.0
"""A nested disk can seem this far from its marks, and from level."""
_MOST_DIFFERENCES = np.array([1.0, 2.2, 1.7, 5.5, 5.5])
"""How far it can differ from the other disks: in two shifts, in oversize and in two tilts."""
_MOST_SHIFT_SIGMA_MM = 1.0
"""If its place is less certain than this, too little of its rim shows to say that it has landed."""


class ConeVision(GuideVision):
    """The top of each plinth's cone is marked. A disk that misses a cone perches on it, tilted."""

    spots = (("cone", "the centre of its flat top"),)
    marking_advice = "Mark the middle of each cone's top."

    def sightings(self, view: PuzzleView, top_rims: Iterable[TopRim]) -> list[Sighting]:
        """Return where each top disk's centre was seen. A cone centres it better than a click."""
        sightings = []
        for peg, stack, rim in top_rims:
            centre_mm = view.disk_hull(stack[-1], peg, len(stack) - 1).mean(axis=0)
            in_crop = view.on_peg(peg, centre_mm) + rim.shift_mm * view.px_per_mm
            sightings.append((peg, centre_mm, view.in_picture(in_crop)))
        return sightings

    def is_seated(
        self, view: PuzzleView, peg: str, stack: Sequence[int], rims: Mapping[int, RimMeasurement]
    ) -> bool:
        """Say whether the top disk of a peg's `stack` is nested, and neither perched nor hovering.

        A disk that misses its cone lies 3 mm or more off centre, tilted by 5 degrees or more.
        """
        top = rims[stack[-1]]
        barely_seen = top.shift_sigma_mm > _MOST_SHIFT_SIGMA_MM
        if barely_seen or np.linalg.norm(top.shift_mm) > _MOST_SHIFT_MM:
            return False
        if not view.is_side_on(peg):  # From above, a tilt does not show.
            return super().is_seated(view, peg, stack, rims)
        if np.linalg.norm(top.tilt_deg) > _MOST_TILT_DEG:
            return False
        others = [rim for rim in rims.values() if rim is not top]
        if not others:
            return True
        # All disks share this one's blur and camera, but only the one beneath shares its marks.
        beneath = rims[stack[-2]] if len(stack) > 1 else top
        differences = [
            *(top.shift_mm - beneath.shift_mm),
            top.oversize_mm - np.median([rim.oversize_mm for rim in others]),
            *(top.tilt_deg - np.median([rim.tilt_deg for rim in others], axis=0)),
        ]
        return bool(np.linalg.norm(differences / _MOST_DIFFERENCES) <= 1)
