"""The one list of solids agrees with the kinematics, and with the rig file's sizes."""

import numpy as np
import pytest

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import forward, held_disk_mm, pose_at, rest_pose, spot_of
from hanoi_robot.rig.loading import shipped_rigs
from hanoi_robot.rig.shapes import Role
from hanoi_robot.rig.solids import arm_solids, stack_top_mm, standing_solids, stations
from testbed.rigs import pegless, shipped

every_rig = pytest.mark.parametrize("name", shipped_rigs())
SPREAD = Arrangement.parse("A:3,1 B:2", pegs=("A", "B", "C"))


def raised_and_turned(rig):
    """Return a pose with a level hand above its resting place, and with the tool partly open."""
    spot = spot_of(rig, rest_pose(rig)).moved(up_mm=20)
    return pose_at(rig, spot, 0.7 * rig.gripper.opening_mm).with_base(25.0)


def with_role(solids, role):
    return [solid for solid in solids if getattr(solid, "role", None) is role]


@every_rig
def test_each_link_runs_from_its_root_to_the_next(name):
    rig = shipped(name)
    for pose in (rest_pose(rig), raised_and_turned(rig)):
        *roots_mm, _ = forward(rig, pose)
        links = with_role(arm_solids(rig, pose), Role.LINK)
        assert [link.name for link in links] == [link.name for link in rig.arm.links[:-1]]
        assert np.array([link.start_mm for link in links]) == pytest.approx(np.array(roots_mm[:-1]))
        assert np.array([link.end_mm for link in links]) == pytest.approx(np.array(roots_mm[1:]))


@every_rig
def test_the_uprights_stand_on_the_table_and_reach_the_first_link(name):
    rig = shipped(name)
    pose = raised_and_turned(rig)
    x_mm, y_mm, z_mm = forward(rig, pose)[0]
    uprights = with_role(arm_solids(rig, pose), Role.UPRIGHT)
    assert uprights[0].start_mm == pytest.approx([x_mm, y_mm, 0])
    assert uprights[-1].start_mm[2] < z_mm <= uprights[-1].end_mm[2] + 1e-9


@every_rig
def test_the_palm_keeps_to_the_wrist_and_the_tool_to_the_grip_centre(name):
    rig = shipped(name)
    pose = raised_and_turned(rig)
    *_, wrist_mm, centre_mm = forward(rig, pose)
    palm, *parts = with_role(arm_solids(rig, pose), Role.HAND)
    ahead = np.array([np.cos(np.radians(25)), np.sin(np.radians(25)), 0])
    left = np.cross([0, 0, 1], ahead)
    assert palm.start_mm == pytest.approx(wrist_mm + rig.arm.palm_from_mm * ahead)
    assert palm.end_mm == pytest.approx(
        wrist_mm + (rig.arm.hand_mm - rig.gripper.throat_mm) * ahead
    )
    for part, box in zip(parts, rig.gripper.solids(pose.grip_mm), strict=True):
        tip_mm = centre_mm + box.front_mm * ahead + box.side_mm * left - [0, 0, box.drop_mm]
        assert part.end_mm == pytest.approx(tip_mm)


@pytest.mark.parametrize("name", ["braccio", "mearm", "so101"])
def test_a_held_disk_is_midway_between_the_jaws(name):
    rig = shipped(name)
    pose = raised_and_turned(rig).with_grip(rig.disks.diameter_mm(2))
    _, one, other = with_role(arm_solids(rig, pose), Role.HAND)
    disk_mm = held_disk_mm(rig, pose, 2)
    half_mm = (pose.grip_mm + one.width_mm) / 2
    assert (one.middle_mm - disk_mm) @ one.left == pytest.approx(half_mm)
    assert (other.middle_mm - disk_mm) @ one.left == pytest.approx(-half_mm)


def test_a_roll_turns_the_hand_alone():
    rig = shipped("braccio")
    pose = raised_and_turned(rig)
    for level, rolled in zip(arm_solids(rig, pose), arm_solids(rig, pose, 90.0), strict=True):
        expected = [0, 0, 1] if level.role is Role.HAND else level.left
        assert rolled.left == pytest.approx(expected, abs=1e-9)


@every_rig
def test_an_array_of_poses_gives_the_solids_of_each(name):
    rig = shipped(name)
    poses = [rest_pose(rig), raised_and_turned(rig)]
    for row, pose in enumerate(poses):
        for many, one in zip(arm_solids(rig, poses), arm_solids(rig, pose), strict=True):
            assert many.middle_mm[row] == pytest.approx(one.middle_mm)


@every_rig
def test_disks_are_stacked_on_their_pegs_axis_without_the_one_that_is_held(name):
    rig = shipped(name)
    peg = stations(rig)["A"]
    lower, upper, _ = with_role(standing_solids(rig, SPREAD), Role.DISK)
    assert (lower.x_mm, lower.y_mm, lower.bottom_mm) == peg.foot_mm
    assert (upper.bottom_mm, upper.diameter_mm) == (lower.top_mm, rig.disks.diameter_mm(1))
    assert upper.top_mm == pytest.approx(stack_top_mm(rig, SPREAD, "A"))
    left = with_role(standing_solids(rig, SPREAD, held=1), Role.DISK)
    assert [disk.name for disk in left] == ["disk 3 on A", "disk 2 on B"]


def test_each_guide_stands_on_its_plinths():
    for rig, role, height_mm in (
        (shipped("braccio"), Role.PEG, shipped("braccio").pegs.height_mm),
        (shipped("crane"), Role.CONE, shipped("crane").disks.nest.height_mm),
    ):
        posts = with_role(standing_solids(rig, SPREAD), role)
        for post, peg in zip(posts, stations(rig).values(), strict=True):
            assert (post.x_mm, post.y_mm, post.bottom_mm) == peg.foot_mm
            assert post.top_mm == peg.floor_mm + height_mm
    flat = standing_solids(pegless(), SPREAD)
    assert with_role(flat, Role.PEG) + with_role(flat, Role.CONE) == []
