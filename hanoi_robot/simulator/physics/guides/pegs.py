"""A puzzle with pegs, in MuJoCo."""

from xml.etree.ElementTree import Element

from hanoi_robot.rig.shapes import Station
from hanoi_robot.simulator.physics.puzzle_model import PuzzleModel
from hanoi_robot.simulator.world import DiskPlace


class PegPuzzleModel(PuzzleModel):
    """Each plinth has a peg, and each disk a hole."""

    def is_on_stack(self, peg: Station, disk: DiskPlace) -> bool:
        """Say whether the peg passes through the disk's hole."""
        return disk.off_axis_mm(peg) < self._rig.disks.hole_mm / 2 and disk.z_mm < peg.tip_mm

    def _add_guide(self, model: Element, world: Element, disks: dict[int, Element]) -> None:
        """Add a peg to each plinth, and a hole to each disk's body."""
        pegs = self._rig.pegs
        depths_mm = sorted({0.0, pegs.cone_mm, pegs.height_mm})
        profile = [(self._guide.radius_mm(depth), pegs.height_mm - depth) for depth in depths_mm]
        self._add_posts(model, world, "peg {}", profile)
        hole = [(self._rig.disks.hole_mm / 2, z_mm) for z_mm in (0.0, self._rig.disks.thickness_mm)]
        for number, body in disks.items():
            self._add_bore(model, body, number, hole)
