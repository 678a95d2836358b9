"""Solve each shipped rig's tower in contact physics, release the arm, then try slippery pads.

python -m benchmarks.physics
"""

import math
import time

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.loading import shipped_rigs
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.physics.simulator import SETTLING_S
from testbed.dry_run import dry_run, tower

RELEASED_S = 60


def drift_mm(rig, physics):
    """Return how far the grip centre goes once the power is off."""
    before = forward(rig, physics.world().pose)[-1]
    for _ in range(round(RELEASED_S / SETTLING_S)):
        physics.end()
    return math.dist(before, forward(rig, physics.world().pose)[-1])


def report(rig):
    start, began_s = tower(rig), time.process_time()
    physics = Physics(rig, start)
    outcome = dry_run(rig, start, simulator=physics)
    pace = outcome.seconds / (time.process_time() - began_s)
    slippery = Physics(rig.but(gripper=rig.gripper.but(pad_friction=0.01)), start)
    slip = dry_run(rig, start, simulator=slippery)
    return (
        f"{rig.name}: {outcome.moves} moves, {outcome.fault or 'no fault'}, "
        f"{physics.max_penetration_mm:.1f} mm of penetration, {pace:.0f} times real time; "
        f"{drift_mm(rig, physics):.1f} mm of drift in {RELEASED_S} s released; "
        f"slippery pads: {slip.fault.code if slip.fault else 'no fault'} after {slip.moves} moves"
    )


if __name__ == "__main__":
    for name in shipped_rigs():
        print(report(load_rig(name)), flush=True)
