"""Arches that cut their corners between nesting stacks."""

import math
import random

import numpy as np
import pytest

from benchmarks.move_profile import mean_profile_s
from benchmarks.travel import toppra_s, tower_plans, travels
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.corners import Hurdle, Sprint, quickest_leap
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.guides import ConeGuide
from hanoi_robot.rig.kinematics import held_disk_mm
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import plans, tower
from testbed.rigs import nesting, shipped

SWING = Sprint(1.0, top_speed=10.0, accel=100.0)
UPRIGHT = (500.0, 2500.0)


@pytest.mark.parametrize(("length", "textbook_s"), [(16, 2 * (16 / 900) ** 0.5), (90, 0.5 + 0.2)])
def test_a_sprint_takes_the_textbook_time_and_can_be_undone(length, textbook_s):
    sprint = Sprint(length, top_speed=180, accel=900)
    times_s = np.linspace(0, textbook_s, 15)
    assert sprint.duration_s == pytest.approx(textbook_s)
    assert sprint.distance(times_s)[[0, 7, 14]] == pytest.approx([0, length / 2, length])
    assert sprint.time_s(sprint.distance(times_s)) == pytest.approx(times_s, abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_a_leap_clears_every_hurdle_and_is_no_slower_than_a_level_one(seed):
    chance = random.Random(seed)
    start_mm = chance.uniform(0, 50)
    end_mm = chance.uniform(0, 50)
    hurdles = (
        Hurdle(start_mm + 5, to_share=0.0),
        Hurdle(end_mm + 5, from_share=1.0),
        Hurdle(chance.uniform(0, 90), *sorted((chance.random(), chance.random()))),
    )
    leap = quickest_leap(start_mm, end_mm, hurdles, SWING, UPRIGHT)
    for hurdle in hurdles:
        times_s = leap.leaves_s + SWING.time_s(np.linspace(hurdle.from_share, hurdle.to_share))
        assert leap.height_mm(times_s).min() > hurdle.height_mm - 1e-6
    assert leap.height_mm(np.array([0, leap.duration_s])) == pytest.approx([start_mm, end_mm])
    level = quickest_leap(start_mm, end_mm, (Hurdle(max(hurdles).height_mm),), SWING, UPRIGHT)
    assert leap.duration_s < level.duration_s + 1e-3


@pytest.mark.parametrize("make_rig", [nesting, lambda: shipped("crane")], ids=["claw", "magnet"])
def test_a_carried_disk_keeps_the_lift_clearance_over_every_cone_but_its_own(
    make_rig,
):
    rig = make_rig()
    nest = rig.disks.nest
    gaps_mm = []
    for plan, after in plans(Choreographer(rig), tower(rig, 4)):
        disk = plan.commands.carry.disk
        poses = np.array([frame.pose for frame in plan.carry.frames])
        poses[:, -1] = rig.grasp(disk).holding_mm
        for x_mm, y_mm, underside_mm in held_disk_mm(rig, poses, disk):
            for name, peg in stations(rig).items():
                below = [other for other in after.stack(name) if other != disk]
                off_mm = math.hypot(x_mm - peg.x_mm, y_mm - peg.y_mm)
                near_mm = (rig.disks.diameter_mm(disk) + rig.disks.diameters_mm[-1]) / 2
                if nest.capture_mm + 0.1 < off_mm < near_mm:
                    top_mm = peg.floor_mm + len(below) * rig.disks.thickness_mm + nest.height_mm
                    gaps_mm.append(underside_mm - top_mm)
    assert rig.motion.lift_clearance_mm - 0.1 < min(gaps_mm) < rig.motion.lift_clearance_mm + 2


def test_cut_corners_save_an_eighth_of_the_travel_and_come_near_the_bound(mocker):
    rig = nesting(disks=3)
    cut = mean_profile_s(rig)
    mocker.patch.object(ConeGuide, "cuts_corners", False)
    assert cut["Travel alone"] < 0.875 * mean_profile_s(rig)["Travel alone"]
    assert cut["The swing bound"] < cut["The peg bound on that travel"] < cut["Travel alone"]
    assert cut["Travel alone"] < 1.08 * cut["The peg bound on that travel"]


def test_a_cut_arch_is_timed_as_toppra_times_it():
    pytest.importorskip("toppra", reason="toppra has wheels for x86-64 Linux only")
    motion = Choreographer(shipped("crane"))
    for route in travels(tower_plans(motion))[:3]:
        assert route.timing.duration_s == pytest.approx(toppra_s(motion, route), rel=0.03)


@pytest.mark.parametrize(("unconfirmed", "strikes"), [(True, False), (False, True)])
def test_a_reach_before_the_camera_has_looked_clears_a_stack_that_a_person_built(
    unconfirmed, strikes
):
    rig = nesting()
    motion = Choreographer(rig, stack_unconfirmed=unconfirmed)
    at_c = motion.move(motion.rest, Arrangement.parse("A:3,2,1"), Move(1, "A", "C")).end
    reach = motion.move(at_c, Arrangement.parse("A:5,4,3 B:2 C:1"), Move(2, "B", "A")).reach

    twin = Twin(rig, Arrangement.parse("B:5,4,3,2 C:1"))
    twin.place_arm(at_c.pose)
    pulses = PulseMap(rig)
    for frame in reach.frames + reach.frames[-1:] * 5:
        twin.write(pulses.point(frame).pulses_us)
    assert bool(twin.sense()) == strikes
