"""How often the twin and physics agree, on rigs whose errors run from harmless to hopeless.

python -m benchmarks.agreement [RIGS]
"""

import sys
from collections import Counter

from hanoi_robot.motion import Choreographer
from hanoi_robot.simulator.arm_errors import with_random_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import dry_run, tower
from testbed.rigs import SHIPPED, edited, pegless, shipped

HOPELESS = 8.0
"""The last rig's errors are up to this many times its stated tolerances."""


def verdicts(numbers, rigs=100, disks=4):
    """Yield the twin's and physics' fault, or None, for some of the numbered rigs."""
    flat_tips = edited(("cone_mm = 12", "cone_mm = 0"))
    layouts = [*map(shipped, SHIPPED), pegless(), flat_tips]
    motions = [Choreographer(rig) for rig in layouts]
    for number in numbers:
        motion = motions[number % len(motions)]
        rig, start = motion.rig, tower(motion.rig, disks)
        truth = with_random_errors(
            rig, rig.tolerances.times(HOPELESS * number / (rigs - 1)), number
        )
        yield [
            dry_run(rig, start, simulator=simulator(truth, start), motion=motion).fault
            for simulator in (Twin, Physics)
        ]


def main(rigs=100):
    tally = Counter()
    for number, (twin, physics) in enumerate(verdicts(range(rigs), rigs)):
        tally[bool(twin), bool(physics)] += 1
        if bool(twin) != bool(physics):
            print(f"rig {number}: only {'the twin' if twin else 'physics'}: {twin or physics}")
    print(f"Both solve:        {tally[False, False]}")
    print(f"Both fail:         {tally[True, True]}")
    print(f"Only twin fails:   {tally[True, False]}")
    print(f"Only physics fails: {tally[False, True]} (target: at most 2 of 100)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
