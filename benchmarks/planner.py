"""A million moves through `plan` and `verify`: `python -m benchmarks.planner`.

It also checks the distances between all arrangements of seven disks against their published sum.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import combinations_with_replacement, product
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.planner import Arrangement, count_moves, solve
from hanoi_robot.planner.formats import Format, write_moves

DISKS = 20
MOVES = 2**DISKS - 1
ROUNDS = 3
PROGRAM = [sys.executable, "-m", "hanoi_robot.cli.app"]
SCRIPT = f"""
def hanoi(n, source, target, spare):
    if n:
        hanoi(n - 1, source, spare, target)
        print(f"Move disk {{n}} from {{source}} to {{target}}")
        hanoi(n - 1, spare, target, source)
hanoi({DISKS}, "A", "C", "B")
"""


class Timing(NamedTuple):
    wall_s: float
    processor_s: float  # Unlike wall time, it does not grow when the machine is busy.


def plan_timings() -> dict[str, Timing]:
    """Return the best times of `plan` and of a plain script, which must print the same lines."""
    commands = {
        "plan": [*PROGRAM, "plan", "--disks", str(DISKS)],
        "plain script": [sys.executable, "-c", SCRIPT],
    }
    runs = {name: [_timed(command) for _ in range(ROUNDS)] for name, command in commands.items()}
    assert len({printed for rounds in runs.values() for _, printed in rounds}) == 1
    return {name: min(timing for timing, _ in rounds) for name, rounds in runs.items()}


def verify_timings() -> dict[str, Timing]:
    """Return the time of the whole `verify` command on 1,048,575 moves, by spelling."""
    moves = list(solve(Arrangement.tower(DISKS)))
    lists = {
        **{str(form): "".join(write_moves(moves, form)) for form in Format},
        "numbered sentences": "".join(f"Step {n}: {move}\n" for n, move in enumerate(moves, 1)),
        "one-line JSON": str([[d, ord(s) - 65, ord(t) - 65] for d, s, t in moves]),
    }
    timings = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "moves.txt")
        for name, text in lists.items():
            path.write_text(text, encoding="utf-8")
            timings[name], verdict = _timed([*PROGRAM, "verify", str(path)])
            assert verdict.startswith(f"Solved in {MOVES:,} moves"), verdict
    return timings


@cache
def total_distance(disks: int) -> int:
    """Sum the planner's distances over all pairs, without visiting five million of them.

    Largest disks that are home add nothing, and the pegs are symmetric. So pairs whose largest
    disk goes from A to B count six times, beside three copies of the smaller puzzle. Of those,
    each is as long as its mirror image played backwards.
    """
    if disks == 0:
        return 0
    pegs = ("A", "B", "C")
    others = list(product(pegs, repeat=disks - 1))
    mirror = {"A": "B", "B": "A", "C": "C"}
    starts = [Arrangement(pegs, (*rest, "A")) for rest in others]
    goals = [Arrangement(pegs, tuple(map(mirror.get, start.places))) for start in starts]
    crossing = sum(
        count_moves(starts[i], goals[j]) * (1 if i == j else 2)
        for i, j in combinations_with_replacement(range(len(starts)), 2)
    )
    return 6 * crossing + 3 * total_distance(disks - 1)


def _timed(command):
    began, used = time.perf_counter(), _children_s()
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return Timing(time.perf_counter() - began, _children_s() - used), printed


def _children_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    for title, timings in (("Printing", plan_timings), ("Verifying", verify_timings)):
        print(f"{title} {MOVES:,} moves:")
        for name, (wall_s, processor_s) in timings().items():
            print(f"  {name:20}{wall_s:6.1f} s ({processor_s:.1f} s of processor time)")
    total = total_distance(7) // 2
    print(f"Distances over all pairs of 7 disks sum to {total:,}.")
    assert total == 160_391_235, "OEIS A290004 has another sum."


if __name__ == "__main__":
    main()
