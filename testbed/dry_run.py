"""Plays planned moves straight into a simulator, with no controller in between."""

from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import plan_sequence
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.check.cues import plan_cues, play_cues


def tower(rig, disks=None, peg=0):
    """Return a tower on the rig's peg of this index, by default of all its disks."""
    return Arrangement.tower(disks or rig.disks.count, rig.pegs.names[peg], rig.pegs.names)


def random_arrangement(rig, chance):
    """Return the rig's disks, each on a peg that the random generator `chance` draws."""
    stacks = {peg: [] for peg in rig.pegs.names}
    for disk in range(rig.disks.count, 0, -1):
        stacks[chance.choice(rig.pegs.names)].append(disk)
    return Arrangement.from_dict(stacks)


def plans(motion, start, goal=None):
    """Yield the plan of each move of the shortest solution, with the arrangement after it."""
    return plan_sequence(motion, start, solve(start, goal))


def solve_frames(motion, start, goal=None):
    """Return every frame of a solve, from rest pose to rest pose."""
    frames = [motion.frame(motion.rest)]
    stance = motion.rest
    arrangement = start
    for plan, after in plans(motion, start, goal):
        frames += plan.reach.frames + plan.handling
        stance = plan.end
        arrangement = after
    return frames + list(motion.park(stance, arrangement).frames)


def dry_run(rig, start, goal=None, *, simulator=None, motion=None, step_us=1.0):
    """Solve as `rig` believes, and compare the simulated world with that belief after each move.

    `step_us` coarsens the pulses, as a PCA9685 does.
    """

    def coarse(cue):
        rows = [tuple(round(round(us / step_us) * step_us) for us in row) for row in cue.commands]
        return cue._replace(commands=rows)

    cues = plan_cues(motion or Choreographer(rig), start, solve(start, goal))
    if step_us != 1:
        cues = map(coarse, cues)
    return play_cues(rig, cues, simulator or Twin(rig, start))
