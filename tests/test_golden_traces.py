"""Every frame of a whole solve, against a recording.

A recording changes only when motion is meant to: `python -m tests.test_golden_traces` writes both
again.
"""

import csv
import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from hanoi_robot.cli.app import main
from hanoi_robot.files import shipped

FIRST_RIGS = Path(__file__).parent / "fixtures" / "first-rigs"
FIRST_RELEASE_DIGESTS = FIRST_RIGS / "traces.json"
FIRST_RELEASE_RUNS = [
    f"{name} {speed}" for name in ("braccio", "mearm", "eezybotarm") for speed in (1, 0.5)
]
SHIPPED_DIGESTS = Path(__file__).with_name("golden_traces.json")
SHIPPED_RIGS = sorted(path.stem for path in shipped("config").glob("*.toml"))


def traced(folder, *options):
    """Solve the tower in the twin, and return the rows of the trace."""
    trace = folder / "trace.csv"
    with suppress(SystemExit):
        main(["run", "--fast", "--trace", str(trace), *options])
    with trace.open(newline="") as file:
        return list(csv.DictReader(file))


def digest(rows, values):
    sha256 = hashlib.sha256(json.dumps(values).encode()).hexdigest()
    return {"columns": ",".join(rows[0]), "frames": len(rows), "sha256": sha256}


def first_release_digest(run, folder):
    name, speed = run.split()
    rows = traced(folder, "--rig", str(FIRST_RIGS / f"{name}.toml"), "--speed", speed)
    pulses = [[us for column, us in row.items() if column.endswith("_us")] for row in rows]
    return digest(rows, pulses)


def shipped_digest(name, folder):
    rows = traced(folder, "--rig", name)
    return digest(rows, rows)


@pytest.mark.parametrize("run", FIRST_RELEASE_RUNS)
def test_a_first_release_rig_file_gives_the_pulses_of_that_release(run, tmp_path):
    recorded = json.loads(FIRST_RELEASE_DIGESTS.read_text())
    assert first_release_digest(run, tmp_path) == recorded[run]


@pytest.mark.parametrize("name", SHIPPED_RIGS)
def test_a_shipped_rig_gives_its_recorded_trace_in_every_column(name, tmp_path):
    recorded = json.loads(SHIPPED_DIGESTS.read_text())
    assert shipped_digest(name, tmp_path) == recorded[name]


def record(path, digest_of, runs):
    digests = {}
    for run in runs:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HANOI_ROBOT_STATE_DIR"] = str(Path(folder) / "state")
            digests[run] = digest_of(run, Path(folder))
    path.write_text(json.dumps(digests, indent=2) + "\n")


if __name__ == "__main__":
    record(FIRST_RELEASE_DIGESTS, first_release_digest, FIRST_RELEASE_RUNS)
    record(SHIPPED_DIGESTS, shipped_digest, SHIPPED_RIGS)
