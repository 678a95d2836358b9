"""Draws a check for a person: the hand at each first stop, and where its dots should be."""

from collections.abc import Sequence

import cv2
import numpy as np

from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.overlay import with_caption

PANEL_PX = 300
MARGIN_PX = 45
"""How much of the picture is shown round the dots. Nothing more is stored, for visitors' sake."""
RING_PX = 9
LEGEND = "A ring shows where a dot should be."
_WHITE = (255, 255, 255)
_BLACK = (0, 0, 0)


def draw_check(record: DriftRecord, shots: Sequence[Shot], due_px: Floats, text: str) -> Pixels:
    """Return a close view of the hand in each shot, side by side, above some text.

    `due_px` has, for each shot, where the dots would be on an arm that had not drifted.
    """
    panels = [_panel(shot, rings_px) for shot, rings_px in zip(shots, due_px, strict=True)]
    blank = np.zeros_like(panels[0])
    panels += [blank] * (len(record.tour.first) - len(panels))
    return with_caption(np.hstack(panels), f"{text} {LEGEND}")


def _panel(shot: Shot, rings_px: Floats) -> Pixels:
    """Return a square view that holds a shot's dots and their rings, with a line between each."""
    points_px = np.vstack([rings_px, shot.dots_px])
    low = np.nanmin(points_px, axis=0) - MARGIN_PX
    high = np.nanmax(points_px, axis=0) + MARGIN_PX
    zoom = PANEL_PX / (high - low).max()
    offset_px = PANEL_PX / 2 - zoom * (low + high) / 2
    placing = np.column_stack([zoom * np.eye(2), offset_px])
    panel = cv2.warpAffine(shot.picture, placing, (PANEL_PX, PANEL_PX), flags=cv2.INTER_CUBIC)
    for ring_px, dot_px in zip(rings_px, shot.dots_px, strict=True):
        ring, dot = (
            np.rint(zoom * pixel + offset_px).astype(int).tolist()
            for pixel in (ring_px, np.where(np.isnan(dot_px), ring_px, dot_px))
        )
        for colour, thickness in ((_BLACK, 4), (_WHITE, 2)):
            cv2.circle(panel, ring, round(zoom * RING_PX), colour, thickness, cv2.LINE_AA)
            cv2.line(panel, ring, dot, colour, thickness, cv2.LINE_AA)
    cv2.rectangle(panel, (0, 0), (PANEL_PX - 1, PANEL_PX - 1), _BLACK)
    return np.asarray(panel)
