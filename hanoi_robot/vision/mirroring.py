"""Notices a picture that is mirrored or upside down, as a webcam's settings can make it.

A row of pegs looks much the same either way round, and would be read with its ends exchanged. The
arm, the room and the table's grain do not.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.vision.alignment import LARGEST_BUMP_DEG
from hanoi_robot.vision.puzzle_view import View

Grey = NDArray[np.uint8]

THUMBNAIL_PX = 96
"""The longer side of the whole view, as it is kept and compared."""
_CROP_ONLY_PX = 256
"""The same for a camera that has no thumbnail. The puzzle's own clues are finer."""
_FAINT_SLOPE = 0.003
"""So faint a change of brightness from pixel to pixel already counts, since grain is faint."""
_GLOW_PX = 7
"""Shading that is broader than this says where the lamp is, and nothing about the table."""
_FLIPS = (1, 0, -1)
"""OpenCV's codes for left to right, top to bottom, and both."""


class Matches(NamedTuple):
    """How well a picture matches what was taught. A perfect match is 1."""

    straight: float
    flipped: float
    """The best of the three other ways round."""

    @property
    def surely_straight(self) -> bool:
        return self.straight > 1.15 * self.flipped

    @property
    def surely_flipped(self) -> bool:
        """A picture of something else, such as a lens cap, is neither."""
        return self.flipped > max(1.5 * self.straight, 0.2)


def thumbnail_of(pictures: Sequence[Pixels]) -> Pixels:
    """Return the whole view, small and grey, without whatever moved between the pictures."""
    greys = [_small_grey(picture, THUMBNAIL_PX) for picture in pictures]
    return np.asarray(cv2.cvtColor(np.median(greys, axis=0).astype(np.uint8), cv2.COLOR_GRAY2BGR))


class MirrorCheck:
    """Knows the texture of the view, as it was when the camera was taught."""

    def __init__(self, view: View, background: Pixels, thumbnail: Pixels | None) -> None:
        """Without a `thumbnail`, only the puzzle's `background` is compared, which is less sure."""
        self._side_px = _CROP_ONLY_PX if thumbnail is None else THUMBNAIL_PX
        scale = self._side_px / max(view.viewpoint.size_px)
        if thumbnail is None:
            known = _small_grey(background, max(view.size) * scale / view.scale)
            self._corner = np.rint(view.corner * scale / view.scale).astype(int)
        else:
            known = _small_grey(thumbnail, THUMBNAIL_PX)
            self._corner = np.zeros(2, int)
        slopes = _slopes(known)
        self._pattern = slopes / (np.sum(slopes**2) + 1e-9)
        bump_px = view.viewpoint.focal_px * math.radians(LARGEST_BUMP_DEG) * scale
        self._margin = math.ceil(min(bump_px, self._side_px / 4))

    def matches(self, picture: Pixels) -> Matches:
        """Compare a whole picture, of any size but of the taught shape, each way round."""
        grey = _small_grey(picture, self._side_px)
        flipped = max(self._match(cv2.flip(grey, code)) for code in _FLIPS)
        return Matches(self._match(grey), flipped)

    def _match(self, grey: Grey) -> float:
        """Return the best match within a bump of the taught place."""
        height, width = np.add(self._pattern.shape[:2], 2 * self._margin).tolist()
        left, top = (self._corner - self._margin).tolist()
        cut = np.array([[1.0, 0, -left], [0, 1, -top]])
        # Beyond the picture's sides this gives 0, which counts neither for nor against.
        near = cv2.warpAffine(_slopes(grey), cut, (width, height), flags=cv2.INTER_NEAREST)
        return float(cv2.matchTemplate(near, self._pattern, cv2.TM_CCORR).max())


def _small_grey(pixels: Pixels, longer_side_px: float) -> Grey:
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    scale = longer_side_px / max(grey.shape)
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def _slopes(grey: Grey) -> NDArray[np.float32]:
    """Return the direction in which each pixel gets brighter, shortened where that is faint."""
    light = cv2.log(grey.astype(np.float32) + np.float32(0.15 * grey.mean() + 1))
    detail = light - cv2.blur(light, (_GLOW_PX, _GLOW_PX))
    across = cv2.Sobel(detail, -1, 1, 0, scale=1 / 8)
    down = cv2.Sobel(detail, -1, 0, 1, scale=1 / 8)
    strength = np.sqrt(across**2 + down**2 + np.float32(_FAINT_SLOPE**2))
    return np.asarray(cv2.merge([across / strength, down / strength]))
