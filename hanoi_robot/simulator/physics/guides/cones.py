"""A puzzle with nesting disks, in MuJoCo."""

from xml.etree.ElementTree import Element

from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.simulator.physics.puzzle_model import PuzzleModel, add_post


class ConePuzzleModel(PuzzleModel):
    """Each plinth and each disk has a cone on top, and each disk a hollow below."""

    def _add_guide(self, model: Element, world: Element, disks: dict[int, Element]) -> None:
        """Add a cone to each plinth, and a hollow and a cone to each disk's body."""
        nest = self._guide.nest
        cone = [(nest.base_mm / 2, 0.0), (nest.top_mm / 2, nest.height_mm)]
        self._add_posts(model, world, "plinth {}'s cone", cone)
        hollow = [(radius_mm + NEST_PLAY_MM, z_mm) for radius_mm, z_mm in cone]
        for number, body in disks.items():
            self._add_bore(model, body, number, hollow)
            add_post(body, (0, 0, self._rig.disks.thickness_mm))
