"""Bad points, interruptions, and doing one part again."""

from collections import Counter
from contextlib import suppress

import pytest

from hanoi_robot.backends import (
    BACKENDS,
)
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration, load_unfinished
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.workshop.calibration import words
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Aim, Align, Key
from testbed.rigs import edited, shipped
from tests.workshop.calibration.workbench import Session, arm, assert_solves, with_servo

BRACCIO = shipped("braccio")
MOVED_B = ("B = { radius_mm = 360, angle_deg = 0 }", "B = { radius_mm = 368, angle_deg = 1 }")


def hasty(peg, times):
    """Press Enter at a peg's tip where the hand has stopped by itself, well above it."""
    left = [times]

    def meddle(question):
        at_the_tip = isinstance(question, Aim) and question.mark.at == "tip"
        at_the_tip = at_the_tip and not question.mark.wide
        if at_the_tip and question.mark.peg == peg and left[0]:
            left[0] -= 1
            return Key.ENTER
        return None

    return meddle


def test_a_bad_first_point_is_found_and_taught_again(tmp_path):
    session = Session(BRACCIO, arm(), tmp_path, hasty("A", 1)).run()
    (news,) = session.eye.heard("teach it again")
    assert "the tip of A" in news
    assert len(session.eye.marks) == 13
    assert_solves(session.fit.rig, arm())


def test_a_point_that_is_bad_twice_is_left_out(calibrated_folder):
    session = Session(BRACCIO, arm(), calibrated_folder, hasty("B", 2), pegs=["B"]).run()
    (news,) = session.eye.heard("left out")
    assert "the tip of B" in news
    assert_solves(session.fit.rig, arm())


def test_marks_that_fit_no_arm_are_not_put_to_use(calibrated_folder):
    before = load_calibration(calibrated_folder)
    at_b, at_c = hasty("B", 9), hasty("C", 9)
    session = Session(BRACCIO, arm(), calibrated_folder, lambda q: at_b(q) or at_c(q), pegs="BC")
    with pytest.raises(MachineError, match="No arm like the rig file's fits"):
        session.run()
    assert load_calibration(calibrated_folder) == before
    assert session.scene.belief.parked


def test_a_moved_peg_is_noticed_and_taught_alone(calibrated_folder):
    rig = edited(MOVED_B)
    true_rig = arm().but(pegs=arm().pegs.but(at=arm().pegs.at | {"B": Place(x_mm=366, y_mm=8)}))
    with pytest.raises(InputError, match="calibrate --peg B`"):
        Notebook.open(rig, BACKENDS["sim"], calibrated_folder, pegs=["A"])
    session = Session(rig, true_rig, calibrated_folder, pegs=["b"]).run()
    assert [question.mark.peg for question in session.eye.taught] == ["B"] * 4
    assert_solves(load_calibration(calibrated_folder).apply(rig), true_rig)


@pytest.mark.parametrize("name", ["base", "elbow"])
def test_a_replaced_servo_is_taught_alone(calibrated_folder, name):
    changes = {"direction": -1, "us_per_deg": 10.05, "sag_deg_per_nm": 4.5, "play_deg": 0.8}
    true_rig = with_servo(arm(), name, horn_deg=-7, **changes)
    session = Session(BRACCIO, true_rig, calibrated_folder, servos=[name]).run()
    assert session.eye.taught[0].servo == name
    assert len(session.eye.taught) == 2 + 4
    assert_solves(session.fit.rig, true_rig, within_mm=2.5)


def test_nothing_is_lost_when_it_is_interrupted_at_every_prompt(tmp_path):
    rig, true_rig = shipped("mearm"), arm("mearm")
    seen, taught = set(), Counter()

    def give_up_once(question):
        if question.text not in seen and question.text != words.SUPPORT:
            seen.add(question.text)
            raise KeyboardInterrupt

    while load_calibration(tmp_path) is None:
        session = Session(rig, true_rig, tmp_path, give_up_once)
        with suppress(KeyboardInterrupt):
            session.run()
        assert not session.scene.energised
        assert session.world.sense() is None
        taught.update(question.text for question in session.eye.taught)
    assert len(seen) > 25
    assert list(taught.values()) == [1] * (6 + 2 + 12)
    assert load_unfinished(tmp_path) is None
    assert_solves(load_calibration(tmp_path).apply(rig), true_rig)


def test_an_interrupted_redo_goes_on_and_leaves_the_old_calibration_in_use(calibrated_folder):
    before = load_calibration(calibrated_folder)

    def leave_at_the_disk(question):
        if isinstance(question, Aim) and question.mark.at == "disk":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Session(BRACCIO, arm(), calibrated_folder, leave_at_the_disk, pegs=["C"]).run()
    assert load_calibration(calibrated_folder) == before

    def missing(rig=BRACCIO, **redo):
        return len(Notebook.open(rig, BACKENDS["sim"], calibrated_folder, **redo).missing_marks)

    assert (missing(), missing(pegs=["C"]), missing(pegs=["A"])) == (2, 2, 6)
    assert (missing(restart=True), missing(edited(MOVED_B))) == (12, 12)


def test_going_back_teaches_the_step_before_again_and_progress_follows(tmp_path):
    once = ["forearm is bent 45", "The wrist servo alone", "Put disk 1", "Mark 3 of"]

    def second_thoughts(question):
        if once and once[0] in question.text:
            assert Key.BACK in question.keys
            once.pop(0)
            return Key.BACK
        return None

    session = Session(BRACCIO, arm(), tmp_path, second_thoughts).run()
    angles = [
        q.angle_deg for q in session.eye.taught if isinstance(q, Align) and q.servo == "elbow"
    ]
    assert angles == [0, 0, -45, 0, -45]
    assert [q.diameter_mm for q in session.eye.taught if hasattr(q, "diameter_mm")] == [56, 32] * 2
    assert [mark.peg for mark in session.eye.marks[:4]] == ["A", "B", "B", "C"]
    first, *_, last = (question.progress for question in session.eye.asked)
    assert (first, last) == ((0, 26), (26, 26))
    assert Key.BACK not in session.eye.asked[0].keys
    assert_solves(session.fit.rig, arm())
