"""Bad marks and a moved peg, with a scripted way to take each mark."""

import pytest

from hanoi_robot.backends import TWIN
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.workshop.calibration.mark_stage import teach_marks
from hanoi_robot.workshop.calibration.notebook import Notebook
from testbed.rigs import edited, shipped
from tests.workshop.calibration.workbench import arm, assert_aims, sighted, with_perfect_marks

BRACCIO = shipped("braccio")
MOVED_B = ("B = { radius_mm = 360, angle_deg = 0 }", "B = { radius_mm = 368, angle_deg = 1 }")


class Hasty:
    """Takes marks perfectly, but stops 40 mm above some pegs' tips, so many times at each."""

    def __init__(self, quits_after=None, **times):
        self.quits_after = quits_after
        self.times = times
        self.taken = []
        self.news = []
        self.steered_by = []

    def sight(self, mark, may_go_back):
        if len(self.taken) == self.quits_after:
            raise KeyboardInterrupt
        self.taken.append(mark)
        if mark.at == "tip" and not mark.wide and self.times.get(mark.peg):
            self.times[mark.peg] -= 1
            return sighted(arm(), mark, too_high_mm=40.0)
        return sighted(arm(), mark)

    def teach(self, notebook):
        return teach_marks(notebook, self.sight, self.news.append, self.steered_by.append)


def test_a_bad_first_point_is_not_steered_by_and_is_taught_again(calibrated_folder):
    notes = load_calibration(calibrated_folder).notes.but(sightings=())
    notebook = Notebook(BRACCIO, TWIN, calibrated_folder, notes, "")
    person = Hasty(A=1, quits_after=4)
    with pytest.raises(KeyboardInterrupt):
        person.teach(notebook)
    (news,) = person.news
    assert "the tip of A" in news
    assert "teach it again" in news
    assert [mark.peg for mark in person.taken] == ["A", "B", "C", "A"]
    assert [len(fit.residuals) for fit in person.steered_by] == [0, 0, 2, 3]
    assert_aims(with_perfect_marks(notebook, arm()).fit().rig, arm())


def without_tips(folder, pegs):
    """Return the stored calibration's notebook, less the first mark at the tips of some pegs."""
    notebook = Notebook(BRACCIO, TWIN, folder, load_calibration(folder).notes, "")
    for peg in pegs:
        notebook.note_mark(Mark(peg=peg, at="tip", side=1), None)
    return notebook


def test_a_point_that_is_bad_twice_is_left_out(calibrated_folder):
    person = Hasty(B=2)
    fit = person.teach(without_tips(calibrated_folder, "B"))
    assert "the tip of B" in person.news[-1]
    assert "left out" in person.news[-1]
    assert (len(fit.residuals), person.steered_by[-1]) == (11, fit)
    assert_aims(fit.rig, arm())


def test_a_moved_peg_is_noticed_and_taught_alone(calibrated_folder):
    rig = edited(MOVED_B)
    true_rig = arm().but(pegs=arm().pegs.but(at=arm().pegs.at | {"B": Place(x_mm=366, y_mm=8)}))
    with pytest.raises(InputError, match="calibrate --peg B`"):
        Notebook.open(rig, TWIN, calibrated_folder, pegs=["A"])
    notebook = Notebook.open(rig, TWIN, calibrated_folder, pegs=["b"])
    assert not notebook.missing_servos
    assert [mark.peg for mark in notebook.missing_marks] == ["B"] * 4
    notebook.finish(with_perfect_marks(notebook, true_rig).fit().rig)
    assert_aims(load_calibration(calibrated_folder).apply(rig), true_rig)


def test_an_interrupted_redo_goes_on_and_leaves_the_old_calibration_in_use(calibrated_folder):
    def missing(rig=BRACCIO, **redo):
        return len(Notebook.open(rig, TWIN, calibrated_folder, **redo).missing_marks)

    before = load_calibration(calibrated_folder)
    with_perfect_marks(Notebook.open(BRACCIO, TWIN, calibrated_folder, pegs=["C"]), arm(), leave=2)
    assert load_calibration(calibrated_folder) == before
    assert (missing(), missing(pegs=["C"]), missing(pegs=["A"])) == (2, 2, 6)
    assert (missing(restart=True), missing(edited(MOVED_B))) == (12, 12)


class AtADiskError(Exception):
    """Ends the teaching where the hand would first go down to a disk."""


def taught_with_high_tips(folder, pegs, *, wide=False):
    """Return a notebook, and a `sight` that is 20 mm high at some tips and quits at a disk."""
    notebook = Notebook(BRACCIO, TWIN, folder, load_calibration(folder).notes, "")
    high = [m for m in notebook.marks if m.at == "tip" and m.peg in pegs and m.wide == wide]
    notebook.forget_marks([mark for mark in notebook.marks if mark in high or mark.at == "disk"])

    def sight(mark, may_go_back):
        if mark.at == "disk":
            raise AtADiskError
        return sighted(arm(), mark, too_high_mm=20.0 if mark in high else 0.0)

    return notebook, sight


@pytest.mark.parametrize("wide", [False, True])
def test_two_high_tips_do_not_outvote_the_third_and_no_disk_is_approached(calibrated_folder, wide):
    notebook, sight = taught_with_high_tips(calibrated_folder, "BC", wide=wide)
    with pytest.raises(MachineError, match=r"tip of A.*more likely the tip of [BC].* and the tip"):
        teach_marks(notebook, sight, lambda news: None)
    tips = [
        m for m in Notebook.open(BRACCIO, TWIN, calibrated_folder).missing_marks if m.at == "tip"
    ]
    assert [mark.wide for mark in tips] == [wide] * 3


def test_one_high_tip_does_not_steer_the_hand_down_to_a_disk(calibrated_folder):
    notebook, sight = taught_with_high_tips(calibrated_folder, "B")
    steered_by = []
    with pytest.raises(AtADiskError):
        teach_marks(notebook, sight, lambda news: None, steered_by.append)
    taken = [residual.mark for residual in steered_by[-1].residuals]
    assert len(taken) == 5
    assert Mark(peg="B", at="tip", side=1) not in taken
