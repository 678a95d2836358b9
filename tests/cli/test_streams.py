"""Closed and failing standard streams, and what is written to a terminal."""

import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from hanoi_robot.cli.app import COMMANDS
from hanoi_robot.cli.wizard_terminal import Terminal

FULL = "The output could not be written: No space left on device. Send it elsewhere.\n"


@pytest.fixture
def shell(tmp_path):
    if not Path("/dev/full").exists():
        pytest.skip("needs a device that is always full")
    (tmp_path / "moves").write_text("Move disk 1 from A to C\n")

    def run(line, stdout=subprocess.PIPE):
        command = ["sh", "-c", f'"$0" -m hanoi_robot.cli.app {line}', sys.executable]
        done = subprocess.run(
            command, cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=60
        )
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("streams", [">&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_a_run_finishes_and_parks(shell, cli, streams):
    assert shell(f"run --disks 1 --yes --fast {streams}")[0] == 0
    status = json.loads(cli("status", "--json").out)
    assert status["parked"]
    assert status["arrangement"] == {"A": [], "B": [], "C": [1]}


@pytest.mark.parametrize("line", ["verify moves", "plan --disks 64", "plan --help"])
def test_output_that_is_lost_is_reported(shell, line):
    assert shell(f"{line} >/dev/full") == (1, "", FULL)


def test_an_endless_plan_ends_if_its_output_is_closed(shell):
    assert shell("plan --disks 64 >&-") == (0, "", "")


@pytest.mark.parametrize(("line", "status"), [("verify moves", 0), ("verify moves --disks 2", 1)])
def test_a_reader_that_has_left_does_not_change_the_verdict(shell, line, status):
    reader, writer = os.pipe()
    os.close(reader)
    assert shell(line, writer) == (status, None, "")
    os.close(writer)


@pytest.mark.parametrize("errors", ["2>&-", "2>/dev/full"])
def test_a_message_that_is_lost_keeps_its_status_and_stays_out_of_the_result(shell, errors):
    assert shell(f"verify missing {errors}") == (2, "", "")


def test_closed_input_is_empty(shell):
    status, _, said = closed = shell("verify - <&-")
    assert closed == shell("verify - </dev/null")
    assert (status, said.count("\n")) == (2, 1)


def test_failing_input_is_no_answer(shell):
    status, _, said = shell("exhibit --set-pin 0>/dev/null")
    assert (status, said[:17]) == (2, "No PIN was given.")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_shows_no_value_after_a_flag(cli, command):
    status, out, _ = cli(command, "--help")
    assert status == 0
    assert "--help" in out
    assert "bool" not in out.lower()


def test_the_wizard_wipes_its_line_without_an_escape(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    Terminal(None, lambda: None, None).tell("Done.")
    assert capsys.readouterr().err == f"\r{' ' * 39}\rDone.\n"


def test_the_version_is_the_installed_one(cli):
    assert cli("--version")[:2] == (0, f"hanoi-robot {version('hanoi-robot')}\n")
