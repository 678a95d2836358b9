"""Move nesting disks to and fro in physics on a calibrated arm, and see how far they stray.

python -m benchmarks.nesting [--rig NAME|FILE] [--camera] [--moves N] [--seed N]

Nobody straightens the disks. With the camera, the controller makes the moves, as at an exhibition.
"""

import argparse
import math
import os
import tempfile
from itertools import count, islice

from benchmarks.calibration import FIRST_SEED, calibrated
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultError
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


def strays_mm(world, true_rig):
    """Yield how far each stacked disk is from its seat. One that is perched is far above it."""
    pegs = stations(true_rig)
    for name, stack in world.stacks.items():
        for level, disk in enumerate(stack):
            x_mm, y_mm, floor_mm = pegs[name].foot_mm
            seat_mm = x_mm, y_mm, floor_mm + level * true_rig.disks.thickness_mm
            yield math.dist(world.disks[disk - 1], seat_mm)


def worst_stray_mm(believed, true_rig, moves):
    """Return any fault, and how far from its seat any disk lay once a move was over."""
    physics = Physics(true_rig, tower(true_rig))
    found_mm = [0.0]

    def measured(cues):
        for cue in cues:
            yield cue
            found_mm.extend(strays_mm(physics.world(), true_rig))

    job = tower(believed), islice(round_the_pegs(believed), moves)
    outcome = play_cues(believed, measured(plan_cues(Choreographer(believed), *job)), physics)
    return outcome.fault, max(found_mm)


def with_the_camera(rig, believed, true_rig, moves, seed):
    """Return any fault, the worst stray, the number of retries, and the seconds a move.

    The stacks are measured whenever the next disk has been lifted clear, and at the end.
    """
    physics = Physics(true_rig, tower(true_rig))
    found_mm = [0.0]
    lay_at_mm = {}

    def measure(_):
        world = physics.world()
        if world.held and world.disks[world.held - 1].z_mm > lay_at_mm.get(world.held, math.inf):
            found_mm.extend(strays_mm(world, true_rig))
            lay_at_mm.clear()
        elif not world.held:
            clear_mm = rig.disks.cone_height_mm
            lay_at_mm.update({n: disk.z_mm + clear_mm for n, disk in enumerate(world.disks, 1)})

    arm = choose_arm(rig, "physics", arm_seed=seed)
    options = {"clock": ManualClock(), "journal": "never", "believed": believed, "camera": "sim"}
    with assemble(arm, simulator=physics, **options) as machine:
        controller = machine.controller
        controller.on_scene.append(measure)
        fault = None
        try:
            controller.call(ask.Look())
            controller.call(ask.Energise())
            controller.call(ask.Perform(list(islice(round_the_pegs(rig), moves))))
            controller.call(ask.Park(release=True))
        except FaultError as error:
            fault = error.fault
        scene = controller.scene
    found_mm.extend(strays_mm(physics.world(), true_rig))
    return fault, max(found_mm), sum(scene.camera.retries.values()), scene.time_s / moves


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rig", type=load_rig, default="crane")
    parser.add_argument("--camera", action="store_true")
    parser.add_argument("--moves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    true_rig = with_uncalibrated_errors(options.rig, options.seed)
    believed = calibrated(options.rig, true_rig, options.seed)
    if options.camera:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HANOI_ROBOT_STATE_DIR"] = folder
            fault, stray_mm, retries, seconds = with_the_camera(
                options.rig, believed, true_rig, options.moves, options.seed
            )
        print(f"{seconds:.2f} s a move with the camera, and {retries} retries.")
    else:
        fault, stray_mm = worst_stray_mm(believed, true_rig, options.moves)
    print(f"{fault or 'No fault'} in {options.moves} moves; the worst stray is {stray_mm:.2f} mm.")


if __name__ == "__main__":
    main()
