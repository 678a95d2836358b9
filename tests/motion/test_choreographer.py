import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.commands import Travel, outward_bias_mm
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.kinematics import forward, joint_margins_deg, rest_spot
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.workshop.check.report import seconds_per_move
from testbed.dry_run import plans, random_arrangement, solve_frames, tower
from testbed.rigs import SHIPPED, edited, pegless, random_rig, shipped

RIG = shipped("braccio")


def poses_of(frames):
    return np.array([frame.pose for frame in frames])


def first_plan(rig, start=None, **options):
    return next(plans(Choreographer(rig, **options), start or tower(rig)))[0]


def worst_share_of_a_limit(rig, frames):
    poses = poses_of(frames[:1] + frames + frames[-1:])
    speeds = np.abs(np.diff(poses, axis=0)).max(axis=0) / FRAME_S
    accels = np.abs(np.diff(poses, 2, axis=0)).max(axis=0) / FRAME_S**2
    shares = [speeds[4] / rig.gripper.speed_mm_s]
    for index, name in enumerate(rig.arm.joint_names):
        joint = rig.joints[name]
        shares += [speeds[index] / joint.speed_deg_s, accels[index] / joint.accel_deg_s2]
    return max(shares)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([1.0, 1.0, 0.4]))
def test_no_frame_exceeds_a_limit_on_random_rigs_and_moves(seed, speed):
    rig, chance = random_rig(seed), random.Random(seed)
    start = random_arrangement(rig, chance)
    moves = [
        Move(start.stack(source)[-1], source, target)
        for source in start.pegs
        for target in start.pegs
        if start.stack(source) and start.stack(source)[-1] < min(start.stack(target), default=99)
    ]
    frames = solve_frames(Choreographer(rig, speed), start, start.after(chance.choice(moves)))
    assert worst_share_of_a_limit(rig, frames) <= 1.01
    assert joint_margins_deg(rig, poses_of(frames)).min() >= 0
    pulses = PulseMap(rig)
    widths = [pulses.point(frame).pulses_us for frame in frames]
    assert not any(map(pulses.objection, widths[1:], widths))


def test_a_move_reads_as_four_commands():
    plan = first_plan(RIG, tower(RIG, 1))
    assert [str(command) for command in plan.commands] == [
        "reach to peg A, 37 mm up, jaws 52 mm apart",
        "sink 4 mm to grip disk 1",
        "carry disk 1 to peg C, 94 mm up",
        "let disk 1 drop 61 mm",
    ]


def test_without_the_early_release_a_disk_is_set_down():
    quiet = RIG.but(motion=RIG.motion.but(let_go_below_tip_mm=None))
    assert first_plan(quiet, speed=0.05).commands.release.fall_mm == RIG.motion.set_down_mm
    assert first_plan(pegless()).commands.release.fall_mm == RIG.motion.set_down_mm


@pytest.mark.parametrize("name", SHIPPED)
def test_a_disk_keeps_to_the_axis_until_it_is_clear_of_the_tip(name):
    rig = shipped(name)
    pegs = list(stations(rig).values())
    clear_mm = pegs[0].tip_mm + rig.motion.lift_clearance_mm + rig.motion.grip_height_mm
    for plan, _ in plans(Choreographer(rig), tower(rig, 3)):
        poses = poses_of(plan.carry.frames)
        poses[:, 4] = rig.disks.diameter_mm(plan.commands.grip.disk)
        centres = forward(rig, poses)[:, -1]
        low = centres[centres[:, 2] < clear_mm - 1e-6]
        off_mm = np.min([np.hypot(low[:, 0] - p.x_mm, low[:, 1] - p.y_mm) for p in pegs], axis=0)
        assert len(low) > 5
        assert set(off_mm.round(6)) == {0.0, round(outward_bias_mm(rig), 6)}
        assert poses[:, 1:4].sum(axis=1) == pytest.approx(0, abs=1e-8)  # A stance is rounded.


def test_the_hand_lifts_only_for_what_is_on_the_way():
    rig = pegless()

    def swing_height_mm(start, target):
        motion, arrangement = Choreographer(rig), Arrangement.parse(start)
        path = motion.move(motion.rest, arrangement, Move(1, "A", target)).carry.route.timing.path
        return forward(rig, path.poses(np.zeros(1)))[0, -1, 2]  # Where the swing begins.

    over_the_plinths_mm = 20 + rig.motion.lift_clearance_mm + rig.motion.grip_height_mm
    assert swing_height_mm("A:1 C:5,4,3,2", "B") == pytest.approx(over_the_plinths_mm)
    assert swing_height_mm("A:1 B:5,4,3,2", "C") == pytest.approx(over_the_plinths_mm + 4 * 14)


def test_a_solve_runs_from_rest_to_rest_and_stands_still_at_resting_frames():
    frames = solve_frames(Choreographer(RIG), tower(RIG, 3))
    assert frames[-1].pose == pytest.approx(frames[0].pose)
    assert frames[-1].targets_deg == pytest.approx(frames[0].targets_deg)
    steps_deg = np.abs(np.diff(poses_of(frames)[:, :4], axis=0)).max(axis=1)
    resting = np.array([frame.at_rest for frame in frames])
    assert steps_deg[resting[1:] | resting[:-1]].max() <= 900 * FRAME_S**2 / 2 * 1.01


def test_the_jaws_are_set_during_travel_and_open_fully_before_leaving_a_large_disk():
    motion, start = Choreographer(RIG), Arrangement.parse("A:5 B:4,3,2,1")
    large = motion.move(motion.rest, start, Move(5, "A", "C"))
    small = motion.move(large.end, start.after(Move(5, "A", "C")), Move(1, "B", "A"))
    gaps_mm = poses_of(small.reach.frames)[:, 4]
    assert (gaps_mm[3], gaps_mm[-1]) == (70, 32 + 2 * RIG.motion.jaw_clearance_mm)
    assert not any(frame.at_rest for frame in small.reach.frames[:-1])


@pytest.mark.parametrize("speed", [1.0, 0.3])
@pytest.mark.parametrize("jaws_mm_s", [280.0, 30.0])
def test_a_disk_is_held_until_the_hand_has_arrived(speed, jaws_mm_s):
    rig = RIG.but(gripper=RIG.gripper.but(speed_mm_s=jaws_mm_s))
    poses = poses_of(first_plan(rig, speed=speed).carry.frames)
    wrists = forward(rig, poses)[:, -2]  # The pads themselves draw back as they open.
    loose = poses[:, 4] > rig.disks.diameter_mm(1)
    assert loose[-1]
    assert np.linalg.norm(wrists[loose] - wrists[-1], axis=1).max() < 1e-6


def test_an_empty_hand_leaves_the_axis_early_but_stays_well_clear_of_the_pegs():
    rig, tip_mm = RIG, stations(RIG)["A"].tip_mm
    for plan, _ in plans(Choreographer(rig), tower(rig, 3)):
        wrists = forward(rig, poses_of(plan.reach.frames))[:, -2]  # As high as the grip centre.
        off_axis = np.hypot(*(wrists[:, None, :2] - wrists[[0, -1], :2]).T).min(axis=0) > 0.01
        assert wrists[off_axis, 2].min() >= tip_mm + rig.gripper.pad_height_mm / 2
        assert plan.reach.clearance.distance_mm >= 5


@pytest.mark.parametrize("disk", [1, 5])
def test_the_jaws_meet_a_disk_only_when_the_hand_is_down(disk):
    start = Arrangement.parse("A:1 B:5,4,3,2" if disk == 1 else "A:5 B:4,3,2,1")
    motion = Choreographer(RIG)
    poses = poses_of(motion.move(motion.rest, start, Move(disk, "A", "C")).grip.frames)
    touching = poses[poses[:, 4] <= RIG.disks.diameter_mm(disk)]
    assert forward(RIG, touching)[:, -1, 2].max() < 20 + RIG.motion.grip_height_mm + 0.5


def test_five_disks_take_at_most_1_7_simulated_seconds_a_move():
    assert (RIG.arm.hand_width_mm, RIG.arm.hand_height_mm, RIG.gripper.finger_mm) == (77, 49, 40)
    assert seconds_per_move(Choreographer(RIG)) <= 1.7


def test_speed_slows_everything_evenly():
    stiff = RIG.but(servos={name: s.but(sag_deg_per_nm=1e-3) for name, s in RIG.servos.items()})
    full, quarter = first_plan(stiff), first_plan(stiff, speed=0.25)  # No overshoot to allow for.
    for part, roundings in (("reach", 1), ("grip", 1), ("carry", 2)):
        quick, slow = (len(getattr(plan, part).frames) for plan in (full, quarter))
        assert 4 * (quick - roundings) < slow <= 4 * quick


@pytest.mark.parametrize("speed", [0, -1, 1.01, float("nan")])
def test_a_speed_out_of_range_is_refused(speed):
    with pytest.raises(InputError, match="fraction of full speed"):
        Choreographer(RIG, speed)


def test_a_move_that_repeats_is_planned_once():
    motion = Choreographer(RIG)
    there_and_back = [(tower(RIG, 3), None), (tower(RIG, 3), None)]
    first, again = ([p for p, _ in plans(motion, *job)] for job in there_and_back)
    assert all(one is other for one, other in zip(first, again, strict=True))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("throat_mm = 55", "throat_mm = 25"), "its hand would strike"),
        (("angle_deg = 0 }", "angle_deg = -6.9 }"), "would strike"),
        (("angle_deg = -40", "angle_deg = -24"), "would strike"),
        (("min_us = 600", "min_us = 800"), "the gripper servo would need"),
    ],
)
def test_a_move_that_cannot_be_made_is_refused(change, said):
    rig = edited(change)
    with pytest.raises(InputError, match=said):
        solve_frames(Choreographer(rig), tower(rig))


def test_nothing_is_clamped():
    motion = Choreographer(RIG)
    with pytest.raises(InputError, match="cannot span"):
        motion.travel(motion.rest, tower(RIG), Travel("far", Spot(0, 500, 150), ToolState(50)))
    with pytest.raises(InputError, match=r"the base would go 10\.[0-2] degrees past"):
        motion.travel(
            motion.rest, tower(RIG), Travel("behind", Spot(-100, 360, 150), ToolState(50))
        )
    with pytest.raises(InputError, match="jaws open 0 to 70"):
        motion.travel(motion.rest, tower(RIG), Travel("wide", Spot(0, 360, 150), ToolState(71)))


def test_going_nowhere_and_only_setting_the_jaws_are_fine():
    motion = Choreographer(RIG)
    assert motion.park(motion.rest, tower(RIG)).end.pose == pytest.approx(motion.rest.pose)
    shut = motion.travel(
        motion.rest,
        tower(RIG),
        Travel("here", rest_spot(RIG), ToolState(0.0), None, RIG.rest.grip_mm),
    )
    assert worst_share_of_a_limit(RIG, list(shut.frames)) <= 1.01
    assert shut.frames[-1].pose == pytest.approx(motion.rest.pose.with_grip(0))
