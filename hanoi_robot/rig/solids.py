"""Where every solid of a rig is: what stands on the table, and the arm's parts in a pose.

Clearance, the camera's masks and the drawings all use these lists. The two simulators build their
own shapes, because they judge the rest.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Spot, columns
from hanoi_robot.rig.shapes import UP, Beam, Block, Column, Role, Station
from hanoi_robot.rig.tools import HandBox


def stations(rig: Rig) -> dict[str, Station]:
    """Return each peg's place, by name."""
    found = {}
    for name, place in rig.pegs.at.items():
        floor_mm = place.z_mm + rig.pegs.plinth_height_mm
        found[name] = Station(name, *place.xy_mm, floor_mm, floor_mm + rig.pegs.height_mm)
    return found


def stack_top_mm(rig: Rig, arrangement: Arrangement, peg: str) -> float:
    """Return the height at which the next disk on a peg would lie."""
    return stations(rig)[peg].floor_mm + len(arrangement.stack(peg)) * rig.disks.thickness_mm


def working_heights_mm(rig: Rig) -> tuple[float, float]:
    """Return the grip centre's height at the lowest disk, and with a disk clear of everything."""
    pegs = stations(rig).values()
    stack_mm = (rig.disks.count - 1) * rig.disks.thickness_mm + rig.disks.cone_height_mm
    tallest_mm = max(max(peg.tip_mm, peg.floor_mm + stack_mm) for peg in pegs)
    lowest_mm = min(peg.floor_mm for peg in pegs) + rig.lowest_grip_mm
    return lowest_mm, tallest_mm + rig.motion.lift_clearance_mm + rig.grip_height_mm


def plinths(rig: Rig) -> list[Block]:
    """Return what the pegs stand on: a plinth each, or the one board with its riser."""
    width_mm = rig.pegs.plinth_width_mm
    pegs = list(stations(rig).values())
    if board := rig.pegs.board:
        x_mm = (pegs[0].x_mm + pegs[-1].x_mm) / 2
        y_mm = (pegs[0].y_mm + pegs[-1].y_mm) / 2
        top_mm = min(peg.floor_mm for peg in pegs)
        return [Block("puzzle board", x_mm, y_mm, width_mm, board.length_mm, top_mm)]
    return [
        Block(f"plinth {peg.name}", peg.x_mm, peg.y_mm, width_mm, width_mm, peg.floor_mm)
        for peg in pegs
    ]


def rest_block(rig: Rig) -> Block:
    """Return what the palm lies on at rest. With a height of 0 it is only a mark on the table."""
    palm = palm_box(rig)
    length_mm = palm.front_mm - palm.back_mm
    drawn_back_mm = float(rig.gripper.setback_mm(rig.rest.grip_mm))
    radius_mm = rig.rest.radius_mm + drawn_back_mm + (palm.back_mm + palm.front_mm) / 2
    if rig.rest.support_height_mm:
        # A block is under the palm's outer half alone, because the forearm is as low at the wrist.
        radius_mm += length_mm / 4
        length_mm /= 2
    xy_mm = Spot(rig.rest.angle_deg, radius_mm, 0.0).xy_mm
    return Block("rest block", *xy_mm, length_mm, palm.width_mm, rig.rest.support_height_mm)


def palm_box(rig: Rig) -> HandBox[float]:
    """Return the body of the hand, from the wrist to the root of the jaws."""
    arm = rig.arm
    back_mm = arm.palm_from_mm - arm.hand_mm
    front_mm = -rig.gripper.throat_mm
    return HandBox("hand", back_mm, front_mm, 0.0, arm.hand_width_mm, arm.hand_height_mm)


def standing_solids(
    rig: Rig, arrangement: Arrangement, held: int | None = None
) -> list[Block | Column]:
    """Return all that stands on the table. The disk that is `held` is left out."""
    solids: list[Block | Column] = [rest_block(rig), *plinths(rig)]
    thickness_mm = rig.disks.thickness_mm
    for peg in stations(rig).values():
        solids += rig.guide.solids(peg)
        for level, disk in enumerate(d for d in arrangement.stack(peg.name) if d != held):
            name = f"disk {disk} on {peg.name}"
            bottom_mm = peg.floor_mm + level * thickness_mm
            place_mm = peg.x_mm, peg.y_mm, bottom_mm, bottom_mm + thickness_mm
            solids.append(Column(name, Role.DISK, *place_mm, rig.disks.diameter_mm(disk)))
    return solids


def arm_solids(rig: Rig, poses: ArrayLike, roll_deg: ArrayLike = 0.0) -> list[Beam]:
    """Return the arm's parts in one pose, or in each of an array, from the base to the tool.

    `roll_deg` turns the palm and the tool about the hand's axis. It is 0 for level fingers.
    """
    arm = rig.arm
    pose = columns(poses)
    *roots_mm, centre_mm = np.moveaxis(forward(rig, poses), -2, 0)
    heading = np.radians(pose.base_deg)[..., None]
    outward = np.cos(heading) * (1, 0, 0) + np.sin(heading) * (0, 1, 0)
    left = np.cross(UP, outward)
    slopes = np.radians(arm.slopes_deg(pose.angles_deg))[..., None]
    *alongs, ahead = np.cos(slopes) * outward + np.sin(slopes) * UP

    solids = []
    foot_mm = roots_mm[0] * (1, 1, 0)
    for name, bottom_mm, top_mm, width_mm in arm.uprights(rig.joints, roots_mm[0][..., 2]):
        start_mm = foot_mm + np.multiply.outer(bottom_mm, UP)
        sizes_mm = top_mm - bottom_mm, width_mm, width_mm
        solids.append(Beam(name, Role.UPRIGHT, start_mm, np.cross(outward, left), left, *sizes_mm))

    section_mm = arm.link_width_mm, arm.link_width_mm
    for link, root_mm, along in zip(arm.links, roots_mm, alongs, strict=False):
        solids.append(Beam(link.name, Role.LINK, root_mm, along, left, link.length_mm, *section_mm))
    wrist_mm = roots_mm[-1]
    solids.append(Beam("wrist", Role.WRIST, wrist_mm, ahead, left, arm.palm_from_mm, *section_mm))

    roll = np.radians(roll_deg)[..., None]
    across = np.cos(roll) * left + np.sin(roll) * np.cross(ahead, left)
    down = np.cross(across, ahead)

    def placed(box: HandBox[Any], origin_mm: Any) -> Beam:
        """Return a part of the hand as a beam, measuring the box from this point."""
        aside_mm = np.asarray(box.side_mm)[..., None] * across
        start_mm = origin_mm + box.back_mm * ahead + aside_mm + box.drop_mm * down
        sizes_mm = box.front_mm - box.back_mm, box.width_mm, box.height_mm
        return Beam(box.name, Role.HAND, start_mm, ahead, across, *sizes_mm)

    # The palm stays where it is while a claw draws the grip centre back.
    solids.append(placed(palm_box(rig), wrist_mm + arm.hand_mm * ahead))
    return solids + [placed(box, centre_mm) for box in rig.gripper.solids(pose.grip_mm)]
