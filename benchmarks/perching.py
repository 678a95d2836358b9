"""Lets nesting disks fall off centre in physics, and counts those that the camera takes for landed.

    python -m benchmarks.perching [--rig crane] [--perched 100] [--first-seed N]

Each try is two moves from a random arrangement. The first disk is knocked aside just
before it lands, and physics decides whether it slides home, perches on the cone or falls off.
"""

import argparse
import itertools
import math
import os
import random
import tempfile
from collections import Counter

import cv2

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultError
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.rig.solids import stations

FIRST_SEED = 9500
TRIES_A_SEED = 5
ASIDE_MM = (4.0, 14.0)
KNOCKED_AT_MM = 8.0
"""Above its seat: well clear of the cone."""
PERSON = "the simulated person"


class Knock:
    """Knocks one move's disk out of the tool, and notes how it lies when the arm goes on."""

    def __init__(self, machine, start, move, aside_mm):
        self.lay_when_the_arm_went_on = None
        self._physics = machine.simulator
        self._rig = machine.rig
        self._disk = move.disk
        self._aside_mm = aside_mm
        self._done = False
        peg = stations(machine.rig)[move.target]
        height_mm = len(start.stack(move.target)) * machine.rig.disks.thickness_mm
        self._seat_mm = peg.x_mm, peg.y_mm, peg.floor_mm + height_mm

    def watch(self, scene):
        world = self._physics.world()
        if self._done:
            # The magnet may catch the knocked disk again as it slides home. That is no new grip.
            gripped_another = world.held not in (None, self._disk)
            if gripped_another and not self.lay_when_the_arm_went_on:
                self.lay_when_the_arm_went_on = self.how_it_lies()
        elif math.dist(world.disks[self._disk - 1], self._seat_mm) < KNOCKED_AT_MM:
            self._physics.fumble()
            engine = self._physics._engine
            joint = engine._model.body(f"disk {self._disk}").jntadr[0]
            engine._data.joint(joint).qpos[:2] += [each / 1000 for each in self._aside_mm]
            engine._data.joint(joint).qvel[:] = 0
            self._done = True

    def how_it_lies(self):
        place = self._physics.world().disks[self._disk - 1]
        if math.dist(place, self._seat_mm) < 1:
            return "landed"
        return "perched" if place.z_mm > self._seat_mm[2] else "fell off"


def two_moves(rig, chance):
    """Return a random arrangement, and the first two moves from it to another."""
    names = rig.pegs.names
    while True:
        start, goal = (
            Arrangement(names, tuple(chance.choices(names, k=rig.disks.count))) for _ in range(2)
        )
        moves = list(itertools.islice(solve(start, goal), 2))
        if len(moves) == 2:
            return start, moves


def trial(seed, tries=TRIES_A_SEED, aside_mm=ASIDE_MM, rig="crane"):
    """Return the counts of how each disk came to lie, with what the arm did next."""
    chance = random.Random(seed)
    counts = Counter()
    arm = choose_arm(rig, "physics")
    with assemble(
        arm, clock=ManualClock(), journal="never", camera="sim", world_seed=seed
    ) as machine:
        controller = machine.controller
        for _ in range(tries):
            start, moves = two_moves(machine.rig, chance)
            off_mm = chance.uniform(*aside_mm)
            bearing = chance.uniform(0, 2 * math.pi)
            aside = off_mm * math.cos(bearing), off_mm * math.sin(bearing)
            knock = Knock(machine, start, moves[0], aside)
            controller.call(ask.Correct(start, PERSON))
            if controller.scene.fault:
                controller.call(ask.Clear())
            controller.call(ask.Energise(supported=True))
            controller.on_scene.append(knock.watch)
            try:
                controller.call(ask.Perform(moves))
                controller.call(ask.Park(release=True))
                outcome = "went on"
            except FaultError as error:
                outcome = f"stopped with {error.fault.code}"
                controller.call(ask.PowerOff(supported=True))
            controller.on_scene.remove(knock.watch)
            if knock.lay_when_the_arm_went_on:
                counts[knock.lay_when_the_arm_went_on, "went on"] += 1
            else:
                counts[knock.how_it_lies(), outcome] += 1
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rig", default="crane")
    parser.add_argument("--perched", type=int, default=100, help="go on until so many have")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    counts = Counter({("perched", "went on"): 0})
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        for seed in itertools.count(options.first_seed):
            counts.update(trial(seed, rig=options.rig))
            if sum(n for (lay, _), n in counts.items() if lay == "perched") >= options.perched:
                break
    print(f"Seeds {options.first_seed} to {seed}:")
    for (lay, outcome), count in sorted(counts.items()):
        print(f"{count:>5} {lay}, and the arm {outcome}")


if __name__ == "__main__":
    main()
