"""Disks on pegs, as a camera sees them."""

from hanoi_robot.vision.guides.base import GuideVision
from hanoi_robot.vision.puzzle_view import PuzzleView


class PegVision(GuideVision):
    """Both ends of each peg are marked. A disk that fails to come down hangs on the peg's tip."""

    spots = (("base", "the centre of its foot, where it meets the plinth"), ("tip", "its very top"))
    marking_advice = "A base is where the peg meets its plinth's top, and a tip is its very top."
    marked_thing = "peg"

    def hover_height_mm(self, view: PuzzleView, peg: str, top_mm: float) -> float:
        """Return how far above its place a disk is when it is caught halfway over the peg's tip."""
        return max(view.pegs[peg].tip_mm + view.rig.disks.thickness_mm / 2 - top_mm, 0.0)
