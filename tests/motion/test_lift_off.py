"""The start of a lift, on an arm whose friction is not what its calibration says."""

import numpy as np
import pytest

from benchmarks.calibration import calibrated
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.lift_off import bowed_outward
from hanoi_robot.rig.kinematics import spot_of
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.simulator.twin.stack import YIELD_MM
from testbed.dry_run import plans, tower
from testbed.rigs import shipped

FRICTION_FACTORS = {"shoulder": 1.5, "elbow": 0.6, "wrist": 0.6}
WEDGING_SEED = 101
"""This Braccio lets its disks creep inward, until they touch their pegs."""


def with_a_sticky_shoulder(rig):
    servos = dict(rig.servos)
    for name, factor in FRICTION_FACTORS.items():
        servo = servos[name]
        servos[name] = servo.but(
            friction_nm=factor * servo.friction_nm, friction_share=factor * servo.friction_share
        )
    return rig.but(servos=servos)


@pytest.mark.parametrize("name", ["braccio", "sixdof"])
@pytest.mark.parametrize("speed", [0.5, 1.0])
def test_a_shoulder_that_breaks_free_late_does_not_press_the_disk_down(name, speed):
    rig = shipped(name)
    true_rig = with_a_sticky_shoulder(rig)
    disks = tower(rig, disks=1)
    twin = Twin(true_rig, disks)
    pulses = PulseMap(rig)
    [(plan, _)] = plans(Choreographer(rig, speed), disks)
    heights_mm = []
    for frame in (*plan.reach.frames, *plan.handling):
        twin.write(pulses.point(frame).pulses_us)
        world = twin.world()
        if world.held:
            heights_mm.append(spot_of(true_rig, world.pose).height_mm)
    assert twin.sense() is None
    assert heights_mm[0] - min(heights_mm) < YIELD_MM / 2


def inward_bow_mm(rig, true_rig):
    """Return how far the hand comes in while it lifts disk 1 by the first 30 mm."""
    disks = tower(rig, disks=1)
    twin = Twin(true_rig, disks)
    pulses = PulseMap(rig)
    [(plan, _)] = plans(Choreographer(rig, 0.5), disks)
    spots = []
    for frame in (*plan.reach.frames, *plan.grip.frames, *plan.carry.frames[:25]):
        twin.write(pulses.point(frame).pulses_us)
        spots.append(spot_of(true_rig, twin.world().pose))
    start, *lifted = spots[-26:]
    on_the_way = [spot for spot in lifted if spot.height_mm < start.height_mm + 30]
    return start.radius_mm - min(spot.radius_mm for spot in on_the_way)


def test_a_lift_does_not_draw_the_disk_in_against_its_peg():
    true_rig = with_uncalibrated_errors(shipped("braccio"), WEDGING_SEED)
    believed = calibrated(shipped("braccio"), true_rig, WEDGING_SEED)
    assert inward_bow_mm(believed, true_rig) < 0.2


def test_at_full_speed_a_lift_is_aimed_straight_up():
    rig = shipped("braccio")
    [(plan, _)] = plans(Choreographer(rig), tower(rig, disks=1))
    poses = np.array([frame.pose for frame in plan.carry.frames])
    assert np.array_equal(bowed_outward(rig, poses, 1.0), poses)
    assert not np.array_equal(bowed_outward(rig, poses, 0.9), poses)
