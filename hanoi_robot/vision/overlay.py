"""Draws what the reader saw on its picture, and keeps the pictures of faults."""

import textwrap
from pathlib import Path

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.vision.reader import PictureReading

WIDTH_PX = 800
KEPT_PICTURES = 20
_WHITE, _RED, _AMBER, _INK = (255, 255, 255), (60, 60, 255), (0, 190, 255), (40, 27, 21)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def annotated(reading: PictureReading) -> Pixels:
    """Return the crop with each disk outlined and numbered, red if it is amiss, and a caption."""
    zoom = WIDTH_PX / reading.crop.shape[1]
    picture = cv2.resize(reading.crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    if reading.observation.intruder and reading.foreign is not None:
        _outline(picture, reading.foreign, zoom, _AMBER)
    covered = np.zeros(reading.crop.shape[:2], np.uint8)
    for disk, found in sorted(reading.disks.items()):
        colour, visible = _WHITE if found.fits else _RED, found.outline & ~covered
        covered |= found.outline
        _outline(picture, visible, zoom, colour)
        if visible.any():
            rows, columns = np.nonzero(visible)
            x, y = round(columns.max() * zoom) + 16, round(float(np.median(rows)) * zoom)
            cv2.circle(picture, (x, y), 10, _INK, cv2.FILLED, cv2.LINE_AA)
            cv2.putText(picture, str(disk), (x - 5, y + 5), _FONT, 0.5, colour, 1, cv2.LINE_AA)
    lines = textwrap.wrap(str(reading.observation), 80)
    caption = np.full((24 * len(lines) + 12, picture.shape[1], 3), _INK, np.uint8)
    for row, line in enumerate(lines, start=1):
        cv2.putText(caption, line, (10, 24 * row), _FONT, 0.55, _WHITE, 1, cv2.LINE_AA)
    return np.vstack([picture, caption])


def jpeg(picture: Pixels) -> bytes:
    return bytes(cv2.imencode(".jpg", picture)[1])


def keep(reading: PictureReading, path: Path) -> None:
    """Write a fault's picture and delete the oldest beyond `KEPT_PICTURES`, or raise OSError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    older = sorted(path.parent.glob("*.jpg"), key=lambda each: each.stat().st_mtime_ns)
    for each in older[: 1 - KEPT_PICTURES]:
        each.unlink()
    path.write_bytes(jpeg(annotated(reading)))


def _outline(picture: np.ndarray, mask: np.ndarray, zoom: float, colour: tuple[int, ...]) -> None:
    smooth = cv2.GaussianBlur(cv2.resize(mask * 255, picture.shape[1::-1]), (0, 0), zoom)
    contours, _ = cv2.findContours(np.uint8(smooth > 127), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, contours, -1, colour, 1, cv2.LINE_AA)
