"""The driver in its everyday use, on the firmware's own core."""

from collections import deque

import pytest

from hanoi_robot.drivers.driver import DriverStatus
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.errors import FaultCode, FaultError, InputError, MachineError
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import Level
from testbed.firmware.jobs import Job, frame_of, middle, wired

RIG = wired()
JOB = Job(RIG, swings=2)


@pytest.fixture
def bench():
    bench = Bench(RIG)
    bench.energise(JOB.first)
    return bench


@pytest.fixture
def rest_of_job(bench):
    """Bring the arm to full speed, with a full queue, and return the frames not yet sent."""
    frames = deque(JOB.frames)
    bench.run_until(lambda status: status.executed >= 20, frames)
    return frames


def test_only_energise_and_power_off_open_the_port():
    bench = Bench(RIG)
    for call in ("pause", "resume", "stop", "clear", "close"):
        getattr(bench.driver, call)()
    assert bench.tick() == DriverStatus()
    assert not bench.cable.opened


def test_a_rig_without_serial_wiring_is_refused(bench):
    rig = RIG.but(wiring=RIG.wiring.but(serial=None))
    with pytest.raises(InputError, match=r"\[wiring.serial\]"):
        SerialDriver(rig, bench.clock)


def test_the_pins_get_exactly_the_frames_sent_one_a_tick(bench):
    status = bench.play(JOB.frames)
    assert status == DriverStatus(energised=True, executed=200, room=48)
    assert bench.played(JOB.pulses_us)


def test_more_frames_than_there_is_room_for(bench):
    with pytest.raises(ValueError, match="room"):
        bench.driver.send(JOB.frames[:49])


def test_power_comes_softly_and_frames_wait_for_it():
    bench = Bench(wired(soft_start=True))
    bench.driver.energise(JOB.first)
    bench.driver.send(JOB.frames[:48])
    status = bench.tick(290)
    assert (status.energised, status.executed, bench.pulses_us) == (False, 0, middle(RIG))
    assert bench.board.level(12) == Level.CHOPPED
    assert bench.tick(15).energised
    assert bench.board.level(12) == Level.HIGH


def test_release_and_energise_again_without_a_reset(bench, rest_of_job):
    bench.driver.power_off()
    assert bench.tick(200) == DriverStatus()
    assert (bench.pulses_us, bench.board.level(12)) == (None, Level.LOW)
    assert bench.energise(JOB.first) == DriverStatus(energised=True, room=48)
    assert bench.play(JOB.frames).executed == 200
    assert bench.cable.opened == 1


def test_a_servo_that_starts_without_pulses_never_gets_any():
    bench = Bench(RIG)
    bench.energise(frame_of(RIG, (0, 1500, 0, 0, 0, 0)))
    bench.play([frame_of(RIG, (0, 1510, 0, 0, 0, 0)), frame_of(RIG, (1500, 1520, 0, 0, 0, 0))])
    assert bench.pulses_us == (0, 1520, 0, 0, 0, 0)


def test_a_pause_overtakes_the_queue_and_the_job_then_finishes(bench, rest_of_job):
    bench.driver.pause()
    asked_s = bench.clock.now()
    paused = bench.run_until(lambda status: not status.moving, rest_of_job)
    assert bench.clock.now() - asked_s <= 0.5
    assert bench.tick(100).executed == paused.executed < 35
    bench.driver.resume()
    assert bench.play(rest_of_job) == DriverStatus(energised=True, executed=200, room=48)


def test_a_stop_freezes_latches_and_keeps_the_queue(bench, rest_of_job):
    bench.driver.stop()
    assert bench.driver.status().fault.code == FaultCode.STOPPED
    stopped = bench.tick(2)
    frozen_us = bench.pulses_us
    bench.driver.resume()
    assert (bench.tick(20).fault.code, bench.pulses_us) == (FaultCode.STOPPED, frozen_us)
    bench.driver.clear()
    assert bench.driver.status().fault is None
    assert (bench.tick(20).queued, bench.pulses_us) == (stopped.queued, frozen_us)
    bench.driver.resume()
    assert bench.play(rest_of_job).executed == 200


def test_the_stop_switch_latches_until_it_is_closed_and_cleared(bench, rest_of_job):
    bench.set_stop_switch(closed=False)
    assert bench.tick(2).fault.code == FaultCode.STOP_SWITCH
    frozen_us = bench.pulses_us
    bench.driver.clear()
    bench.driver.resume()
    assert bench.tick(2).fault.code == FaultCode.STOP_SWITCH
    bench.set_stop_switch(closed=True)
    assert (bench.tick(20).fault.code, bench.pulses_us) == (FaultCode.STOP_SWITCH, frozen_us)
    bench.driver.clear()
    bench.driver.resume()
    assert bench.play(rest_of_job) == DriverStatus(energised=True, executed=200, room=48)


def test_the_arm_does_not_start_with_the_door_open():
    bench = Bench(RIG)
    bench.set_stop_switch(closed=False)
    with pytest.raises(FaultError, match="stop switch on pin 2"):
        bench.driver.energise(JOB.first)
    assert not bench.rounds
    bench.set_stop_switch(closed=True)
    assert bench.energise(JOB.first).fault is None


@pytest.mark.parametrize(
    ("elbow_us", "words"),
    [(2401, "leave its range of 544 to 2400"), (-70000, "leave its range"), (2000, "step further")],
)
def test_the_board_refuses_a_bad_frame_and_names_the_servo(bench, elbow_us, words):
    bad = frame_of(RIG, (1472, 1472, elbow_us, 1472, 1472, 975))
    status = bench.play([JOB.first, bad, *JOB.frames])
    assert status.fault.code == FaultCode.PULSE_REFUSED
    assert f"elbow servo would {words}" in status.fault.message
    bench.driver.clear()
    assert bench.tick(200).fault == status.fault
    assert {each.widths_us for each in bench.rounds} == {middle(RIG)}


@pytest.mark.parametrize("pin", [13, 44])
def test_a_pin_that_this_board_cannot_use(pin):
    with pytest.raises(MachineError, match=f"refused pin {pin}"):
        Bench(wired(power_pin=pin)).driver.energise(JOB.first)


def test_a_first_frame_out_of_range_does_not_even_reset_the_board():
    bench = Bench(RIG)
    with pytest.raises(MachineError, match="base servo"):
        bench.driver.energise(frame_of(RIG, (500, *middle(RIG)[1:])))
    assert not bench.cable.opened


def test_a_script_may_idle_between_moves(bench):
    bench.play(JOB.frames[:100])
    bench.clock.sleep(60)
    assert bench.play(JOB.frames[100:]) == DriverStatus(energised=True, executed=200, room=48)


def test_closing_leaves_the_arm_held(bench):
    bench.driver.close()
    bench.clock.sleep(5)
    assert bench.pulses_us == middle(RIG)


def test_frame_and_command_numbers_wrap(bench, monkeypatch):
    monkeypatch.setattr(bench.clock, "_catch_up", bench.board.run_until)  # No pulse is looked at.
    for _ in range(150):
        bench.driver.pause()
        bench.driver.resume()
        bench.tick()
    status = bench.run_until(lambda now: now.executed == 66_000, deque(JOB.frames * 330), 1400)
    assert status.fault is None
