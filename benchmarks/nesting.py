"""Move nesting disks to and fro in physics on a calibrated crane, and see how far they stray.

python -m benchmarks.nesting [--moves N] [--seed N]
"""

import argparse
import math
from itertools import count, islice

from benchmarks.calibration import FIRST_SEED, calibrated
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import solve
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.workshop.check.cues import plan_cues, play_cues
from testbed.dry_run import tower


def round_the_pegs(rig):
    """Yield the moves that take the tower from each peg to the next, without end."""
    for turn in count():
        yield from solve(*(tower(rig, peg=n % len(rig.pegs.names)) for n in (turn, turn + 1)))


def worst_stray_mm(believed, true_rig, moves):
    """Return any fault, and how far off its axis any disk lay once a move was over."""
    world, pegs, strays_mm = Physics(true_rig, tower(true_rig)), stations(true_rig), [0.0]

    def measured(cues):
        for cue in cues:
            yield cue
            now = world.world()
            for name, stack in now.stacks.items():
                axis = pegs[name].x_mm, pegs[name].y_mm
                strays_mm.extend(math.dist(now.disks[disk - 1][:2], axis) for disk in stack)

    job = tower(believed), islice(round_the_pegs(believed), moves)
    outcome = play_cues(believed, measured(plan_cues(Choreographer(believed), *job)), world)
    return outcome.fault, max(strays_mm)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    options, rig = parser.parse_args(), load_rig("crane")
    true_rig = with_uncalibrated_errors(rig, options.seed)
    believed = calibrated(rig, true_rig, options.seed)
    fault, stray_mm = worst_stray_mm(believed, true_rig, options.moves)
    print(f"{fault or 'No fault'} in {options.moves} moves; the worst stray is {stray_mm:.2f} mm.")


if __name__ == "__main__":
    main()
