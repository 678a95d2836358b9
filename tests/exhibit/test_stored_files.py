"""The exhibit's stored files: old formats, damage, and a disk that is full."""

import json
import shutil
from pathlib import Path

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.pin import StaffLogin
from hanoi_robot.exhibit.settings import Settings, SettingsStore
from hanoi_robot.exhibit.statistics import Statistics
from hanoi_robot.json_store import StoredFile
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.exhibit.rigging import ClockCalendar

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_files_of_the_first_format_stay_readable(state_dir):
    settings = StoredFile(FORMAT_1 / "exhibit-settings.json", Settings).load()
    assert (settings.title, settings.closes, settings.closed_days) == ("汉诺塔", "17:30", (1,))
    figures = Statistics(FORMAT_1, ClockCalendar(ManualClock()))
    assert (figures.today.moves, figures.tally.faults[0].code) == (3, "stop_switch")
    state_dir.mkdir()
    shutil.copy(FORMAT_1 / "exhibit-pin.json", state_dir)
    assert StaffLogin(ManualClock()).log_in("471108")


@pytest.mark.parametrize("folder", ["format-1", "format-2", "settings-3"])
def test_released_settings_open_whole_and_are_saved_in_the_newest_format(tmp_path, folder):
    path = Path(shutil.copy(FORMAT_1.with_name(folder) / "exhibit-settings.json", tmp_path))
    released = json.loads(path.read_bytes())
    store = SettingsStore(tmp_path, Settings(), can_stack=False)
    store.change({})
    saved = json.loads(path.read_bytes())
    assert saved == {**saved, **released, "version": 3}
    assert set(store.appearance.languages) == set(released.get("languages", ["en", "zh"]))
    assert store.current.supervised == released.get("supervised", False)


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
    (path := tmp_path / "settings.json").write_text('{"version": 4}')
    with pytest.raises(InputError, match="newer release"):
        StoredFile(path, Settings).load()


def test_without_its_settings_the_show_waits_for_staff():
    with Hall() as hall:
        hall.show.settings_store.file.path.write_text('{"version": 1, "hours": "clo')
        hall.restart()
        hall.run(1)
        status = hall.staff_status
        assert (status.reason, hall.scene.energised) == ("settings", False)
        assert [warning.key for warning in status.warnings] == ["settings_unreadable"]
        hall.show.settings_store.change({})
        assert hall.staff_status.warnings == []


def test_what_cannot_be_saved_is_reported_and_settings_then_stay_as_they_were(mocker):
    with Hall() as hall:
        mocker.patch("hanoi_robot.json_store.write_atomically", side_effect=OSError("full"))
        with pytest.raises(ApiError, match="cannot be saved"):
            hall.show.settings_store.change({"speed": 0.3})
        hall.visitors.pause()
        hall.show.statistics.save()
        assert hall.show.settings.speed == 1
        assert [warning.key for warning in hall.staff_status.warnings] == ["cannot_save"]


def test_equal_hours_matter_only_by_the_clock(tmp_path):
    store = SettingsStore(tmp_path, Settings(), can_stack=False)
    store.change({"opens": "17:00"})
    with pytest.raises(ApiError, match="must differ"):
        store.change({"hours": "clock"})
