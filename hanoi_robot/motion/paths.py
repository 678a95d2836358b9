"""The shapes that the hand follows: a straight line, and arches with upright legs.

Spots here are those of the neutral grip centre, so a path does not depend on the tool's opening.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hanoi_robot.motion.corners import Hurdle, Leap, Sprint, quickest_leap
from hanoi_robot.motion.frames import joint_margin
from hanoi_robot.motion.timing import Limits, Path, Timing, quickest
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import inverse, joint_margins_deg
from hanoi_robot.rig.pose import Floats, Pose, Spot

STEPS = 24
"""Grid steps in each smooth piece of a path."""
THROWS = (1.0, 0.7, 0.4, 0.15, 0.02)
"""The shares of the highest arch that are tried, until one is within the joints' ranges."""
ARCH_MARGIN_DEG = 2.0
LEAST_LEG_MM_S = 1.0
"""A leg that begins at the very apex of a cut arch is given this slope."""
SHORTEST_PIECE_S = 1e-4
"""Two jumps in a cut arch's bend that are nearer together than this count as one."""


class Route(NamedTuple):
    """A timed path, from rest to rest."""

    timing: Timing
    descends_at_s: float = 0.0
    """When the hand enters the axis on which it ends, and the tool may close."""


def route(limits: Limits, start: Spot, end: Spot, hurdles: tuple[Hurdle, ...], what: str) -> Route:
    """Return the quickest way between two spots that clears every hurdle.

    Some hurdle must be above both spots, and one must stand at each end. `what` names the way in
    the InputError for a path that leaves a joint's range.
    """
    upright = on_one_axis(start, end)
    if upright:
        path = line(limits.rig, start, end)
    elif len(hurdles) == 1:
        path = arch(limits, start, end, hurdles[0].height_mm)
    else:
        path = cut_arch(limits, start, end, hurdles)
    joint_margin(limits.rig, path.poses(path.grid), what)
    timing = quickest(path, limits)
    return Route(timing, 0.0 if upright else float(timing.times_s[-1 - STEPS]))


def on_one_axis(start: Spot, end: Spot) -> bool:
    """Say whether one spot is straight above the other."""
    return bool(np.allclose(start[:2], end[:2], rtol=0, atol=1e-6))


def direct(limits: Limits, start: Pose, end: Pose, what: str) -> Route:
    """Return the timed way between two nearby poses, in a straight line in joint space."""
    path = Path(_grid(0.0, 0.5, 1.0), lambda u: _between(start, end, u))
    joint_margin(limits.rig, path.poses(path.grid), what)
    return Route(quickest(path, limits))


def line(rig: Rig, start: Spot, end: Spot) -> Path:
    """Return the path of a level hand that goes straight from one spot to another."""
    return Path(_grid(0.0, 0.5, 1.0), lambda u: _poses(rig, _between(start, end, u)))


def arch(limits: Limits, start: Spot, end: Spot, clear_mm: float) -> Path:
    """Return one path that keeps to the two upright axes below `clear_mm`.

    The hand passes that height at speed, as a ball is thrown: it slows, turns over and comes
    down again while the base swings. The throw is flattened if it would leave the joints' range.
    """
    top = start._replace(height_mm=clear_mm)
    swing_s, ramp = _swing(limits, top, end._replace(height_mm=clear_mm))
    speed, accel = _limits_along(limits, top, top.moved(up_mm=1))

    def passing_mm_s(foot: Spot) -> float:
        """Return the upright speed at `clear_mm`, on the leg that stands on a spot."""
        return min(speed, math.sqrt(2 * accel * (clear_mm - foot.height_mm)), accel * swing_s / 2)

    for throw in THROWS:
        up_mm = throw * passing_mm_s(start) * swing_s
        down_mm = throw * passing_mm_s(end) * swing_s
        path = _arch(limits.rig, start, end, clear_mm, up_mm, down_mm, ramp)
        if _swings_within_range(limits.rig, path):
            break
    return path


def cut_arch(limits: Limits, start: Spot, end: Spot, hurdles: tuple[Hurdle, ...]) -> Path:
    """Return an arch whose upright legs are only as long as the hurdles beside them require."""
    top = start._replace(height_mm=max(hurdles).height_mm)
    swing = Sprint(1.0, *_limits_along(limits, top, end._replace(height_mm=top.height_mm)))
    upright = _limits_along(limits, top, top.moved(up_mm=1))
    for throw in THROWS:
        leap = quickest_leap(start.height_mm, end.height_mm, hurdles, swing, upright, throw)
        path = _cut_arch(limits.rig, start, end, leap, swing)
        if _swings_within_range(limits.rig, path):
            break
    return path


def _swings_within_range(rig: Rig, arch: Path) -> bool:
    """Say whether every joint keeps a margin between an arch's two legs."""
    return bool(joint_margins_deg(rig, arch.poses(arch.grid[STEPS:-STEPS])).min() > ARCH_MARGIN_DEG)


def _cut_arch(rig: Rig, start: Spot, end: Spot, leap: Leap, swing: Sprint) -> Path:
    """Return a leap as a path. During the swing, its parameter is the leap's own time."""
    leaves_s = leap.leaves_s
    arrives_s = leaves_s + float(swing.duration_s)

    # On the legs the height is linear in the parameter, since timing needs a slope at both ends.
    ends_s = np.array([leaves_s, arrives_s])
    leaves_mm, arrives_mm = leap.height_mm(ends_s)
    slopes = (leap.height_mm(ends_s + 1e-6) - leap.height_mm(ends_s - 1e-6)) / 2e-6
    up_mm_s, down_mm_s = np.maximum(np.abs(slopes), LEAST_LEG_MM_S)

    def poses(u: Floats) -> Floats:
        """Return the poses at some values of the parameter."""
        spots = _between(start, end, swing.distance(u - leaves_s))
        spots[:, 2] = leap.height_mm(np.clip(u, leaves_s, arrives_s))
        spots[:, 2] -= up_mm_s * np.maximum(leaves_s - u, 0)
        spots[:, 2] -= down_mm_s * np.maximum(u - arrives_s, 0)
        return _poses(rig, spots)

    knots = [leaves_s]
    ramp_s = float(swing.ramp_s)
    for knot in sorted([leaves_s + ramp_s, arrives_s - ramp_s, *leap.knots_s]):
        if knots[-1] + SHORTEST_PIECE_S < knot < arrives_s - SHORTEST_PIECE_S:
            knots.append(float(knot))
    step_s = float(swing.duration_s) / (2 * STEPS)
    pieces = [
        np.linspace(low, high, math.ceil((high - low) / step_s), endpoint=False)
        for low, high in pairwise([*knots, arrives_s])
    ]
    rise = _grid(leaves_s - (leaves_mm - start.height_mm) / up_mm_s, leaves_s)
    descent = _grid(arrives_s, arrives_s + (arrives_mm - end.height_mm) / down_mm_s)
    return Path(np.concatenate([rise[:-1], *pieces, descent]), poses)


def _arch(
    rig: Rig, start: Spot, end: Spot, clear_mm: float, up_mm: float, down_mm: float, ramp: float
) -> Path:
    """Return an arch from one spot to another, as a path with a parameter u.

    The hand rises to `clear_mm` while u < 0, swings across from 0 to 1, and then descends. `up_mm`
    and `down_mm` are its upright travel for a unit of u on the two legs. `ramp` is the share of
    the swing that is spent speeding up, and again slowing down.
    """

    def poses(u: Floats) -> Floats:
        """Return the poses at some values of the parameter."""
        w = np.clip(u, 0, 1)
        # A cubic over the swing joins the two straight legs without a corner.
        height_mm = clear_mm + w * (1 - w) * (up_mm * (1 - w) + down_mm * w)
        height_mm += up_mm * np.minimum(u, 0) - down_mm * np.maximum(u - 1, 0)
        speeding = np.minimum(w, ramp)
        slowing = np.maximum(w - 1 + ramp, 0)
        across = (w - speeding + (speeding**2 - slowing**2) / (2 * ramp)) / (1 - ramp)
        spots = _between(start, end, across)
        spots[:, 2] = height_mm
        return _poses(rig, spots)

    before = (clear_mm - start.height_mm) / up_mm
    after = (clear_mm - end.height_mm) / down_mm
    cruise = (ramp, 1 - ramp) if ramp < 0.5 else (ramp,)
    return Path(_grid(-before, 0.0, *cruise, 1.0, 1 + after), poses)


def _swing(limits: Limits, start: Spot, end: Spot) -> tuple[float, float]:
    """Return roughly how long a level swing takes, and the share of that spent speeding up."""
    speed, accel = _limits_along(limits, start, end)
    if speed * speed > 0.96 * accel:  # It would hardly reach its top speed, so it does not cruise.
        return 2 / math.sqrt(accel), 0.5
    duration_s = 1 / speed + speed / accel
    return duration_s, speed / accel / duration_s


def _limits_along(limits: Limits, start: Spot, end: Spot) -> tuple[float, float]:
    """Return the top speed and acceleration that the joints allow from one spot to another.

    The unit of length is the distance between the two spots.
    """
    angles = limits.angles(_poses(limits.rig, np.array([start, end])))
    change = np.maximum(np.nan_to_num(np.abs(angles[1] - angles[0]), nan=1.0), 1e-9)
    return float((limits.speed_deg_s / change).min()), float((limits.accel_deg_s2 / change).min())


def _between(start: Spot | Pose, end: Spot | Pose, shares: Floats) -> Floats:
    """Return a row for each share of the way from `start` to `end`, interpolated linearly."""
    rows: Floats = np.array(start) + shares[:, None] * np.subtract(end, start)
    return rows


def _poses(rig: Rig, spots: Floats) -> Floats:
    """Return the poses that put the level hand on some spots, with the tool at its neutral gap."""
    return inverse(rig, spots, rig.gripper.neutral_mm)


def _grid(*knots: float) -> Floats:
    """Return values of a path's parameter, with `STEPS` even steps from each knot to the next."""
    pieces = [np.linspace(low, high, STEPS, endpoint=False) for low, high in pairwise(knots)]
    return np.append(np.concatenate(pieces), knots[-1])
