"""Measures each disk's rim to a fraction of a pixel, and checks that it has its colour's size.

Colours say which disk is where, but blur spreads them by a pixel or two. The sharpest change near
a colour's border does not move with blur, and dozens of such points give a place, size and tilt.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import UP
from hanoi_robot.vision.masks import Mask
from hanoi_robot.vision.puzzle_view import PuzzleView

_POINTS = 64
_REACH_PX = 9.0
_ACROSS_PX = np.arange(-_REACH_PX, _REACH_PX + 0.1, 0.5)
"""Where the picture is sampled on each line across the rim. Outward is positive."""
_FRINGE_PX = 2.5
"""How far blur and JPEG can move a colour's border from the true edge."""
_THINNEST_PX = 2.0
"""Where less than this of a disk shows round the one above, the two edges blur into one."""
_STRAY_PX = 1.0
"""A point that is further than this from the fitted rim is likely a shadow's edge, or the arm's."""
_PRIOR_SIGMAS = np.array([10.0, 10.0, 10.0, 5.0, 5.0])
"""The uncertainty of the two shifts, the oversize and the two tilts when no rim can be seen."""
_FIT_ROUNDS = 6
_LEAST_SIGMA_MM = 0.3
"""However much of a rim is seen, shadows leave this uncertainty in its diameter."""
_MOST_SIGMA_STEPS = 0.35
"""Two sizes cannot be told apart if their uncertainty is over this share of their difference."""


class RimMeasurement(NamedTuple):
    """How a disk differs from one of its size that lies level and centred in its place."""

    shift_mm: Floats
    """To the right and down, in the picture."""
    oversize_mm: float
    """By how much its diameter looks too large."""
    tilt_deg: Floats
    """Its slope along the rig's x and y."""
    shift_sigma_mm: float
    oversize_sigma_mm: float
    """Standard deviations, if every point of the rim is good to a pixel."""


class Rim:
    """The expected outline of one disk at one level of one peg, as points in the crop."""

    def __init__(self, view: PuzzleView, disk: int, peg: str, level: int) -> None:
        """Work out the outline, and how it moves when the disk shifts, grows or tilts."""
        hull, *parts_on_top = view.disk_hulls(disk, peg, level)
        self._points, self._normals = _evenly_round(view.on_peg(peg, hull))
        for part in parts_on_top:  # From low down, it stands in front of the disk's far edge.
            clear = _are_outside(self._points, view.on_peg(peg, part))
            self._points = self._points[clear]
            self._normals = self._normals[clear]

        def extent_px(solid: Floats) -> Floats:
            """Return how far a solid's picture reaches along each normal of the outline."""
            return np.asarray((view.on_peg(peg, solid) @ self._normals.T).max(axis=0))

        from_middle = hull - hull.mean(axis=0)
        tilted = [hull + UP * from_middle[:, [axis]] * np.radians(1) for axis in (0, 1)]
        wider = view.disk_hull(disk, peg, level, wider_mm=0.5)
        outward_px = [extent_px(changed) - extent_px(hull) for changed in (wider, *tilted)]
        self._effects = np.column_stack([self._normals * view.px_per_mm, *outward_px])
        """How far each point moves outward for a mm of shift or oversize, or a degree of tilt."""
        self._px_per_mm = view.px_per_mm

    def measure(self, crop: Pixels, own: Mask, above: Mask, shift_px: Floats) -> RimMeasurement:
        """Measure the rim of the disk whose colour is at `own`, starting from a rough `shift_px`.

        `above` is the colour of the disks that lie on it, whose edges are not its own.
        """
        middles = self._points + shift_px
        lines = middles[:, None] + _ACROSS_PX[:, None] * self._normals[:, None]
        edges_px, seen = _edges_px(lines.astype(np.float32), crop, own, above)
        (right_mm, down_mm, oversize_mm, *tilt_deg), sigmas = _robust_fit(
            self._effects[seen], edges_px[seen]
        )
        return RimMeasurement(
            shift_mm=np.array([right_mm, down_mm]) + shift_px / self._px_per_mm,
            oversize_mm=oversize_mm,
            tilt_deg=np.array(tilt_deg),
            shift_sigma_mm=max(sigmas[:2]),
            oversize_sigma_mm=sigmas[2],
        )


class SizeTrouble(NamedTuple):
    """Disk `smaller` cannot be told from the next larger one by its size."""

    smaller: int
    exchanged: bool
    """Whether each plainly has the other's size. If not, a rim may only be hidden or askew."""


def size_trouble(
    rims: Mapping[int, RimMeasurement], diameters_mm: Sequence[float]
) -> SizeTrouble | None:
    """Return two consecutive disks whose measured sizes do not confirm their colours, if any.

    Blur and a poorly known camera make every disk look a little too large or too small, so each is
    judged with its neighbour in size. A pair that is plainly exchanged is returned first.
    """
    troubles = []
    for disk in (disk for disk in rims if disk + 1 in rims):
        smaller = rims[disk]
        larger = rims[disk + 1]
        step_mm = diameters_mm[disk] - diameters_mm[disk - 1]
        # Each error is in steps towards the other's size: 0 is right, and 1 is exchanged.
        errors = [smaller.oversize_mm / step_mm, -larger.oversize_mm / step_mm]
        weights = [1 / (rim.oversize_sigma_mm**2 + _LEAST_SIGMA_MM**2) for rim in (smaller, larger)]
        uncertain = sum(weights) ** -0.5 > _MOST_SIGMA_STEPS * step_mm
        if uncertain or np.average(errors, weights=weights) > 0.5:
            troubles.append(SizeTrouble(disk, exchanged=not uncertain and min(errors) > 1 / 3))
    return max(troubles, key=lambda trouble: trouble.exchanged, default=None)


def _evenly_round(corners: Floats) -> tuple[Floats, Floats]:
    """Return evenly spaced points on the convex hull of some pixels, and their outward normals."""
    polygon = cv2.convexHull(corners.astype(np.float32))[:, 0]
    closed = np.vstack([polygon, polygon[0]])
    lengths = np.linalg.norm(np.diff(closed, axis=0), axis=1)
    along = np.insert(np.cumsum(lengths), 0, 0)
    evenly = np.linspace(0, along[-1], _POINTS, endpoint=False)
    points = np.column_stack([np.interp(evenly, along, each) for each in closed.T])
    tangents = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    return points, np.column_stack([tangents[:, 1], -tangents[:, 0]])


def _are_outside(points: Floats, corners: Floats) -> np.ndarray:
    """Say of each point whether it lies clearly outside the convex hull of `corners`."""
    polygon = cv2.convexHull(corners.astype(np.float32))
    depths_px = [cv2.pointPolygonTest(polygon, point, True) for point in points.tolist()]
    return np.array(depths_px) < -_STRAY_PX


def _edges_px(lines: np.ndarray, crop: Pixels, own: Mask, above: Mask) -> tuple[Floats, np.ndarray]:
    """Return where a disk ends along each line across its rim, and on which lines that shows.

    `own` is where the disk's colour is, and `above` where that of the disks on it is.
    """
    is_own = cv2.remap(own, lines, None, cv2.INTER_NEAREST) > 0
    is_above = cv2.remap(above, lines, None, cv2.INTER_NEAREST) > 0
    borders_px = np.where(is_own, _ACROSS_PX, -np.inf).max(axis=1)
    covered_to_px = np.where(is_above, _ACROSS_PX, -2 * _REACH_PX).max(axis=1)
    near = np.abs(_ACROSS_PX - borders_px[:, None]) <= _FRINGE_PX
    near &= covered_to_px[:, None] + _THINNEST_PX / 2 < _ACROSS_PX
    colours = cv2.remap(crop, lines, None, cv2.INTER_LINEAR).astype(np.float32)
    change = np.where(near, np.linalg.norm(np.gradient(colours, axis=1), axis=2), 0)
    # The middle of the peak's top 40 % is steadier in noise than its highest sample.
    peak = np.maximum(change - 0.6 * change.max(axis=1, keepdims=True), 1e-9)
    seen = (np.abs(borders_px) < _REACH_PX - 1) & (borders_px - covered_to_px >= _THINNEST_PX)
    return peak @ _ACROSS_PX / peak.sum(axis=1), seen


def _robust_fit(effects: Floats, edges_px: Floats) -> tuple[Floats, Floats]:
    """Solve `effects @ x = edges_px` by reweighted least squares, which discounts stray edges.

    Return x and the standard deviation of each of its entries.
    """
    weights = np.ones(len(edges_px))
    for _ in range(_FIT_ROUNDS):
        weighted = effects.T * weights
        covariance = np.linalg.inv(weighted @ effects + np.diag(_PRIOR_SIGMAS**-2))
        solution = covariance @ weighted @ edges_px
        misses = (edges_px - effects @ solution) / _STRAY_PX
        weights = (1 + misses**2) ** -2
    return solution, np.sqrt(np.diag(covariance))
