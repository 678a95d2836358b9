"""Measure the firmware on an emulated Pico: pulses, the stop input, and recovery after a crash.

python -m benchmarks.pico [--crashes N] [--first-seed S]
"""

import argparse
import logging
import os
import random
from collections import Counter
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.link import pulse_error_us, stop_delay_s
from hanoi_robot.control import requests as ask
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import load_rig
from testbed.firmware.crashes import CrashBench
from testbed.firmware.pico import PicoBoard

RIGS = ("sixdof", "crane", "mearm", "eezybotarm")
RECOVERED = "recovered"


def crash_and_recover(name, seed):
    """Kill the host at a random moment of a two-disk solve, and say how the next one fares.

    It has recovered if the arm parked by itself with no break in its pulses, the twin saw no fault,
    and the journal has the disks where the twin has.
    """
    chance = random.Random(seed)
    bench = CrashBench(load_rig(name), disks=2)
    killed_at_s = chance.uniform(1.5, 10)
    bench.crash(lambda scene: scene.time_s > killed_at_s, speed=chance.choice([0.5, 1.0]))
    bench.clock.sleep(chance.choice([0.0, 2.0]))
    with bench.host() as start_up:
        controller = start_up.machine.controller
        if steps(controller.scene)[:1] not in ([RecoveryStep.PARK], []):
            return "left to a person"
        controller.call(ask.Park(release=False))
        belief = controller.scene.belief
    if fault := bench.twin.sense():
        return fault.code
    if bench.longest_gap_s() > 2.5 * FRAME_S:
        return "pulses broke off"
    is_right = belief.certain and belief.arrangement.to_dict() == bench.twin.world().stacks
    return RECOVERED if is_right and belief.parked else "journal wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--crashes", type=int, default=25, help="for each rig")
    parser.add_argument("--first-seed", type=int, default=11000)
    options = parser.parse_args()
    logging.disable()
    for clock_mhz in (133, 200):
        error_us = pulse_error_us(PicoBoard(clock_mhz * 1_000_000), swings=10)
        print(f"{clock_mhz} MHz: pulse error {error_us:.3f} us")
    delay_s = max(stop_delay_s(PicoBoard(), step / 2000) for step in range(40))
    print(f"stop input {delay_s * 1000:.1f} ms")
    for name in RIGS:
        outcomes = Counter()
        for seed in range(options.first_seed, options.first_seed + options.crashes):
            with TemporaryDirectory() as state, patch.dict(os.environ, HANOI_ROBOT_STATE_DIR=state):
                outcomes[crash_and_recover(name, seed)] += 1
        print(f"{name}: {dict(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
