"""Small operations on images and on masks, which mark a set of an image's pixels."""

from collections.abc import Iterable

import cv2
import numpy as np

from hanoi_robot.rig.pose import Floats

Mask = np.ndarray
"""An image of bytes: 1 where something is, and 0 elsewhere."""


def rectangle(corner: Iterable[float], size: Iterable[float]) -> tuple[slice, slice]:
    """Return the index that cuts a rectangle out of an image, given its top left and its size."""
    columns, rows = (slice(int(at), int(at + n)) for at, n in zip(corner, size, strict=True))
    return rows, columns


def size_of(image: np.ndarray) -> np.ndarray:
    """Return an image's width and height."""
    return np.flip(image.shape[:2])


def grown(mask: Mask, by_px: float) -> Mask:
    """Return a mask that is widened all round by this many pixels."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(by_px) + 1,) * 2)
    return np.asarray(cv2.dilate(mask, kernel))


def without_specks(mask: np.ndarray, thinnest_px: int = 3) -> Mask:
    """Return a mask without its thinnest parts, such as the fringe between two colours."""
    return np.asarray(
        cv2.morphologyEx(
            mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((thinnest_px, thinnest_px), np.uint8)
        )
    )


def filled(hulls: Iterable[Floats], size: Iterable[float]) -> Mask:
    """Return a mask of this width and height in which each projected convex hull is filled."""
    width, height = map(int, size)
    mask = np.zeros((height, width), np.uint8)
    for hull in hulls:
        sixteenths = np.rint(np.clip(hull, -1e4, 1e4) * 16).astype(np.int32)
        cv2.fillConvexPoly(mask, cv2.convexHull(sixteenths), 1, cv2.LINE_8, shift=4)
    return mask
