import math

import numpy as np
import pytest

from hanoi_robot.rig import Pose
from hanoi_robot.rig.kinematics import (
    driven_deg,
    forward,
    inverse,
    joint_margins_deg,
    reach_mm,
    rest_pose,
    rest_spot,
)
from hanoi_robot.rig.pose import Spot
from testbed.rigs import SHIPPED, shipped


def test_a_braccio_with_centred_servos_points_straight_up():
    rig = shipped("braccio")
    angles = [rig.servos[name].encoding.angle_deg(1472) for name in rig.arm.joint_names]
    assert forward(rig, Pose(*angles, 0))[-1] == pytest.approx([0, 0, 71.5 + 125 + 125 + 175])


def test_the_axes_follow_the_documented_signs():
    points = forward(shipped("braccio"), Pose(90, 90, -90, 0, 0))
    assert points == pytest.approx(
        np.array([[0, 0, 71.5], [0, 0, 196.5], [0, 125, 196.5], [0, 300, 196.5]])
    )


@pytest.mark.parametrize("name", SHIPPED)
def test_inverse_puts_a_level_hand_on_the_spot(name):
    rig, chance = shipped(name), np.random.default_rng(1)
    spots = np.array(rest_spot(rig)) + chance.uniform([-20, -10, 0], [60, 10, 60], (200, 3))
    poses = inverse(rig, spots, 25.0)
    assert np.array([Spot.at(*p) for p in forward(rig, poses)[:, -1]]) == pytest.approx(spots)
    assert poses[:, 1:4].sum(axis=1) == pytest.approx(0, abs=1e-9)
    assert (poses[:, 2] < 0).all()


def test_out_of_reach_is_never_clamped():
    rig = shipped("braccio")
    assert joint_margins_deg(rig, inverse(rig, Spot(0, 500, 50), 30)).min() == -np.inf


@pytest.mark.parametrize(("height_mm", "published"), [(30, (364, 413)), (100, (367, 437))])
def test_reach_matches_the_table_worked_out_for_the_fingertips(height_mm, published):
    rig = shipped("braccio")
    to_fingertips = rig.but(arm=rig.arm.but(hand_mm=192.0))
    assert reach_mm(to_fingertips, height_mm, 0) == pytest.approx(published, abs=1.1)


def test_a_parallel_arm_drives_its_forearm_from_the_horizontal():
    rig, pose = shipped("eezybotarm"), Pose(10, 80, -100, 20, 0)
    base, shoulder, elbow = driven_deg(rig, pose)

    def servo_deg(name, angle):
        return (rig.servos[name].encoding.command(angle) - 544) / 10.31

    assert servo_deg("base", base) == pytest.approx(91.726 - 2.0497 * 10, abs=0.1)
    assert servo_deg("shoulder", shoulder) == pytest.approx(180 - 80, abs=0.1)
    assert servo_deg("elbow", elbow) == pytest.approx(80 - 100 + 135, abs=0.1)


@pytest.mark.parametrize("limit_deg", [-131.6, -77.6])
def test_the_eezybotarm_elbow_range_slides_with_the_shoulder(limit_deg):
    margins = joint_margins_deg(shipped("eezybotarm"), Pose(0, 90, limit_deg, -90 - limit_deg, 0))
    assert margins[2] == pytest.approx(0, abs=0.05)


def test_a_claw_draws_back_as_it_opens():
    rig = shipped("mearm")
    parallel, wide = (forward(rig, Pose(0, 90, -90, 0, gap))[-1, 0] for gap in (9, 40))
    assert parallel - wide == pytest.approx(33 - math.sqrt(33**2 - 15.5**2))


def test_a_longer_pulse_turns_the_mearm_to_its_left():
    rig = shipped("mearm")
    base_deg = rig.servos["base"].encoding.angle_deg(1544 + 110)
    assert base_deg == pytest.approx(10)
    assert forward(rig, Pose(base_deg, 90, -90, 0, 0))[-1, 1] > 0


def test_the_parked_braccios_palm_lies_on_the_table_and_not_in_it():
    rig = shipped("braccio")
    assert forward(rig, rest_pose(rig))[-2:, 2] - 49 / 2 == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("name", SHIPPED)
def test_gap_and_servo_angle_convert_both_ways(name):
    gripper = shipped(name).gripper
    assert gripper.servo_deg(gripper.opening_mm) == pytest.approx(gripper.servo_travel_deg)
    for gap_mm in (0, 13, 40):
        assert gripper.grip_mm(gripper.servo_deg(gap_mm)) == pytest.approx(gap_mm)


@pytest.mark.parametrize("name", SHIPPED)
def test_inertia_gives_the_kinetic_energy_of_the_links_cut_into_crumbs(name):
    rig, load_g = shipped(name), 20.0
    pose = np.array([10.0, 50, -80, 30, rig.gripper.neutral_mm])
    rates = np.array([0.7, -1.1, 0.4, 0.9 if rig.arm.kind == "wrist" else 0.7, 0])
    joints_m_s = (forward(rig, pose + 1e-6 * rates) - forward(rig, pose)) / math.radians(1e-6) / 1e3
    crumbs = np.linspace(joints_m_s[:-1], joints_m_s[1:], 2001)[1::2]
    masses_g = [rig.arm.upper_arm_g, rig.arm.forearm_g, rig.arm.hand_g]
    energy = (crumbs**2).sum(axis=-1).mean(axis=0) @ masses_g + load_g * (joints_m_s[-1] ** 2).sum()
    driven = driven_deg(rig, rates)
    inertia = rig.arm.inertia_kg_m2(Pose(*pose), load_g)
    assert driven @ inertia @ driven == pytest.approx(energy / 1e3, rel=1e-4)


@pytest.mark.parametrize("name", SHIPPED)
def test_torque_is_the_slope_of_potential_energy(name):
    rig, load_g = shipped(name), 20.0
    arm = rig.arm

    def energy_j(driven):
        if arm.kind == "parallel":
            driven = [driven[0], driven[1] - driven[0], -driven[1]]
        z = forward(rig, [0, *driven, 0])[:, 2]
        masses = np.array([arm.upper_arm_g, arm.forearm_g, arm.hand_g])
        return 9.81e-6 * (masses @ ((z[:-1] + z[1:]) / 2) + load_g * z[-1])

    pose = Pose(0, 50, -80, 30, 0)
    driven = driven_deg(rig, pose)[1:]
    nudges = np.eye(len(driven)) * 1e-4
    slopes = [(energy_j(driven + n) - energy_j(driven - n)) / math.radians(2e-4) for n in nudges]
    assert arm.gravity_nm(pose.angles_deg, load_g) == pytest.approx(slopes, rel=1e-5)
