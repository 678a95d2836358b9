"""Finds the pegs again after the camera has been bumped, by the edges round each of them.

Edges are found at half the crop's scale, which is quicker and less noisy.
"""

import itertools

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.masks import rectangle, size_of
from hanoi_robot.vision.puzzle_view import PuzzleView

LARGEST_BUMP_DEG = 5.0
_FAINT_EDGE = 0.025
"""A change of log brightness from one pixel to the next that counts as half an edge."""
_STEADY_SHARE = 0.55
"""If this share of a peg's edges is in place, the peg has not moved."""
_FOUND_SHARE = 0.2
"""If this share of a peg's edges matches somewhere, the peg is there."""
_SPREAD_PX = 5
"""How far a bump may move one peg against the others, at half scale."""


class Aligner:
    """Matches the edges round each peg with those that the camera saw when it was taught."""

    def __init__(self, view: PuzzleView, background: Pixels) -> None:
        """Cut the edges of the taught `background` into one template for each peg."""
        self._view = view
        edges = _edges(background)
        resting_arm = view.arm([rest_pose(view.rig)], margin_mm=5.0)[::2, ::2]
        edges[resting_arm > 0] = 0  # The arm will not stay there.
        feet = np.array([mark.base for mark in view.marks.values()]) * view.scale - view.corner
        self._pitch_px = min(np.linalg.norm(a - b) for a, b in itertools.combinations(feet, 2))
        y, x = np.indices(edges.shape[:2])
        nearest = np.argmin([np.hypot(2 * x - foot[0], 2 * y - foot[1]) for foot in feet], axis=0)
        self._templates = []
        """For each peg, a top left corner and the edges there, scaled so that a match scores 1."""
        centroids = []
        for region in (nearest == peg for peg in range(len(feet))):
            left, top, *size = cv2.boundingRect(np.uint8(region))
            own = np.where(region[..., None], edges, 0)[rectangle((left, top), size)]
            weight = np.sum(own**2, axis=2) + 1e-9
            row, column = (np.average(at, weights=weight) for at in np.indices(weight.shape))
            self._templates.append(((left, top), own / weight.sum()))
            centroids.append((left + column, top + row))
        self._centroids = 2 * np.array(centroids) + view.corner
        """Where each template's edges are centred, in the whole picture at the crop's scale."""

    def is_steady(self, crop: Pixels) -> bool:
        """Say whether the edges round every peg are still where they were. This is quick."""
        return min(self._shares_in_place(crop)) > _STEADY_SHARE

    def find(self, shrunk: Pixels) -> Floats | None:
        """Return the homography by which the camera has turned since it was taught.

        Return None if the turn is too large, or the pegs cannot be found in the picture.
        """
        shifts, shares = self._match_pegs(shrunk)
        # A peg that seems to have moved half way to the next may be that one.
        plausible = (shares > _FOUND_SHARE) & (
            np.linalg.norm(shifts, axis=1) < 0.45 * self._pitch_px
        )
        found = [peg for peg in np.argsort(shares)[::-1] if plausible[peg]]
        if len(found) < 2:
            return None
        # A moved shadow can pass for one peg's edges, and a roll of the camera would explain that
        # shift. So each pair of pegs offers a rotation too, and the edges of all the pegs choose.
        groups = [found, *map(list, itertools.combinations(found, 2))]
        turns = [self._rotation(self._centroids[group], shifts[group]) for group in groups]
        return max(
            (turn for turn in turns if turn is not None),
            key=lambda turn: sum(self._shares_in_place(self._view.crop(shrunk, turn))),
            default=None,
        )

    def shift_px(self, old: Floats | None, new: Floats) -> float:
        """Return the most by which two homographies disagree on a peg's place. None is no turn."""
        taught = self._centroids[None]
        before = taught if old is None else cv2.perspectiveTransform(taught, old)
        return float(np.abs(cv2.perspectiveTransform(taught, new) - before).max())

    def _shares_in_place(self, crop: Pixels) -> list[float]:
        """Return, for each peg, the share of its taught edges that a crop has in the same place."""
        edges = _edges(crop)
        return [
            float(np.vdot(edges[rectangle(corner, size_of(taught))], taught))
            for corner, taught in self._templates
        ]

    def _match_pegs(self, shrunk: Pixels) -> tuple[Floats, Floats]:
        """Return how far each peg has shifted in pixels, and what share of its edges matches."""
        # The search reaches past the next peg, so that a large bump is not taken for a small one.
        reach = round(self._pitch_px * 0.7)
        padded = cv2.copyMakeBorder(shrunk, *[2 * reach] * 4, cv2.BORDER_REPLICATE)
        edges = _edges(padded[rectangle(self._view.corner, np.add(self._view.size, 4 * reach))])
        scores = [
            cv2.matchTemplate(
                edges[rectangle(corner, size_of(taught) + 2 * reach)], taught, cv2.TM_CCORR
            )
            for corner, taught in self._templates
        ]
        spread = np.ones((2 * _SPREAD_PX + 1,) * 2, np.uint8)
        *_, best_for_all = cv2.minMaxLoc(np.sum([cv2.dilate(s, spread) for s in scores], axis=0))
        peaks, shares = zip(
            *(peak_of(each, best_for_all, _SPREAD_PX) for each in scores), strict=True
        )
        return 2 * (np.array(peaks) - reach), np.array(shares)

    def _rotation(self, pixels: Floats, shifts: Floats) -> Floats | None:
        """Return the homography of the camera rotation that shifts these pixels so (Kabsch).

        Return None if no rotation fits them all, or if it exceeds `LARGEST_BUMP_DEG`.
        """
        view = self._view
        focal_px = view.viewpoint.focal_px
        x, y = np.array(view.viewpoint.size_px) / 2
        lens = np.array([[focal_px, 0, x], [0, focal_px, y], [0, 0, 1 / view.scale]])
        rays = np.insert([pixels, pixels + shifts], 2, 1, axis=2) @ np.linalg.inv(lens).T
        old, new = rays / np.linalg.norm(rays, axis=2, keepdims=True)
        u, _, vt = np.linalg.svd(new.T @ old)
        turn = u @ np.diag([1, 1, np.linalg.det(u @ vt)]) @ vt
        miss_px = np.linalg.norm(old @ turn.T - new, axis=1).max() * focal_px * view.scale
        if miss_px > view.slack_px or np.trace(turn) < 1 + 2 * np.cos(np.radians(LARGEST_BUMP_DEG)):
            return None
        return np.asarray(lens @ turn @ np.linalg.inv(lens))


def log_brightness(grey: np.ndarray) -> Floats:
    """Return the logarithm of a grey picture, offset so that noise in the dark is not magnified."""
    return np.asarray(cv2.log(np.float32(grey) + np.float32(0.15 * cv2.mean(grey)[0] + 1)))


def gradients(image: Floats) -> list[Floats]:
    """Return an image's change from one pixel to the next, across and down."""
    return [cv2.Sobel(image, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]


def _edges(pixels: np.ndarray) -> Floats:
    """Return a picture's edges at half scale, each as the cosine and sine of twice its angle.

    Doubling the angle makes an edge match itself when a moved lamp reverses its contrast.
    """
    grey = cv2.pyrDown(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(np.float32))
    across, down = gradients(log_brightness(grey))
    strength = across**2 + down**2 + np.float32(_FAINT_EDGE**2)
    return np.asarray(cv2.merge([(across**2 - down**2) / strength, 2 * across * down / strength]))


def peak_of(scores: np.ndarray, around: cv2.typing.Point, reach_px: int) -> tuple[Floats, float]:
    """Return the place of the highest score near a point, to a fraction of a pixel, and its score.

    The fraction comes from a parabola through its neighbours, so the border is not searched.
    """
    corner = np.maximum(np.subtract(around, reach_px), 1)
    _, best, _, place = cv2.minMaxLoc(scores[:-1, :-1][rectangle(corner, [2 * reach_px + 1] * 2)])
    x, y = corner + place
    before, _, after = np.transpose([scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x]])
    bend = np.minimum(before - 2 * best + after, -1e-6)
    return corner + place + np.clip((before - after) / bend / 2, -0.5, 0.5), best
