"""What `web/stage.js` reads: a rig's shapes once, then a scene for each picture."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import forward, pose_at, rest_pose
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import plinths, rest_block, stations

SCRIPTS = Path(__file__).parent / "web"
Json = dict[str, Any]
Places = Sequence[tuple[float, float, float]]
"""The middle of each disk's underside, disk 1 first."""


def geometry_json(rig: Rig) -> Json:
    """Return all that stays the same from one scene to the next."""
    tool = rig.gripper
    servo_deg = tenths(tool.servo_deg(np.linspace(0, tool.opening_mm, 41)))
    return {
        "arm": rig.arm.model_dump(mode="json"),
        "gripper": tool.model_dump(mode="json")
        | {"swings": tool.swing > 0, "servo_deg": servo_deg, "throat_mm": tool.throat_mm},
        "disks": rig.disks.model_dump(mode="json", exclude={"density_g_cm3"}),
        "peg_shape": rig.pegs.model_dump(include={"diameter_mm", "cone_mm"}),
        "pegs": [asdict(peg) for peg in stations(rig).values()],
        "plinths": [plinth._asdict() for plinth in plinths(rig)],
        "rest_block": rest_block(rig)._asdict(),
        "extremes": [scene_json(rig, pose, ()) for pose in _extreme_poses(rig)],
    }


def scene_json(
    rig: Rig, pose: Pose, disks: Places, *, pull: float = 0.0, faulted: bool = False
) -> Json:
    """Return the arm's joints, from shoulder to grip centre, the disks, and a fault's place."""
    joints = tenths(forward(rig, pose))
    return {
        "joints_mm": joints,
        "grip_mm": tool_figure(pose, pull),
        "disks_mm": tenths(disks),
        "fault_mm": (_stray_disk(rig, disks) or joints[-1]) if faulted else None,
    }


def tool_figure(pose: Pose, pull: float) -> float:
    """Return a scene's `grip_mm`: the jaws' gap, or for a magnet or a cup its pull, from 0 to 1."""
    return round(float(pose.grip_mm + pull), 1)


def tenths(millimetres: ArrayLike) -> Any:
    """Return nested lists, rounded to what no screen can show."""
    return np.round(np.asarray(millimetres, dtype=float), 1).tolist()


def _stray_disk(rig: Rig, disks: Places) -> Any:
    """Return the centre of a disk that is away from every peg, if there is one."""
    pegs = [(peg.x_mm, peg.y_mm) for peg in stations(rig).values()]
    for diameter_mm, (x_mm, y_mm, z_mm) in zip(rig.disks.diameters_mm, disks, strict=False):
        if all(math.dist(peg, (x_mm, y_mm)) > diameter_mm / 2 for peg in pegs):
            return tenths([x_mm, y_mm, z_mm + rig.disks.thickness_mm / 2])
    return None


def _extreme_poses(rig: Rig) -> list[Pose]:
    """Return poses that the picture must have room for: at rest, and low and high at each peg."""
    motion, tower_mm = rig.motion, rig.disks.count * rig.disks.thickness_mm
    poses = [rest_pose(rig)]
    for peg in stations(rig).values():
        top_mm = max(peg.tip_mm, peg.floor_mm + tower_mm)
        for underside_mm in (peg.floor_mm, top_mm + motion.lift_clearance_mm):
            spot = Spot.at(peg.x_mm, peg.y_mm, underside_mm + rig.grip_height_mm)
            poses.append(pose_at(rig, spot, rig.gripper.opening_mm))
    return [pose for pose in poses if np.isfinite(pose).all()]
