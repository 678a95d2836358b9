import numpy as np
import pytest

from benchmarks.travel import peg_bound_s, toppra_s, tower_plans, travels
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.timing import Limits, Path, quickest
from hanoi_robot.rig import Pose
from testbed.rigs import SHIPPED, shipped


@pytest.mark.parametrize(
    ("turn_deg", "textbook_s"), [(16, 2 * (16 / 900) ** 0.5), (90, 90 / 180 + 180 / 900)]
)
def test_one_joint_takes_the_textbook_time(turn_deg, textbook_s):
    upright, turn = np.array(Pose(0, 90, 0, 0, 0)), np.array(Pose(turn_deg, 0, 0, 0, 0))
    path = Path(np.linspace(0, 1, 25), lambda u: upright + u[:, None] * turn)
    timing = quickest(path, Limits.of(shipped("braccio")))
    assert timing.duration_s == pytest.approx(textbook_s, rel=0.005)
    halfway = timing.poses(np.array([timing.duration_s / 2]))
    assert halfway[0, 0] == pytest.approx(turn_deg / 2)


@pytest.mark.parametrize("name", SHIPPED)
def test_travel_is_within_8_percent_of_the_peg_bound(name):
    motion = Choreographer(shipped(name))
    for route in travels(tower_plans(motion)):
        assert 0.995 <= route.timing.duration_s / peg_bound_s(motion, route) <= 1.08


@pytest.mark.parametrize("name", SHIPPED)
def test_timing_is_within_2_percent_of_toppra(name):
    pytest.importorskip("toppra", reason="toppra has wheels for x86-64 Linux only")
    motion = Choreographer(shipped(name))
    for route in travels(tower_plans(motion))[:4]:
        assert route.timing.duration_s == pytest.approx(toppra_s(motion, route), rel=0.02)
