"""Detects a picture that is mirrored or upside down, as a webcam's settings can make it.

A row of pegs looks much the same either way round, and would be read with its ends exchanged. The
arm, the room and the table's grain do not.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.alignment import LARGEST_BUMP_DEG, gradients, log_brightness
from hanoi_robot.vision.masks import size_of
from hanoi_robot.vision.puzzle_view import PuzzleView

_THUMBNAIL_PX = 96
"""The longer side of the whole view, as it is stored and compared."""
_WITHOUT_THUMBNAIL_PX = 256
"""The same when only the puzzle can be compared, whose details are finer."""
_FAINT_SLOPE = 0.003
"""This faint a change of log brightness from pixel to pixel counts, since wood grain is faint."""
_SHADING_PX = 7
"""Shading that is broader than this shows where the lamp is, and nothing about the table."""


def thumbnail_of(pictures: Sequence[Pixels]) -> Pixels:
    """Return a small grey median of the pictures, which leaves out what moved between them."""
    greys = [_small_grey(picture, _THUMBNAIL_PX) for picture in pictures]
    return np.asarray(cv2.cvtColor(np.median(greys, axis=0).astype(np.uint8), cv2.COLOR_GRAY2BGR))


class MirrorCheck:
    """Compares a picture, each way round, with the texture that the camera saw when taught."""

    def __init__(self, view: PuzzleView, background: Pixels, thumbnail: Pixels | None) -> None:
        """Learn the texture of the `thumbnail` or, less surely, of the puzzle's `background`."""
        self._side_px = _WITHOUT_THUMBNAIL_PX if thumbnail is None else _THUMBNAIL_PX
        scale = self._side_px / max(view.viewpoint.size_px)
        if thumbnail is None:
            taught = _texture(_small_grey(background, max(view.size) * scale / view.scale))
            self._corner = np.rint(view.corner * scale / view.scale).astype(int)
        else:
            taught = _texture(_small_grey(thumbnail, _THUMBNAIL_PX))
            self._corner = np.zeros(2, int)
        self._pattern = taught / (np.sum(taught**2) + 1e-9)
        bump_px = view.viewpoint.focal_px * math.radians(LARGEST_BUMP_DEG) * scale
        self._margin = math.ceil(min(bump_px, self._side_px / 4))

    def is_flipped(self, picture: Pixels) -> bool | None:
        """Say whether a whole picture is mirrored or upside down, or return None if unsure.

        Each answer must match the taught view clearly better than the other. A flip must also
        match fairly well in itself, so that a picture of a lens cap is not called flipped.
        """
        grey = _small_grey(picture, self._side_px)
        straight = self._score(grey)
        flipped = max(self._score(np.flip(grey, axes)) for axes in (0, 1, (0, 1)))
        if flipped > max(1.5 * straight, 0.2):
            return True
        return False if straight > 1.15 * flipped else None

    def _score(self, grey: Pixels) -> float:
        """Return how well a picture matches the taught texture, allowing for a bump. 1 is best."""
        size = size_of(self._pattern) + 2 * self._margin
        left, top = self._corner - self._margin
        cut = np.array([[1.0, 0, -left], [0, 1, -top]])
        # Beyond the picture's sides this gives 0, which counts neither for nor against.
        near = cv2.warpAffine(_texture(grey), cut, size, flags=cv2.INTER_NEAREST)
        return float(cv2.matchTemplate(near, self._pattern, cv2.TM_CCORR).max())


def _small_grey(pixels: Pixels, longer_side_px: float) -> Pixels:
    """Return a picture in grey, resized so that its longer side has this many pixels."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    scale = longer_side_px / max(grey.shape)
    size = [max(round(side * scale), 1) for side in size_of(grey)]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def _texture(grey: Pixels) -> Floats:
    """Return the direction in which each pixel gets brighter, shortened where that is faint."""
    light = log_brightness(grey)
    across, down = gradients(light - cv2.blur(light, (_SHADING_PX, _SHADING_PX)))
    strength = np.sqrt(across**2 + down**2 + np.float32(_FAINT_SLOPE**2))
    return np.asarray(cv2.merge([across / strength, down / strength]))
