"""Finds the two coloured dots on the hand, to a fraction of a pixel.

A room is full of turquoise and lime things. A dot must also have the expected size and shape, a
dark ring all round it, and the other dot beside it.
"""

import colorsys
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner.colours import Colour
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.dots import CARD_IN_DOTS, DOT_COLOURS, dot_diameter_mm, on_the_hand_mm
from hanoi_robot.rig.hulls import RING
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.vision.colours import hue_apart_deg

_MOST_HUE_OFF_DEG = 45.0
"""Printers and lamps shift a hue this far. The two dots are over twice as far apart."""
_LEAST_SATURATION = 0.2
_SPOT_CONTRAST = 1.25
"""A spot that is this many times as bright as a ring round it gets a closer look."""
_LEAST_CONTRAST = 1.6
"""A dot is at least this many times as bright as its card."""
_DOT_AREAS = (0.5, 1.9)
"""The least and the greatest area of a dot, in expected areas."""
_RING_RADIUS = 0.7 * CARD_IN_DOTS
"""About half way from a dot's rim to its card's edge, in radii of the dot."""
_DARK_SHARE = 0.75
"""This share of the ring must be dark. A jaw, or a bright background, may cover the rest."""
_CENTRING_ROUNDS = 4
_MOST_APART_DIAMETERS = 1.5
"""Two dots are a pair if one is within this of where the other puts it."""
_LONE_DIAMETERS = 1.5
"""A dot without its partner is in its place if it is this near to it."""
_GRID = np.mgrid[-1:1:33j, -1:1:33j].T * _RING_RADIUS
"""Points in and round a dot of radius 1, at which the picture is sampled."""


class ExpectedDot(NamedTuple):
    """Where a dot should appear, and its shape there."""

    centre_px: Floats
    radii_px: Floats
    """Two rows, from the centre to the rim: towards the arm's left, and upward."""

    @property
    def area_px(self) -> float:
        """The area of the ellipse."""
        return math.pi * abs(float(np.linalg.det(self.radii_px)))

    @property
    def diameter_px(self) -> float:
        """The ellipse's greater diameter, roughly."""
        return 2 * float(np.linalg.norm(self.radii_px, axis=1).max())


def expected_dots(
    rig: Rig, viewpoint: Viewpoint, pose: Pose, places_mm: Floats
) -> list[ExpectedDot]:
    """Return how the dots at `places_mm` on the hand look from a viewpoint, in a pose."""
    to_the_rim_mm = np.diag([0.0, 1.0, 1.0]) * dot_diameter_mm(rig) / 2
    dots = []
    for place_mm in places_mm:
        centre, *rim = viewpoint.project(on_the_hand_mm(rig, pose, place_mm + to_the_rim_mm))
        dots.append(ExpectedDot(centre, np.array(rim) - centre))
    return dots


def find_dots(picture: Pixels, expected: Sequence[ExpectedDot]) -> Floats:
    """Return a row of x and y for each dot. That of a dot which is not found is NaN.

    A pair is found anywhere in the picture. Of several, the one nearest to `expected` is taken.
    """
    green: np.ndarray = picture[..., 1].astype(np.float32)  # Both dots are brightest in it.
    spots_px = _bright_spots(green, np.mean([dot.radii_px for dot in expected], axis=0))
    columns, rows = spots_px.astype(int).T
    spots_hsv = cv2.cvtColor(cv2.blur(picture, (3, 3)), cv2.COLOR_BGR2HSV_FULL)[rows, columns]
    candidates = [
        _centres_px(green, spots_px[_have_colour(spots_hsv, colour)], dot)
        for colour, dot in zip(DOT_COLOURS.values(), expected, strict=True)
    ]
    expected_px = np.array([dot.centre_px for dot in expected])
    diameter_px = expected[0].diameter_px

    def is_pair(dots_px: Floats) -> bool:
        """Say whether two dots have both shifted from their expected places by about the same."""
        return math.dist(*(dots_px - expected_px)) < _MOST_APART_DIAMETERS * diameter_px

    pairs = list(filter(is_pair, map(np.array, itertools.product(*candidates))))
    if pairs:
        return min(pairs, key=lambda pair: float(np.linalg.norm(pair - expected_px)))
    return _unpaired_px(candidates, expected_px, _LONE_DIAMETERS * diameter_px)


def _unpaired_px(candidates: list[list[Floats]], expected_px: Floats, near_px: float) -> Floats:
    """Return the dots that are near their places, or else only the one that is nearest to its."""
    found_px = np.full((2, 2), np.nan)
    by_distance = sorted(
        (math.dist(centre_px, expected_px[dot]), dot, centre_px.tolist())
        for dot, centres_px in enumerate(candidates)
        for centre_px in centres_px
    )
    near = [each for each in by_distance if each[0] < near_px]
    for _, dot, centre_px in reversed(near or by_distance[:1]):
        found_px[dot] = centre_px
    return found_px


def _bright_spots(green: Floats, radii_px: Floats) -> Floats:
    """Return the pixels at which something of a dot's shape is brightest against its ring."""
    reach_px = math.ceil(_RING_RADIUS * np.linalg.norm(radii_px, axis=1).max()) + 1
    offsets_px = np.mgrid[-reach_px : reach_px + 1, -reach_px : reach_px + 1].T
    radii = np.linalg.norm(offsets_px @ np.linalg.inv(radii_px), axis=2)
    inside, ring = (
        cv2.filter2D(green, -1, np.float32(shape / shape.sum()))
        for shape in (radii < 0.8, np.abs(radii - _RING_RADIUS) < 0.2)
    )
    contrast = inside / (ring + 1)
    is_a_peak = contrast == cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    return np.argwhere(is_a_peak & (contrast > _SPOT_CONTRAST))[:, ::-1].astype(float)


def _have_colour(spots_hsv: np.ndarray, colour: Colour) -> np.ndarray:
    """Say for each spot whether it has about this colour's hue, and is not grey."""
    hues, saturations, _ = spots_hsv.T
    off_deg = hue_apart_deg(hues * (360 / 256), 360 * colorsys.rgb_to_hsv(*colour)[0])
    return np.asarray((off_deg < _MOST_HUE_OFF_DEG) & (saturations > 255 * _LEAST_SATURATION))


def _centres_px(green: Floats, spots_px: Floats, dot: ExpectedDot) -> list[Floats]:
    """Return the exact centres of those spots that are dots on a card, each only once."""
    centres_px: list[Floats] = []
    for spot_px in spots_px:
        centre_px = _centre_px(green, dot._replace(centre_px=spot_px))
        if centre_px is not None and all(math.dist(centre_px, other) > 2 for other in centres_px):
            centres_px.append(centre_px)
    return centres_px


def _centre_px(green: Floats, dot: ExpectedDot) -> Floats | None:
    """Return the exact centre of a dot that is roughly known, or None if it is no dot on a card."""
    centre_px = dot.centre_px

    def sample(points: Floats) -> Floats:
        """Return the brightness at points that are given in radii from the centre."""
        pixels = np.float32(centre_px + points @ dot.radii_px)
        return np.asarray(cv2.remap(green, pixels, None, cv2.INTER_LINEAR))

    circle = RING[None, :, :2]
    within_the_ring = np.linalg.norm(_GRID, axis=2) < _RING_RADIUS
    for _ in range(_CENTRING_ROUNDS):
        bright = np.median(sample(0.4 * circle))
        dark = np.median(sample(_RING_RADIUS * circle))
        if bright <= _LEAST_CONTRAST * dark:
            return None
        # Only the middle of the rim's slope counts, so that glow from beyond the card does not.
        share = (sample(_GRID) - dark) / (bright - dark)
        weights = np.clip(2.5 * share - 0.75, 0, 1) * within_the_ring
        centre_px = centre_px + np.tensordot(weights, _GRID) / weights.sum() @ dot.radii_px
    area = weights.sum() / np.count_nonzero(within_the_ring) * _RING_RADIUS**2
    half_way = (bright + dark) / 2
    ring = np.quantile(sample(_RING_RADIUS * circle), _DARK_SHARE)
    is_whole = sample(0.5 * circle).min() > half_way > ring
    return centre_px if is_whole and _DOT_AREAS[0] < area < _DOT_AREAS[1] else None
