"""Jaws in the workshop."""

import math
from collections.abc import Iterator

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.tools.jaws import PRINTED_PAD_MM, Jaws
from hanoi_robot.workshop.guides import NEW_PUZZLES, workshop_guide
from hanoi_robot.workshop.guides.kinds import PuzzleKind
from hanoi_robot.workshop.tools.tool import Strip, WorkshopTool

WIDEST_DISK_MM = 60.0
LEAST_SIDE_GAP_MM = 2.5
"""What the open jaws must leave on each side of a bought puzzle's widest disk."""


class WorkshopJaws(WorkshopTool[Jaws]):
    """Designs for, and describes, a tool that pinches a disk's rim."""

    puzzle_kinds = (PuzzleKind.PEGS, PuzzleKind.NESTING)  # Pegs are the puzzle that people know.

    def new_puzzles(self, count: int, kind: PuzzleKind) -> Iterator[Rig]:
        """Yield a puzzle for each of several gaps between the open jaws and the widest disk.

        The palm stays 6 mm clear of a held disk, and 7 mm clear of its plinth.
        """
        guide = NEW_PUZZLES[kind](self.rig)
        for side_gap_mm in (7.0, 9.0, 5.0, 14.0, 20.0):
            disk_mm = math.floor(min(self.tool.opening_mm - 2 * side_gap_mm, WIDEST_DISK_MM))
            while disk_mm > 0 and self._palm_to_disk_centre_mm(disk_mm) < disk_mm / 2 + 6:
                disk_mm -= 1
            plinth_mm = 2 * (self._palm_to_disk_centre_mm(disk_mm) - 7)
            yield from guide.puzzles_for_jaws(count, disk_mm, side_gap_mm, plinth_mm)

    def _palm_to_disk_centre_mm(self, diameter_mm: float) -> float:
        """Return how far the palm is from the middle of a held disk of this diameter."""
        return self.tool.throat_mm - float(self.tool.setback_mm(diameter_mm))

    def adapted_to_disks(self) -> Rig | None:
        """Return the rig, with printed pads if its disks are thin, or None if one is too wide."""
        jaws = self.tool
        if self.rig.disks.thickness_mm < jaws.pad_height_mm and not jaws.printed_pads:
            jaws = jaws.but(
                printed_pads=True,
                opening_mm=round(jaws.opening_mm - 2 * PRINTED_PAD_MM, 1),
                pad_thickness_mm=round(jaws.pad_thickness_mm + PRINTED_PAD_MM, 1),
            )
        if self.rig.disks.diameters_mm[-1] + 2 * LEAST_SIDE_GAP_MM > jaws.opening_mm:
            return None
        return self.rig.but(gripper=jaws)

    def with_first_grip(self) -> Rig:
        """Return the rig set to grip each disk halfway up, with generous clearances."""
        rig = self.rig
        motion = rig.motion.but(
            grip_height_mm=self.tool.below_mm + rig.disks.thickness_mm / 2,
            grip_depth_mm=0.0,
            lift_clearance_mm=12.0,
            jaw_clearance_mm=float(math.ceil(max(rig.guide.play_mm + 4, 8))),
            squeeze_mm=float(min(6, rig.disks.diameters_mm[0] // 3)),
            set_down_mm=min(4.0, rig.disks.thickness_mm // 3),
            pace=1.0,
        )
        rest = rig.rest if rig.rest.tilt_deg else rig.rest.but(grip_mm=self.tool.opening_mm // 2)
        return rig.but(motion=motion, rest=rest)

    def upgrades(self) -> Iterator[tuple[str, Rig]]:
        """Yield (description, changed rig) for claws that open wider or have longer fingers."""
        for by_mm in (5, 10, 20, 30, 45):
            wider = self.tool.but(opening_mm=self.tool.opening_mm + by_mm).with_swing(
                self.tool.swing
            )
            yield f"a claw that opens {wider.opening_mm:g} mm", self.rig.but(gripper=wider)
            longer = self.tool.but(throat_mm=self.tool.throat_mm + by_mm)
            if longer.throat_mm < self.rig.arm.hand_mm:
                yield f"{by_mm} mm more between the pads and the palm", self.rig.but(gripper=longer)

    def parts(self) -> Iterator[Strip]:
        """Yield the pad for each jaw, if the rig has printed pads. It is half as high as a disk."""
        if self.tool.printed_pads:
            height_mm = min(self.rig.disks.thickness_mm / 2, self.tool.pad_height_mm)
            yield Strip(
                "pad",
                copies=2,
                size_mm=(self.tool.pad_length_mm, height_mm, PRINTED_PAD_MM),
                purpose="for the lower edge of each jaw",
                assembly_step="Glue a pad on the gripping face of each jaw, flush with the face's "
                "lower edge.",
            )

    def aim(self, mark: Mark, depth_mm: float) -> str:
        """Return the words that tell a person where to put the jaws for a calibration mark."""
        guide = workshop_guide(self.rig)
        if mark.at == "tip":
            edge = "the peg's tip"
        elif self.rig.pegs.names.index(mark.peg) < self.rig.disks.count:
            edge = guide.top_name.format(disk="the disk")
        else:
            edge = guide.top_name.format(disk="a disk that you hold on the plinth")
        along_the_pads = (
            "halfway along them",
            "a quarter of the way from their back ends",
            "level with their back ends",
        )[self._pad_quarters(depth_mm)]
        return (
            "Seen from above, move the jaws until "
            f"{guide.axis_name.format(peg=mark.peg)} is midway between the pads "
            f"and {along_the_pads}. Then, seen from the side, bring the pads' lower edge level "
            f"with {edge}."
        )

    def drawing(self, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
        """Return an ASCII sketch of the jaws on a mark, as rows of (top view, side view)."""
        guide = workshop_guide(self.rig)
        axis, shaft = guide.axis_symbols
        axis_row = 2 - self._pad_quarters(depth_mm)  # Of the five rows that draw the pads.
        indent = " " * (6 + axis_row)
        pads = "------##### pads"
        if mark.at == "tip":
            side = ["", pads, f"{indent}^", *[f"{indent}|"] * 3]
        else:
            axis = f"( {axis} )"
            disk = [indent[4:] + row for row in guide.top_sketch]
            side = [indent + shaft, indent + shaft, pads, *disk, "", ""][:6]
        gap = 11 if mark.wide or mark.at == "disk" else 7
        between_pads = (axis if row == axis_row else "" for row in range(5))
        above = [f"|{'':{gap}}|", *(f"#{text:^{gap}}#" for text in between_pads)]
        return list(zip(above, side, strict=True))

    def _pad_quarters(self, depth_mm: float) -> int:
        """Convert a depth behind the pads' middle to whole quarters of a pad's length."""
        return round(2 * depth_mm / self.tool.ahead_mm)
