"""The very image that `flash` uploads, in simavr."""

import re

import numpy as np
import pytest

from benchmarks.link import pulse_error_us, stop_delay_s
from testbed.firmware import build
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import AvrBoard, Level
from testbed.firmware.jobs import Job, frame_of, middle, wired

RIG = wired()
FIRST = Job(RIG).first


@pytest.fixture(autouse=True)
def _tools(need):
    build.require_avr_tools(need)


@pytest.mark.parametrize("name", ["uno", "nano", "mega"])
def test_it_builds_without_a_warning_of_ours(name):
    log = build.image(name).log
    warned = re.findall(r"^(\S+?):[\d:]* warning:", log, re.MULTILINE)
    assert "Sketch uses" in log
    assert [path for path in warned if "/cores/arduino/" not in path] == []


@pytest.mark.parametrize("name", ["uno", "mega"])
def test_pulses_are_true_and_ram_is_left_under_full_serial_load(name):
    board = AvrBoard(name)
    assert pulse_error_us(board, swings=2) <= 6
    assert board.untouched_ram_bytes >= 400
    assert board.baud == pytest.approx(115200, rel=0.022)


def test_no_pin_is_driven_at_boot():
    board = AvrBoard()
    board.run_until(1.0)
    assert {board.level(pin) for pin in range(2, 20)} == {Level.FLOATING}
    assert not board.take_pulses()


def test_the_shortest_and_longest_pulses_come_at_50_hz():
    servos = {name: servo.but(min_us=300, max_us=2750) for name, servo in RIG.servos.items()}
    rig = RIG.but(servos=servos)
    widths_us = (2750, 2750, 300, 300, 2750, 2750)
    bench = Bench(rig, board=AvrBoard())
    bench.energise(frame_of(rig, widths_us))
    bench.tick(20)
    assert {each.whole_us for each in bench.rounds} == {widths_us}
    assert np.diff([each.start_s for each in bench.rounds]) == pytest.approx(0.02, abs=5e-6)


def test_the_soft_start_is_the_braccio_shields():
    bench = Bench(wired(soft_start=True), board=AvrBoard())
    bench.energise(FIRST)
    chops = np.array([pulse[:2] for pulse in bench.pulses if pulse.pin == 12])
    rises_s = chops[:, 0] - chops[0, 0]
    widths_us = chops[:, 1]
    assert bench.rounds[0].start_s < chops[0, 0]
    for stage, on_us, off_us in [(rises_s < 2, 80, 450), (rises_s > 2, 75, 430)]:
        assert np.mean(widths_us[stage]) == pytest.approx(on_us, abs=2)
        assert np.mean(np.diff(rises_s[stage])) * 1e6 == pytest.approx(on_us + off_us, abs=2)
    assert widths_us.max() < 120
    assert rises_s[-1] == pytest.approx(6, abs=0.01)
    assert bench.board.level(12) == Level.HIGH


def test_the_stop_input_freezes_the_pulses_within_40_ms():
    delays_s = [stop_delay_s(AvrBoard(), offset_ms / 1000) for offset_ms in range(0, 20, 2)]
    assert 0 < max(delays_s) <= 0.04


def test_a_release_at_any_instant_cuts_no_pulse_short():
    bench = Bench(RIG, board=AvrBoard())
    for step in range(40):
        bench.energise(FIRST)
        bench.clock.sleep(step / 2000)
        bench.driver.power_off()
        bench.tick(3)
        assert {bench.board.level(pin) for pin in (*RIG.wiring.serial.pins.values(), 12)} == {
            Level.LOW
        }
    assert {round(pulse.width_us) for pulse in bench.pulses if pulse.pin != 12} == set(middle(RIG))
