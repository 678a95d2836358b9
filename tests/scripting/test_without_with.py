"""A robot that lives from one notebook cell to the next."""

import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from hanoi_robot import FaultError, InputError, MachineError, open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.journal import read_journal
from hanoi_robot.scripting import registry
from tests.scripting.arm import real_arm, signalling, while_carrying

pytestmark = pytest.mark.filterwarnings("ignore:This arm is not calibrated")

SCRIPT = """
import os, signal, sys, threading
from unittest.mock import patch
from hanoi_robot import open_robot
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.scripting.connection import ArmConnection

# The clock is wound by hand, but the workers have their threads, as in real time.
start, park = Worker.__init__, ArmConnection._park
Worker.__init__ = lambda self, name, _: start(self, name, WallClock())
hang_up = lambda: os.kill(os.getpid(), signal.SIGHUP)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
robot = open_robot(disks=1, fast=True)
robot.move("A", "C")
"""


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("out, into = os.pipe()\nif not os.fork(): os.close(into); os.read(out, 1)", 0),
        ("ArmConnection._park = lambda *given: (hang_up(), park(*given)); hang_up()", 130),
    ],
    ids=["though a forked child outlives it", "on two hang-ups"],
)
def test_the_arm_parks_when_python_ends(ending, status):
    command = [sys.executable, "-W", "ignore", "-c", SCRIPT + ending]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stdout, ended.stderr) == (status, b"", b"")
    belief = read_journal(choose_arm("braccio").folder).belief
    assert (str(belief.arrangement), belief.parked, belief.powered) == ("C:1", True, False)


def test_close_parks_once_and_frees_the_arm(twin):
    handler, robot = signal.getsignal(signal.SIGTERM), real_arm()
    robot.move("A", "B")
    robot.close()
    robot.close()
    assert twin.ended_at == twin.starts
    assert signal.getsignal(signal.SIGTERM) == handler
    assert repr(robot) == "<Robot braccio, closed, at A:2 B:1 after 1 move>"
    for use in (robot.solve, robot.__enter__):
        with pytest.raises(InputError, match="closed"):
            use()
    assert real_arm().solve() == 2


def test_an_interrupted_cell_parks_the_arm_and_the_next_cell_goes_on(twin):
    robot = real_arm()
    while_carrying(twin, signalling(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        robot.solve()
    assert (twin.powered, twin.ended_at, len(robot.history)) == (False, twin.starts, 1)
    assert robot.solve() == 2
    assert twin.world().stacks["C"] == [2, 1]


def test_a_stop_keeps_an_interrupted_arm_switched_off(twin):
    robot = real_arm()
    while_carrying(twin, signalling(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        robot.solve()
    robot.stop()
    with pytest.raises(FaultError):
        robot.solve()
    assert not twin.powered
    robot.clear()
    assert robot.solve() == 2


def test_in_a_with_block_ctrl_c_ends_the_work_for_good(twin):
    with real_arm() as robot:
        while_carrying(twin, signalling(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            robot.solve()
        with pytest.raises(InputError, match="closed"):
            robot.solve()


def test_running_the_cell_again_parks_the_earlier_robot(twin):
    earlier = real_arm()
    earlier.move("A", "B")
    assert str(real_arm().arrangement) == "A:2 B:1"
    assert twin.ended_at == twin.starts[:1]
    with pytest.raises(InputError, match="closed by a later open_robot"):
        earlier.solve()


def test_a_robot_in_a_with_block_keeps_its_arm(twin):
    with real_arm() as robot:
        with pytest.raises(MachineError, match="is using"):
            real_arm()
        assert robot.solve() == 3


def test_simulators_work_side_by_side_and_forgotten_ones_are_closed(twin):
    robots = [open_robot(disks=1, fast=True) for _ in range(2)]
    assert [robot.solve() for robot in robots] == [1, 1]
    robots.clear()
    open_robot(disks=1, fast=True)
    assert len(registry._open) == 1


REAL_SCRIPT = """
import atexit, os, sys
from hanoi_robot import Arrangement, FaultError
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware
from tests.scripting.arm import real_arm, while_carrying

unclosed = open(sys.argv[1], "w")
atexit.register(unclosed.write, "kept")
twin = WatchedTwin(shipped("braccio"), Arrangement.tower(2))
with standing_in_for_hardware(twin):
    robot = real_arm()
"""
STOP = """
while_carrying(twin, robot.stop)
try:
    robot.solve()
except FaultError:
    pass
"""
FORK = """
with robot:
    if not (child := os.fork()):
        twin.end = lambda: os._exit(3)
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
    robot.solve()
"""


def ending_of(script, tmp_path):
    command = [sys.executable, "-c", REAL_SCRIPT + script, tmp_path / "file"]
    checkout = Path(__file__).parents[2]
    return subprocess.run(command, cwd=checkout, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("ending", ["", "robot.close()", "with robot: sys.exit(0)"])
def test_a_script_that_ends_with_a_real_arm_stopped_says_so_and_fails(tmp_path, ending):
    ended = ending_of(STOP + ending, tmp_path)
    assert (ended.returncode, "Disk 1 is still in its hand" in ended.stderr) == (1, True)
    assert (tmp_path / "file").read_text() == "kept"


def test_a_forked_child_that_leaves_the_block_leaves_the_arm_alone(tmp_path):
    ended = ending_of(FORK, tmp_path)
    assert ended.returncode == 0, ended.stderr


def test_a_block_that_leaves_a_real_arm_stopped_raises(twin):
    def stop_in_a_block():
        with real_arm() as robot, suppress(FaultError):
            while_carrying(twin, robot.stop)
            robot.solve()

    with pytest.warns(UserWarning, match="may fall"), pytest.raises(FaultError, match="its hand"):
        stop_in_a_block()
