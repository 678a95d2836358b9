"""Drift seeded, calibrated arms, and count what the camera's check makes of it.

python -m benchmarks.drift [--rig NAME] [--arms N] [--quiet-checks N] [--first-seed N] ...

Every arm has friction and 0.1 degrees of scatter, and its own room, lens and teaching. Each check
has another lamp, other stacks, and a bump to the camera of up to 1.5 degrees and 3 mm. It prints a
table, and on standard error each surprise.
"""

import argparse
import random
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.calibration import calibrated
from hanoi_robot.control import requests as ask
from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.errors import FaultCode, HanoiError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.workshop.calibration.simulated_operator import HAND_MM
from testbed.drift import checked, error_mm, in_a_room, with_pegs_moved, with_scatter
from testbed.dry_run import dry_run, random_arrangement, tower

FIRST_SEED = 10_000
"""Nothing was tuned on the seeds from here on."""
SOLVE_PATIENCE_S = 600
NO_DRIFT = "no drift"
LARGE_DRIFT = "every zero up to 4 degrees, every sag up to 50 %"


class Trial(NamedTuple):
    """One check. It is `right` if it ended as that case should."""

    case: str
    right: bool
    seconds: float | None = None
    touched: bool = False
    left_mm: float | None = None
    note: str = ""


class Case(NamedTuple):
    """What is done to an arm before a check, and how the check should end."""

    outcome: DriftOutcome
    drift: Drift = Drift()
    true_rig: object = None
    dots_off_mm: tuple = ((0, 0), (0, 0))


def recorded_arm(rig, seed):
    """Return the arm of `--arm-seed` with scatter, calibrated, taught and recorded."""
    true_rig = with_scatter(with_uncalibrated_errors(rig, seed))
    believed = calibrated(rig, true_rig, seed, HAND_MM if rig.reports else 1.0)
    return in_a_room(rig, believed, true_rig, seed).make_record()


def cases(arm):
    """Return the cases for one arm by their names, with signs and directions drawn at random."""
    draw = arm.random
    joints = arm.rig.arm.joint_names

    def slip(joint, degrees):
        return Drift(zeros_deg={joint: degrees * float(draw.choice((-1, 1)))})

    def aside(mm):
        bearing = draw.uniform(0, 2 * np.pi)
        return mm * np.cos(bearing), mm * np.sin(bearing)

    corrected = DriftOutcome.CORRECTED
    one_peg = with_pegs_moved(arm.true_rig, *aside(5), only=draw.choice(arm.rig.pegs.names))
    knocked = tuple(draw.permutation([(0, 0), aside(3)]).tolist())
    return {
        "0.5 degrees at the base": Case(corrected, slip("base", 0.5)),
        f"0.5 degrees at the {joints[1]}": Case(corrected, slip(joints[1], 0.5)),
        "20 % more sag": Case(corrected, Drift(sags_percent=dict.fromkeys(joints, 20.0))),
        "6 degrees at one joint": Case(
            DriftOutcome.BEYOND_BOUND, slip(str(draw.choice(joints)), 6.0)
        ),
        "the puzzle moved 5 mm": Case(
            DriftOutcome.PUZZLE_MOVED, true_rig=with_pegs_moved(arm.true_rig, *aside(5))
        ),
        "one plinth moved 5 mm": Case(DriftOutcome.PUZZLE_MOVED, true_rig=one_peg),
        "one dot knocked 3 mm": Case(DriftOutcome.IN_PLACE, dots_off_mm=knocked),
    }


def changed_room(arm):
    return arm.room.relit(arm.random).bumped(arm.random)


def try_case(arm, name, case):
    """Check the arm in the twin, beginning with no correction."""
    arm.correction = Drift()
    room = changed_room(arm).with_conditions(dots_off_mm=case.dots_off_mm)
    disks = random_arrangement(arm.rig, random.Random(int(arm.random.integers(2**31))))
    report, seconds, fault = arm.check(case.drift, room=room, true_rig=case.true_rig, disks=disks)
    touched = fault is not None and fault.code is not FaultCode.DRIFT
    right = not touched and report.outcome is case.outcome
    if right and case.outcome is DriftOutcome.IN_PLACE:
        right = not report.measured_more and bool(report.warning) == np.any(case.dots_off_mm)
    left_mm = error_mm(arm.believed, case.drift, arm.correction)
    note = fault.message if fault else str(report)
    return Trial(
        name,
        right,
        seconds,
        touched,
        left_mm if case.outcome is DriftOutcome.CORRECTED else None,
        note,
    )


def large_drift(arm):
    joints = arm.rig.arm.joint_names
    return Drift(
        zeros_deg={name: arm.random.uniform(-4, 4) for name in joints},
        sags_percent={name: arm.random.uniform(-50, 50) for name in joints},
    )


def solve_in_physics(arm):
    """Return two trials: whether a much drifted arm solves as it is, and after its check."""
    drift = large_drift(arm)
    world = Physics(drift.apply(arm.true_rig), tower(arm.rig))
    unchecked = dry_run(arm.believed, tower(arm.rig), simulator=world)

    arm.correction = Drift()
    touched = set()
    with arm.session(drift, room=changed_room(arm), kind=Physics) as machine:
        controller = machine.controller

        def note_touches(_):
            touched.update(touch.other for touch in machine.simulator.touches if touch.by_arm)

        with controller.on_scene.attached(note_touches):
            _, seconds, fault = checked(machine)
        touched -= {"table", "rest block"}  # It lies there. A blow to either is a collision.
        if fault and fault.code is not FaultCode.DRIFT:
            touched.add(fault.message)
        solved = False
        if not fault:
            answer = controller.post(ask.Solve())
            deadline_s = controller.clock.now() + SOLVE_PATIENCE_S
            scene = controller.run_until(
                lambda: (
                    answer.done() or controller.scene.fault or controller.clock.now() > deadline_s
                )
            )
            fault = scene.fault
            solved = not fault and scene.stacks == tower(arm.rig, peg=-1).to_dict()
    left_mm = error_mm(arm.believed, drift, arm.correction)
    note = f"{fault.code}: {fault.message}" if fault else "it did not finish"
    return [
        Trial(f"{LARGE_DRIFT}: solves unchecked", not unchecked.fault),
        Trial(
            f"{LARGE_DRIFT}: solves",
            solved,
            seconds,
            bool(touched),
            left_mm,
            f"{note} {touched or ''}",
        ),
    ]


def try_arm(options, seed):
    cv2.setNumThreads(1)
    try:
        arm = recorded_arm(load_rig(options.rig), seed)
    except HanoiError as error:
        return [Trial("calibrated and recorded", False, note=str(error))]
    return [Trial("calibrated and recorded", True), *trials_of(arm, options)]


def trials_of(arm, options):
    trials = [
        try_case(arm, NO_DRIFT, Case(DriftOutcome.IN_PLACE)) for _ in range(options.quiet_checks)
    ]
    if not options.solve_only:
        trials += [try_case(arm, name, case) for name, case in cases(arm).items()]
    return trials + solve_in_physics(arm)


def spread(values):
    values = [value for value in values if value is not None]
    return f"{median(values):.1f}, {max(values):.1f}" if values else ""


def print_table(trials_by_seed):
    by_case = defaultdict(list)
    for seed, trials in trials_by_seed:
        for trial in trials:
            by_case[trial.case].append(trial)
            if trial.note and (trial.touched or not trial.right):
                print(f"seed {seed}, {trial.case}: {trial.note}", file=sys.stderr, flush=True)
    print("| Case | Right | Touched | Seconds: median, worst | Left at the pegs, mm |")
    print("|---|---|---|---|---|")
    for case, trials in by_case.items():
        cells = (
            case,
            f"{sum(trial.right for trial in trials)} of {len(trials)}",
            str(sum(trial.touched for trial in trials)),
            spread(trial.seconds for trial in trials if trial.right),
            spread(trial.left_mm for trial in trials if trial.right),
        )
        print(f"| {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rig", default="braccio")
    parser.add_argument("--arms", type=int, default=20)
    parser.add_argument("--quiet-checks", type=int, default=15, help="without drift, for each arm")
    parser.add_argument("--solve-only", action="store_true", help="leave out the small cases")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.arms)
    with ProcessPoolExecutor(options.workers) as pool:
        print_table(zip(seeds, pool.map(partial(try_arm, options), seeds), strict=True))


if __name__ == "__main__":
    main()
