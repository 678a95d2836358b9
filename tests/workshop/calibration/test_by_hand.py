import numpy as np
import pytest

from benchmarks.calibration import aiming_errors_mm, soft, solve
from hanoi_robot.errors import MachineError
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.questions import Guide, Jog
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView
from testbed.dry_run import tower
from testbed.rigs import shipped
from tests.workshop.calibration.workbench import Session, assert_solves

SO101 = shipped("so101")


@pytest.mark.parametrize("make_arm", [unboxed, soft])
def test_a_few_marks_by_hand_and_its_own_measurements_make_it_solve(make_arm, tmp_path):
    true_rig = make_arm(SO101, 5)
    session = Session(SO101, true_rig, tmp_path).run()
    assert sum(isinstance(question, Guide) for question in session.eye.asked) == 18
    assert not any(isinstance(question, Jog) for question in session.eye.asked)
    measured = session.fit.rig
    for name in SO101.arm.joint_names:
        assert measured.servos[name].lag_s == pytest.approx(true_rig.servos[name].lag_s, abs=0.01)
        assert measured.servos[name].delay_s == pytest.approx(0.012, abs=0.006)
    poses = working_poses(SO101)
    still = np.zeros(len(poses))
    found, true = (offsets(rig, poses, still + 1, still) for rig in (measured, true_rig))
    assert found.friction_deg == pytest.approx(true.friction_deg, rel=0.08, abs=0.1)
    assert found.steady_deg == pytest.approx(true.steady_deg, abs=0.2)
    assert_solves(measured, true_rig, within_mm=2.5)


def test_friction_is_found_although_the_rig_file_has_none(tmp_path):
    measured = Session(before_friction(SO101), SO101, tmp_path).run().fit.rig
    elbow = measured.servos["elbow"]
    assert elbow.sag_deg_per_nm * elbow.friction_at_nm(0.35) == pytest.approx(2.4, abs=0.25)
    assert elbow.play_deg < 0.6
    assert measured.closed_loop


def with_the_roll_wrong(session, times):
    """Have the fingers the other way round after so many of the questions about the roll."""
    view = session.eye._view
    closed_on = view._closed_on

    def mirrored(place, width_mm):
        pose = closed_on(place, width_mm)
        if sum("Turn the wrist_roll" in question.text for question in session.eye.asked) > times:
            return pose
        return pose.with_base(2 * place.angle_deg - pose.base_deg)

    view._closed_on = mirrored
    return session


def test_fingers_that_are_the_wrong_way_round_are_found_out(tmp_path):
    session = with_the_roll_wrong(Session(SO101, unboxed(SO101, 1), tmp_path), times=1).run()
    assert len(session.eye.heard("half a turn")) == 1
    assert np.abs(aiming_errors_mm(session.fit.rig, unboxed(SO101, 1))).max() < 2.5


def test_a_roll_that_stays_wrong_is_never_noted(tmp_path):
    session = with_the_roll_wrong(Session(SO101, SO101, tmp_path), times=99)
    with pytest.raises(MachineError, match="moving finger still"):
        session.run()
    assert "wrist_roll" in session.notebook.missing_servos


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
    view.verdict(Guide("", gap_mm=8.0, mark=Mark(peg="A", at="tip", side=1)))
    at_the_peg = twin.world().pose
    view.verdict(Guide(""))
    assert twin.world().pose == at_the_peg
    view.verdict(Guide("", to_rest=True))
    assert twin.world().pose == rest_pose(SO101).with_grip(at_the_peg.grip_mm)


def test_zeros_that_another_program_left_far_off_are_found_in_physics(tmp_path):
    true_rig = unboxed(SO101, 3)
    for name, off_deg in (("base", 12), ("shoulder", -15), ("elbow", 9), ("gripper", 20)):
        servo = true_rig.servos[name]
        moved = servo.encoded(centre=servo.centre_ticks + off_deg * servo.scale)
        true_rig = true_rig.but(servos=true_rig.servos | {name: moved})
    measured = Session(SO101, true_rig, tmp_path, kind=Physics).run().fit.rig
    assert np.abs(aiming_errors_mm(measured, true_rig)).max() < 2
    assert solve(measured, true_rig, Physics)[0] is None


def test_the_command_stores_it_and_says_what_the_servos_cannot_see(cli):
    arm = ("--rig", "so101", "--arm-seed", 4)
    assert "horn that slips" in cli("calibrate", *arm, "--auto").out
    assert cli("calibrate", *arm, "--auto", "--peg", "B").status == 0
    assert cli("run", *arm, "--fast", "--disks", 3).status == 0
