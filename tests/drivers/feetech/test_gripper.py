"""The gripper's torque cap and its time limit."""

from contextlib import closing

import pytest

from hanoi_robot.drivers.feetech import output
from hanoi_robot.errors import FaultCode
from testbed.arms import BusArm
from tests.drivers.feetech.frames import REST, RIG, squeeze, torques, turned


@pytest.mark.parametrize(("decivolts", "cap"), [(74, 247), (120, 136)])
def test_the_grippers_torque_is_capped_and_given_back(arm, decivolts, cap):
    gripper = arm.bus.servos["gripper"]
    gripper.memory[62] = decivolts
    gripper.memory[14] = 140
    squeeze(arm)
    assert (gripper.word(48), gripper.word(60, sign=10)) == (cap, -cap)
    assert arm.tick(120).fault is None
    arm.driver.power_off()
    assert gripper.word(48) == 500


def test_the_grippers_holding_time_is_capped(arm, monkeypatch):
    monkeypatch.setattr(output, "LONGEST_SQUEEZE_S", 1)
    arm.energise(REST)
    assert arm.tick(60).fault is None
    squeeze(arm)
    assert arm.tick(30).fault is None
    assert arm.tick(30).fault.code == FaultCode.GRIP_TIMEOUT
    assert torques(arm) == {name: name != "gripper" for name in RIG.servos}


def test_the_grippers_cap_is_never_above_the_limit_that_its_owner_saved():
    with closing(BusArm(RIG)) as arm:
        gripper = arm.bus.servos["gripper"]
        gripper.put(16, 100)
        arm.driver.energise(REST)
        assert gripper.word(48) == 100


def test_a_light_squeeze_is_timed_even_after_another_fault(arm, monkeypatch):
    monkeypatch.setattr(output, "LONGEST_SQUEEZE_S", 0.5)
    arm.energise(REST)
    arm.bus.block("gripper")
    arm.play([turned(REST, gripper=-3)])
    arm.bus.overload("elbow")
    assert arm.tick(30).fault.code == FaultCode.SERVO_OVERLOAD
    assert not torques(arm)["gripper"]
    arm.driver.clear()
    assert arm.tick().fault.code == FaultCode.SERVO_OVERLOAD
