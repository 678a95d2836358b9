"""The feedback loop, on scripted joints that stick more or less than is believed."""

from dataclasses import replace

import numpy as np
import pytest

from hanoi_robot.drivers.driver import FRAME_S, Gate
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.servo_loop import ServoLoop
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer, Stance
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.kinematics import driven_deg, pose_at
from hanoi_robot.rig.pose import Spot
from testbed.dry_run import plans, tower
from testbed.rigs import shipped

RIG = shipped("so101")
POSE = pose_at(RIG, Spot(0, 300, 150), 40)
GATE = Gate(3.0, 2.0)
BASE = 0
SHOULDER = 1
TICKS_A_DEG = 4096 / 360


class Bench:
    """Holds one frame. Each joint is where that frame wants it, but for what a test changes."""

    def __init__(self, rig=RIG):
        self.loop = ServoLoop(rig)
        self.frame = Choreographer(rig).frame(Stance(POSE, directions=(1.0,) * 4))
        self.planned = PulseMap(rig).point(self.frame).pulses_us
        self.sent = self.planned
        self._encodings = PulseMap(rig).encodings
        self._wanted_deg = driven_deg(rig, POSE)
        self.tick(None)

    def tick(self, gate, joint=SHOULDER, off_deg=0.0):
        """Return whether the gate lets the next frame pass."""
        positions = list(self.planned)
        for index, angle_deg in enumerate(self._wanted_deg):
            angle_deg += off_deg if index == joint else 0.0
            positions[index] = round(self._encodings[index].command(angle_deg))
        self.loop.read(tuple(positions))
        passed = self.loop.lets_pass(gate)
        self.sent = self.loop.commands(self.planned, self.frame)
        return passed

    def trim_deg(self, joint=SHOULDER):
        return (self.sent[joint] - self.planned[joint]) / self._encodings[joint].per_deg


def test_a_hand_that_is_there_passes_its_gate_untrimmed():
    bench = Bench()
    assert [bench.tick(GATE), bench.tick(GATE)] == [False, True]
    assert bench.sent == bench.planned


def test_a_hand_that_only_swings_through_its_place_does_not_pass():
    bench = Bench()
    assert not any(bench.tick(GATE, BASE, off_deg) for off_deg in (-0.9, -0.45, 0.0, 0.45))


def test_a_joint_that_stops_short_is_trimmed_until_it_is_there():
    bench = Bench()
    passed = any(bench.tick(GATE, off_deg=min(bench.trim_deg() - 1.2, 0.0)) for _ in range(50))
    assert passed
    assert bench.trim_deg() == pytest.approx(1.2, abs=0.5)  # The gate is about that wide.
    assert bench.loop.fault is None


def test_a_trim_is_bounded_and_is_taken_back_when_it_does_not_help():
    bench = Bench()
    trims_deg = []
    while not bench.loop.fault:
        assert not bench.tick(GATE, off_deg=-0.7)
        trims_deg.append(bench.trim_deg())
    assert max(trims_deg) == pytest.approx(2.0, abs=1 / TICKS_A_DEG)
    assert len(trims_deg) * FRAME_S == pytest.approx(3.0, abs=0.05)
    assert bench.loop.fault.code is FaultCode.OFF_TARGET
    assert "shoulder" in bench.loop.fault.message
    for _ in range(3):
        bench.tick(None, off_deg=-0.7)
    assert bench.sent == bench.planned


def test_a_trim_that_pushes_on_an_obstacle_counts_towards_a_collision():
    """Held 2 degrees short, the joint is within its limit. With a trim on top, it is not."""
    untrimmed = Bench()
    for _ in range(50):
        untrimmed.tick(None, off_deg=-2.0)
    assert untrimmed.loop.fault is None

    trimmed = Bench()
    for _ in range(12):
        trimmed.tick(GATE, off_deg=-2.0)
    assert trimmed.loop.fault.code is FaultCode.COLLISION


@pytest.mark.parametrize(("off_deg", "collides"), [(-2.7, False), (-3.2, True)])
def test_the_collision_limit_is_two_degrees_and_a_light_push(off_deg, collides):
    bench = Bench()
    for _ in range(30):
        bench.tick(None)
    bench.tick(None, off_deg=off_deg)
    assert bool(bench.loop.fault) == collides


@pytest.mark.parametrize(("off_deg", "collides"), [(3.6, False), (4.1, True)])
def test_a_joint_that_is_pushed_ahead_collides_beyond_its_band_of_friction(off_deg, collides):
    bench = Bench()
    for _ in range(30):
        bench.tick(None)
    bench.tick(None, BASE, off_deg)
    assert bool(bench.loop.fault) == collides


@pytest.mark.parametrize(("off_deg", "collides"), [(-5.8, False), (-6.3, True)])
def test_with_no_friction_known_the_limit_allows_for_30_percent_of_stall(off_deg, collides):
    servos = {n: s.but(friction_nm=0.0, friction_share=0.0) for n, s in RIG.servos.items()}
    bench = Bench(RIG.but(servos=servos))
    bench.tick(None, off_deg=off_deg)
    assert bool(bench.loop.fault) == collides


def test_a_joint_is_sent_back_across_its_friction_a_degree_at_a_time():
    bench = Bench()
    trims_deg = [0.0]
    for _ in range(15):
        bench.tick(GATE, off_deg=0.8)
        trims_deg.append(bench.trim_deg())
    assert min(trims_deg) < -2
    assert np.abs(np.diff(trims_deg)).max() <= 1 + 1 / TICKS_A_DEG


def test_a_trim_never_takes_a_goal_out_of_its_range():
    bench = Bench()
    planned = bench.planned[SHOULDER]
    servo = RIG.servos["shoulder"].but(min_ticks=planned - 3, max_ticks=planned + 3)
    bench.loop = ServoLoop(RIG.but(servos=RIG.servos | {"shoulder": servo}))
    for _ in range(30):
        bench.tick(GATE, off_deg=-0.7)
    assert abs(bench.sent[SHOULDER] - planned) == 3


def test_a_gate_stays_shut_while_a_joint_is_being_sent_back():
    bench = Bench()
    while bench.trim_deg(BASE) == 0:
        assert not bench.tick(GATE, BASE, 0.8)
    just_inside = [bench.tick(GATE, BASE, 0.5) for _ in range(10)]
    assert just_inside.index(True) >= 5


def test_no_trim_builds_up_while_a_goal_crosses_a_wide_band():
    servos = {name: servo.but(sag_deg_per_nm=14.0) for name, servo in RIG.servos.items()}
    bench = Bench(RIG.but(servos=servos))
    band_deg = 2 * bench.frame.allowances[SHOULDER].friction_deg
    assert band_deg > 9
    ticks = 0
    while bench.trim_deg() > -band_deg + 0.1:
        bench.tick(GATE, off_deg=1.2)
        if bench.trim_deg() < 0:
            ticks += 1
    assert ticks >= band_deg - 1  # It crosses by a degree a tick, and no trim hurries it.
    assert bench.trim_deg() > -band_deg - 0.3


def test_a_rig_without_friction_gets_no_trims_and_no_gates():
    rig = before_friction(RIG)
    bench = Bench(rig)
    for _ in range(30):
        bench.tick(GATE, off_deg=-1.0)
    assert bench.sent == bench.planned
    plan, _ = next(plans(Choreographer(rig), tower(rig)))
    assert not any(frame.gate for frame in plan.reach.frames + plan.handling)


def test_both_descents_and_the_grip_have_a_gate():
    plan, _ = next(plans(Choreographer(RIG), tower(RIG)))
    stretches = plan.reach, plan.grip, plan.carry
    assert [sum(bool(f.gate) for f in stretch.frames) for stretch in stretches] == [1, 1, 1]


def test_frames_without_allowances_are_not_judged():
    bench = Bench()
    bench.frame = replace(bench.frame, allowances=())
    for off_deg in np.linspace(0, -20, 10):
        bench.tick(None, off_deg=off_deg)
    assert (bench.loop.fault, bench.sent) == (None, bench.planned)
