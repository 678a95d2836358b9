"""Chooses the stops that say most about the hand's aim at the pegs, for one rig and one camera."""

from collections.abc import Sequence

import numpy as np

from hanoi_robot.drift.bound import Bound
from hanoi_robot.drift.candidates import Candidates, candidates_in_view, crossing_mm
from hanoi_robot.drift.effects import AtThePegs, Give
from hanoi_robot.drift.legs import Legs
from hanoi_robot.drift.model import DOT_SIGMA_PX, DotCamera
from hanoi_robot.drift.record import Tour
from hanoi_robot.drift.sight import dots_shown
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.dots import on_the_hand_mm
from hanoi_robot.rig.kinematics import (
    driven_deg,
)
from hanoi_robot.rig.pose import Floats

FIRST_STOPS = 3
MORE_STOPS = 4
LEAST_MORE_STOPS = 2
MOST_CORRECTING_S = 26.0
"""A check with a correction is planned to take no longer than this, at full speed."""
LOOK_S = 0.6
"""About how long the arm stands at a stop."""
BOUND_SHARES = (1.0, 0.8, 0.6, 0.4, 0.2)
"""An arm that cannot stay clear at the usual bound gets the first of these shares that it can."""
CORRECTED_SHARE = 0.4
"""The later stops come after a rough correction. So they are clear only within this share of the
bound, and can be nearly as low as the disks."""
VIEW_SHARES = (0.92, 0.75, 0.4)
"""How often each first stop must stay in view at the bound, compared with the best candidates."""
# What the choice assumes, as standard deviations.
ZERO_SIGMA_DEG = 2.0
SAG_SIGMA_PERCENT = 30.0
PUZZLE_SIGMA_MM = 2.0
"""Only stops on both sides tell a slip of the base from a puzzle that was pushed aside."""
SCATTER_DEG = 0.07
SLIGHT_SHARE = 0.15
"""A slight drift is this share of those."""
PUZZLE_WEIGHT = 3.0
"""How much the doubt about the puzzle's place counts, beside that about the hand's."""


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
        over_mm = crossing_mm(camera.rig, bound)
        if over_mm is None:
            continue
        # Higher stops add variety, but fewer radii reach that high.
        pools = [candidates_in_view(camera, bound, over_mm, levels) for levels in (0, 2)]
        for pose in blind_poses:
            pools = [pool.away_from(camera.rig, pose) for pool in pools]
        tours = list(filter(None, (_best_tour(camera, bound, over_mm, pool) for pool in pools)))
        if tours:
            tour, _ = min(tours, key=lambda each: each[1])
            return tour
        reason = (
            "The camera would not see the dots on the hand, above and beside the puzzle. Put it "
            "in front of the pegs, where `hanoi-robot parts` shows, and teach it again."
        )
    raise InputError(reason)


def _best_tour(
    camera: DotCamera, bound: Bound, over_mm: float, candidates: Candidates
) -> tuple[Tour, float] | None:
    """Return a tour and the variance that it leaves at the pegs, or None if too few are clear."""
    rig = camera.rig
    candidates = candidates.only(candidates.are_clear(rig, bound.times(CORRECTED_SHARE)))
    clear_at_the_bound = candidates.are_clear(rig, bound)
    if np.count_nonzero(clear_at_the_bound) < FIRST_STOPS:
        return None
    in_view = dots_shown(camera, bound.extremes(rig, candidates.poses)).mean(axis=(0, 2))
    in_view[~clear_at_the_bound] = -1.0  # It cannot be a first stop.
    picked, variance = _most_telling(camera, candidates, in_view)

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
    return tour, variance


def _most_telling(
    camera: DotCamera, candidates: Candidates, in_view: Floats
) -> tuple[list[int], float]:
    """Pick stops one by one, each the one that most lowers the variance of the aim at the pegs.

    Return their indices, and that variance. The first are seen before any correction, so they are
    picked among those that are most often `in_view` at the bound.
    """
    rig = camera.rig
    joints = len(rig.arm.joint_names)
    sigmas = [ZERO_SIGMA_DEG] * joints + [SAG_SIGMA_PERCENT] * joints + [PUZZLE_SIGMA_MM] * 2
    prior = np.diag(np.power(sigmas, -2.0))
    information = _information(camera, candidates)
    effects = _effects_at_the_pegs(rig)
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
    return picked, float(variances.min())


def _effects_at_the_pegs(rig: Rig) -> Floats:
    """Return the matrix from the zeros, the sags and the puzzle's place to the errors that matter.

    Those are the hand's at each peg, on its way up and down, and the puzzle's own.
    """
    pegs = AtThePegs(rig)
    gives = [Give.of(rig, pegs.poses, direction) for direction in (-1.0, 1.0)]
    by_joints = np.vstack([pegs.mm_per_deg() @ _turns_by_drift(give) for give in gives])
    of_the_hand = np.pad(by_joints.reshape(-1, by_joints.shape[-1]), ((0, 0), (0, 2)))
    of_the_puzzle = PUZZLE_WEIGHT * np.eye(of_the_hand.shape[1])[-2:]
    return np.vstack([of_the_hand, of_the_puzzle])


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


def _information(camera: DotCamera, candidates: Candidates) -> Floats:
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
