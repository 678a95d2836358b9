import numpy as np
import pytest

from benchmarks.agreement import verdicts
from benchmarks.solves import failures, layouts
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.commands import Travel
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import forward, pose_at
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.mover import creep
from testbed.dry_run import dry_run, plans, solve_frames, tower
from testbed.rigs import four_pegs, frictionless, pegless, shipped

RIG = shipped("braccio")


def with_peg(rig, name, *, out_mm=0.0, left_mm=0.0, up_mm=0.0):
    x_mm, y_mm = rig.pegs.at[name].xy_mm
    moved = Place(x_mm=x_mm + out_mm, y_mm=y_mm + left_mm, z_mm=up_mm)
    return rig.but(pegs=rig.pegs.but(at=rig.pegs.at | {name: moved}))


def with_servo(rig, name, **changes):
    return rig.but(servos=rig.servos | {name: rig.servos[name].but(**changes)})


def fault_of(truth, believed=RIG, disks=None):
    start = tower(believed, 3)
    return dry_run(believed, start, simulator=Twin(truth, disks or start)).fault


def play(twin, frames, rig=RIG):
    pulses = PulseMap(rig)
    for frame in frames:
        twin.write(pulses.point(frame).pulses_us)
    return twin.world()


@pytest.mark.parametrize("name", layouts())
def test_every_layout_solves_its_tower_and_random_pairs(name):
    assert failures(layouts()[name], pairs=3) == []


def test_the_twin_agrees_with_physics_on_harmless_and_on_hopeless_rigs():
    found = [(bool(twin), bool(physics)) for twin, physics in verdicts([0, 1, 95, 99], disks=2)]
    assert found == [(False, False)] * 2 + [(True, True)] * 2


def test_without_pegs_the_disks_hardly_creep():
    twin = Twin(rig := pegless(), tower(rig))
    assert dry_run(rig, tower(rig), simulator=twin).fault is None
    assert np.hypot(*twin.world().disks[0][:2]) == pytest.approx(360, abs=3)


@pytest.mark.parametrize("seed", [22, 27, 53, 57])
def test_a_soft_quick_arm_does_not_overshoot_into_the_stack(seed):
    assert dry_run(unboxed(RIG, seed), tower(RIG)).fault is None


def test_the_hand_dips_to_the_disk_and_no_further():
    plan, _ = next(plans(motion := Choreographer(RIG), tower(RIG, 1)))
    twin = Twin(RIG, tower(RIG, 1))
    poses = [play(twin, [frame]).pose for frame in plan.reach.frames + plan.grip.frames]
    assert motion.overshoot_mm > 4
    assert forward(RIG, poses[-10:])[:, -1, 2].min() == pytest.approx(20 + 13, abs=1)


def test_four_pegs_move_eight_disks_in_33_moves():
    outcome = dry_run(rig := four_pegs(), tower(rig))
    assert (outcome.fault, outcome.moves) == (None, 33)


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
        play(twin := Twin(RIG, Arrangement.parse(truth)), frames)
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
        play(twin, stretch.frames + stretch.frames[-1:] * 10)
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
        play(twin, stretch.frames + stretch.frames[-1:] * 10, rig)
        stance = stretch.end
    assert (twin.sense() and twin.sense().message) == said


def settled_error_mm(believed, truth):
    motion, spot = Choreographer(believed, 0.1), Spot(8, 360, 150)
    frames = motion.travel(motion.rest, tower(RIG), Travel("there", spot, ToolState(50.0))).frames
    world = play(Twin(truth, tower(RIG)), frames + frames[-1:] * 30, believed)
    return forward(RIG, world.pose)[-1] - forward(RIG, frames[-1].pose)[-1]


def test_sag_and_play_are_real_and_are_corrected():
    rig = frictionless("braccio")
    assert np.abs(settled_error_mm(rig, rig)).max() < 0.6
    stiff = rig.but(servos={n: s.but(sag_deg_per_nm=1e-9) for n, s in rig.servos.items()})
    assert -25 < settled_error_mm(stiff, rig)[2] < -15
    loose = with_servo(rig, "base", play_deg=2.0)
    assert settled_error_mm(with_servo(rig, "base", play_deg=0.0), loose)[1] < -5
    assert np.abs(settled_error_mm(loose, loose)).max() < 0.6


def test_a_servo_lags_and_is_only_so_fast():
    rig = with_servo(frictionless("braccio"), "base", play_deg=0.0)
    motion = Choreographer(rig)
    base_us, *others = PulseMap(rig).point(motion.frame(motion.rest)).pulses_us

    def turned_deg(steps_us, rig=rig):
        twin, angles = Twin(rig, tower(rig)), []
        for step_us in steps_us:
            twin.write((base_us - step_us, *others))
            angles.append(rig.rest.angle_deg - twin.world().pose.base_deg)
        return np.array(angles)

    # Behind a steady ramp by its lag, less the half frame by which each pulse comes early.
    behind_deg = 300 / 10.31 - turned_deg(range(10, 301, 10))[-1]
    assert behind_deg == pytest.approx(10 / 10.31 * (0.035 - 0.01) / 0.02, abs=0.06)
    slow = with_servo(rig, "base", speed_deg_s=60.0)
    assert np.diff(turned_deg([400] * 20, slow)).max() == pytest.approx(60 * 0.02)
    assert 1.03 < turned_deg([41] * 30).max() / (41 / 10.31) < 1.3  # The arm's inertia.


def test_a_fault_stays_until_a_person_arranges_the_disks():
    twin = Twin(with_peg(RIG, "C", left_mm=15), tower(RIG))
    plan, _ = next(plans(Choreographer(RIG), tower(RIG)))
    assert play(twin, plan.reach.frames + plan.handling).held == 1
    assert twin.sense().code == FaultCode.COLLISION
    twin.arrange(tower(RIG, 2, peg=1))
    assert twin.sense() is None
    assert (twin.world().held, twin.world().stacks) == (None, {"A": [], "B": [2, 1], "C": []})


def test_an_unboxed_arm_is_seeded_and_spans_the_stated_errors():
    arms = [unboxed(RIG, seed) for seed in range(200)]
    assert arms[0] == unboxed(RIG, 0) != arms[1]
    nominal, servos = RIG.servos["elbow"], [arm.servos["elbow"] for arm in arms]
    spreads = {
        2.0: [abs(s.centre_us - nominal.centre_us) / nominal.us_per_deg for s in servos],
        0.03: [abs(s.us_per_deg / nominal.us_per_deg - 1) for s in servos],
        1.0: [s.play_deg for s in servos],
        0.25: [abs(s.sag_deg_per_nm / nominal.sag_deg_per_nm - 1) for s in servos],
    }
    for most, errors in spreads.items():
        assert 0.95 * most < max(errors) <= most
    assert 1.9 < max(np.hypot(a.pegs.at["B"].x_mm - 360, a.pegs.at["B"].y_mm) for a in arms) <= 2
