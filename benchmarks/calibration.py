"""Calibrate seeded arms with the simulated eye, and count those that then solve their whole tower.

python -m benchmarks.calibration [--rows 0,3] [--seeds N] [--physics-seeds N] [--first-seed N]

It prints a table, and on standard error each failure.
"""

import argparse
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanoi_robot.backends import BACKENDS
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import FaultError, HanoiError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.creep import creep
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.kinematics import forward, pose_at
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Key
from hanoi_robot.workshop.calibration.simulated_operator import (
    HAND_MM,
    SimulatedOperator,
    SimulatedView,
)
from hanoi_robot.workshop.calibration.speed_rounds import RoundsOffered
from hanoi_robot.workshop.calibration.wizard import run_wizard
from testbed.dry_run import dry_run, tower

FIRST_SEED = 9000
"""Nothing was tuned on the seeds from here on. Tune on lower ones."""


def mismeasured(rig, seed):
    """Return the arm of `--arm-seed`, with wrong lengths, another claw and nonlinear servos too."""
    chance = random.Random(f"mismeasured {seed}")
    lengths = {key: getattr(rig.arm, key) + chance.uniform(-10, 10) for key in rig.arm.lengths}
    finger_mm = chance.choice([0.0, chance.uniform(37, 60)])
    servos = {name: servo.but(nonlinearity_deg=0.5) for name, servo in rig.servos.items()}
    gripper = rig.gripper.but(finger_mm=finger_mm)
    return with_uncalibrated_errors(
        rig.but(arm=rig.arm.but(**lengths), gripper=gripper, servos=servos), seed
    )


def soft(rig, seed):
    """Return the arm of `--arm-seed` at 6 Nm/rad, as with LeRobot's gain on a 5 V supply."""
    return with_uncalibrated_errors(_with_servos(rig, sag_deg_per_nm=9.55, lag_s=0.08), seed)


def twice_the_friction(rig, seed):
    servos = {
        name: servo.but(friction_nm=2 * servo.friction_nm, friction_share=2 * servo.friction_share)
        for name, servo in rig.servos.items()
    }
    return with_uncalibrated_errors(rig.but(servos=servos), seed)


def no_friction(rig, seed):
    return with_uncalibrated_errors(_with_servos(rig, friction_nm=0.0, friction_share=0.0), seed)


def scatter(rig, seed):
    """Return the arm of `--arm-seed`, with servos that stop up to 0.25 degrees off at random."""
    return with_uncalibrated_errors(_with_servos(rig, scatter_deg=0.25), seed)


def _with_servos(rig, **changes):
    return rig.but(servos={name: servo.but(**changes) for name, servo in rig.servos.items()})


class Board:
    """Puts a pulse board before a simulator: its widths come in steps, and its clock may be off."""

    def __init__(self, simulator, step_us=1.0, stretch=1.0):
        self._simulator, self._step_us, self._stretch = simulator, step_us, stretch

    def write(self, pulses_us):
        step_us = self._step_us
        self._simulator.write(
            tuple(round(us / step_us) * step_us * self._stretch for us in pulses_us)
        )

    def __getattr__(self, name):
        return getattr(self._simulator, name)


class Unhurried(SimulatedOperator):
    """The simulated operator, except that it declines the speed rounds."""

    def ask(self, question):
        return Key.NO if isinstance(question.goal, RoundsOffered) else super().ask(question)


@contextmanager
def on_the_bench(rig, simulator):
    """Yield a machine that touches no state folder, and runs as fast as it can."""
    options = {"clock": ManualClock(), "journal": "never", "believed": rig}
    with assemble(choose_arm(rig, "sim", arm_seed=0), simulator=simulator, **options) as machine:
        yield machine


def calibrated(rig, true_rig, seed=0, eye_mm=1.0, backend="sim"):
    """Return the rig that `run` uses after `calibrate --auto`. A touch raises FaultError.

    The backend is sim, or pca9685: the twin behind that chip's coarser pulses.
    """
    world = Twin(true_rig, tower(rig))
    board = Board(world, BACKENDS[backend].command_step(rig))
    operator = Unhurried(SimulatedView(true_rig, world, seed), seed, eye_mm)
    touches = []
    with tempfile.TemporaryDirectory() as folder, on_the_bench(rig, board) as machine:
        machine.controller.on_scene.append(
            lambda scene: scene.fault and touches.append(scene.fault)
        )
        try:
            notebook = Notebook.open(rig, BACKENDS[backend], Path(folder))
            return within_reach(run_wizard(machine, operator, notebook).rig)
        finally:
            if touches:  # Even one on the way to rest, which the wizard only mentions.
                raise FaultError(touches[0])


def aiming_errors_mm(believed, true_rig):
    """Return how far from each disk's place the twin's hand comes to rest: rows of x, y and z.

    The puzzle is moved out of its way. It comes down on the smallest disk at every level of every
    peg, and on the largest on every plinth.
    """
    aside = {name: Place(x_mm=-1000, y_mm=100 * n) for n, name in enumerate(true_rig.pegs.at)}
    cleared = true_rig.but(
        pegs=true_rig.pegs.but(at=aside), rest=true_rig.rest.but(support_height_mm=0.0)
    )
    twin, pulses, disks = Twin(cleared, tower(true_rig)), PulseMap(believed), believed.disks
    stance, errors = Choreographer(believed).rest, []
    for peg, true_peg in zip(stations(believed).values(), stations(true_rig).values(), strict=True):
        for disk, level in [*((1, level) for level in range(disks.count)), (disks.count, 0)]:
            up_mm = believed.grip_height_mm + level * disks.thickness_mm
            grip_mm = min(believed.grasp(disk).holding_mm, believed.grasp(disk).open.gap_mm)
            angle_deg, radius_mm, height_mm = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + up_mm)
            depth_mm = believed.grip_depth_mm(disk)
            spot = Spot(angle_deg, radius_mm + depth_mm, height_mm)
            pose = pose_at(believed, spot, grip_mm)
            # After a long swing, the base would coast to somewhere within its play.
            above = pose_at(believed, spot._replace(height_mm=height_mm + 8), grip_mm)
            beside = [] if level else [above.with_base(angle_deg - 1)]
            for goal in (*beside, above, pose):
                way = creep(believed, stance, goal)
                stance = way.end
                for frame in way.frames + way.frames[-1:] * 15:
                    twin.write(pulses.point(frame).pulses_us)
            if fault := twin.sense():
                raise FaultError(fault)
            pose = twin.world().pose.with_grip(grip_mm)
            beyond = 1 + depth_mm / radius_mm
            wanted = (true_peg.x_mm * beyond, true_peg.y_mm * beyond, true_peg.floor_mm + up_mm)
            errors.append(forward(true_rig, pose)[-1] - wanted)
    return np.array(errors)


class Row(NamedTuple):
    rig: str
    make_arm: object = with_uncalibrated_errors
    eye_mm: float = 1.0
    backend: str = "sim"
    seeds: int = 20


ROWS = (
    Row("braccio", mismeasured, seeds=100),
    Row("braccio"),
    Row("braccio", eye_mm=2.0),
    Row("braccio", backend="pca9685"),
    Row("mearm"),
    Row("eezybotarm"),
    Row("so101", eye_mm=HAND_MM),
    Row("so101", soft, eye_mm=HAND_MM),
    Row("sixdof"),
    Row("crane"),
    Row("braccio", twice_the_friction),
    Row("braccio", no_friction),
    Row("braccio", scatter),
)


def solve(believed, true_rig, kind=Twin, step_us=1.0, speed=1.0):
    """Return the fault that ended a solve of the whole tower, if any, and the simulator."""
    world = kind(true_rig, tower(true_rig))
    return _outcome(believed, world, step_us, speed).fault, world


def _outcome(believed, world, step_us, speed=1.0):
    motion = Choreographer(believed, speed)
    return dry_run(believed, tower(believed), simulator=Board(world, step_us), motion=motion)


class Trial(NamedTuple):
    seed: int
    solved_before: bool
    measured: object = None
    problem: str | None = None
    errors_mm: object = None


def in_the_twin(row, seed):
    rig = load_rig(row.rig)
    true_rig, step_us = row.make_arm(rig, seed), BACKENDS[row.backend].command_step(rig)
    trial = Trial(seed, solve(rig, true_rig, step_us=step_us)[0] is None)
    try:
        measured = calibrated(rig, true_rig, seed, row.eye_mm, row.backend)
    except HanoiError as error:
        how = "TOUCHED" if isinstance(error, FaultError) else "stopped"
        return trial._replace(problem=f"{how}: {error}")
    fault, _ = solve(measured, true_rig, step_us=step_us)
    problem, errors_mm = fault and f"twin: {fault.message}", aiming_errors_mm(measured, true_rig)
    return trial._replace(measured=measured, problem=problem, errors_mm=errors_mm)


def in_physics(row, trial):
    rig = load_rig(row.rig)
    step_us = BACKENDS[row.backend].command_step(rig)
    world = Physics(row.make_arm(rig, trial.seed), tower(rig))
    return _outcome(trial.measured, world, step_us)


def measure(row, seeds, physics_seeds):
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(partial(in_the_twin, row), seeds))
        solved = [trial for trial in trials if not trial.problem]
        judged = [trial for trial in trials[:physics_seeds] if trial.measured]
        physics = list(pool.map(partial(in_physics, row), judged))
    errors_mm = np.vstack([trial.errors_mm for trial in trials if trial.measured])
    touched = sum("TOUCHED" in (trial.problem or "") for trial in trials)
    seconds = [outcome.seconds / outcome.moves for outcome in physics if not outcome.fault]
    cells = (
        row.rig
        if row.make_arm is with_uncalibrated_errors
        else f"{row.rig}, {row.make_arm.__name__}",
        f"±{row.eye_mm:g} mm",
        f"{BACKENDS[row.backend].command_step(load_rig(row.rig)):.3g} us",
        f"{sum(trial.solved_before for trial in trials)} of {len(trials)}",
        str(touched),
        f"{np.hypot(*errors_mm.T[:2]).max():.1f} / {np.abs(errors_mm[:, 2]).max():.1f} mm",
        f"{len(solved)} of {len(trials)}",
        f"{len(seconds)} of {len(trials[:physics_seeds])}",
        f"{min(seconds, default=0):.2f} to {max(seconds, default=0):.2f}",
    )
    notes = [f"seed {trial.seed}, {trial.problem}" for trial in trials if trial.problem]
    for trial, outcome in zip(judged, physics, strict=True):
        if outcome.fault:
            notes.append(f"seed {trial.seed}, physics: {outcome.fault.message}")
    return cells, notes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", default=",".join(map(str, range(len(ROWS)))))
    parser.add_argument("--seeds", type=int, help="by default 100 in row 0, and 20 in the rest")
    parser.add_argument("--physics-seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    print(
        "| Rig | Eye | Pulse step | Uncalibrated, twin | Touches "
        "| Worst aim, level / upright | Calibrated, twin | Calibrated, physics "
        "| Seconds a move, rest to rest |\n" + "|---" * 9 + "|"
    )
    for row in (ROWS[int(number)] for number in options.rows.split(",")):
        seeds = range(options.first_seed, options.first_seed + (options.seeds or row.seeds))
        cells, notes = measure(row, seeds, options.physics_seeds)
        print(f"| {' | '.join(cells)} |", flush=True)
        print(*(f"    {note}" for note in notes), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main()
