"""Decides which disk a pixel belongs to, by its colour.

Shade scales a colour and glare adds white to it. Neither changes its hue, so hue counts most.
For speed, a colour is quantised to a *cell*: its index in tables of hue, saturation and value.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.pose import Floats

Cells = NDArray[np.uint16]
"""Quantised colours: 7 bits of hue, then 5 of saturation and 4 of value."""

HUE_SIGMA_DEG = 7.0
_SATURATION_SIGMA = 0.17
_LOG_VALUE_SIGMA = 0.5
"""The standard deviations of hue, saturation and brightness over one disk."""
_MOST_SIGMAS = 3.3
"""A colour that is more standard deviations than this from a disk's is not that disk's."""
_LEAST_SATURATION = 0.15
_DEEPEST_SHADE = 0.4
"""Below this share of a disk's brightness is no disk: black plastic takes on the light's hue."""
_LEAST_GAIN = 0.8
"""Glare brightens a dark table far more than the disks, so a picture is darkened only this far."""
CHANGED_CHROMA = 0.13
"""A pixel whose chroma is this far from the background's shows something else."""

_HUE_BINS = 128
_CELL_CENTRES = np.mgrid[:_HUE_BINS, :32, :16].reshape(3, -1) + 0.5
HUES_DEG = _CELL_CENTRES[0] * 360 / _HUE_BINS
_SATURATIONS = _CELL_CENTRES[1] / 32
VALUES = _CELL_CENTRES[2] / 16
CHROMAS = np.asarray(
    _SATURATIONS * VALUES / (VALUES + 0.08) * np.exp(1j * np.radians(HUES_DEG)), np.complex64
)
"""Each cell's colour without its brightness: the angle is the hue, and grey is 0.

Dark colours are weakened, because in the dark noise makes a grey look coloured.
"""


class Paint(NamedTuple):
    """A disk's colour as the camera sees it. Saturation and value run from 0 to 1."""

    hue_deg: float
    saturation: float
    value: float

    @classmethod
    def of(cls, cells: Cells) -> "Paint":
        """Return the commonest hue among some pixels, with its median saturation and value."""
        votes = np.bincount(cells >> 9, _SATURATIONS[cells], _HUE_BINS)
        smoothed = sum(np.roll(votes, by) for by in range(-2, 3))
        peak_deg = np.argmax(smoothed) * 360 / _HUE_BINS
        near = cells[hue_apart_deg(HUES_DEG[cells], peak_deg) < 2 * HUE_SIGMA_DEG]
        return cls(
            hue_deg=float(np.degrees(np.angle(CHROMAS[near].sum())) % 360),
            saturation=float(np.median(_SATURATIONS[near])),
            value=float(np.median(VALUES[near])),
        )

    def distance(self, hue_deg: Floats, saturation: Floats, value: Floats) -> Floats:
        """Return how many standard deviations other colours are from this paint.

        A colour that is brighter than the paint may also be paler, since glare does both.
        """
        without_glare = np.minimum(
            saturation * np.maximum(value / self.value, 1) ** 2, self.saturation
        )
        sigmas = (
            hue_apart_deg(hue_deg, self.hue_deg) / HUE_SIGMA_DEG,
            (np.maximum(saturation, without_glare) - self.saturation) / _SATURATION_SIGMA,
            np.log(value / self.value) / _LOG_VALUE_SIGMA,
        )
        return np.asarray(np.linalg.norm(sigmas, axis=0))

    def distance_to(self, cells: Cells) -> Floats:
        """Return how many standard deviations each quantised colour is from this paint."""
        return self.distance(HUES_DEG[cells], _SATURATIONS[cells], VALUES[cells])


def label_table(paints: Sequence[Paint]) -> NDArray[np.uint8]:
    """Return a lookup table from quantised colour to the number of the disk that has it, or 0."""
    distances = np.array([paint.distance(HUES_DEG, _SATURATIONS, VALUES) for paint in paints])
    too_dark = np.array([_DEEPEST_SHADE * paint.value > VALUES for paint in paints])
    distances[too_dark] = np.inf
    is_a_disk = (distances.min(axis=0) < _MOST_SIGMAS) & (_SATURATIONS > _LEAST_SATURATION)
    return np.where(is_a_disk, distances.argmin(axis=0) + 1, 0).astype(np.uint8)


def cells_of(pixels: Pixels) -> Cells:
    """Quantise each pixel's colour to 7 bits of hue, 5 of saturation and 4 of value."""
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_BGR2HSV_FULL))
    upper_bits = (hue >> 1).astype(np.uint16) << 9 | (saturation >> 3).astype(np.uint16) << 4
    return np.asarray(upper_bits | value >> 4, np.uint16)


def chroma_change(cells: Cells, background: Cells) -> Floats:
    """Return how far each pixel's colour is from the background's, ignoring brightness."""
    return np.asarray(np.abs(np.take(CHROMAS, cells) - np.take(CHROMAS, background)))


def hue_apart_deg(one: Floats, other: Floats | float) -> Floats:
    """Return the angle between hues, the short way round: 0 to 180 degrees."""
    return np.abs((one - other + 180) % 360 - 180)


def exposure_gain(crop: Pixels, background: Pixels) -> float:
    """Return the factor by which a picture must be brightened to match the background."""
    return float(np.exp(np.median(_log_ratios(crop, background)[:, 1])))


def balanced(crop: Pixels, background: Pixels) -> Pixels:
    """Return a picture with its exposure and white balance matched to the background's.

    Most of the picture is background, so medians pass over the disks, the arm and its shadow.
    """
    ratios = _log_ratios(crop, background)
    green = ratios[:, [1]]
    exposure = max(np.median(green), np.log(_LEAST_GAIN))
    gains = np.exp(np.median(ratios - green, axis=0) + exposure)
    table = np.clip(np.arange(256)[:, None, None] * gains + 0.5, 0, 255).astype(np.uint8)
    return np.asarray(cv2.LUT(crop, table))


def _log_ratios(crop: Pixels, background: Pixels) -> Floats:
    """Return log(background / crop) of blue, green and red, for a sample of the pixels.

    Pixels that are nearly white or black are left out, unless under a tenth would remain.
    """
    now, then = (each[::5, ::5].reshape(-1, 3) + np.float32(0.5) for each in (crop, background))
    ratios: Floats = np.log(then / now)
    unclipped = (np.maximum(now, then).max(axis=1) < 250) & (then.min(axis=1) > 12)
    return ratios[unclipped] if unclipped.mean() > 0.1 else ratios
