"""Finds where a camera stands, from the marks that were put on the pegs in its picture."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.hulls import RING
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import Viewpoint

_SIGHTING_WEIGHT = 3.0
"""A disk's rim gives its middle to a third of a pixel, and a click is good to one."""
_COST_OF_STANDING_BEHIND = 1.0
"""About one click's miss. It settles a tie: three cones look alike from in front, and from behind
by a camera that is upside down."""


class PegMarks(NamedTuple):
    """The pixels of a peg's axis, where it meets the plinth and at its tip.

    Without a peg both are the same: the middle of the plinth's top, or of its cone's.
    """

    base: tuple[float, float]
    tip: tuple[float, float]


Marks = Mapping[str, PegMarks]
"""Each peg's marks, by its name."""
Sighting = tuple[str, Floats, Floats]
"""A peg's name, a point on its axis in mm, and the pixel of the picture at which that was seen."""


def marked_mm(rig: Rig) -> dict[str, Floats]:
    """Return, for each peg, the two points of the rig on which its base and tip marks belong."""
    return {
        name: np.array([peg.foot_mm, (peg.x_mm, peg.y_mm, peg.tip_mm)])
        + UP * rig.disks.cone_height_mm
        for name, peg in stations(rig).items()
    }


def fit_viewpoint(
    rig: Rig,
    marks: Marks,
    size_px: tuple[int, int],
    sizes: Sequence[tuple[Floats, Floats]] = (),
    sightings: Sequence[Sighting] = (),
    marked: Mapping[str, Floats] | None = None,
) -> tuple[Viewpoint, float]:
    """Return the camera that best explains the marks, and its worst miss in millimetres.

    Marks on a row of pegs say little about how high the camera is. `sizes` settle that: each is a
    solid's hull and its measured `breadths`. So do `sightings`, which are surer than marks.
    `marked` gives the points that were clicked, if they are not those of `marked_mm`.
    """
    from scipy.optimize import OptimizeResult, least_squares

    points = np.vstack(list((marked or marked_mm(rig)).values()))
    pixels = np.array([pixel for peg in rig.pegs.names for pixel in marks[peg]], dtype=float)
    middle = points.mean(axis=0)
    usual_focal_px = Viewpoint.facing((0, 0, 0), 1, 0, size_px=size_px).focal_px
    px_per_mm = max(float(pixels.std(axis=0).max() / points.std(axis=0).max()), 1e-3)

    def placement(unknowns: Floats) -> tuple[Viewpoint, Floats]:
        """Return a camera at the origin with these angles and zoom, and where it really stands.

        The first three unknowns are where the puzzle's middle is, as the camera sees it.
        """
        *offset_mm, bearing, down, roll, log_zoom = unknowns
        zoom = np.exp(log_zoom)
        camera = Viewpoint((0, 0, 0), bearing, down, roll, usual_focal_px * zoom, size_px)
        return camera, middle - np.multiply(offset_mm, [1, 1, zoom]) @ camera.axes

    def residuals(unknowns: Floats) -> Floats:
        """Return the misses in pixels, and penalties for an unusual lens and for being too low."""
        camera, origin = placement(unknowns)
        return np.hstack(
            [
                (camera.project(points - origin) - pixels).ravel(),
                *(breadths(camera.project(hull - origin)) - measured for hull, measured in sizes),
                *(_SIGHTING_WEIGHT * (camera.project(at - origin) - px) for _, at, px in sightings),
                2 * unknowns[-1],
                min(origin[2] - middle[2], 0.0),
            ]
        )

    # From in front, from behind, upside down, and from above in four directions.
    angles = [(180, 25, 0), (0, 25, 0), (180, 25, 180), *((b, 80, 0) for b in range(0, 360, 90))]
    guesses = [np.array([0, 0, usual_focal_px / px_per_mm, *each, 0.0]) for each in angles]
    guesses.sort(key=lambda guess: np.ptp(residuals(guess)[: pixels.size]))
    fits = [
        least_squares(residuals, guess, x_scale=[10, 10, 50, 5, 5, 5, 0.2], max_nfev=30)
        for guess in guesses[:3]
    ]

    def doubt(fit: OptimizeResult) -> float:
        """Return a fit's cost, with a penalty if its camera is on the arm's side of the pegs."""
        _, position_mm = placement(fit.x)
        is_behind = (position_mm - middle)[:2] @ middle[:2] < 0
        return float(fit.cost + (_COST_OF_STANDING_BEHIND if is_behind else 0.0))

    camera, position_mm = placement(min(fits, key=doubt).x)
    best = replace(camera, position_mm=tuple(position_mm.tolist()))
    return best, float(np.linalg.norm(best.project(points) - pixels, axis=1).max() / px_per_mm)


def breadths(pixels: Floats) -> Floats:
    """Return the breadth of a set of pixels in four directions, 45 degrees apart."""
    return np.asarray(np.ptp(pixels @ RING[:12:3, :2].T, axis=0))
