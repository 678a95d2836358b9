"""Whole processes in real time: keys at a terminal, a hang-up, and `kill -9` with the firmware."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from hanoi_robot import extras
from hanoi_robot.control.journal import read_journal
from hanoi_robot.planner import Arrangement, count_moves
from tests.left_out import skip_without

pytest.importorskip("termios")
from tests.virtual_board import plugged_in

PROGRAM = [sys.executable, "-m", "hanoi_robot.cli.app"]
PATIENCE_S = 300


def wait_for(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (met := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)
    return met


@contextmanager
def started(*arguments, **streams):
    with subprocess.Popen([*PROGRAM, *map(str, arguments)], **streams) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    def __init__(self, master):
        self.master, self._unread = master, b""

    def shows(self, text):
        def arrived():
            if select.select([self.master], [], [], 0)[0]:
                self._unread += os.read(self.master, 65536)
            return text.encode() in self._unread

        wait_for(arrived)
        self._unread = self._unread.split(text.encode(), 1)[1]

    def press(self, keys):
        os.write(self.master, keys.encode())


@contextmanager
def at_a_terminal(*arguments):
    master, slave = os.openpty()
    streams = {"stdin": slave, "stdout": slave, "stderr": slave}
    with started(*arguments, env=os.environ | {"TERM": "xterm"}, **streams) as process:
        yield process, Terminal(master), slave
    for end in (master, slave):
        with suppress(OSError):
            os.close(end)


def test_keys_pause_stop_and_go_on():
    import termios

    with at_a_terminal("run", "--rig", "mearm", "--disks", 2) as (process, terminal, slave):
        terminal.shows("Move disk 1 from A to B")
        terminal.press(" ")
        terminal.shows("Paused")
        terminal.press(" ")
        terminal.shows("space pauses")
        terminal.press("s")
        terminal.shows("q  quit")
        terminal.press("g")
        terminal.shows("Solved in 3 moves")
        assert process.wait(PATIENCE_S) == 0
        assert termios.tcgetattr(slave)[3] & termios.ECHO


def test_a_dropped_connection_finishes_the_move_and_parks(state_dir):
    with at_a_terminal("run", "--rig", "mearm") as (process, terminal, _):
        terminal.shows("Move disk 2")
        os.close(terminal.master)
        process.send_signal(signal.SIGHUP)
        assert process.wait(PATIENCE_S) == 130
    belief = read_journal(state_dir / "mearm/simulated").belief
    assert (belief.certain, belief.parked) == (True, True)
    assert belief.arrangement != belief.goal


@pytest.mark.parametrize(
    ("disks", "moment"),
    [
        pytest.param("A:2 B:1", lambda world: world["held"] == 2, id="as the jaws close"),
        pytest.param("A:2 B:1", lambda world: world["arrangement"]["C"], id="as a disk lands"),
        pytest.param("A:2,1", lambda world: world["held"] == 2, id="in the second move"),
    ],
)
def test_after_kill_9_the_journal_is_right_and_resume_finishes(cli, tmp_path, disks, moment):
    start = ("--start", disks)
    with plugged_in(tmp_path, "--rig", "mearm", *start) as (_, port, world_file):
        arm = ("--rig", "mearm", "--backend", "serial", "--port", port)

        def world():
            return json.loads(world_file.read_text())

        with started("run", *arm, "--uncalibrated", *start, "--yes", "--speed", 1) as process:
            wait_for(lambda: moment(world()))
            process.kill()
        time.sleep(2)  # The board plays what it holds, or brakes.
        status, left = json.loads(cli("status", *arm, "--json").out), world()
        doubt = status["in_doubt"]
        assert doubt, "The journal must have the move in doubt before the jaws close."
        now = Arrangement.from_dict(status["arrangement"])
        if doubt["disk"] in left["arrangement"][doubt["to"]]:
            now = now.after(now.move(doubt["from"], doubt["to"]))
        assert not status["parked"]
        assert left["held"] in (None, doubt["disk"])  # The board's person puts it back.
        stacks = {
            peg: [d for d in stack if d != left["held"]] for peg, stack in now.to_dict().items()
        }
        assert stacks == left["arrangement"]

        answers = ("--disk-on", now.peg_of(doubt["disk"]), "--yes", "--speed", 1)
        result = json.loads(cli("resume", *arm, "--uncalibrated", *answers, "--json").out)
        assert (result["solved"], result["moves"]) == (True, count_moves(now))
        assert (world()["arrangement"]["C"], world()["fault"]) == ([2, 1], None)


def test_after_kill_9_an_so101_sets_its_disk_down_and_goes_on_with_nobody_there(cli, tmp_path):
    skip_without(extras.FEETECH)
    with plugged_in(tmp_path, "--rig", "so101", "--start", "A:1") as (_, port, world_file):
        arm = ("--rig", "so101", "--backend", "feetech", "--port", port, "--yes")

        def world():
            return json.loads(world_file.read_text())

        with started("run", *arm, "--uncalibrated", "--start", "A:1", "--speed", 1) as process:
            wait_for(lambda: world()["held"])
            time.sleep(0.35)  # Until the disk is well up its peg.
            process.kill()
        assert world()["held"] == 1
        resumed = cli("resume", *arm, "--uncalibrated", "--speed", 1, "--json")
        assert resumed.status == 0, resumed.err
        assert json.loads(resumed.out)["solved"]
        assert (world()["arrangement"]["C"], world()["fault"]) == ([1], None)
