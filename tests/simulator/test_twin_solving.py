"""Whole solves in the twin. benchmarks/solves.py makes many more."""

import numpy as np
import pytest

from benchmarks.agreement import verdicts
from benchmarks.solves import failures, layouts
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import dry_run, plans, tower
from testbed.rigs import SHIPPED, four_pegs, pegless, shipped
from tests.simulator.helpers import first_moves, play

RIG = shipped("braccio")


@pytest.mark.parametrize("name", SHIPPED)
def test_every_layout_solves_its_tower_and_one_a_random_pair(name):
    assert failures(layouts()[name], pairs=1 if name == "mearm" else 0) == []


@pytest.mark.parametrize(("seed", "moves"), [(22, 2), (27, 11), (53, 2), (57, 3)])
def test_a_soft_quick_arm_does_not_overshoot_into_the_stack(seed, moves):
    """Without the allowance for the dip, arms 27 and 57 collide within these moves."""
    soft = with_uncalibrated_errors(RIG, seed)
    assert first_moves(soft, tower(RIG), moves, Twin(soft, tower(RIG))).fault is None


def test_the_twin_agrees_with_physics_on_a_harmless_and_on_a_hopeless_rig():
    found = [(bool(twin), bool(physics)) for twin, physics in verdicts([1, 99], disks=2)]
    assert found == [(False, False), (True, True)]


def test_without_pegs_the_disks_hardly_creep():
    twin = Twin(rig := pegless(), tower(rig))
    assert dry_run(rig, tower(rig), simulator=twin).fault is None
    assert np.hypot(*twin.world().disks[0][:2]) == pytest.approx(360, abs=3)


def test_the_hand_dips_to_the_disk_and_no_further():
    plan, _ = next(plans(motion := Choreographer(RIG), tower(RIG, 1)))
    twin = Twin(RIG, tower(RIG, 1))
    poses = [play(twin, RIG, [frame]).pose for frame in plan.reach.frames + plan.grip.frames]
    assert motion.overshoot_mm > 4
    assert forward(RIG, poses[-10:])[:, -1, 2].min() == pytest.approx(20 + 13, abs=1)


def test_four_pegs_move_eight_disks_in_33_moves():
    outcome = dry_run(rig := four_pegs(), tower(rig))
    assert (outcome.fault, outcome.moves) == (None, 33)
