"""What `status` says of drift."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.backends.lock import LOCK_NAME, locked
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drift.store import FILE_NAME, retire_drift
from hanoi_robot.rig.drift import Drift
from tests.recorded_crane import store_record

CRANE = ("--rig", "crane")
SLIPPED = Drift(zeros_deg={"base": 1.52, "lift": 0.01}, sags_percent={"base": 0.2, "lift": -30})
CALIBRATION = Path(__file__).parents[1] / "fixtures" / "format-2" / "calibration.json"


@pytest.fixture
def folder():
    return choose_arm("crane").folder


def said(cli, *arm):
    """Return the words of the line on drift, and the same for JSON."""
    text = cli("status", *arm)
    assert text.status == 0
    [line] = (line for line in text.out.splitlines() if line.startswith("Drift:"))
    words = line.removeprefix("Drift:").strip()
    return words, json.loads(cli("status", *arm, "--json").out)["drift"]


def test_an_arm_may_have_no_record_or_nothing_to_correct(cli, folder):
    nothing = {"correction": None, "problem": None}
    assert said(cli, *CRANE) == ("no record", {"record": "none"} | nothing)
    store_record(folder)
    assert said(cli, *CRANE) == ("recorded, nothing corrected", {"record": "current"} | nothing)


def test_a_correction_is_shown_while_another_process_has_the_arm(cli, folder):
    store_record(folder, SLIPPED)
    cli("status", *CRANE, "--set", "B")
    with locked(folder / LOCK_NAME, "the arm"):
        words, report = said(cli, *CRANE)
    assert words == "recorded, and corrected: base +1.5 degrees, lift sag -30 %"
    assert Drift(**report["correction"]) == SLIPPED


def test_it_needs_no_opencv(folder):
    store_record(folder, SLIPPED)
    script = "import sys; sys.modules['cv2'] = None; from hanoi_robot.cli.app import main; main()"
    out = subprocess.check_output([sys.executable, "-c", script, "status", *CRANE], text=True)
    assert "base +1.5 degrees" in out


def test_a_new_calibration_leaves_a_stale_record_and_no_correction(cli, folder):
    store_record(folder, SLIPPED)
    retire_drift(folder)
    words, report = said(cli, *CRANE)
    assert "drift --record" in words
    assert report == {"record": "stale", "correction": None, "problem": words}


def test_a_calibrated_arm_keeps_its_correction_when_only_the_layout_differs(cli):
    arm = choose_arm("braccio", arm_seed=3)
    arm.folder.mkdir(parents=True)
    shutil.copy(CALIBRATION, arm.folder)
    with assemble(arm, journal="never") as machine:
        store_record(arm.folder, Drift(zeros_deg={"elbow": -2}), machine.rig)
    words, report = said(cli, "--arm-seed", 3)
    assert words.endswith("Still corrected: elbow -2.0 degrees.")
    assert report["record"] == "stale"

    (arm.folder / CALIBRATION.name).write_text("{")
    words, report = said(cli, "--arm-seed", 3)
    assert CALIBRATION.name in words
    assert report["record"] == "unusable"


@pytest.mark.parametrize("contents", [b"", b"\xff", b"[]", b'{"version": 1}', b'{"version": 99}'])
def test_a_damaged_file_does_not_hide_the_journal(cli, folder, contents):
    cli("status", *CRANE, "--set", "B:2,1")
    (folder / FILE_NAME).write_bytes(contents)
    words, report = said(cli, *CRANE)
    assert FILE_NAME in words
    assert report == {"record": "unusable", "correction": None, "problem": words}
    assert "Disks:    B:2,1" in cli("status", *CRANE).out
