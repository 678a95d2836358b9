"""The stop switch while the servos are off, on every backend that has one."""

from contextlib import closing

import pytest

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.messages import FRESH_HELLO
from hanoi_robot.drivers.serial.packets import pack
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig.servos import Switch
from testbed.arms import REAL, SerialArm, build_arm
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import wired
from testbed.rigs import shipped

RIG = shipped("braccio")


def rest(rig):
    motion = Choreographer(rig)
    return motion.frame(motion.rest)


def watch(arm, ticks=20):
    """Return what the driver says at each tick."""
    said = []
    for _ in range(ticks):
        said.append(arm.driver.stop_switch_open())
        arm.clock.sleep(FRAME_S)
    return said


def assert_watches(arm):
    for _ in ("before the first start", "after a release"):
        assert not any(watch(arm))
        arm.set_stop_switch(closed=False)
        assert all(watch(arm)[3:])
        arm.set_stop_switch(closed=True)
        assert not any(watch(arm)[8:])
        assert arm.dead
        assert arm.energise(rest(RIG)).fault is None
        assert arm.pulses_us
        arm.driver.power_off()


@pytest.mark.parametrize("name", REAL)
def test_it_is_watched_without_a_pulse_or_power(name, monkeypatch, tmp_path):
    with closing(build_arm(name, monkeypatch, tmp_path, RIG)) as arm:
        assert_watches(arm)


def test_a_board_keeps_an_opening_that_its_host_slept_through():
    arm = SerialArm()
    watch(arm)
    for closed in (False, True):
        arm.set_stop_switch(closed=closed)
        arm.clock.sleep(2)
    assert any(watch(arm))


def test_a_board_that_is_lost_counts_as_one_opening():
    bench = Bench(wired())
    watch(bench)
    bench.cable.unplug()
    assert sum(watch(bench)) == 1
    assert bench.driver.status().fault is None


def test_a_board_that_another_program_left_on_is_not_reset(monkeypatch):
    monkeypatch.setattr(power_marker, "is_marked", lambda _: True)
    bench = Bench(wired())
    assert not any(watch(bench))
    assert bench.cable.opened == 0


def test_a_start_just_after_the_watch_began_has_pulses():
    bench = Bench(wired())
    bench.driver.stop_switch_open()
    fresh_hello = pack(FRESH_HELLO + bytes([48]))
    read = bench.cable.read
    late = [fresh_hello]
    bench.cable.read = lambda: (read(), late.pop())[1] if late else read()
    bench.energise(rest(RIG))
    bench.tick(3)
    assert bench.pulses_us


def test_a_switch_module_still_gets_its_off_pulses():
    crane = shipped("crane")
    module = Switch(kind="switch", output="pulse")
    bench = Bench(wired(crane.but(servos=crane.servos | {"gripper": module})))
    bench.energise(rest(bench.rig))
    bench.tick(3)
    bench.driver.power_off()
    watch(bench)
    pins = bench.wiring.pins
    last_joint_s = max(pulse.rise_s for pulse in bench.pulses if pulse.pin == pins["base"])
    last_switch_s = max(pulse.rise_s for pulse in bench.pulses if pulse.pin == pins["gripper"])
    assert last_switch_s - last_joint_s > 5 * FRAME_S
