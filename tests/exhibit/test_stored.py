"""The settings, the figures and the PIN, on the disk."""

import csv
import io
import json
import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.figures import Figures
from hanoi_robot.exhibit.json_store import StoredFile
from hanoi_robot.exhibit.pin import StaffLogin, has_pin, set_pin
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.exhibit.rigging import ClockCalendar

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def figures(tmp_path):
    return Figures(tmp_path / "figures.json", ClockCalendar(ManualClock()))


def test_files_of_the_first_format_stay_readable(state_dir):
    settings = StoredFile(FORMAT_1 / "exhibit-settings.json", Settings).load()
    assert (settings.title, settings.closes, settings.closed_days) == ("汉诺塔", "17:30", (1,))
    figures = Figures(FORMAT_1 / "exhibit-figures.json", ClockCalendar(ManualClock()))
    assert (figures.today.moves, figures.tally.faults[0].code) == (3, "stop_switch")
    state_dir.mkdir()
    shutil.copy(FORMAT_1 / "exhibit-pin.json", state_dir)
    assert StaffLogin(ManualClock()).log_in("471108")


def test_the_settings_have_a_second_format(tmp_path):
    file = StoredFile(Path(shutil.copy(FORMAT_1 / "exhibit-settings.json", tmp_path)), Settings)
    old = file.load()
    assert not old.supervised
    file.save(new := old.model_copy(update={"supervised": True}))
    assert json.loads(file.path.read_bytes())["version"] == 2
    assert StoredFile(FORMAT_1.with_name("format-2") / file.path.name, Settings).load() == new


@pytest.mark.parametrize(
    "content", [b"", b"\0" * 99, b"\xff\xfe\xfd", b"[]", b"{}", b'{"version": 1, "speed": 9}']
)
def test_a_damaged_file_is_reported_and_kept(tmp_path, content):
    file = StoredFile(tmp_path / "settings.json", Settings)
    file.path.write_bytes(content)
    assert file.load() is None
    assert "settings.json cannot be" in file.damage
    file.save(Settings(title="New"))
    assert (tmp_path / "settings.damaged.json").read_bytes() == content
    assert file.load().title == "New"


def test_a_newer_file_is_left_alone(tmp_path):
    (path := tmp_path / "settings.json").write_text('{"version": 3}')
    with pytest.raises(InputError, match="newer release"):
        StoredFile(path, Settings).load()


def test_without_its_settings_the_show_waits_for_staff():
    with Hall() as hall:
        hall.show.settings_file.path.write_text('{"version": 1, "hours": "clo')
        hall.restart()
        hall.run(1)
        status = hall.staff_status
        assert (status.reason, hall.scene.energised) == ("settings", False)
        assert [warning.key for warning in status.warnings] == ["settings_unreadable"]
        hall.staff.change_settings({})
        assert hall.staff_status.warnings == []


def test_what_cannot_be_saved_is_reported_and_settings_then_stay_as_they_were(mocker):
    with Hall() as hall:
        mocker.patch("hanoi_robot.exhibit.json_store.write_atomically", side_effect=OSError("full"))
        with pytest.raises(ApiError, match="cannot be saved"):
            hall.staff.change_settings({"speed": 0.3})
        hall.visitors.pause()
        hall.show.figures.save()
        assert hall.show.settings.speed == 1
        assert [warning.key for warning in hall.staff_status.warnings] == ["cannot_save"]


def test_figures_are_kept_by_the_day_and_stop_growing(tmp_path):
    calendar = ClockCalendar(ManualClock())
    figures = Figures(tmp_path / "figures.json", calendar)
    for _ in range(802):
        calendar.start += timedelta(days=1)
        figures.count("plays")
    figures.count("plays")
    figures.save()
    days = Figures(tmp_path / "figures.json", calendar).days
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
    figures.count("moves")
    (row,) = csv.DictReader(io.StringIO(figures.as_csv(title).removeprefix("\ufeff")))
    assert (row["date"], row["moves"], row["exhibit"]) == ("2026-03-02", "1", cell)


def guess(login, pin):
    with pytest.raises(ApiError) as caught:
        login.log_in(pin)
    return caught.value.code, caught.value.retry_in_s


def test_there_is_no_default_pin_and_a_set_one_is_hashed(state_dir):
    login = StaffLogin(ManualClock())
    assert guess(login, "0000") == ("no_pin", None)
    for bad in "", "123", "12 34", "abcd", "1" * 13:
        with pytest.raises(InputError, match="4 to 12 digits"):
            set_pin(bad)
    assert not has_pin()
    set_pin("９０８１７２６３５４\n")
    assert "9081726354" not in (state_dir / "exhibit-pin.json").read_text()
    assert login.log_in("9081726354")


def test_wrong_guesses_are_slowed_even_for_the_right_pin_and_later_forgiven():
    set_pin("4711")
    login, waits_s = StaffLogin(clock := ManualClock()), []
    for _ in range(10):
        clock.sleep(waits_s[-1] if waits_s else 0)
        waits_s.append(guess(login, "0000")[1])
    assert waits_s == [0, 0, 2, 4, 8, 16, 32, 60, 60, 60]
    assert guess(login, "4711") == ("slow_down", 60)
    clock.sleep(1000)
    assert guess(login, "0000") == ("wrong_pin", 0)


def test_a_session_lapses_though_its_page_keeps_polling():
    set_pin("4711")
    login = StaffLogin(clock := ManualClock())
    token = login.log_in("4711")
    for renew in True, False:
        clock.sleep(500)
        login.admit(token, renew=renew)
    clock.sleep(101)
    with pytest.raises(ApiError, match="PIN"):
        login.admit(token, renew=True)
