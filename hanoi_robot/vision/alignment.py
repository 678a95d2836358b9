"""Finds the pegs again after the camera has been bumped, by the edges round each of them."""

import itertools
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.puzzle_view import View

Edges = NDArray[np.float32]

LARGEST_BUMP_DEG = 5.0
FAINT_EDGE = 0.025
"""A change of brightness from one pixel to the next that counts as half an edge."""
STEADY, FOUND = 0.55, 0.2
"""The share of a peg's edges that shows it to be where it was, and the least that finds it."""
SPREAD_PX = 5
"""How far a bump may move one peg against the others, at half scale."""


class _Patch(NamedTuple):
    corner: Floats
    """In the crop, at half scale."""
    edges: Edges
    """Scaled so that a perfect match scores 1."""
    middle: Floats


class Aligner:
    """Knows the edges round each peg, as they were when the camera was taught."""

    def __init__(self, view: View, background: Pixels) -> None:
        self._view, self._patches = view, []
        edges = _edges(background)
        edges[view.arm([rest_pose(view.rig)], 5.0)[::2, ::2] > 0] = 0  # It will not lie there.
        feet = np.array([mark.base for mark in view.marks.values()]) * view.scale - view.corner
        self._pitch_px = min(np.linalg.norm(a - b) for a, b in itertools.combinations(feet, 2))
        y, x = np.mgrid[: edges.shape[0], : edges.shape[1]]
        nearest = np.argmin([np.hypot(2 * x - foot[0], 2 * y - foot[1]) for foot in feet], axis=0)
        for index in range(len(feet)):
            left, top, width, height = cv2.boundingRect(np.uint8(nearest == index))
            own = (edges * (nearest == index)[..., None])[top : top + height, left : left + width]
            weight = np.sum(own**2, axis=2) + 1e-9
            middle = np.array([np.average(at, weights=weight) for at in np.indices(weight.shape)])
            corner = np.array([left, top])
            self._patches.append(_Patch(corner, own / weight.sum(), corner + middle[::-1]))

    def is_steady(self, crop: Pixels) -> bool:
        """Say whether every peg's surroundings are plainly where they were. This is quick."""
        edges = _edges(crop)
        return all(
            np.vdot(edges[top : top + own.shape[0], left : left + own.shape[1]], own) > STEADY
            for (left, top), own, _ in self._patches
        )

    def find(self, shrunk: Pixels) -> Floats | None:
        """Return the homography of the camera's turn, or None if it is large or cannot be found."""
        view, pad = self._view, round(self._pitch_px * 0.7)
        (left, top), (width, height) = view.corner.astype(int), view.size
        padded = cv2.copyMakeBorder(shrunk, *[2 * pad] * 4, cv2.BORDER_REPLICATE)
        edges = _edges(padded[top : top + height + 4 * pad, left : left + width + 4 * pad])
        scores = [
            cv2.matchTemplate(
                edges[y : y + own.shape[0] + 2 * pad, x : x + own.shape[1] + 2 * pad],
                own,
                cv2.TM_CCORR,
            )
            for (x, y), own, _ in self._patches
        ]
        # The search reaches past the next peg, so that a large bump is not taken for a small one.
        near = np.ones((2 * SPREAD_PX + 1,) * 2, np.uint8)
        together = cv2.minMaxLoc(np.sum([cv2.dilate(each, near) for each in scores], axis=0))[3]
        peaks, shares = zip(*(_peak(each, together) for each in scores), strict=True)
        shifts = 2 * (np.array(peaks) - pad)
        before = np.array([2 * patch.middle + view.corner for patch in self._patches])
        near_enough = np.linalg.norm(shifts, axis=1) < 0.45 * self._pitch_px
        found = [at for at in np.argsort(shares)[::-1] if shares[at] > FOUND and near_enough[at]]
        # A moved shadow can pass for one peg's edges, so any two pegs that agree will do.
        groups = [found, *map(list, itertools.combinations(found, 2))] * (len(found) > 1)
        turns = (self._turn(before[group], (before + shifts)[group]) for group in groups)
        return next((turn for turn in turns if turn is not None), None)

    def shift_px(self, old: Floats | None, new: Floats) -> float:
        """Return how far a peg is moved by taking one homography for another."""
        middles = np.array([[2 * patch.middle + self._view.corner for patch in self._patches]])
        before = middles if old is None else cv2.perspectiveTransform(middles, old)
        return float(np.abs(cv2.perspectiveTransform(middles, new) - before).max())

    def _turn(self, before: Floats, after: Floats) -> Floats | None:
        """Return the homography of the rotation that takes some pixels to others (Kabsch)."""
        view = self._view
        focal, (x, y) = view.viewpoint.focal_px, np.array(view.viewpoint.size_px) / 2
        lens = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1 / view.scale]])
        rays = [np.insert(each, 2, 1, axis=1) @ np.linalg.inv(lens).T for each in (before, after)]
        old, new = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in rays)
        u, _, vt = np.linalg.svd(new.T @ old)
        turn = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
        miss_px = np.linalg.norm(old @ turn.T - new, axis=1).max() * focal * view.scale
        if miss_px > view.slack_px or np.trace(turn) < 1 + 2 * np.cos(np.radians(LARGEST_BUMP_DEG)):
            return None
        return np.asarray(lens @ turn @ np.linalg.inv(lens))


def _edges(pixels: np.ndarray) -> Edges:
    """Return the edges at half scale, each as twice its angle: a lamp can reverse its contrast."""
    grey = cv2.pyrDown(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32))
    grey = cv2.log(grey + np.float32(0.15 * cv2.mean(grey)[0] + 1))
    across, down = (cv2.Sobel(grey, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    strength = across**2 + down**2 + np.float32(FAINT_EDGE**2)
    return np.asarray(cv2.merge([(across**2 - down**2) / strength, 2 * across * down / strength]))


def _peak(scores: np.ndarray, around: cv2.typing.Point) -> tuple[Floats, float]:
    """Return the highest score near a place, and where it is, to a fraction of a pixel."""
    left, top = (max(at - SPREAD_PX, 1) for at in around)
    inner = scores[:-1, :-1][top : top + 2 * SPREAD_PX + 1, left : left + 2 * SPREAD_PX + 1]
    _, best, _, (x, y) = cv2.minMaxLoc(inner)
    x, y = x + left, y + top
    lines = np.array([scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x]])
    bend = np.minimum(lines[:, 0] - 2 * best + lines[:, 2], -1e-6)
    return np.array([x, y]) + np.clip((lines[:, 0] - lines[:, 2]) / bend / 2, -0.5, 0.5), best
