"""The drift check before a script's first grip."""

import signal

import pytest

from hanoi_robot import FaultCode, FaultError, InputError, open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.drift.store import DriftStore, retire_drift
from hanoi_robot.rig.drift import Drift
from testbed.rigs import shipped
from tests.recorded_crane import store_record
from tests.scripting.arm import signalling

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def folder(state_dir):
    """The state folder of a simulated crane that has a record."""
    folder = choose_arm("crane").folder
    store_record(folder)
    return folder


def crane(**options):
    return open_robot("crane", camera="sim", disks=2, fast=True, **options)


def in_mid_check(robot, action):
    """Do something once, when the arm has been checking itself for a second."""
    watch = robot._connection.machine.drift
    left = [*[lambda: None] * 50, action]
    robot._controller.on_scene.append(lambda _: watch.activity and left and left.pop(0)())


def test_a_drift_is_corrected_before_the_first_grip_and_a_large_one_is_warned_of_once(folder):
    with crane(true_drift="base=3.5") as robot:
        with pytest.warns(UserWarning, match="Drift is growing: the base") as caught:
            assert robot.solve() == 3
        assert len(caught) == 1
        robot.move("C", "A")
    stored = DriftStore(shipped("crane"), folder).correction
    assert stored.zeros_deg["base"] == pytest.approx(3.5, abs=0.1)


def test_a_failed_check_is_a_fault_and_a_look_wakes_the_mended_arm(monkeypatch):
    with crane() as robot:
        with monkeypatch.context() as patch:
            patch.setattr("hanoi_robot.simulator.painter.Painter._dots", lambda *_: [])
            with pytest.raises(FaultError, match="does not find the dots") as raised:
                robot.move("A", "B")
        assert raised.value.fault.code is FaultCode.DRIFT
        assert robot.history == []

        robot.clear()
        with pytest.raises(InputError, match=r"look\(\)"):
            robot.move("A", "B")
        robot.look()
        robot.move("A", "B")
        assert robot._connection.machine.drift.latest.passed


def test_waking_an_arm_does_not_get_it_past_the_check():
    with crane(true_drift="base=9") as robot:
        for _ in range(2):
            with pytest.raises(FaultError, match="calibrate --servo base"):
                robot.solve()
            robot.correct(robot.arrangement)
        assert robot.history == []


def test_after_a_stop_or_ctrl_c_in_mid_check_the_arm_parks_and_checks_again():
    robot = crane(true_drift="base=2")
    in_mid_check(robot, robot.stop)
    with pytest.raises(FaultError, match="stopped"):
        robot.solve()
    assert not robot._controller.scene.belief.parked
    robot.clear()
    assert robot._controller.scene.belief.parked

    in_mid_check(robot, signalling(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        robot.solve()
    assert robot._controller.scene.belief.parked
    assert not robot._controller.scene.energised
    assert robot.history == []

    assert robot.solve() == 3
    robot.close()


def test_closing_leaves_an_arm_that_was_stopped_in_mid_check_where_it_is():
    with crane() as robot:
        in_mid_check(robot, robot.stop)
        with pytest.raises(FaultError, match="stopped"):
            robot.solve()
        pose = robot._controller.scene.pose
    assert robot._controller.scene.pose == pytest.approx(pose, abs=1)
    assert not robot._controller.scene.belief.parked


def test_opening_warns_once_of_a_growing_drift_or_a_stale_record(folder):
    store_record(folder, Drift(zeros_deg={"base": 4}, sags_percent={"base": 0}))
    with pytest.warns(UserWarning, match="Drift is growing") as caught:
        crane().close()
    assert len(caught) == 1

    retire_drift(folder)
    with pytest.warns(UserWarning, match="stale") as caught:
        crane().close()
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"true_drift": {"base": 1}}, "takes text"),
        ({"true_drift": "elbow=1"}, "no joint"),
        ({"true_drift": "base=1", "backend": "gpio"}, "for simulators"),
    ],
)
def test_a_wrong_true_drift_is_refused(twin, options, cause):
    with pytest.raises(InputError, match=cause):
        open_robot("crane", **options)
    assert not twin.starts
