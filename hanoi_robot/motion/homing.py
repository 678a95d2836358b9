"""Homing: how an arm whose servos report starts from any pose. It is planned before it moves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Feedback, Frame
from hanoi_robot.motion.choreographer import Choreographer
from hanoi_robot.motion.frames import Stance, directions_along, last_directions, make_frames
from hanoi_robot.motion.timing import Limits
from hanoi_robot.motion.unfolding import SPARE_DEG, NoWayError, in_step, require_clear, way_aloft
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import held_disk_mm, pose_at, pose_from_servos, servo_angles_deg
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.servo_setup import most_beyond_limit_deg
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import Power

HOMING_SPEED = 0.25
NEAR_DEG = 6.0
"""The driver's own slow ramp takes up this much, on the way to the first frame."""
MOST_BEYOND_JOINT_DEG = 15.0
"""A joint's stop is a few degrees past its limit. A reading that is further out is wrong."""
MOST_TILT_DEG = 10.0
"""Of a hand that is taken to be still carrying its disk."""


@dataclass(frozen=True)
class Homing:
    """The frame to energise with, and those that follow it up to a stance of the level hand."""

    first: Frame
    frames: tuple[Frame, ...]
    end: Stance


def lies_at_rest(motion: Choreographer, feedback: Feedback) -> bool:
    """Say whether every servo, with the jaws and the roll, is near its angle at rest."""
    off_deg = feedback.angles_deg - servo_angles_deg(motion.rig, motion.rest.pose)
    return bool(np.abs(off_deg).max() < NEAR_DEG)


def unfold(motion: Choreographer, feedback: Feedback, arrangement: Arrangement) -> Homing:
    """Plan from the measured pose to a level hand above the puzzle, or raise InputError.

    The jaws and the roll keep their angles until the hand is aloft. An arm that lies at rest
    stays there. `feedback` must be in the terms of `motion.rig`.
    """
    rig = motion.rig
    if lies_at_rest(motion, feedback):
        return Homing(motion.frame(motion.rest), (), motion.rest)
    _require_plausible(rig, feedback)
    start = pose_from_servos(rig, feedback.angles_deg)
    start = start.with_grip(min(max(start.grip_mm, 0.0), rig.gripper.opening_mm))
    # What a pose cannot say: the roll, and jaws that are past either end of their opening.
    extras_deg = feedback.angles_deg - servo_angles_deg(rig, start)
    roll_deg = _roll_deg(rig, feedback)

    legs = way_aloft(rig, start, roll_deg, arrangement)
    aloft = Pose(*legs[-1][-1].tolist())
    base = rig.joints["base"]
    base_deg = min(max(aloft.base_deg, base.min_deg + SPARE_DEG), base.max_deg - SPARE_DEG)
    ready = aloft.with_base(base_deg).with_grip(rig.rest.grip_mm)
    checked = np.linspace(aloft, ready, len(in_step(aloft, ready)) + math.ceil(roll_deg / 5))
    require_clear(rig, checked, np.linspace(roll_deg, 0, len(checked)), arrangement)

    limits = Limits.of(rig)
    timed = [np.array([start])]
    timed += [_along(leg, _eased(limits, _turns_deg(limits, leg)[-1]), limits) for leg in legs]
    others = [name not in rig.arm.joint_names for name in rig.servos]  # The jaws and the roll.
    other_turns_deg = np.abs(feedback.angles_deg - servo_angles_deg(rig, ready))[others]
    easing = _eased(limits, max(abs(base_deg - aloft.base_deg), *other_turns_deg))
    timed.append(aloft + easing[:, None] * np.subtract(ready, aloft))
    poses = np.vstack(timed)
    extra_shares = np.append(np.ones(len(poses) - len(easing)), 1 - easing)

    directions = directions_along(rig, Stance(start), poses)
    still = np.zeros(len(poses))
    at_rest = [index == len(leg) - 1 for leg in timed for index in range(len(leg))]
    plain = make_frames(
        rig,
        poses,
        base_side=still,
        load_g=still,
        directions=directions,
        at_rest=at_rest,
        powers=[Power.OFF] * len(poses),
        what="unfold",
    )
    targets_deg = np.array([frame.targets_deg for frame in plain])
    targets_deg += extra_shares[:, None] * extras_deg
    # At a stop, neither the joint's own angle nor its allowance for sag is a goal that it takes.
    targets_deg = np.clip(targets_deg, *np.transpose(_goal_ranges_deg(rig, feedback)))
    first, *frames = (
        replace(frame, targets_deg=tuple(targets))
        for frame, targets in zip(plain, targets_deg.tolist(), strict=True)
    )
    return Homing(first, tuple(frames), Stance(ready, directions=last_directions(directions)))


def carrying_stance(rig: Rig, feedback: Feedback, disk: int) -> Stance | None:
    """Return the stance that goes on holding a disk, or None if the jaws are not as wide as it.

    The jaws squeeze, and a disk that is on a peg is centred on it.
    """
    pose = pose_from_servos(rig, feedback.angles_deg)
    grasp = rig.grasp(disk)
    if abs(pose.grip_mm - grasp.holding_mm) > rig.motion.squeeze_mm / 2:
        return None
    if abs(rig.arm.tilt_deg(pose)) > MOST_TILT_DEG or _roll_deg(rig, feedback) > NEAR_DEG:
        raise NoWayError(f"disk {disk} may be in its hand, which is not level")
    x_mm, y_mm, z_mm = held_disk_mm(rig, pose, disk).tolist()
    for peg in stations(rig).values():
        if math.hypot(x_mm - peg.x_mm, y_mm - peg.y_mm) < rig.disks.hole_mm / 2:
            x_mm = peg.x_mm
            y_mm = peg.y_mm
            z_mm += rig.motion.set_down_mm
    held = Spot.at(x_mm, y_mm, z_mm + rig.grip_height_mm)
    held = held.moved(out_mm=rig.grip_depth_mm(disk))
    level = pose_at(rig, rig.gripper.neutral_spot(held, grasp.holding_mm), rig.gripper.neutral_mm)
    return Stance(level.with_grip(grasp.closed.gap_mm))


def _require_plausible(rig: Rig, feedback: Feedback) -> None:
    """Raise NoWayError if a reading is too far out of range to trust, or to energise from."""
    pose = np.array(pose_from_servos(rig, feedback.angles_deg))
    margins_deg = rig.arm.margins_deg(rig.joints, pose).tolist()
    for name, margin_deg in zip(rig.arm.joint_names, margins_deg, strict=True):
        if margin_deg < -MOST_BEYOND_JOINT_DEG:
            raise NoWayError(f"its {name} reads {-margin_deg:.0f} degrees past its limit")
    ranges_deg = _goal_ranges_deg(rig, feedback)
    readings = zip(rig.servos.items(), feedback.angles_deg, ranges_deg, strict=True)
    for (name, servo), angle_deg, (low_deg, high_deg) in readings:
        beyond_deg = max(low_deg - angle_deg, angle_deg - high_deg)
        if beyond_deg > most_beyond_limit_deg(name):
            raise NoWayError(f"its {name} is {beyond_deg:.0f} degrees past its servo's limit")
        # Its stops are less than half a turn from its zero. So this reading has wrapped, and
        # the servo would go the other way round, into a stop.
        if servo.held and abs(angle_deg) > 180:
            raise NoWayError(f"its {name} is turned past the place where its reading wraps")


def _goal_ranges_deg(rig: Rig, feedback: Feedback) -> list[tuple[float, float]]:
    """Return the least and the greatest target of each servo, by the rig and by its own limits."""
    ranges_deg = {name: servo.encoding.range_deg for name, servo in rig.servos.items()}
    for name, setup in feedback.setups_by_name(rig).items():
        lows_deg, highs_deg = zip(ranges_deg[name], setup.range_deg(rig.servos[name]), strict=True)
        ranges_deg[name] = max(lows_deg), min(highs_deg)
    return list(ranges_deg.values())


def _roll_deg(rig: Rig, feedback: Feedback) -> float:
    """Return how far the fingers are rolled from level, either way."""
    readings = zip(rig.servos.values(), feedback.angles_deg, strict=True)
    return max((abs(at - servo.centre_deg) for servo, at in readings if servo.held), default=0.0)


def _turns_deg(limits: Limits, leg: Floats) -> Floats:
    """Return the running total along a row of poses of the largest joint turn in each step."""
    steps_deg = np.abs(np.diff(limits.angles(leg), axis=0)).max(axis=1)
    return np.append(0.0, np.cumsum(steps_deg + 1e-9))


def _eased(limits: Limits, turn_deg: float) -> Floats:
    """Return the share of a turn that is done at each frame, easing in and out at homing speed."""
    speed_deg_s = HOMING_SPEED * limits.speed_deg_s.min()
    accel_deg_s2 = HOMING_SPEED**2 * limits.accel_deg_s2.min()
    seconds = math.pi * max(turn_deg / speed_deg_s / 2, math.sqrt(turn_deg / accel_deg_s2 / 2))
    frames = max(math.ceil(seconds / FRAME_S), 1)
    shares: Floats = (1 - np.cos(np.pi * np.arange(1, frames + 1) / frames)) / 2
    return shares


def _along(leg: Floats, shares: Floats, limits: Limits) -> Floats:
    """Return the poses at some shares of the way along a row of poses, by the joints' turning."""
    turns_deg = _turns_deg(limits, leg)
    return np.column_stack([np.interp(shares * turns_deg[-1], turns_deg, each) for each in leg.T])
