"""A magnet and a cup, on the crane and on a parallel arm, in both simulators."""

import pytest

from benchmarks.calibration import calibrated
from benchmarks.nesting import worst_stray_mm
from hanoi_robot.errors import FaultCode, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.kinematics import spot_of
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.check.report import seconds_per_move
from testbed.dry_run import dry_run, solve_frames, tower
from testbed.rigs import edited, edited_text, shipped, suction

CRANE = shipped("crane")
both = pytest.mark.parametrize("kind", [Twin, Physics])


def fault_of(believed, true_rig, kind, disks=2):
    start = tower(believed, disks)
    return dry_run(believed, start, simulator=kind(true_rig, start)).fault


def with_tool(rig, **changes):
    return rig.but(gripper=rig.gripper.but(**changes))


def with_peg(name, **changes):
    places = CRANE.pegs.at | {name: CRANE.pegs.at[name].but(**changes)}
    return CRANE.but(pegs=CRANE.pegs.but(at=places))


def test_the_crane_solves_five_disks_within_a_second_and_a_half_a_move():
    assert fault_of(CRANE, CRANE, Twin, 5) is None
    assert seconds_per_move(Choreographer(CRANE)) <= 1.5


def test_on_a_calibrated_crane_the_cones_keep_every_disk_within_a_millimetre_of_its_axis():
    true_rig = unboxed(CRANE, 1)
    fault, stray_mm = worst_stray_mm(calibrated(CRANE, true_rig, 1), true_rig, 15)
    assert (fault, stray_mm < 1) == (None, True)


def test_without_cones_the_same_crane_lets_them_creep():
    flat = CRANE.but(disks=CRANE.disks.but(nest=None))
    off = flat.but(pegs=unboxed(CRANE, 1).pegs)
    assert worst_stray_mm(flat, off, 3)[1] > 1


@both
@pytest.mark.parametrize("lift", ["drum", "lever"])
def test_a_drum_or_a_lever_lifts_too(kind, lift):
    rig = edited(('"rack"  ', f'"{lift}"'), ("_mm = 30 ", "_mm = 50 "), name="crane")
    assert fault_of(rig, rig, kind) is None


@both
def test_a_cup_on_a_parallel_arm_solves_but_lets_nothing_go_without_its_valve(kind):
    rig = suction()
    assert fault_of(rig, rig, kind) is None
    never_opens = {"valve": rig.servos["valve"].but(on_us=2700, off_us=1900)}
    fault = fault_of(rig, rig.but(servos=rig.servos | never_opens), kind)
    assert fault.code is FaultCode.DISK_MISPLACED


@both
@pytest.mark.parametrize("high_mm", [-2.5, 2.5])
def test_the_tools_give_forgives_a_wrong_height(kind, high_mm):
    wrong = CRANE.but(arm=CRANE.arm.but(height_mm=CRANE.arm.height_mm + high_mm))
    resting = wrong.but(rest=wrong.rest.but(support_height_mm=40 + high_mm))
    assert fault_of(CRANE, resting, kind) is None


@both
@pytest.mark.parametrize(
    ("true_rig", "code"),
    [
        (with_tool(CRANE, hold_n=0.03), FaultCode.MISSED_GRIP),
        (with_tool(CRANE, length_mm=19), FaultCode.MISSED_GRIP),
        (with_peg("A", radius_mm=141), FaultCode.MISSED_GRIP),
        (with_tool(CRANE, residual_percent=10), FaultCode.DISK_MISPLACED),
        (with_tool(CRANE, hold_n=500, residual_percent=0), FaultCode.TWO_DISKS),
        (with_tool(CRANE, length_mm=37), FaultCode.COLLISION),
    ],
    ids=["too heavy", "too high", "off centre", "stays on", "two disks", "too low"],
)
def test_the_hold_can_fail(kind, true_rig, code):
    assert fault_of(CRANE, true_rig, kind).code is code


@both
def test_a_disk_that_misses_the_cone_does_not_nest(kind):
    assert fault_of(CRANE, with_peg("B", angle_deg=3.5), kind)


def test_the_outputs_switch_only_while_the_arm_stands_still_and_are_off_at_rest():
    frames = solve_frames(Choreographer(rig := suction()), tower(rig, 2))
    states = [frame.targets_deg[-2:] for frame in frames]
    assert set(states) == {(0, 0), (1, 0), (0, 1)}
    assert states[0] == states[-1] == (0, 0)
    assert all(frames[n].at_rest for n in range(1, len(frames)) if states[n][0] != states[n - 1][0])


def test_until_a_camera_has_looked_the_tool_stays_above_any_stack_that_could_be_there():
    start, motion = Arrangement.parse("A:5 B:4,3,2,1"), Choreographer(CRANE, stack_unconfirmed=True)
    waiting = motion.move(motion.rest, start, Move(5, "A", "C")).reach.end.pose
    assert spot_of(CRANE, waiting).height_mm - 25 >= 12 + 5 * 8 + 4


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("height_mm = 0 ", "diameter_mm = 5\nheight_mm = 60 "), "where a peg would be"),
        (("hold_n = 4 ", "hold_n = 0.1 "), "a lift takes"),
        (("washer_mm = 16", "washer_mm = 0"), "Give each a washer"),
        (("base_mm = 28", "base_mm = 33"), "must fit within the smallest disk"),
        (("support_height_mm = 40", "support_height_mm = 10"), "hangs 19 mm below the palm"),
        (("angle_deg = -55", "angle_deg = -55\ngrip_mm = 1"), "rests switched off"),
        (("radius_mm = 130, angle_deg = 0", "radius_mm = 135, angle_deg = 0"), "reaches 130"),
        (("hand_mm = 50", "hand_mm = 150"), "more than the whole arm"),
        (('kind = "magnet"', 'kind = "suction"'), "servos.valve is missing"),
    ],
)
def test_a_rig_that_cannot_work_is_refused_with_the_cause(change, words):
    with pytest.raises(InputError, match=words):
        parse_rig(edited_text(change, name="crane"), "rig")


def test_jaws_need_their_own_settings_and_a_servo():
    with pytest.raises(InputError, match=r"motion\.squeeze_mm is missing"):
        edited(("squeeze_mm = 6", ""))
    with pytest.raises(InputError, match="needs a servo, not a switch"):
        edited(("[servos.gripper]", '[servos.gripper]\nkind = "switch"\n[servos.x]\nheld = true'))
