"""Calibrating a claw on nesting disks, where there is no peg to aim at or to pinch."""

import pytest

from benchmarks.calibration import calibrated
from benchmarks.nesting import worst_stray_mm
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.calibration.models import model_for
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedOperator
from hanoi_robot.workshop.check.cues import plan_cues, play_cues
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.tools import workshop_tool
from testbed.rigs import nesting, shipped

DRAGGING_SEED = 11000
STIFF_SEED = 103
"""This Braccio's shoulder has 1.4 times the friction that its rig file states."""


def friction_deg_per_nm(rig):
    shoulder = rig.servos["shoulder"]
    return shoulder.friction_share * shoulder.sag_deg_per_nm


def test_a_stiff_braccio_has_its_friction_measured_and_then_nests_every_disk_in_physics():
    rig = nesting()
    true_rig = with_uncalibrated_errors(rig, STIFF_SEED)
    believed = calibrated(rig, true_rig, STIFF_SEED)
    assert friction_deg_per_nm(believed) == pytest.approx(friction_deg_per_nm(true_rig), rel=0.2)
    fault, stray_mm = worst_stray_mm(believed, true_rig, moves=8)
    assert fault is None
    assert stray_mm < 1


def test_with_the_least_lift_a_disk_that_was_just_put_down_is_taken_off_its_cone_again():
    rig = nesting()
    least_mm = workshop_guide(rig).least_lift_mm
    motion = rig.motion.but(lift_clearance_mm=least_mm, grip_height_mm=10, jaw_clearance_mm=7)
    places = {
        peg: Place(radius_mm=360, angle_deg=angle_deg)
        for peg, angle_deg in zip("ABC", (-9.5, 0, 9.5), strict=True)
    }
    rig = rig.but(motion=motion, pegs=rig.pegs.but(at=places), rest=rig.rest.but(angle_deg=-24))
    true_rig = with_uncalibrated_errors(rig, DRAGGING_SEED)
    believed = calibrated(rig, true_rig, DRAGGING_SEED)
    start = Arrangement.parse("A:5,4,3,2 C:1")
    cues = plan_cues(Choreographer(believed), start, [Move(1, "C", "A"), Move(1, "A", "B")])
    assert play_cues(believed, cues, Physics(true_rig, start)).fault is None


def test_an_so101_is_taught_by_hand_on_the_cones(mocker):
    ask = mocker.spy(SimulatedOperator, "ask")
    rig = nesting("so101", disks=3)
    true_rig = with_uncalibrated_errors(rig, 101)
    fault, stray_mm = worst_stray_mm(calibrated(rig, true_rig, 101), true_rig, moves=3)
    assert fault is None
    assert stray_mm < 1
    texts = " ".join(call.args[1].text for call in ask.call_args_list)
    assert "rest them lightly on the middle of the top cone" in texts
    assert "fingers on the peg" not in texts


def test_narrow_jaws_do_not_strike_a_stack_as_they_come_up_to_a_mark():
    rig = nesting("eezybotarm")
    rig = rig.but(motion=rig.motion.but(jaw_clearance_mm=4))
    assert calibrated(rig, with_uncalibrated_errors(rig, 101), 101)  # A touch raises an error.


def test_the_owner_is_told_to_aim_at_the_cone_s_top_which_is_where_the_mark_is():
    words = workshop_tool(nesting()).aim(Mark(peg="A", at="disk", side=1), depth_mm=0.0)
    assert "until the cone on A is midway" in words
    assert "level with the flat top of the cone on the disk" in words


def test_a_magnet_is_never_asked_to_come_up_to_a_disk():
    crane = shipped("crane")
    assert not any(mark.wide for mark in model_for(crane).marks(crane))
