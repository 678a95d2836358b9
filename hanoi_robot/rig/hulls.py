"""The rig's solids as the corners of convex hulls, for a camera to project."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose
from hanoi_robot.rig.shapes import UP, Block, Column
from hanoi_robot.rig.solids import arm_solids

SIDES = 24
_ANGLES = np.arange(SIDES) * 2 * np.pi / SIDES
RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(SIDES)])
"""A level circle of radius 1."""
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
"""Of a unit cube. Every box has its corners in this order."""


def cylinder(foot_mm: ArrayLike, diameter_mm: float, height_mm: float) -> Floats:
    """Return the lower ring and then the upper ring of an upright cylinder."""
    ring = np.asarray(foot_mm) + RING * diameter_mm / 2
    return np.vstack([ring, ring + UP * height_mm])


def column_hull(column: Column) -> Floats:
    """Return a column's rings from the bottom up: two, or three if it has a shaft and a taper."""
    rings = [(column.diameter_mm, column.bottom_mm)]
    shoulder_mm = column.top_mm - column.taper_mm
    if not column.taper_mm or shoulder_mm > column.bottom_mm + 1e-9:
        rings.append((column.diameter_mm, shoulder_mm))
    if column.taper_mm:
        rings.append((column.tip_diameter_mm, column.top_mm))
    return np.vstack(
        [RING * across_mm / 2 + (column.x_mm, column.y_mm, z_mm) for across_mm, z_mm in rings]
    )


def sliding_hull(rig: Rig, pose: Pose, disks: Iterable[tuple[float, ...]]) -> Floats | None:
    """Return the sprung part of a magnet or a cup that hangs out of its body, or None.

    `disks` has the middle of each disk's underside. A disk under the tool pushes that part up.
    """
    tool = rig.gripper
    x_mm, y_mm, z_mm = forward(rig, pose)[-1]
    body = max(tool.solids(0.0), key=lambda box: box.below_mm)
    up_mm = rig.disks.thickness_mm + rig.disks.cone_height_mm
    tops_mm = [z + up_mm for x, y, z in disks if np.hypot(x - x_mm, y - y_mm) < body.width_mm]
    face_mm = max([z_mm - tool.below_mm, *tops_mm])
    out_mm = z_mm - body.below_mm - face_mm
    return cylinder((x_mm, y_mm, face_mm), body.width_mm, out_mm) if out_mm > 0.1 else None


def block_box(block: Block) -> Floats:
    """Return the eight corners of a block, in the order of `CORNERS`."""
    cos = np.cos(block.heading_rad)
    sin = np.sin(block.heading_rad)
    edges = np.array([block.length_mm, block.width_mm, block.top_mm]) * np.array(
        [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
    )
    box: Floats = np.array([block.x_mm, block.y_mm, block.top_mm / 2]) + CORNERS @ edges.T
    return box


def arm_boxes(rig: Rig, pose: Pose, margin_mm: float = 0.0) -> Floats:
    """Return the corners of each of `arm_solids`, grown by a margin: shape (boxes, 8, 3)."""
    boxes = []
    for beam in arm_solids(rig, pose):
        if beam.length_mm:
            sizes_mm = np.array([beam.length_mm, beam.width_mm, beam.height_mm]) + 2 * margin_mm
            boxes.append(beam.middle_mm + CORNERS * sizes_mm @ beam.axes)
    return np.array(boxes)
