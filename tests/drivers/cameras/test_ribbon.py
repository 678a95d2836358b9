"""A Raspberry Pi's ribbon camera."""

import sys
from types import ModuleType

import pytest

from hanoi_robot.drivers.cameras import open_camera
from hanoi_robot.errors import InputError


def test_a_ribbon_camera_uses_its_smallest_uncropped_mode(computer, clock):
    sensor = computer.ribbon()
    open_camera("picamera", clock)
    assert sensor.raw_size == (1640, 1232)


def test_a_clash_with_numpy_is_not_answered_with_the_advice_to_install(clock, monkeypatch):
    def clash(_):
        raise ValueError("numpy.dtype size changed, may indicate binary incompatibility.")

    library = ModuleType("picamera2")
    library.__getattr__ = clash
    monkeypatch.setitem(sys.modules, "picamera2", library)
    with pytest.raises(InputError, match=r"pip install .* simplejpeg") as raised:
        open_camera("picamera", clock)
    assert "apt install" not in str(raised.value)
