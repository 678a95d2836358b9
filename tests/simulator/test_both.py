"""Settings that the twin and physics must both honour."""

import math

import numpy as np
import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.commands import Travel
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.puzzle import Nest
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.simulator.command_path import servo_response
from testbed.dry_run import dry_run, plans, tower
from testbed.rigs import pegless, shipped
from tests.simulator import helpers
from tests.simulator.helpers import both, with_peg

RIG = shipped("braccio")


def play(simulator, rig, frames):
    world = helpers.play(simulator, rig, frames)
    assert simulator.sense() is None
    return world


def strays_deg(servo, commands, name="base"):
    aim_deg = servo_response(name, servo)
    return np.array([aim_deg(command) - servo.encoding.angle_deg(command) for command in commands])


@pytest.mark.parametrize("name", ["braccio", "eezybotarm"])
def test_nonlinearity_peaks_as_stated_at_the_shaft_and_is_seeded(name):
    straight = shipped(name).servos["base"]
    commands = straight.centre_us + straight.us_per_deg * np.arange(-90, 90)
    bent = straight.but(nonlinearity_deg=0.5)
    strays = strays_deg(bent, commands)
    assert not strays_deg(straight, commands).any()
    assert np.abs(strays).max() * bent.gear_ratio == pytest.approx(0.5)
    assert strays_deg(bent, commands) == pytest.approx(strays)
    assert strays_deg(bent, commands, "elbow") != pytest.approx(strays)
    assert strays_deg(bent.but(nonlinearity_seed=1), commands) != pytest.approx(strays)


@both
def test_a_nonlinear_servo_strays_in_the_simulator(kind):
    motion, start = Choreographer(RIG, 0.3), tower(RIG, 1)
    frames = motion.travel(
        motion.rest, start, Travel("there", Spot(8, 360, 170), ToolState(50.0))
    ).frames
    straight = RIG.servos["base"].but(play_deg=0.0)
    bent = straight.but(nonlinearity_deg=2.0)
    truths = (RIG.but(servos=RIG.servos | {"base": servo}) for servo in (straight, bent))
    plain, strayed = (play(kind(t, start), RIG, frames + frames[-1:] * 50).pose for t in truths)
    (expected_deg,) = strays_deg(bent, PulseMap(RIG).point(frames[-1]).pulses_us[:1])
    assert abs(expected_deg) > 0.3
    assert strayed.base_deg - plain.base_deg == pytest.approx(expected_deg, abs=0.06)


@both
@pytest.mark.parametrize("depth_mm", [0.0, 6.0])
def test_a_disk_is_held_at_the_grip_depth_and_lands_on_the_pegs_axis(kind, depth_mm):
    rig = RIG.but(motion=RIG.motion.but(grip_depth_mm=depth_mm))
    plan, _ = next(plans(Choreographer(rig, 0.5), tower(rig, 1)))
    simulator, half = kind(rig, tower(rig, 1)), len(plan.handling) // 2
    aloft = play(simulator, rig, plan.reach.frames + plan.handling[:half])
    behind_mm = math.hypot(*forward(rig, aloft.pose)[-1, :2]) - math.hypot(*aloft.disks[0][:2])
    assert (aloft.held, behind_mm) == (1, pytest.approx(depth_mm, abs=1.5))
    landed = play(simulator, rig, plan.handling[half:] + plan.handling[-1:] * 40)
    assert landed.stacks["C"] == [1]
    assert math.dist(landed.disks[0][:2], rig.pegs.at["C"].xy_mm) < 2


@both
def test_cones_centre_a_disk_that_jaws_let_go(kind):
    flat = pegless()
    rig = flat.but(disks=flat.disks.but(nest=Nest(top_mm=12.0, base_mm=26.0, height_mm=5.0)))
    true_rig = with_peg(rig, "C", left_mm=3)
    simulator = kind(true_rig, tower(rig, 1))
    assert dry_run(rig, tower(rig, 1), simulator=simulator).fault is None
    assert math.dist(simulator.world().disks[0][:2], true_rig.pegs.at["C"].xy_mm) < 0.5
