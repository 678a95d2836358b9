"""How near the arm comes to things in any pose: with its hand tilted, rolled or folded back.

`clearance` is exact and quick, but only for a level hand. Here the arm is a cloud of points.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from hanoi_robot.motion.clearance import REST_BLOCK, TABLE, obstacles
from hanoi_robot.motion.prisms import FAR_MM, Prism, distance_mm
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import Beam, Role
from hanoi_robot.rig.solids import arm_solids

POINT_SPACING_MM = 7.0
"""Less than a peg is thick, so that none passes between two points."""
IN_SIGHT_MM = 25.0
"""Distances are exact up to this, and any greater one is given as this."""
OWN_BASE = "its own base"
SUPPORTS = (TABLE, REST_BLOCK)
"""What an arm without power may be lying on."""


class PointCloud(NamedTuple):
    """Points of one part of the arm. Each stands for a ball of this radius."""

    name: str
    points_mm: Floats
    """The shape is (poses, points, 3)."""
    radius_mm: float


class Approach(NamedTuple):
    """How far one part is from one obstacle, in each pose. Negative is an overlap."""

    part: str
    obstacle: str
    distances_mm: Floats


def approaches(
    rig: Rig, poses: Floats, rolls_deg: Floats, arrangement: Arrangement
) -> list[Approach]:
    """Return every part's distances from every obstacle. `rolls_deg` is 0 for level fingers."""
    standing = [
        (name, shape)
        for name, shape in obstacles(rig, arrangement, None)
        if name != REST_BLOCK or shape.top  # With no height it is only a mark on the table.
    ]
    out_mm, up_mm = rig.arm.root_mm
    own_base = Prism(0.0, 0.0, -FAR_MM, up_mm, abs(out_mm) + rig.arm.link_width_mm / 2)
    clouds = point_clouds(rig, poses, rolls_deg, POINT_SPACING_MM)
    hand = [cloud for cloud in clouds if not cloud.radius_mm]
    pairs = [*product(clouds, standing), *product(hand, [(OWN_BASE, own_base)])]
    return [Approach(part.name, name, gaps_mm(part, shape)) for part, (name, shape) in pairs]


def gaps_mm(part: PointCloud, obstacle: Prism) -> Floats:
    """Return a part's distance from an obstacle in each pose, up to `IN_SIGHT_MM`."""
    x_mm, y_mm, z_mm = np.moveaxis(part.points_mm, -1, 0)
    low = z_mm < obstacle.top + part.radius_mm + IN_SIGHT_MM
    distances_mm = np.full(low.shape, IN_SIGHT_MM)
    points = Prism(x_mm[low], y_mm[low], z_mm[low], z_mm[low])
    distances_mm[low] = np.minimum(distance_mm(points, obstacle) - part.radius_mm, IN_SIGHT_MM)
    nearest_mm: Floats = distances_mm.min(axis=1)
    return nearest_mm


def point_clouds(rig: Rig, poses: Floats, rolls_deg: Floats, spacing_mm: float) -> list[PointCloud]:
    """Return the arm's moving parts. A link is a row of balls, and the hand's parts are grids."""
    # Calibration does not find which way the roll turns, so the hand counts as rolled both ways.
    both_ways = [rolls_deg, -rolls_deg] if rolls_deg.any() else [rolls_deg]
    clouds = []
    for beams in zip(*(arm_solids(rig, poses, way) for way in both_ways), strict=True):
        beam = beams[0]
        if beam.role is Role.HAND:
            points_mm = np.concatenate([_points_in(each, spacing_mm) for each in beams], axis=1)
            clouds.append(PointCloud(beam.name, points_mm, 0.0))
        elif beam.role is not Role.UPRIGHT:
            points_mm = _points_in(beam._replace(width_mm=0.0, height_mm=0.0), spacing_mm)
            clouds.append(PointCloud(beam.name, points_mm, beam.width_mm / 2))
    return clouds


def _points_in(beam: Beam, spacing_mm: float) -> Floats:
    """Return a grid of points that fills a beam in each pose, `spacing_mm` apart at most."""
    sizes_mm = float(beam.length_mm), beam.width_mm, beam.height_mm
    edges = [np.linspace(-mm / 2, mm / 2, math.ceil(mm / spacing_mm) + 1) for mm in sizes_mm]
    grid = np.meshgrid(*edges)
    return beam.middle_mm[:, None] + np.stack(grid, axis=-1).reshape(-1, 3) @ beam.axes
