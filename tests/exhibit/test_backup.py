"""`hanoi-robot backup`, and the staff's download."""

import json
import re
from pathlib import Path

import pytest

import hanoi_robot
from hanoi_robot.exhibit.backup.contents import ARM_FILES, PIN_MEMBER, SETUP_MEMBER, RigFile
from hanoi_robot.exhibit.backup.restoring import restore
from hanoi_robot.exhibit.pin import set_pin
from hanoi_robot.rig.loading import shipped_rigs
from testbed.exhibit.live import PIN
from tests.exhibit.backups import VERSION_1, advised, files_in, members_of
from tests.exhibit.clients import posix, refusal
from tests.exhibit.test_command import running, sign_in, wait_for

LEFT_OUT = {
    "journal.sqlite",
    "robot.log",
    "path.json.gz",
    "tool-watchdog.json",
    "calibration.refitted.json",
    "unfinished-restore.zip",
}
NOT_IN_THE_STATE_FOLDER = {"backup.json", "rig.toml", "en.json", "teach.json", "parts.zip"}


@pytest.fixture
def hall(state_dir):
    """The rig file of an installation that has every kind of stored file."""
    restore(VERSION_1)
    return state_dir / "hall" / "hall.toml"


@posix
def test_a_backup_from_a_running_show_solves_on_a_new_card(
    cli, hall, state_dir, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rig = tmp_path / "hall.toml"
    rig.write_bytes(hall.read_bytes())
    damaged = state_dir / "hall" / "seed-3" / "journal.sqlite"
    damaged.write_text("This keeps the show from starting, so it does not hold the arm.")
    with running("exhibit", "--rig", rig, "--arm-seed", 3) as (_, client):
        standby = client.get("/state").json()["boot"]
        assert refusal(client.get("/staff/backup.zip"))[1] == "not_staff"
        assert "exhibit of hall is in use" in cli("restore", VERSION_1).err
        damaged.unlink()
        wait_for(client, lambda state: state["boot"] != standby)
        sign_in(client)
        client.post("/staff/rest").raise_for_status()
        client.put("/staff/disks", json={"arrangement": {"A": [2, 1]}}).raise_for_status()
        client.post("/staff/start").raise_for_status()
        wait_for(client, lambda state: state["moving"])
        client.patch("/staff/settings", json={"title": "Hall 2"}).raise_for_status()
        assert cli("backup", "typed.zip", "--rig", rig).status == 0
        rig.write_text("An edit since the start is not what the arm was calibrated on.")
        download = client.get("/staff/backup.zip").raise_for_status()
    assert download.headers["Cache-Control"] == "no-store"
    Path("downloaded.zip").write_bytes(download.content)
    for name in ("rig.toml", "arms/seed-3/exhibit-settings.json", "arms/seed-3/calibration.json"):
        assert members_of("downloaded.zip")[name] == members_of("typed.zip")[name]

    card = tmp_path / "new card"
    monkeypatch.setenv("HANOI_ROBOT_STATE_DIR", str(card))
    command, *flags = advised(cli("restore", "downloaded.zip").err)[-1]
    assert (command, flags[2:]) == ("exhibit", ["--arm-seed", "3"])
    assert "Hall 2" in (card / "hall" / "seed-3" / "exhibit-settings.json").read_text()
    assert json.loads(cli("run", *flags, "--disks", 2, "--fast", "--json").out)["solved"]
    (card / "hall" / "seed-3" / "calibration.json").unlink()
    assert not json.loads(cli("run", *flags, "--disks", 2, "--fast", "--json").out)["solved"]


def test_it_takes_what_was_taught_and_set_and_nothing_else(cli, hall, state_dir, tmp_path):
    real = state_dir / "hall" / "real"
    for name in (*LEFT_OUT - {"journal.sqlite"}, "calibration.json.7.draft", "holiday.mp4"):
        (real / name).write_text("{}")
    companions = {f"arms/real/calibration.{word}.json" for word in ("previous", "unfinished")}
    for member in companions:
        (real / Path(member).name).write_text("{}")
    (state_dir / "languages" / "pt-BR.json").write_text("{damaged")
    (state_dir / "languages" / "._nl.json").write_text("from a Mac")
    before = files_in(state_dir)
    assert cli("backup", tmp_path / "new.zip", "--rig", hall).status == 0
    new = members_of(tmp_path / "new.zip")
    old = members_of(VERSION_1)
    assert new.keys() == {*old, *companions, "languages/pt-BR.json"}
    assert [name for name in old if new[name] != old[name]] == ["backup.json"]
    assert json.loads(new["backup.json"])["disks"]["real"] == 2
    assert files_in(state_dir) == before
    assert cli("restore", tmp_path / "new.zip").status == 0


def test_every_file_that_the_program_names_is_backed_up_or_left_out_on_purpose():
    sources = Path(hanoi_robot.__file__).parent.rglob("*.py")
    stored = re.compile(r'(?:[A-Z] = |/ )"([\w.-]+\.(?:json|sqlite|log|gz|jpg|png|zip|toml))"')
    named = {name for path in sources for name in stored.findall(path.read_text("utf-8"))}
    assert named - LEFT_OUT - NOT_IN_THE_STATE_FOLDER == {*ARM_FILES, PIN_MEMBER, SETUP_MEMBER}


@pytest.mark.parametrize("rig", shipped_rigs())
def test_a_shipped_rig_goes_by_its_name(cli, rig, state_dir, tmp_path):
    assert "nothing that was taught" in cli("backup", tmp_path / "b.zip", "--rig", rig).err
    restore(tmp_path / "b.zip")
    assert (state_dir / rig / f"{rig}.toml").read_text("utf-8") == RigFile.read(rig).text


def test_setups_progress_follows_a_rig_whose_file_has_another_name(cli, hall, state_dir, tmp_path):
    rig = tmp_path / "first try.toml"
    rig.write_text(hall.read_text("utf-8").replace('"hall"', '"Sala Główna"'), "utf-8")
    (state_dir / "first-try").mkdir()
    (state_dir / "hall" / "setup.json").rename(state_dir / "first-try" / "setup.json")
    cli("backup", tmp_path / "b.zip", "--rig", rig)
    assert advised(cli("restore", tmp_path / "b.zip").err)[0][2].endswith("Sala Główna.toml")
    assert (state_dir / "Sala-Główna" / "setup.json").exists()


@posix
def test_it_is_private_and_replaces_nothing(cli, state_dir, tmp_path):
    set_pin(PIN)
    archive = tmp_path / "b.zip"
    assert cli("backup", archive).status == 0
    assert archive.stat().st_mode & 0o777 == 0o600
    first = archive.read_bytes()
    set_pin("1234")
    for path in (archive, state_dir / "b.zip", tmp_path / "nowhere" / "b.zip"):
        assert cli("backup", path).status == 2
    assert archive.read_bytes() == first


def test_a_forgotten_or_wrong_rig_is_noticed(cli, hall, tmp_path):
    status, _, err = cli("backup", tmp_path / "b.zip")
    assert (status, "something has for hall" in err) == (2, True)
    assert "nothing of hall" in cli("backup", tmp_path / "b.zip", "--rig", "crane").err
    other = tmp_path / "other.toml"
    other.write_text(RigFile.read("mearm").text.replace('"mearm"', '"hall"'), "utf-8")
    assert "does not fit" in cli("backup", tmp_path / "c.zip", "--rig", other).err
    assert "Warning" not in cli("backup", tmp_path / "d.zip", "--rig", hall).err


@pytest.mark.parametrize(
    "name", ["real/calibration.json", "real/camera.json", "seed-3/drift.json", "setup.json"]
)
def test_a_damaged_file_is_named_and_no_backup_is_made(cli, hall, name, tmp_path):
    (hall.parent / name).write_text("{")
    status, _, err = cli("backup", tmp_path / "b.zip", "--rig", hall)
    assert (status, str(hall.parent / name) in err) == (2, True)
    assert not (tmp_path / "b.zip").exists()
