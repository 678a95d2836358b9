"""The fit alone, on sightings that are worked out from a known arm."""

import random

import numpy as np
import pytest

from benchmarks.calibration import aiming_errors_mm, mismeasured
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.calibration.fit import fit
from hanoi_robot.rig.calibration.least_squares import Prior, solve
from hanoi_robot.rig.calibration.measurements import Notes, ServoNotes, ServoReading
from hanoi_robot.rig.calibration.models import model_for
from hanoi_robot.rig.calibration.reach import shortfalls, within_reach, working_poses
from hanoi_robot.rig.kinematics import pose_at
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.workshop.calibration.marks import servo_targets
from hanoi_robot.workshop.calibration.methods.jogging import HandOnMark
from testbed.rigs import SHIPPED, four_pegs, shipped
from tests.workshop.calibration.workbench import arm, sighted, with_arm, with_servo

BRACCIO = shipped("braccio")


def marks_of(rig):
    return model_for(rig).marks(rig)


def sticking(rig):
    """Friction adds figures for the same marks to share out, so each is known less well."""
    return rig


def pinched(true_rig, rig):
    line, tool = true_rig.servos["gripper"].encoding, true_rig.gripper
    readings = tuple(
        ServoReading(command=line.command(tool.servo_deg(target.grip_mm)), **target._asdict())
        for target in servo_targets(rig, "gripper")
    )
    return ServoNotes(direction=true_rig.servos["gripper"].direction, readings=readings)


def fitted(rig, true_rig, bad_mark=None):
    """Friction is fitted if the rig has some."""
    sightings = tuple(sighted(true_rig, m, 8.0 if m == bad_mark else 0.0) for m in marks_of(rig))
    servos = {"gripper": pinched(true_rig, rig)}
    return fit(rig, Notes(servos=servos, sightings=sightings, with_friction=rig.has_friction))


@pytest.mark.parametrize("rig", [*map(shipped, SHIPPED), four_pegs()], ids=lambda rig: rig.name)
def test_a_perfect_eye_gives_the_pegs_to_a_millimetre(rig):
    true_rig = with_uncalibrated_errors(rig, 6)
    result = fitted(rig, true_rig)
    assert np.abs(aiming_errors_mm(rig, true_rig)).max() > 3
    assert np.abs(aiming_errors_mm(result.rig, true_rig)).max() < 1.0
    assert result.rms_mm < 0.5
    assert not result.outliers


@pytest.mark.parametrize(
    "true_rig",
    [
        with_arm(arm(), upper_arm_mm=135.0, forearm_mm=115.0, hand_mm=165.0),
        with_arm(arm(), finger_mm=0.0),
        with_servo(with_servo(arm(), "shoulder", sag_deg_per_nm=8), "elbow", sag_deg_per_nm=8),
        with_servo(with_servo(arm(), "shoulder", us_per_deg=11.5), "elbow", us_per_deg=9.4),
    ],
    ids=["mismeasured links", "sliding jaws", "twice the sag", "scales a tenth off"],
)
@pytest.mark.parametrize(("servos", "within_mm"), [(before_friction, 1.2), (sticking, 2.0)])
def test_an_arm_far_outside_the_priors_is_still_aimed_well(true_rig, servos, within_mm):
    result = fitted(servos(BRACCIO), servos(true_rig))
    assert not result.outliers
    assert np.abs(aiming_errors_mm(result.rig, servos(true_rig))).max() < within_mm


@pytest.mark.parametrize("play_deg", [0.0, 2.0])
def test_it_finds_the_play_of_the_base(play_deg):
    true_rig = with_servo(arm(), "base", play_deg=play_deg)
    result = fitted(BRACCIO, true_rig)
    found, true = (rig.servos["base"] for rig in (result.rig, true_rig))
    # Slow arrivals show play and friction only as one band.
    found_deg, true_deg = (s.play_deg + 2 * s.friction_nm * s.sag_deg_per_nm for s in (found, true))
    assert found_deg == pytest.approx(true_deg, abs=0.05)
    assert found.play_deg == pytest.approx(play_deg, abs=0.2)


@pytest.mark.parametrize("factor", [0.5, 1.5])
def test_it_finds_friction_from_the_two_ways_of_arriving(factor):
    servos = {
        name: servo.but(friction_share=factor * servo.friction_share)
        for name, servo in BRACCIO.servos.items()
    }
    true_rig = BRACCIO.but(servos=servos)
    poses = working_poses(BRACCIO)
    still = np.zeros(len(poses))
    stated_deg, found_deg, true_deg = (
        offsets(rig, poses, still, still).friction_deg.sum(axis=1).mean()
        for rig in (BRACCIO, fitted(BRACCIO, true_rig).rig, true_rig)
    )
    assert abs(found_deg - true_deg) < abs(stated_deg - true_deg) / 2  # The prior holds the rest.


@pytest.mark.parametrize("bad", range(12))
def test_any_one_point_that_is_eight_millimetres_off_is_the_first_suspect(bad):
    plan = marks_of(arm())
    worst = fitted(BRACCIO, arm(), plan[bad]).outliers[0]
    assert worst.mark == plan[bad]
    assert worst.held_out_mm == pytest.approx(8, abs=1)


@pytest.mark.parametrize("finger_mm", [0.0, 37.0, 60.0])
@pytest.mark.parametrize(("servos", "within_mm"), [(before_friction, 0.3), (sticking, 0.5)])
def test_it_finds_how_far_the_claw_draws_back(finger_mm, servos, within_mm):
    true_rig = servos(with_arm(arm(), finger_mm))
    found = fitted(servos(BRACCIO), true_rig).rig.gripper.setback_mm(56.0)
    assert found == pytest.approx(true_rig.gripper.setback_mm(56.0), abs=within_mm)


@pytest.mark.parametrize("seed", [14, 35])
def test_the_search_does_not_stall_on_the_bound_where_sliding_jaws_lie(seed):
    """With scipy's "dogbox", these arms are left several millimetres off their marks."""
    rig = with_arm(BRACCIO, finger_mm=0.0)
    true_rig = with_arm(mismeasured(BRACCIO, seed), finger_mm=0.0)
    eye = random.Random(seed)
    sightings = tuple(
        sighted(true_rig, mark, eye.uniform(-1, 1)).but(depth_mm=eye.uniform(-1, 1))
        for mark in marks_of(rig)[:5]
    )
    notes = Notes(servos={"gripper": pinched(true_rig, rig)}, sightings=sightings)
    assert fit(rig, notes).rms_mm < 1.0


@pytest.mark.parametrize("rig", [*map(shipped, SHIPPED), four_pegs()], ids=lambda rig: rig.name)
def test_there_are_at_most_18_points_to_teach(rig):
    assert len(marks_of(rig)) + len(servo_targets(rig, "gripper")) <= 18


def test_the_height_is_less_in_doubt_with_the_marks_than_without():
    pose = pose_at(BRACCIO, HandOnMark(marks_of(BRACCIO)[-1]).spot(BRACCIO), 50.0)
    assert fitted(BRACCIO, arm()).height_sigma_mm(pose) < 0.7
    assert fit(BRACCIO, Notes()).height_sigma_mm(pose) > 15


@pytest.mark.parametrize(("beyond_us", "short"), [(5, False), (40, True)])
def test_jaws_fall_short_only_by_more_than_the_eye_can_misjudge(beyond_us, short):
    servo = BRACCIO.servos["gripper"]
    shift_us = servo.min_us - beyond_us - servo.encoding.command(BRACCIO.gripper.servo_travel_deg)
    rig = within_reach(with_servo(BRACCIO, "gripper", centre_us=servo.centre_us + shift_us))
    assert [each.name for each in shortfalls(rig)] == ["gripper"] * short


def test_an_arm_that_is_within_reach_is_left_as_it_is():
    assert [within_reach(shipped(name)) for name in SHIPPED] == [*map(shipped, SHIPPED)]


def test_least_squares_agrees_with_numpy_and_with_really_leaving_rows_out():
    chance = np.random.default_rng(0)
    slopes, seen = chance.normal(size=(12, 5)), chance.normal(size=12)

    def ridge(rows):
        return np.linalg.lstsq(np.vstack([slopes[rows], np.eye(5)]), [*seen[rows], *[0] * 5], None)[
            0
        ]

    priors = {name: Prior(0.0, 1.0) for name in "abcde"}
    solution = solve(lambda figures: slopes @ list(figures.values()) - seen, priors)
    assert solution.shifts == pytest.approx(ridge(slice(12)), abs=1e-6)
    assert solution.left_out(slice(9, 12))[0] == pytest.approx(
        slopes[9:] @ ridge(slice(9)) - seen[9:]
    )
