"""How near our motion comes to what the limits allow: the peg bound, and toppra's timing."""

from dataclasses import replace

import numpy as np

from hanoi_robot.motion import paths
from hanoi_robot.motion.timing import quickest
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.pose import Spot
from testbed.dry_run import plans, tower


def tower_plans(motion):
    return [plan for plan, _ in plans(motion, tower(motion.rig))]


def travels(moves):
    """Every carry, and every reach but the first, which comes from the resting place."""
    return [stretch.route for plan in moves for stretch in (plan.reach, plan.carry)][1:]


def peg_bound_s(motion, route):
    """A flat-out rise, a rest-to-rest swing and a flat-out descent, as if each were free of the
    others. No path that keeps to the pegs' axes below the same heights can be quicker."""
    start, top, over_the_end, end = _corners(motion, route)
    rise = paths.line(motion.rig, start, top)
    descent_backwards = paths.line(motion.rig, end, over_the_end)
    # Played backwards the descent is a lift, which must not count against the servos' strength.
    unloaded = replace(motion.limits, rig=before_friction(motion.rig))
    legs = [
        quickest(rise, motion.limits, stop_at_end=False),
        quickest(descent_backwards, unloaded, stop_at_end=False),
    ]
    return sum(leg.duration_s for leg in legs) + swing_bound_s(motion, route)


def swing_bound_s(motion, route):
    """A level swing from rest to rest, as if nothing had to be lifted at all."""
    _, top, over_the_end, _ = _corners(motion, route)
    swing = paths.line(motion.rig, top, over_the_end._replace(height_mm=top.height_mm))
    return quickest(swing, motion.limits).duration_s


def _corners(motion, route):
    """Return where an arch starts, where its swing begins and ends, and where it stops."""
    path = route.timing.path
    poses = path.poses(path.grid[[0, paths.STEPS, -1 - paths.STEPS, -1]])
    return [Spot.at(*point) for point in forward(motion.rig, poses)[:, -1]]


def toppra_s(motion, route, grid_points=600):
    """Toppra's duration for the same path and limits."""
    import toppra

    path, limits = route.timing.path, motion.limits
    knots = np.linspace(path.grid[0], path.grid[-1], 2 * grid_points)
    curve = toppra.SplineInterpolator(knots - knots[0], limits.angles(path.poses(knots)))
    constraints = [
        toppra.constraint.JointVelocityConstraint(limits.speed_deg_s),
        toppra.constraint.JointAccelerationConstraint(limits.accel_deg_s2),
    ]
    grid = np.linspace(0, knots[-1] - knots[0], grid_points)
    solver = toppra.algorithm.TOPPRA(
        constraints, curve, gridpoints=grid, parametrizer="ParametrizeConstAccel"
    )
    return solver.compute_trajectory(0, 0).duration
