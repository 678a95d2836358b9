from contextlib import closing

import pytest

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi.pca9685 import Pca9685Output
from hanoi_robot.errors import FaultCode
from testbed.pi.fake_pi import ENABLE_PIN, POWER_PIN, REST_US, on, rewired

pytestmark = on("pca9685")
MOVED_US = (1500,) * 6


def test_the_nominal_oscillator_gets_the_prescale_for_50_hz(route):
    route.output.start(REST_US)
    assert route.pi.pca9685.registers[0xFE] == 121


@pytest.mark.parametrize("oscillator_mhz", [20, 23, 26.4, 27, 30])
def test_the_oscillator_setting_corrects_widths_and_rate(route, oscillator_mhz):
    route.pi.pca9685.oscillator_mhz = oscillator_mhz
    rig = rewired(route.rig, "pca9685", oscillator_mhz=oscillator_mhz)
    with closing(Pca9685Output(rig)) as output:
        output.start(REST_US)
    assert route.pulses_us == pytest.approx(REST_US, abs=2.5)
    assert 4096 * route.pi.pca9685.count_us == pytest.approx(20_000, rel=0.006)


def test_a_frame_is_one_transfer_and_an_unchanged_frame_is_none(route):
    route.output.start(REST_US)
    route.pi.pca9685.transfers.clear()
    route.output.write(MOVED_US)
    route.output.write(MOVED_US)
    assert route.pi.pca9685.transfers == [(0x06, 24)]


def test_scattered_channels_work_and_those_between_are_left_alone(route):
    channels = dict(zip(route.rig.servos, (15, 3, 2, 9, 0, 14), strict=True))
    route.rig = rewired(route.rig, "pca9685", channels=channels)
    route.pi.pca9685.registers[0x0A:0x0E] = b"\0\0\x23\x01"
    with closing(Pca9685Output(route.rig)) as output:
        output.start(REST_US)
    assert route.pulses_us == pytest.approx(REST_US, abs=2.5)
    assert route.pi.pca9685.registers[0x0A:0x0E] == b"\0\0\x23\x01"


def test_a_chip_that_is_pulsing_is_never_put_to_sleep(route):
    route.output.start(REST_US)
    route.output.close()
    route.output.start(REST_US)
    route.output.end()
    assert route.pi.pca9685.sleeps == 0


def test_a_little_noise_on_the_bus_is_ridden_out(route):
    route.output.start(REST_US)
    route.pi.pca9685.failures = 2
    route.output.write(MOVED_US)
    assert route.pulses_us == pytest.approx(MOVED_US, abs=2.5)


def test_with_the_bus_dead_the_pins_still_switch_the_arm_off(route):
    route.output.start(REST_US)
    route.pi.pca9685.failures = 1000
    assert route.output.sense().code == FaultCode.OUTPUT_FAILED
    with pytest.raises(OSError, match="Remote I/O"):
        route.output.end()
    assert (route.pi.level(POWER_PIN), route.pi.level(ENABLE_PIN)) == (0, 1)


def test_a_chip_that_restarts_is_noticed_and_set_up_again(route):
    route.output.start(REST_US)
    route.pi.pca9685.power_on()
    assert "restarted" in route.output.sense().message
    route.output.start(REST_US)
    assert route.output.sense() is None
    assert route.pulses_us == pytest.approx(REST_US, abs=2.5)


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"address": 0x41}, "Nothing answers at address 0x40 on I2C bus 1"),
        ({"kernel_owned": True}, "A kernel driver holds"),
        ({"takes_writes": False}, "is not a PCA9685"),
    ],
)
def test_what_is_at_the_address_instead_is_named(route, trouble, words):
    vars(route.pi.pca9685).update(trouble)
    with pytest.raises(SetupError, match=words):
        route.output.start(REST_US)


def test_with_the_bus_dead_an_earlier_programs_power_is_still_cut(route):
    route.output.start(REST_US)
    route.output.close()
    route.pi.pca9685.failures = 1000
    with pytest.raises(SetupError, match="Nothing answers"):
        Pca9685Output(route.rig).end()
    assert (route.pi.level(POWER_PIN), route.pi.level(ENABLE_PIN)) == (0, 1)


def test_a_sleeping_chip_is_not_woken_with_old_widths(route, mocker):
    route.output.start(REST_US)
    route.output.close()
    route.pi.pca9685.registers[0] |= 0x10
    on_waking = []
    mocker.patch("time.sleep", side_effect=lambda _: on_waking.append(any(route.signals_us)))
    route.output.end()
    assert set(on_waking) == {False}


def test_after_a_failed_write_the_widths_are_not_taken_for_known(route):
    route.output.start(REST_US)
    route.pi.pca9685.failures = 3
    with pytest.raises(OSError, match="Remote I/O"):
        route.output.write(MOVED_US)
    route.pi.pca9685.transfers.clear()
    route.output.write(REST_US)
    assert route.pi.pca9685.transfers
