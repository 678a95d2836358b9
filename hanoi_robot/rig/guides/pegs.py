"""The classic puzzle: each disk has a hole, and slides down a peg."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from hanoi_robot.rig.guides.guide import Guide
from hanoi_robot.rig.puzzle import MotionSettings
from hanoi_robot.rig.shapes import Column, Role, Station


class PegGuide(Guide):
    """Pegs, which may end in a cone that leads the hole on."""

    release_wait_lags = 0.7  # The peg steadies the disk, so it is let go at the bottom of the dip.
    hover_landmark = "tip"
    unused_keys: ClassVar = {}

    @property
    def play_mm(self) -> float:
        """The gap between a peg and the hole of a disk that is centred on it."""
        return (self.disks.hole_mm - self.pegs.diameter_mm) / 2

    @property
    def scatter_mm(self) -> float:
        """How far off the axis a stacked disk may lie: the play of its hole on the peg."""
        return self.play_mm

    @property
    def landmarks(self) -> tuple[Literal["tip", "disk"], ...]:
        """What calibration lines the hand up with: the peg's tip if it is tall, then a disk."""
        return ("tip", "disk") if self.pegs.height_mm >= 2 * self.disks.thickness_mm else ("disk",)

    def misfits_by_hand(self) -> Iterator[str]:
        """Yield no objection to calibrating by hand, since the fingers can close on a peg."""
        yield from ()

    def radius_mm(self, below_tip_mm: float) -> float:
        """Return the peg's radius at some depth below its tip, which may be on the cone."""
        if below_tip_mm >= self.pegs.cone_mm or not self.pegs.cone_mm:
            return self.pegs.diameter_mm / 2
        return self.pegs.diameter_mm / 2 * (below_tip_mm / self.pegs.cone_mm)

    def solids(self, station: Station) -> list[Column]:
        """Return the peg that stands on a plinth, with any taper at its tip."""
        peg = Column(
            f"peg {station.name}",
            Role.PEG,
            station.x_mm,
            station.y_mm,
            station.floor_mm,
            station.tip_mm,
            self.pegs.diameter_mm,
            taper_mm=self.pegs.cone_mm,
        )
        return [peg]

    def release_height_mm(
        self, station: Station, lands_mm: float, motion: MotionSettings, dip_mm: float
    ) -> float:
        """Return the underside's height at a release: just over the stack, or higher up the peg.

        The descent ends `dip_mm` higher still, since the hand dips by that much as it brakes.
        """
        height_mm = lands_mm + motion.set_down_mm
        if motion.let_go_below_tip_mm is not None:
            # A disk that is let go on the cone can tip and jam, so its hole must be past it.
            depth_mm = max(motion.let_go_below_tip_mm, self.pegs.cone_mm + self.disks.thickness_mm)
            height_mm = max(height_mm, station.tip_mm - depth_mm)
        return height_mm + dip_mm

    def misfits(self) -> Iterator[str]:
        """Yield a sentence if a peg is too short for the full stack, or too thick for a hole."""
        stack_mm = self.disks.count * self.disks.thickness_mm
        if self.pegs.height_mm < stack_mm:
            yield (
                f"pegs.height_mm: a stack of {self.disks.count} disks, {stack_mm:g} mm, is taller "
                f"than its peg of {self.pegs.height_mm:g} mm. Use taller pegs, or fewer or thinner "
                "disks."
            )
        if self.play_mm <= 0:
            yield (
                f"disks.hole_mm: a hole of {self.disks.hole_mm:g} mm does not go over a peg of "
                f"{self.pegs.diameter_mm:g} mm. Widen the hole or thin the peg."
            )
