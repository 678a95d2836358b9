"""The puzzle without the robot: arrangements, rules and shortest solutions."""

from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import IllegalMoveError, IllegalReason, Move, Rule
from hanoi_robot.planner.puzzle import default_goal, read_puzzle
from hanoi_robot.planner.solving import count_moves, solve

__all__ = [
    "Arrangement",
    "IllegalMoveError",
    "IllegalReason",
    "Move",
    "Rule",
    "count_moves",
    "default_goal",
    "read_puzzle",
    "solve",
]
