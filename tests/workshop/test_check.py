import json
import math
import re
from itertools import permutations, product

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.backends.usual_speed import UsualSpeed
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.requests import Energise, Park
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.arm_errors import with_random_errors
from hanoi_robot.workshop.check import rehearsal
from hanoi_robot.workshop.check.move_survey import segments_around, survey_moves
from hanoi_robot.workshop.check.reliability import SolveRate, Trials, solve_rate
from testbed.rigs import SHIPPED, SMALL_HAND, edited, edited_text, shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware
from tests.workshop.design.small_searches import use_few_arms

TWO_DISKS = ("[32, 38, 44, 50, 56]", "[32, 56]")
TIGHT = (("hole_mm = 20", "hole_mm = 9"), ("cone_mm = 12", "cone_mm = 0"))
NARROW_PLINTHS = ("plinth_width_mm = 80", "plinth_width_mm = 60")


def in_a_line(apart_mm):
    return [
        (f"radius_mm = 360, angle_deg = {16 * side} ", f"x_mm = 360, y_mm = {apart_mm * side} ")
        for side in (-1, 0, 1)
    ]


@pytest.fixture
def check(cli, tmp_path, mocker):
    use_few_arms(mocker)

    def run(changes, *flags):
        (path := tmp_path / "rig.toml").write_text(edited_text(TWO_DISKS, *changes))
        return cli("check", "--rig", path, "--arms", 6, *flags)

    return run


def test_a_good_rig_passes_with_its_margins(check):
    result = check([], "--json")
    report = json.loads(result.out)
    assert (result.status, report["passed"], report["refusal"]) == (0, True, None)
    assert report["solves"] == {"clean": 6, "arms": 6}
    drawn_back_mm = 40 - math.sqrt(40**2 - 28**2)  # The claw, round the wider disk.
    assert report["clearance"]["mm"] == pytest.approx(55 - drawn_back_mm - 80 / 2, abs=0.1)
    assert report["clearance"]["part"] == "hand"
    assert report["joint_margin"]["joint"] == "elbow"
    assert report["reach_mm"][0] < 360 < report["reach_mm"][1]
    assert report["load"] == {"joint": "shoulder", "share_of_stall": pytest.approx(0.47, abs=0.02)}
    assert (report["advice"], report["contradictions"]) == (None, [])
    assert 1.4 < report["seconds_per_move"] < 2


def test_a_shop_bought_puzzle_is_told_the_truth(check):
    result = check([*TIGHT, *in_a_line(75), NARROW_PLINTHS])
    assert result.status == 1
    assert "Clean solves   0 of 6" in result.out
    assert "Sharpen the pegs (pegs.cone_mm = 12)" in result.out
    assert "cannot reliably solve" in result.out


def test_pegs_too_close_for_the_jaws_make_it_impossible(check):
    result = check([("[32, 56]", "[50, 56]"), *in_a_line(60), *SMALL_HAND, NARROW_PLINTHS])
    assert result.status == 1
    assert "its jaw would strike disk" in result.out
    assert "Move the pegs (pegs.at.A = {" in result.out


def test_an_uncalibrated_seeded_arm_fails(check):
    result = check([], "--arm-seed", 1)
    assert result.status == 1
    assert "This very arm" in result.out
    assert "cannot solve this puzzle until it is calibrated" in result.out
    assert re.search(r"hanoi-robot calibrate --rig \S+ --arm-seed 1\n", result.err)


def test_a_mismeasured_arm_is_spoken_of_once_it_is_calibrated(cli, tmp_path):
    text = edited_text(("[32, 36, 40, 44, 48]", "[32, 36]"), name="crane")
    (rig := tmp_path / "rig.toml").write_text(text)
    (true := tmp_path / "true.toml").write_text(text.replace("= -25 }", "= -28.5 }"))
    arm = ("--rig", rig, "--true-rig", true)
    assert cli("calibrate", "--auto", "--fast", *arm).status == 0
    result = cli("check", "--arms", 1, *arm)
    assert "This very arm  solves the tower cleanly" in result.out
    assert "can solve this puzzle, as it is calibrated now" in result.out
    assert result.err.endswith(f"hanoi-robot run --rig {rig} --true-rig {true}\n")


def test_an_arm_is_judged_at_the_speed_that_its_calibration_found(check, mocker):
    found = UsualSpeed(0.54, "rounds")
    mocker.patch("hanoi_robot.workshop.check.report.usual_speed", return_value=found)
    assert "a move, at 54% of full speed" in check([], "--arms", 1).out


def test_a_real_arm_is_not_rehearsed_without_a_person(check):
    result = check([], "--backend", "serial")
    assert (result.status, result.out) == (2, "")
    assert "--yes" in result.err


def test_the_survey_finds_the_least_clearance_of_all_moves_from_all_arrangements():
    rig = edited(("[32, 38, 44, 50, 56]", "[32, 44, 56]"), *in_a_line(68), *SMALL_HAND)
    motion, nearest = Choreographer(rig), []
    for places in product("ABC", repeat=3):
        stacks = {peg: [d for d in (3, 2, 1) if places[d - 1] == peg] for peg in "ABC"}
        arrangement = Arrangement.from_dict(stacks)
        for source, target in permutations("ABC", 2):
            try:
                move = arrangement.move(source, target)
            except InputError:
                continue
            nearest += [s.clearance.distance_mm for s in segments_around(motion, arrangement, move)]
    assert min(nearest) < 5  # So it is a neighbouring stack, and not the hole's 6 mm.
    assert survey_moves(motion).clearance.distance_mm == pytest.approx(min(nearest), abs=0.2)


def test_wider_tolerances_give_worse_odds():
    good, bad = edited(TWO_DISKS), edited(TWO_DISKS, ("zero_deg = 0.2", "zero_deg = 2"))
    assert solve_rate(Choreographer(bad), Trials(6)).clean < 3
    assert solve_rate(Choreographer(good), Trials(6)).clean == 6


def test_an_encoder_is_drawn_with_an_error_of_zero_but_none_of_scale():
    rig = shipped("so101")
    ours, drawn = (
        r.servos["elbow"].encoding for r in (rig, with_random_errors(rig, rig.tolerances, 1))
    )
    assert drawn.per_deg == ours.per_deg
    assert drawn.centre != ours.centre


def test_the_interval_is_wilsons():
    assert SolveRate(8, 10, None).interval == pytest.approx((0.490, 0.943), abs=0.001)


@pytest.fixture
def real_arm():
    twin = WatchedTwin(edited(TWO_DISKS), Arrangement.tower(2))
    with standing_in_for_hardware(twin):
        yield twin


def test_a_real_arm_rehearses_once_its_rig_has_passed(check, real_arm):
    result = check([], "--backend", "gpio", "--yes", "--arms", 1)
    assert (result.status, len(real_arm.starts), real_arm.world().stacks["A"]) == (0, 1, [2, 1])
    assert "The arm is parked." in result.err
    assert "hanoi-robot run" in result.err


def test_a_real_arm_stays_off_if_its_rig_fails(check, real_arm, mocker):
    mocker.patch("hanoi_robot.workshop.design.advice._improved_rig", lambda rig, *_: rig)
    result = check(TIGHT, "--backend", "gpio", "--yes", "--arms", 1)
    assert (result.status, real_arm.starts) == (1, [])
    assert "This arm cannot" in result.out


@pytest.mark.parametrize("name", sorted({*SHIPPED, "so101"}))
def test_the_rehearsal_hovers_over_each_peg_and_touches_nothing_even_uncalibrated(name):
    rig, options = shipped(name), {"clock": ManualClock(), "speed": rehearsal.SPEED}
    with assemble(choose_arm(rig, "sim", arm_seed=1), journal="never", **options) as machine:
        controller = machine.controller
        before = controller.call(Energise()).disks
        for job, peg in zip(rehearsal.plan_hovers(machine), stations(rig).values(), strict=True):
            pose = controller.call(job).frame.pose
            base, side_mm = math.radians(pose.base_deg), rig.gripper.side_mm(pose.grip_mm)
            x_mm, y_mm, z_mm = forward(rig, pose)[-1]
            meant = [x_mm - side_mm * math.sin(base), y_mm + side_mm * math.cos(base), z_mm]
            above_mm = rehearsal.hover_mm(machine) + rig.gripper.pad_height_mm / 2
            assert meant == pytest.approx([peg.x_mm, peg.y_mm, peg.tip_mm + above_mm])
        scene = controller.call(Park(release=True))
    assert (scene.fault, scene.disks) == (None, before)
