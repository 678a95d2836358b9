"""One fixed finger and one that swings, as on the SO-101. Their faces are mirrored steps.

A disk lies against the fixed finger, so the wider it is, the further to the left it is held.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hanoi_robot.rig.pose import Floats, Number
from hanoi_robot.rig.table import Coordinate
from hanoi_robot.rig.tools.jaws import Jaws

Point = Annotated[tuple[Coordinate, Coordinate], Field(strict=False)]
Face = tuple[float, float, float]
"""One step of a finger: where it begins and ends, and how far it is from the hand's axis."""


class SwingingFinger(Jaws):
    """The opening is the diameter of the disk that both fingers touch at the grip centre."""

    kind: Literal["swinging finger"]
    pivot_mm: Point
    steps_mm: Annotated[tuple[Point, ...], Field(strict=False, max_length=8)]

    @property
    def faces(self) -> tuple[Face, ...]:
        """The steps of a finger's inner face, from the pivot to the tip."""
        ends = [*(start for start, _ in self.steps_mm[1:]), self.pad_length_mm / 2]
        return tuple(
            (start, end, off) for (start, off), end in zip(self.steps_mm, ends, strict=True)
        )

    @property
    def figures(self) -> tuple[float, ...]:
        """The values of the fingers that a stored calibration depends on, in a fixed order."""
        return *self.pivot_mm, *(figure for face in self.faces for figure in face)

    def side_mm(self, grip_mm: Number) -> Number:
        """Return how far left of the hand's axis the fingers hold a disk of this diameter."""
        gaps_mm, sides_mm, _ = _grips(self.pivot_mm, self.faces)
        return np.interp(grip_mm, gaps_mm, sides_mm)

    def servo_deg(self, grip_mm: Number) -> Number:
        """Return the moving finger's angle when it touches a disk of this diameter."""
        gaps_mm, _, angles_deg = _grips(self.pivot_mm, self.faces)
        return np.interp(grip_mm, gaps_mm, angles_deg)

    def grip_mm(self, servo_deg: Number) -> Number:
        """Return the diameter of the disk that the moving finger touches at this angle."""
        gaps_mm, _, angles_deg = _grips(self.pivot_mm, self.faces)
        return np.interp(servo_deg, angles_deg, gaps_mm)

    @model_validator(mode="after")
    def _is_a_finger(self) -> Self:
        """Refuse steps that are out of order or misplaced, or an opening that is too wide."""
        starts = [self.pivot_mm[0], *(start for start, _ in self.steps_mm), self.pad_length_mm / 2]
        in_order = all(near < far for near, far in pairwise(starts))
        if not (self.steps_mm and in_order and starts[0] < 0):
            raise ValueError("list steps_mm from the pivot, behind the grip centre, to the tips")
        if not all(0 < off_mm < self.pivot_mm[1] for _, off_mm in self.steps_mm):
            raise ValueError("each of steps_mm must be off the axis, and by less than pivot_mm is")
        widest_mm = _grips(self.pivot_mm, self.faces)[0][-1]
        if self.opening_mm > widest_mm:
            raise ValueError(f"these fingers take {widest_mm:.0f} mm at most; lower opening_mm")
        return self


@lru_cache(8)
def _grips(pivot_mm: tuple[float, float], faces: tuple[Face, ...]) -> tuple[Floats, Floats, Floats]:
    """Tabulate how the two fingers hold disks of rising diameter.

    Return the diameters, how far each disk's centre is to the left of the hand's axis, and the
    moving finger's angle when it touches that disk.
    """
    radii = np.arange(0.0, -pivot_mm[0] * 0.8, 0.5)[:, None]
    sides = np.max(list(_least_offsets(faces, radii, 0.0)), axis=0)
    angles = np.radians(np.arange(-40.0, 90.0, 0.05))
    # The disk's centre as the moving finger sees it, mirrored to be like the fixed one.
    out = -pivot_mm[0]
    left = sides - pivot_mm[1]
    ahead = pivot_mm[0] + out * np.cos(angles) + left * np.sin(angles)
    inward = -(pivot_mm[1] - out * np.sin(angles) + left * np.cos(angles))
    touching = inward < np.max(list(_least_offsets(faces, radii, ahead)), axis=0)
    clear_from = len(angles) - np.argmax(touching[:, ::-1], axis=1)
    angles_deg = np.degrees(angles[np.minimum(clear_from, len(angles) - 1)])
    return 2 * radii[:, 0], sides[:, 0], angles_deg + 1e-6 * radii[:, 0]


def _least_offsets(
    faces: tuple[Face, ...], radii: Floats, ahead: Floats | float
) -> Iterator[Floats]:
    """Yield, for each step of a finger, how far left of the axis it keeps a disk's centre.

    The disks have these `radii`, and their centres are so far `ahead` of the grip centre.
    """
    for start, end, off in faces:
        beyond = np.maximum(np.maximum(start - ahead, ahead - end), 0.0)
        yield np.where(beyond <= radii, np.sqrt(np.abs(radii**2 - beyond**2)) - off, -np.inf)
