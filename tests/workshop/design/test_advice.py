"""`check`'s advice, on a scripted judge. tests/workshop/test_check.py has it on simulated arms."""

import json

import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.workshop.check.reliability import SolveRate
from tests.workshop.design.rig_files import RIGS, with_edits

RAISED = RIGS / "shop-puzzle-raised.toml"


@pytest.fixture
def check(judge, cli):
    return lambda path: json.loads(cli("check", "--rig", path, "--arms", 8, "--json").out)


def fails_without_cones(rig):
    return 0 if rig.pegs.cone_mm else 20


def test_only_the_changes_that_are_needed_are_advised_and_can_be_typed(judge, check, tmp_path):
    judge.trial_failures = lambda rig: (
        fails_without_cones(rig) + abs(rig.motion.grip_height_mm - 10)
    )
    report = check(RAISED)
    assert not report["passed"]
    assert "above a disk of 8 mm" in report["contradictions"][0]
    assert report["advice"] == (
        "Give the pegs cone tips; `parts` makes the caps (pegs.capped_mm = 8, pegs.diameter_mm = "
        "8.8, pegs.height_mm = 102, pegs.cone_mm = 12). Set motion.grip_height_mm = 10."
    )
    (mended := tmp_path / "rig.toml").write_text(with_edits(RAISED.read_text(), report["advice"]))
    assert check(mended)["solves"]["clean"] == 8


def test_plinths_that_overlap_are_refused_and_then_narrowed(check, tmp_path):
    path = RIGS / "plinths-overlap.toml"
    report = check(path)
    assert (report["passed"], report["contradictions"]) == (False, [])
    assert "overlap" in report["refusal"]
    (mended := tmp_path / "rig.toml").write_text(with_edits(path.read_text(), report["advice"]))
    assert load_rig(mended).pegs == load_rig(path).pegs.but(plinth_width_mm=56)
    assert check(mended)["passed"]


def test_there_is_no_advice_without_a_gain(judge, check, mocker):
    judge.trial_failures = fails_without_cones
    for module in ("check.report", "design.advice"):
        mocker.patch(
            f"hanoi_robot.workshop.{module}.solve_rate", return_value=SolveRate(7, 8, None)
        )
    assert check(RAISED)["advice"] is None


def test_there_is_no_advice_that_makes_some_move_impossible(judge, check):
    judge.trial_failures = fails_without_cones
    judge.refusal = lambda rig: "It would collide." if rig.pegs.cone_mm else None
    assert check(RAISED)["advice"] is None


def test_nothing_is_searched_for_a_rig_that_is_good_enough(judge, check):
    assert check(RAISED)["passed"]
    assert judge.tried == []
