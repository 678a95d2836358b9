import re
from functools import partial

import pytest

from hanoi_robot.exhibit.api.app import serving_exhibit
from hanoi_robot.exhibit.backup.archive import unpack
from hanoi_robot.exhibit.backup.contents import RigFile
from testbed.exhibit.fingers import expected, press, sees, sign_in


@pytest.fixture(autouse=True)
def started_from_a_rig_file(monkeypatch):
    serving = partial(serving_exhibit, rig_file=RigFile.read("braccio"))
    monkeypatch.setattr("testbed.exhibit.live.serving_exhibit", serving)


def test_staff_download_a_backup_or_learn_that_none_was_made(exhibit, visit):
    exhibit.set({"title": "Hall 2"})
    page = visit()
    sign_in(page)
    press(page, "Settings")
    with page.expect_download() as download:
        press(page, "Download a backup")
    assert re.fullmatch(r"hanoi-backup-\d{4}-\d\d-\d\d\.zip", download.value.suggested_filename)
    assert b"Hall 2" in unpack(download.value.path()).files["arms/simulated/exhibit-settings.json"]

    (exhibit.runner.show.machine.folder / "camera.json").write_text("{")
    press(page, "Download a backup")
    sees(page, "No backup was made")
    expected(page, "503")
