"""One servo at a time. Where a fit is judged, its marks come from a perfect eye."""

import pytest

from benchmarks.calibration import Board
from hanoi_robot.errors import MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.workshop.calibration.goals import JawsAtGap, JointAtAngle, ServoTurned
from hanoi_robot.workshop.calibration.questions import Key
from testbed.rigs import shipped
from tests.workshop.calibration.workbench import (
    Session,
    arm,
    assert_aims,
    with_perfect_marks,
    with_servo,
)

BRACCIO = shipped("braccio")


def test_undeclared_270_degree_servos_are_found_and_allowed_for(tmp_path):
    true_rig = arm()
    for name in ("base", "shoulder", "elbow", "wrist"):
        true_rig = with_servo(true_rig, name, us_per_deg=true_rig.servos[name].us_per_deg / 1.5)
    session = Session(BRACCIO, true_rig, tmp_path).run_servo_stage()
    assert len(session.eye.heard("times as far as expected")) == 4
    assert_aims(with_perfect_marks(session.notebook, true_rig).fit().rig, true_rig)


def test_a_servo_with_too_little_travel_is_named(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "elbow", us_per_deg=25.0), tmp_path)
    with pytest.raises(MachineError, match=r"elbow servo cannot turn its joint 45 degrees"):
        session.run()


def test_a_zero_that_is_wildly_off_is_not_accepted(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "wrist", horn_deg=-72), tmp_path)
    with pytest.raises(MachineError, match=r"wrist servo's zero seems to be 7\d degrees off"):
        session.run()
    assert "wrist" not in session.notebook.notes.servos


def test_a_horn_that_costs_needed_travel_is_to_be_refitted(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "elbow", horn_deg=-15), tmp_path)
    with pytest.raises(MachineError, match=r"elbow servo runs out of travel \d.*Refit its horn"):
        session.run()
    assert not session.eye.marks
    assert not session.scene.energised
    assert load_calibration(tmp_path) is None


def test_a_refitted_horn_is_read_afresh(tmp_path):
    class BadHorn(Board):
        elbow_us = 155

        def write(self, pulses_us):
            base, shoulder, elbow, *rest = pulses_us
            super().write((base, shoulder, elbow and elbow + self.elbow_us, *rest))

    def screwdriver(question):
        if "Take its horn off" not in question.text:
            return None
        session.board.elbow_us = 0
        return Key.YES

    session = Session(BRACCIO, arm(), tmp_path, screwdriver)
    session.board = BadHorn(session.world)
    session.run_servo_stage()
    assert len(session.eye.heard("Refit its horn")) == 1
    found, true = (rig.servos["elbow"].centre_us for rig in (session.notebook.rough, arm()))
    assert found == pytest.approx(true, abs=35)


def test_jaws_that_cannot_open_for_the_largest_disk_are_to_be_refitted(tmp_path):
    with pytest.raises(MachineError, match="gripper servo runs out of travel"):
        Session(BRACCIO, with_servo(arm(), "gripper", horn_deg=-25), tmp_path).run()


def test_a_servo_that_does_not_move_is_named(tmp_path):
    def unplugged(question):
        is_elbow = isinstance(question.goal, ServoTurned) and question.goal.servo == "elbow"
        return Key.CANNOT if is_elbow else None

    session = Session(BRACCIO, arm(), tmp_path, unplugged)
    with pytest.raises(MachineError, match=r"elbow servo did not move.*doctor"):
        session.run()
    assert list(session.notebook.notes.servos) == ["base", "shoulder"]


@pytest.mark.parametrize("true_mhz", [23.8, 26.0])
def test_a_pca9685_whose_oscillator_is_off(tmp_path, true_mhz):
    true_rig = with_uncalibrated_errors(BRACCIO, 2)
    stretch = 25 / true_mhz
    session = Session(BRACCIO, true_rig, tmp_path, backend="pca9685", stretch=stretch)
    (news,) = session.run_servo_stage().eye.heard("PCA9685")
    assert float(news.split()[-2]) == pytest.approx(true_mhz, abs=0.6)  # Zeros blur it.
    # To the program, that board makes every servo's centre and scale this much smaller.
    servos = {
        name: servo.encoded(centre=servo.centre_us / stretch, scale=servo.scale / stretch)
        for name, servo in true_rig.servos.items()
    }
    as_driven = true_rig.but(servos=servos)
    measured = with_perfect_marks(session.notebook, as_driven).fit().rig
    assert measured.servos["elbow"].scale == pytest.approx(servos["elbow"].scale, rel=0.02)
    assert_aims(measured, as_driven)


@pytest.mark.parametrize("name", ["base", "elbow"])
def test_a_replaced_servo_is_taught_alone(calibrated_folder, name):
    changes = {"direction": -1, "us_per_deg": 10.05, "sag_deg_per_nm": 4.5, "play_deg": 0.8}
    true_rig = with_servo(arm(), name, horn_deg=-7, **changes)
    session = Session(BRACCIO, true_rig, calibrated_folder, servos=[name]).run_servo_stage()
    assert [goal.servo for goal in session.eye.taught] == [name] * 2
    assert (len(session.notebook.missing_marks), session.notebook.fresh_marks) == (4, 0)
    assert_aims(with_perfect_marks(session.notebook, true_rig).fit().rig, true_rig, within_mm=2.5)


def test_a_joint_and_the_gripper_replaced_together_leave_marks_that_still_fit(calibrated_folder):
    notebook = Session(BRACCIO, arm(), calibrated_folder, servos=["elbow", "gripper"]).notebook
    assert len(notebook.notes.sightings) == 8
    for sighting in notebook.notes.sightings:
        assert list(sighting.commands) == ["base", "shoulder", "wrist"]
        assert list(sighting.known_deg) == ["elbow"]
    assert notebook.fit().rms_mm < 1.5


def test_going_back_teaches_the_step_before_again_and_progress_follows(tmp_path):
    once = ["forearm is bent 45", "The wrist servo alone", "Put disk 1", "Mark 3 of"]

    def second_thoughts(question):
        if once and once[0] in question.title + question.text:
            once.pop(0)
            return Key.BACK
        if "Mark 4 of" in question.title:
            raise KeyboardInterrupt
        return None

    session = Session(BRACCIO, arm(), tmp_path, second_thoughts)
    with pytest.raises(KeyboardInterrupt):
        session.run()
    joints = [goal for goal in session.eye.taught if isinstance(goal, JointAtAngle)]
    assert [goal.angle_deg for goal in joints if goal.servo == "elbow"] == [0, 0, -45, 0, -45]
    jaws = [goal for goal in session.eye.taught if isinstance(goal, JawsAtGap)]
    assert [goal.gap_mm for goal in jaws] == [56, 32] * 2
    assert [mark.peg for mark in session.eye.marks] == ["A", "B", "B", "C"]
    assert session.eye.asked[-1].progress == (14, 26)
    assert Key.BACK not in session.eye.asked[0].keys
