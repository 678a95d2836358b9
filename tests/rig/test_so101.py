"""The shipped SO-101 against its maker's model, which is chained here without our kinematics.

The figures are from TheRobotStudio/SO-ARM100 at 0c8e289, Simulation/SO101/so101_new_calib.urdf.
"""

import numpy as np
import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.rig.hulls import arm_boxes
from hanoi_robot.rig.kinematics import forward, rest_pose
from hanoi_robot.rig.pose import Pose
from testbed.rigs import edited, shipped

RIG = shipped("so101")
QUARTER, HALF = 1.5708, 3.14159
JOINTS = {  # By our names: the origin's xyz and rpy, and the limit either way. Each turns about z.
    "base": ((0.0207909, -0.0230745, 0.0948817), (-HALF, 0, QUARTER), 1.91986),
    "shoulder": ((-0.0303992, -0.0182778, -0.0542), (-QUARTER, -QUARTER, 0), 1.74533),
    "elbow": ((-0.11257, -0.028, 0), (0, 0, QUARTER), 1.69),
    "wrist": ((-0.1349, 0.0052, 0), (0, 0, -QUARTER), 1.65806),
}
ROLL = (0, -0.0611, 0.0181), (QUARTER, 0, HALF)
JAW = (0.0202, 0.0188, -0.0234), (QUARTER, 0, 0)
TOOL_POINT = -0.0079, -0.000218121, -0.0981274
BASE_FRAME = 0.020791, 0.0157608, 0.0324817

ROLL_ZERO = -0.0486795
"""Where later revisions, and so the rig, have the roll's zero."""
LEVEL_ROLL = np.radians(RIG.servos["wrist_roll"].centre_deg)
MODEL_ORIGIN_MM = np.array([-38.8353, 0, 2.4])
"""The base frame in our axes: behind the pan axis, and above the table."""
GRIP_DEPTH_MM = 88.0
"""Our grip centre, from the roll's origin."""


def turn(axis, angle):
    matrix, (a, b) = np.eye(4), ((axis + 1) % 3, (axis + 2) % 3)
    matrix[[a, a, b, b], [a, b, a, b]] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
    return matrix


def origin(xyz_m, rpy=(0, 0, 0)):
    matrix = turn(2, rpy[2]) @ turn(1, rpy[1]) @ turn(0, rpy[0])
    matrix[:3, 3] = np.multiply(xyz_m, 1000)
    return matrix


def makers_hand(angles, roll):
    """Return the hand's frame in our axes. In the URDF the arm points along -y."""
    frame = origin(MODEL_ORIGIN_MM / 1000, (0, 0, np.pi / 2)) @ np.linalg.inv(origin(BASE_FRAME))
    for (xyz, rpy, _), angle in zip(JOINTS.values(), angles, strict=True):
        frame = frame @ origin(xyz, rpy) @ turn(2, angle)
    return frame @ origin(*ROLL) @ turn(2, ROLL_ZERO + roll)


def our_deg(name, angle):
    """Convert by way of the servo's ticks, which rise with the maker's angle from 2048."""
    return RIG.servos[name].encoding.angle_deg(2048 + angle * 4096 / (2 * np.pi))


def our_hand(angles):
    """Return the grip centre, and the hand's directions: ahead, left and up."""
    pose = Pose(*map(our_deg, JOINTS, angles), 0.0)
    *_, wrist, grip = forward(RIG, pose)
    ahead, left = (grip - wrist) / RIG.arm.hand_mm, turn(2, np.radians(pose.base_deg))[:3, 1]
    return grip, ahead, left, np.cross(ahead, left)


def test_with_every_joint_at_zero_the_tool_point_is_the_makers():
    grip, ahead, left, up = our_hand(np.zeros(4))
    in_hand = (turn(2, -LEVEL_ROLL) @ origin(TOOL_POINT))[:3, 3]  # Our hand does not roll.
    ours = grip - ahead * GRIP_DEPTH_MM + in_hand @ [left, -up, -ahead]
    makers = (makers_hand(np.zeros(4), 0.0) @ origin(TOOL_POINT))[:3, 3]
    for point in (ours, makers):
        assert np.linalg.norm(point - MODEL_ORIGIN_MM - (391.4, 0, 226.5)) < 0.2


def test_the_grip_centre_and_the_pivot_are_the_makers_at_random_poses():
    limits = np.array([limit for *_, limit in JOINTS.values()])
    for angles in np.random.default_rng(101).uniform(-limits, limits, (500, 4)):
        hand, (grip, ahead, left, up) = makers_hand(angles, LEVEL_ROLL), our_hand(angles)
        # The maker's roll axis lies 0.18 mm beside the plane of the arm, and ours in it.
        assert np.linalg.norm((hand @ (0, 0, -GRIP_DEPTH_MM, 1))[:3] - grip) < 0.25
        jaw = hand @ origin(*JAW)
        pivot_mm = [ahead, left] @ (jaw[:3, 3] - grip)
        assert pivot_mm == pytest.approx(RIG.gripper.pivot_mm, abs=0.25)
        assert jaw[:3, 2] == pytest.approx(up, abs=1e-3)  # So a larger angle opens to the left.
    assert our_deg("gripper", 0.5) == pytest.approx(np.degrees(0.5))
    assert our_deg("wrist_roll", LEVEL_ROLL) == pytest.approx(np.degrees(LEVEL_ROLL), abs=0.05)


@pytest.mark.parametrize("name", JOINTS)
def test_a_joints_limits_are_the_makers(name):
    limit, joint = JOINTS[name][2], RIG.joints[name]
    makers = sorted(our_deg(name, angle) for angle in (-limit, limit))
    assert [joint.min_deg, joint.max_deg] == pytest.approx(makers, abs=0.15)


def test_each_disk_has_the_offset_and_angle_found_on_the_makers_meshes():
    diameters_mm = np.array(RIG.disks.diameters_mm)
    sides_mm, angles_deg = RIG.gripper.side_mm(diameters_mm), RIG.gripper.servo_deg(diameters_mm)
    assert sides_mm == pytest.approx([6.8, 10.0, 13.1, 16.3, 19.4], abs=0.1)
    assert angles_deg == pytest.approx([11.7, 17.3, 22.9, 28.5, 34.0], abs=0.4)


def test_at_rest_the_hand_lies_on_the_table_with_no_gap_behind_the_palm():
    pose = rest_pose(RIG)
    wrist, palm = arm_boxes(RIG, pose)[3:5]
    assert RIG.arm.tilt_deg(pose) == pytest.approx(RIG.rest.tilt_deg)
    assert [wrist[:, 2].min(), palm[:, 2].min()] == pytest.approx([0, 0], abs=1)
    assert wrist[:4].mean(axis=0) == pytest.approx(forward(RIG, pose)[-2])
    assert wrist[4:].mean(axis=0) == pytest.approx(palm[:4].mean(axis=0))


STEPS = "[[-48, 11.6], [-3.6, 9.9], [6.4, 7.9]]"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (STEPS, "[[-3.6, 9.9], [-48, 11.6]]", "list steps_mm from the pivot"),
        (STEPS, "[[-70, 11.6]]", "list steps_mm from the pivot"),
        (STEPS, "[[-48, 11.6], [17, 7.9]]", "list steps_mm from the pivot"),
        (STEPS, "[]", "list steps_mm from the pivot"),
        (STEPS, "[-48, 11.6]", "gripper.steps_mm"),
        (STEPS, "[[-48, 11.6, 3]]", "gripper.steps_mm"),
        (STEPS, "[[-48, nan]]", "gripper.steps_mm"),
        ("opening_mm = 80", "opening_mm = 150", "lower opening_mm"),
        ("centre_ticks = 3104", "centre_us = 1500", "centre_us"),
    ],
)
def test_impossible_fingers_and_servos_are_refused(old, new, said):
    with pytest.raises(InputError, match=said):
        edited((old, new), name="so101")
