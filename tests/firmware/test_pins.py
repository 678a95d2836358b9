"""Each chip's own pin and timer code, in its emulator."""

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.link import stop_delay_s
from testbed.firmware import build, pico
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import AvrBoard, Level
from testbed.firmware.jobs import Job, frame_of, middle, wired

RIG = wired()
FIRST = Job(RIG).first


@pytest.fixture(params=["avr", "pico"])
def new_board(request, need):
    if request.param == "pico":
        pico.require_tools()
        return pico.PicoBoard
    build.require_avr_tools(need)
    return AvrBoard


def test_no_pin_is_driven_at_boot(new_board):
    board = new_board()
    board.run_until(1.0)
    assert {board.level(pin) for pin in range(2, 20)} == {Level.FLOATING}
    assert not board.take_pulses()


def test_the_shortest_and_longest_pulses_come_at_50_hz_and_one_at_a_time(new_board):
    servos = {name: servo.but(min_us=300, max_us=2750) for name, servo in RIG.servos.items()}
    rig = RIG.but(servos=servos)
    widths_us = (2750, 2750, 300, 300, 2750, 2750)
    bench = Bench(rig, board=new_board())
    bench.energise(frame_of(rig, widths_us))
    bench.tick(20)
    assert {each.whole_us for each in bench.rounds} == {widths_us}
    assert np.diff([each.start_s for each in bench.rounds]) == pytest.approx(0.02, abs=5e-6)
    pulses = [pulse for pulse in bench.pulses if pulse.pin != 12]
    assert all(one.rise_s + one.width_us / 1e6 < other.rise_s for one, other in pairwise(pulses))


def test_the_soft_start_is_the_braccio_shields(new_board):
    bench = Bench(wired(soft_start=True), board=new_board())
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


def test_the_stop_input_freezes_the_pulses_within_40_ms(new_board):
    delays_s = [stop_delay_s(new_board(), offset_ms / 1000) for offset_ms in range(0, 20, 2)]
    assert 0 < max(delays_s) <= 0.04


def test_a_release_at_any_instant_cuts_no_pulse_short(new_board):
    bench = Bench(RIG, board=new_board())
    for step in range(40):
        bench.energise(FIRST)
        bench.clock.sleep(step / 2000)
        bench.driver.power_off()
        bench.tick(3)
        assert {bench.board.level(pin) for pin in (*RIG.wiring.serial.pins.values(), 12)} == {
            Level.LOW
        }
    assert {round(pulse.width_us) for pulse in bench.pulses if pulse.pin != 12} == set(middle(RIG))
