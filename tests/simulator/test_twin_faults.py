"""The mishaps that the twin finds, from the servos' commands alone."""

import pytest

from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.creep import creep
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import pose_at
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import dry_run, plans, solve_frames, tower
from testbed.rigs import pegless, shipped
from tests.simulator.helpers import play, with_peg

RIG = shipped("braccio")


def fault_of(truth, believed=RIG):
    start = tower(believed, 3)
    return dry_run(believed, start, simulator=Twin(truth, start)).fault


@pytest.mark.parametrize(
    ("truth", "code", "said"),
    [
        (with_peg(RIG, "C", left_mm=15), FaultCode.COLLISION, "struck peg C"),
        (with_peg(RIG, "C", out_mm=15), FaultCode.COLLISION, "struck peg C"),
        (with_peg(RIG, "A", left_mm=15), FaultCode.COLLISION, "came down on disk 1"),
        (with_peg(RIG, "B", up_mm=40), FaultCode.COLLISION, "peg B"),
        (with_peg(RIG, "A", up_mm=-12), FaultCode.MISSED_GRIP, "closed on nothing at A"),
        (with_peg(RIG, "A", up_mm=-6), FaultCode.MISSED_GRIP, "only the edge of disk 1"),
        (with_peg(RIG, "A", up_mm=12), FaultCode.TWO_DISKS, "disk 2 on A, with disk 1 on it"),
        (with_peg(RIG, "C", out_mm=60), FaultCode.DISK_DROPPED, "Disk 1 fell"),
        (RIG.but(gripper=RIG.gripper.but(pad_friction=0.005)), FaultCode.MISSED_GRIP, "slipped"),
    ],
)
def test_the_twin_works_out_what_went_wrong_from_pulses_alone(truth, code, said):
    fault = fault_of(truth)
    assert fault.code == code
    assert said in fault.message


def test_disks_that_are_not_where_they_are_believed_to_be():
    frames = solve_frames(
        Choreographer(RIG), Arrangement.parse("A:2 B:1"), Arrangement.parse("B:1 C:2")
    )
    for truth, code in (("B:2,1", FaultCode.MISSED_GRIP), ("A:2 C:1", FaultCode.LARGER_ON_SMALLER)):
        twin = Twin(RIG, Arrangement.parse(truth))
        play(twin, RIG, frames)
        assert twin.sense().code == code


def test_a_cone_forgives_a_small_error():
    assert fault_of(with_peg(RIG, "C", left_mm=4)) is None


def test_without_pegs_a_disk_set_down_off_its_place_is_dropped():
    rig = pegless()
    assert fault_of(with_peg(rig, "C", left_mm=30, up_mm=-3), rig).code == FaultCode.DISK_DROPPED


@pytest.mark.parametrize(
    ("spots", "said"),
    [
        ([Spot(-40, 360, 100), Spot(40, 360, 100)], "jaw struck peg A"),
        ([Spot(-40, 375, 30), Spot(-20, 375, 30)], "plinth A"),
        ([Spot(-40, 360, 60), Spot(-70, 360, 60), Spot(-70, 360, 5)], "the table"),
    ],
)
def test_an_empty_hand_cannot_pass_through_things(spots, said):
    motion, twin = Choreographer(RIG), Twin(RIG, tower(RIG, 1, peg=2))
    stance = motion.rest
    for spot in spots:
        stretch = creep(RIG, stance, pose_at(RIG, spot, 50.0))
        play(twin, RIG, stretch.frames + stretch.frames[-1:] * 10)
        stance = stretch.end
    assert twin.sense().code == FaultCode.COLLISION
    assert said in twin.sense().message


@pytest.mark.parametrize(("finger_mm", "said"), [(0.0, None), (40.0, "The hand struck plinth B.")])
def test_the_palm_stays_put_while_a_claw_draws_back(finger_mm, said):
    """With open pads round a peg, the palm is 55 mm from it, or 34. The plinth reaches 40."""
    rig = RIG.but(gripper=RIG.gripper.but(finger_mm=finger_mm))
    twin, stance = Twin(rig, tower(rig, 1)), Choreographer(rig).rest
    for spot in (Spot(-40, 360, 150), Spot(0, 360, 150), Spot(0, 360, 33)):
        stretch = creep(rig, stance, pose_at(rig, spot, 70.0))
        play(twin, rig, stretch.frames + stretch.frames[-1:] * 10)
        stance = stretch.end
    assert (twin.sense() and twin.sense().message) == said


def test_a_fault_stays_until_a_person_arranges_the_disks():
    twin = Twin(with_peg(RIG, "C", left_mm=15), tower(RIG))
    plan, _ = next(plans(Choreographer(RIG), tower(RIG)))
    assert play(twin, RIG, plan.reach.frames + plan.handling).held == 1
    assert twin.sense().code == FaultCode.COLLISION
    twin.arrange(tower(RIG, 2, peg=1))
    assert twin.sense() is None
    assert (twin.world().held, twin.world().stacks) == (None, {"A": [], "B": [2, 1], "C": []})


def test_a_fumble_does_not_replace_the_first_fault():
    twin = Twin(with_peg(RIG, "C", left_mm=15), tower(RIG))
    plan, _ = next(plans(Choreographer(RIG), tower(RIG)))
    play(twin, RIG, plan.reach.frames + plan.handling)
    twin.fumble()
    assert (twin.world().held, twin.sense().code) == (None, FaultCode.COLLISION)


def test_disks_that_are_stacked_into_a_still_hand_are_struck():
    rig = RIG.but(gripper=RIG.gripper.but(finger_mm=0.0))
    twin = Twin(rig, tower(rig, 1))
    stance = Choreographer(rig).rest
    # The right jaw ends beside peg B, where only a disk would be.
    for spot in (Spot(-40, 360, 150), Spot(6, 360, 150), Spot(6, 360, 50)):
        stretch = creep(rig, stance, pose_at(rig, spot, 20.0))
        play(twin, rig, stretch.frames)
        stance = stretch.end
    play(twin, rig, stretch.frames[-1:] * 200)
    assert twin.sense() is None
    twin.arrange(tower(rig, peg=1))
    play(twin, rig, stretch.frames[-1:])
    assert "struck disk" in twin.sense().message
