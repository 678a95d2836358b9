"""A USB camera's size and locked settings, on Linux and elsewhere."""

import os

import pytest

from hanoi_robot.drivers.camera import HARDWARE_TRANSFORMS, require_opencv
from hanoi_robot.drivers.cameras import open_camera, stable_name
from hanoi_robot.errors import InputError
from tests.drivers.cameras.fakes import (
    AUTO,
    BY_ID,
    EXPOSURE,
    HEIGHT,
    WIDTH,
    Capture,
)


@pytest.mark.parametrize("flaw", ["refused", "ignored", "misreports"])
def test_an_exposure_that_will_not_lock_is_left_automatic(computer, clock, caplog, flaw):
    sensor = computer.plug()
    setattr(sensor, flaw, {"refused": {EXPOSURE}, "ignored": {AUTO}, "misreports": True}[flaw])
    assert open_camera("0", clock).settings == {"white_balance": 4600}
    assert sensor.controls[AUTO] == 3
    assert "cannot lock: exposure." in caplog.text


def test_opencv_is_told_not_to_seek_hardware_transforms_unless_the_owner_chose(monkeypatch):
    monkeypatch.setenv(HARDWARE_TRANSFORMS, "1")
    require_opencv()
    assert os.environ[HARDWARE_TRANSFORMS] == "1"
    monkeypatch.delenv(HARDWARE_TRANSFORMS)
    require_opencv()
    assert os.environ[HARDWARE_TRANSFORMS] == "0"


@pytest.mark.parametrize(("size", "sides_set"), [((640, 480), 0), ((1280, 720), 2)])
def test_a_webcams_size_is_set_only_if_it_is_another(computer, clock, mocker, size, sides_set):
    sensor = computer.plug()
    sensor.controls[WIDTH], sensor.controls[HEIGHT] = size
    spy = mocker.spy(Capture, "set")
    open_camera("0", clock)
    assert (sensor.controls[WIDTH], sensor.controls[HEIGHT]) == (640, 480)
    assert sum(call.args[1] in (WIDTH, HEIGHT) for call in spy.call_args_list) == sides_set


def test_other_systems_take_a_number_and_lock_nothing(computer, clock, monkeypatch):
    computer.plug()
    monkeypatch.setattr("hanoi_robot.drivers.cameras.usb.LINUX", False)
    assert (stable_name("0"), open_camera("0", clock).settings) == ("0", {})
    for source, cause in [("0", "privacy"), (BY_ID, "number")]:
        with pytest.raises(InputError, match=cause):
            open_camera(source, clock)
