"""The pictures of the first steps: a whole rig, and an arm with the lengths to measure."""

from collections.abc import Sequence

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import forward, pose_at, rest_pose
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import stations, working_heights_mm
from hanoi_robot.view import geometry_json, scene_json
from hanoi_robot.view.stage_json import to_tenths
from hanoi_robot.workshop.measuring.lengths import Dimension
from hanoi_robot.workshop.page.screen import Json

MEASURING_POSE_DEG = {"shoulder": 68.0, "elbow": -83.0, "wrist": 15.0}
"""A pose in which every link is seen apart, and the hand is level. Any other joint is at 0."""
_OUT, _LEFT, _UP = np.eye(3)


def whole_rig(rig: Rig) -> Json:
    """Return the geometry and a scene of a rig: its tower, and its open hand over the next peg."""
    first, second, *_ = stations(rig).values()
    count = rig.disks.count
    disks = [
        (first.x_mm, first.y_mm, first.floor_mm + (count - disk) * rig.disks.thickness_mm)
        for disk in range(1, count + 1)
    ]
    above = Spot.at(second.x_mm, second.y_mm, working_heights_mm(rig)[1])
    pose = pose_at(rig, above, rig.grasp(1).open.gap_mm)
    scene = scene_json(rig, pose if np.isfinite(pose).all() else rest_pose(rig), disks)
    return {"geometry": geometry_json(rig), "scene": scene}


def arm_alone(rig: Rig) -> Json:
    """Return an arm as `arm_to_measure` does, in one view that has no lines."""
    scene = scene_json(rig, _measuring_pose(rig, rig.gripper.opening_mm), ())
    return {"geometry": geometry_json(rig), "views": {"": {"scene": scene, "lines": {}}}}


def arm_to_measure(rig: Rig, dimensions: Sequence[Dimension]) -> Json:
    """Return an arm's geometry, and by each dimension's key a view in which it is measured.

    A view has a scene, and the line of every dimension in that scene. The claw is wide open while
    it is being measured itself, and otherwise the hand is at its full length.
    """
    views = {}
    for dimension in dimensions:
        is_tool = dimension.key.startswith("gripper.")
        pose = _measuring_pose(rig, rig.gripper.opening_mm if is_tool else rig.gripper.neutral_mm)
        lines = {each.key: _line(rig, pose, each.key) for each in dimensions}
        views[dimension.key] = {"scene": scene_json(rig, pose, ()), "lines": lines}
    return {"geometry": geometry_json(rig), "views": views}


def _measuring_pose(rig: Rig, grip_mm: float) -> Pose:
    """Return the pose in which an arm is drawn for measuring, with this gap between its jaws."""
    return Pose(*(MEASURING_POSE_DEG.get(joint, 0.0) for joint in rig.arm.pose_joints), grip_mm)


def _line(rig: Rig, pose: Pose, key: str) -> Json:
    """Return the two points between which a length is measured, and how far aside it is drawn."""
    joints = forward(rig, pose)
    root = joints[0]
    grip = joints[-1]
    table, name = key.split(".")
    length_mm = getattr(getattr(rig, table), name)
    aside_mm = 0.9 * rig.arm.link_width_mm + 0.05 * grip[0]
    match name:
        case "shoulder_height_mm" | "height_mm":
            ends = root - length_mm * _UP, root
            aside = -(root[0] + 0.5 * rig.arm.base_plate_mm + 0.4 * aside_mm) * _OUT
        case "upper_arm_mm" | "forearm_mm" | "hand_mm":
            link = ("upper_arm_mm", "forearm_mm", "hand_mm").index(name)
            ends = joints[link], joints[link + 1]
            aside = 1.3 * aside_mm * _above(ends[1] - ends[0])
        case "radius_mm":
            ends = root, grip
            aside = -(0.6 * root[2]) * _UP
        case "lift_radius_mm":
            teeth = root + 1.4 * rig.arm.link_width_mm * _LEFT
            ends = teeth, teeth + length_mm * _LEFT
            aside = (length_mm + 1.6 * aside_mm) * _UP
        case "opening_mm":
            middle = grip + rig.gripper.side_mm(pose.grip_mm) * _LEFT
            ends = middle - pose.grip_mm / 2 * _LEFT, middle + pose.grip_mm / 2 * _LEFT
            aside = (rig.gripper.ahead_mm + 0.5 * aside_mm) * _OUT
        case _:  # A tool that hangs from the hand.
            ends = grip, grip - length_mm * _UP
            aside = 1.5 * aside_mm * _OUT
    return {"ends_mm": to_tenths(ends), "aside_mm": to_tenths(aside), "length_mm": length_mm}


def _above(link: Floats) -> Floats:
    """Return the unit vector that is square to a link, in the arm's plane and on its upper side."""
    return np.asarray(np.cross(link, _LEFT) / np.linalg.norm(link))
