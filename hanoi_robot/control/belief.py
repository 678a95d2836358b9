"""Where the disks and the arm are thought to be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement, Move, Rule
from hanoi_robot.planner.notation import peg_named
from hanoi_robot.rig import Rig


@dataclass(frozen=True)
class Belief:
    """What a new process may assume if this one dies now."""

    arrangement: Arrangement
    """After the last move that is known to have been made."""
    in_doubt: Move | None = None
    """A move that may have been begun or even finished."""
    known: bool = True
    """False after a mishap that may have put any disk anywhere."""
    parked: bool = True
    """Whether the arm lies in its rest pose."""
    goal: Arrangement | None = None
    rule: Rule = Rule.FREE
    powered: bool = False
    """Whether the servos may be on: from before energising until a confirmed power-off."""
    show_disks: int | None = None
    """How many disks a simulator's show has, while other commands lay out puzzles of their own."""

    @property
    def goal_fits(self) -> bool:
        """Whether there is a goal, and it has the same disks and pegs as the arrangement.

        A goal that does not fit is kept, in case the arrangement was mistyped.
        """
        now = self.arrangement
        return self.goal is not None and (self.goal.disks, self.goal.pegs) == (now.disks, now.pegs)

    @property
    def unfinished(self) -> bool:
        """Whether there is a goal for these disks that they have not reached."""
        return self.goal_fits and self.goal != self.arrangement

    @property
    def certain(self) -> bool:
        """Whether the place of every disk is known."""
        return self.known and self.in_doubt is None

    @property
    def doubt(self) -> str | None:
        """A sentence about which disks' places are not known, or None if all are."""
        if not self.known:
            return (
                "It is not known where the disks are, after a mishap, a lost journal or an edit to "
                "the rig file."
            )
        if move := self.in_doubt:
            return f"Disk {move.disk} was on its way from {move.source} to {move.target}."
        return None

    def contradiction(self, stacks: Mapping[str, Sequence[int]]) -> str | None:
        """Return a sentence about the first disk that `stacks` has elsewhere, or None.

        The disk in doubt may be anywhere.
        """
        seen = {disk: peg for peg, stack in stacks.items() for disk in stack}
        for disk, peg in enumerate(self.arrangement.places, start=1):
            if seen.get(disk) != peg and not (self.in_doubt and self.in_doubt.disk == disk):
                return f"Disk {disk} should be on {peg}, but is on {seen.get(disk, 'no peg')}."
        return None

    def with_disk_on(self, peg: str) -> Arrangement:
        """Return the arrangement with the disk in doubt on top of this peg, or raise InputError."""
        if self.in_doubt is None:
            raise InputError("No disk is in doubt. To correct the disks, give all with --start.")
        peg = peg_named(peg, self.arrangement.pegs)
        if peg == self.in_doubt.source:
            return self.arrangement
        return self.arrangement.after(self.in_doubt._replace(target=peg))


def misfit(arrangement: Arrangement, rig: Rig) -> str | None:
    """Return why this rig cannot hold an arrangement, or None if it can."""
    if arrangement.pegs != rig.pegs.names:
        has = ", ".join(rig.pegs.names)
        return f"The rig {rig.name} has the pegs {has}, not {', '.join(arrangement.pegs)}."
    if arrangement.disks > rig.disks.count:
        return (
            f"The rig {rig.name} has {rig.disks.count} disks, not {arrangement.disks}. Ask for "
            "fewer, or list more under diameters_mm in a rig file of your own."
        )
    return None
