"""The first layouts, which need no simulation, and the files that are written from them."""

import tomllib

import pytest

from benchmarks.design import seeded_arm
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.footprints import overlaps
from hanoi_robot.rig.kinematics import joint_margins_deg
from hanoi_robot.rig.loading import parse_rig, shipped_rigs
from hanoi_robot.workshop.design.bare_arm import read_bare_arm
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.placement import SPARE_DEG
from hanoi_robot.workshop.design.rig_toml import designed_text
from testbed.rigs import edited_text


def first_layouts(text, disks=3):
    arm = read_bare_arm(text, "rig", keep_puzzle=False)
    return arm, *Designer(keep_puzzle=False, effort=0, on_step=print).layouts(arm, disks)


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
