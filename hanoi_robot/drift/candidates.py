"""Finds the poses that an arm could show to its camera, and how high it must cross the pegs."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.bound import Bound, is_clear, puzzle_prisms, room_mm
from hanoi_robot.drift.effects import Give, spots_of
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.drift.record import CameraStop
from hanoi_robot.drift.sight import shows_well
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import (
    driven_deg,
    forward,
    inverse,
    joint_margins_deg,
    rest_pose,
    rest_spot,
)
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.solids import working_heights_mm

HEIGHT_STEP_MM = 4.0
"""The height of the crossing is found to within this."""
SPARE_DEG = 2.0
"""The margin that the way to a stop leaves in each joint's range."""
RADIUS_SHARES = (0.7, 0.8, 0.9, 1.0, 1.06, 1.12)
"""The radii that are tried, as shares of the resting place's."""
ANGLES_DEG = np.arange(-60.0, 61.0, 5.0)
LEVELS_IN_A_SPAN = 20
"""Heights are tried in steps of the arm's length divided by this."""
RUN_UP_DEG = 1.0
"""How far each joint creeps, beyond what takes up its play and its friction."""
NEAR_DEG = 7.5
NEAR_LEVELS = 2.5
"""A stop within this turn of the base, and this many steps of height, is seen much as another."""


class Candidates(NamedTuple):
    """Possible stops. Each array has a row for each."""

    starts: Floats
    poses: Floats

    def only(self, wanted: np.ndarray) -> "Candidates":
        """Return the candidates that an array of booleans picks."""
        return Candidates(self.starts[wanted], self.poses[wanted])

    def are_clear(self, rig: Rig, bound: Bound) -> np.ndarray:
        """Say for each candidate whether both ends of its creep are clear within a bound."""
        return np.asarray(is_clear(rig, self.starts, bound) & is_clear(rig, self.poses, bound))

    def away_from(self, rig: Rig, pose: Pose) -> "Candidates":
        """Return the candidates at which the camera does not see the hand much as in a pose."""
        apart = np.abs(spots_of(rig, self.poses) - spots_of(rig, np.array([pose])))
        turns_deg, _, rises_mm = apart.T
        step_mm = rig.arm.span_mm / LEVELS_IN_A_SPAN
        return self.only((turns_deg >= NEAR_DEG) | (rises_mm >= NEAR_LEVELS * step_mm))

    def stop(self, index: int) -> CameraStop:
        """Return one candidate as a stop."""
        return CameraStop(start=self.starts[index].tolist(), pose=self.poses[index].tolist())


def crossing_mm(rig: Rig, bound: Bound) -> float | None:
    """Return the least height at which the hand clears the puzzle within a bound.

    Return None if it cannot rise that high from its resting place, or not without a touch.
    """
    rest = rest_spot(rig)
    _, top_mm = working_heights_mm(rig)
    heights_mm = np.arange(rest.height_mm, top_mm + rig.arm.span_mm / 2, HEIGHT_STEP_MM)
    rising = _poses(rig, np.array([rest.angle_deg]), np.array([rest.radius_mm]), heights_mm)[0, 0]
    angles_deg = np.array([Spot.at(*place.xy_mm, 0.0).angle_deg for place in rig.pegs.at.values()])
    rising = rising[np.logical_and.accumulate(_in_range(rig, rising, 0.0))]

    def crosses_clear(level: int) -> bool:
        """Say whether the hand is clear at one level, over its resting place and over each peg."""
        poses = np.tile(rising[level], (len(angles_deg) + 1, 1))
        columns(poses).base_deg[1:] = angles_deg
        return bool(is_clear(rig, poses, bound).all())

    level = bisect_left(range(len(rising)), True, key=crosses_clear)
    if (
        level == len(rising)
        or room_mm(rig, rising[: level + 1], puzzle_prisms(rig), bound).min() < 0
    ):
        return None
    return float(heights_mm[level])


def candidates_in_view(
    camera: DotCamera, bound: Bound, over_mm: float, levels_above: int
) -> Candidates:
    """Return the stops that the camera sees, and that the hand can come down to from the crossing.

    They go up to `levels_above` steps of height above the crossing.
    """
    rig = camera.rig
    step_mm = rig.arm.span_mm / LEVELS_IN_A_SPAN
    lowest_mm, _ = working_heights_mm(rig)
    ceiling_mm = over_mm + levels_above * step_mm
    heights_mm = np.arange(ceiling_mm, lowest_mm, -step_mm)
    radii_mm = rest_spot(rig).radius_mm * np.array(RADIUS_SHARES)
    poses = _poses(rig, ANGLES_DEG, radii_mm, heights_mm)
    poses = poses[_in_range(rig, poses, SPARE_DEG)]
    candidates = Candidates(np.vstack(_run_ups(rig, poses)), np.vstack([poses, poses]))
    candidates = candidates.only(forward(rig, candidates.starts)[:, -1, 2] <= ceiling_mm)
    if levels_above and not _is_open_up_to(rig, np.array([rest_pose(rig)]), ceiling_mm, 0.0):
        return candidates.only(np.zeros(len(candidates.poses), bool))
    for ends in range(2):
        # The hand crosses as high as the higher of two places.
        candidates = candidates.only(_is_open_up_to(rig, candidates[ends], ceiling_mm, SPARE_DEG))
        # A correction must find room in each servo's range.
        margins_deg = joint_margins_deg(rig, candidates[ends]).min(axis=1)
        candidates = candidates.only(margins_deg > bound.zero_deg + SPARE_DEG)
    return candidates.only(shows_well(camera, candidates.poses))


def _poses(rig: Rig, angles_deg: Floats, radii_mm: Floats, heights_mm: Floats) -> Floats:
    """Return the level pose for every angle, radius and height, in an array with those axes."""
    spots = np.stack(np.meshgrid(angles_deg, radii_mm, heights_mm, indexing="ij"), axis=-1)
    return inverse(rig, spots, rig.rest.grip_mm)


def _in_range(rig: Rig, poses: Floats, spare_deg: float) -> np.ndarray:
    """Say for each pose whether every joint but the base has this margin in its range."""
    return np.asarray(joint_margins_deg(rig, poses)[..., 1:].min(axis=-1) > spare_deg)


def _is_open_up_to(rig: Rig, poses: Floats, height_mm: float, spare_deg: float) -> np.ndarray:
    """Say for each of a row of poses whether the hand can rise straight from it to a height."""
    spots = spots_of(rig, poses)
    tops = np.column_stack([spots[:, :2], np.full(len(spots), height_mm + HEIGHT_STEP_MM)])
    on_the_way = inverse(rig, np.linspace(spots, tops, 5)[1:], rig.rest.grip_mm)
    return np.asarray(_in_range(rig, on_the_way, spare_deg).all(axis=0))


def _run_ups(rig: Rig, poses: Floats) -> tuple[Floats, Floats]:
    """Return the nearest level poses, below and above each, from which every joint must turn.

    The base always comes from the same side.
    """
    friction_deg = Give.of(rig, poses, directions=1.0).friction_deg
    needed_deg = RUN_UP_DEG + friction_deg
    needed_deg[:, 0] += friction_deg[:, 0] + rig.servos["base"].play_deg
    spots = spots_of(rig, poses)
    bearings = np.radians(np.arange(15, 180, 15))
    ways = np.column_stack([0 * bearings, np.cos(bearings), np.sin(bearings)])
    nudge_mm = 0.1
    nudged = inverse(rig, spots + nudge_mm * ways[:, None], rig.rest.grip_mm)
    deg_per_mm = np.abs(driven_deg(rig, nudged) - driven_deg(rig, poses)) / nudge_mm
    lengths_mm = (needed_deg / np.maximum(deg_per_mm, 1e-9))[..., 1:].max(axis=-1)
    shortest = np.nan_to_num(lengths_mm, nan=np.inf).argmin(axis=0)
    run_ups = ways[shortest] * lengths_mm[shortest, np.arange(len(poses)), None]
    spots[:, 0] -= needed_deg[:, 0]
    below, above = inverse(rig, [spots - run_ups, spots + run_ups], rig.rest.grip_mm)
    return below, above
