import json
import re
import tomllib
from pathlib import Path

import pytest
import tomlkit

from benchmarks.calibration import calibrated
from benchmarks.design import in_physics, seeded_arm
from hanoi_robot.errors import MachineError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.footprints import overlaps
from hanoi_robot.rig.kinematics import joint_margins_deg
from hanoi_robot.rig.loading import parse_rig, shipped_rigs
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.workshop.check.reliability import SolveRate
from hanoi_robot.workshop.design import design_for
from hanoi_robot.workshop.design.arms import arm_of
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.placement import SPARE_DEG
from hanoi_robot.workshop.design.rig_toml import designed_text
from testbed.rigs import edited_text

RIGS = Path(__file__).parents[3] / "testbed/rig_files"
SHOP = RIGS / "shop-puzzle-as-bought.toml"


def with_edits(text, advice):
    """Type what a message says into a rig file, as its reader would."""
    document = tomlkit.parse(text)
    for path, value in re.findall(r"([\w.]+\.\w+) = (\{.*?\}|[-\d.]*\d)", advice):
        *tables, key = path.split(".")
        table = document
        for name in tables:
            table = table[name]
        table[key] = tomlkit.value(value)
    return tomlkit.dumps(document)


def first_layouts(text, disks=3):
    arm = arm_of(text, "rig", keep_puzzle=False)
    return arm, *Designer(keep_puzzle=False, effort=0, on_step=print).layouts(arm, disks)


def test_one_command_makes_a_shop_puzzle_work_with_no_drilling(cli, tmp_path):
    result = cli("design", tmp_path / "my rig.toml", "--rig", SHOP, "--keep-puzzle")
    assert result.status == 0
    assert "Leave out      those of 55, 62.5, 70 mm" in result.out
    assert "cone caps for the pegs, a riser with a cradle, thin pads" in result.out
    assert "only half speed is reliable" in result.out
    assert f"hanoi-robot parts my-parts --rig '{tmp_path}/my rig.toml'" in result.err
    rig = load_rig(tmp_path / "my rig.toml")
    assert (rig.name, rig.disks.diameters_mm) == ("my-rig", (25, 32.5, 40, 47.5))
    assert (rig.disks.hole_mm, rig.disks.thickness_mm, rig.pegs.capped_mm) == (10, 8, 8)
    assert [place.y_mm for place in rig.pegs.at.values()] == [-80, 0, 80]
    assert in_physics(rig, 1) is None
    # Its jaws slide, so the fit's best swing lies on a bound, where a solver can stall.
    assert calibrated(rig, unboxed(rig, 9003), 9003).gripper.swing < 0.2


def test_an_arm_without_a_puzzle_gets_one_that_check_passes_and_a_camera_reads(cli, tmp_path):
    (arm := tmp_path / "arm.toml").write_text(seeded_arm(3))
    designed = cli("design", new := tmp_path / "new.toml", "--rig", arm, "--disks", 2, "--json")
    assert json.loads(designed.out)["passed"]
    assert designed.out == cli("check", "--rig", new, "--json").out
    assert cli("run", "--rig", new, "--camera", "sim", "--fast").status == 0
    assert design_for(seeded_arm(3), "again", disks=2).rig.pegs == load_rig(new).pegs


def test_where_nothing_works_the_change_that_is_named_does():
    elbow = "elbow = { min_deg = -90, max_deg = 90"
    text = edited_text(
        (elbow, "elbow = { min_deg = -30, max_deg = 150"),
        ("[servos.elbow]", "[servos.elbow]\ncentre_deg = 60"),
    )
    with pytest.raises(MachineError, match=r"'s horn refitted \d+ degrees lower") as refusal:
        design_for(text, "rig", disks=2)
    assert design_for(with_edits(text, str(refusal.value)), "rig", disks=2).report.passed


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([("opening_mm = 70", "opening_mm = 19")], "tool cannot take 1 disk.*a claw that opens"),
        ([("upper_arm_mm = 125", "upper_arm_mm = 1"), ("m_mm = 125", "m_mm = 1")], "no one change"),
    ],
)
def test_a_hopeless_arm_is_told_why_and_nothing_is_written(cli, tmp_path, changes, words):
    (arm := tmp_path / "arm.toml").write_text(edited_text(*changes))
    result = cli("design", tmp_path / "new.toml", "--rig", arm, "--disks", 1)
    assert result.status == 1
    assert re.search(words, result.err)
    assert not (tmp_path / "new.toml").exists()


@pytest.mark.parametrize("seed", range(12))
def test_every_first_layout_can_be_built_and_leaves_the_joints_room(seed):
    _, room, layouts = first_layouts(seeded_arm(seed))
    assert layouts
    for rig in layouts[::4]:
        assert not list(overlaps(rig))
        assert joint_margins_deg(rig, working_poses(rig))[:, 1:].min() > room * SPARE_DEG - 1


@pytest.mark.parametrize("name", shipped_rigs())
def test_the_file_reads_back_as_the_design_and_keeps_all_that_is_the_owners(name):
    text = edited_text(name=name)
    arm, _, (rig, *_) = first_layouts(text)
    written = designed_text(text, arm, rig)
    assert parse_rig(written, "new", feasible=False) == rig
    assert tomllib.loads(written)["wiring"] == tomllib.loads(text)["wiring"]
    assert "assumed" in written
    assert "-disk puzzle" not in written


def test_bad_input_is_refused_before_the_search(cli, tmp_path):
    (taken := tmp_path / "taken.toml").write_text("mine")
    (bare := tmp_path / "bare.toml").write_text(seeded_arm(0))
    new = tmp_path / "new.toml"
    for arguments, words in (
        ([taken], "already exists"),
        ([tmp_path / "no" / "new.toml"], "no folder"),
        ([new, "--rig", bare, "--keep-puzzle"], "disks is missing"),
        ([new, "--rig", SHOP, "--keep-puzzle", "--disks", 8], "has 7 disks"),
    ):
        result = cli("design", *arguments)
        assert (result.status, words in result.err, "Making" in result.err) == (2, True, False)
    assert taken.read_text() == "mine"


def check(cli, path):
    return json.loads(cli("check", "--rig", path, "--arms", 8, "--json").out)


@pytest.mark.parametrize("name", ["shop-puzzle-raised", "plinths-overlap"])
def test_checks_advice_can_be_followed_and_then_works(cli, tmp_path, name):
    report = check(cli, path := RIGS / f"{name}.toml")
    assert not report["passed"]
    assert "hole" not in report["advice"]
    assert ("overlap" in (report["refusal"] or "")) == (name == "plinths-overlap")
    assert ("above a disk of 8 mm" in str(report["contradictions"])) == ("shop" in name)
    (mended := tmp_path / "rig.toml").write_text(with_edits(path.read_text(), report["advice"]))
    assert check(cli, mended)["solves"]["clean"] == 8


def test_check_gives_no_advice_without_a_gain(cli, mocker):
    for module in ("check.report", "design.advice"):
        mocker.patch(
            f"hanoi_robot.workshop.{module}.solve_rate", return_value=SolveRate(7, 8, None)
        )
    assert check(cli, RIGS / "shop-puzzle-raised.toml")["advice"] is None


def test_a_peg_out_of_reach_is_told_the_joint_the_way_and_the_amount(cli):
    result = cli("check", "--rig", SHOP)
    assert result.status == 2
    assert re.search(r"by 31.0 degrees of the elbow; \d+ mm higher a level hand reach", result.err)
    assert "--keep-puzzle" in result.err
