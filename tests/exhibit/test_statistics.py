"""The daily counts, their file and their export."""

import csv
import io
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit.statistics import FILE_NAME, Statistics
from testbed.exhibit.live import LiveExhibit
from testbed.exhibit.rigging import ClockCalendar

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = FIXTURES / "format-1"


@pytest.fixture
def figures(tmp_path):
    return Statistics(tmp_path, ClockCalendar(ManualClock()))


def test_figures_are_kept_by_the_day_and_stop_growing(tmp_path):
    calendar = ClockCalendar(ManualClock())
    figures = Statistics(tmp_path, calendar)
    for _ in range(802):
        calendar.start += timedelta(days=1)
        figures.add(plays=1)
    figures.add(plays=1)
    figures.save()
    days = Statistics(tmp_path, calendar).days
    assert [day.plays for day in days] == [2] + [1] * 799


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        ('汉诺塔, "Hall 2"', '汉诺塔, "Hall 2"'),
        ("=1+1", "'=1+1"),
        ("\t @SUM(A1)", "'@SUM(A1)"),
        ("a;=1\n-2", "a,=1 -2"),
    ],
)
def test_a_title_stays_text_in_a_spreadsheet(figures, title, cell):
    figures.add(moves=1)
    (row,) = csv.DictReader(io.StringIO(figures.as_csv(title).removeprefix("\ufeff")))
    assert (row["date"], row["moves"], row["exhibit"]) == ("2026-03-02", "1", cell)


def test_released_figures_become_the_second_format_and_keep_their_columns(tmp_path):
    calendar = ClockCalendar(ManualClock())
    second = FIXTURES / "format-2" / FILE_NAME
    shutil.copy(FIXTURES / "format-1" / FILE_NAME, tmp_path)
    figures = Statistics(tmp_path, calendar)
    figures.add(retries=1, uptime_h=1.5, powered_h=0.5)
    figures.save()
    assert json.loads(figures.file.path.read_bytes()) == json.loads(second.read_bytes())
    table = Statistics(second.parent, calendar).as_csv("Hall").removeprefix("\ufeff")
    assert [" ".join(row) for row in csv.reader(io.StringIO(table))] == [
        "date plays challenges races solves moves pauses faults exhibit uptime_h retries powered_h",
        "2026-03-02 0 0 1 1 3 0 1 Hall 1.5 1 0.5",
    ]


def test_status_names_the_last_fault_after_the_log_has_gone(cli):
    assert json.loads(cli("status", "--json").out)["last_fault"] is None
    with LiveExhibit(disks=2) as exhibit:
        exhibit.inject("collision")
        exhibit.wait_for(lambda state: state["status"] == "out_of_order")
        exhibit.stop()
    folder = exhibit.runner.show.machine.folder
    figures = (folder / "exhibit-figures.json").rename(folder / "aside")
    log = (folder / "robot.log").rename(folder / "robot.log.2")
    assert "collision" in cli("status").out.partition("Fault:")[2]
    log.unlink()
    figures.rename(folder / "exhibit-figures.json")
    assert json.loads(cli("status", "--json").out)["last_fault"]["code"] == "collision"
