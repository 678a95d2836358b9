"""Each guide's part in designing and adjusting a puzzle."""

import pytest

from hanoi_robot.motion.commands import outward_bias_mm
from hanoi_robot.rig.guides import GUIDES
from hanoi_robot.rig.puzzle import MOST_OUT_MM
from hanoi_robot.workshop.guides import WORKSHOP_GUIDES, workshop_guide
from testbed.rigs import pegless, shipped

BRACCIO = shipped("braccio")


def with_flat_pegs(hole_mm):
    return BRACCIO.but(pegs=BRACCIO.pegs.but(cone_mm=0), disks=BRACCIO.disks.but(hole_mm=hole_mm))


def test_the_workshop_knows_every_guide():
    assert set(WORKSHOP_GUIDES) == set(GUIDES)


@pytest.mark.parametrize("rig", [shipped("crane"), pegless()], ids=["cones", "flat"])
def test_a_puzzle_without_pegs_gets_nothing_that_is_meant_for_pegs(rig):
    guide = workshop_guide(rig)
    assert guide.with_printed_aids() == guide.with_easier_landing() == rig
    assert guide.with_creep_correction() == rig
    assert guide.with_first_release().motion.let_go_below_tip_mm is None
    assert [*guide.parts(), *guide.assembly_steps()] == []


@pytest.mark.parametrize(("hole_mm", "capped_mm", "then_mm"), [(10, 8, 10), (9, None, 16)])
def test_flat_pegs_are_capped_and_only_holes_too_tight_are_drilled(hole_mm, capped_mm, then_mm):
    rig = workshop_guide(with_flat_pegs(hole_mm)).with_easier_landing()
    assert (rig.pegs.cone_mm, rig.pegs.capped_mm, rig.disks.hole_mm) == (12, capped_mm, then_mm)


def test_a_snug_disk_is_moved_slowly_and_never_pushed_down_its_peg():
    snug = workshop_guide(with_flat_pegs(hole_mm=10))
    assert (snug.with_first_release().motion.pace, snug.with_lower_release()) == (0.5, None)
    loose = workshop_guide(BRACCIO)
    assert loose.with_first_release().motion.pace == 1
    assert loose.with_lower_release().motion.let_go_below_tip_mm is None


@pytest.mark.parametrize(
    ("creep_mm", "out_mm"), [(0.1, 0.25), (5, MOST_OUT_MM), (-5, -MOST_OUT_MM)]
)
def test_creep_is_cancelled_within_the_settings_range(mocker, creep_mm, out_mm):
    measured_mm = creep_mm - outward_bias_mm(BRACCIO)
    mocker.patch("hanoi_robot.workshop.guides.pegs.inward_creep_mm", return_value=measured_mm)
    assert workshop_guide(BRACCIO).with_creep_correction().motion.let_go_out_mm == out_mm
