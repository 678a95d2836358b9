"""Design for seeded arms, and judge each design in physics, which the search never sees.

python -m benchmarks.design [seeded|shop|RIG] [--puzzle KIND] [--count N] [--first-seed N]

Each simulated arm has the errors of `--arm-seed`, and is calibrated by the simulated eye first.
"""

import argparse
import random
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import tomlkit

from benchmarks.calibration import FIRST_SEED, calibrated, solve
from hanoi_robot.errors import HanoiError
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.workshop.design import PuzzleKind, design_for
from hanoi_robot.workshop.design.placement import site_of
from testbed.rigs import edited_text

SHOP_PUZZLE = Path(__file__).parents[1] / "testbed/rig_files/shop-puzzle-as-bought.toml"


def seeded_arm(seed):
    """Return the text of a shipped arm with other links, another claw and no puzzle."""
    chance = random.Random(f"arm {seed}")
    name = chance.choice((("braccio", "sixdof"), ("mearm", "eezybotarm"))[seed % 2])
    tables = tomlkit.parse(edited_text(name=name))
    for link in ("upper_arm_mm", "forearm_mm"):
        tables["arm"][link] = chance.randint(80, 160)
    claw, opening_mm = tables["gripper"], chance.randint(35, 70)
    claw["finger_mm"] = round(claw.get("finger_mm", 0) * max(opening_mm / claw["opening_mm"], 1))
    claw["opening_mm"] = opening_mm
    for table in ("rest", "disks", "pegs", "motion"):
        del tables[table]
    return tomlkit.dumps(tables)


def in_physics(rig, seed):
    """Return what kept a calibrated arm from solving, if anything."""
    true_rig = with_uncalibrated_errors(rig, seed)
    try:
        fault, _ = solve(calibrated(rig, true_rig, seed), true_rig, Physics)
    except HanoiError as error:
        return f"calibration: {error}"
    return fault and fault.message


def designed(text, keep_puzzle=False, puzzle=None):
    """Return the rig as it is read back from its file, and a line about it."""
    began = time.process_time()
    try:
        design = design_for(text, "rig", keep_puzzle=keep_puzzle, puzzle=puzzle)
    except HanoiError as error:
        return None, f"{time.process_time() - began:.0f} s; {error}"
    rig, report = parse_rig(design.text, "rig"), design.report
    return rig, (
        f"{time.process_time() - began:.0f} s; {rig.disks.count} disks at "
        f"{site_of(rig).radius_mm} mm, {report.seconds_per_move:.2f} s a move, "
        f"pace {rig.motion.pace:g}, check {report.solves.clean} of {report.solves.arms}"
    )


def one_seeded(puzzle, seed):
    rig, line = designed(seeded_arm(seed), puzzle=puzzle)
    problem = rig and in_physics(rig, seed)
    print(f"{seed}: {line}; {problem or 'solves' if rig else ''}", flush=True)
    return bool(rig), bool(rig and not problem)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", nargs="?", default="seeded")
    parser.add_argument("--puzzle", type=PuzzleKind)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    with ProcessPoolExecutor() as pool:
        if options.what == "seeded":
            designs, solves = zip(
                *pool.map(partial(one_seeded, options.puzzle), seeds), strict=True
            )
            print(
                f"{sum(designs)} of {len(seeds)} get a design, and {sum(solves)} solve in physics."
            )
            return
        if options.what == "shop":
            rig, line = designed(SHOP_PUZZLE.read_text(), keep_puzzle=True)
        else:
            rig, line = designed(edited_text(name=options.what), puzzle=options.puzzle)
        problems = list(pool.map(partial(in_physics, rig), seeds))
    print(line, *filter(None, problems), sep="\n")
    print(f"{problems.count(None)} of {len(seeds)} calibrated arms solve in physics.")


if __name__ == "__main__":
    main()
