"""The interface of every way to centre a disk: pegs, nesting cones, or nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from hanoi_robot.rig.puzzle import Disks, MotionSettings, Pegs
from hanoi_robot.rig.shapes import Column, Station


class TopFace(NamedTuple):
    """What a magnet or a suction cup meets on top of a disk."""

    diameter_mm: float
    steel_mm: float
    """The diameter of what a magnet attracts."""
    airtight: bool


@dataclass(eq=False)
class Guide(ABC):
    """How the disks of one puzzle are centred. The defaults are for a puzzle without pegs."""

    release_wait_lags: ClassVar[float] = 2.0
    """How long the arm waits before it lets go, in lags of its lifting servo.

    Nothing steadies the disk, so the hand must first rise from its dip. Found in the simulators.
    """
    cuts_corners: ClassVar[bool] = False
    """Whether the hand may leave a stack, and come to one, lower than the tallest on its way."""
    hover_landmark: ClassVar[str] = "full stack"
    """The highest thing at a peg's place, as a message names it."""
    unused_keys: ClassVar[dict[str, tuple[str, ...]]] = {
        "pegs": ("diameter_mm", "cone_mm", "capped_mm"),
        "motion": ("let_go_below_tip_mm",),
    }
    """The keys of the rig file that have no effect, by table."""

    disks: Disks
    pegs: Pegs

    @property
    def play_mm(self) -> float:
        """How far off a peg's axis its hole lets a disk lie. Without a peg it is 0."""
        return 0.0

    @property
    def capture_mm(self) -> float:
        """How far off the axis a disk may come down, and still be centred."""
        return self.play_mm

    @property
    @abstractmethod
    def scatter_mm(self) -> float:
        """How far off the axis a disk that is properly stacked may be found."""

    @property
    def landmarks(self) -> tuple[Literal["tip", "disk"], ...]:
        """What calibration can line the hand up with at a stack, from the top down."""
        return ("disk",)

    def solids(self, station: Station) -> list[Column]:
        """Return the peg or the cone that stands on a plinth, if it has one."""
        return []

    def disk_solids(self) -> list[Column]:
        """Return what stands on each disk, placed from the middle of that disk's underside."""
        return []

    @property
    def washer_mm(self) -> float:
        """The diameter of the steel washer that shows in a disk's top, or 0."""
        return 0.0

    def release_height_mm(
        self, station: Station, lands_mm: float, motion: MotionSettings, dip_mm: float
    ) -> float:
        """Return the height of a disk's underside at which its descent ends.

        The disk will lie at `lands_mm`. The hand dips `dip_mm` below the end of a descent.
        """
        return lands_mm + motion.set_down_mm

    def top_face(self, disk: int) -> TopFace:
        """Return what a tool that comes from above finds. A plain disk may be all steel."""
        diameter_mm = self.disks.diameter_mm(disk)
        return TopFace(diameter_mm, steel_mm=diameter_mm, airtight=True)

    def misfits(self) -> Iterator[str]:
        """Yield a sentence for each reason why the disks do not fit this guide. Here, none."""
        yield from ()

    def misfits_from_above(self, tool_kind: str) -> Iterator[str]:
        """Yield a sentence if a peg or a hole is where a magnet or a cup would take a disk."""
        if self.pegs.height_mm or self.disks.hole_mm:
            yield (
                f"pegs.height_mm: a {tool_kind} tool takes a disk by its middle, where a peg would "
                "be. Set pegs.height_mm and disks.hole_mm to 0."
            )

    def misfits_by_hand(self) -> Iterator[str]:
        """Yield a sentence if the guide has nothing on which to calibrate a limp arm by hand."""
        yield (
            "Teaching by hand needs pegs to close the fingers on, or cones to rest them on. Fit "
            "either, and give their size in [pegs] or [disks.nest] of the rig file."
        )

    def warnings_from_above(self) -> Iterator[str]:
        """Yield a warning if nothing centres the disks that a magnet or a cup sets down."""
        yield "disks.nest is missing, so nothing centres the disks, and they creep away."
