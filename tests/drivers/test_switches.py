"""A magnet's or a pump's output on every pulse backend, judged at its pin."""

from contextlib import closing
from dataclasses import replace
from functools import cache

import pytest

from hanoi_robot.drivers.switching import SwitchTimer, switch_outputs
from hanoi_robot.errors import FaultCode, MachineError
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig.servos import Switch
from testbed.arms import BOARDS, REAL, SerialArm, build_arm
from testbed.dry_run import solve_frames, tower
from testbed.firmware import build
from testbed.firmware.emulator import AvrBoard
from testbed.pi.fake_pi import ROUTES
from testbed.rigs import shipped

LIMIT_S = 4
SIGNALS_US = {"pin": (0, 20_000), "pulse": (1000, 2000)}
CRANE = shipped("crane")
REST = Choreographer(CRANE).frame(Choreographer(CRANE).rest)
HOLDING = replace(REST, targets_deg=(*REST.targets_deg[:2], 1.0))


def crane(output):
    magnet = Switch(kind="switch", output=output, on_limit_s=LIMIT_S)
    serial = CRANE.wiring.serial.but(power_pin=12)
    return CRANE.but(
        servos=CRANE.servos | {"gripper": magnet}, wiring=CRANE.wiring.but(serial=serial)
    )


@pytest.fixture(params=SIGNALS_US)
def output(request):
    return request.param


@pytest.fixture(params=REAL)
def arm(request, output, monkeypatch, tmp_path):
    with closing(build_arm(request.param, monkeypatch, tmp_path, crane(output))) as arm:
        yield arm


def is_on(arm):
    off_us, on_us = SIGNALS_US[arm.rig.servos["gripper"].output]
    signal_us = arm.signal_us("gripper")
    assert min(abs(signal_us - off_us), abs(signal_us - on_us)) <= arm.error_us
    return abs(signal_us - on_us) <= arm.error_us


def hold(arm):
    arm.energise(REST)
    assert not is_on(arm)
    arm.play([HOLDING])
    assert is_on(arm)


@cache
def two_disk_solve():
    """The frames are the same however the magnet is wired."""
    return solve_frames(Choreographer(CRANE), tower(CRANE, 2))


def assert_solves(arm):
    arm.simulator.arrange(tower(arm.rig, 2))
    first, *frames = two_disk_solve()
    arm.energise(first)
    assert (arm.play(frames).fault, arm.simulator.sense()) == (None, None)
    assert arm.simulator.world().stacks == {"A": [], "B": [], "C": [2, 1]}


def test_two_disks_are_solved_by_the_pins_alone(arm):
    assert_solves(arm)


def test_the_avr_image_solves_two_disks_with_the_magnet(need):
    build.require_avr_tools(need)
    assert_solves(SerialArm(CRANE, AvrBoard()))


def test_a_pause_a_stop_the_stop_switch_and_a_stalled_host_keep_the_disk(arm):
    hold(arm)
    arm.driver.pause()
    arm.driver.send([REST])
    for event in (
        lambda: arm.clock.sleep(1.5),
        arm.driver.stop,
        lambda: arm.set_stop_switch(closed=False),
    ):
        event()
        arm.tick(5)
        assert is_on(arm)


def test_at_its_time_limit_it_goes_off_for_good_even_after_a_stop(arm):
    hold(arm)
    arm.driver.stop()
    arm.clock.sleep(LIMIT_S - 0.3)
    assert (arm.tick(2).fault.code, is_on(arm)) == (FaultCode.STOPPED, True)
    assert (arm.tick(20).fault.code, is_on(arm)) == (FaultCode.GRIP_TIMEOUT, False)
    arm.driver.clear()
    arm.driver.resume()
    assert arm.driver.status().fault.code == FaultCode.GRIP_TIMEOUT
    assert (arm.tick(5).fault.code, is_on(arm)) == (FaultCode.GRIP_TIMEOUT, False)
    arm.driver.power_off()
    hold(arm)


def test_a_break_starts_the_time_again(arm):
    arm.energise(REST)
    assert arm.play(2 * (150 * [HOLDING] + [REST])).fault is None


def test_the_arm_does_not_start_with_it_on(arm):
    with pytest.raises(MachineError, match="gripper switched on"):
        arm.driver.energise(HOLDING)
    assert arm.pulses_us is None


def test_a_release_tells_it_to_go_off_before_its_pulses_end(arm, output, monkeypatch):
    hold(arm)
    seen_us = []
    monkeypatch.setattr("time.sleep", lambda _: seen_us.append(arm.signal_us("gripper")))
    arm.driver.power_off()
    for _ in range(8):
        seen_us.append(arm.signal_us("gripper"))
        arm.tick()
    assert seen_us[0] == pytest.approx(SIGNALS_US[output][0], abs=arm.error_us)
    assert (seen_us[-1], arm.dead) == (0, True)


@pytest.mark.parametrize("arm", [each for each in ROUTES if each != "gpio-lgpio"], indirect=True)
def test_a_pi_that_lets_go_of_the_arm_switches_it_off_while_the_servos_hold(arm):
    hold(arm)
    arm.driver.close()
    assert (is_on(arm), bool(arm.signal_us("lift"))) == (False, True)


@pytest.mark.parametrize("arm", BOARDS, indirect=True)
def test_a_board_keeps_the_limit_without_its_host(arm):
    hold(arm)
    arm.driver.close()
    arm.clock.sleep(LIMIT_S - 0.5)
    assert is_on(arm)
    arm.clock.sleep(1)
    assert not is_on(arm)


def test_a_valve_that_times_out_closes_with_no_fault():
    valve = Switch(kind="switch", output="pulse", on_us=800, off_us=2200, on_limit_s=1)
    timer = SwitchTimer(switch_outputs(CRANE.but(servos={"valve": valve})))
    asked_us = [1501, *51 * [1499], 2200, 800]
    assert [timer.step((us,))[0] for us in asked_us] == [2200, *50 * [800], 2200, 2200, 800]
    assert timer.fault is None
