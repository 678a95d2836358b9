"""How a camera deals with each way of centring a disk: one file and one row for each `Guide`."""

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import ConeGuide, FlatGuide, PegGuide
from hanoi_robot.vision.guides.base import GuideVision
from hanoi_robot.vision.guides.cones import ConeVision
from hanoi_robot.vision.guides.flat import FlatVision
from hanoi_robot.vision.guides.pegs import PegVision

GUIDE_VISIONS = {PegGuide: PegVision(), ConeGuide: ConeVision(), FlatGuide: FlatVision()}


def guide_vision(rig: Rig) -> GuideVision:
    """Return the camera's rules for the rig's guide: what is marked, and how seating is checked."""
    return GUIDE_VISIONS[type(rig.guide)]
