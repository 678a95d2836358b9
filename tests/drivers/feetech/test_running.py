"""Real rustypot against the virtual bus: whole moves, faults and switching off."""

from dataclasses import replace

import pytest

from hanoi_robot.errors import FaultCode, MachineError
from testbed.dry_run import solve_frames, tower
from testbed.virtual_bus import OVERLOAD, SENSOR, SYNC_READ, SYNC_WRITE
from tests.drivers.feetech.frames import MOTION, REST, RIG, swing, torques


@pytest.mark.parametrize("loss", [0, 0.01])
def test_two_disks_are_solved_by_the_goals_that_reach_the_servos(arm, loss):
    arm.bus.loss = loss
    first, *frames = solve_frames(MOTION, tower(RIG, 2))
    arm.energise(first)
    assert arm.play(frames).fault is None
    arm.driver.power_off()
    assert (arm.simulator.sense(), arm.simulator.world().stacks["C"]) == (None, [2, 1])
    assert arm.pulses_us is None
    assert bool(arm.bus.lost) == bool(loss)


def test_locating_changes_nothing_and_costs_a_running_arm_no_traffic(arm):
    arm.bus.heat("elbow", 45)
    found = arm.driver.locate()
    assert found.angles_deg == pytest.approx(REST.targets_deg, abs=4)
    assert found.heat_c == (30, 30, 45, 30, 30, 30)
    assert set(arm.bus.instructions) == {SYNC_READ}
    arm.energise(REST)
    arm.bus.instructions.clear()
    assert arm.tick(10).feedback == arm.driver.locate()
    assert arm.bus.instructions.count(SYNC_WRITE) == 10
    assert 10 <= arm.bus.instructions.count(SYNC_READ) < 20  # A busy computer makes it retry.


def test_a_goal_beyond_a_servos_own_limit_is_a_fault_and_is_never_sent(arm):
    base = arm.bus.servos["base"]
    base.put(9, least := base.word(56) - 50)
    arm.energise(REST)
    fault = arm.play(swing()).fault
    assert (fault.code, "ticks" in fault.message) == (FaultCode.PULSE_REFUSED, True)
    assert min(base.goals) >= least


@pytest.mark.parametrize(
    ("mishap", "code", "said"),
    [
        (lambda bus: bus.unplug(), "cable_unplugged", "has gone"),
        (lambda bus: bus.silence("elbow"), "servo_silent", "from the elbow servo (id 3)."),
        (lambda bus: bus.supply(0), "servo_silent", "No servo answers"),
        (lambda bus: bus.supply(12), "servo_voltage", "gets 12 V"),
        (lambda bus: bus.overload("elbow"), "servo_overload", "elbow servo"),
        (lambda bus: bus.restart("elbow"), "servo_restarted", "elbow servo (id 3) has restarted"),
        (lambda bus: bus.heat("elbow"), "servo_hot", "elbow servo (id 3) has overheated, at 75"),
        (lambda bus: setattr(bus.servos["elbow"], "errors", SENSOR), "output_failed", "sensor"),
    ],
)
def test_a_mishap_in_mid_move_is_named_and_ends_the_goals(arm, mishap, code, said):
    arm.energise(REST)
    arm.driver.send(swing())
    held = (arm.tick(10), arm.pulses_us)[1]
    mishap(arm.bus)
    status = arm.tick(10)
    assert (status.fault.code, status.moving) == (code, False)
    assert said in status.fault.message
    assert status.feedback
    assert tuple(servo.goals[-1] for servo in arm.bus.servos.values()) == held
    limp = ["elbow"] if code in ("servo_hot", "servo_restarted") else []
    assert [name for name, on in torques(arm).items() if not on] == limp
    arm.driver.clear()
    assert arm.tick().fault.code == code
    if code in ("cable_unplugged", "servo_silent"):
        with pytest.raises(MachineError):
            arm.driver.power_off()
    else:
        arm.driver.power_off()
        assert arm.pulses_us is None


def test_a_servo_that_let_go_is_not_switched_on_again_when_it_cools(arm):
    arm.energise(REST)
    arm.bus.heat("elbow")
    arm.tick(3)
    arm.bus.heat("elbow", 60)
    assert arm.tick(3).feedback.heat_c[2] == 60
    assert not torques(arm)["elbow"]


def test_a_blocked_joint_is_a_collision_and_its_goal_goes_no_further(arm):
    arm.energise(REST)
    arm.bus.block("base")
    status = arm.play(swing())
    assert status.fault.code == FaultCode.COLLISION
    assert status.queued


def test_a_blocked_joint_trips_its_protection_which_only_a_new_start_clears(arm):
    arm.energise(REST)
    arm.bus.block("base")
    arm.play([replace(frame, allowances=()) for frame in swing()])  # Or it stops as a collision.
    assert arm.tick(110).fault.code == FaultCode.SERVO_OVERLOAD
    base = arm.bus.servos["base"]
    assert base.errors == OVERLOAD
    base.goals.clear()
    at = base.word(56)
    assert arm.energise(REST).fault is None
    assert base.goals[0] == at


def test_power_off_is_believed_only_when_it_reads_back(arm, monkeypatch):
    arm.energise(REST)
    monkeypatch.setattr(arm.bus.servos["wrist"], "write", lambda *_: None)
    with pytest.raises(MachineError, match="wrist servo"):
        arm.driver.power_off()
    monkeypatch.undo()
    arm.next_process()
    arm.driver.power_off()
    assert arm.pulses_us is None
