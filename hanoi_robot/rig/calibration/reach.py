"""Whether a measured arm can do its work, and the small changes that let one that is just short."""

from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.kinematics import inverse, joint_margins_deg, rest_spot
from hanoi_robot.rig.mechanics import targets_deg, torques_nm
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.solids import stations, working_heights_mm

SPARE_DEG = 0.2
"""What a change leaves each joint, for the heights between those that are tried."""
DEEPEST_SHARE = 0.75
"""Of the way from the pads' middle to their back ends: the furthest that a disk is gripped."""
REST_SHARE = 0.1
"""Of the hand's length: how far the hand may lie from its resting place."""
TOOL_DOUBT_DEG = 3.0
"""The widest opening is extrapolated from two disks, and may be this far off."""


class Shortfall(NamedTuple):
    """How far beyond a range the work would take a joint."""

    name: str
    degrees: float
    of_travel: bool
    """Whether it is the servo's commands that run out, and not the joint's own range."""


def within_reach(rig: Rig) -> Rig:
    """Return the rig with the least changes that bring its work within its joints' ranges.

    An arm that cannot fold far enough for the pegs grips a disk further back along its pads. One
    that cannot reach its resting place lies a little nearer or further. What no such change mends
    is left as it is, for `shortfalls` to name.
    """
    deepest_mm = DEEPEST_SHARE * rig.gripper.leeway_mm
    for depth_mm in np.arange(rig.motion.grip_depth_mm, deepest_mm + 0.01, 0.25).tolist():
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
    """Return the joints and servos that cannot span the work. Out of reach is infinitely short."""
    poses, found = working_poses(rig), []
    margins = np.nan_to_num(rig.arm.margins_deg(rig.joints, poses), nan=-np.inf, neginf=-np.inf)
    in_range = dict(zip(rig.arm.joint_names, margins.min(axis=0).tolist(), strict=True))
    still = np.zeros(len(poses))
    targets = np.vstack([targets_deg(rig, poses, still, still, way) for way in (-1.0, 1.0)]).T
    for (name, servo), wanted_deg in zip(rig.servos.items(), targets, strict=True):
        low, high = servo.encoding.range_deg
        beyond_deg = max(low - wanted_deg.min(), wanted_deg.max() - high)
        if in_range.get(name, 0.0) < 0:
            found.append(Shortfall(name, -in_range[name], of_travel=False))
        elif beyond_deg * abs(servo.encoding.per_deg) > 0.5:
            found.append(Shortfall(name, beyond_deg * servo.gear_ratio, of_travel=True))
    return found


def steady_loads_nm(rig: Rig) -> dict[str, float]:
    """Return the most that it takes each joint to hold the arm and the largest disk still."""
    poses = working_poses(rig)
    loads = torques_nm(rig, poses, np.full(len(poses), rig.disks.mass_g(rig.disks.count)))
    return {name: float(np.nanmax(np.abs(load), initial=0.0)) for name, load in loads.items()}


def overloads_nm(rig: Rig) -> dict[str, float]:
    """Return what it takes to lift the arm against its friction, where that stalls a servo."""
    overloads = {}
    for name, load_nm in steady_loads_nm(rig).items():
        servo = rig.servos[name]
        if (lifting_nm := load_nm + servo.friction_at_nm(load_nm)) > servo.joint_stall_nm:
            overloads[name] = lifting_nm
    return overloads


def working_poses(rig: Rig) -> Floats:
    """Return poses up and down each peg and the resting place, and at both ends of the tool."""
    poses = np.vstack([_peg_poses(rig), _rest_poses(rig)])
    columns(poses).grip_mm[:2] = rig.grasp(1).closed.gap_mm, rig.grasp(rig.disks.count).open.gap_mm
    return poses


def _peg_poses(rig: Rig) -> Floats:
    """The smallest disk brings the hand nearest, and the largest takes it furthest out."""
    _, top_mm = working_heights_mm(rig)
    poses = []
    for peg in stations(rig).values():
        lowest = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + rig.lowest_grip_mm)
        for disk in (1, rig.disks.count):
            spot = lowest._replace(radius_mm=lowest.radius_mm + rig.grip_depth_mm(disk))
            poses.append(_column(rig, spot, top_mm, rig.grasp(disk).holding_mm))
    return np.vstack(poses)


def _rest_poses(rig: Rig) -> Floats:
    return _column(rig, rest_spot(rig), working_heights_mm(rig)[1], rig.rest.grip_mm)


def _column(rig: Rig, foot: Spot, top_mm: float, grip_mm: float) -> Floats:
    heights_mm = np.linspace(foot.height_mm, max(top_mm, foot.height_mm), 15)
    return inverse(rig, [foot._replace(height_mm=z_mm) for z_mm in heights_mm], grip_mm)


def _has_room(rig: Rig, poses: Floats) -> bool:
    return bool(joint_margins_deg(rig, poses)[:, 1:].min() > SPARE_DEG)


def _opening_in_range(rig: Rig) -> Rig:
    """Take a widest opening that is out of range by less than its doubt to be just in range."""
    servo, line = rig.servos["gripper"], rig.servos["gripper"].encoding
    widest = line.command(rig.gripper.servo_deg(rig.grasp(rig.disks.count).open.gap_mm))
    beyond = float(max(line.least - widest, widest - line.most))
    if not 0 < beyond <= TOOL_DOUBT_DEG * servo.scale:
        return rig
    servo = servo.encoded(scale=servo.scale * (1 - beyond / abs(widest - line.centre)))
    return rig.but(servos=rig.servos | {"gripper": servo})
