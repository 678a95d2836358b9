"""The Python API for scripts and notebooks: `open_robot` and the `Robot` that it returns."""

from hanoi_robot.scripting.factory import open_robot
from hanoi_robot.scripting.robot import Robot

__all__ = ["Robot", "open_robot"]
