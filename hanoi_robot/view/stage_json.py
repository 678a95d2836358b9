"""The JSON that `web/stage.js` draws: a rig's geometry once, then a scene for each picture."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.planner.colours import Colour, ink_on
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward, pose_at, rest_pose
from hanoi_robot.rig.pose import Pose, Spot
from hanoi_robot.rig.shapes import Column
from hanoi_robot.rig.solids import palm_box, plinths, rest_block, stations

SCRIPTS = Path(__file__).parent / "web"
"""The folder of the drawing's JavaScript modules."""
OPENINGS_LISTED = 41
"""The geometry gives the tool's servo angle at this many openings, from shut to wide open."""
Json = dict[str, Any]
Places = Sequence[tuple[float, float, float]]
"""The middle of each disk's underside, disk 1 first."""


def geometry_json(rig: Rig, colours: Sequence[Colour] = ()) -> Json:
    """Return what the browser needs to draw a rig, and what stays the same in every scene.

    Without the disks' `colours`, the drawing keeps those that its page has set.
    """
    tool = rig.gripper
    pegs = stations(rig).values()
    servo_deg = to_tenths(tool.servo_deg(np.linspace(0, tool.opening_mm, OPENINGS_LISTED)))
    return {
        "arm": rig.arm.model_dump(mode="json"),
        "gripper": tool.model_dump(mode="json")
        | {"swings": tool.swing > 0, "servo_deg": servo_deg, "throat_mm": tool.throat_mm},
        "palm": palm_box(rig)._asdict(),
        "tool_parts": [box._asdict() for box in tool.solids(0.0)],
        "disks": rig.disks.model_dump(mode="json", exclude={"density_g_cm3"}),
        "disk_colours": colours_json(colours),
        "disk_solids": [_column_json(column) for column in rig.guide.disk_solids()],
        "washer_mm": rig.guide.washer_mm,
        "peg_shape": rig.pegs.model_dump(include={"diameter_mm", "cone_mm"}),
        "pegs": [asdict(peg) for peg in pegs],
        "guides": [_column_json(column) for peg in pegs for column in rig.guide.solids(peg)],
        "plinths": [plinth._asdict() for plinth in plinths(rig)],
        "rest_block": rest_block(rig)._asdict(),
        "extremes": [scene_json(rig, pose, ()) for pose in _extreme_poses(rig)],
    }


def colours_json(colours: Sequence[Colour]) -> list[Json]:
    """Return each disk's paint and the ink for its number, as `web/palette.js` takes them."""
    return [{"paint": paint, "ink": ink_on(paint)} for paint in colours]


def scene_json(rig: Rig, pose: Pose, disks: Places, *, pull: float = 0.0) -> Json:
    """Return one picture's places: the arm's joints up to the grip centre, and the disks.

    To have a fault ringed, replace `fault_mm` with what `fault_place` gives.
    """
    return {
        "joints_mm": to_tenths(forward(rig, pose)),
        "grip_mm": gap_or_pull(pose, pull),
        "disks_mm": to_tenths(disks),
        "fault_mm": None,
    }


def gap_or_pull(pose: Pose, pull: float) -> float:
    """Return a scene's `grip_mm`: the jaws' gap, or for a magnet or a cup its pull, from 0 to 1."""
    return round(float(pose.grip_mm + pull), 1)  # Each kind of tool has 0 for one of the two.


def to_tenths(values: ArrayLike) -> Any:
    """Return an array as nested lists, rounded to one decimal, which keeps the JSON small."""
    return np.round(np.asarray(values, dtype=float), 1).tolist()


def _column_json(column: Column) -> Json:
    """Return a peg's or a cone's fields, with its role as the word "peg" or "cone"."""
    return column._asdict() | {"role": column.role.name.lower()}


def _extreme_poses(rig: Rig) -> list[Pose]:
    """Return poses that the picture must have room for: at rest, and low and high at each peg."""
    poses = [rest_pose(rig)]
    for peg in stations(rig).values():
        top_mm = max(peg.tip_mm, peg.floor_mm + rig.disks.count * rig.disks.thickness_mm)
        for underside_mm in (peg.floor_mm, top_mm + rig.motion.lift_clearance_mm):
            spot = Spot.at(peg.x_mm, peg.y_mm, underside_mm + rig.grip_height_mm)
            poses.append(pose_at(rig, spot, rig.gripper.opening_mm))
    return [pose for pose in poses if np.isfinite(pose).all()]
