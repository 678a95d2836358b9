"""A command that one command names can be pasted, and means the same arm."""

import shlex

from hanoi_robot.workshop.command_line import command_line


def test_a_command_line_is_quoted_for_the_systems_shell(monkeypatch):
    options = {"rig": "my arm.toml", "backend": None, "arm_seed": 0}
    monkeypatch.setattr("sys.platform", "linux")
    assert command_line("run", **options) == "hanoi-robot run --rig 'my arm.toml' --arm-seed 0"
    monkeypatch.setattr("sys.platform", "win32")
    assert command_line("run", **options) == 'hanoi-robot run --rig "my arm.toml" --arm-seed 0'


def test_the_doctors_remedies_name_the_rig(cli):
    result = cli("doctor", "--rig", "mearm")
    assert "hanoi-robot doctor --rig mearm --backend serial" in result.out
    assert "calibrate" not in result.err


def test_the_command_after_a_rehearsed_calibration_solves(cli, tmp_path):
    cli("init", path := tmp_path / "Jo's arm.toml", "--rig", "crane")
    named = cli("calibrate", "--rig", path, "--auto", "--arm-seed", 2).err.splitlines()[-1]
    assert shlex.split(named) == ["hanoi-robot", "run", "--rig", str(path), "--arm-seed", "2"]
    assert cli(*shlex.split(named)[1:], "--fast", "--disks", 2).status == 0
