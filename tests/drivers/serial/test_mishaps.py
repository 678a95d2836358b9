"""Noise, a stalled host, a cut or pulled cable and a reset each end as designed."""

import logging
import struct
from collections import deque

import numpy as np
import pytest

from benchmarks.link import noisy_run
from hanoi_robot.drivers.driver import DriverStatus
from hanoi_robot.drivers.serial.messages import FRESH_HELLO
from hanoi_robot.drivers.serial.packets import pack
from hanoi_robot.errors import FaultCode, MachineError
from testbed.firmware.bench import Bench
from testbed.firmware.build import require_avr_tools
from testbed.firmware.cable import TerminalCable
from testbed.firmware.emulator import AvrBoard, FactoryBoard, Level, NativeBoard
from testbed.firmware.jobs import Job, frame_of, wired

RIG = wired()
JOB = Job(RIG, swings=2)
DONE = DriverStatus(energised=True, executed=200, room=48)


@pytest.fixture
def frames():
    return deque(JOB.frames)


@pytest.fixture(params=[NativeBoard, AvrBoard])
def bench(request, need, frames):
    """An arm in mid-swing, through real pyserial."""
    if request.param is AvrBoard:
        require_avr_tools(need)
    bench = Bench(RIG, board=request.param(), cable=TerminalCable)
    bench.energise(JOB.first)
    bench.run_until(lambda status: status.executed >= 20, frames)
    yield bench
    bench.driver.close()


def assert_braked_and_holding(bench):
    widths_us = np.array([each.whole_us for each in bench.rounds])
    planned_us = np.abs(np.diff(JOB.pulses_us, 2, axis=0)).max()
    assert np.abs(np.diff(widths_us, 2, axis=0)).max() <= 1.5 * planned_us
    assert (widths_us[-10:] == bench.pulses_us).all()
    assert bench.pulses_us != JOB.pulses_us[0]
    assert bench.board.level(12) == Level.HIGH


@pytest.mark.parametrize("seed", range(8))
def test_one_percent_noise_changes_nothing_at_the_pins(seed):
    assert noisy_run(0.01, seed).exact


def test_noise_that_starves_the_queue_only_slows_the_arm(caplog):
    run = noisy_run(0.03, seed=1)
    assert run.complete
    assert not run.exact
    assert 1 <= sum("again" in line for line in caplog.messages) <= 3


@pytest.mark.parametrize("seed", range(10))
def test_noise_loses_no_order_not_even_the_last(seed):
    bench = Bench(RIG, seed=seed)
    bench.energise(JOB.first)
    bench.cable.noise_to_board = 0.08
    bench.driver.pause()
    bench.driver.send(Job(RIG, frames_per_swing=40).frames)
    assert bench.tick(100).executed == 0
    bench.driver.power_off()
    bench.driver.close()
    bench.clock.sleep(0.1)
    assert bench.pulses_us is None


@pytest.mark.parametrize(
    ("bench", "way"),
    [(NativeBoard, "noise_to_board"), (NativeBoard, "noise_to_host"), (AvrBoard, "noise_to_board")],
    indirect=["bench"],
)
def test_hopeless_noise_is_called_noise(bench, frames, way):
    setattr(bench.cable, way, 0.35)
    status = bench.run_until(lambda now: now.fault and not now.fault.code.can_go_on, frames)
    assert status.fault.code == FaultCode.LINK_NOISE
    assert_braked_and_holding(bench)


def test_a_short_stall_does_not_show(bench, frames):
    bench.clock.sleep(0.6)
    assert bench.play(frames) == DONE
    assert bench.played(JOB.pulses_us)


def test_a_longer_stall_brakes_and_goes_on(bench, frames):
    bench.clock.sleep(0.95)
    assert bench.play(frames) == DONE
    assert bench.followed(JOB.pulses_us)
    assert not bench.played(JOB.pulses_us)


def test_a_two_second_stall_brakes_holds_and_latches(bench, frames):
    bench.clock.sleep(2)
    assert_braked_and_holding(bench)
    assert bench.tick(3).fault.code == FaultCode.HOST_SILENT
    bench.driver.clear()
    bench.driver.resume()
    assert bench.play(frames) == DONE


def test_a_cut_cable(bench, frames):
    bench.cable.cut = True
    status = bench.play(frames)
    assert (status.fault.code, status.room) == (FaultCode.BOARD_SILENT, 0)
    assert "hold" not in status.fault.message
    assert_braked_and_holding(bench)


def test_a_pulled_plug_and_a_fresh_start(bench, frames):
    bench.cable.unplug()
    bench.driver.stop()
    bench.driver.clear()
    assert bench.tick(100).fault.code == FaultCode.CABLE_UNPLUGGED
    assert_braked_and_holding(bench)
    bench.driver.close()
    bench.energise(JOB.first)
    assert bench.play(JOB.frames) == DONE


def test_a_reset_is_noticed_and_the_arm_is_not_started_again(bench, frames, caplog):
    bench.board.reset()
    status = bench.play(frames)
    assert (status.fault.code, status.energised) == (FaultCode.BOARD_RESET, False)
    assert [each.levelno for each in caplog.records if "restarted" in each.message] == [
        logging.ERROR
    ]
    bench.driver.clear()
    bench.driver.resume()
    assert bench.tick(100).fault == status.fault
    assert (bench.pulses_us, bench.board.level(12)) == (None, Level.FLOATING)
    bench.driver.close()
    bench.energise(JOB.first)
    assert bench.play(JOB.frames) == DONE


def test_a_board_that_cannot_be_heard_is_not_set_going(bench, frames):
    bench.driver.stop()
    bench.tick(3)
    bench.cable.noise_to_host = 1.0
    assert bench.tick(200).fault.code == FaultCode.LINK_NOISE
    frozen_us = bench.pulses_us
    bench.driver.clear()
    bench.driver.resume()
    bench.tick(50)
    assert bench.pulses_us == frozen_us
    bench.cable.resets_on_open = False
    with pytest.raises(MachineError):
        bench.driver.power_off()
    assert bench.tick(5).fault.code == FaultCode.LINK_NOISE
    assert bench.pulses_us is None


@pytest.mark.parametrize("counters", [(9, 0, 0), (0, 5000, 0), (0, 0, 5000)])
def test_an_impossible_answer_that_passes_the_crc_is_ignored(mocker, counters):
    bench = Bench(RIG)
    bench.energise(JOB.first)
    forged = pack(struct.pack("<cBBBHHBBBB", b"S", 0, 1, *counters, 3, 0, 0, 0))
    read = mocker.patch.object(bench.cable, "read", return_value=forged)
    assert bench.tick() == DriverStatus(energised=True, room=48)
    mocker.stop(read)
    assert bench.play(JOB.frames) == DONE


def test_a_slow_usb_adapter_causes_no_retry(mocker, caplog):
    bench = Bench(RIG)
    on_the_way = deque([b""] * 5)

    def read_late(read=bench.cable.read):
        on_the_way.append(read())
        return on_the_way.popleft()

    mocker.patch.object(bench.cable, "read", read_late)
    bench.energise(JOB.first)
    assert bench.play(JOB.frames) == DONE
    assert bench.played(JOB.pulses_us)
    assert not caplog.messages


def in_mid_swing(frames, **options):
    bench = Bench(RIG, **options)
    bench.energise(JOB.first)
    bench.run_until(lambda status: status.executed >= 20, frames)
    return bench


def answer(token=0, session=1, mode=0):
    return pack(struct.pack("<cBBBHHBBBB", b"S", token, session, 0, 0, 0, mode, 0, 0, 0))


def assert_is_called_a_reset(bench, frames):
    status = bench.run_until(lambda now: now.fault and not now.fault.code.can_go_on, frames)
    assert (status.fault.code, status.energised) == (FaultCode.BOARD_RESET, False)
    assert bench.pulses_us is None


@pytest.mark.parametrize("name", ["uno", "mega"])
def test_a_bootloader_reset_is_called_a_reset(need, frames, name):
    require_avr_tools(need)
    bench = in_mid_swing(frames, board=FactoryBoard(name))
    bench.board.reset()
    assert_is_called_a_reset(bench, frames)


class ScriptedMega(NativeBoard):
    """Like a Mega's bootloader, it starts the sketch only 5 s after the last byte that it hears."""

    sketch_starts_s = 0.0

    def enter_bootloader(self):
        self.sketch_starts_s = self.now_s + 5
        self.reset(5)

    def write(self, data):
        if self.now_s < self.sketch_starts_s:
            self.enter_bootloader()
        else:
            super().write(data)


def test_a_stop_while_the_host_listens_for_a_reset_starts_the_listening_again(frames):
    bench = in_mid_swing(frames, board=ScriptedMega())
    bench.board.enter_bootloader()
    bench.tick(200)
    bench.driver.pause()
    bench.driver.stop()
    assert_is_called_a_reset(bench, frames)


def test_a_stale_hello_does_not_keep_a_mega_in_its_bootloader_reset(need, mocker):
    require_avr_tools(need)
    bench = Bench(RIG, board=FactoryBoard("mega"))
    stale = deque([b"", pack(FRESH_HELLO + b"0")])
    read = bench.cable.read
    mocker.patch.object(
        bench.cable, "read", side_effect=lambda: stale.popleft() if stale else read()
    )
    assert bench.energise(JOB.first).fault is None


def test_a_status_from_another_session_is_a_reset(mocker, frames):
    bench = in_mid_swing(frames)
    mocker.patch.object(bench.cable, "read", return_value=answer(session=0))
    assert bench.tick().fault.code == FaultCode.BOARD_RESET


@pytest.mark.parametrize(
    "answers",
    [[answer(98)], [answer(98)] * 50, [answer(90 + n) for n in range(9)], [answer(9), answer(8)]],
    ids=["one", "repeated", "to an earlier link", "to polls not yet sent"],
)
def test_a_stale_or_damaged_off_confirms_nothing(mocker, frames, answers):
    bench = in_mid_swing(frames)
    heard = deque([b""] * 12 + answers)
    bench.cable.cut = True
    bench.cable.resets_on_open = False
    mocker.patch.object(bench.cable, "read", side_effect=lambda: heard.popleft() if heard else b"")
    with pytest.raises(MachineError):
        bench.driver.power_off()
    assert bench.pulses_us is not None
    assert bench.tick().fault.code == FaultCode.BOARD_SILENT


def test_no_frame_passes_a_pause_that_was_lost():
    bench = Bench(RIG)
    bench.energise(JOB.first)
    bench.cable.cut = True
    bench.driver.pause()
    bench.cable.cut = False
    bench.driver.send([frame_of(RIG, JOB.pulses_us[5])])
    bench.clock.sleep(0.1)
    assert bench.tick(10).executed == 0


def test_an_arm_counts_as_moving_until_its_pause_is_confirmed():
    bench = Bench(RIG)
    bench.energise(JOB.first)
    bench.driver.send(JOB.frames[:48])
    bench.driver.pause()
    assert bench.driver.status().moving


def test_a_stop_never_waits_behind_a_whole_queue_of_frames(mocker):
    bench = Bench(RIG)
    bench.energise(JOB.first)
    write = mocker.spy(bench.cable, "write")
    bench.driver.send(JOB.frames[:48])
    assert 0 < sum(len(call.args[0]) for call in write.call_args_list) <= 230


def test_closing_repeats_a_last_stop_that_was_lost(frames):
    bench = in_mid_swing(frames)
    bench.cable.cut = True
    bench.driver.stop()
    bench.cable.cut = False
    bench.driver.close()
    frozen_us = bench.pulses_us
    bench.clock.sleep(1)
    assert bench.pulses_us == frozen_us


def test_a_lost_board_is_sent_a_stop_but_no_frames(mocker):
    bench = Bench(RIG)
    bench.energise(JOB.first)
    bench.cable.noise_to_host = 1.0
    assert bench.tick(200).fault.code == FaultCode.LINK_NOISE
    write = mocker.spy(bench.cable, "write")
    bench.driver.send(JOB.frames[:10])
    assert not write.called
    bench.driver.stop()
    assert write.called


def test_a_refused_frame_is_not_hidden_while_a_clear_is_on_its_way():
    bench = Bench(RIG)
    bench.energise(JOB.first)
    bench.play([JOB.frames[50]])
    bench.driver.clear()
    assert bench.driver.status().fault.code == FaultCode.PULSE_REFUSED


def test_a_width_beyond_16_bits_does_not_wrap_into_range():
    bench = Bench(RIG)
    bench.energise(JOB.first)
    wrapping = frame_of(RIG, [width_us + 2**16 for width_us in JOB.pulses_us[0]])
    assert bench.play([wrapping]).fault.code == FaultCode.PULSE_REFUSED
