"""Predicts whether the camera sees both dots, with the hand in a pose."""

import math

import numpy as np

from hanoi_robot.drift.bound import puzzle_prisms
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.motion.prisms import Prism, distance_mm
from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import CARD_IN_DOTS, dot_diameter_mm, hand_axes, on_the_hand_mm
from hanoi_robot.rig.pose import Floats

MOST_OBLIQUE_DEG = 70.0
"""A card that is turned further than this from the camera shows too thin a dot."""
GOOD_OBLIQUE_DEG = 58.0
"""This leaves room for a card that is stuck on askew."""
LEAST_DOT_PX = 6.0
PICTURE_MARGIN_PX = 12.0
POINTS_PAST_THE_TOOL = 16
POINTS_PAST_THE_PUZZLE = 50
"""A line of sight is tested at this many points."""


def shows_well(camera: DotCamera, poses: Floats) -> np.ndarray:
    """Say for each of a row of poses whether both dots show well, wherever the disks are."""
    return np.asarray(
        dots_shown(camera, poses, GOOD_OBLIQUE_DEG).all(1) & _is_unhidden(camera, poses)
    )


def dots_shown(
    camera: DotCamera, poses: Floats, oblique_deg: float = MOST_OBLIQUE_DEG
) -> np.ndarray:
    """Say for each pose and dot whether it is in the picture, large enough, and faces the camera.

    The tool must not hide it either. What stands on the table is not considered.
    """
    rig = camera.rig
    viewpoint = camera.viewpoint
    dots_mm = on_the_hand_mm(rig, poses, camera.dot_places_mm)
    to_the_camera_mm = (viewpoint.position_mm - dots_mm) @ hand_axes(rig, poses).swapaxes(-1, -2)
    distances_mm = np.linalg.norm(to_the_camera_mm, axis=-1)
    sights = to_the_camera_mm / distances_mm[..., None]

    square_on = sights[..., 0] > math.cos(math.radians(oblique_deg))
    large = dot_diameter_mm(rig) * viewpoint.focal_px / distances_mm > LEAST_DOT_PX
    from_the_middle_px = np.abs(viewpoint.project(dots_mm) - np.divide(viewpoint.size_px, 2))
    inside = from_the_middle_px < np.divide(viewpoint.size_px, 2) - PICTURE_MARGIN_PX
    behind_the_tool = _meet_the_tool(rig, camera.dot_places_mm, sights)
    return np.asarray(square_on & large & inside.all(axis=-1) & ~behind_the_tool)


def _is_unhidden(camera: DotCamera, poses: Floats) -> np.ndarray:
    """Say for each of a row of poses whether no tower or plinth can stand before the dots."""
    rig = camera.rig
    dots_mm = on_the_hand_mm(rig, poses, camera.dot_places_mm)
    points_mm = np.linspace(dots_mm, camera.viewpoint.position_mm, POINTS_PAST_THE_PUZZLE)
    x_mm, y_mm, z_mm = np.moveaxis(points_mm, -1, 0)
    gaps_mm = [distance_mm(Prism(x_mm, y_mm, z_mm, z_mm), thing) for thing in puzzle_prisms(rig)]
    return np.asarray(np.min(gaps_mm, axis=(0, 1, 3)) > CARD_IN_DOTS * dot_diameter_mm(rig) / 2)


def _meet_the_tool(rig: Rig, dot_places_mm: Floats, sights: Floats) -> np.ndarray:
    """Say whether the tool is in each line of sight, which is a unit vector in the hand's axes."""
    tool = rig.gripper
    margin_mm = 0.75 * dot_diameter_mm(rig)  # The dot, and the ring by which it is known.
    grip_centre_mm = rig.arm.hand_mm - tool.setback_mm(rig.rest.grip_mm)
    lengths_mm = np.linspace(0, 2 * (tool.throat_mm + tool.ahead_mm), POINTS_PAST_THE_TOOL)
    points_mm = dot_places_mm - (grip_centre_mm, 0, 0) + np.multiply.outer(lengths_mm, sights)
    ahead_mm, left_mm, up_mm = np.moveaxis(points_mm, -1, 0)
    within = [
        (ahead_mm < box.front_mm)
        & (np.abs(left_mm - box.side_mm) < box.width_mm / 2 + margin_mm)
        & (np.abs(up_mm + box.drop_mm) < box.height_mm / 2 + margin_mm)
        for box in tool.solids(rig.rest.grip_mm)
    ]
    return np.asarray(np.any(within, axis=(0, 1)))
