"""Teaching part of an arm again once it has drifted, and what becomes of its drift record."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from hanoi_robot.backends import SERIAL, TWIN
from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.drift import store
from hanoi_robot.drift.store import DriftStore
from hanoi_robot.errors import MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.drifted_notes import after_drift
from hanoi_robot.rig.calibration.fit import poses_of
from hanoi_robot.rig.calibration.measurements import Notes, ServoNotes, ServoReading
from hanoi_robot.rig.calibration.models import model_for
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.drift import Drift, read_drift
from hanoi_robot.workshop.calibration.mark_stage import teach_marks
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.stored_drift import correction_in_force
from testbed.rigs import edited, shipped
from tests.recorded_arms import recorded_arm
from tests.workshop.calibration.test_mark_stage import MOVED_B
from tests.workshop.calibration.workbench import (
    Session,
    arm,
    assert_aims,
    assert_solves,
    sighted,
    with_perfect_marks,
)

BRACCIO = shipped("braccio")
DRIFT = read_drift("base=2,shoulder=-2,elbow=2,sag=30", BRACCIO)
DRIFTED = DRIFT.apply(arm())


@pytest.fixture(scope="module")
def record():
    """Any arm's record will do, since a correction outlasts a record that no longer fits."""
    return recorded_arm("crane").record


@pytest.fixture
def correct(record):
    """Store a drift record and a correction in a folder, as a check does."""

    def save(folder: Path, drift=DRIFT, calibrated_in=None):
        rig = within_reach(load_calibration(calibrated_in or folder).apply(BRACCIO))
        drifts = DriftStore(rig, folder)
        drifts.record = record
        drifts.correction = drift
        folder.mkdir(parents=True, exist_ok=True)
        drifts.save()
        return folder

    return save


@pytest.fixture
def folder(calibrated_folder, correct):
    return correct(calibrated_folder)


def with_zero(name, zero_deg, drift=DRIFT):
    return drift.but(zeros_deg=drift.zeros_deg | {name: zero_deg})


@pytest.mark.parametrize("name", ["braccio", "mearm", "crane", "so101"])
def test_updated_measurements_mean_on_the_drifted_arm_what_they_meant_before(name):
    rig = shipped(name)
    joints = rig.arm.joint_names
    drift = Drift(zeros_deg=dict.fromkeys(joints, -3.0), sags_percent=dict.fromkeys(joints, 50.0))
    reading = ServoReading(angle_deg=20.0, command=rig.servos["base"].encoding.command(20.0))
    notes = Notes(
        servos={"base": ServoNotes(direction=1, readings=(reading,))},
        sightings=tuple(sighted(rig, mark) for mark in model_for(rig).marks(rig)),
    )
    updated = after_drift(notes, rig, drift)
    drifted = drift.apply(rig)
    poses = poses_of(rig, notes.sightings)
    assert np.abs(poses_of(drifted, notes.sightings) - poses).max() > 2
    assert poses_of(drifted, updated.sightings) == pytest.approx(poses, abs=0.02)
    command = updated.servos["base"].readings[0].command
    assert drifted.servos["base"].encoding.angle_deg(command) == pytest.approx(20.0)


def test_a_peg_is_taught_by_the_corrected_arm_and_an_interruption_adds_no_drift(folder):
    stored = (folder / store.FILE_NAME).read_bytes()
    notebook = Notebook.open(BRACCIO, TWIN, folder, pegs=["A"])
    assert_aims(notebook.fit().rig, DRIFTED, within_mm=4.0)  # Peg A itself is not known.
    with_perfect_marks(notebook, DRIFTED, leave=2)
    for again in ({}, {"pegs": ["A"]}):
        assert Notebook.open(BRACCIO, TWIN, folder, **again).notes == notebook.notes
    assert (folder / store.FILE_NAME).read_bytes() == stored

    notebook = Notebook.open(BRACCIO, TWIN, folder, pegs=["B"])
    notebook.finish(with_perfect_marks(notebook, DRIFTED).fit().rig)
    assert_aims(load_calibration(folder).apply(BRACCIO), DRIFTED)
    assert "carried_drift" not in (folder / "calibration.json").read_text()


def test_unfinished_work_starts_afresh_once_the_correction_has_changed(folder, correct):
    with_perfect_marks(Notebook.open(BRACCIO, TWIN, folder, pegs=["A"]), DRIFTED, leave=1)
    further = with_zero("base", 4.0)
    notebook = Notebook.open(BRACCIO, TWIN, correct(folder, further))
    assert "correction has changed" in notebook.opening
    assert [mark.peg for mark in notebook.missing_marks] == ["A"] * 4
    assert notebook.notes.carried_drift == further


def test_the_correction_outlasts_an_edit_to_the_peg_that_is_taught_again(folder):
    assert Notebook.open(edited(MOVED_B), TWIN, folder, pegs=["B"]).notes.carried_drift == DRIFT


@pytest.mark.usefixtures("short_trial")
def test_a_servo_that_slipped_far_is_taught_alone_while_the_others_keep_their_correction(folder):
    true_rig = with_zero("shoulder", -14.0).apply(arm())
    session = Session(BRACCIO, true_rig, folder, servos=["shoulder"]).run()
    assert len(session.eye.marks) == 4
    assert correction_in_force(BRACCIO, folder) == Drift()
    assert_solves(load_calibration(folder).apply(BRACCIO), true_rig)


@pytest.mark.parametrize(("shoulder_deg", "eye_slip_mm", "taught"), [(-1, 0, 12), (-2, 15, 5)])
def test_kept_marks_are_taught_again_only_if_another_joint_has_slipped_too(
    folder, shoulder_deg, eye_slip_mm, taught
):
    true_rig = with_zero("shoulder", shoulder_deg).apply(arm())
    notebook = Notebook.open(BRACCIO, TWIN, folder, servos=["base"])
    taken = []

    def sight(mark, may_go_back):
        taken.append(mark)
        return sighted(true_rig, mark, too_high_mm=eye_slip_mm if len(taken) == 2 else 0.0)

    fit = teach_marks(notebook, sight, lambda news: None)
    assert len(taken) == taught
    assert_aims(fit.rig, true_rig)


def finish_unchanged(folder, backend=TWIN):
    """Save a folder's calibration again, with the very same figures."""
    stored = load_calibration(folder)
    Notebook(BRACCIO, backend, folder, stored.notes, "").finish(stored.apply(BRACCIO))


def test_the_same_figures_retire_the_record_of_every_arm_that_shares_them(folder, correct):
    real = shutil.copytree(folder, real_arm_folder(BRACCIO))
    plain = [choose_arm(BRACCIO, backend).folder for backend in ("sim", "physics")]
    sharing = [correct(each, calibrated_in=real) for each in plain]
    seeded = shutil.copytree(folder, real.with_name("seed-1"))
    folders = [real, *sharing, seeded]
    assert [correction_in_force(BRACCIO, each) for each in folders] == [DRIFT] * 4
    finish_unchanged(real, SERIAL)
    assert [correction_in_force(BRACCIO, each) for each in folders] == [Drift()] * 3 + [DRIFT]


def test_a_calibration_that_cannot_be_saved_leaves_the_correction_in_force(folder):
    (folder / "calibration.previous.json").mkdir()
    with pytest.raises(MachineError, match="cannot be written"):
        finish_unchanged(folder)
    assert correction_in_force(BRACCIO, folder) == DRIFT


def test_a_crash_before_the_record_is_retired_does_not_correct_the_arm_twice(folder, mocker):
    mocker.patch.object(store, "write_atomically", side_effect=OSError(28, "No space left"))
    notebook = Notebook.open(BRACCIO, TWIN, folder, servos=["wrist_roll"])
    with pytest.raises(MachineError, match=r"calibration is saved.*No space left"):
        notebook.finish(notebook.fit().rig)
    assert correction_in_force(BRACCIO, folder) == Drift()
