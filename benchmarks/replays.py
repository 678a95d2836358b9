"""Compares replays with what the simulator really did, for every shipped rig.

    python -m benchmarks.replays [--disks 3] [--rate 0.3] [--first-seed 11000]

Each rig solves with and without a camera, and with and without mishaps. It then runs out of the
box, uncalibrated. Last, one arm checks itself for drift. `testbed/replays.py` is the judge.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from itertools import product

import cv2

from testbed.remembering import remembering
from testbed.replays import recording_in, untruths, watched_run

RIGS = ("braccio", "sixdof", "mearm", "eezybotarm", "crane", "so101")


def cases(rate, first_seed):
    """Yield each run's rig and options."""
    matrix = product(RIGS, ("none", "sim"), (0.0, rate))
    for seed, (rig, camera, mishaps) in enumerate(matrix, start=first_seed):
        yield rig, {"camera": camera, "mishaps": mishaps, "seed": seed}
    for seed, rig in enumerate(RIGS, start=first_seed):
        yield rig, {"arm_seed": seed}
    yield "braccio", {"camera": "sim", "mishaps": rate, "seed": first_seed, "drift": True}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--disks", type=int, default=3)
    parser.add_argument("--rate", type=float, default=0.3)
    parser.add_argument("--first-seed", type=int, default=11_000)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    counts = Counter(untruths=0)
    with tempfile.TemporaryDirectory() as folder, remembering():
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        for rig, flags in cases(options.rate, options.first_seed):
            run = watched_run(rig, disks=options.disks, **flags)
            said = recording_in(run.page)
            wrong = untruths(run)
            ending = said["fault"]["code"] if said["fault"] else "solved"
            print(f"{rig} {flags}: {ending}", *wrong, sep="\n    ", flush=True)
            counts.update(runs=1, untruths=len(wrong), grips=len(run.onlooker.grips))
            counts.update(
                f"captions: {each['result']}" for each in said["captions"] if each["result"]
            )
            counts.update(f"marks: {each['kind']}" for each in said["incidents"])
            counts.update([f"endings: {ending}"])
    print(*(f"{count:>7} {what}" for what, count in sorted(counts.items())), sep="\n")
    sys.exit(1 if counts["untruths"] else 0)


if __name__ == "__main__":
    main()
