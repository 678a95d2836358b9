"""Chooses the stops that say most about the hand's aim at the pegs, for one rig and one camera."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.bound import Bound, is_clear, puzzle_prisms, room_mm
from hanoi_robot.drift.effects import AtThePegs, Give, spots_of
from hanoi_robot.drift.legs import Legs
from hanoi_robot.drift.model import DOT_SIGMA_PX, DotCamera
from hanoi_robot.drift.record import CameraStop, Tour
from hanoi_robot.drift.sight import dots_shown, shows_well
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.dots import on_the_hand_mm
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

FIRST_STOPS = 3
MORE_STOPS = 4
LEAST_MORE_STOPS = 2
MOST_CORRECTING_S = 26.0
LOOK_S = 0.6
"""About how long the arm stands at a stop."""
BOUND_SHARES = (1.0, 0.8, 0.6, 0.4, 0.2)
"""An arm that cannot stay clear at the usual bound gets the first of these shares that it can."""
HEIGHT_STEP_MM = 4.0
"""The height of the crossing is found to within this."""
CORRECTED_SHARE = 0.4
"""The later stops come after a rough correction. So they are clear only within this share of the
bound, and can be nearly as low as the disks."""
SPARE_DEG = 2.0
"""The margin that the way to a stop leaves in each joint's range."""
RADIUS_SHARES = (0.7, 0.8, 0.9, 1.0, 1.06, 1.12)
"""The radii that are tried, as shares of the resting place's."""
ANGLES_DEG = np.arange(-60.0, 61.0, 5.0)
LEVELS_IN_A_SPAN = 20
"""Heights are tried in steps of the arm's length divided by this."""
RUN_UP_DEG = 1.0
"""How far each joint creeps, beyond what takes up its play and its friction."""
VIEW_SHARES = (0.92, 0.75, 0.4)
"""How often each first stop must stay in view at the bound, compared with the best candidates."""
NEAR_DEG = 7.5
NEAR_LEVELS = 2.5
"""A stop within this turn of the base, and this many steps of height, is seen much as another."""
# What the choice assumes, as standard deviations.
ZERO_SIGMA_DEG = 2.0
SAG_SIGMA_PERCENT = 30.0
PUZZLE_SIGMA_MM = 2.0
"""Only stops on both sides tell a slip of the base from a puzzle that was pushed aside."""
SCATTER_DEG = 0.07
SLIGHT_SHARE = 0.15
PUZZLE_WEIGHT = 3.0
"""How much the doubt about the puzzle's place counts, beside that about the hand's."""


class _Candidates(NamedTuple):
    """Possible stops. Each array has a row for each."""

    starts: Floats
    poses: Floats

    def only(self, wanted: np.ndarray) -> "_Candidates":
        """Return the candidates that an array of booleans picks."""
        return _Candidates(self.starts[wanted], self.poses[wanted])

    def are_clear(self, rig: Rig, bound: Bound) -> np.ndarray:
        """Say for each candidate whether both ends of its creep are clear within a bound."""
        return np.asarray(is_clear(rig, self.starts, bound) & is_clear(rig, self.poses, bound))

    def stop(self, index: int) -> CameraStop:
        """Return one candidate as a stop."""
        return CameraStop(start=self.starts[index].tolist(), pose=self.poses[index].tolist())


def plan_tour(camera: DotCamera, blind_poses: Sequence[Pose] = ()) -> Tour:
    """Return the stops for the camera's rig, within the widest bound at which it stays clear.

    None is near the `blind_poses`, at which the camera turned out not to see the dots.
    Raise InputError if there are too few that are both clear and in view.
    """
    reason = (
        "The arm cannot rise from its resting place and cross the pegs with room to spare for "
        "drift. Move [rest] further from the pegs, or use shorter pegs."
    )
    for bound in map(Bound().times, BOUND_SHARES):
        over_mm = _crossing_mm(camera.rig, bound)
        if over_mm is None:
            continue
        # Higher stops add variety, but fewer radii reach that high.
        pools = [_in_view(camera, bound, over_mm, levels) for levels in (0, 2)]
        for pose in blind_poses:
            pools = [pool.only(~_is_near(camera.rig, pool.poses, pose)) for pool in pools]
        tours = list(filter(None, (_best_tour(camera, bound, over_mm, pool) for pool in pools)))
        if tours:
            tour, _ = min(tours, key=lambda each: each[1])
            return tour
        reason = (
            "The camera would not see the dots on the hand, above and beside the puzzle. Put it "
            "in front of the pegs, where `hanoi-robot parts` shows, and teach it again."
        )
    raise InputError(reason)


def _is_near(rig: Rig, poses: Floats, pose: Pose) -> np.ndarray:
    """Say for each of a row of poses whether the camera sees the hand much as in another pose."""
    turns_deg, _, rises_mm = np.abs(spots_of(rig, poses) - spots_of(rig, np.array([pose]))).T
    step_mm = rig.arm.span_mm / LEVELS_IN_A_SPAN
    return np.asarray((turns_deg < NEAR_DEG) & (rises_mm < NEAR_LEVELS * step_mm))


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


def _crossing_mm(rig: Rig, bound: Bound) -> float | None:
    """Return the least height at which the hand clears the puzzle within a bound.

    Return None if it cannot rise that high from its resting place, or not without a touch.
    """
    rest = rest_spot(rig)
    _, top_mm = working_heights_mm(rig)
    heights_mm = np.arange(rest.height_mm, top_mm + rig.arm.span_mm / 2, HEIGHT_STEP_MM)
    rising = _poses(rig, np.array([rest.angle_deg]), np.array([rest.radius_mm]), heights_mm)[0, 0]
    angles_deg = np.array([Spot.at(*place.xy_mm, 0.0).angle_deg for place in rig.pegs.at.values()])
    for height_mm, pose in zip(heights_mm.tolist(), rising, strict=True):
        if not _in_range(rig, pose, 0.0) or room_mm(rig, pose[None], puzzle_prisms(rig), bound) < 0:
            return None
        over_the_pegs = np.tile(pose, (len(angles_deg), 1))
        columns(over_the_pegs).base_deg[:] = angles_deg
        if is_clear(rig, np.vstack([pose, over_the_pegs]), bound).all():
            return float(height_mm)
    return None


def _in_view(camera: DotCamera, bound: Bound, over_mm: float, levels_above: int) -> _Candidates:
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
    candidates = _Candidates(np.vstack(_run_ups(rig, poses)), np.vstack([poses, poses]))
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


def _best_tour(
    camera: DotCamera, bound: Bound, over_mm: float, candidates: _Candidates
) -> tuple[Tour, float] | None:
    """Return a tour and the variance that it leaves at the pegs, or None if too few are clear.

    Stops are picked one by one, each the one that lowers that variance most. The first are seen
    before any correction, so they are those that stay best in view.
    """
    rig = camera.rig
    candidates = candidates.only(candidates.are_clear(rig, bound.times(CORRECTED_SHARE)))
    clear_at_the_bound = candidates.are_clear(rig, bound)
    if np.count_nonzero(clear_at_the_bound) < FIRST_STOPS:
        return None
    joints = len(rig.arm.joint_names)
    sigmas = [ZERO_SIGMA_DEG] * joints + [SAG_SIGMA_PERCENT] * joints + [PUZZLE_SIGMA_MM] * 2
    prior = np.diag(np.power(sigmas, -2.0))
    information = _information(camera, candidates)
    pegs = AtThePegs(rig)
    gives = [Give.of(rig, pegs.poses, direction) for direction in (-1.0, 1.0)]
    effects = np.vstack([pegs.mm_per_deg() @ _turns_by_drift(give) for give in gives])
    effects = effects.reshape(-1, 2 * joints)
    effects = np.pad(effects, ((0, 0), (0, 2)))
    effects = np.vstack([effects, PUZZLE_WEIGHT * np.eye(len(sigmas))[-2:]])

    in_view = dots_shown(camera, bound.extremes(rig, candidates.poses)).mean(axis=(0, 2))
    in_view[~clear_at_the_bound] = -1.0
    picked: list[int] = []
    for number in range(FIRST_STOPS + MORE_STOPS):
        # The first stops are to notice a slight drift, and the others to measure a large one.
        share = SLIGHT_SHARE if number < FIRST_STOPS else 1.0
        known = prior / share**2 + information[picked].sum(axis=0)
        covariances = np.linalg.inv(known + information)
        variances = np.trace(effects @ covariances @ effects.T, axis1=1, axis2=2)
        if number < FIRST_STOPS:
            variances[in_view < VIEW_SHARES[number] * np.sort(in_view)[-FIRST_STOPS]] = np.inf
            variances[picked] = np.inf
        picked.append(int(variances.argmin()))

    def from_the_rest(index: int) -> tuple[float, float]:
        """Rank a candidate by how far the base turns to it from rest, and then by its view."""
        return abs(candidates.poses[index, 0] - rig.rest.angle_deg), -in_view[index]

    # A check that sees no dot at its very first stop must give up, so that one needs a sure view.
    first = sorted(picked[:FIRST_STOPS], key=from_the_rest)
    first.sort(key=lambda index: in_view[index] < VIEW_SHARES[0] * in_view[picked[0]])
    for count in range(MORE_STOPS, LEAST_MORE_STOPS - 1, -1):  # A slow arm gets fewer.
        more = sorted(picked[FIRST_STOPS:][:count], key=from_the_rest, reverse=True)
        tour = Tour(
            bound=bound,
            over_mm=over_mm,
            first=tuple(map(candidates.stop, first)),
            more=tuple(map(candidates.stop, more)),
        )
        if _correcting_s(rig, tour) < MOST_CORRECTING_S:
            break
    return tour, float(variances.min())


def _correcting_s(rig: Rig, tour: Tour) -> float:
    """Return about how long a check takes at full speed, with a correction and its second look."""
    motion = Choreographer(rig)
    legs = Legs(motion, tour, Arrangement.tower(1, rig.pegs.names[0], rig.pegs.names))
    visits = *tour.stops, *tour.first
    stance = motion.rest
    frames = 0
    for stop in visits:
        way = legs.to_stop(stance, stop)
        stance = way.end
        frames += len(way.frames)
    return (frames + len(legs.home(stance).frames)) * FRAME_S + len(visits) * LOOK_S


def _information(camera: DotCamera, candidates: _Candidates) -> Floats:
    """Return each candidate's Fisher information about the zeros, the sags and the puzzle."""
    rig = camera.rig
    directions = np.sign(driven_deg(rig, candidates.poses) - driven_deg(rig, candidates.starts))
    px_per_deg = camera.px_per_deg(candidates.poses)
    effects = px_per_deg @ _turns_by_drift(Give.of(rig, candidates.poses, directions))
    dots_mm = on_the_hand_mm(rig, candidates.poses, camera.dot_places_mm)
    shifted_px = camera.viewpoint.project(dots_mm + np.eye(3)[:2, None, None])
    px_per_mm = (shifted_px - camera.dots_px(candidates.poses)).reshape(2, -1, 4)
    effects = np.concatenate([effects, np.moveaxis(px_per_mm, 0, -1)], axis=2)
    noise = SCATTER_DEG**2 * px_per_deg @ px_per_deg.swapaxes(1, 2) + DOT_SIGMA_PX**2 * np.eye(4)
    return np.asarray(effects.swapaxes(1, 2) @ np.linalg.solve(noise, effects))


def _turns_by_drift(give: Give) -> Floats:
    """Return, for each pose, the matrix from the zeros and then the sags to the joints' turns."""
    each = np.eye(give.total_deg.shape[1])
    by_sag = -give.total_deg[:, :, None] / 100 * each
    return np.concatenate([np.broadcast_to(each, by_sag.shape), by_sag], axis=2)
