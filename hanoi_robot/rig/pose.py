"""Poses of the arm, and places for its hand.

The origin is on the base axis in the table plane, z up, x towards the visitor.
"""

import math
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
"""In an array of poses or points, the last axis holds the fields and the others count samples."""
Number = TypeVar("Number", float, Floats)
"""One value, or one for each sample."""


class Pose(tuple[float, ...]):
    """The angle of each of `Linkage.pose_joints`, and last the gap between the jaws.

    The base comes first, measured from +x towards +y. A tool without jaws has a gap of 0.
    """

    __slots__ = ()

    def __new__(cls, *values: float) -> Self:
        return super().__new__(cls, values)

    def __getnewargs__(self) -> tuple[float, ...]:
        """Let `copy` and `pickle` rebuild it."""
        return tuple(self)

    @property
    def base_deg(self) -> float:
        """The base's angle, from +x towards +y."""
        return self[0]

    @property
    def angles_deg(self) -> tuple[float, ...]:
        """The angle of every joint, base first."""
        return self[:-1]

    @property
    def grip_mm(self) -> float:
        """The gap between the jaws, or 0 for a tool without any."""
        return self[-1]

    def with_base(self, base_deg: float) -> "Pose":
        """Return a copy with the base at another angle."""
        return Pose(base_deg, *self[1:])

    def with_grip(self, grip_mm: float) -> "Pose":
        """Return a copy with another gap between the jaws."""
        return Pose(*self.angles_deg, grip_mm)


class PoseColumns(NamedTuple):
    """An array of poses by name. Each field is a view, so assigning into it changes the array."""

    base_deg: Floats
    angles_deg: tuple[Floats, ...]
    """A column for every joint, base first."""
    grip_mm: Floats


def columns(poses: ArrayLike) -> PoseColumns:
    """Split one pose, or an array of them, into named columns."""
    poses = np.asarray(poses, dtype=float)
    angles_deg = tuple(poses[..., joint] for joint in range(poses.shape[-1] - 1))
    return PoseColumns(angles_deg[0], angles_deg, poses[..., -1])


def cos_deg(angle_deg: Number) -> Number:
    """Return a cosine. One angle avoids NumPy, which would slow the twin's every step."""
    if isinstance(angle_deg, float):
        return math.cos(math.radians(angle_deg))
    return np.cos(np.radians(angle_deg))


class Spot(NamedTuple):
    """A place for the grip centre, in cylindrical coordinates about the base axis."""

    angle_deg: float
    radius_mm: float
    height_mm: float

    @classmethod
    def at(cls, x_mm: float, y_mm: float, height_mm: float) -> "Spot":
        """Return the spot at Cartesian coordinates."""
        angle_deg = float(np.degrees(np.arctan2(y_mm, x_mm)))
        return cls(angle_deg, float(np.hypot(x_mm, y_mm)), height_mm)

    @property
    def xy_mm(self) -> tuple[float, float]:
        """The spot's Cartesian x and y."""
        angle = math.radians(self.angle_deg)
        return self.radius_mm * math.cos(angle), self.radius_mm * math.sin(angle)

    def moved(self, *, out_mm: float = 0.0, up_mm: float = 0.0) -> "Spot":
        """Return the spot that is further from the base axis, or higher, by so much."""
        return Spot(self.angle_deg, self.radius_mm + out_mm, self.height_mm + up_mm)
