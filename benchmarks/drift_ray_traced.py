"""Record, check and correct drifting Braccios, with every picture from POV-Ray.

    python -m benchmarks.drift_ray_traced [--arms N] [--first-seed N] [--failures FOLDER]

Each seeded arm has friction and scatter, and is calibrated, taught and recorded. Each of its checks
then starts with no correction, and has another lamp, clutter, stacks and bump to the camera. The
pictures share no drawing code with the simulated camera. Tune nothing on them.

It prints a table of the arms that got a record, and on standard error each failure. It needs
`povray` and OpenCV.
"""

import argparse
import os
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.calibration import FIRST_SEED, calibrated, solve
from benchmarks.cluttered_room import ClutteredRoom
from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.drift.store import corrected
from hanoi_robot.errors import FaultCode, HanoiError, InputError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from testbed.drift import DriftingArm, error_mm, with_scatter
from testbed.dry_run import random_arrangement

RIG = load_rig("braccio")
PROCESSES = 2
QUIET_CHECKS = 3
"""How many checks each arm makes without drift, unless told otherwise."""
ROOMS = 3
"""An owner whose room `camera teach` refuses tries this many in all."""
NO_DRIFT = "None"
EVERYTHING = "Every zero up to 4°, and sag up to 50 %"


class Trial(NamedTuple):
    """How one check went."""

    case: str
    alarmed: bool
    corrected: bool
    stopped: bool
    touched: bool
    seconds: float
    before_mm: float
    left_mm: float
    """The true error at the pegs, with whatever correction the check left in force."""
    solved: bool | None = None
    """Whether the arm then solved its tower in physics, if that was asked of it."""


class ArmResult(NamedTuple):
    trials: list
    """Empty if the arm could not be calibrated, taught or recorded."""
    refused_rooms: int
    renders: int
    cpu_s: float


def drifts(rng, quiet_checks):
    """Return the name and the drift of each check that one arm makes."""
    joints = RIG.arm.joint_names

    def either_way(degrees):
        return float(rng.choice([-1, 1]) * degrees)

    everything = Drift(
        zeros_deg={name: either_way(rng.uniform(0.3, 4)) for name in joints},
        sags_percent={name: rng.uniform(0, 50) for name in joints},
    )
    return [
        *[(NO_DRIFT, Drift())] * quiet_checks,
        ("0.5° at the base", Drift(zeros_deg={"base": either_way(0.5)})),
        ("0.5° at the shoulder", Drift(zeros_deg={"shoulder": either_way(0.5)})),
        ("20 % more sag", Drift(sags_percent=dict.fromkeys(joints, 20.0))),
        (EVERYTHING, everything),
    ]


class ArmOnTrial:
    """Takes one seeded arm from calibration to its last check, and tells of each failure."""

    def __init__(self, seed, failures_folder):
        self._seed = seed
        self._folder = failures_folder
        self._rng = np.random.default_rng([seed, *b"ray traced"])
        self._failures = 0
        self.rooms = []
        """Every room that was tried. The arm stands in the last."""
        self.refused_rooms = 0

    def trials(self, quiet_checks):
        """Return how each check went, or nothing if the arm gets no record."""
        try:
            arm = self._taught_arm()
            arm.make_record(room=arm.room.relit(self._rng))
        except HanoiError as error:
            self._tell(f"no record: {error}")
            return []
        return [self._trial(arm, case, drift) for case, drift in drifts(self._rng, quiet_checks)]

    def _taught_arm(self):
        """Return the calibrated arm, in the first room in which its camera can be taught."""
        true_rig = with_scatter(with_uncalibrated_errors(RIG, self._seed))
        believed = calibrated(RIG, true_rig, self._seed)
        for _ in range(ROOMS):
            self.rooms.append(ClutteredRoom.drawn(RIG, self._rng))
            try:
                return DriftingArm(RIG, believed, true_rig, self.rooms[-1], self._seed)
            except InputError as refusal:
                self.refused_rooms += 1
                self._tell(f"teaching: {refusal}")
        raise InputError(f"Teaching refused {ROOMS} rooms.")

    def _trial(self, arm, case, drift):
        """Make one check of an arm that has really drifted so."""
        arm.correction = Drift()
        room = arm.room.relit(self._rng).bumped(self._rng)
        disks = random_arrangement(RIG, self._rng)
        report, seconds, fault = arm.check(drift, room=room, disks=disks)
        trial = Trial(
            case,
            alarmed=bool(report and report.measured_more),
            corrected=bool(report and report.outcome is DriftOutcome.CORRECTED),
            stopped=fault is not None,
            touched=bool(fault and fault.code is FaultCode.COLLISION),
            seconds=seconds,
            before_mm=error_mm(arm.believed, drift, Drift()),
            left_mm=error_mm(arm.believed, drift, arm.correction),
        )
        about = f"drift {case.lower()}, truly {trial.before_mm:.1f} mm"
        if fault:
            self._tell(f"{about}, {'TOUCHED' if trial.touched else 'stopped'}: {fault.message}")
        elif case == NO_DRIFT and trial.alarmed:
            self._tell(f"{about}, false alarm: {report}")
        elif case != NO_DRIFT and not trial.corrected:
            self._tell(f"{about}, missed: {report}")
        elif report.warning:
            self._tell(f"{about}, false warning: {report}")
        if case == EVERYTHING:
            return trial._replace(solved=not fault and self._solves(arm, drift, trial.left_mm))
        return trial

    def _solves(self, arm, drift, left_mm):
        """Say whether the corrected arm solves its tower in physics."""
        try:
            believed = corrected(arm.believed, arm.correction)
            fault, _ = solve(believed, drift.apply(arm.true_rig), Physics)
        except InputError as refusal:
            self._tell(f"solve refused: {refusal}")
            return False
        if fault:
            self._tell(f"physics, with {left_mm:.1f} mm left: {fault.message}")
        return fault is None

    def _tell(self, message):
        """Print a failure, and keep the camera's last picture if there is a folder for it."""
        self._failures += 1
        if self._folder and self.rooms:
            path = self._folder / f"{self._seed}-{self._failures}.jpg"
            path.write_bytes(self.rooms[-1].film.last_jpeg)
            message += f" ({path})"
        print(f"    seed {self._seed}, {message}", file=sys.stderr, flush=True)


def cpu_s():
    """Return the processor time of this process so far, with that of its runs of POV-Ray."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def try_arm(options, seed):
    cv2.setNumThreads(1)
    began_s = cpu_s()
    arm = ArmOnTrial(seed, options.failures)
    trials = arm.trials(options.quiet_checks)
    renders = sum(room.film.renders for room in arm.rooms)
    return ArmResult(trials, arm.refused_rooms, renders, cpu_s() - began_s)


def row(trials):
    """Return the table's cells for the trials of one case, by their headings."""
    left_mm = [trial.left_mm for trial in trials if not trial.stopped]
    solves = [trial.solved for trial in trials if trial.solved is not None]
    return {
        "Drift": trials[0].case,
        "Checks": len(trials),
        "Past the alarm": sum(trial.alarmed for trial in trials),
        "Corrected": sum(trial.corrected for trial in trials),
        "Stopped": sum(trial.stopped for trial in trials),
        "Touched": sum(trial.touched for trial in trials),
        "Longest": f"{max(trial.seconds for trial in trials):.1f} s",
        "Error before: median": f"{np.median([trial.before_mm for trial in trials]):.1f} mm",
        "Left, unless stopped: median, worst": (
            f"{np.median(left_mm):.1f}, {max(left_mm):.1f} mm" if left_mm else ""
        ),
        "Solved in physics": f"{sum(solves)} of {len(solves)}" if solves else "",
    }


def print_results(results):
    by_case = {}
    for result in results:
        for trial in result.trials:
            by_case.setdefault(trial.case, []).append(trial)
    rows = [row(trials) for trials in by_case.values()]
    if rows:
        for cells in (rows[0], ["---"] * len(rows[0]), *(each.values() for each in rows)):
            print(f"| {' | '.join(map(str, cells))} |")
    recorded = sum(bool(result.trials) for result in results)
    refused = sum(result.refused_rooms for result in results)
    renders = np.mean([result.renders for result in results])
    seconds = np.mean([result.cpu_s for result in results])
    print(f"\nArms recorded: {recorded} of {len(results)}. Rooms that teaching refused: {refused}.")
    print(f"An arm took {renders:.0f} renders and {seconds:.0f} s of processor time.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--arms", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--quiet-checks", type=int, default=QUIET_CHECKS, help="without drift")
    parser.add_argument("--failures", type=Path, help="a folder for each failure's last picture")
    options = parser.parse_args()
    if not shutil.which("povray"):
        parser.error("povray is not installed. On Debian: apt install povray")
    if options.arms < 1 or options.first_seed < 0 or options.quiet_checks < 0:
        parser.error("--arms must be 1 or more, and --first-seed and --quiet-checks 0 or more")
    if options.failures:
        try:
            options.failures.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"{options.failures} cannot be made: {error.strerror}. Name another.")
    seeds = range(options.first_seed, options.first_seed + options.arms)
    with ProcessPoolExecutor(PROCESSES) as pool:
        print_results(list(pool.map(partial(try_arm, options), seeds)))


if __name__ == "__main__":
    main()
