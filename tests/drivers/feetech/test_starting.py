"""Switching bus servos on, judged from their registers."""

import math
from itertools import pairwise

import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import MachineError
from testbed.virtual_bus import OVERLOAD
from tests.drivers.feetech.frames import REST, RIG, squeeze, torques, turned


def test_the_first_goal_is_the_present_position_and_the_rest_a_slow_ramp(arm):
    base = arm.bus.servos["base"]
    first = turned(REST, base=10)
    at = base.word(56)
    arm.energise(first)
    assert (base.goals[0], base.goals[-1]) == (at, PulseMap(RIG).point(first).pulses_us[0])
    assert max(abs(b - a) for a, b in pairwise(base.goals)) <= 5


@pytest.mark.parametrize(
    ("spoil", "by_deg", "said"),
    [
        (lambda servo: None, 16, "16 degrees from"),
        (lambda servo: servo.put(9, servo.word(56) + 60), -6, "is at .* outside the limits"),
        (lambda servo: servo.put(11, servo.word(56) + 5), -5, "would need .* outside the limits"),
        (lambda servo: servo.put(56, 4090), 0, "jumps from 4095 to 0"),
        (lambda servo: servo.put(33, 1), 0, "mode 1"),
        (lambda servo: setattr(servo, "errors", 4), 0, "overheated"),
        (lambda servo: setattr(servo, "silent", True), 0, "no answer"),
    ],
)
def test_an_unsafe_start_is_refused_before_any_goal(arm, spoil, by_deg, said):
    spoil(arm.bus.servos["base"])
    with pytest.raises(MachineError, match=said) as raised:
        arm.driver.energise(turned(REST, base=by_deg))
    assert "base servo (id 1)" in str(raised.value)
    assert arm.pulses_us is None
    assert not any(servo.goals for servo in arm.bus.servos.values())


def test_after_a_crash_the_arm_neither_sags_nor_lets_go(arm):
    closed = squeeze(arm)
    held = PulseMap(RIG).point(closed).pulses_us
    arm.next_process()
    assert all(torques(arm).values())
    for servo in arm.bus.servos.values():
        servo.goals.clear()
    arm.energise(closed)
    assert [set(servo.goals) for servo in arm.bus.servos.values()] == [{goal} for goal in held]


def test_a_servo_without_a_target_is_switched_off(arm):
    arm.energise(REST)
    arm.energise(turned(REST, elbow=math.nan))
    assert torques(arm) == {name: name != "elbow" for name in RIG.servos}


def test_the_acceleration_profile_is_switched_off_but_need_not_read_back(arm, monkeypatch):
    base = arm.bus.servos["base"]
    elbow = arm.bus.servos["elbow"]
    base.memory[41] = 254
    base.memory[85] = 254
    elbow.memory[41] = 254
    elbow.memory[85] = 254
    write = elbow.write
    monkeypatch.setattr(elbow, "write", lambda at, data: at in (41, 85) or write(at, data))
    assert arm.energise(REST).fault is None
    assert (base.memory[41], base.memory[85], elbow.memory[85]) == (0, 0, 254)
    assert base.written.index(55) < base.written.index(85) < base.written.index(41)


def test_a_servo_for_which_speed_0_means_stop_is_given_a_speed(arm):
    arm.bus.servos["base"].memory[18] = 4
    arm.energise(REST)
    assert all(torques(arm).values())


@pytest.mark.parametrize(
    ("name", "goal_ticks_away", "torque", "errors", "keeps_its_goal"),
    [
        ("base", 40, 1, 0, True),
        ("base", 40, 1, OVERLOAD, False),
        ("base", 40, 0, 0, False),
        ("base", 200, 1, 0, False),
        ("gripper", 200, 1, 0, True),
        ("gripper", 40, 1, OVERLOAD, False),
        ("gripper", 2000, 1, 0, False),
    ],
)
def test_only_a_sound_servo_that_is_holding_keeps_its_old_goal(
    arm, name, goal_ticks_away, torque, errors, keeps_its_goal
):
    """A tripped servo would push at its obstacle again, and a limp one would jump."""
    servo = arm.bus.servos[name]
    position = servo.word(56)
    old_goal = position - goal_ticks_away
    servo.put(42, old_goal)
    servo.memory[40] = torque
    servo.errors = errors
    arm.driver.energise(REST)
    assert servo.goals[0] == (old_goal if keeps_its_goal else position)
