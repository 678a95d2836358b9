"""Settings that the twin and physics must both honour."""

import math

import numpy as np
import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.commands import Travel
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.simulator.command_path import servo_response
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import plans, tower
from testbed.rigs import shipped

RIG = shipped("braccio")
both = pytest.mark.parametrize("kind", [Twin, Physics])


def play(simulator, rig, frames):
    pulses = PulseMap(rig)
    for frame in frames:
        simulator.write(pulses.point(frame).pulses_us)
    assert simulator.sense() is None
    return simulator.world()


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


def test_a_seed_gives_the_arm_that_it_gave_in_the_first_release():
    arm = unboxed(RIG, 1)
    elbow = arm.servos["elbow"]
    figures = elbow.centre_us, elbow.us_per_deg, elbow.play_deg, elbow.sag_deg_per_nm, elbow.lag_s
    first = (1485.847, 10.26841, 0.76228008, 2.8690226, 0.034044276, 344.98738, 99.084519)
    assert (*figures, *arm.pegs.at["C"].xy_mm) == pytest.approx(first)
    assert not any(servo.nonlinearity_deg for servo in arm.servos.values())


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
