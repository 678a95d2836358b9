import sys
from types import ModuleType

import pytest

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.errors import FaultCode, FaultError
from testbed.pi.fake_pi import POWER_PIN, REST_US, on


def refusal(route):
    with pytest.raises(SetupError) as caught:
        route.output.start(REST_US)
    assert not any(route.signals_us)
    return caught.value


@on("gpio-lgpio")
def test_the_stand_in_shows_the_200_us_steps_of_gpiozeros_own_pins(route):
    from gpiozero import PWMOutputDevice
    from gpiozero.pins.lgpio import LGPIOFactory

    with LGPIOFactory(4) as pins, PWMOutputDevice(12, frequency=50, pin_factory=pins) as servo:
        servo.value = 1590 / 20_000
        assert route.signals_us[0] == 1400


@on("gpio-lgpio")
def test_software_timing_is_warned_of_once(route, caplog):
    for _ in range(2):
        route.output.start(REST_US)
        route.output.end()
    [warning] = caplog.messages
    assert "in software" in warning
    assert "pigpio" not in warning  # It does not run on a Pi 5.


@on("gpio-pigpio")
def test_pigpio_is_preferred_and_needs_no_warning(route, caplog):
    route.output.start(REST_US)
    assert all(route.signals_us)
    assert not route.pi.lgpio.handles
    assert not caplog.messages


@on("gpio-pigpio")
def test_without_its_daemon_a_pi_4_is_told_how_to_start_it(route, caplog, capsys):
    route.pi.pigpio.running = False
    route.output.start(REST_US)
    assert route.pulses_us == REST_US
    assert "systemctl enable --now pigpiod" in caplog.text
    assert capsys.readouterr().out == ""


@on("gpio-pigpio")
def test_a_library_that_was_asked_for_is_never_replaced(route, monkeypatch):
    route.pi.pigpio.running = False
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "pigpio")
    assert "daemon does not answer" in refusal(route).problem
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "native")
    assert refusal(route).code == "library_unfit"


@on("gpio-lgpio")
def test_mock_pins_say_that_nothing_moves(route, monkeypatch, caplog):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    with pytest.raises(FaultError, match="stop switch"):  # No switch is wired to a mock pin.
        route.output.start(REST_US)
    assert "no servo will move" in caplog.text
    assert not route.pi.lgpio.handles


@on("gpio-lgpio")
@pytest.mark.parametrize(("module", "cause"), [(None, "not load"), (ModuleType("lgpio"), "empty")])
def test_a_missing_or_hollow_lgpio_is_named(route, monkeypatch, module, cause):
    monkeypatch.setitem(sys.modules, "lgpio", module)
    error = refusal(route)
    assert cause in error.problem
    assert "apt install python3-lgpio" in error.remedy


@on("gpio-lgpio")
def test_a_forbidden_chip_is_not_mistaken_for_a_missing_one(route):
    route.pi.forbidden.add(route.pi.path("/dev/gpiochip4"))
    assert refusal(route).code == "no_permission"
    route.pi.path("/dev/gpiochip4").unlink()
    assert refusal(route).code == "no_gpio_chip"


@on("gpio-lgpio")
def test_closing_cuts_no_pulse_short_and_leaves_the_power_on(route):
    route.output.start(REST_US)
    route.output.close()
    assert not any(route.signals_us)
    assert route.pi.lgpio.cut_short == []
    assert route.pi.level(POWER_PIN) == 1


@on("gpio-pigpio")
def test_a_daemon_that_dies_is_a_fault_and_one_that_returns_is_used(route):
    route.output.start(REST_US)
    route.pi.pigpio.running = False
    assert route.output.sense().code == FaultCode.OUTPUT_FAILED
    route.pi.pigpio.running = True
    route.output.start((1500,) * 6)
    assert route.pulses_us == (1500,) * 6
