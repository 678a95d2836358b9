"""Solves in a world that misbehaves, seen through the simulated camera's pixels alone.

    python -m benchmarks.mishaps [--moves 10000] [--backend sim] [--rate 0.02]

A judge that the controller knows nothing of compares the belief with the simulator at each grip.
When the arm asks for help, a simulated person stacks the disks as they were believed to be.
"""

import argparse
import os
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cv2

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultCode, FaultError
from hanoi_robot.planner import Arrangement

FIRST_SEED = 3000
MOVES_A_SEED = 250
PERSON = "the simulated person"


class Judge:
    def __init__(self, machine):
        self.counts, self._held = Counter(), None
        machine.controller.on_scene.append(self._watch)
        machine.controller.on_move.append(lambda _: self.counts.update(["moves"]))

    def _watch(self, scene):
        if scene.held and not self._held and scene.move:
            others = {
                p: [d for d in s if d != scene.held] for p, s in scene.arrangement.to_dict().items()
            }
            if scene.stacks != others or scene.held != scene.move.disk:
                self.counts["grips on a wrong belief"] += 1
        self._held = scene.held


def trial(seed, moves=MOVES_A_SEED, backend="sim", rate=0.02, disks=5, rig="braccio"):
    """Take the tower to and fro, and return the counts of all that happened."""
    arm = choose_arm(rig, backend)
    with assemble(
        arm, clock=ManualClock(), journal="never", camera="sim", mishaps=rate, world_seed=seed
    ) as machine:
        controller, judge = machine.controller, Judge(machine)
        counts, goal = judge.counts, None
        controller.call(ask.Correct(Arrangement.tower(disks), PERSON))
        while counts["moves"] < moves:
            if not controller.scene.energised:
                controller.call(ask.Look())
                controller.call(ask.Energise())
            try:
                scene = controller.call(ask.Solve(goal))
                counts["solves that ended wrongly"] += scene.stacks != scene.arrangement.to_dict()
                goal = None
            except FaultError as error:
                scene = controller.tick()
                lying = sorted(disk for stack in scene.stacks.values() for disk in stack)
                amiss = (
                    len(lying) < len(scene.disks) or error.fault.code is FaultCode.LARGER_ON_SMALLER
                )
                if scene.energised or not amiss:
                    counts[f"stopped otherwise, seed {seed}: {error}"] += 1
                    break
                counts["asked for help, with a disk really amiss"] += 1
                goal = scene.belief.goal
                controller.call(ask.Correct(scene.arrangement, PERSON))
                controller.call(ask.Clear())
        camera = controller.scene.camera
        counts.update({"looks": camera.looks, "retries": sum(camera.retries.values())})
        counts.update({str(kind): n for kind, n in machine.simulator.counts.items()})
    return counts


def seconds_a_move(camera, rig="braccio"):
    """Return the clock's time for a full tower, from energising to parked, over its moves."""
    with assemble(choose_arm(rig), clock=ManualClock(), journal="never", camera=camera) as machine:
        controller = machine.controller
        if machine.camera:
            controller.call(ask.Look())
        controller.call(ask.Energise())
        controller.post(ask.Solve())
        scene = controller.call(ask.Park(release=True))
    return scene.time_s / (2**machine.rig.disks.count - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rig", default="braccio", help="one with five disks")
    parser.add_argument("--moves", type=int, default=10_000)
    parser.add_argument("--backend", default="sim")
    parser.add_argument("--rate", type=float, default=0.02)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        blind, seeing = (seconds_a_move(camera, options.rig) for camera in ("none", "sim"))
        print(f"{blind:.3f} s a move blind, and {seeing / blind - 1:.1%} more with the camera.")
        seeds = max(-(-options.moves // MOVES_A_SEED), 2)
        work = partial(
            trial,
            moves=options.moves / seeds,
            backend=options.backend,
            rate=options.rate,
            rig=options.rig,
        )
        counts = Counter({"grips on a wrong belief": 0})
        with ProcessPoolExecutor() as pool:
            for each in pool.map(work, range(options.first_seed, options.first_seed + seeds)):
                counts.update(each)
    print(*(f"{count:>7} {what}" for what, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
