"""Patches of the table's own grain, in front of the puzzle.

By the puzzle's edges alone, a puzzle that was pushed aside looks much like a bumped camera and a
slipped base. The table stays where it was, and so tells the two apart. A plain one has no patches.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig import Rig
from hanoi_robot.rig.hulls import block_box
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.solids import plinths, rest_block
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.vision.alignment import gradients, log_brightness, peak_of
from hanoi_robot.vision.masks import rectangle

SIDE_PX = 24
"""Of a patch, at half scale."""
MOST_PATCHES = 16
_LEAST_PATCHES = 4
_MARGIN_PX = 40
"""Patches keep this far from the plinths, whose shadows move, and from the picture's border."""
_LEAST_MATCH = 0.6
"""The correlation at which a patch counts as found."""
_LEAST_ROUNDNESS = 0.06
"""A patch must change this much in its dullest direction, as a share of its liveliest."""
_REACH_PX = 12
"""How far the table may have shifted against the puzzle, at half scale."""
_AGREEING_PX = 2.5


class Patches(NamedTuple):
    """A set of patches. Each array has a row for each."""

    points_mm: Floats
    pixels: Floats
    grains: np.ndarray
    """A square of bytes for each."""


def choose_patches(rig: Rig, viewpoint: Viewpoint, pictures: Sequence[Pixels]) -> Patches:
    """Return patches that are in the same place in the first and the last of some pictures."""
    first = _grain(pictures[0])
    last = _grain(pictures[-1])
    blocks_px = viewpoint.project([block_box(block) for block in (*plinths(rig), rest_block(rig))])
    width, height = viewpoint.size_px
    top_px = max(int(blocks_px[..., 1].max()), 0) + _MARGIN_PX
    chosen = []
    for y in range(top_px // 2, (height - _MARGIN_PX) // 2 - SIDE_PX // 2, 2 * SIDE_PX // 3):
        for x in range(_MARGIN_PX, width // 2 - _MARGIN_PX, SIDE_PX):
            pixel = 2.0 * np.array([x, y]) - 0.5
            grain = first[rectangle((x - SIDE_PX // 2, y - SIDE_PX // 2), (SIDE_PX, SIDE_PX))]
            if _is_distinct(grain) and np.linalg.norm(_found_px(last, grain, pixel) - pixel) < 1:
                chosen.append((pixel, cv2.normalize(grain, None, 0, 255, cv2.NORM_MINMAX)))
    if len(chosen) < _LEAST_PATCHES:
        return Patches(np.empty((0, 3)), np.empty((0, 2)), np.empty((0, SIDE_PX, SIDE_PX)))
    spread = np.unique(np.linspace(0, len(chosen) - 1, MOST_PATCHES).round().astype(int))
    pixels, grains = (np.array(field)[spread] for field in zip(*chosen, strict=True))
    return Patches(_on_the_table_mm(viewpoint, pixels), pixels, grains.round().astype(np.uint8))


def find_patches(picture: Pixels, patches: Patches, puzzle_px: Floats, moved_px: Floats) -> Floats:
    """Return where each patch is in a picture, or NaN if it is not found or disagrees with most.

    The search begins from how some pixels of the puzzle have moved.
    """
    nowhere = np.full_like(patches.pixels, np.nan)
    if not len(patches.pixels) or len(puzzle_px) < _LEAST_PATCHES:
        return nowhere
    with_the_puzzle, _ = cv2.estimateAffinePartial2D(puzzle_px, moved_px)
    if with_the_puzzle is None:
        return nowhere
    grain = _grain(picture)
    guesses_px = patches.pixels @ with_the_puzzle[:, :2].T + with_the_puzzle[:, 2]
    pairs = zip(patches.grains.astype(np.float32), guesses_px, strict=True)
    found_px = np.array([_found_px(grain, patch, guess_px) for patch, guess_px in pairs])
    found = np.isfinite(found_px[:, 0])
    if found.sum() < _LEAST_PATCHES:
        return nowhere
    together, agreeing = cv2.estimateAffinePartial2D(
        patches.pixels[found], found_px[found], ransacReprojThreshold=_AGREEING_PX
    )
    if together is None:
        return nowhere
    found[found] = agreeing[:, 0] > 0
    return np.where(found[:, None], found_px, np.nan) if found.sum() >= _LEAST_PATCHES else nowhere


def _grain(picture: Pixels) -> np.ndarray:
    """Return a picture's fine detail at half scale, without its noise or its broad shading."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
    half = log_brightness(cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.GaussianBlur(half, (0, 0), 1.0) - cv2.GaussianBlur(half, (0, 0), 4.0))


def _is_distinct(grain: np.ndarray) -> bool:
    """Say whether a patch shows a shift in every direction, as plain stripes do not."""
    slopes = np.reshape(gradients(grain), (2, -1))
    dullest, liveliest = np.linalg.eigvalsh(slopes @ slopes.T)
    return bool(dullest > _LEAST_ROUNDNESS * liveliest)


def _found_px(grain: np.ndarray, patch: np.ndarray, guess_px: Floats) -> Floats:
    """Return the pixel near a guess at which a patch matches a picture's grain, or NaN if none."""
    middle = np.rint((guess_px - 0.5) / 2) + 0.5
    window = cv2.getRectSubPix(grain, (SIDE_PX + 2 * _REACH_PX,) * 2, middle.tolist())
    scores = cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED)
    place, match = peak_of(scores, (_REACH_PX, _REACH_PX), _REACH_PX)
    found_px = 2 * (middle + place - _REACH_PX) + 0.5
    return found_px if match > _LEAST_MATCH else np.full(2, np.nan)


def _on_the_table_mm(viewpoint: Viewpoint, pixels: Floats) -> Floats:
    """Return the points of the table that appear at some pixels."""
    offsets_px = pixels - (np.array(viewpoint.size_px) - 1) / 2
    rays = np.insert(offsets_px, 2, viewpoint.focal_px, axis=1) @ viewpoint.axes
    return np.asarray(viewpoint.position_mm - rays * viewpoint.position_mm[2] / rays[:, 2:])
