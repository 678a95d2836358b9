"""Whether a measured arm can do its work, and the small changes that let one that is just short."""

from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.kinematics import inverse, joint_margins_deg, rest_spot
from hanoi_robot.rig.mechanics import targets_deg, torques_nm
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.solids import stations, working_heights_mm

SPARE_DEG = 0.2
"""The margin that a change must leave each joint, for the heights between those that are tried."""
DEEPEST_SHARE = 0.75
"""A disk is gripped at most this share of the way from the pads' middle to their back ends."""
DEPTH_STEP_MM = 0.25
REST_SHARE = 0.1
"""The hand may lie at most this share of its length from its resting place."""
TOOL_DOUBT_DEG = 3.0
"""The widest opening is extrapolated from two disks, and may be this far off."""
ROUNDING = 0.5
"""A command that is less than this out of range is rounded into it."""
HEIGHTS_TRIED = 15


class Shortfall(NamedTuple):
    """How far beyond a range the work would take a joint."""

    name: str
    degrees: float
    of_travel: bool
    """Whether it is the servo's commands that run out, and not the joint's own range."""


def within_reach(rig: Rig) -> Rig:
    """Return the rig with the least changes that bring its work within its joints' ranges.

    An arm that cannot fold far enough for the pegs grips a disk further back along its pads. One
    that cannot reach its resting place lies a little nearer or further. Anything worse is left as
    it is, and `shortfalls` reports it.
    """
    deepest_mm = DEEPEST_SHARE * rig.gripper.leeway_mm
    for depth_mm in np.arange(rig.motion.grip_depth_mm, deepest_mm + 0.01, DEPTH_STEP_MM).tolist():
        deeper = rig.but(motion=rig.motion.but(grip_depth_mm=depth_mm))
        if _has_room(deeper, _peg_poses(deeper)):
            rig = deeper
            break
    most_mm = round(REST_SHARE * rig.arm.hand_mm)
    for shift_mm in sorted(range(-most_mm, most_mm + 1), key=abs):
        moved = rig.but(rest=rig.rest.but(radius_mm=rig.rest.radius_mm + shift_mm))
        if _has_room(moved, _rest_poses(moved)):
            rig = moved
            break
    return _opening_in_range(rig)


def shortfalls(rig: Rig) -> list[Shortfall]:
    """Return each joint or servo whose range is too small for the work, and by how much.

    If the links cannot span the distance at all, the shortfall is infinite.
    """
    poses = working_poses(rig)
    margins = np.nan_to_num(rig.arm.margins_deg(rig.joints, poses), nan=-np.inf, neginf=-np.inf)
    in_range = dict(zip(rig.arm.joint_names, margins.min(axis=0).tolist(), strict=True))
    found = []
    for name, wanted_deg in targets_either_way_deg(rig, poses).items():
        servo = rig.servos[name]
        low, high = servo.encoding.range_deg
        beyond_deg = max(low - wanted_deg.min(), wanted_deg.max() - high)
        if in_range.get(name, 0.0) < 0:
            found.append(Shortfall(name, -in_range[name], of_travel=False))
        elif beyond_deg * abs(servo.encoding.per_deg) > ROUNDING:
            found.append(Shortfall(name, beyond_deg * servo.gear_ratio, of_travel=True))
    return found


def targets_either_way_deg(rig: Rig, poses: Floats) -> dict[str, Floats]:
    """Return each servo's targets for some poses, allowing for friction in both directions."""
    zeros = np.zeros(len(poses))
    targets = np.vstack([targets_deg(rig, poses, zeros, zeros, way) for way in (-1.0, 1.0)])
    return dict(zip(rig.servos, targets.T, strict=True))


def steady_loads_nm(rig: Rig) -> dict[str, float]:
    """Return the greatest torque that each joint needs to hold the arm and largest disk still."""
    poses = working_poses(rig)
    loads = torques_nm(rig, poses, np.full(len(poses), rig.disks.mass_g(rig.disks.count)))
    return {name: float(np.nanmax(np.abs(load), initial=0.0)) for name, load in loads.items()}


def overloads_nm(rig: Rig) -> dict[str, float]:
    """Return the torque needed to lift the arm, for each joint whose servo would stall at it."""
    lifting_nm = {
        name: load_nm + rig.servos[name].friction_at_nm(load_nm)
        for name, load_nm in steady_loads_nm(rig).items()
    }
    return {name: nm for name, nm in lifting_nm.items() if nm > rig.servos[name].joint_stall_nm}


def working_poses(rig: Rig) -> Floats:
    """Return poses that span the arm's work: above each peg and above the resting place.

    The first two have the tool's narrowest and widest opening.
    """
    poses = np.vstack([_peg_poses(rig), _rest_poses(rig)])
    columns(poses).grip_mm[0] = rig.grasp(1).closed.gap_mm
    columns(poses).grip_mm[1] = rig.grasp(rig.disks.count).open.gap_mm
    return poses


def _peg_poses(rig: Rig) -> Floats:
    """Return poses up each peg, holding the smallest disk and holding the largest.

    The smallest brings the hand nearest to the base, and the largest takes it furthest out.
    """
    poses = []
    for peg in stations(rig).values():
        lowest = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + rig.lowest_grip_mm)
        for disk in (1, rig.disks.count):
            foot = lowest.moved(out_mm=rig.grip_depth_mm(disk))
            poses.append(_poses_above(rig, foot, rig.grasp(disk).holding_mm))
    return np.vstack(poses)


def _rest_poses(rig: Rig) -> Floats:
    """Return poses from the resting place up to the top of the hand's work."""
    return _poses_above(rig, rest_spot(rig), rig.rest.grip_mm)


def _poses_above(rig: Rig, foot: Spot, grip_mm: float) -> Floats:
    """Return evenly spaced poses on a vertical line, from `foot` to the top of the hand's work."""
    _, top_mm = working_heights_mm(rig)
    heights_mm = np.linspace(foot.height_mm, max(top_mm, foot.height_mm), HEIGHTS_TRIED)
    return inverse(rig, [foot._replace(height_mm=z_mm) for z_mm in heights_mm], grip_mm)


def _has_room(rig: Rig, poses: Floats) -> bool:
    """Return whether every joint but the base is `SPARE_DEG` inside its range in all the poses."""
    return bool(joint_margins_deg(rig, poses)[:, 1:].min() > SPARE_DEG)


def _opening_in_range(rig: Rig) -> Rig:
    """Rescale the gripper's servo so that its widest opening is just within its range.

    The rig is returned unchanged if that opening is in range, or over `TOOL_DOUBT_DEG` beyond it.
    """
    servo = rig.servos["gripper"]
    widest = servo.encoding.command(rig.gripper.servo_deg(rig.grasp(rig.disks.count).open.gap_mm))
    beyond = float(max(servo.encoding.least - widest, widest - servo.encoding.most))
    if not 0 < beyond <= TOOL_DOUBT_DEG * servo.scale:
        return rig
    servo = servo.encoded(scale=servo.scale * (1 - beyond / abs(widest - servo.encoding.centre)))
    return rig.but(servos=rig.servos | {"gripper": servo})
