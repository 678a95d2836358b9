"""The MuJoCo arm against the rig file's figures, worked out in closed form."""

import math
import subprocess
import sys

import numpy as np
import pytest

from hanoi_robot import extras
from hanoi_robot.rig.kinematics import driven_deg, forward, inverse, rest_pose
from testbed.rigs import frictionless
from tests.simulator.helpers import with_servo
from tests.simulator.physics.puppet import Puppet, pulses


@pytest.fixture(params=["braccio", "mearm", "eezybotarm"])
def rig(request):
    return frictionless(request.param)


def hold(physics, widths, frames=50):
    for _ in range(frames):
        physics.write(widths)
    return physics.world().pose


def grip_centre(rig, physics):
    return forward(rig, physics.world().pose)[-1]


def test_a_released_arm_stays_put_at_rest(rig):
    physics = Puppet(rig).go(seconds=0.2).physics
    physics.end()
    settled_mm = grip_centre(rig, physics)
    hold(physics, (0,) * len(rig.servos), frames=25)
    assert math.dist(grip_centre(rig, physics), settled_mm) < 0.02  # It does not creep.
    assert physics.sense() is None
    assert math.dist(grip_centre(rig, physics), forward(rig, rest_pose(rig))[-1]) < 1
    assert physics.world().pose == pytest.approx(rest_pose(rig), abs=0.5)


def test_an_arm_released_in_the_air_falls_and_starts_again_from_there():
    rig = frictionless("braccio")
    puppet = Puppet(rig).go(height=150)
    physics, widths = puppet.physics, pulses(rig, inverse(rig, puppet.at[:3], 50))
    physics.end()
    assert grip_centre(rig, physics)[2] < 30
    physics.start(widths)
    assert grip_centre(rig, physics)[2] < 30
    hold(physics, widths)
    assert grip_centre(rig, physics)[2] == pytest.approx(150, abs=2)


def test_a_width_of_zero_leaves_only_that_servo_limp():
    rig = frictionless("braccio")
    puppet = Puppet(rig).go(height=200)
    pose = inverse(rig, puppet.at[:3], 50)
    base, shoulder, elbow, _, *others = pulses(rig, pose)
    # The hand's 0.11 N m barely outweighs the 0.07 of friction, so it sinks 9 degrees a second.
    after = hold(puppet.physics, (base, shoulder, elbow, 0, *others), frames=100)
    assert after[3] < pose[3] - 10
    assert after[:3] == pytest.approx(pose[:3], abs=1)


def test_a_supported_arm_tries_one_servo_and_is_then_laid_at_rest(rig):
    puppet = Puppet(rig)
    physics, rest = puppet.physics, rest_pose(rig)
    base_alone = (round(rig.servos["base"].encoding.command(10)), *[0] * (len(rig.servos) - 1))
    with physics.supported():
        assert hold(physics, base_alone) == pytest.approx(rest.with_base(10), abs=1)
        physics.end()
    assert physics.world().pose == pytest.approx(rest)
    assert puppet.pick(1, "A", 1).code is None
    assert physics.world().held == 1


def test_each_joint_droops_by_its_sag_and_half_its_play(rig):
    puppet = Puppet(rig).over("B")
    asked = inverse(rig, puppet.at[:3], puppet.at[3])
    pose = hold(puppet.physics, pulses(rig, asked, corrected=False))
    torques = rig.arm.gravity_nm(pose.angles_deg, 0.0)
    servos = [rig.servos[name] for name in rig.arm.joint_names[1:]]
    droops = [t * s.sag_deg_per_nm + s.play_deg / 2 for t, s in zip(torques, servos, strict=True)]
    assert (driven_deg(rig, asked) - driven_deg(rig, pose))[1:] == pytest.approx(droops, abs=0.08)
    if rig.arm.kind == "parallel":
        assert sum(pose[1:4]) == pytest.approx(0, abs=0.05)


def test_play_shows_between_two_slow_approaches():
    puppet = Puppet(with_servo(frictionless("braccio"), "base", play_deg=3)).over("B").go(angle=-3)
    rising = puppet.go(angle=0, seconds=3).physics.world().pose.base_deg
    falling = puppet.go(angle=3, seconds=3).go(angle=0, seconds=3).physics.world().pose.base_deg
    assert falling - rising == pytest.approx(3, abs=0.25)


def test_a_servo_follows_a_steady_sweep_by_its_lag():
    rig = with_servo(frictionless("braccio"), "base", play_deg=0, lag_s=0.08)
    puppet = Puppet(rig).over("A")
    for angle in np.arange(-16.0, 45):  # 50 degrees a second.
        puppet.physics.write(pulses(rig, inverse(rig, (angle, 360, puppet.high_mm), 50)))
    # Half a frame on from its start, a pulse stands for the middle of its step.
    behind_s = (44.5 - puppet.physics.world().pose.base_deg) / 50
    assert behind_s == pytest.approx(0.08, abs=0.004)


def test_a_geared_joint_turns_no_faster_than_its_servo_allows():
    rig = frictionless("eezybotarm")
    puppet = Puppet(rig).over("A").go(angle=-30)
    jump = pulses(rig, inverse(rig, (30, 280, puppet.high_mm), 20))
    angles = [hold(puppet.physics, jump, 1).base_deg for _ in range(15)]
    assert (angles[-1] - angles[-6]) / 0.1 == pytest.approx(350 / 2.0497, rel=0.03)


def test_a_servo_too_weak_for_the_arm_gives_way():
    rig = frictionless("braccio")
    puppet = Puppet(rig, real=with_servo(rig, "shoulder", stall_nm=0.3)).go(height=100).go()
    assert grip_centre(rig, puppet.physics)[2] < 60


@pytest.mark.parametrize(
    ("name", "drawn_back_mm", "within_mm"),
    [("mearm", 3.87, 0.05), ("braccio", 20.64, 0.15)],  # A quartic fits a long arc less well.
)
def test_the_pads_of_a_claw_draw_back_as_it_opens(name, drawn_back_mm, within_mm):
    rig = frictionless(name)
    puppet = Puppet(rig).open().over("B")
    engine = puppet.physics._engine
    jaws_mm = (engine._data.geom("left jaw").xpos + engine._data.geom("right jaw").xpos) * 500
    to_middle_mm = (rig.gripper.throat_mm - rig.gripper.pad_length_mm / 2) / 2
    assert rig.gripper.setback_mm(rig.gripper.opening_mm) == pytest.approx(drawn_back_mm, abs=0.01)
    centre_mm = grip_centre(rig, puppet.physics)[0]
    assert jaws_mm[0] + to_middle_mm == pytest.approx(centre_mm, abs=within_mm)


def test_without_mujoco_the_import_works_and_the_error_gives_the_remedy():
    script = """
import sys
sys.modules["mujoco"] = None
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.physics import Physics
try:
    Physics(load_rig("braccio"), Arrangement.tower(3))
except InputError as error:
    print(error)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert extras.PHYSICS.remedy in result.stdout, result.stderr
    assert result.stdout.count("`--backend sim`") == 1
