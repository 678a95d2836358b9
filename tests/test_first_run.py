"""The terminal with which `benchmarks.first_run` types the README into a fresh clone."""

import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.first_run import CHECKOUT, Terminal, commands_of


@pytest.fixture
def terminal(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with closing(Terminal(tmp_path, os.environ | {"PATH": path})) as terminal:
        yield terminal


def test_the_readme_switches_to_its_environment_before_it_needs_it():
    programs = [
        line.split()[0] for line in commands_of((CHECKOUT / "README.md").read_text("utf-8"))
    ]
    assert programs[:5] == ["make", "python3", "source", "pip", "hanoi-robot"]
    assert programs[-2:] == ["python", "make"]


def test_a_server_is_ended_once_it_has_served_and_the_terminal_goes_on(terminal):
    assert terminal.type("PEG=C").worked
    assert terminal.type("hanoi-robot setup my-arm.toml --listen 0  # Ctrl-C ends it").worked
    assert terminal.type("echo $PEG") == (True, "C\n")


@pytest.mark.parametrize("command", ["no-such-command", "true  # Ctrl-C ends it"])
def test_a_command_that_fails_or_serves_nothing_is_noticed(terminal, command):
    assert not terminal.type(command).worked
