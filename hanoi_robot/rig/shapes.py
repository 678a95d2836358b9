"""The three shapes that a rig is made of. `solids` places them."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.pose import Floats

UP = np.array([0.0, 0.0, 1.0])


class Role(Enum):
    """What a solid is to the robot."""

    PEG = auto()
    CONE = auto()
    DISK = auto()
    UPRIGHT = auto()
    """A base, a mast or a carriage: what carries the links."""
    LINK = auto()
    WRIST = auto()
    """The slim part of the hand, before the palm."""
    HAND = auto()
    """The palm, or a part of the tool."""


@dataclass(frozen=True)
class Station:
    """A peg, or the bare place of one, on its plinth."""

    name: str
    x_mm: float
    y_mm: float
    floor_mm: float
    """The height of the plinth's top, where the lowest disk lies."""
    tip_mm: float
    """The height of the peg's tip. Without a peg it is the floor."""

    @property
    def foot_mm(self) -> tuple[float, float, float]:
        """The middle of the lowest disk's underside."""
        return self.x_mm, self.y_mm, self.floor_mm


class Block(NamedTuple):
    """A box that stands on the table with its length pointing at the base axis."""

    name: str
    x_mm: float
    y_mm: float
    length_mm: float
    width_mm: float
    top_mm: float

    @property
    def heading_rad(self) -> float:
        """The bearing of the block's middle from the base axis, along which its length lies."""
        return math.atan2(self.y_mm, self.x_mm)

    def local(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        """Return how far a point is from the block's middle: along its length, and across it."""
        dx_mm = x_mm - self.x_mm
        dy_mm = y_mm - self.y_mm
        cos = math.cos(self.heading_rad)
        sin = math.sin(self.heading_rad)
        return dx_mm * cos + dy_mm * sin, dy_mm * cos - dx_mm * sin


class Column(NamedTuple):
    """An upright cylinder, whose top may taper: a peg, a cone or a disk."""

    name: str
    role: Role
    x_mm: float
    y_mm: float
    bottom_mm: float
    top_mm: float
    diameter_mm: float
    taper_mm: float = 0.0
    """The height over which it narrows to `tip_diameter_mm`."""
    tip_diameter_mm: float = 0.0

    def between(self, bottom_mm: float, top_mm: float) -> "Column":
        """Return the part between two heights. If that ends on the taper, it gets the whole tip."""
        shoulder_mm = min(max(self.top_mm - self.taper_mm, bottom_mm), top_mm)
        return self._replace(bottom_mm=bottom_mm, top_mm=top_mm, taper_mm=top_mm - shoulder_mm)


class Beam(NamedTuple):
    """A box round an axis: a part of the arm. Each array holds x, y, z for every pose."""

    name: str
    role: Role
    start_mm: Floats
    along: Floats
    """The unit vector of the axis."""
    left: Floats
    """The unit vector across its width."""
    length_mm: float | Floats
    width_mm: float
    height_mm: float

    @property
    def end_mm(self) -> Floats:
        """The far end of the beam's axis."""
        end_mm: Floats = self.start_mm + self.along * np.asarray(self.length_mm)[..., None]
        return end_mm

    @property
    def middle_mm(self) -> Floats:
        """The centre of the beam."""
        return (self.start_mm + self.end_mm) / 2

    @property
    def axes(self) -> Floats:
        """The unit vectors along it, to its left and to its top, as rows."""
        return np.stack([self.along, self.left, np.cross(self.along, self.left)], axis=-2)
