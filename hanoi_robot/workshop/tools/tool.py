"""The workshop's interface to a tool."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.workshop.guides.kinds import PuzzleKind

ToolT = TypeVar("ToolT")


class Strip(NamedTuple):
    """A flat, rectangular part that is glued to the tool."""

    name: str
    copies: int
    size_mm: tuple[float, float, float]
    """Its length, height and thickness."""
    purpose: str
    assembly_step: str


@dataclass(frozen=True)
class WorkshopTool(ABC, Generic[ToolT]):
    """The workshop's methods for one rig's tool."""

    rig: Rig
    tool: ToolT
    """The rig's `gripper`."""
    seen_from: ClassVar[tuple[Literal["above", "side", "front"], ...]] = ("above", "side")
    """From where a person looks, to line the tool up with a calibration mark."""
    puzzle_kinds: ClassVar[tuple[PuzzleKind, ...]]
    """The kinds of new puzzle that the tool can take. The first is its default."""

    @abstractmethod
    def new_puzzles(self, count: int, kind: PuzzleKind) -> Iterable[Rig]:
        """Yield the rig with each new puzzle of `count` disks that the tool can take.

        `kind` is one of `puzzle_kinds`. The most promising puzzle comes first. None is placed yet,
        or has its motion settings.
        """

    def adapted_to_disks(self) -> Rig | None:
        """Return the rig with any printed parts that the tool needs for the rig's own disks.

        Return None if the tool cannot take the disks even with those.
        """
        return self.rig

    @abstractmethod
    def with_first_grip(self) -> Rig:
        """Return the rig with the cautious grip and lift settings that a search starts from."""

    @abstractmethod
    def upgrades(self) -> Iterable[tuple[str, Rig]]:
        """Yield (description, changed rig) for better tools that may make a design possible.

        The smallest change comes first.
        """

    def parts(self) -> Iterable[Strip]:
        """Yield the parts that must be made for the tool."""
        return ()

    @abstractmethod
    def aim(self, mark: Mark, depth_mm: float) -> str:
        """Return the words that tell a person where to put the tool for a calibration mark.

        The mark is to be `depth_mm` behind the grip centre.
        """

    @abstractmethod
    def drawing(self, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
        """Return an ASCII sketch of the tool on a mark, as rows of (top view, side view)."""
