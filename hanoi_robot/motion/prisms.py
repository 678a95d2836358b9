"""Distances between upright prisms, each on a rectangle with rounded corners.

A cylinder is such a prism whose rectangle is a point, so one formula gives every distance.
"""

from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.pose import Floats

FAR_MM = 1e4
"""Further than any rig reaches. It stands for infinity, which would make NaNs."""


class Prism(NamedTuple):
    """One prism or an array of them, in millimetres and radians."""

    x: Floats | float
    y: Floats | float
    bottom: Floats | float
    top: Floats | float
    radius: Floats | float = 0.0
    """How far the outline stands out from the rectangle, all round."""
    heading: Floats | float = 0.0
    half_length: Floats | float = 0.0
    half_width: Floats | float = 0.0


def distance_mm(one: Prism, other: Prism) -> Floats:
    """Return how far apart two prisms are. Negative is an overlap."""
    return combined_mm(plan_distance_mm(one, other), upright_gap_mm(one, other))


def upright_gap_mm(one: Prism, other: Prism) -> Floats:
    """Return how far either prism is above the other. Negative means that their heights overlap."""
    return np.maximum(one.bottom - other.top, other.bottom - one.top)


def plan_distance_mm(one: Prism, other: Prism) -> Floats:
    """Return how far apart two prisms are, as seen from above. Negative is an overlap.

    It is exact if either is round. Between two rectangles it may be too small, but never too large.
    """
    along = np.abs(np.cos(one.heading - other.heading))
    skew = np.abs(np.sin(one.heading - other.heading))

    def seen_from(near: Prism, far: Prism) -> Floats:
        """Return the distance to a box round `far`, with sides parallel to those of `near`."""
        dx = far.x - near.x
        dy = far.y - near.y
        cos = np.cos(near.heading)
        sin = np.sin(near.heading)
        ahead = np.abs(dx * cos + dy * sin) - near.half_length
        ahead -= far.half_length * along + far.half_width * skew
        aside = np.abs(dy * cos - dx * sin) - near.half_width
        aside -= far.half_length * skew + far.half_width * along
        return combined_mm(ahead, aside)

    return np.maximum(seen_from(one, other), seen_from(other, one)) - one.radius - other.radius


def combined_mm(one_gap_mm: Floats, other_gap_mm: Floats) -> Floats:
    """Return a signed distance, from the signed gaps in two directions at right angles."""
    apart_mm: Floats = np.sqrt(np.maximum(one_gap_mm, 0) ** 2 + np.maximum(other_gap_mm, 0) ** 2)
    return apart_mm + np.minimum(np.maximum(one_gap_mm, other_gap_mm), 0)
