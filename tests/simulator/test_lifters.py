"""A magnet and a cup, on the crane and on a parallel arm, in both simulators."""

import pytest

from benchmarks.nesting import worst_stray_mm
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.workshop.check.report import seconds_per_move
from testbed.dry_run import dry_run, tower
from testbed.rigs import edited, shipped, suction
from tests.simulator.helpers import both, first_moves

CRANE = shipped("crane")


def fault_of(believed, true_rig, kind, moves=1):
    """Return any fault in the first moves of two disks. The first is from A to B."""
    start = tower(believed, 2)
    return first_moves(believed, start, moves, kind(true_rig, start)).fault


def with_tool(rig, **changes):
    return rig.but(gripper=rig.gripper.but(**changes))


def with_peg(name, **changes):
    places = CRANE.pegs.at | {name: CRANE.pegs.at[name].but(**changes)}
    return CRANE.but(pegs=CRANE.pegs.but(at=places))


def test_the_crane_solves_five_disks_within_a_second_and_a_half_a_move():
    motion = Choreographer(CRANE)
    assert dry_run(CRANE, tower(CRANE, 5), motion=motion).fault is None
    assert seconds_per_move(motion) <= 1.5


def test_on_plinths_that_are_a_little_off_the_cones_keep_every_disk_within_a_millimetre():
    off = CRANE.but(pegs=with_uncalibrated_errors(CRANE, 1).pegs)
    fault, stray_mm = worst_stray_mm(CRANE, off, 3)
    assert fault is None
    assert stray_mm < 1


def test_without_cones_the_same_crane_lets_them_creep():
    flat = CRANE.but(disks=CRANE.disks.but(nest=None))
    off = flat.but(pegs=with_uncalibrated_errors(CRANE, 1).pegs)
    assert worst_stray_mm(flat, off, 3)[1] > 1


@both
@pytest.mark.parametrize("lift", ["drum", "lever"])
def test_a_drum_or_a_lever_lifts_too(kind, lift):
    rig = edited(('"rack"  ', f'"{lift}"'), ("_mm = 30 ", "_mm = 50 "), name="crane")
    assert fault_of(rig, rig, kind) is None


@both
def test_a_crane_may_have_its_hand_straight_on_the_mast(kind):
    rig = CRANE.but(arm=CRANE.arm.but(hand_mm=CRANE.arm.radius_mm, palm_from_mm=80.0))
    assert fault_of(rig, rig, kind) is None


@both
def test_a_cup_on_a_parallel_arm_solves_but_lets_nothing_go_without_its_valve(kind):
    rig = suction()
    assert fault_of(rig, rig, kind, moves=2) is None
    never_opens = {"valve": rig.servos["valve"].but(on_us=2700, off_us=1900)}
    fault = fault_of(rig, rig.but(servos=rig.servos | never_opens), kind)
    assert fault.code is FaultCode.DISK_MISPLACED


@both
@pytest.mark.parametrize("high_mm", [-2.5, 2.5])
def test_the_tools_give_forgives_a_wrong_height(kind, high_mm):
    wrong = CRANE.but(arm=CRANE.arm.but(height_mm=CRANE.arm.height_mm + high_mm))
    resting = wrong.but(rest=wrong.rest.but(support_height_mm=40 + high_mm))
    assert fault_of(CRANE, resting, kind, moves=2) is None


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
