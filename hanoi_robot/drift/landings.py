"""Watches where the disks land, which shows a slip of the base at no cost in time.

Jaws centre a disk sideways, so it lands as far to one side as the hand is off. Nothing shows an
error of height, since the hand then grips the disk as much higher. Nor does a nesting disk show
anything, since its cone centres it.
"""

import math
from collections import defaultdict, deque
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from hanoi_robot.planner import Move

if TYPE_CHECKING:
    from hanoi_robot.vision.puzzle_view import PuzzleView
    from hanoi_robot.vision.reader import PictureReading

USUAL_LANDINGS = 5
"""This many landings on a peg, just after a check, show where disks usually lie on it."""
RECENT_LANDINGS = 11
SUSPECT_DEG = 0.2
"""A check is wanted once the recent landings' median is this far round from the usual ones."""
MOST_SIGMA_MM = 0.5
"""A disk whose rim shows too little to place it this well is left out."""


class LandingWatch:
    """Compares the latest landings with the first ones. Make a new one after each check."""

    def __init__(self) -> None:
        self._usual_deg: dict[str, list[float]] = defaultdict(list)
        self._recent_deg: deque[float] = deque(maxlen=RECENT_LANDINGS)

    @property
    def suspects_drift(self) -> bool:
        """Whether disks have lately been landing to one side."""
        enough = len(self._recent_deg) == RECENT_LANDINGS
        return enough and abs(median(self._recent_deg)) > SUSPECT_DEG

    def note(self, move: Move, reading: "PictureReading", view: "PuzzleView") -> None:
        """Take the reading that confirmed a move. One that hides its disk is skipped."""
        seen = reading.observation.arrangement
        if seen is None or seen.stack(move.target)[-1:] != (move.disk,):
            return
        rim = reading.disks[move.disk].rim
        if rim.shift_sigma_mm > MOST_SIGMA_MM:
            return
        round_deg = _round_the_base_deg(view, move.target, rim.shift_mm)
        usual_deg = self._usual_deg[move.target]
        if len(usual_deg) < USUAL_LANDINGS:
            usual_deg.append(round_deg)
        else:
            self._recent_deg.append(round_deg - median(usual_deg))


def _round_the_base_deg(view: "PuzzleView", peg: str, shift_mm: np.ndarray) -> float:
    """Return the turn of the base that a disk's shift in the picture amounts to.

    A disk also creeps in and out, which moves it another way in the picture.
    """
    station = view.pegs[peg]
    outward = np.array([station.x_mm, station.y_mm, 0.0])
    sideways = np.array([-station.y_mm, station.x_mm, 0.0])
    step = math.radians(0.1)
    foot_mm = np.array(station.foot_mm)
    here, *moved = view.on_peg(peg, foot_mm + step * np.array([0 * outward, sideways, outward]))
    steps, _ = np.linalg.solve(np.transpose(moved - here), shift_mm * view.px_per_mm)
    return math.degrees(steps * step)
