"""Fixtures that run the commands on a twin that they take for a real arm."""

import io
import sys
from contextlib import contextmanager

import pytest

from hanoi_robot.planner import Arrangement
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware
from tests.cli.real_arm.helpers import GO, ctrl_c, while_carrying


@pytest.fixture
def twin():
    twin = WatchedTwin(shipped("braccio"), Arrangement.tower(2))
    with standing_in_for_hardware(twin):
        yield twin


@pytest.fixture
def arm(cli, twin):
    def command(name, *arguments):
        speed = () if name == "status" else ("--speed", 1, "--uncalibrated")
        return cli(name, "--backend", "gpio", *speed, *arguments)

    return command


@pytest.fixture
def person(monkeypatch):
    """Sit somebody at the terminal, who types these lines and, after a stop, these keys."""

    def sit(*lines, keys=""):
        pressed = []

        def say(text, end="\n"):
            print(text, file=sys.stderr)
            if "q  quit" in text or "Press" in text:
                pressed.append(left.pop(0))

        @contextmanager
        def keyboard():
            yield lambda: pressed.pop() if pressed else None

        left = list(keys)
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        for module in ("dialogue", "supervisor"):
            monkeypatch.setattr(f"hanoi_robot.cli.{module}.person_present", lambda: True)
        monkeypatch.setattr("hanoi_robot.cli.supervisor.keyboard", keyboard)
        monkeypatch.setattr("hanoi_robot.cli.supervisor.say", say)

    return sit


@pytest.fixture
def stopped(arm, twin):
    """A run has ended with disk 2 in the jaws, and nobody there."""
    while_carrying(twin, 2, ctrl_c, ctrl_c)
    status, out, err = arm("run", *GO)
    assert (status, twin.powered) == (130, True)
    assert out.endswith(": B:1, and disk 2 in the hand\n")
    assert "hanoi-robot resume" in err
    twin.starts.clear()
