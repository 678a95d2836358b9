"""What the workshop designs, adjusts, prints and describes for each kind of `Guide`.

A new kind is a subclass of `WorkshopGuide` in a file here, and a row in `WORKSHOP_GUIDES`.
"""

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import ConeGuide, FlatGuide, Guide, PegGuide
from hanoi_robot.workshop.guides.cones import WorkshopCones
from hanoi_robot.workshop.guides.guide import WorkshopGuide
from hanoi_robot.workshop.guides.kinds import PuzzleKind
from hanoi_robot.workshop.guides.pegs import WorkshopPegs

WORKSHOP_GUIDES: dict[type[Guide], type[WorkshopGuide]] = {
    PegGuide: WorkshopPegs,
    ConeGuide: WorkshopCones,
    FlatGuide: WorkshopGuide,
}
NEW_PUZZLES: dict[PuzzleKind, type[WorkshopPegs | WorkshopCones]] = {
    PuzzleKind.PEGS: WorkshopPegs,
    PuzzleKind.NESTING: WorkshopCones,
}
"""The class that makes each kind of new puzzle."""


def workshop_guide(rig: Rig) -> WorkshopGuide:
    """Return the workshop's methods for the way that this rig's disks are centred."""
    return WORKSHOP_GUIDES[type(rig.guide)](rig)
