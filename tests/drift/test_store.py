"""`drift.json`."""

import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from hanoi_robot.drift.store import FILE_NAME, KEPT_DAYS, DriftStore, retire_drift
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.drift import Drift
from testbed.rigs import shipped

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "drift-1" / FILE_NAME
CRANE = shipped("crane")


@pytest.fixture
def folder(tmp_path):
    shutil.copy(VERSION_1, tmp_path)
    return tmp_path


def test_version_1_opens_whole_and_is_saved_as_it_was(folder):
    store = DriftStore(CRANE, folder)
    assert store.correction.zeros_deg["base"] == pytest.approx(2, abs=0.2)
    assert (store.stale, len(store.days), len(store.record.tour.first)) == (None, 1, 3)
    assert len(store.record.landmarks.pegs) > 50
    assert store.record.patches.grains.shape[1:] == (24, 24)
    assert store.corrected_rig.servos["base"].centre_us == pytest.approx(1450 - 2 * 9.44, abs=2)
    store.save()
    assert json.loads((folder / FILE_NAME).read_bytes()) == json.loads(VERSION_1.read_bytes())


def test_another_calibration_drops_the_record_and_the_correction(folder):
    store = DriftStore(Drift(zeros_deg={"lift": 0.1}).apply(CRANE), folder)
    assert (store.record, store.correction, store.days) == (None, Drift(), ())
    assert "calibrated since" in store.stale


def test_a_retired_record_is_stale_although_the_calibration_is_the_same(folder):
    retire_drift(folder)
    store = DriftStore(CRANE, folder)
    assert (store.record, store.correction) == (None, Drift())
    assert "calibrated since" in store.stale


def test_taller_disks_make_the_tour_stale_and_leave_the_correction(folder):
    store = DriftStore(CRANE.but(disks=CRANE.disks.but(thickness_mm=10.0)), folder)
    assert store.record is None
    assert "puzzle" in store.stale
    assert store.correction.zeros_deg


def test_the_history_has_the_last_check_of_each_of_the_latest_days(folder):
    store = DriftStore(CRANE, folder)
    days = [date(2030, 1, 1) + timedelta(number) for number in range(KEPT_DAYS + 5)]
    for day in days:
        store.note_day(day, Drift())
        store.note_day(day, Drift(zeros_deg={"base": 1.0}))
    assert [each.day for each in store.days] == days[-KEPT_DAYS:]
    assert all(each.drift.zeros_deg for each in store.days)


def test_a_record_that_cannot_be_stored_is_not_used(folder):
    record = DriftStore(CRANE, folder).record
    store = DriftStore(CRANE, folder / FILE_NAME / "no folder")
    with pytest.raises(MachineError, match="cannot be written"):
        store.take_record(record)
    assert store.record is None


def test_a_record_whose_bound_is_less_than_the_correction_is_refused(folder):
    store = DriftStore(CRANE, folder)
    tour = store.record.tour
    narrow = tour.model_copy(update={"bound": tour.bound.times(0.2)})
    with pytest.raises(InputError, match="room for only 1 degrees"):
        store.take_record(store.record.model_copy(update={"tour": narrow}))
    assert (folder / FILE_NAME).read_bytes() == VERSION_1.read_bytes()


def test_a_store_that_may_not_write_leaves_the_file_alone(folder):
    store = DriftStore(CRANE, folder, writable=False)
    store.correction = Drift()
    store.save()
    assert (folder / FILE_NAME).read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize(
    ("keys", "value", "words"),
    [
        (["version"], 2, "newer release"),
        (["version"], "one", "damaged"),
        (["correction", "zeros_deg", "base"], 9.0, "damaged, at correction"),
        (["correction", "zeros_deg", "elbow"], 1.0, "damaged, at correction"),
        (["record", "tour", "bound"], [50, 70], "damaged, at record.tour.bound"),
        (["record", "tour", "first", 0, "pose"], [0, 0, 0, 0, 0], "damaged, at record"),
        (["record", "seen"], [], "damaged, at record"),
        (["record", "edges"], [], "damaged, at record"),
        (["record", "edges", 0, 2], [900, 10], "damaged, at record"),
        (["record", "table", 0, 2], "ff", "damaged, at record.table"),
        (["record", "viewpoint", "focal_px"], 0, "damaged, at record.viewpoint"),
        (["record", "alarm_mm"], -1, "damaged, at record.alarm_mm"),
    ],
)
def test_a_damaged_file_is_refused_and_left_as_it_is(folder, keys, value, words):
    document = json.loads(VERSION_1.read_bytes())
    table = document
    for key in keys[:-1]:
        table = table[key]
    table[keys[-1]] = value
    (folder / FILE_NAME).write_text(json.dumps(document))
    with pytest.raises(InputError, match=words):
        DriftStore(CRANE, folder)
    assert json.loads((folder / FILE_NAME).read_bytes()) == document
