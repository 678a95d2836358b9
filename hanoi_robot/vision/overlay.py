"""Draws what the reader saw on its picture, and saves the pictures of faults."""

import textwrap
from pathlib import Path

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.vision.masks import size_of
from hanoi_robot.vision.reader import PictureReading

KEPT_PICTURES = 20
_WIDTH_PX = 800
_LETTER_PX = 10
_WHITE = (255, 255, 255)
_RED = (60, 60, 255)
_AMBER = (0, 190, 255)
_INK = (40, 27, 21)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotated(reading: PictureReading) -> Pixels:
    """Return a reading's picture with each disk outlined and numbered, and a caption below.

    A disk that does not fit its place is drawn in red, and an intruder in amber.
    """
    zoom = _WIDTH_PX / reading.crop.shape[1]
    picture = cv2.resize(reading.crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    if reading.observation.intruder and reading.foreign is not None:
        _draw_outline(picture, reading.foreign, zoom, _AMBER)
    covered = np.zeros(reading.crop.shape[:2], np.uint8)
    for disk, fit in sorted(reading.disks.items()):
        colour = _WHITE if fit.is_good else _RED
        visible = fit.outline & ~covered
        covered |= fit.outline
        _draw_outline(picture, visible, zoom, colour)
        if visible.any():
            rows, columns = np.nonzero(visible)
            badge = np.array([round(columns.max() * zoom) + 16, round(np.median(rows) * zoom)])
            cv2.circle(picture, badge, 10, _INK, cv2.FILLED, cv2.LINE_AA)
            cv2.putText(
                picture, str(disk), np.add(badge, (-5, 5)), _FONT, 0.5, colour, 1, cv2.LINE_AA
            )
    return with_caption(picture, str(reading.observation))


def with_caption(picture: Pixels, text: str) -> Pixels:
    """Return a picture with some text below it, wrapped to its width."""
    lines = textwrap.wrap(text, width=picture.shape[1] // _LETTER_PX)
    caption = np.full((24 * len(lines) + 12, picture.shape[1], 3), _INK, np.uint8)
    for row, line in enumerate(lines, start=1):
        cv2.putText(caption, line, (10, 24 * row), _FONT, 0.55, _WHITE, 1, cv2.LINE_AA)
    return np.vstack([picture, caption])


def encode_jpeg(picture: Pixels) -> bytes:
    """Return a picture as the content of a JPEG file."""
    return bytes(cv2.imencode(".jpg", picture)[1])


def save(reading: PictureReading, path: Path) -> None:
    """Write a reading's annotated picture in the format of the path's suffix, or raise OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), annotated(reading))[1].tobytes())


def save_fault_picture(reading: PictureReading, path: Path) -> None:
    """Save a fault's picture, deleting the oldest so that its folder holds `KEPT_PICTURES`.

    Raise OSError if that fails.
    """
    oldest_first = sorted(path.parent.glob("*.jpg"), key=lambda each: each.stat().st_mtime_ns)
    for surplus in oldest_first[: 1 - KEPT_PICTURES]:
        surplus.unlink()
    save(reading, path)


def _draw_outline(picture: Pixels, mask: Pixels, zoom: float, colour: tuple[int, ...]) -> None:
    """Draw a mask's smoothed border on a picture that is `zoom` times as large as the mask."""
    smooth = cv2.GaussianBlur(cv2.resize(mask * 255, size_of(picture)), (0, 0), zoom)
    contours, _ = cv2.findContours(np.uint8(smooth > 127), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, contours, -1, colour, 1, cv2.LINE_AA)
