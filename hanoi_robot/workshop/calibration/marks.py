"""What is taught: each servo's readings, the marks, and where the disks lie meanwhile.

Every mark is on a peg's axis, at the bottom or the top of the hand's working stroke, so the fit
never has to extrapolate to where the arm works.
"""

from typing import Literal, NamedTuple

import numpy as np

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stack_top_mm, stations

TURNS_DEG = (45.0, 30.0, 15.0)
"""Angles that an eye can judge, the best first."""
SPARE_DEG = 12.0
"""What such a turn must leave of a joint's range, for a horn that is off."""
PALM_MARGIN_MM = 4.0
_SIDES: tuple[Literal[1, -1], ...] = (1, -1)


class Target(NamedTuple):
    """What a lone servo is turned to: an angle, or for the tool's an opening."""

    angle_deg: float
    grip_mm: float | None = None


def targets(rig: Rig, name: str) -> list[Target]:
    """Return where a servo is read. Two readings give its scale as well as its zero."""
    if not rig.servos[name].turns:
        return []
    if name == "gripper":
        sizes_mm = sorted({rig.disks.diameters_mm[0], rig.disks.diameters_mm[-1]}, reverse=True)
        return [Target(float(rig.gripper.servo_deg(size_mm)), size_mm) for size_mm in sizes_mm]
    servo = rig.servos[name]
    centre_deg, (low, high) = servo.centre_deg, servo.encoding.range_deg
    if servo.held:
        return [Target(centre_deg)]
    if rig.reports:  # Its scale is exact, and the marks give its zero.
        return []
    working_deg = driven_deg(rig, working_poses(rig))[:, rig.arm.joint_names.index(name)]
    way = 1 if np.mean(working_deg) >= centre_deg else -1
    room_deg = (high - centre_deg if way > 0 else centre_deg - low) - SPARE_DEG
    turn_deg = next((turn for turn in TURNS_DEG if turn <= room_deg), None)
    return [Target(centre_deg), *([Target(centre_deg + way * turn_deg)] if turn_deg else [])]


def layout(rig: Rig) -> Arrangement:
    """Return one disk on each peg. Without tips, the other disks make the second stack tall."""
    names, count = rig.pegs.names, rig.disks.count
    spare = 0 if has_tips(rig) else max(count - len(names), 0)
    return Arrangement(names, names[:count] + (names[1],) * spare)


def has_tips(rig: Rig) -> bool:
    """Whether the pegs stand far enough out of a disk to give a second height."""
    return rig.pegs.height_mm >= 2 * rig.disks.thickness_mm


def marks(rig: Rig) -> list[Mark]:
    """Return the marks in teaching order: the tips first, since the hand stays above those."""
    names, tilts = rig.pegs.names, rig.arm.tilts
    if rig.reports:  # A person's hand is unsteady, so each mark is taken twice.
        rounds = [(peg, side) for side in _SIDES for peg in names]
        on_tips = [Mark(peg=peg, at="tip", side=side, level=tilts) for peg, side in rounds]
        on_disks = [Mark(peg=peg, at="disk", side=side, level=tilts) for peg, side in rounds]
        return on_tips * has_tips(rig) + on_disks
    tips = [Mark(peg=peg, at="tip", side=1, level=tilts and peg == names[0]) for peg in names]
    # Three are enough for the claw, and with more pegs there are more marks already.
    wide = [Mark(peg=peg, at="tip", side=-1, wide=True) for peg in names[::-1]][: 6 - len(names)]
    outermost = ((names[0], -1), (names[-1], 1))
    disks = [
        Mark(peg=peg, at="disk", side=side, level=tilts and (peg, side) in outermost)
        for peg in names
        for side in (-1, 1)
    ]
    return (tips + wide) * has_tips(rig) + disks


def marks_for_one_servo(rig: Rig) -> list[Mark]:
    """Return the few marks that span a joint's work: high and low at the two outer pegs."""
    outward = {rig.pegs.names[0]: -1, rig.pegs.names[-1]: 1}
    return [
        mark
        for mark in marks(rig)
        if mark.peg in outward
        and not mark.wide
        and (mark.at == "tip" or mark.side == outward[mark.peg])
    ]


def height_mm(rig: Rig, mark: Mark) -> float:
    """Return the grip centre's height above the plinth when the hand is on a mark."""
    peg = stations(rig)[mark.peg]
    top_mm = max(stack_top_mm(rig, layout(rig), mark.peg), peg.floor_mm + rig.disks.thickness_mm)
    edge_mm = peg.tip_mm if mark.at == "tip" else top_mm + rig.disks.cone_height_mm
    pinched = rig.reports and mark.at == "tip"  # Then the pads' upper edge is level with it.
    return edge_mm - peg.floor_mm + rig.gripper.below_mm * (-1 if pinched else 1)


def gap_mm(rig: Rig, mark: Mark) -> float:
    """Return the jaws' gap: as for the smallest or the largest disk, or clear of the one below.

    A wider one would draw the pads back, and so bring the palm up to the plinth.
    """
    if rig.reports:  # A person closes them on the peg.
        return rig.pegs.diameter_mm
    if mark.at == "tip":
        return rig.disks.diameters_mm[-1 if mark.wide else 0]
    disk = min(rig.pegs.names.index(mark.peg) + 1, rig.disks.count)
    grasp = rig.grasp(disk)
    return min(grasp.holding_mm + rig.motion.jaw_clearance_mm, grasp.open.gap_mm)


def depths_mm(rig: Rig, mark: Mark) -> tuple[float, ...]:
    """Return how far behind the pads' middle the peg may be put, the best first.

    The others are for an arm that cannot fold far enough. An eye can judge each. Down by a disk,
    the palm must stay clear of the plinth.
    """
    tool = rig.gripper
    depths = tuple(sorted({0.0, tool.leeway_mm / 2, tool.leeway_mm}))
    if mark.at == "tip":
        return depths
    room_mm = tool.throat_mm - tool.setback_mm(gap_mm(rig, mark)) - rig.pegs.plinth_width_mm / 2
    return tuple(depth for depth in depths if not depth or depth < room_mm - PALM_MARGIN_MM)


def spot(rig: Rig, mark: Mark, depth_mm: float = 0.0) -> Spot:
    """Return where the grip centre is when the hand is on a mark."""
    peg = stations(rig)[mark.peg]
    on_axis = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + height_mm(rig, mark))
    return on_axis._replace(radius_mm=on_axis.radius_mm + depth_mm)
