"""The two coloured dots by which a camera sees where the hand is.

Each is printed on a black card of its own, and stuck on the palm's front just above the tool. They
are separate so that a knock moves only one of them, which a slipped joint never does.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.planner.colours import DISK_COLOURS, Colour
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, columns
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.viewpoint import advised_viewpoint, puzzle_centre_mm

DOT_COLOURS: dict[str, Colour] = {name: DISK_COLOURS[name] for name in ("turquoise", "lime")}
"""From a visitor's left to right. Both are bright on black, and unlike the first five disks."""
CARD_COLOUR: Colour = (30, 30, 32)
CARD_IN_DOTS = 2.2
"""The side of a square card, in diameters of its dot. A wide border survives a blur."""
DOT_PX = 13.5
"""About how wide a dot is in the picture of a camera that stands where `parts` advises."""
LEAST_DOT_MM = 6.0
CARD_GAP_MM = 1.0
"""The least gap between the two cards."""


def dot_diameter_mm(rig: Rig) -> float:
    """Return the size to print the dots at. A small puzzle has a near camera, and small dots."""
    camera = advised_viewpoint(rig)
    distance_mm = math.dist(camera.position_mm, puzzle_centre_mm(rig))
    return max(float(round(DOT_PX * distance_mm / camera.focal_px)), LEAST_DOT_MM)


def dot_places_mm(rig: Rig, diameter_mm: float | None = None) -> Floats:
    """Return a row for each dot: how far it is ahead of the wrist, to the arm's left, and up.

    `diameter_mm` is for dots that are not of the advised size.
    """
    card_mm = CARD_IN_DOTS * (diameter_mm or dot_diameter_mm(rig))
    tool_top_mm = max(box.height_mm - box.below_mm for box in rig.gripper.solids(0.0))
    ahead_mm = rig.arm.hand_mm - rig.gripper.throat_mm
    aside_mm = max(rig.arm.hand_width_mm - card_mm, card_mm + CARD_GAP_MM) / 2
    up_mm = tool_top_mm + card_mm / 2
    return np.array([(ahead_mm, -aside_mm, up_mm), (ahead_mm, aside_mm, up_mm)])


def hand_axes(rig: Rig, poses: ArrayLike) -> Floats:
    """Return the hand's unit vectors ahead, to the left and up, as rows: shape (..., 3, 3)."""
    pose = columns(poses)
    heading = np.radians(pose.base_deg)[..., None]
    tilt = np.radians(rig.arm.slopes_deg(pose.angles_deg)[-1])[..., None]
    outward = np.cos(heading) * (1, 0, 0) + np.sin(heading) * (0, 1, 0)
    left = np.cos(heading) * (0, 1, 0) - np.sin(heading) * (1, 0, 0)
    ahead = np.cos(tilt) * outward + np.sin(tilt) * UP
    up = np.cos(tilt) * UP - np.sin(tilt) * outward
    return np.stack([ahead, left, up], axis=-2)


def on_the_hand_mm(rig: Rig, poses: ArrayLike, places_mm: Floats) -> Floats:
    """Return x, y, z of places that are given as by `dot_places_mm`: shape (..., places, 3)."""
    wrist_mm = forward(rig, poses)[..., -2:-1, :]
    points_mm: Floats = wrist_mm + places_mm @ hand_axes(rig, poses)
    return points_mm
