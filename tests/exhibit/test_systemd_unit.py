"""`hanoi-robot exhibit --write-unit`, judged by systemd's own parser. No service is started."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from hanoi_robot.cli.app import build_app
from hanoi_robot.exhibit.systemd_unit import UNIT_NAME, this_user, unit_text
from hanoi_robot.files import shipped
from testbed.rigs import edited_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has systemd.")
UNIT = Path(UNIT_NAME)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SUDO_USER", raising=False)


@pytest.fixture
def as_systemd_reads(need):
    """Return a function that verifies the unit, and returns its settings and its command."""
    verify = [need("systemd-analyze", "systemd"), "verify", "--man=no", f"./{UNIT}"]

    def read():
        debug = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
        done = subprocess.run(verify, env=debug, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-2000:]
        assert not re.findall(rf".*{UNIT}:\d+:.*", done.stderr)
        settings = re.findall(r"(?m)^\s+(\w[\w ]*): (.*)", done.stdout)
        # It prints the command for a shell, with each `$` still doubled.
        script = "printf '%s\\n' " + dict(settings)["Command Line"]
        words = subprocess.check_output(["sh", "-c", script], text=True)
        return settings, words.replace("$$", "$").splitlines()

    return read


@pytest.mark.parametrize("name", ["plain", "my 100% arm ;", 'o\'brien "$HOME" \\n %h 汉诺塔'])
def test_systemd_reads_back_every_path_and_flag(cli, as_systemd_reads, name, tmp_path, monkeypatch):
    folder = tmp_path / name
    folder.mkdir()
    (folder / "hanoi-robot").touch(0o755)
    (folder / "arm.toml").write_text(edited_text())
    monkeypatch.setattr("sys.argv", [f"{name}/hanoi-robot"])
    monkeypatch.setenv("HANOI_ROBOT_STATE_DIR", f"{name}/state")
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "lgpio")
    rest = ["--listen", "[::1]:80", "--allow-host", "a", "--allow-host", ";", "--watch-only"]
    status, _, err = cli(
        *("exhibit", "--rig", f"{name}/arm.toml", "--backend", "serial", "--port", f"{name}/port"),
        *("--camera", f"{name}/view.jpg", *rest, "--write-unit", UNIT),
    )
    assert (status, "need a PIN" in err, "no calibration" in err) == (0, True, True)
    settings, words = as_systemd_reads()
    assert words[words.index("exhibit") - 1 :] == [
        *(f"{folder}/hanoi-robot", "exhibit", "--rig", f"{folder}/arm.toml", "--backend", "serial"),
        *("--port", f"{folder}/port", "--camera", f"{folder}/view.jpg", *rest),
    ]
    assert set(settings) >= {
        ("User", this_user()),
        ("Environment", f"HANOI_ROBOT_STATE_DIR={folder}/state"),
        ("Environment", "GPIOZERO_PIN_FACTORY=lgpio"),
        ("Type", "notify"),
    }


def test_no_flag_of_the_exhibit_is_dropped(cli):
    simulated = "--arm-seed 0 --true-rig braccio --true-drift base=1 --camera sim --mishaps 0.5"
    cli("exhibit", *simulated.split(), "--uncalibrated", "--write-unit", UNIT)
    assert f"exhibit --rig braccio --backend sim {simulated} --uncalibrated" in UNIT.read_text()
    options = typer.main.get_command(build_app("exhibit")).commands["exhibit"].params
    left = {option.opts[0] for option in options} - set(UNIT.read_text().split())
    tested_above = {"--port", "--allow-host", "--watch-only"}
    assert left == {"--set-pin", "--write-unit", *tested_above}


def test_the_shipped_example_is_what_the_command_writes_for_a_pi():
    state = Path("/home/pi/.local/state/hanoi-robot")
    command = ["/home/pi/hanoi/bin/hanoi-robot", "exhibit", "--rig", "braccio", "--backend", "sim"]
    written = unit_text("pi", command, {"HANOI_ROBOT_STATE_DIR": str(state)}, state)
    example = (shipped("config") / UNIT_NAME).read_text()
    assert written.partition("[Unit]")[1:] == example.partition("[Unit]")[1:]


def test_a_state_folder_that_the_unit_would_protect_stays_writable(as_systemd_reads):
    UNIT.write_text(unit_text("pi", ["/bin/true"], {}, Path("/usr/local/my arm")))
    assert ("ReadWritePaths", "/usr/local/my arm") in as_systemd_reads()[0]


@pytest.mark.parametrize(
    "flags",
    [
        ["--listen", "everywhere"],
        ["--mishaps", "2"],
        ["--backend", "serial", "--camera", "sim"],
        ["--allow-host", "a\nUser=root"],
        ["--set-pin"],
    ],
)
def test_flags_that_could_never_start_write_no_unit(cli, flags):
    assert cli("exhibit", *flags, "--write-unit", UNIT).status == 2
    assert not UNIT.exists()


def test_it_replaces_no_file_and_notices_a_stray_sudo(cli, monkeypatch):
    UNIT.write_text("edited by hand")
    assert cli("exhibit", "--write-unit", UNIT).status == 2
    assert UNIT.read_text() == "edited by hand"
    monkeypatch.setenv("SUDO_USER", "pi")
    assert "without sudo" in cli("exhibit", "--write-unit", "other.service").err


@pytest.mark.parametrize(("backend", "is_simulated"), [("sim", True), ("serial", False)])
def test_a_unit_for_the_simulated_arm_says_so(cli, backend, is_simulated):
    result = cli("exhibit", "--backend", backend, "--write-unit", UNIT)
    assert (result.status, "the simulated arm" in result.err) == (0, is_simulated)
