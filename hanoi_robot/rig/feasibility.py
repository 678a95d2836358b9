"""Whether a well-formed rig can work: do its parts fit each other, and can its arm reach?"""

import math
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from hanoi_robot.rig.kinematics import inverse, joint_margins_deg, reach_mm, rest_spot
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import plinths, stations, working_heights_mm

ROOMY_MM = 15
"""A span of reach that is worth moving a puzzle up or down for."""


def misfits(rig: Rig) -> list[str]:
    """Return a sentence for each reason why a rig cannot work.

    The rig may lack the tables that were invalid. Checks that need those are skipped.
    """
    return [
        problem
        for check, tables in _CHECKS
        if rig.has_tables(*tables.split())
        for problem in check(rig)
    ]


def _disks_fit_pegs(rig: Rig) -> Iterator[str]:
    """Yield a problem if the disks do not fit their guide, or if two stacks would touch."""
    yield from rig.guide.misfits()
    widest_mm = rig.disks.diameters_mm[-1]
    for one, other in combinations(stations(rig).values(), 2):
        apart_mm = math.hypot(one.x_mm - other.x_mm, one.y_mm - other.y_mm)
        if apart_mm <= widest_mm:
            yield (
                f"pegs.at: {one.name} and {other.name} are {apart_mm:.0f} mm apart, too close for "
                f"disks of up to {widest_mm:g} mm. Move them apart."
            )


def _pegs_stand_on_the_board(rig: Rig) -> Iterator[str]:
    """Yield a problem for each peg that is off the puzzle's board, if it has one."""
    if rig.pegs.board is None:
        return
    (board,) = plinths(rig)
    for peg in stations(rig).values():
        along_mm, across_mm = board.local(peg.x_mm, peg.y_mm)
        if abs(along_mm) > board.length_mm / 2 or abs(across_mm) > board.width_mm / 2:
            yield (
                f"pegs.at.{peg.name}: the peg is off the board, which lies between the outer pegs "
                "and squarely faces the arm. Correct its place, or pegs.board.length_mm."
            )


def _tool_takes_the_disks(rig: Rig) -> Iterator[str]:
    """Yield the tool's objections to the disks, and to the motion settings if those are valid."""
    return rig.gripper.misfits(rig.guide, getattr(rig, "motion", None))


def _hand_has_a_palm(rig: Rig) -> Iterator[str]:
    """Yield a problem if the palm would begin beyond its own end, where the tool is mounted."""
    end_mm = rig.arm.hand_mm - rig.gripper.throat_mm
    if rig.arm.palm_from_mm and rig.arm.palm_from_mm >= end_mm:
        yield (
            f"arm.palm_from_mm: the palm must begin before its end, which is {end_mm:g} mm from "
            f"the wrist. Give less than {end_mm:g}."
        )


def _tool_can_rest(rig: Rig) -> Iterator[str]:
    """Yield the tool's objections to the resting place."""
    return rig.gripper.rest_misfits(rig.rest, rig.arm.hand_height_mm)


def _grip_is_on_the_pads(rig: Rig) -> Iterator[str]:
    """Yield a problem if a disk would be held further back than the pads reach."""
    if rig.motion.grip_depth_mm and rig.motion.grip_depth_mm >= rig.gripper.leeway_mm:
        yield (
            f"motion.grip_depth_mm: {rig.motion.grip_depth_mm:g} mm is behind the pads. Make it "
            f"less than {rig.gripper.leeway_mm:g}, or leave it out."
        )


def _reach(rig: Rig, key: str, what: str, spot: Spot, top_mm: float) -> Iterator[str]:
    """Yield a problem if the level hand cannot go from a spot straight up to `top_mm`.

    The message names the rig file's `key`, calls the place `what`, and says what is within reach.
    """
    gap_mm = min(rig.disks.diameters_mm[0], rig.gripper.opening_mm)
    heights_mm = np.linspace(spot.height_mm, max(top_mm, spot.height_mm), 9)
    column = [spot._replace(height_mm=height_mm) for height_mm in heights_mm]
    margins = joint_margins_deg(rig, inverse(rig, column, gap_mm)).min(axis=0)
    if margins[0] < 0:
        low, high = rig.servos["base"].encoding.range_deg
        low = max(rig.joints["base"].min_deg, low)
        high = min(rig.joints["base"].max_deg, high)
        places = _decimals(spot.angle_deg, (low, high), 1)
        yield (
            f"{key}: {what} at {spot.angle_deg:.{places}f} degrees is out of reach; the base turns "
            f"from {round(low, places):.12g} to {round(high, places):.12g}. Move it further in."
        )
    if margins[1:].min() < 0:
        reach = reach_mm(rig, heights_mm, gap_mm)
        remedy = _where_it_reaches(rig, heights_mm, gap_mm)
        places = _decimals(spot.radius_mm, reach or (), 0)
        yield (
            f"{key}: {what} at {spot.radius_mm:.{places}f} mm is out of reach{_limit(rig, margins)}"
            f"; {remedy}. Move it, or have "
            "`hanoi-robot design` find a layout (with --keep-puzzle for a puzzle that you own)."
        )


def _limit(rig: Rig, margins_deg: Floats) -> str:
    """Return a clause that says which joint is furthest past its limit, and by how much.

    It is empty if the links cannot span the distance at all.
    """
    worst = 1 + int(margins_deg[1:].argmin())
    by_deg = max(-margins_deg[worst], 0.1)
    return (
        f", by {by_deg:.1f} degrees of the {rig.arm.joint_names[worst]}"
        if np.isfinite(by_deg)
        else ""
    )


def _where_it_reaches(rig: Rig, heights_mm: Floats, gap_mm: float) -> str:
    """Return a clause that gives the radii at which the hand covers these heights.

    If there are none, it says how much higher or lower the hand does have room.
    """
    span = f"heights of {heights_mm[0]:.0f} to {heights_mm[-1]:.0f} mm"
    for by_mm in sorted(range(-5 * int(heights_mm[0] / 5), 305, 5), key=abs):
        reach = reach_mm(rig, heights_mm + by_mm, gap_mm)
        if reach and (not by_mm or reach[1] - reach[0] >= ROOMY_MM):
            moved = f"{abs(by_mm)} mm {'higher' if by_mm > 0 else 'lower'}"
            where = moved if by_mm else f"at {span}"
            return f"{where} a level hand reaches {reach[0]:.0f} to {reach[1]:.0f} mm"
    return f"a level hand cannot cover {span} anywhere, so the pegs must be shorter"


def _decimals(value: float, limits: tuple[float, ...], least: int) -> int:
    """Return how many decimals it takes to show that a value is not one of its limits."""
    enough = (n for n in range(least, 9) if all(round(value, n) != round(x, n) for x in limits))
    return next(enough, least)


def _arm_reaches_everything(rig: Rig) -> Iterator[str]:
    """Yield a problem for each peg, and for the resting place, that the hand cannot work at."""
    _, top_mm = working_heights_mm(rig)
    for peg in stations(rig).values():
        lowest = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + rig.lowest_grip_mm)
        lowest = lowest.moved(out_mm=rig.motion.grip_depth_mm)
        yield from _reach(rig, f"pegs.at.{peg.name}", f"peg {peg.name}", lowest, top_mm)
    yield from _reach(rig, "rest", "the resting place", rest_spot(rig), top_mm)


_CHECKS: tuple[tuple[Callable[[Rig], Iterator[str]], str], ...] = (
    (_disks_fit_pegs, "disks pegs"),
    (_pegs_stand_on_the_board, "pegs"),
    (_tool_takes_the_disks, "disks gripper pegs"),
    (_hand_has_a_palm, "arm gripper"),
    (_tool_can_rest, "arm gripper rest"),
    (_grip_is_on_the_pads, "gripper motion"),
    (_arm_reaches_everything, "arm joints servos gripper rest disks pegs motion"),
)
"""Each check, with the tables that must be valid for it to run."""
