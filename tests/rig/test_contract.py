"""What every linkage, tool, guide and servo must keep to. A new kind needs a shipped rig."""

import math
import re

import numpy as np
import pytest

from hanoi_robot.rig.guides import GUIDES, ConeGuide, FlatGuide, Guide, PegGuide
from hanoi_robot.rig.kinematics import pose_from_servos, rest_pose, rest_spot, servo_angles_deg
from hanoi_robot.rig.linkages import LINKAGES
from hanoi_robot.rig.loading import parse_rig, shipped_rigs
from hanoi_robot.rig.pose import Pose, Spot
from hanoi_robot.rig.servos import SERVOS
from hanoi_robot.rig.tools import TOOLS, Jaws, ToolState
from hanoi_robot.simulator.physics.arm_model import TOOL_MODELS
from hanoi_robot.simulator.physics.guides import PUZZLE_MODELS
from hanoi_robot.simulator.physics.linkages import LINKAGE_MODELS
from hanoi_robot.simulator.twin.guides import TWIN_STACKS
from hanoi_robot.simulator.twin.twin import TWIN_TOOLS
from hanoi_robot.view import SCRIPTS
from hanoi_robot.vision.guides import GUIDE_VISIONS
from hanoi_robot.workshop.guides import WORKSHOP_GUIDES
from hanoi_robot.workshop.tools import WORKSHOP_TOOLS
from testbed.rigs import pegless, shipped, with_suction

JAWS = [kind for kind in TOOLS if issubclass(kind, Jaws)]


def rigs_with(table, kind):
    known = [*map(shipped, shipped_rigs()), parse_rig(with_suction(), "cup", feasible=False)]
    rigs = [rig for rig in known if type(getattr(rig, table)) is kind]
    assert rigs
    return rigs


@pytest.mark.parametrize("kind", LINKAGES)
def test_a_linkage_undoes_its_own_conversions(kind):
    for rig in rigs_with("arm", kind):
        arm, chance = rig.arm, np.random.default_rng(1)
        spots = rest_spot(rig) + chance.uniform([-20, -10, 0], [60, 10, 60], (50, 3))
        if "out" not in arm.hand_axes:
            spots[:, 1] = arm.span_mm - 5.0
        angles = arm.inverse(spots, 5.0, 0.0)
        poses = np.column_stack([angles, np.zeros(len(angles))])
        centres = arm.forward(poses, 5.0)[:, -1]
        assert np.array([Spot.at(*centre) for centre in centres]) == pytest.approx(spots)
        assert np.transpose(arm.pose_deg(arm.driven_deg(poses).T)) == pytest.approx(angles)
        assert arm.limited_deg(poses).shape == (50, len(arm.limited_joints))
        assert arm.margins_deg(rig.joints, poses).shape == (50, len(arm.joint_names))
        assert np.isnan(arm.inverse(np.array([0, 2 * arm.span_mm, 0]), 0.0, 0.0)).any()


@pytest.mark.parametrize("kind", LINKAGES)
def test_a_linkages_levers_are_the_slopes_of_the_grip_centres_height(kind):
    for rig in rigs_with("arm", kind):
        arm, pose = rig.arm, rest_pose(rig)
        driven = arm.driven_deg(np.array(pose))
        nudges = 1e-4 * np.eye(len(driven))[1:]
        up, down = (
            arm.forward(np.array([Pose(*arm.pose_deg(d), 0) for d in driven + by]), 0.0)[:, -1, 2]
            for by in (nudges, -nudges)
        )
        assert arm.levers_mm(pose) == pytest.approx((up - down) / math.radians(2e-4), abs=1e-3)


@pytest.mark.parametrize("swing", [0.0, 0.3, 0.9])
@pytest.mark.parametrize("kind", JAWS)
def test_a_tool_undoes_its_own_conversions_at_any_swing(kind, swing):
    for rig in rigs_with("gripper", kind):
        tool = rig.gripper.with_swing(swing)
        grips_mm = np.linspace(0, tool.opening_mm)
        assert tool is rig.gripper or tool.swing == pytest.approx(swing)  # Not all can have one.
        assert tool.with_swing(rig.gripper.swing).figures == pytest.approx(rig.gripper.figures)
        assert tool.grip_mm(tool.servo_deg(grips_mm)) == pytest.approx(grips_mm)
        assert tool.setback_mm(tool.neutral_mm) == 0
        assert (tool.setback_mm(grips_mm).max() > 0) == (tool.swing > 0)


@pytest.mark.parametrize("kind", JAWS)
def test_a_tools_opening_is_put_on_a_spot_with_its_solids_either_side(kind):
    for rig in rigs_with("gripper", kind):
        tool, spot = rig.gripper, Spot(10.0, 300.0, 50.0)
        for grip_mm in rig.disks.diameters_mm:
            neutral, side_mm = tool.neutral_spot(spot, grip_mm), tool.side_mm(grip_mm)
            middle = complex(neutral.radius_mm - tool.setback_mm(grip_mm), side_mm)
            assert abs(middle) == pytest.approx(spot.radius_mm)
            assert neutral.angle_deg + np.angle(middle, deg=True) == pytest.approx(spot.angle_deg)
            gaps_mm = [abs(b.side_mm - side_mm) - b.width_mm / 2 for b in tool.solids(grip_mm)]
            assert min(gaps_mm) == pytest.approx(grip_mm / 2, abs=1)


@pytest.mark.parametrize("kind", SERVOS)
def test_a_servo_undoes_its_own_encoding_and_takes_another_centre(kind):
    servos = [s for name in shipped_rigs() for s in shipped(name).servos.values()]
    assert kind in map(type, servos)
    for servo in (servo for servo in servos if type(servo) is kind):
        line = servo.encoding
        assert line.angle_deg(line.command(12.5)) == pytest.approx(12.5)
        assert line.per_deg == pytest.approx(servo.direction * servo.scale * servo.gear_ratio)
        assert servo.encoded() == servo
        if not servo.turns:
            continue
        moved = servo.encoded(centre=line.least + 7.0, widened=-2).encoding
        assert moved == line._replace(
            centre=line.least + 7, least=line.least + 2, most=line.most - 2
        )


@pytest.mark.parametrize("shares", [(0, 0, 1), (1, 0, 0.3), (0.4, 0.9, 0.5), (0.5, 0, 0.5)])
@pytest.mark.parametrize("kind", TOOLS)
def test_a_tools_schedule_starts_and_ends_where_asked(kind, shares):
    for rig in rigs_with("gripper", kind):
        tool, servo = rig.gripper, rig.servos["gripper"]
        start_mm, via_mm, end_mm = (share * tool.opening_mm for share in shares)
        schedule = tool.schedule(servo, ToolState(start_mm), via_mm, ToolState(end_mm), 0.1)
        times_s, states, head_start_s = schedule
        grips_mm = np.array([state.gap_mm for state in states])
        assert (times_s[0], grips_mm[0], grips_mm[-1]) == (0, start_mm, end_mm)
        assert min([head_start_s, *np.diff(times_s)]) >= 0
        assert np.interp(0.1, times_s, grips_mm) >= start_mm
        assert grips_mm.max() >= via_mm or kind not in JAWS
        assert times_s[-1] >= tool.stroke_s(servo, start_mm, end_mm)


@pytest.mark.parametrize("table", [TWIN_TOOLS, TOOL_MODELS, WORKSHOP_TOOLS])
def test_every_layer_knows_every_tool(table):
    assert set(table) == set(TOOLS)


@pytest.mark.parametrize("table", [TWIN_STACKS, PUZZLE_MODELS, GUIDE_VISIONS, WORKSHOP_GUIDES])
def test_every_layer_knows_every_guide(table):
    assert set(table) == set(GUIDES) == set(Guide.__subclasses__())


def test_physics_knows_every_linkage():
    assert set(LINKAGE_MODELS) == set(LINKAGES)


@pytest.mark.parametrize(
    ("table", "key", "kinds"), [("LINKAGES", "arm", LINKAGES), ("TOOLS", "gripper", TOOLS)]
)
def test_the_drawing_knows_every_linkage_and_tool(table, key, kinds):
    rows = re.search(rf"const {table} = \{{(.*?)\}}", (SCRIPTS / "arm.js").read_text(), re.DOTALL)[
        1
    ]
    drawn = {row.split(":")[0].strip(' \n"') for row in rows.split(",")} - {""}
    assert drawn == {getattr(rigs_with(key, kind)[0], key).kind for kind in kinds}


def test_the_rig_file_chooses_the_guide():
    rigs = shipped("braccio"), shipped("crane"), pegless()
    assert [type(rig.guide) for rig in rigs] == [PegGuide, ConeGuide, FlatGuide]
    assert [rig.guide.play_mm for rig in rigs] == [6, 0, 0]
    assert [rig.guide.capture_mm for rig in rigs] == [6, rigs[1].disks.nest.capture_mm, 0]


@pytest.mark.parametrize("kind", LINKAGES)
def test_a_pose_has_its_linkages_own_joints_and_a_trace_always_four(kind):
    for rig in rigs_with("arm", kind):
        pose = rest_pose(rig).with_grip(rig.gripper.opening_mm / 2)
        assert len(pose.angles_deg) == len(rig.arm.pose_joints)
        assert len(rig.arm.traced_deg(pose)) == 4
        assert pose_from_servos(rig, servo_angles_deg(rig, pose)) == pytest.approx(pose)


def test_the_crane_has_two_joints_and_its_trace_shows_a_level_hand():
    arm = shipped("crane").arm
    assert arm.pose_joints == ("base", "lift")
    assert [link.name for link in arm.links] == ["boom", "hand"]
    assert arm.traced_deg(Pose(10.0, 30.0, 0.0)) == (10, 30, -30, 0)
