"""What the workshop designs, adjusts, prints and describes for each kind of `Tool`.

A new kind is a subclass of `WorkshopTool` in a file here, and a row in `WORKSHOP_TOOLS`.
"""

from typing import Any

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.workshop.tools.jaws import WorkshopJaws
from hanoi_robot.workshop.tools.lifter import WorkshopLifter
from hanoi_robot.workshop.tools.tool import WorkshopTool

WORKSHOP_TOOLS: dict[type[Tool], type[WorkshopTool[Any]]] = {
    TwoJaws: WorkshopJaws,
    SwingingFinger: WorkshopJaws,
    Magnet: WorkshopLifter,
    SuctionCup: WorkshopLifter,
}


def workshop_tool(rig: Rig) -> WorkshopTool[Any]:
    """Return the workshop's methods for this rig's tool."""
    return WORKSHOP_TOOLS[type(rig.gripper)](rig, rig.gripper)
