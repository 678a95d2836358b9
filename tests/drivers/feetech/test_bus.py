"""The bus itself: its library, its answers, and the virtual bus against Feetech's SDK."""

import sys
from contextlib import closing

import pytest
import scservo_sdk

from hanoi_robot import extras
from hanoi_robot.drivers.feetech.bus import POSITION, Bus
from hanoi_robot.errors import MachineError
from testbed.arms import BusArm
from testbed.virtual_bus import OVERLOAD
from tests.drivers.feetech.frames import RIG
from tests.left_out import skip_without


def test_without_rustypot_the_message_says_what_to_install(arm, monkeypatch):
    monkeypatch.setitem(sys.modules, "rustypot", None)
    with pytest.raises(MachineError, match=r"pip install .*\[feetech\]"):
        arm.driver.locate()


def test_a_rustypot_that_is_installed_but_broken_is_named_too(arm, monkeypatch):
    monkeypatch.delattr("rustypot.Sts3215PyController")
    with pytest.raises(MachineError, match=r"(?s)rustypot does not load.*pip install"):
        arm.driver.locate()


def test_the_makers_sdk_works_against_the_virtual_bus():
    with closing(BusArm(RIG)) as arm:
        port = scservo_sdk.PortHandler(arm.bus.device)
        assert port.openPort()
        port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(2000)  # For a busy computer.
        sdk = scservo_sdk.sms_sts(port)
        base = arm.bus.servos["base"]
        assert sdk.ping(1) == (777, 0, 0)
        at = sdk.ReadPos(1)[0]
        saved = base.saved
        sdk.SyncWritePosEx(1, at - 100, 0, 0)
        sdk.groupSyncWrite.txPacket()
        arm.clock.sleep(1)
        group = scservo_sdk.GroupSyncRead(sdk, 56, 2)
        for number in range(1, 7):
            group.addParam(number)
        assert group.txRxPacket() == 0
        assert group.getData(1, 56, 2) == pytest.approx(at - 100, abs=5)
        sdk.LockEprom(1)
        sdk.write2ByteTxRx(1, 9, at - 50)
        assert (arm.pulses_us[0], base.saved) == (at - 50, saved)
        sdk.unLockEprom(1)
        sdk.write1ByteTxRx(1, 40, 128)
        arm.bus.overload("base")
        arm.clock.sleep(0.02)
        assert base.saved != saved
        assert sdk.ReadPos(1) == (pytest.approx(2048, abs=60), 0, OVERLOAD)
        port.closePort()


def test_a_late_answer_to_another_read_is_not_taken_for_a_position(mocker):
    skip_without(extras.FEETECH)
    controller = mocker.patch("rustypot.Sts3215PyController").return_value
    controller.sync_read_raw_data_with_error.side_effect = [[([1], 0)], [([0, 8], 0)]]
    assert Bus("port", 1_000_000, {"base": 1}).read(POSITION)["base"].value(POSITION) == 2048
