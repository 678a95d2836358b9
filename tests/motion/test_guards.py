"""Safety guards that no ordinary move reaches. Each test fails if its guard is taken out."""

import math

import numpy as np
import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.motion.choreographer import Choreographer
from hanoi_robot.motion.clearance import Clearance, Sweep
from hanoi_robot.motion.commands import Grip, Travel, overshoot_mm, pick_and_place
from hanoi_robot.motion.corners import Hurdle
from hanoi_robot.motion.frames import Stance
from hanoi_robot.motion.paths import route
from hanoi_robot.motion.sequence import forecast_s
from hanoi_robot.motion.timing import Limits
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.calibration.reach import overloads_nm, shortfalls, within_reach
from hanoi_robot.rig.kinematics import inverse, rest_spot, spot_of
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.tools import ToolState
from testbed.rigs import changed, edited, shipped

RIG = shipped("braccio")
ONE_DISK, A_TO_C = Arrangement.parse("A:1"), Move(1, "A", "C")


def with_servo(name, **changes):
    return RIG.but(servos=RIG.servos | {name: RIG.servos[name].but(**changes)})


def with_joint(name, **changes):
    return RIG.but(joints=RIG.joints | {name: RIG.joints[name].but(**changes)})


def first_move(rig):
    motion = Choreographer(rig)
    return motion.move(motion.rest, ONE_DISK, A_TO_C)


def standing(rig, **angles):
    motion = Choreographer(rig)
    return motion.frame(Stance(changed(motion.rig, motion.rest.pose, **angles)))


def nearest(spot, rig=RIG, disks=ONE_DISK, held=None):
    gap_mm = rig.grasp(held).holding_mm if held else rig.rest.grip_mm
    return Sweep(rig, inverse(rig, [spot, spot], gap_mm), held).least_clearance(disks)


def test_a_tilted_hand_does_not_travel():
    motion = Choreographer(RIG)
    tilted = changed(motion.rig, motion.rest.pose, wrist_deg=motion.rest.pose.angles_deg[-1] + 1)
    with pytest.raises(InputError, match="with its hand tilted"):
        motion.park(Stance(tilted), ONE_DISK)


def test_a_grip_that_would_sink_too_far_is_refused():
    with pytest.raises(InputError, match=r"cannot sink 14 mm.*would strike"):
        Choreographer(RIG)._grip(
            first_move(RIG).reach.end, ONE_DISK, Grip(1, ToolState(26), sink_mm=14)
        )


def test_the_jaws_cannot_close_past_shut():
    motion = Choreographer(RIG)
    with pytest.raises(InputError, match="jaws open 0 to 70"):
        motion.travel(motion.rest, ONE_DISK, Travel("there", Spot(0, 360, 150), ToolState(-1)))


def test_the_hand_waits_for_slow_jaws_before_it_lifts():
    prompt, slow = (first_move(with_servo("gripper", lag_s=s)).grip for s in (0.035, 0.235))
    assert slow.frames == prompt.frames + prompt.frames[-1:] * 10


def test_a_pose_half_a_degree_past_a_limit_is_refused():
    with pytest.raises(InputError, match=r"the base would go 0\.5 degrees past"):
        standing(with_joint("base", max_deg=30), base_deg=30.5)


@pytest.mark.parametrize(("end", "base_deg"), [({"max_us": 1574}, 10), ({"min_us": 1370}, -10)])
def test_a_command_past_either_end_is_refused(end, base_deg):
    with pytest.raises(InputError, match="the base"):
        standing(with_servo("base", **end), base_deg=base_deg)


@pytest.mark.parametrize(("end", "grip_mm"), [({"max_us": 1297}, -1), ({"min_us": 800}, 70)])
def test_a_grip_past_either_end_of_its_servo_is_refused(end, grip_mm):
    with pytest.raises(InputError, match="the gripper servo would need"):
        standing(with_servo("gripper", **end), grip_mm=grip_mm)


def test_a_route_out_of_range_is_refused_before_it_is_timed():
    with pytest.raises(InputError, match="past its limit"):
        route(Limits.of(RIG), Spot(0, 360, 150), Spot(100, 360, 150), (Hurdle(160),), "go")


def test_an_empty_hand_lifts_higher_if_the_low_way_has_too_little_room(mocker):
    motion, there = Choreographer(RIG), Travel("there", Spot(30, 360, 40), ToolState(70))

    def top_mm(room_mm):
        room = Clearance(room_mm, "jaw", "peg B")
        mocker.patch.object(Sweep, "least_clearance", return_value=room)
        frames = motion.travel(motion.rest, ONE_DISK, there).frames
        return max(spot_of(RIG, frame.pose).height_mm for frame in frames)

    assert top_mm(4.9) > top_mm(5.1) + 5


def test_speed_is_held_to_the_servos_and_to_what_a_pause_can_brake():
    assert Limits.of(with_servo("base", speed_deg_s=100)).speed_deg_s[0] == pytest.approx(85)
    assert Limits.of(with_joint("base", accel_deg_s2=200)).speed_deg_s[0] == pytest.approx(40)


@pytest.mark.parametrize(("below_tip_mm", "fall_mm"), [(1, 87 - 12 - 14), (200, 4)])
def test_a_disk_is_let_go_below_the_cone_and_above_its_stack(below_tip_mm, fall_mm):
    rig = RIG.but(motion=RIG.motion.but(let_go_below_tip_mm=below_tip_mm))
    assert pick_and_place(rig, ONE_DISK, A_TO_C, 0).release.fall_mm == fall_mm


def test_a_soft_arm_stops_at_most_half_a_disk_short():
    assert overshoot_mm(Limits.of(with_servo("shoulder", sag_deg_per_nm=500)), 1) == 7


def test_a_forecast_refuses_work_from_which_the_arm_cannot_park(mocker):
    motion = Choreographer(RIG)
    mocker.patch.object(motion, "park", side_effect=InputError("no way home"))
    with pytest.raises(InputError, match="no way home"):
        forecast_s(motion, ONE_DISK, [A_TO_C], 1)


def test_the_hand_may_touch_its_rest_block_only_as_it_lies_at_rest():
    rig = RIG.but(rest=RIG.rest.but(support_height_mm=30))
    rest = rest_spot(rig)
    assert nearest(rest, rig).distance_mm > 0
    for offset in ((0, 0, -3), (3, 0, -0.3)):
        struck = nearest(Spot(*np.add(rest, offset)), rig)
        assert (struck.distance_mm, struck.obstacle) == (pytest.approx(offset[2]), "the rest block")


def test_a_carried_disk_may_lie_on_a_stack_but_not_sink_into_it():
    disks = Arrangement.parse("A:1 B:2")
    assert nearest(Spot(0, 360, 47), disks=disks, held=1).distance_mm > 0
    sunk = nearest(Spot(0, 360, 45), disks=disks, held=1)
    assert sunk == (pytest.approx(-2), "disk 1", "disk 2 on B")


def test_a_carried_disk_is_checked_along_its_way():
    with pytest.raises(InputError, match="the disk would strike peg"):
        first_move(RIG.but(disks=RIG.disks.but(hole_mm=7)))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("set_down_mm", "grip_depth_mm = 15\nset_down_mm", "15 mm is behind the pads"),
        ("grip_mm = 50", "grip_mm = 71", "71 mm is more than the jaws open"),
        ("angle_deg = -40", "angle_deg = -95", "the resting place at -95.0 degrees is out of"),
        ("height_mm = 87", "height_mm = 300", "peg A at 360 mm is out of reach"),
    ],
)
def test_a_rig_that_cannot_work_is_refused(old, new, said):
    with pytest.raises(InputError, match=said):
        edited((old, new))


def with_pegs_at(radius_mm):
    places = {name: place.but(radius_mm=radius_mm) for name, place in RIG.pegs.at.items()}
    return RIG.but(pegs=RIG.pegs.but(at=places))


def test_a_disk_is_gripped_further_back_but_never_off_the_pads():
    rigs = [within_reach(with_pegs_at(radius_mm)) for radius_mm in range(320, 360, 4)]
    deeper = [rig for rig in rigs if rig.motion.grip_depth_mm]
    assert deeper
    assert all(rig.motion.grip_depth_mm <= 0.75 * 15 and not shortfalls(rig) for rig in deeper)
    assert shortfalls(rigs[0])


def test_a_resting_place_far_out_of_reach_is_reported_and_not_moved():
    rig = RIG.but(rest=RIG.rest.but(radius_mm=470))
    assert within_reach(rig) == rig
    assert math.inf in [each.degrees for each in shortfalls(rig)]


@pytest.mark.parametrize(
    ("rig", "of_travel"),
    [
        (with_joint("base", max_deg=6), False),
        (with_joint("base", min_deg=-30), False),
        (with_servo("base", max_us=1472 + 62), True),
        (with_servo("base", min_us=1472 - 309), True),
    ],
)
def test_a_base_ten_degrees_short_at_either_end_is_named(rig, of_travel):
    friction_deg = 0.052 * 3.82 if of_travel else 0.0  # The servo is asked that much further.
    assert shortfalls(rig) == [("base", pytest.approx(10 + friction_deg, abs=0.1), of_travel)]


def test_a_joint_that_cannot_hold_the_arm_is_named():
    assert overloads_nm(RIG) == {}
    assert list(overloads_nm(with_servo("shoulder", stall_nm=0.1))) == ["shoulder"]
