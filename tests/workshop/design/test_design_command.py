"""Small whole designs on simulated arms. benchmarks/design.py has many more, at full size."""

import json
import re

import pytest

from benchmarks.calibration import calibrated, solve
from benchmarks.design import seeded_arm
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.workshop.design import design_for
from tests.workshop.design.rig_files import SHOP
from tests.workshop.design.small_searches import CHECKED_ARMS, use_few_arms


@pytest.fixture(autouse=True)
def few_trial_arms(mocker):
    use_few_arms(mocker)


def test_a_shop_puzzle_then_works_in_physics_on_a_calibrated_arm():
    rig = design_for(SHOP.read_text(), "rig", disks=2, keep_puzzle=True).rig
    true_rig = with_uncalibrated_errors(rig, 9003)
    believed = calibrated(rig, true_rig, 9003)
    # Its jaws slide, so the fit's best swing lies on a bound, where a solver can stall.
    assert believed.gripper.swing < 0.2
    fault, _ = solve(believed, true_rig, Physics)
    assert fault is None


def test_an_arm_without_a_puzzle_gets_one_that_check_passes_and_a_camera_reads(cli, tmp_path):
    (arm := tmp_path / "arm.toml").write_text(seeded_arm(3))
    designed = cli("design", new := tmp_path / "new.toml", "--rig", arm, "--disks", 2, "--json")
    assert json.loads(designed.out)["passed"]
    assert designed.out == cli("check", "--rig", new, "--arms", CHECKED_ARMS, "--json").out
    assert cli("run", "--rig", new, "--camera", "sim", "--fast").status == 0
    assert design_for(seeded_arm(3), "again", disks=2).rig.pegs == load_rig(new).pegs


def test_bad_input_is_refused_before_the_search(cli, tmp_path):
    (taken := tmp_path / "taken.toml").write_text("mine")
    (bare := tmp_path / "bare.toml").write_text(seeded_arm(0))
    new = tmp_path / "new.toml"
    for arguments, words in (
        ([taken], "already exists"),
        ([taken, "--keep-puzzle"], f"taken-designed.toml --rig {taken} --keep-puzzle"),
        ([tmp_path / "no" / "new.toml"], "folder is missing"),
        ([new, "--rig", bare, "--keep-puzzle"], "disks is missing"),
        ([new, "--rig", SHOP, "--keep-puzzle", "--disks", 8], "has 7 disks"),
    ):
        result = cli("design", *arguments)
        assert (result.status, words in result.err, "Making" in result.err) == (2, True, False)
    assert taken.read_text() == "mine"


def test_a_peg_out_of_reach_is_told_the_joint_the_way_and_the_amount(cli):
    result = cli("check", "--rig", SHOP)
    assert result.status == 2
    assert re.search(r"by 31.0 degrees of the elbow; \d+ mm higher a level hand reach", result.err)
    assert "--keep-puzzle" in result.err
