"""What the workshop must know of each kind of tool: the puzzle that suits it, and how to aim it."""

from collections.abc import Iterator
from typing import Protocol

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.workshop.tools import jaws, lifter


class ToolGuide(Protocol):
    """A module of this package."""

    def puzzles(self, rig: Rig, count: int) -> Iterator[Rig]:
        """Yield puzzles that the tool can take, the likeliest first. They are not yet placed."""

    def with_first_settings(self, rig: Rig) -> Rig:
        """Return the rig with cautious motion settings that suit its disks."""

    def improvements(self, rig: Rig) -> Iterator[tuple[str, Rig]]:
        """Yield changes to the tool that may make a design possible, in words, the least first."""

    def aim(self, rig: Rig, mark: Mark, depth_mm: float) -> str:
        """Say where a person is to put the tool for a mark."""

    def drawing(self, rig: Rig, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
        """Draw that in plain ASCII: rows of a view from above, and one from the side."""


GUIDES: dict[type[Tool], ToolGuide] = {
    TwoJaws: jaws,
    SwingingFinger: jaws,
    Magnet: lifter,
    SuctionCup: lifter,
}


def guide(rig: Rig) -> ToolGuide:
    return GUIDES[type(rig.gripper)]
