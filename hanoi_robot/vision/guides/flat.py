"""Plain disks on bare plinths, as a camera sees them."""

from hanoi_robot.vision.guides.base import GuideVision


class FlatVision(GuideVision):
    """The middle of each plinth is marked."""

    spots = (("middle", "where the centre of a stack stands"),)
    marking_advice = "Mark the middle of each plinth's top."
