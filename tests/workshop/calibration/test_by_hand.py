"""Teaching an arm whose servos report: by hand, and then by its own measurements."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmarks.calibration import on_the_bench, soft
from hanoi_robot.backends import TWIN
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig import Pose
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, Notes
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.kinematics import pose_at, rest_pose
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.methods import by_hand
from hanoi_robot.workshop.calibration.methods.by_hand import ArmPlaced, TeachingByHand
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Question
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView
from testbed.dry_run import dry_run, tower
from testbed.rigs import shipped
from tests.workshop.calibration.workbench import Session, assert_aims, assert_solves

CALIBRATION_OF_SEED_3 = Path(__file__).parents[2] / "fixtures/format-3/calibration-so101.json"
SO101 = shipped("so101")


@pytest.mark.parametrize("make_arm", [with_uncalibrated_errors, soft])
def test_a_few_marks_by_hand_and_its_own_measurements_make_it_solve(make_arm, tmp_path, mocker):
    true_rig = make_arm(SO101, 5)
    session = Session(SO101, true_rig, tmp_path).run_until_fitted(mocker)
    poses = [
        question.pose for question in session.eye.asked if isinstance(question.goal, ArmPlaced)
    ]
    assert len(poses) == 18
    assert np.isfinite(poses).all()
    assert not any(question.step for question in session.eye.asked)
    measured = session.measured
    for name in SO101.arm.joint_names:
        assert measured.servos[name].lag_s == pytest.approx(true_rig.servos[name].lag_s, abs=0.01)
        assert measured.servos[name].delay_s == pytest.approx(0.012, abs=0.006)
    poses = working_poses(SO101)
    still = np.zeros(len(poses))
    found, true = (offsets(rig, poses, still + 1, still) for rig in (measured, true_rig))
    assert found.friction_deg == pytest.approx(true.friction_deg, rel=0.08, abs=0.1)
    assert found.steady_deg == pytest.approx(true.steady_deg, abs=0.2)
    assert_solves(measured, true_rig, within_mm=2.5)


def test_friction_is_found_although_the_rig_file_has_none(tmp_path, mocker):
    measured = Session(before_friction(SO101), SO101, tmp_path).run_until_fitted(mocker).measured
    elbow = measured.servos["elbow"]
    assert elbow.sag_deg_per_nm * elbow.friction_at_nm(0.35) == pytest.approx(2.4, abs=0.25)
    assert elbow.play_deg < 0.6
    assert measured.closed_loop


def with_the_roll_wrong(session, monkeypatch, times):
    """Have the fingers the other way round after so many of the questions about the roll."""
    pinching = by_hand._pinching

    def mirrored(rig, place, *others):
        pose = pinching(rig, place, *others)
        if sum("Turn the wrist_roll" in question.text for question in session.eye.asked) > times:
            return pose
        return pose.with_base(2 * place.angle_deg - pose.base_deg)

    monkeypatch.setattr(by_hand, "_pinching", mirrored)
    return session


def test_fingers_that_are_the_wrong_way_round_are_found_out(tmp_path, monkeypatch):
    def quit_at_the_gripper(question):
        if "Pick up disk" in question.text:
            raise KeyboardInterrupt

    session = Session(SO101, with_uncalibrated_errors(SO101, 1), tmp_path, quit_at_the_gripper)
    with pytest.raises(KeyboardInterrupt):
        with_the_roll_wrong(session, monkeypatch, times=1).run()
    assert len(session.eye.heard("half a turn")) == 1
    assert list(session.notebook.notes.servos) == ["wrist_roll"]


def test_a_roll_that_stays_wrong_is_never_noted(tmp_path, monkeypatch):
    session = with_the_roll_wrong(Session(SO101, SO101, tmp_path), monkeypatch, times=99)
    with pytest.raises(MachineError, match="moving finger still"):
        session.run()
    assert "wrist_roll" in session.notebook.missing_servos


def test_a_puzzle_without_pegs_is_refused_before_any_question(tmp_path):
    rig = SO101.but(pegs=SO101.pegs.but(height_mm=0.0), disks=SO101.disks.but(hole_mm=0.0))
    session = Session(rig, rig, tmp_path)
    with pytest.raises(InputError, match="needs pegs"):
        session.run()
    assert not session.eye.asked


def test_readings_from_before_friction_are_added_to_on_todays_rig(tmp_path):
    notebook = Notebook(SO101, TWIN, tmp_path, Notes(with_friction=False), "")
    assert (notebook.rig, notebook.notes.with_friction) == (SO101, True)


def test_the_arm_starts_from_wherever_the_last_pose_left_it():
    twin = Twin(SO101, tower(SO101))
    twin.place_arm(pose_at(SO101, Spot(-20, 345, 60), 30))  # It leans on the tower.
    with on_the_bench(SO101, twin) as machine:
        drive = DirectDrive(machine, 1.0, TeachingByHand.settling_frames)
        method = TeachingByHand(SO101, None, drive, None)
        mover = Mover(drive, Fit(SO101, (), {}, ()), tower(SO101), safe_sigmas=0.0)
        with pytest.raises(MachineError, match="not switched on"):
            method.energise(mover)
        assert not drive.energised
        twin.place_arm(Pose(0, 179, -170, -60, 0))  # It is folded up.
        method.energise(mover)
    assert np.allclose(twin.world().pose, mover.stance.pose, atol=3)
    assert (mover.spot.height_mm > 170, twin.sense()) == (True, None)


def test_a_mark_with_the_wrist_rolled_over_is_asked_for_again(tmp_path):
    def quit_once_told(_):
        if session.eye.heard("degrees from level"):
            raise KeyboardInterrupt

    def measure():
        readings = level()
        if "wrist_roll" not in session.notebook.notes.servos:
            return readings
        *joints, roll, gripper = readings.positions
        return readings._replace(positions=(*joints, roll - 2048, gripper))

    session = Session(SO101, SO101, tmp_path, quit_once_told)
    level = session.world.measure
    session.world.measure = measure
    with pytest.raises(KeyboardInterrupt):
        session.run()
    assert session.notebook.notes.sightings == ()


def test_the_simulated_hand_does_only_what_it_is_asked():
    twin = Twin(SO101, tower(SO101))
    view = SimulatedView(SO101, twin)
    view.attend_to(Question("", goal=ArmPlaced(8.0, Mark(peg="A", at="tip", side=1))))
    at_the_peg = twin.world().pose
    view.attend_to(Question("", goal=ArmPlaced()))
    assert twin.world().pose == at_the_peg
    view.attend_to(Question("", goal=ArmPlaced(to_rest=True)))
    assert twin.world().pose == rest_pose(SO101).with_grip(at_the_peg.grip_mm)


def test_zeros_that_another_program_left_far_off_are_found_in_physics(tmp_path, mocker):
    true_rig = with_uncalibrated_errors(SO101, 3)
    for name, off_deg in (("base", 12), ("shoulder", -15), ("elbow", 9), ("gripper", 20)):
        servo = true_rig.servos[name]
        moved = servo.encoded(centre=servo.centre_ticks + off_deg * servo.scale)
        true_rig = true_rig.but(servos=true_rig.servos | {name: moved})
    measured = Session(SO101, true_rig, tmp_path, kind=Physics).run_until_fitted(mocker).measured
    assert_aims(measured, true_rig)
    start = tower(SO101, 2)
    assert dry_run(measured, start, simulator=Physics(true_rig, start)).fault is None


@pytest.mark.usefixtures("short_trial")
def test_the_command_redoes_a_peg_and_says_what_the_servos_cannot_see(cli, state_dir):
    stored = state_dir / "so101" / "seed-3" / "calibration.json"
    stored.parent.mkdir(parents=True)
    shutil.copy(CALIBRATION_OF_SEED_3, stored)
    arm = ("--rig", "so101", "--arm-seed", 3)
    assert "horn that slips" in cli("calibrate", *arm, "--auto", "--peg", "B").out
    assert stored.read_bytes() != CALIBRATION_OF_SEED_3.read_bytes()
    assert cli("run", *arm, "--fast", "--disks", 2).status == 0
