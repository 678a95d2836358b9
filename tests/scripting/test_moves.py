"""A robot checks moves before it makes them, and keeps to one numbering of the pegs."""

import pytest

from hanoi_robot import Arrangement, IllegalMoveError, InputError, Move, solve
from tests.scripting.arm import real_arm

pytestmark = pytest.mark.filterwarnings("ignore:This arm is not calibrated")
SOLUTION = list(solve(Arrangement.tower(2)))


def test_a_robot_keeps_to_the_numbering_of_its_first_moves(twin):
    robot = real_arm()
    with pytest.raises(IllegalMoveError):
        robot.move(3, 1)  # A refused move settles nothing.
    assert [robot.move(0, 1), robot.move(0, 2), robot.move(1, 2)] == SOLUTION
    with pytest.raises(InputError, match="for this robot, peg A is 0"):
        robot.move(3, 1)


def test_first_peg_settles_numbers_that_could_mean_either(twin):
    assert real_arm(first_peg=1).move(1, 2) == Move(1, "A", "B")


def test_nothing_moves_if_the_last_move_is_wrong(twin):
    robot = real_arm()
    with pytest.raises(IllegalMoveError, match="Move 3 of 3") as refusal:
        robot.perform([("A", "B"), ("A", "C"), ("C", "B")])
    assert (refusal.value.reason, robot.history) == ("larger_on_smaller", [])
    assert set(twin.written) <= set(twin.starts)
