"""What all three outputs must do, judged at the servos' leads."""

from itertools import pairwise

import pytest

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.errors import FaultCode, InputError, MachineError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.wiring import Wiring
from testbed.pi.fake_pi import (
    ENABLE_PIN,
    OUTPUTS,
    POWER_PIN,
    REST_US,
    ROUTES,
    STOP_PIN,
    Route,
    on,
)
from testbed.rigs import SHIPPED

HALF_A_STEP_US = 2.5


@pytest.mark.parametrize(
    ("route", "error_us"),
    [("gpio-lgpio", 0), ("gpio-pigpio", 3), ("pwm-pi5", 0), ("pca9685", 2.45)],
    indirect=["route"],
)
def test_every_width_arrives_in_steps_of_5_us_or_finer(route, error_us):
    route.output.start(REST_US)
    seen_us = []
    for width_us in range(400, 2701):
        route.output.write((width_us, *REST_US[1:]))
        seen_us.append(route.pulses_us[0])
        assert seen_us[-1] == pytest.approx(width_us, abs=error_us)
    assert max(after - before for before, after in pairwise(seen_us)) <= 5


@pytest.mark.parametrize("rig", SHIPPED)
@pytest.mark.parametrize("name", ROUTES)
def test_a_shipped_rig_sends_each_servo_its_own_width(name, rig, monkeypatch, tmp_path):
    route = Route(name, monkeypatch, tmp_path, load_rig(rig))
    widths_us = tuple(1000 + 100 * place for place in range(len(route.rig.servos)))
    route.output.start(widths_us)
    assert route.pulses_us == pytest.approx(widths_us, abs=HALF_A_STEP_US)
    route.output.close()


@on(*ROUTES)
def test_power_comes_after_the_pulses_and_goes_before_them(route):
    events = []
    route.pi.note = lambda pin, level: (
        pin == POWER_PIN and events.append((level, all(route.signals_us)))
    )
    route.output.start(REST_US)
    route.output.end()
    assert events == [(0, False), (1, True), (0, True)]
    assert not any(route.signals_us)


@on(*ROUTES)
def test_servos_can_be_centred_one_at_a_time(route):
    for place in (0, 5):
        alone_us = tuple(1500 if at == place else 0 for at in range(6))
        route.output.start(alone_us)
        assert route.pulses_us == pytest.approx(alone_us, abs=HALF_A_STEP_US)
        route.output.end()
        assert route.pulses_us is None


@on("gpio-pigpio", "pwm-pi5", "pca9685")
def test_the_arm_holds_after_the_program_lets_go_and_a_new_one_takes_over(route):
    route.output.start(REST_US)
    route.output.close()
    assert route.pulses_us == pytest.approx(REST_US, abs=3)
    assert not route.pi.lgpio.handles
    route.output = OUTPUTS[route.backend](route.rig)
    route.output.start((1200,) * 6)
    assert route.pulses_us == pytest.approx((1200,) * 6, abs=HALF_A_STEP_US)
    route.output.close()


@on("gpio-pigpio", "pwm-pi5", "pca9685")
def test_pulses_that_outlived_a_program_can_be_ended_with_the_door_open(route):
    route.output.start(REST_US)
    route.output.close()
    route.set_stop_switch(closed=False)
    OUTPUTS[route.backend](route.rig).end()
    assert not any(route.signals_us)


@on(*ROUTES)
def test_ending_what_was_never_started_powers_and_pulses_nothing(route):
    events = []
    route.pi.note = lambda pin, level: pin == POWER_PIN and events.append(level)
    route.output.end()
    assert set(events) == {0}
    assert not any(route.signals_us)


@on("gpio-pigpio", "pwm-pi5", "pca9685")
def test_inherited_pulses_outlast_the_power_and_end_before_the_outputs_are_disabled(route):
    route.output.start(REST_US)
    route.output.close()
    pulsing = {}
    route.pi.note = lambda pin, level: pulsing.setdefault(pin, any(route.signals_us))
    OUTPUTS[route.backend](route.rig).end()
    assert pulsing[POWER_PIN]
    assert not pulsing.get(ENABLE_PIN)


@on("gpio-pigpio", "pwm-pi5", "pca9685")
def test_a_device_that_ignores_the_end_of_its_pulses_is_found_out(route, mocker):
    route.output.start(REST_US)
    mocker.patch.object(route.output, "_pulse")
    with pytest.raises(MachineError, match="pulses go on"):
        route.output.end()
    assert route.pi.level(POWER_PIN) == 0


@on("pca9685")
def test_a_whole_pulse_has_time_to_pass_between_the_pulses_and_each_switch(route, monkeypatch):
    route.output.start(REST_US)
    route.output.end()
    events = []
    monkeypatch.setattr("time.sleep", lambda seconds: events.append(seconds))
    route.pi.note = lambda pin, level: events.append((pin, level))
    route.output.start(REST_US)
    assert events[-2:] == [0.02, (POWER_PIN, 1)]
    route.output.end()
    assert events[-2:] == [0.02, (ENABLE_PIN, 1)]


@on(*ROUTES)
def test_the_stop_switch_is_sensed_while_it_is_open(route):
    route.output.start(REST_US)
    assert route.output.sense() is None
    route.set_stop_switch(closed=False)
    assert route.output.sense().code == FaultCode.STOP_SWITCH
    assert f"GPIO {STOP_PIN}" in route.output.sense().message


@on("gpio-lgpio", "pwm-pi5", "pca9685")
def test_a_pin_in_use_is_named_and_the_next_try_works(route):
    route.pi.lgpio.lines[POWER_PIN].owner = "w1"
    with pytest.raises(SetupError, match="GPIO 23, for power_pin, is not free") as refusal:
        route.output.start(REST_US)
    assert refusal.value.code == "pin_taken"
    assert not any(route.signals_us)
    route.pi.lgpio.lines[POWER_PIN].owner = None
    route.output.start(REST_US)
    assert route.pulses_us


@pytest.mark.parametrize("backend", OUTPUTS)
def test_a_backend_without_its_table_is_refused(backend):
    with pytest.raises(InputError, match=rf"no \[wiring.{backend}\]"):
        OUTPUTS[backend](load_rig().but(wiring=Wiring()))


@on("gpio-lgpio", "pwm-pi5", "pca9685")
def test_another_computer_is_told_that_it_is_no_pi(route, monkeypatch, tmp_path):
    monkeypatch.setattr("hanoi_robot.drivers.operating_system.ROOT", tmp_path / "laptop")
    with pytest.raises(SetupError, match="not a Raspberry Pi"):
        route.output.start(REST_US)
    with pytest.raises(SetupError, match="not a Raspberry Pi"):
        route.output.end()
