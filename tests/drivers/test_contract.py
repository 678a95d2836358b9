"""What the controller may expect of any `Driver`, judged at the servos' leads."""

import math
from collections import deque
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise
from types import SimpleNamespace

import pytest

from hanoi_robot.drivers.driver import DriverStatus
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import FaultCode, FaultError, MachineError
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import load_rig
from testbed.arms import DISKS, REAL, SIMULATED, build_arm
from testbed.dry_run import plans, tower

RIG = load_rig()
MID_SWING = 25
with_a_stop_switch = pytest.mark.parametrize("arm", REAL, indirect=True)


@pytest.fixture(params=[*SIMULATED, *REAL, "feetech"])
def arm(request, monkeypatch, tmp_path):
    arm = build_arm(request.param, monkeypatch, tmp_path / "pi")
    with closing(arm):
        yield arm


@cache
def script():
    """The rest frame, a solve, and a swing of the base, away from the pegs."""
    motion = Choreographer(RIG)
    rest = motion.frame(motion.rest)
    moves = list(plans(motion, tower(RIG, DISKS)))
    park = motion.park(moves[-1][0].end, moves[-1][1]).frames
    shares = [math.sin(math.pi * step / 100) ** 2 for step in range(1, 101)]
    # Friction leaves the hand on the table until it is lifted, and it must not be dragged along.
    lifted = [turned(rest, "shoulder", 10 * math.sqrt(share)) for share in shares]
    swing = [
        replace(turned(frame, "base", -40 * share), at_rest=False)
        for frame, share in zip(lifted, shares, strict=True)
    ]
    return SimpleNamespace(rest=rest, moves=moves, park=park, swing=[*swing[:-1], rest])


def turned(frame, servo, by_deg):
    targets = dict(zip(RIG.servos, frame.targets_deg, strict=True))
    targets[servo] += by_deg
    return replace(frame, targets_deg=tuple(targets.values()))


def widths(arm, frame):
    return pytest.approx(PulseMap(arm.rig).point(frame).pulses_us, abs=arm.error_us)


def base_steps_us(arm):
    return [abs(after[0] - before[0]) for before, after in pairwise(arm.seen_us)]


def swing_halfway_out(arm):
    """Return the frames that are not yet sent, with the base at its top speed."""
    arm.energise(script().rest)
    frames = deque(script().swing)
    assert arm.run_until(lambda status: status.executed >= MID_SWING, frames).moving
    del arm.seen_us[:-2]
    return frames


def assert_holds(arm):
    before = arm.tick(3)
    after = arm.tick(20)
    assert arm.pulses_us is not None
    assert set(arm.seen_us[-20:]) == {arm.pulses_us}
    assert (after.energised, after.moving, after.executed) == (True, False, before.executed)
    return after


def assert_brakes(arm):
    arm.run_until(lambda status: not status.moving)
    steps_us = base_steps_us(arm)
    assert sum(steps_us) > 60
    # A dead stop would be 26 us. Rounding counts four times in a second difference.
    assert max(abs(b - a) for a, b in pairwise(steps_us)) <= 3 + 4 * arm.error_us
    return assert_holds(arm)


def assert_finishes(arm, frames):
    status = arm.play(frames)
    assert (status.executed, status.queued, status.fault) == (len(script().swing), 0, None)
    assert arm.pulses_us == widths(arm, script().rest)


def test_nothing_pulses_until_the_arm_is_energised(arm):
    for order in (arm.driver.pause, arm.driver.resume, arm.driver.clear, arm.driver.power_off):
        order()
    assert arm.tick(5) == DriverStatus()
    assert set(arm.seen_us) == {None}


def test_an_energised_arm_holds_its_first_frame_with_room_for_640_ms(arm):
    status = arm.energise(script().rest)
    assert (status.executed, status.queued, status.fault) == (0, 0, None)
    assert status.room >= 32
    assert arm.pulses_us == widths(arm, script().rest)
    assert_holds(arm)


def test_a_first_frame_out_of_range_is_refused(arm):
    with pytest.raises(MachineError, match="base servo"):
        arm.driver.energise(turned(script().rest, "base", 200))
    assert not arm.tick(5).energised
    assert set(arm.seen_us) == {None}


def test_frames_are_played_in_order_one_a_tick(arm):
    arm.energise(script().rest)
    assert_finishes(arm, script().swing)
    wanted = [widths(arm, frame) for frame in script().swing]
    assert any(arm.seen_us[delay : delay + len(wanted)] == wanted for delay in range(8))


def test_status_accounts_for_every_frame_and_overfilling_is_an_error(arm):
    room = arm.energise(script().rest).room
    arm.driver.pause()
    arm.driver.send(script().swing[:room])
    status = arm.tick(10)
    assert (status.executed, status.queued, status.room) == (0, room, 0)
    with pytest.raises(ValueError, match="room"):
        arm.driver.send(script().swing[room : room + 1])
    arm.driver.resume()
    status = arm.tick(10)
    assert 0 < status.executed == status.room == room - status.queued


def test_pause_brakes_and_resume_goes_on(arm):
    frames = swing_halfway_out(arm)
    arm.driver.pause()
    status = assert_brakes(arm)
    assert status.queued
    assert status.fault is None
    arm.driver.resume()
    assert_finishes(arm, frames)


def test_a_queue_that_runs_dry_brakes_and_goes_on_by_itself(arm):
    arm.energise(script().rest)
    arm.driver.send(script().swing[:36])
    arm.run_until(lambda status: status.executed >= 20)
    del arm.seen_us[:-2]
    assert assert_brakes(arm).fault is None
    assert_finishes(arm, script().swing[36:])


def test_stop_freezes_within_40_ms_and_latches_until_cleared(arm):
    frames = swing_halfway_out(arm)
    arm.driver.stop()
    assert assert_holds(arm).fault.code == FaultCode.STOPPED
    assert len(list(groupby(arm.seen_us[1:]))) <= 3
    arm.driver.resume()
    assert assert_holds(arm).fault.code == FaultCode.STOPPED
    arm.driver.clear()
    assert assert_holds(arm).fault is None
    arm.driver.resume()
    assert_finishes(arm, frames)


def test_a_silent_host_latches_a_fault_in_mid_move_but_not_at_rest(arm):
    frames = swing_halfway_out(arm)
    arm.clock.sleep(2)
    assert assert_holds(arm).fault.code == FaultCode.HOST_SILENT
    arm.driver.clear()
    arm.driver.resume()
    assert_finishes(arm, frames)
    arm.clock.sleep(2)
    assert assert_holds(arm).fault is None


@pytest.mark.parametrize("by_deg", [20, 200], ids=["too large a step", "out of range"])
def test_a_frame_that_a_servo_cannot_follow_never_reaches_it(arm, by_deg):
    arm.energise(script().rest)
    arm.driver.send([turned(script().rest, "base", by_deg)])
    fault = assert_holds(arm).fault
    assert fault.code == FaultCode.PULSE_REFUSED
    assert "base" in fault.message
    assert arm.seen_us == [widths(arm, script().rest)] * len(arm.seen_us)


def test_power_off_ends_the_pulses_and_the_queue_and_the_arm_can_start_again(arm):
    arm.energise(script().rest)
    arm.driver.pause()
    arm.driver.send(script().swing[:30])
    arm.driver.power_off()
    assert arm.tick(5) == DriverStatus()
    assert arm.pulses_us is None
    assert arm.energise(script().rest).queued == 0
    assert_finishes(arm, script().swing)


def test_a_servo_without_a_target_gets_no_pulses(arm):
    arm.energise(turned(script().rest, "gripper", math.nan))
    assert [bool(width_us) for width_us in arm.pulses_us] == [
        name != "gripper" for name in RIG.servos
    ]


@with_a_stop_switch
def test_the_stop_switch_freezes_within_40_ms_and_clears_only_when_closed(arm):
    frames = swing_halfway_out(arm)
    arm.set_stop_switch(closed=False)
    assert assert_holds(arm).fault.code == FaultCode.STOP_SWITCH
    assert len(list(groupby(arm.seen_us[1:]))) <= 3
    arm.driver.clear()
    arm.driver.resume()
    assert assert_holds(arm).fault.code == FaultCode.STOP_SWITCH
    arm.set_stop_switch(closed=True)
    assert assert_holds(arm).fault.code == FaultCode.STOP_SWITCH
    arm.driver.clear()
    arm.driver.resume()
    assert_finishes(arm, frames)


@with_a_stop_switch
def test_with_the_stop_switch_open_the_arm_does_not_start(arm):
    arm.set_stop_switch(closed=False)
    with pytest.raises(FaultError, match="stop_switch"):
        arm.driver.energise(script().rest)
    assert not arm.tick(5).energised
    assert set(arm.seen_us) == {None}
    arm.set_stop_switch(closed=True)
    assert arm.energise(script().rest).fault is None


@with_a_stop_switch
@pytest.mark.parametrize("closed", [True, False], ids=["switch closed", "switch open"])
@pytest.mark.parametrize("inherited", [False, True], ids=["own pulses", "an earlier process's"])
def test_power_off_leaves_no_pulse_and_no_power(arm, closed, inherited):
    arm.energise(script().rest)
    if inherited:
        arm.next_process()
    arm.set_stop_switch(closed=closed)
    arm.driver.stop()
    for _ in range(2):
        arm.driver.power_off()
        assert arm.dead
        assert arm.tick(5) == DriverStatus()
    assert set(arm.seen_us) == {None}


def test_three_disks_are_solved_by_the_pulses_alone(arm):
    arm.energise(script().rest)
    expected = tower(RIG, DISKS)
    for plan, after in script().moves:
        assert arm.play(plan.reach.frames).fault is None
        assert (arm.simulator.sense(), arm.simulator.world().stacks) == (None, expected.to_dict())
        assert arm.play(plan.handling).fault is None
        expected = after
    assert arm.play(script().park).fault is None
    assert arm.simulator.sense() is None
    assert arm.simulator.world().stacks == {"A": [], "B": [], "C": [3, 2, 1]}
