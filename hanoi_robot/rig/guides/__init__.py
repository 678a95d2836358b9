"""What centres a disk on its stack, one file for each kind. All other code asks a `Guide`."""

from hanoi_robot.rig.guides.cones import ConeGuide
from hanoi_robot.rig.guides.flat import FlatGuide
from hanoi_robot.rig.guides.guide import Guide
from hanoi_robot.rig.guides.pegs import PegGuide
from hanoi_robot.rig.puzzle import Disks, Pegs

GUIDES = (PegGuide, ConeGuide, FlatGuide)


def guide_for(disks: Disks, pegs: Pegs) -> Guide:
    """Return the guide that a rig file's `[disks]` and `[pegs]` describe."""
    if pegs.height_mm:
        return PegGuide(disks, pegs)
    return ConeGuide(disks, pegs, disks.nest) if disks.nest else FlatGuide(disks, pegs)


__all__ = ["GUIDES", "ConeGuide", "FlatGuide", "Guide", "PegGuide", "guide_for"]
