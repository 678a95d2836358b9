"""A magnet or a suction cup in the workshop."""

from collections.abc import Iterator

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.tools import Lifter
from hanoi_robot.workshop.guides.cones import WorkshopCones
from hanoi_robot.workshop.guides.kinds import PuzzleKind
from hanoi_robot.workshop.tools.tool import WorkshopTool


class WorkshopLifter(WorkshopTool[Lifter]):
    """Designs for, and describes, a tool that takes a disk by its top."""

    seen_from = ("front", "side")  # From above, the tool hides the disk's middle.

    puzzle_kinds = (PuzzleKind.NESTING,)  # It takes a disk by its middle, where a peg would be.

    def new_puzzles(self, count: int, kind: PuzzleKind) -> Iterator[Rig]:
        """Yield the rig with each new puzzle of `count` nesting disks that the tool can lift."""
        puzzles = WorkshopCones(self.rig).puzzles_for_lifter(count, self.tool)
        return (rig for rig in puzzles if not any(self.tool.misfits(rig.guide, None)))

    def with_first_grip(self) -> Rig:
        """Return the rig with a low lift, and with the settings that only jaws use cleared."""
        motion = self.rig.motion.but(
            grip_height_mm=0.0,
            jaw_clearance_mm=0.0,
            squeeze_mm=0.0,
            lift_clearance_mm=6.0,
            set_down_mm=2.0,
        )
        return self.rig.but(motion=motion)

    def upgrades(self) -> Iterator[tuple[str, Rig]]:
        """Yield (description, changed rig) for tools that hold harder or slide up further."""
        for factor, more_give_mm in ((2, 2), (4, 4), (10, 10)):
            stronger = self.tool.but(hold_n=self.tool.hold_n * factor)
            yield f"a tool that holds {stronger.hold_n:g} N", self.rig.but(gripper=stronger)
            softer = self.tool.but(give_mm=self.tool.give_mm + more_give_mm)
            if softer.give_mm < softer.length_mm:
                yield f"a tool that slides up {softer.give_mm:g} mm", self.rig.but(gripper=softer)

    def aim(self, mark: Mark, depth_mm: float) -> str:
        """Return the words that tell a person where to put a magnet or cup, to calibrate it."""
        has_disk = self.rig.pegs.names.index(mark.peg) < self.rig.disks.count
        disk = f"the disk on {mark.peg}" if has_disk else f"a disk that you put on {mark.peg}"
        return (
            f"Centre the tool over {disk}. Then lower it until it just touches, but is not pushed "
            "up."
        )

    def drawing(self, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
        """Return an ASCII sketch of the tool on a disk, as rows of (top view, side view)."""
        return [
            ("| |", "-------+"),
            (".-| |-.", "      [ ] tool"),
            ("(  (#)  )", "     _/-\\_"),
            ("'-----'", "   [=======] disk"),
        ]
