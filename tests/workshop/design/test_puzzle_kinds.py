"""The choice between pegs and nesting disks, on a scripted judge."""

import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.guides import ConeGuide, PegGuide
from hanoi_robot.workshop.design import PuzzleKind, design_for, other_puzzle
from hanoi_robot.workshop.design.adjustments import MISPLACED_MM
from hanoi_robot.workshop.design.placement import site_of
from testbed.rigs import edited_text

BRACCIO = edited_text()


def nesting_design(text=BRACCIO):
    return design_for(text, "rig", disks=3, puzzle=PuzzleKind.NESTING).rig


def test_a_claw_gets_pegs_and_the_advice_on_nesting_disks_can_be_followed(judge, cli, tmp_path):
    judge.seconds = lambda rig: 1.04 if rig.disks.nest else 1.47
    pegs = cli("design", tmp_path / "pegs.toml", "--disks", 3)
    assert type(load_rig(tmp_path / "pegs.toml").guide) is PegGuide
    said = " ".join(pegs.out.split())
    assert "nesting puzzle of 3 disks, without pegs, would take about 1.0 s a move" in said
    assert "design with --puzzle nesting." in said

    nesting = cli("design", tmp_path / "nesting.toml", "--disks", 3, "--puzzle", "nesting")
    assert type(load_rig(tmp_path / "nesting.toml").guide) is ConeGuide
    assert "3 disks on pegs would take about 1.5 s" in " ".join(nesting.out.split())
    assert "Warning" not in nesting.err


def test_nothing_is_said_of_a_puzzle_that_the_tool_or_the_arm_cannot_use(judge):
    assert other_puzzle(design_for(edited_text(name="crane"), "rig", disks=1)) is None
    assert other_puzzle(design_for(BRACCIO, "rig", disks=1, keep_puzzle=True)) is None
    judge.trial_failures = lambda rig: 20 if rig.disks.nest else 0
    assert other_puzzle(design_for(BRACCIO, "rig", disks=1)) is None


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rig", "crane", "--puzzle", "pegs"], "where a peg would be. Give --puzzle nesting"),
        (["--keep-puzzle", "--puzzle", "nesting"], "Give only one"),
        (["--puzzle", "cones"], "'pegs', 'nesting'"),
    ],
)
def test_a_puzzle_that_cannot_be_is_refused_before_the_search(judge, cli, tmp_path, flags, words):
    result = cli("design", tmp_path / "new.toml", *flags)
    assert (result.status, judge.tried) == (2, [])
    assert words in " ".join(result.err.split())
    assert not (tmp_path / "new.toml").exists()


def test_cones_are_widened_if_need_be_and_stay_steep_and_within_their_disks(judge):
    judge.trial_failures = lambda rig: max(9 - rig.guide.capture_mm, 0)
    disks = nesting_design().disks
    assert disks.nest.capture_mm == 9
    assert disks.nest.height_mm >= 0.75 * 9
    assert disks.thickness_mm >= disks.nest.height_mm + 3
    assert disks.diameters_mm[0] == disks.nest.base_mm + 4


@pytest.mark.parametrize("name", ["braccio", "eezybotarm"])
def test_however_well_the_trials_go_the_open_jaws_have_room_beside_a_misplaced_stack(judge, name):
    judge.seconds = lambda rig: site_of(rig).spacing_mm + rig.motion.lift_clearance_mm
    rig = nesting_design(edited_text(name=name))
    jaws_mm = rig.gripper.aside_mm(rig.grasp(3).open.gap_mm)
    room_mm = site_of(rig).spacing_mm - jaws_mm - rig.disks.diameters_mm[-1] / 2
    assert MISPLACED_MM - 1 <= room_mm < MISPLACED_MM + 6
    assert rig.motion.lift_clearance_mm == 7
