"""What only the Pico's image does, in rp2040js."""

import numpy as np
import pytest

from benchmarks.link import pulse_error_us
from hanoi_robot.drivers.serial.probe import describe
from hanoi_robot.errors import FaultError
from hanoi_robot.rig.boards import ARDUINO, PICO
from hanoi_robot.rig.servos import Switch
from testbed.firmware import pico
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import Level
from testbed.firmware.jobs import Job, frame_of, middle, wired
from testbed.rigs import shipped
from tests.workshop.computer import PICO as PICO_IDS
from tests.workshop.computer import plug_in

RIG = wired()
FIRST = Job(RIG).first


@pytest.fixture(autouse=True)
def _tools():
    pico.require_tools()


def on_pins(*pins, board=None, **wiring):
    """Return a bench whose six servos are on these pins, with no power pin or stop switch."""
    wiring = {"power_pin": None, "stop_pin": None, **wiring}
    rig = wired(pins=dict(zip(RIG.servos, pins, strict=True)), **wiring)
    return Bench(rig, board=board or pico.PicoBoard())


def test_widths_are_within_1_us_with_the_incoming_line_full():
    assert pulse_error_us(pico.PicoBoard(), swings=1) <= 1


def test_at_the_cores_faster_clock_the_widths_and_the_period_are_the_same():
    bench = Bench(RIG, board=pico.PicoBoard(200_000_000))
    bench.energise(FIRST)
    bench.tick(5)
    assert {each.widths_us for each in bench.rounds} == {middle(RIG)}
    assert np.diff([each.start_s for each in bench.rounds]) == pytest.approx(0.02, abs=1e-8)


def test_the_host_and_the_board_agree_on_which_pins_work_and_each_gets_its_own_pulses(monkeypatch):
    servo = {"base": RIG.servos["base"]}
    board = pico.PicoBoard()
    plug_in(monkeypatch, {"bench": PICO_IDS})
    for pin in range(31):
        rig = wired(RIG.but(servos=servo), pins={"base": pin}, power_pin=None, stop_pin=None)
        bench = Bench(rig, board=board)
        bench.clock.sleep(board.now_s)
        if PICO.has_pin(pin):
            bench.energise(frame_of(rig, [1000 + pin]))
            bench.pulses.clear()
            bench.tick(2)
            assert {(each.pin, each.width_us) for each in bench.pulses} == {(pin, 1000 + pin)}
            bench.driver.power_off()
        else:
            with pytest.raises(FaultError, match=f"refused pin {pin}. A Pico has GP0 to GP22"):
                bench.energise(frame_of(rig, [1500]))


def test_a_pin_of_an_earlier_session_gets_none_of_the_pulses_of_the_pin_16_away():
    earlier = on_pins(0, 1, 2, 3, 4, 5)
    earlier.energise(FIRST)
    earlier.driver.power_off()
    bench = on_pins(16, 17, 18, 19, 20, 21, board=earlier.board)
    bench.clock.sleep(earlier.board.now_s)
    bench.energise(FIRST)
    assert {pulse.pin for pulse in bench.pulses} == set(range(16, 22))


def test_two_pulsed_pins_16_apart_are_refused_before_any_pulse():
    bench = on_pins(2, 4, 6, 8, 10, 18)
    with pytest.raises(FaultError, match=r"refused pin 18.*must not be 16 apart"):
        bench.energise(FIRST)
    bench.tick(3)
    assert not bench.pulses


def test_a_chopped_power_pin_and_a_magnet_may_be_16_away_from_a_servo():
    crane = shipped("crane")
    rig = wired(crane, pins={"base": 2, "lift": 3, "gripper": 18}, stop_pin=None)
    rig = wired(rig, power_pin=19, soft_start=True, stop_pin=None)
    assert isinstance(rig.servos["gripper"], Switch)
    assert rig.wiring.serial.problems_on(PICO, rig.servos) == []
    bench = Bench(rig, board=pico.PicoBoard())
    bench.driver.energise(frame_of(rig, [1400, 1600, rig.servos["gripper"].off_us]))
    bench.tick(10)
    widths_us = {
        pin: {round(each.width_us, -1) for each in bench.pulses if each.pin == pin}
        for pin in (2, 3, 18, 19)
    }
    assert widths_us == {2: {1400}, 3: {1600}, 18: set(), 19: {80}}


def test_it_tells_its_name_and_what_it_holds_and_an_arduino_does_not():
    bench = Bench(RIG, board=pico.PicoBoard())
    assert describe(bench.cable, bench.clock) == (PICO, (0,) * 6)
    bench.energise(FIRST)
    assert describe(bench.cable, bench.clock) == (PICO, middle(RIG))
    assert describe(Bench(RIG).cable, bench.clock) == (ARDUINO, ())


def test_firmware_that_hangs_is_restarted_so_that_no_output_stays_on():
    bench = Bench(RIG, board=pico.PicoBoard())
    bench.energise(FIRST)
    bench.board.hang()
    bench.clock.sleep(0.4)
    assert (bench.board.level(12), bench.pulses_us) == (Level.HIGH, middle(RIG))
    bench.clock.sleep(0.2)
    assert (bench.board.level(12), bench.pulses_us) == (Level.FLOATING, None)
    assert bench.tick(5).fault.code == "board_reset"
