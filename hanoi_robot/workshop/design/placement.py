"""Where a puzzle and the resting place can stand, judged by the arm's reach and strength alone.

Throughout, `room` runs from 0 to 1. It is the share of the full safety margins that must be left.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from hanoi_robot.motion.timing import Limits
from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import footprints, gap_mm, row_spacings_mm
from hanoi_robot.rig.kinematics import inverse, joint_margins_deg
from hanoi_robot.rig.mechanics import torques_nm
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.shapes import Block
from hanoi_robot.rig.solids import stations, working_heights_mm

SPARE_DEG = 6.0
"""The full margin at each joint, for a horn or a length that turns out to be off."""
HEADROOM = 0.14
"""The full margin above a peg's tip, as a share of its radius, for an uncalibrated arm."""
REST_GAP_MM = 20.0
"""The full margin between the resting hand and the puzzle."""
MOST_LOAD = 0.8
"""The share of a servo's stall torque that holding may take. The rest is for lifting."""
LOWEST_BLOCK_MM = 10.0
"""A plinth or a rest block needs this height for a socket and sunk screws."""
HIGHEST_BLOCK_MM = 200.0
"""What fits an ordinary 3D printer."""
GRID_MM = 5.0
SECONDS_PER_MM_OF_BLOCK = 0.0008
"""A tall plinth is slow to print and less steady, so each mm must save this much on every move."""
SECONDS_PER_MM_OF_REACH = 0.003
"""Likewise for reach, since the errors, the swing and the shoulder's load all grow with it."""


class PuzzleSite(NamedTuple):
    """Where a puzzle stands, apart from its bearing."""

    radius_mm: float
    """From the base axis to the pegs of an arc, or to the middle of a row."""
    floor_mm: float
    """The height of the plinths' tops."""
    spacing_mm: float
    """From peg to peg on an arc. A row keeps its own spacing."""


def site_of(rig: Rig) -> PuzzleSite:
    """Return the radius, height and peg spacing at which the rig's puzzle stands now."""
    places = [place.xy_mm for place in rig.pegs.at.values()]
    row_middle = np.mean([places[0], places[-1]], axis=0)
    radius_mm = np.mean(
        [np.hypot(*xy) for xy in ([row_middle] if row_spacings_mm(rig) else places)]
    )
    spacing_mm = min(math.dist(*pair) for pair in pairwise(places))
    return PuzzleSite(round(float(radius_mm), 1), rig.pegs.plinth_height_mm, spacing_mm)


def least_spacing_mm(rig: Rig) -> float:
    """Return the least distance between pegs at which the plinths fit and the open tool clears."""
    tool_mm = rig.gripper.aside_mm(rig.grasp(rig.disks.count).open.gap_mm)
    stack_mm = rig.disks.diameters_mm[-1] / 2 + rig.guide.play_mm
    return max(tool_mm + stack_mm, rig.pegs.plinth_width_mm, rig.disks.diameters_mm[-1])


def place_puzzle(rig: Rig, site: PuzzleSite, room: float) -> Rig | None:
    """Return the rig with its puzzle on a site and a resting place beside it, or None if no fit.

    `room` is the share of the full safety margins that must be left. The puzzle faces the visitor
    as nearly as the base's range allows.
    """
    if not _lowest_floor_mm(rig) <= site.floor_mm <= HIGHEST_BLOCK_MM:
        return None
    poses = _poses_at_sites(rig, np.array([site.radius_mm]), np.array([site.floor_mm]), room)
    if not _workable(rig, poses, room)[0]:
        return None
    pegs = rig.pegs.but(at=_peg_places(rig, site, 0.0), plinth_height_mm=site.floor_mm)
    placed = _with_rest_in_reach(rig.but(pegs=pegs), room)
    if placed is None:
        return None
    rest_deg = _rest_angle_deg(placed, room)
    low_deg, high_deg = _base_range_deg(rig, room)
    least_turn_deg = low_deg - rest_deg
    most_turn_deg = math.floor(high_deg - max(_bearings_deg(placed)))
    if least_turn_deg > most_turn_deg:
        return None
    turn_deg = min(max(least_turn_deg, 0), most_turn_deg)
    return placed.but(
        pegs=pegs.but(at=_peg_places(placed, site, turn_deg)),
        rest=placed.rest.but(angle_deg=float(rest_deg + turn_deg)),
    )


def quickest_sites(rig: Rig, spacing_mm: float, room: float) -> Iterator[PuzzleSite]:
    """Yield puzzle sites within the arm's reach and strength, the quickest first.

    Speed is estimated from the joints' limits. A site near an earlier one is skipped.
    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    radii_mm, floors_mm = _grid(
        rig,
        nearest_mm=(rig.arm.base_plate_mm + rig.pegs.plinth_width_mm) / 2,
        heights_mm=np.arange(_lowest_floor_mm(rig), HIGHEST_BLOCK_MM + 1, GRID_MM),
    )
    poses = _poses_at_sites(rig, radii_mm, floors_mm, room)
    fits = _workable(rig, poses, room)
    radii_mm = radii_mm[fits]
    floors_mm = floors_mm[fits]
    seconds = _estimated_move_s(rig, poses[fits, 0, :-1], np.degrees(spacing_mm / radii_mm))
    costs = seconds + SECONDS_PER_MM_OF_BLOCK * floors_mm + SECONDS_PER_MM_OF_REACH * radii_mm
    taken: list[PuzzleSite] = []
    for index in np.argsort(costs, kind="stable"):
        site = PuzzleSite(float(radii_mm[index]), float(floors_mm[index]), spacing_mm)
        if all(math.dist(site, other) > 4 * GRID_MM for other in taken):
            taken.append(site)
            yield site


def places_on_arc(rig: Rig, site: PuzzleSite, turn_deg: float = 0.0) -> dict[str, Place]:
    """Return the pegs' places on an arc round the base, whose middle is at bearing `turn_deg`.

    The angle between pegs is rounded up to half a degree, and is at most 60.
    """
    half_deg = math.degrees(math.asin(min(site.spacing_mm / 2 / site.radius_mm, 0.5)))
    apart_deg = math.ceil(4 * half_deg - 1e-6) / 2
    middle = (len(rig.pegs.at) - 1) / 2
    return {
        name: Place(radius_mm=site.radius_mm, angle_deg=turn_deg + (index - middle) * apart_deg)
        for index, name in enumerate(rig.pegs.at)
    }


def _peg_places(rig: Rig, site: PuzzleSite, turn_deg: float) -> dict[str, Place]:
    """Return the pegs' places on a site, turned about the base. A straight row stays straight."""
    offsets_mm = _row_offsets_mm(rig)
    if not offsets_mm:
        return places_on_arc(rig, site, turn_deg)
    rotation = 1j ** (turn_deg / 90)  # Each point is the complex number x + yj.
    points = (complex(site.radius_mm, offset_mm) * rotation for offset_mm in offsets_mm)
    return {
        name: Place(x_mm=round(point.real, 2), y_mm=round(point.imag, 2))
        for name, point in zip(rig.pegs.names, points, strict=True)
    }


def _row_offsets_mm(rig: Rig) -> list[float]:
    """Return each peg's signed distance from the middle of the row, or [] if they are in no row."""
    spacings_mm = row_spacings_mm(rig)
    return list(accumulate(spacings_mm, initial=-sum(spacings_mm) / 2)) if spacings_mm else []


def _bearings_deg(rig: Rig) -> list[float]:
    """Return each peg's angle about the base axis."""
    return [math.degrees(math.atan2(peg.y_mm, peg.x_mm)) for peg in stations(rig).values()]


def _base_range_deg(rig: Rig, room: float) -> tuple[int, int]:
    """Return the range, in whole degrees, that the base joint and its servo allow with a margin.

    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    servo_low_deg, servo_high_deg = rig.servos["base"].encoding.range_deg
    margin_deg = room * SPARE_DEG / 2
    return (
        math.ceil(max(rig.joints["base"].min_deg, servo_low_deg) + margin_deg),
        math.floor(min(rig.joints["base"].max_deg, servo_high_deg) - margin_deg),
    )


def _lowest_floor_mm(rig: Rig) -> float:
    """Return the lowest plinth height at which the palm and wrist stay 8 mm above the table."""
    hangs_mm = max(rig.arm.hand_height_mm, rig.arm.link_width_mm) / 2 - rig.grip_height_mm
    least_mm = rig.pegs.board.thickness_mm if rig.pegs.board else LOWEST_BLOCK_MM
    return float(max(math.ceil(hangs_mm + 8), least_mm))


def _grid(rig: Rig, nearest_mm: float, heights_mm: Floats) -> tuple[Floats, Floats]:
    """Pair each radius that the arm spans, from `nearest_mm` out, with each of these heights."""
    radii_mm = rig.arm.radii_mm(GRID_MM)
    radii, heights = np.meshgrid(radii_mm[radii_mm >= nearest_mm], heights_mm)
    return radii.ravel(), heights.ravel()


def _estimated_move_s(rig: Rig, lift_poses: Floats, swings_deg: Floats) -> Floats:
    """Estimate a move's time at each candidate place for the puzzle: two base swings, two lifts.

    `lift_poses` has a row of poses for each place, from the lowest disk to above the pegs.
    """
    limits = Limits.of(rig)
    strokes_deg = np.abs(np.diff(limits.angles(lift_poses), axis=1)).sum(axis=1)
    strokes_deg[:, 0] = swings_deg
    strokes_s = np.maximum(
        2 * np.sqrt(strokes_deg / limits.accel_deg_s2), strokes_deg / limits.speed_deg_s
    )
    return np.asarray(2 * (strokes_s[:, 0] + strokes_s[:, 1:].max(axis=1, initial=0)))


def _poses_at_sites(rig: Rig, radii_mm: Floats, floors_mm: Floats, room: float) -> Floats:
    """Return the arm's poses for working a puzzle at each of several candidate places, or sites.

    Site i has its pegs `radii_mm[i]` from the base axis, on plinths `floors_mm[i]` high. The result
    is indexed by site, by the hand's nearest or furthest radius, and by height. Six heights span
    the work. A seventh adds headroom for an uncalibrated arm, scaled by `room`, from 0 to 1.
    """
    low_mm, top_mm = np.subtract(working_heights_mm(rig), rig.pegs.plinth_height_mm)
    over_tip_mm = rig.pegs.height_mm + rig.gripper.below_mm + room * HEADROOM * radii_mm
    working_mm = np.linspace(low_mm, top_mm, 6) + floors_mm[:, None]
    heights_mm = np.column_stack([working_mm, floors_mm + np.maximum(over_tip_mm, top_mm)])
    aside_mm = np.abs(_row_offsets_mm(rig) or [0.0])
    setbacks_mm = rig.gripper.setback_mm(np.array(rig.disks.diameters_mm))
    near_mm = np.hypot(radii_mm, aside_mm.min()) + setbacks_mm.min()
    far_mm = np.hypot(radii_mm, aside_mm.max()) + setbacks_mm.max()
    return _poses_ahead(rig, np.column_stack([near_mm, far_mm])[..., None], heights_mm[:, None])


def _poses_ahead(rig: Rig, radii_mm: Floats, heights_mm: Floats) -> Floats:
    """Return the poses that put the hand at these radii and heights, with the base at 0 degrees."""
    spots = np.stack(np.broadcast_arrays(0.0, radii_mm, heights_mm), axis=-1)
    return inverse(rig, spots, rig.gripper.neutral_mm)


def _workable(rig: Rig, poses: Floats, room: float) -> np.typing.NDArray[np.bool_]:
    """Return for each group of poses whether all are within the joints' and servos' margins.

    The groups lie along the first axis. The hand is taken to hold the largest disk.
    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    if not len(poses):
        return np.zeros(0, bool)
    rows = poses.reshape(-1, poses.shape[-1])
    fine = joint_margins_deg(rig, rows)[:, 1:].min(axis=1) >= room * SPARE_DEG
    load_g = np.full(len(rows), rig.disks.mass_g(rig.disks.count))
    for name, torque_nm in torques_nm(rig, rows, load_g).items():
        fine &= np.abs(torque_nm) <= MOST_LOAD * rig.servos[name].joint_stall_nm
    return np.asarray(fine.reshape(len(poses), -1).all(axis=1))


def _with_rest_in_reach(rig: Rig, room: float) -> Rig | None:
    """Return the rig with a rest radius and block height that the arm can lift off from, or None.

    A low block is preferred, and then a radius near the pegs'.
    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    if rig.rest.tilt_deg:  # How a tilted hand lies is a fact about the arm.
        return rig
    nearest_mm = rig.arm.base_plate_mm / 2 + rig.arm.hand_mm
    radii_mm, supports_mm = _grid(rig, nearest_mm, _rest_block_heights_mm(rig))
    lying_mm = supports_mm + rig.arm.hand_height_mm / 2
    top_mm = np.maximum(working_heights_mm(rig)[1], lying_mm + room * HEADROOM * radii_mm)
    neutral_mm = radii_mm + rig.gripper.setback_mm(rig.rest.grip_mm)
    lift_off = _poses_ahead(rig, neutral_mm[:, None], np.linspace(lying_mm, top_mm, 8).T)
    fits = _workable(rig, lift_off, room)
    if not fits.any():
        return None
    costs = supports_mm + np.abs(radii_mm - site_of(rig).radius_mm) / 2
    best = np.where(fits, costs, np.inf).argmin()
    return rig.but(
        rest=rig.rest.but(
            radius_mm=float(radii_mm[best]), support_height_mm=float(supports_mm[best])
        )
    )


def _rest_block_heights_mm(rig: Rig) -> Floats:
    """Return the heights of block on which the palm can lie with nothing else touching the table.

    0 stands for the table itself.
    """
    heights_mm = np.arange(LOWEST_BLOCK_MM, HIGHEST_BLOCK_MM + 1, GRID_MM)
    if rig.arm.hand_height_mm >= rig.arm.link_width_mm:  # Otherwise the wrist would touch first.
        heights_mm = np.append(0.0, heights_mm)
    tool_hangs_mm = rig.gripper.below_mm - rig.arm.hand_height_mm / 2
    return heights_mm[heights_mm > tool_hangs_mm + GRID_MM] if tool_hangs_mm > 0 else heights_mm


def _rest_angle_deg(rig: Rig, room: float) -> int:
    """Return the nearest bearing on the visitor's left at which the hand rests clear of the puzzle.

    Return -180 if there is none. `room`, from 0 to 1, scales the gap that must be left.
    """
    stack_mm = rig.disks.diameters_mm[-1] + 2 * rig.guide.play_mm
    stacks = [Block("stack", *place.xy_mm, stack_mm, stack_mm, 0) for place in rig.pegs.at.values()]
    obstacles = stacks + footprints(rig)
    width_mm = max(rig.arm.hand_width_mm, 2 * rig.gripper.aside_mm(rig.gripper.opening_mm))
    length_mm = rig.arm.hand_mm + rig.gripper.ahead_mm
    middle_mm = max(rig.rest.radius_mm + rig.gripper.ahead_mm - length_mm / 2, 1.0)
    beside_deg = math.degrees((stack_mm + width_mm) / 2 / site_of(rig).radius_mm)
    for angle_deg in range(math.floor(min(_bearings_deg(rig)) - beside_deg), -180, -1):
        middle = Place(radius_mm=middle_mm, angle_deg=angle_deg)
        hand = Block("hand", *middle.xy_mm, length_mm, width_mm, 0)
        if all(gap_mm(hand, obstacle) >= room * REST_GAP_MM for obstacle in obstacles):
            return angle_deg
    return -180
