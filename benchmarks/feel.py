"""What the SO-101 feels: no alarm in clean moves, every slipped grip, and an obstacle in time.

    python -m benchmarks.feel [--moves 5000]

Each seeded arm is first taught by the simulated hand. Every other one is at 6 Nm/rad.
"""

import argparse
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from benchmarks.calibration import calibrated, soft
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import FaultCode, FaultError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin

RIG = load_rig("so101")
FIRST_SEED, ARMS = 9200, 8


@contextmanager
def awake(believed, world, start, strains=None):
    """Yield an energised controller. Each tick's strain is added to `strains`, if it is given."""
    clock = ManualClock()
    player = Player(believed, world, clock)
    options = {"clock": clock, "journal": "never", "believed": believed, "driver": player}
    with assemble(choose_arm(RIG, "sim", arm_seed=0), simulator=world, **options) as machine:
        machine.controller.call(ask.Correct(start, "the benchmark"))
        machine.controller.call(ask.Energise())
        if strains is not None:
            machine.controller.on_scene.append(
                lambda _: strains.append(player.control.servo_loop.strain)
            )
        yield machine.controller


def solves(believed, true_rig, kind, moves, slips=0.0, seed=0, disks=5):
    """Take the tower to and fro, and let a share of the grips slip. Return the counts."""
    start, chance, counts = Arrangement.tower(disks), random.Random(seed), Counter()
    world, held, strains = kind(true_rig, start), None, []

    def watch(scene):
        nonlocal held
        in_a_row = controller.retries.by_peg.total() < counts["slips"] or counts["again"]
        if scene.held and not held:
            counts["again"] = slipped = not in_a_row and chance.random() < slips
            if slipped:
                counts["slips"] += 1
                world.fumble()
        held = scene.held

    with awake(believed, world, start, strains) as controller:
        controller.on_scene.append(watch)
        controller.on_move.append(lambda _: counts.update(["moves"]))
        try:
            while counts["moves"] < moves:
                seconds = controller.call(ask.Solve()).time_s
        except FaultError as error:
            counts[f"seed {seed}: {error}"], seconds = 1, 0
        counts["felt"] = controller.retries.by_peg.total()
    del counts["again"]
    return counts, max(strains), seconds / max(counts["moves"], 1)


def in_a_swing(pegs):
    """Peg B stands so high that the hand swings into its plinth."""
    return pegs.but(at=pegs.at | {"B": pegs.at["B"].but(z_mm=150.0)})


def in_a_descent(pegs):
    """The tips are where they should be, but the hand comes down on a plinth."""
    return pegs.but(plinth_height_mm=pegs.plinth_height_mm + 50, height_mm=pegs.height_mm - 50)


def obstacle_s(believed, true_rig, obstacle):
    """Return how long the commands go on changing after the arm first touches an obstacle."""
    start = Arrangement.tower(1)
    world = Physics(true_rig.but(pegs=obstacle(true_rig.pegs)), start)
    written = []
    touched_at = []
    write = world.write

    def watch(commands):
        written.append(commands)
        write(commands)
        if any(touch.by_arm and "plinth" in touch.other for touch in world.touches):
            touched_at.append(len(written) - 1)

    world.write = watch
    with awake(believed, world, start) as controller:
        world.overlook(frozenset(FaultCode))
        controller.post(ask.Solve())
        scene = controller.run_until(lambda: controller.scene.time_s > 8)
    assert scene.fault.code is FaultCode.COLLISION
    return FRAME_S * (written.index(written[-1], touched_at[0]) - touched_at[0])


def trial(seed, moves):
    true_rig = (soft if seed % 2 else with_uncalibrated_errors)(RIG, seed)
    believed = calibrated(RIG, true_rig, seed)
    clean = solves(believed, true_rig, Twin, moves, seed=seed)
    slipping = solves(believed, true_rig, Physics, 1, 0.4, seed, disks=3)
    stops_s = [obstacle_s(believed, true_rig, each) for each in (in_a_swing, in_a_descent)]
    return clean, slipping, stops_s


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=5000)
    work = partial(trial, moves=parser.parse_args().moves / ARMS)
    with ProcessPoolExecutor() as pool:
        clean, slipping, stops_s = zip(
            *pool.map(work, range(FIRST_SEED, FIRST_SEED + ARMS)), strict=True
        )
    for what, runs in (("clean, in the twin", clean), ("slipping, in physics", slipping)):
        counts, strains, _ = zip(*runs, strict=True)
        print(f"{what}: {dict(sum(counts, Counter()))}, at most {max(strains):.0%} of the limit")
    stiff_s, soft_s = (max(run[2] for run in clean[first::2]) for first in (0, 1))
    print(f"A move takes at most {stiff_s:.2f} s, and {soft_s:.2f} s on a soft arm.")
    for what, runs in (("as shipped", stops_s[::2]), ("soft", stops_s[1::2])):
        swing_ms, descent_ms = (1000 * max(each) for each in zip(*runs, strict=True))
        print(
            f"{what}: the commands froze within {swing_ms:.0f} ms of touching an obstacle in a "
            f"swing, and {descent_ms:.0f} ms in a descent."
        )


if __name__ == "__main__":
    main()
