"""Where a puzzle and the resting place can stand, by the arm's reach and strength alone."""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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
"""What a roomy layout leaves each joint, for a horn or a length that turns out to be off."""
HEADROOM = 0.14
"""Of the radius. A roomy layout lets an arm that is not yet calibrated stay so far over a tip."""
MOST_LOAD = 0.8
"""Of a servo's stall torque. The rest is for lifting."""
LEAST_BLOCK_MM, MOST_BLOCK_MM = 10.0, 200.0
"""A plinth has a socket and sunk screws, and fits an ordinary printer."""
GRID_MM = 5.0
SECONDS_PER_MM_OF_BLOCK = 0.0008
"""A tall plinth is slow to print and less steady, so it must save this much on every move."""
SECONDS_PER_MM_OF_REACH = 0.003
"""Likewise for reach, since the errors, the swing and the shoulder's load all grow with it."""
REST_GAP_MM = 20.0
"""Between the resting hand and the puzzle, in a roomy layout."""


class Site(NamedTuple):
    radius_mm: float
    """To the pegs of an arc, or to the middle of a row."""
    floor_mm: float
    spacing_mm: float
    """From peg to peg on an arc. A row keeps its own."""


def site_of(rig: Rig) -> Site:
    places = [place.xy_mm for place in rig.pegs.at.values()]
    ends = [np.mean([places[0], places[-1]], axis=0)]
    radius_mm = np.mean([np.hypot(*xy) for xy in (ends if row_spacings_mm(rig) else places)])
    spacing_mm = min(math.dist(*pair) for pair in pairwise(places))
    return Site(round(float(radius_mm), 1), rig.pegs.plinth_height_mm, spacing_mm)


def placed(rig: Rig, site: Site, room: float, *, fanned: bool = False) -> Rig | None:
    """Return the rig with its puzzle on a site and a resting place beside it, if both fit.

    `room` runs from 0 to 1: the share of a roomy layout's margins that must be left. Pegs in
    a row stay in one, unless they are to be `fanned` out on an arc.
    """
    if fanned:
        rig = rig.but(pegs=rig.pegs.but(at=_arc(rig, site, 0.0)))
    if not _lowest_floor_mm(rig) <= site.floor_mm <= MOST_BLOCK_MM:
        return None
    if not _workable(rig, _puzzle_poses(rig, [site.radius_mm], [site.floor_mm], room), room)[0]:
        return None
    pegs = rig.pegs.but(at=_places(rig, site, 0.0), plinth_height_mm=site.floor_mm)
    rig = rig.but(pegs=pegs)
    if not (rested := _with_rest_in_reach(rig, room)):
        return None
    base, (low, high) = rig.joints["base"], rig.servos["base"].encoding.range_deg
    low, high = max(base.min_deg, low), min(base.max_deg, high)
    low, high = math.ceil(low + room * SPARE_DEG / 2), math.floor(high - room * SPARE_DEG / 2)
    rest_deg = _rest_angle_deg(rested, room)
    last_deg = max(math.degrees(math.atan2(p.y_mm, p.x_mm)) for p in stations(rig).values())
    least, most = low - rest_deg, math.floor(high - last_deg)
    if least > most:
        return None
    turn_deg = min(max(least, 0), most)  # The puzzle faces the visitor if the base's range lets it.
    return rested.but(
        pegs=pegs.but(at=_places(rig, site, turn_deg)),
        rest=rested.rest.but(angle_deg=float(rest_deg + turn_deg)),
    )


def quickest_sites(rig: Rig, spacing_mm: float, room: float) -> Iterator[Site]:
    """Yield sites within the arm's reach and strength: the quickest first, and each well apart."""
    nearest_mm = (rig.arm.base_plate_mm + rig.pegs.plinth_width_mm) / 2
    floors = np.arange(_lowest_floor_mm(rig), MOST_BLOCK_MM + 1, GRID_MM)
    radii, floors = _grid(_radii_mm(rig, nearest_mm), floors)
    poses = _puzzle_poses(rig, radii, floors, room)
    fits = _workable(rig, poses, room)
    radii, floors, limits = radii[fits], floors[fits], Limits.of(rig)
    strokes_deg = np.abs(np.diff(limits.angles(poses[fits, 0, :-1]), axis=1)).sum(axis=1)
    strokes_deg[:, 0] = np.degrees(spacing_mm / radii)
    strokes_s = np.maximum(
        2 * np.sqrt(strokes_deg / limits.accel_deg_s2), strokes_deg / limits.speed_deg_s
    )
    seconds = 2 * (strokes_s[:, 0] + strokes_s[:, 1:].max(axis=1, initial=0))
    costs = seconds + SECONDS_PER_MM_OF_BLOCK * floors + SECONDS_PER_MM_OF_REACH * radii
    taken: list[tuple[float, float]] = []
    for index in np.argsort(costs, kind="stable"):
        spot = float(radii[index]), float(floors[index])
        if all(math.dist(spot, other) > 4 * GRID_MM for other in taken):
            taken.append(spot)
            yield Site(*spot, spacing_mm)


def _grid(radii_mm: Floats, heights_mm: Floats) -> tuple[Floats, Floats]:
    radii, heights = np.meshgrid(radii_mm, heights_mm)
    return radii.ravel(), heights.ravel()


def _radii_mm(rig: Rig, nearest_mm: float) -> Floats:
    radii_mm = rig.arm.radii_mm(GRID_MM)
    return radii_mm[radii_mm >= nearest_mm]


def _lowest_floor_mm(rig: Rig) -> float:
    """The palm and the wrist hang below the lowest disk, and must stay off the table."""
    hangs_mm = max(rig.arm.hand_height_mm, rig.arm.link_width_mm) / 2 - rig.grip_height_mm
    least_mm = rig.pegs.board.thickness_mm if rig.pegs.board else LEAST_BLOCK_MM
    return float(max(math.ceil(hangs_mm + 8), least_mm))


def _row_offsets_mm(rig: Rig) -> list[float] | None:
    spacings_mm = row_spacings_mm(rig)
    return spacings_mm and [*accumulate(spacings_mm, initial=-sum(spacings_mm) / 2)]


def _places(rig: Rig, site: Site, turn_deg: float) -> dict[str, Place]:
    if not (offsets_mm := _row_offsets_mm(rig)):
        return _arc(rig, site, turn_deg)
    points = (complex(site.radius_mm, mm) * 1j ** (turn_deg / 90) for mm in offsets_mm)
    places = (Place(x_mm=round(point.real, 2), y_mm=round(point.imag, 2)) for point in points)
    return dict(zip(rig.pegs.names, places, strict=True))


def _arc(rig: Rig, site: Site, turn_deg: float) -> dict[str, Place]:
    half_deg = math.degrees(math.asin(min(site.spacing_mm / 2 / site.radius_mm, 0.5)))
    apart_deg, middle = math.ceil(4 * half_deg - 1e-6) / 2, (len(rig.pegs.at) - 1) / 2
    return {
        name: Place(radius_mm=site.radius_mm, angle_deg=turn_deg + (index - middle) * apart_deg)
        for index, name in enumerate(rig.pegs.at)
    }


def _puzzle_poses(rig: Rig, radii_mm: ArrayLike, floors_mm: ArrayLike, room: float) -> Floats:
    """Return each site's poses up its nearest and furthest column. The last of each is spare."""
    radii, floors = np.asarray(radii_mm, dtype=float), np.asarray(floors_mm, dtype=float)
    low_mm, top_mm = np.subtract(working_heights_mm(rig), rig.pegs.plinth_height_mm)
    over_tip_mm = rig.pegs.height_mm + rig.gripper.below_mm + room * HEADROOM * radii
    heights = np.linspace(low_mm, top_mm, 6) + floors[:, None]
    heights = np.column_stack([heights, floors + np.maximum(over_tip_mm, top_mm)])
    aside_mm = np.abs(_row_offsets_mm(rig) or [0.0])
    setbacks_mm = rig.gripper.setback_mm(np.array(rig.disks.diameters_mm))
    near = np.hypot(radii, aside_mm.min()) + setbacks_mm.min()
    far = np.hypot(radii, aside_mm.max()) + setbacks_mm.max()
    return _poses(rig, np.column_stack([near, far])[..., None], heights[:, None])


def _poses(rig: Rig, radii_mm: Floats, heights_mm: Floats) -> Floats:
    spots = np.stack(np.broadcast_arrays(0.0, radii_mm, heights_mm), axis=-1)
    return inverse(rig, spots, rig.gripper.neutral_mm)


def _workable(rig: Rig, poses: Floats, room: float) -> np.typing.NDArray[np.bool_]:
    """Say for each row whether all its poses leave the joints room, and the servos strength."""
    if not len(poses):
        return np.zeros(0, bool)
    rows = poses.reshape(-1, poses.shape[-1])
    fine = joint_margins_deg(rig, rows)[:, 1:].min(axis=1) >= room * SPARE_DEG
    load_g = np.full(len(rows), rig.disks.mass_g(rig.disks.count))
    for name, torque_nm in torques_nm(rig, rows, load_g).items():
        fine &= np.abs(torque_nm) <= MOST_LOAD * rig.servos[name].joint_stall_nm
    return np.asarray(fine.reshape(len(poses), -1).all(axis=1))


def _with_rest_in_reach(rig: Rig, room: float) -> Rig | None:
    """Choose the lowest support, and then the radius nearest the pegs'."""
    arm, rest = rig.arm, rig.rest
    if rest.tilt_deg:  # How such a hand lies is a fact about the arm.
        return rig
    supports = np.arange(LEAST_BLOCK_MM, MOST_BLOCK_MM + 1, GRID_MM)
    if arm.hand_height_mm >= arm.link_width_mm:  # Or else the wrist would meet the table first.
        supports = np.append(0.0, supports)
    if (hangs_mm := rig.gripper.below_mm - arm.hand_height_mm / 2) > 0:
        supports = supports[supports > hangs_mm + GRID_MM]
    radii, supports = _grid(_radii_mm(rig, arm.base_plate_mm / 2 + arm.hand_mm), supports)
    lying = supports + arm.hand_height_mm / 2
    top = np.maximum(working_heights_mm(rig)[1], lying + room * HEADROOM * radii)
    neutral = radii + rig.gripper.setback_mm(rest.grip_mm)
    fits = _workable(rig, _poses(rig, neutral[:, None], np.linspace(lying, top, 8).T), room)
    if not fits.any():
        return None
    costs = supports + np.abs(radii - site_of(rig).radius_mm) / 2
    best = int(np.where(fits, costs, np.inf).argmin())
    return rig.but(
        rest=rest.but(radius_mm=float(radii[best]), support_height_mm=float(supports[best]))
    )


def _rest_angle_deg(rig: Rig, room: float) -> int:
    """Return the nearest angle, to the visitor's left, at which the hand is clear of the puzzle."""
    arm, tool, widest_mm = rig.arm, rig.gripper, rig.disks.diameters_mm[-1] + 2 * rig.guide.play_mm
    stacks = [Block("", p.x_mm, p.y_mm, widest_mm, widest_mm, 0) for p in stations(rig).values()]
    width_mm = max(arm.hand_width_mm, 2 * tool.aside_mm(tool.opening_mm))
    length_mm, things = arm.hand_mm + tool.ahead_mm, stacks + footprints(rig)
    middle_mm = rig.rest.radius_mm + tool.ahead_mm - length_mm / 2
    first_deg = min(math.degrees(stack.heading_rad) for stack in stacks)
    beside_deg = math.degrees((widest_mm + width_mm) / 2 / site_of(rig).radius_mm)
    for angle_deg in range(math.floor(first_deg - beside_deg), -180, -1):
        x_mm, y_mm = Place(radius_mm=max(middle_mm, 1.0), angle_deg=angle_deg).xy_mm
        hand = Block("hand", x_mm, y_mm, length_mm, width_mm, 0)
        if all(gap_mm(hand, thing) >= room * REST_GAP_MM for thing in things):
            return angle_deg
    return -180
