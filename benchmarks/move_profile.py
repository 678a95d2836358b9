"""Where the time of a move goes, and the bounds for the same layout.

python -m benchmarks.move_profile RIG [RIG ...]

Each rig is a name or a file. Its servos must not report, since waits for those are not planned.
"""

import argparse
from statistics import fmean

from benchmarks.travel import peg_bound_s, swing_bound_s, tower_plans
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.motion import Choreographer, paths
from hanoi_robot.rig import load_rig


def profile_s(motion, plan):
    """Return the seconds that one move spends on each of its parts, and then its bounds."""
    routes = plan.reach.route, plan.carry.route
    times_s = [route.timing.times_s for route in routes]
    travel_s = sum(times[-1] for times in times_s)
    lift_s = sum(times[paths.STEPS] for times in times_s)
    descent_s = sum(times[-1] - times[-1 - paths.STEPS] for times in times_s)

    # The release follows the carry's last motion: first a wait, and then the tool's stroke.
    stopped = [frame.at_rest for frame in plan.carry.frames].index(True)
    held = plan.carry.frames[stopped]
    release = plan.carry.frames[stopped + 1 :]
    waiting = sum((frame.pose, frame.power) == (held.pose, held.power) for frame in release)
    settling_s = waiting * FRAME_S
    tool_s = (len(plan.grip.frames) + len(release) - waiting) * FRAME_S
    total_s = (len(plan.reach.frames) + len(plan.handling)) * FRAME_S
    return {
        "Lifts, before each swing": lift_s,
        "Swings": travel_s - lift_s - descent_s,
        "Descents, after each swing": descent_s,
        "Gripping and letting go": tool_s,
        "Settling before the release": settling_s,
        "Rounding to frames": total_s - travel_s - tool_s - settling_s,
        "The whole move": total_s,
        "Travel alone": travel_s,
        "The peg bound on that travel": sum(peg_bound_s(motion, route) for route in routes),
        "The swing bound": sum(swing_bound_s(motion, route) for route in routes),
    }


def mean_profile_s(rig):
    """Return the mean profile of the tower's moves, but for the first, which starts from rest."""
    motion = Choreographer(rig)
    profiles = [profile_s(motion, plan) for plan in tower_plans(motion)[1:]]
    return {part: fmean(profile[part] for profile in profiles) for part in profiles[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rigs", nargs="+")
    options = parser.parse_args()
    columns = [mean_profile_s(load_rig(rig)) for rig in options.rigs]
    print(f"| Seconds | {' | '.join(options.rigs)} |\n" + "|---" * (len(columns) + 1) + "|")
    for part in columns[0]:
        print(f"| {part} | {' | '.join(f'{column[part]:.2f}' for column in columns)} |")


if __name__ == "__main__":
    main()
