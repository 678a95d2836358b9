"""Whole solves: planner, motion and pulses as in a run, with every move checked in the world."""

import pytest

from hanoi_robot.errors import FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.simulator.physics import Physics
from testbed.dry_run import dry_run, tower
from testbed.rigs import SMALL_HAND, edited
from tests.simulator.helpers import first_moves


def solve(rig, disks, real=None):
    physics = Physics(real or rig, tower(rig, disks))
    return physics, dry_run(rig, tower(rig, disks), simulator=physics)


def assert_solves(rig, disks):
    physics, outcome = solve(rig, disks)
    physics.end()
    assert (outcome.fault, physics.sense()) == (None, None)
    assert physics.world().stacks == tower(rig, disks, peg=-1).to_dict()
    assert 0 < physics.max_penetration_mm < 2.5


def test_the_reference_rig_solves_its_whole_tower():
    rig = load_rig("braccio")
    assert_solves(rig, rig.disks.count)


@pytest.mark.parametrize("name", ["mearm", "eezybotarm", "crane"])
def test_every_other_linkage_solves_a_small_tower(name):
    assert_solves(load_rig(name), 2)


@pytest.mark.parametrize("name", ["mearm", "eezybotarm"])
def test_the_small_arms_move_their_lightest_and_heaviest_disks(name):
    rig = load_rig(name)
    largest, *others = range(rig.disks.count, 0, -1)
    full = tower(rig)
    largest_free = Arrangement.from_dict({"A": [largest], "B": others, "C": []})
    for start in (full, largest_free):
        physics = Physics(rig, start)
        assert first_moves(rig, start, 2, physics).fault is None
        assert 0 < physics.max_penetration_mm < 2.5


FIVE_PEGS = {n: Place(radius_mm=360, angle_deg=16 * i - 16) for i, n in enumerate("ABCDE")}


@pytest.mark.parametrize(
    ("pegs", "disks"),
    [
        pytest.param({"height_mm": 0}, {"hole_mm": 0}, id="no pegs"),
        pytest.param({"cone_mm": 0}, {}, id="flat tips"),
        pytest.param({}, {"hole_mm": 11}, id="tight holes"),
        pytest.param({"plinth_height_mm": 0}, {}, id="no plinths"),
        pytest.param({"at": FIVE_PEGS}, {}, id="five pegs"),
    ],
)
def test_other_puzzles_solve(pegs, disks):
    # Only a small hand clears a bare table.
    rig = edited(*SMALL_HAND) if "plinth_height_mm" in pegs else load_rig("braccio")
    rig = rig.but(motion=rig.motion.but(grip_height_mm=17))
    assert_solves(rig.but(pegs=rig.pegs.but(**pegs), disks=rig.disks.but(**disks)), 2)


def test_slippery_pads_cannot_carry_a_disk():
    rig = load_rig("braccio")
    _, outcome = solve(rig, 3, real=rig.but(gripper=rig.gripper.but(pad_friction=0.01)))
    assert outcome.fault.code in (FaultCode.MISSED_GRIP, FaultCode.DISK_DROPPED)
    assert outcome.moves <= 1  # Even these pads can just bear the lightest disk.
