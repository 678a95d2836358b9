import signal
import subprocess
import sys

import pytest

import hanoi_robot
from hanoi_robot import FaultError, IllegalMoveError, InputError, Move, open_robot
from hanoi_robot.control.journal import read_journal
from hanoi_robot.motion import Choreographer
from hanoi_robot.scripting.connection import ArmConnection
from tests.scripting.arm import real_arm, signalling, while_carrying

pytestmark = pytest.mark.filterwarnings(
    "ignore:This arm is not calibrated", "ignore:The arm is stopped"
)


def test_planning_loads_no_robot():
    script = "import hanoi_robot, sys; assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert all(getattr(hanoi_robot, name) for name in hanoi_robot.__all__)


def test_a_script_moves_disks_and_the_arm_is_parked_after_it(twin):
    with pytest.warns(UserWarning, match="not calibrated"), real_arm() as robot:
        assert (robot.move("a", "B"), robot.solve("C")) == (Move(1, "A", "B"), 2)
    assert twin.world().stacks == robot.arrangement.to_dict() == {"A": [], "B": [], "C": [2, 1]}
    assert twin.ended_at == twin.starts
    with pytest.raises(InputError, match="closed"):
        robot.solve()


def test_an_exception_in_the_script_parks_the_arm(twin, state_dir):
    def script():
        with real_arm() as robot:
            robot.move("A", "B")
            robot.perform([Move(2, "A", "C"), Move(2, "C", "B")])

    with pytest.raises(IllegalMoveError):
        script()
    belief = read_journal(state_dir / "braccio/real").belief
    assert (str(belief.arrangement), belief.parked) == ("A:2 B:1", True)
    assert twin.ended_at == twin.starts


@pytest.mark.parametrize(
    ("name", "raised"),
    [("SIGINT", KeyboardInterrupt), ("SIGTERM", SystemExit), ("SIGHUP", SystemExit)],
)
@pytest.mark.parametrize("between_calls", [False, True])
def test_a_signal_finishes_the_move_in_hand_and_parks(twin, name, raised, between_calls):
    def script():
        with real_arm() as robot:
            if between_calls:
                robot.move("A", "B")
                signalling(number)()
            while_carrying(twin, signalling(number))
            robot.solve()

    number = getattr(signal, name)
    usual = signal.default_int_handler if name == "SIGINT" else signal.SIG_DFL
    inherited = signal.signal(number, usual)
    with pytest.raises(raised):
        script()
    assert signal.signal(number, inherited) == usual
    assert twin.world().stacks == {"A": [2], "B": [1], "C": []}
    assert twin.ended_at == twin.starts


def test_a_second_ctrl_c_stops_and_holds_and_the_next_script_is_refused(twin):
    while_carrying(twin, *[signalling(signal.SIGINT)] * 2)
    with pytest.raises(KeyboardInterrupt), real_arm() as robot:
        robot.solve()
    assert (twin.world().held, twin.powered) == (1, True)
    with pytest.raises(InputError, match="hanoi-robot resume"), real_arm():
        pass


def test_a_pause_waits_for_go_on(twin):
    with real_arm() as robot:
        marks = []
        waiting = [lambda: marks.append(twin.written[-1])] * 100
        while_carrying(twin, robot.pause, *waiting, robot.go_on)
        robot.solve()
    assert len(set(marks[25:])) == 1
    assert twin.world().stacks["C"] == [2, 1]


def test_a_stop_raises_until_it_is_cleared(twin):
    with real_arm() as robot:
        while_carrying(twin, robot.stop)
        for _ in range(2):
            with pytest.raises(FaultError, match="stopped"):
                robot.solve()
        robot.clear()
        assert (robot.fault, str(robot.arrangement)) == (None, "A:2 B:1")
        assert robot.solve() == 2


@pytest.mark.parametrize(
    "options",
    [
        {"disks": 6},
        {"disks": 0},
        {"start": "A:1,2"},
        {"start": 3},
        {"start": "A:2,1", "disks": 3},
        {"speed": 2},
        {"backend": "arduino"},
        {"backend": "gpio", "fast": True},
        {"rig": "bracio"},
        {"backend": "gpio", "first_peg": 2},
        {"backend": "gpio", "recover": True},
        {"backend": "gpio", "replay": True},
        {"backend": "gpio", "trace": "no-such-folder/run.csv"},
    ],
)
def test_bad_arguments_are_refused_before_anything_moves(twin, options):
    with pytest.raises(InputError), open_robot(**options):
        pass
    assert not twin.starts


def test_a_second_hang_up_does_not_keep_the_arm_from_parking(twin, monkeypatch):
    """A dropped connection brings two: one from the shell, and one from the kernel."""
    hang_up, finish = signalling(signal.SIGHUP), ArmConnection._park

    def script():
        with real_arm() as robot:
            robot.move("A", "B")
            hang_up()

    monkeypatch.setattr(ArmConnection, "_park", lambda *given: (hang_up(), finish(*given)))
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with pytest.raises(SystemExit):
        script()
    signal.signal(signal.SIGHUP, inherited)
    assert twin.ended_at == twin.starts


def test_an_arm_with_no_way_to_its_rest_stops_and_holds(twin, monkeypatch):
    def blocked(*_):
        raise InputError("The hand would strike peg A.")

    monkeypatch.setattr(Choreographer, "park", blocked)
    with pytest.raises(FaultError, match=r"cannot park.*strike peg A"), real_arm() as robot:
        robot.move("A", "B")
    assert twin.powered


def test_a_robot_that_was_stopped_while_idle_closes_quietly():
    robot = open_robot(disks=2, fast=True)
    robot.move("A", "C")
    robot.stop()
    robot.close()
    assert robot.fault.code == "stopped"


def test_closing_a_robot_also_frees_an_earlier_one_that_its_name_was_taken_from(cli):
    robot = open_robot(disks=2, fast=True)
    robot = open_robot(disks=3, fast=True)
    robot.close()
    assert cli("status", "--set", "B:2,1").status == 0
