"""Measures a disk's rim to a fraction of a pixel, against where it would be if it lay right.

Colours say which disk is where, but blur spreads them by a pixel or two. The sharpest change near
a colour's border does not move with blur, and dozens of such points give a place, size and tilt.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.hulls import SIDES
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import UP
from hanoi_robot.vision.puzzle_view import Mask, View

SHIFT = slice(0, 2)
OVERSIZE = 2
TILT = slice(3, 5)
"""Where each figure is in a `Measurement`."""

_POINTS = 64
_REACH_PX = 9.0
_ACROSS_PX = np.arange(-_REACH_PX, _REACH_PX + 0.1, 0.5)
"""Where the picture is sampled on each line across the rim. Outward is positive."""
_FRINGE_PX = 2.5
"""How far blur and JPEG can move a colour's border from the true edge."""
_THINNEST_PX = 2.0
"""Where less of a disk shows round the one above, the two edges blur into one."""
_STRAY_PX = 1.0
"""A point that is further than this from the fitted rim is likely a shadow's edge, or the arm's."""
_WITHOUT_EVIDENCE = np.array([10.0, 10.0, 10.0, 5.0, 5.0])
"""The doubt in each figure when nothing of the rim can be seen."""
_ROUNDS = 6


class Measurement(NamedTuple):
    """How a disk differs from one of its size that lies level and centred in its place."""

    figures: Floats
    """Its shift right and down in the picture and its extra diameter, in mm; two tilts, in deg."""
    doubts: Floats
    """The standard deviation of each, if every point is good to a pixel."""


class Rim:
    """The expected outline of one disk at one level of one peg, as points in the crop."""

    def __init__(self, view: View, disk: int, name: str, level: int) -> None:
        hull = view.disk_hull(disk, name, level)
        corners = view.on_peg(name, hull)
        points, normals = _evenly_round(corners)
        if view.rig.disks.nest:  # From low down, its own cone stands in front of its far edge.
            cone = view.on_peg(name, view.whole_hull(disk, name, level)[2 * SIDES :])
            clear = _are_outside(points, cone)
            points = points[clear]
            normals = normals[clear]

        def outward_px(changed_hull: Floats) -> Floats:
            before = (corners @ normals.T).max(axis=0)
            after = (view.on_peg(name, changed_hull) @ normals.T).max(axis=0)
            return np.asarray(after - before)

        from_middle = hull - hull.mean(axis=0)
        tilted = [hull + UP * from_middle[:, [axis]] * np.radians(1) for axis in (0, 1)]
        wider = view.disk_hull(disk, name, level, wider_mm=0.5)
        self._points = points
        self._normals = normals
        self._px_per_mm = view.px_per_mm
        # How far each point moves outward for one unit of each figure.
        self._effects = np.column_stack(
            [normals * view.px_per_mm, outward_px(wider), *map(outward_px, tilted)]
        )

    def measure(self, crop: Pixels, own: Mask, above: Mask, shift_px: Floats) -> Measurement:
        """Measure the disk whose colour is `own`, starting from its rough `shift_px`.

        `above` is the colour of the disks that lie on it, whose edges are not its own.
        """
        middles = self._points + shift_px
        lines = middles[:, None] + _ACROSS_PX[:, None] * self._normals[:, None]
        edges_px, found = _edges_px(lines.astype(np.float32), crop, own, above)
        figures, doubts = _robust_fit(self._effects[found], edges_px[found])
        figures[SHIFT] += shift_px / self._px_per_mm
        return Measurement(figures, doubts)


def _evenly_round(corners: Floats) -> tuple[Floats, Floats]:
    """Return evenly spaced points on the convex hull of some pixels, and their outward normals."""
    polygon = cv2.convexHull(corners.astype(np.float32))[:, 0]
    closed = np.vstack([polygon, polygon[:1]])
    lengths = np.linalg.norm(np.diff(closed, axis=0), axis=1)
    along = np.insert(np.cumsum(lengths), 0, 0)
    evenly = np.linspace(0, along[-1], _POINTS, endpoint=False)
    points = np.column_stack([np.interp(evenly, along, each) for each in closed.T])
    tangents = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True)
    return points, np.column_stack([tangents[:, 1], -tangents[:, 0]])


def _are_outside(points: Floats, corners: Floats) -> NDArray[np.bool_]:
    polygon = cv2.convexHull(corners.astype(np.float32))
    depths_px = [cv2.pointPolygonTest(polygon, point, True) for point in points.tolist()]
    return np.array(depths_px) < -_STRAY_PX


def _edges_px(
    lines: NDArray[np.float32], crop: Pixels, own: Mask, above: Mask
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return where along each line the disk ends, and on which lines that could be seen."""
    is_own = cv2.remap(own, lines, None, cv2.INTER_NEAREST) > 0
    is_above = cv2.remap(above, lines, None, cv2.INTER_NEAREST) > 0
    borders_px = np.where(is_own, _ACROSS_PX, -np.inf).max(axis=1)
    covered_to_px = np.where(is_above, _ACROSS_PX, -2 * _REACH_PX).max(axis=1)
    near = np.abs(_ACROSS_PX - borders_px[:, None]) <= _FRINGE_PX
    near &= covered_to_px[:, None] + _THINNEST_PX / 2 < _ACROSS_PX
    colours = cv2.remap(crop, lines, None, cv2.INTER_LINEAR).astype(np.float32)
    change = np.linalg.norm(np.gradient(colours, axis=1), axis=2) * near
    # The middle of the peak's top is steadier in noise than its highest sample.
    peak = np.maximum(change - 0.6 * change.max(axis=1, keepdims=True), 1e-9)
    edges_px = peak @ _ACROSS_PX / peak.sum(axis=1)
    within_reach = np.abs(borders_px) < _REACH_PX - 1
    return edges_px, within_reach & (borders_px - covered_to_px >= _THINNEST_PX)


def _robust_fit(effects: Floats, edges_px: Floats) -> tuple[Floats, Floats]:
    """Return the figures that explain most edges, and their doubts, by reweighted least squares."""
    weights = np.ones(len(edges_px))
    for _ in range(_ROUNDS):
        weighted = effects.T * weights
        covariance = np.linalg.inv(weighted @ effects + np.diag(_WITHOUT_EVIDENCE**-2))
        figures = covariance @ weighted @ edges_px
        misses = (edges_px - effects @ figures) / _STRAY_PX
        weights = (1 + misses**2) ** -2
    return figures, np.sqrt(np.diag(covariance))
