"""`hanoi-robot drift`, and what a record changes in `run` and `resume`."""

import json
import shutil
from pathlib import Path

import cv2
import pytest

RECORDED = Path(__file__).parents[1] / "fixtures" / "drift-1" / "drift.json"
"""A crane whose base has slipped by 2 degrees, and is corrected."""


@pytest.fixture
def crane(cli):
    return lambda command, *flags: cli(command, "--rig", "crane", "--fast", *flags)


@pytest.fixture
def stored(state_dir):
    path = state_dir / "crane" / "simulated" / "drift.json"
    path.parent.mkdir(parents=True)
    shutil.copy(RECORDED, path)
    return path


def test_record_then_correct_then_run_with_and_without_the_camera(crane, state_dir):
    status, out, _ = crane("drift", "--record")
    assert (status, "so its alarm is" in out) == (0, True)

    slipped = "--true-drift", "base=4"
    status, out, err = crane("drift", "--json", *slipped)
    assert (status, json.loads(out)) == (0, {"mm": pytest.approx(9.1, abs=0.5), "corrected": True})
    assert "the base has slipped by 4.0 degrees" in err
    assert "Warning: Drift is growing" in err
    assert cv2.imread(str(state_dir / "crane" / "simulated" / "drift.jpg")) is not None

    status, out, _ = crane("run", "--disks", 2, "--json", *slipped)
    assert (status, json.loads(out)["drift"]) == (0, None)

    status, out, err = crane("run", "--disks", 1, "--json", "--camera", "sim")
    assert (status, json.loads(out)["drift"]["corrected"]) == (0, True)
    assert "Checking the arm for drift." in err


def test_a_run_past_the_bound_moves_no_disk_and_resumes_once_that_is_mended(crane, stored):
    flags = "--camera", "sim", "--json"
    status, out, _ = crane("run", "--disks", 1, "--true-drift", "base=-7", *flags)
    result = json.loads(out)
    assert (status, result["moves"], result["fault"]["code"]) == (1, 0, "drift")
    assert result["drift"] == {"mm": pytest.approx(20.4, abs=1.5), "corrected": False}
    assert (
        json.loads(stored.read_bytes())["correction"]
        == json.loads(RECORDED.read_bytes())["correction"]
    )

    status, out, _ = crane("resume", "--true-drift", "base=2", *flags)
    result = json.loads(out)
    assert (status, result["solved"], result["drift"]["corrected"]) == (0, True, False)


def test_a_mishap_without_a_camera_points_to_the_stored_correction(crane, stored):
    status, _, err = crane("run", "--disks", 2, "--true-drift", "base=-5")
    assert (status, "This arm is corrected for drift" in err) == (1, True)


def test_forgetting_mends_a_damaged_file_and_can_be_done_twice(crane, stored):
    stored.write_text("{")
    status, _, err = crane("run", "--disks", 1)
    assert (status, "drift --forget" in err) == (2, True)
    assert "are dropped" in crane("drift", "--forget").out
    assert "nothing was dropped" in crane("drift", "--forget").out
    assert crane("run", "--disks", 1).status == 0


def test_a_stale_record_is_named_once_and_a_run_goes_on_unchecked(crane, stored):
    stored.write_text(json.dumps(json.loads(RECORDED.read_bytes()) | {"calibration": ""}))
    status, _, err = crane("drift")
    assert (status, err.count("The drift record is stale")) == (2, 1)
    status, out, err = crane("run", "--disks", 1, "--camera", "sim", "--json")
    assert (status, json.loads(out)["drift"], err.count("record is stale")) == (0, None, 1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "has no drift record"),
        (("--camera", "none"), "Drift is measured with a camera"),
        (("--backend", "serial", "--port", "no-board"), "camera teach"),
        (("--record", "--forget"), "one at a time"),
        (("--trust-aim",), "Add --record"),
        (("--true-drift", "shoulder=1"), "like base=1.5,lift=-1,sag=30"),
    ],
)
def test_what_cannot_be_done_is_refused_before_anything_moves(cli, flags, words):
    status, out, err = cli("drift", "--rig", "crane", *flags)
    assert (status, out) == (2, "")
    assert words in err
