from contextlib import closing

import pytest

from testbed.arms import BusArm
from tests.drivers.feetech.frames import RIG


@pytest.fixture
def arm():
    """Whatever a test does, the lock comes first and the EEPROM is left alone."""
    with closing(BusArm(RIG, 2)) as arm:
        saved = arm.bus.saved
        yield arm
    assert arm.bus.saved == saved
    for servo in arm.bus.servos.values():
        assert min(servo.written, default=40) >= 40
        assert 42 not in servo.written or 55 in servo.written[: servo.written.index(42)]
