"""A pinhole camera in the rig's frame, and where one sees the puzzle well."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.solids import stations

WEBCAM_PX = (640, 480)
WEBCAM_FIELD_DEG = 60.0
ADVISED_UP_DEG = 22.0
"""Low enough to see every disk's side under the hand, and high enough to see over a plinth."""


@dataclass(frozen=True)
class Viewpoint:
    """Where a camera stands and looks. A picture's x runs right and its y down, in pixels."""

    position_mm: tuple[float, float, float]
    bearing_deg: float
    """Of its line of sight, seen from above. At 180 it faces the arm from in front."""
    down_deg: float
    roll_deg: float
    focal_px: float
    size_px: tuple[int, int]

    @classmethod
    def facing(
        cls,
        target_mm: ArrayLike,
        distance_mm: float,
        up_deg: float,
        side_deg: float = 0.0,
        field_deg: float = WEBCAM_FIELD_DEG,
        size_px: tuple[int, int] = WEBCAM_PX,
    ) -> "Viewpoint":
        """Return a level camera that looks at a point from `side_deg` round and `up_deg` above."""
        up = math.radians(up_deg)
        side = math.radians(side_deg)
        away = [math.cos(up) * math.cos(side), math.cos(up) * math.sin(side), math.sin(up)]
        x_mm, y_mm, z_mm = (np.asarray(target_mm) + distance_mm * np.array(away)).tolist()
        focal_px = size_px[0] / 2 / math.tan(math.radians(field_deg / 2))
        return cls((x_mm, y_mm, z_mm), side_deg + 180, up_deg, 0.0, focal_px, size_px)

    @cached_property
    def axes(self) -> Floats:
        """The camera's unit vectors to the right, down and forward, as rows."""
        bearing, down, roll = np.radians([self.bearing_deg, self.down_deg, self.roll_deg])
        level = np.array([np.cos(bearing), np.sin(bearing), 0.0])
        forward = level * np.cos(down) - [0.0, 0.0, np.sin(down)]
        right = np.array([level[1], -level[0], 0.0])
        below = np.cross(forward, right)
        rolled_right = np.cos(roll) * right + np.sin(roll) * below
        return np.array([rolled_right, np.cross(forward, rolled_right), forward])

    def project(self, points_mm: ArrayLike) -> Floats:
        """Return the pixels at which points appear: shape (..., 2)."""
        seen = (np.asarray(points_mm, dtype=float) - self.position_mm) @ self.axes.T
        pixels: Floats = seen[..., :2] * (self.focal_px / np.maximum(seen[..., 2:], 1.0))
        pixels += (np.array(self.size_px) - 1) / 2
        return pixels


def puzzle_centre_mm(rig: Rig) -> Floats:
    """Return x, y, z of the point midway between the outer pegs, half way up them."""
    pegs = stations(rig).values()
    middles = np.array([(peg.x_mm, peg.y_mm, (peg.floor_mm + peg.tip_mm) / 2) for peg in pegs])
    centre: Floats = (middles.min(axis=0) + middles.max(axis=0)) / 2
    return centre


def advised_viewpoint(rig: Rig) -> Viewpoint:
    """Return a webcam that faces the arm across the puzzle, which fills half of its picture."""
    centre = puzzle_centre_mm(rig)
    half_mm = max(math.dist((peg.x_mm, peg.y_mm), centre[:2]) for peg in stations(rig).values())
    half_mm += rig.pegs.plinth_width_mm / 2
    distance_mm = round(2 * half_mm / math.tan(math.radians(WEBCAM_FIELD_DEG / 2)), -1)
    side_deg = math.degrees(math.atan2(centre[1], centre[0]))
    return Viewpoint.facing(centre, distance_mm, ADVISED_UP_DEG, side_deg)
