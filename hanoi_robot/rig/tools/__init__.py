"""What takes hold of a disk, one file for each kind. All other code asks a `Tool`."""

from hanoi_robot.rig.tools.jaws import Jaws
from hanoi_robot.rig.tools.lifter import Lifter, Magnet, SuctionCup
from hanoi_robot.rig.tools.swinging_finger import SwingingFinger
from hanoi_robot.rig.tools.tool import Grasp, HandBox, Power, Schedule, Tool, ToolState
from hanoi_robot.rig.tools.two_jaws import TwoJaws

TOOLS = (TwoJaws, SwingingFinger, Magnet, SuctionCup)

__all__ = [
    "TOOLS",
    "Grasp",
    "HandBox",
    "Jaws",
    "Lifter",
    "Magnet",
    "Power",
    "Schedule",
    "SuctionCup",
    "SwingingFinger",
    "Tool",
    "ToolState",
    "TwoJaws",
]
