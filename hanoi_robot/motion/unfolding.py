"""Finds a clear way from wherever an arm lies to a level hand above the puzzle.

The way is in joint space, since a folded arm is far from any pose that the work has. The jaws and
the roll stay as they are, so only poses and obstacles matter here.

The obstacles are the pegs, the disks, the table and the arm's own base. Nothing else is known, so a
folded arm needs room above and behind it.
"""

import math
from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np

from hanoi_robot.errors import InputError
from hanoi_robot.motion.free_clearance import OWN_BASE, SUPPORTS, Approach, approaches
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import (
    driven_deg,
    forward,
    inverse,
    joint_margins_deg,
    pose_at,
    rest_spot,
    spot_of,
)
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import palm_box, stations, working_heights_mm

HEADROOMS_MM = (45.0, 20.0, 0.0)
"""Above the working height. The first leaves room for a hand that rolls, or that hangs low."""
ROOMS_MM = (20.0, 4.0)
"""How clear a way keeps: by the first if any way does, and else by the second."""
SLACK_MM = 1.0
"""How much nearer than it began a part may come, to something that it began within the room of."""
PINCH_MM = 3.0
"""Fingers that touch a peg or a disk may seem this far inside it."""
TAKE_OFF_SLOPE = 0.2
"""What lies on the table must rise at least this steeply, so that it is not dragged along."""
SPARE_DEG = 3.0
STEP_DEG = 1.0
STEP_MM = 3.0
SHORT_LIFT_MM = 40.0

Way = list[Floats]
"""Legs from rest to rest. Each is a row of poses, which starts where the leg before ended."""


class NoWayError(InputError):
    """The arm has no clear way from where it is. The message is a clause that says why."""


def way_aloft(rig: Rig, start: Pose, roll_deg: float, arrangement: Arrangement) -> Way:
    """Return a clear way from a pose to a level hand above the puzzle, without turning the base.

    A way with plenty of room is preferred to a tight one. Raise NoWayError if there is neither.
    """
    _require_free(rig, start, roll_deg, arrangement)
    objection = "no place above the puzzle is within its joints' ranges"
    second_best = None
    for way in _ways(rig, start):
        poses = np.vstack(way)
        nearness = approaches(rig, poses, np.full(len(poses), roll_deg), arrangement)
        centres_mm = forward(rig, poses)[:, -1]
        moved_mm = np.linalg.norm(centres_mm - centres_mm[0], axis=1)
        roomy, tight = (_too_near(nearness, moved_mm, room_mm) for room_mm in ROOMS_MM)
        if roomy is None:
            return way
        if tight is None:
            second_best = second_best or way
        else:
            objection = f"its {tight.part} would strike {tight.obstacle}"
    if second_best is None:
        raise NoWayError(objection)
    return second_best


def require_clear(rig: Rig, poses: Floats, rolls_deg: Floats, arrangement: Arrangement) -> None:
    """Raise NoWayError unless a hand that is aloft stays clear in these poses."""
    nearness = approaches(rig, poses, rolls_deg, arrangement)
    if near := _too_near(nearness, np.zeros(len(poses)), ROOMS_MM[-1]):
        raise NoWayError(f"its {near.part} would strike {near.obstacle}")


def in_step(start: Pose, end: Pose) -> Floats:
    """Return poses from one to another, evenly spaced in joint space, about a degree apart."""
    steps = math.ceil(np.abs(np.subtract(end, start)).max() / STEP_DEG)
    return np.linspace(start, end, max(steps, 1) + 1)


def _require_free(rig: Rig, start: Pose, roll_deg: float, arrangement: Arrangement) -> None:
    """Raise NoWayError if the arm leans on the puzzle, since a move might drag a disk or a peg."""
    fingers = {box.name for box in rig.gripper.solids(start.grip_mm)} - {palm_box(rig).name}
    for near in approaches(rig, np.array([start]), np.array([roll_deg]), arrangement):
        may_touch = near.obstacle in (*SUPPORTS, OWN_BASE)
        allowed_mm = PINCH_MM if near.part in fingers else 0.0
        if not may_touch and near.distances_mm[0] < -allowed_mm:
            raise NoWayError(f"its {near.part} is against {near.obstacle}")


def _too_near(nearness: list[Approach], moved_mm: Floats, room_mm: float) -> Approach | None:
    """Return a part that comes within `room_mm` of an obstacle, and nearer than it began, if any.

    `moved_mm` is how far the hand has gone at each pose. The table must recede as that grows.
    """
    for near in nearness:
        needed_mm = np.full(len(moved_mm), near.distances_mm[0] - SLACK_MM)
        if near.obstacle in SUPPORTS:
            needed_mm += TAKE_OFF_SLOPE * moved_mm
        if (near.distances_mm < np.minimum(needed_mm, room_mm)).any():
            return near
    return None


def _ways(rig: Rig, start: Pose) -> Iterator[Way]:
    """Yield candidate ways from a pose to a level hand above the puzzle, the simplest first."""
    ends = _poses_aloft(rig, start)
    for end in ends:
        for lift in _lifts(rig, start, spot_of(rig, end).height_mm):
            yield [lift, in_step(Pose(*lift[-1].tolist()), end)]
        yield [in_step(start, end)]
    joints = range(1, len(rig.arm.joint_names))
    for end in ends:
        for order in permutations(joints):
            way = _joint_by_joint(rig, start, end, order)
            if _keeps_to_its_ranges(rig, np.vstack(way)):
                yield way


def _poses_aloft(rig: Rig, start: Pose) -> list[Pose]:
    """Return level poses in the plane that the arm is in, as high as it can have them."""
    pegs_mm = min(math.hypot(peg.x_mm, peg.y_mm) for peg in stations(rig).values())
    rest_mm = rest_spot(rig).radius_mm
    own_mm = spot_of(rig, start).radius_mm
    radii_mm = sorted({pegs_mm, rest_mm}, key=lambda radius_mm: abs(radius_mm - own_mm))
    for headroom_mm in HEADROOMS_MM:
        height_mm = working_heights_mm(rig)[1] + headroom_mm
        spots = [Spot(start.base_deg, radius_mm, height_mm) for radius_mm in radii_mm]
        poses = [pose_at(rig, spot, start.grip_mm) for spot in spots]
        reached = [pose for pose in poses if joint_margins_deg(rig, pose)[1:].min() > SPARE_DEG]
        if reached:
            return reached
    return []


def _lifts(rig: Rig, start: Pose, height_mm: float) -> Iterator[Floats]:
    """Yield legs on which the hand keeps its tilt and goes straight up, as it must along a peg."""
    spot = spot_of(rig, start)
    for top_mm in (height_mm, spot.height_mm + SHORT_LIFT_MM):
        if not spot.height_mm + SLACK_MM < top_mm <= height_mm:
            continue
        steps = math.ceil((top_mm - spot.height_mm) / STEP_MM)
        heights_mm = np.linspace(spot.height_mm, top_mm, steps + 1)
        spots = [spot._replace(height_mm=z_mm) for z_mm in heights_mm]
        poses = inverse(rig, spots, start.grip_mm, rig.arm.tilt_deg(start))
        # An elbow that is bent the other way has the same hand, but is not in these poses.
        if np.allclose(poses[0], start, atol=0.01) and _keeps_to_its_ranges(rig, poses):
            yield poses


def _joint_by_joint(rig: Rig, start: Pose, end: Pose, order: tuple[int, ...]) -> Way:
    """Return the way between two poses on which one joint turns at a time, in this order."""
    angles_deg = driven_deg(rig, start).tolist()
    corners = [start]
    for joint in order:
        angles_deg[joint] = float(driven_deg(rig, end)[joint])
        corners.append(Pose(*rig.arm.pose_deg(angles_deg), start.grip_mm))
    return [in_step(one, other) for one, other in pairwise(corners)]


def _keeps_to_its_ranges(rig: Rig, poses: Floats) -> bool:
    """Say whether no joint leaves its range, or goes further out of it than it began."""
    margins_deg = rig.arm.margins_deg(rig.joints, poses)
    finite = np.isfinite(poses).all()
    return bool(finite and (margins_deg >= np.minimum(margins_deg[0], 0) - 0.01).all())
