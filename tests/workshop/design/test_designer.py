"""What `design` chooses, and what it says when nothing works, on a scripted judge."""

import re

import pytest

from hanoi_robot.errors import MachineError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.workshop.design import NoDesignError, design_for
from hanoi_robot.workshop.measuring.bought_puzzle import with_puzzle
from testbed.rigs import edited_text
from tests.workshop.design.rig_files import SHOP, SHOP_PUZZLE, with_edits

BRACCIO = edited_text()


def refusal(text, **options):
    with pytest.raises(MachineError) as raised:
        design_for(text, "rig", **options)
    return str(raised.value)


def test_a_shop_puzzle_keeps_the_disks_that_fit_and_needs_no_drilling(judge, cli, tmp_path):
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


def test_a_new_puzzle_is_reshaped_for_speed_but_a_kept_one_is_not(judge):
    judge.seconds = lambda rig: rig.pegs.height_mm
    new = design_for(BRACCIO, "rig", disks=3).rig
    assert (new.disks.thickness_mm, new.pegs.height_mm) == (10, 3 * 10 + 6)
    kept = design_for(BRACCIO, "rig", keep_puzzle=True).rig
    assert (kept.disks.thickness_mm, kept.pegs.height_mm) == (14, 87)


def test_disks_are_thickened_if_that_makes_them_reliable(judge):
    judge.trial_failures = lambda rig: 3 if rig.disks.thickness_mm < 16 else 0
    rig = design_for(BRACCIO, "rig", disks=3).rig
    assert (rig.disks.thickness_mm, rig.motion.pace) == (16, 1)


def test_fewer_disks_are_used_if_need_be_unless_a_number_was_asked_for(judge):
    judge.trial_failures = lambda rig: 20 if rig.disks.count > 4 else 0
    assert design_for(BRACCIO, "rig").rig.disks.count == 4
    assert "Design again with --disks 4." in refusal(BRACCIO, disks=5)


@pytest.mark.parametrize(
    ("failures", "pace"), [({1: 1}, 1), ({1: 3, 0.7: 0}, 0.7), ({1: 3, 0.7: 3, 0.5: 4}, 0.5)]
)
def test_only_the_most_cautious_rig_is_accepted_on_a_narrow_pass(judge, failures, pace):
    judge.check_failures = lambda rig: failures[rig.motion.pace]
    assert design_for(BRACCIO, "rig", disks=3).rig.motion.pace == pace


def test_a_rig_with_an_impossible_move_is_never_the_design(judge):
    judge.refusal = lambda rig: "It would collide." if rig.motion.pace == 1 else None
    assert design_for(BRACCIO, "rig", disks=3).rig.motion.pace == 0.7


def test_where_the_arm_cannot_reach_the_change_that_is_named_works(judge):
    text = edited_text(
        ("elbow = { min_deg = -90, max_deg = 90", "elbow = { min_deg = -30, max_deg = 150"),
        ("[servos.elbow]", "[servos.elbow]\ncentre_deg = 60"),
    )
    message = refusal(text, disks=2)
    assert re.search(r"there is no place.*'s horn refitted \d+ degrees lower", message)
    assert design_for(with_edits(text, message), "rig", disks=2).report.passed


def test_an_inaccurate_arm_is_told_a_change_that_was_seen_to_work(judge):
    weak_nm = load_rig("braccio").servos["elbow"].stall_nm
    judge.trial_failures = lambda rig: 20 if rig.servos["elbow"].stall_nm == weak_nm else 0
    message = refusal(BRACCIO, disks=1)
    assert "not accurate enough for 1 disk (The jaws missed)" in message
    assert "with a servo 1.5 times as strong at the elbow" in message
    assert design_for(with_edits(BRACCIO, message), "rig", disks=1).report.passed


def offer(text, **options):
    with pytest.raises(NoDesignError) as raised:
        design_for(text, "rig", **options)
    return raised.value.offer


def test_the_file_of_an_offered_design_has_the_change_to_the_arm(judge):
    weak_nm = load_rig("braccio").servos["elbow"].stall_nm
    judge.trial_failures = lambda rig: 20 if rig.servos["elbow"].stall_nm == weak_nm else 0
    design = offer(BRACCIO, disks=1).design
    assert parse_rig(design.text, "offered").servos == design.rig.servos
    assert design.rig.servos["elbow"].stall_nm == pytest.approx(1.5 * weak_nm)


TIGHT_SHOP = with_edits(SHOP.read_text(), "disks.hole_mm = 8, pegs.diameter_mm = 7")


def test_tight_holes_are_to_be_drilled_and_that_gives_the_design_that_was_offered(judge):
    judge.trial_failures = lambda rig: 0 if rig.pegs.cone_mm else 20
    options = {"keep_puzzle": True, "disks": 2}
    message = refusal(TIGHT_SHOP, **options)
    assert "drill the holes to 9 mm" in message
    assert "accurate" not in message
    followed = design_for(with_edits(TIGHT_SHOP, message), "rig", **options)
    assert followed.text == offer(TIGHT_SHOP, **options).design.text


def test_a_drill_is_named_only_if_it_was_seen_to_work(judge):
    judge.trial_failures = lambda rig: 0 if rig.disks.hole_mm > 11 else 20
    assert offer(TIGHT_SHOP, keep_puzzle=True, disks=1).action == "drill the holes to 12 mm"
    tiny_disk = TIGHT_SHOP.replace("[25, ", "[19, ")  # Such a drill would split it.
    assert "drill" not in refusal(tiny_disk, keep_puzzle=True, disks=1)


def test_a_magnet_is_told_that_pegs_are_in_its_way(judge):
    text = with_puzzle(edited_text(name="crane"), SHOP_PUZZLE)
    assert "where a peg would be" in refusal(text, keep_puzzle=True, disks=1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            edited_text(("opening_mm = 70", "opening_mm = 19")),
            "cannot take 1 disk.*a claw that opens",
        ),
        (re.sub(r"(arm_mm =) \d+", r"\1 1", edited_text(name="mearm")), "No one change"),
    ],
    ids=["a narrow claw", "no links"],
)
def test_a_hopeless_arm_is_told_why_and_nothing_is_written(judge, cli, tmp_path, text, words):
    (arm := tmp_path / "arm.toml").write_text(text)
    result = cli("design", tmp_path / "new.toml", "--rig", arm, "--disks", 1)
    assert result.status == 1
    assert re.search(words, result.err)
    assert not (tmp_path / "new.toml").exists()
