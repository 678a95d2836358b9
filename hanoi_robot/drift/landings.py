"""Watches where the disks land, which shows a slip of the base at no cost in time.

Jaws centre a disk sideways, so it lands as far to one side as the hand is off. Nothing shows an
error of height, since the hand then grips the disk as much higher.

Landings differ by more than a small slip anyway: by the side of its play on which the base stops,
and by the camera's error at each level of each peg. Those errors repeat, so they go into the
landings' covariance, and generalised least squares looks for a step that they cannot explain.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Floats

if TYPE_CHECKING:
    from hanoi_robot.vision.puzzle_view import PuzzleView
    from hanoi_robot.vision.reader import PictureReading

LEAST_SLIP_DEG = 0.1
SURE_SIGMAS = 2.5
"""A check is wanted once a slip is this many standard errors beyond the least that matters."""
LEAST_BEFORE = 6
LEAST_AFTER = 4
"""A slip needs so many landings on either side of it. So the arm always plays between checks."""
KEPT_FIRST = 40
KEPT_LATEST = 40
"""The first landings are kept too, so that a slow wander adds up to a step."""

SCATTER_DEG = 0.06
"""This and the next six are standard deviations. Landings that scatter more widen them all."""
ROUTE_DEG = 0.25
"""What is common to the landings that come from one peg to another."""
PEG_DEG = 1.0
LEVEL_MM = (0.4, 0.5)
"""The camera's error at one level of one peg: across the picture, and down it."""
DISK_MM = (0.1, 0.5)
"""Its further error for one disk there. Shadows and the hand blur a rim's top and bottom most."""
BUMP_SHARE = 0.3
"""The share of the picture's shift that differs from peg to peg, as when the camera has rolled."""
FOLLOWING_MM = (0.03, 0.15)
"""The error that is added to the picture's shift at each reading, across and down."""
MOST_DOUBT_MM = 1.0
"""A picture is left out if the lying disks disagree by more on how far it has shifted."""
LEAST_SHOWN_MM = 0.05
"""A landing is left out if a sideways millimetre shows as less than this in the picture."""


class Landing(NamedTuple):
    """Where one disk was seen to land."""

    move: Move
    level: int
    round_deg: float
    """How far round the base it lay from its peg."""
    deg_per_mm: Floats
    """How much of that comes from a millimetre across the picture, and from one down it."""
    sigma_mm: float
    bump_mm: Floats
    """How far the whole picture had shifted, across and down. That is not in `round_deg`."""
    number: int
    """How many readings came before."""


class LyingDisk(NamedTuple):
    """A disk as the camera sees it. Its rim seems to shift when another disk covers a part."""

    disk: int
    peg: str
    under: int | None


class LandingWatch:
    """Looks for a step in the landings since it was made. Make a new one after each check."""

    def __init__(self) -> None:
        self.suspects_drift = False
        """Whether disks have begun to land to one side. Once true, it stays so."""
        self._landings: list[Landing] = []
        self._lying_mm: dict[LyingDisk, Floats] = {}
        """Where each disk was first seen since it was last moved, less the picture's shift."""
        self._bump_mm = np.zeros(2)
        self._readings = 0

    def note(self, move: Move, reading: "PictureReading", view: "PuzzleView") -> None:
        """Take a move and the latest reading. One that does not show the landing is skipped."""
        self._lying_mm = {key: at for key, at in self._lying_mm.items() if key.disk != move.disk}
        seen = reading.observation.arrangement
        if seen is None or reading.observation.intruder or not _shows_the_base(view.rig):
            return
        stack = seen.stack(move.target)
        if stack[-1:] != (move.disk,):
            return
        doubt_mm = self._follow_the_picture(
            {lying: reading.disks[lying.disk].rim.shift_mm for lying in _lying_disks(seen)}
        )
        level = len(stack) - 1
        deg_per_mm = _deg_per_picture_mm(view, move.target, level)
        if deg_per_mm is None or doubt_mm > MOST_DOUBT_MM:
            return
        rim = reading.disks[move.disk].rim
        landing = Landing(
            move,
            level,
            round_deg=float(deg_per_mm @ (rim.shift_mm - self._bump_mm)),
            deg_per_mm=deg_per_mm,
            sigma_mm=math.hypot(rim.shift_sigma_mm, doubt_mm),
            bump_mm=self._bump_mm,
            number=self._readings,
        )
        self._landings.append(landing)
        del self._landings[KEPT_FIRST:-KEPT_LATEST]
        self.suspects_drift = self.suspects_drift or _has_a_step(self._landings)

    def _follow_the_picture(self, seen_mm: dict[LyingDisk, Floats]) -> float:
        """Measure the picture's shift by the disks that nobody moved. Return how they disagree.

        The reader makes up for a bump to the camera only to within a pixel or two.
        """
        lying_mm = self._lying_mm
        shifts_mm = np.array([seen_mm[key] - lying_mm[key] for key in seen_mm if key in lying_mm])
        doubt_mm = 0.0
        if len(shifts_mm):
            self._bump_mm = np.median(shifts_mm, axis=0)
            doubt_mm = float(np.linalg.norm(shifts_mm - self._bump_mm, axis=1).mean())
        if doubt_mm <= MOST_DOUBT_MM:
            for key, at_mm in seen_mm.items():
                lying_mm.setdefault(key, at_mm - self._bump_mm)
        self._readings += 1
        return doubt_mm


def _lying_disks(arrangement: Arrangement) -> Iterator[LyingDisk]:
    """Yield each disk of an arrangement."""
    for peg, stack in arrangement.to_dict().items():
        for disk, above in zip_longest(stack, stack[1:]):
            yield LyingDisk(disk, peg, under=above)


def _shows_the_base(rig: Rig) -> bool:
    """Say whether a disk lands where the hand is.

    It must have play on a peg, since a nesting cone would centre it. It must also be held in
    jaws, since a magnet or a cup takes it wherever it lies.
    """
    return rig.guide.play_mm > 0 and rig.grasp(1).holding_mm > 0


def _deg_per_picture_mm(view: "PuzzleView", peg: str, level: int) -> Floats | None:
    """Return the base's turn for a disk's shift to the right in the picture, and for one down.

    A disk also creeps in and out, so only the part of its shift that lies across that way counts.
    Return None if the camera sees the two ways as one.
    """
    station = view.pegs[peg]
    outward = np.array([station.x_mm, station.y_mm, 0.0])
    radius_mm = math.hypot(*outward)
    outward /= radius_mm
    sideways = np.cross((0, 0, 1), outward)
    middle_mm = view.disk_hull(1, peg, level).mean(axis=0)
    here, *moved = view.on_peg(peg, middle_mm + np.array([np.zeros(3), sideways, outward]))
    seen_sideways, seen_outward = (moved - here) / view.px_per_mm
    bearing = math.atan2(seen_outward[1], seen_outward[0])
    across = np.array([-math.sin(bearing), math.cos(bearing)])
    shown_mm = across @ seen_sideways
    if abs(shown_mm) < LEAST_SHOWN_MM:
        return None
    return np.asarray(np.degrees(across / shown_mm / radius_mm))


def _has_a_step(landings: Sequence[Landing]) -> bool:
    """Say whether the landings from any one on surely lie to one side of those before it."""
    count = len(landings)
    if count < LEAST_BEFORE + LEAST_AFTER:
        return False
    rounds_deg = np.array([each.round_deg for each in landings])
    precision = np.linalg.inv(_covariance_deg2(landings))
    steps = np.arange(count) >= np.arange(LEAST_BEFORE, count - LEAST_AFTER + 1)[:, None]
    weighted = steps @ precision
    information = np.sum(weighted * steps, axis=1)
    slips_deg = weighted @ rounds_deg / information
    misfits = rounds_deg @ precision @ rounds_deg - information * slips_deg**2
    errors_deg = np.sqrt(np.maximum(misfits / (count - 1), 1) / information)
    return bool(np.any(np.abs(slips_deg) > LEAST_SLIP_DEG + SURE_SIGMAS * errors_deg))


def _covariance_deg2(landings: Sequence[Landing]) -> Floats:
    """Return the covariance of some landings, on an arm that has not drifted."""
    moves, levels, _, deg_per_mm, sigmas_mm, bumps_mm, numbers = zip(*landings, strict=True)
    same_peg = _alike([move.target for move in moves])
    same_route = same_peg & _alike([move.source for move in moves])
    same_level = same_peg & _alike(levels)
    same_disk = same_level & _alike([move.disk for move in moves])
    itself = np.eye(len(moves))
    covariance = SCATTER_DEG**2 * itself + ROUTE_DEG**2 * same_route + PEG_DEG**2 * same_peg
    shared_readings = np.minimum.outer(numbers, numbers)
    for axis, gains in enumerate(np.transpose(deg_per_mm)):
        picture_mm2 = (
            np.square(sigmas_mm) * itself
            + LEVEL_MM[axis] ** 2 * same_level
            + DISK_MM[axis] ** 2 * same_disk
            + BUMP_SHARE**2 * np.inner(bumps_mm, bumps_mm) * same_peg
            + FOLLOWING_MM[axis] ** 2 * shared_readings
        )
        covariance += np.outer(gains, gains) * picture_mm2
    return np.asarray(covariance)


def _alike(values: Sequence[object]) -> np.ndarray:
    """Return the square table of which values equal which."""
    row = np.array(values)
    return np.asarray(row[:, None] == row)
