"""The most drift that is corrected, and how clear of things an arm stays within that."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.effects import Give, turned
from hanoi_robot.motion.clearance import obstacles
from hanoi_robot.motion.free_clearance import SUPPORTS, gaps_mm, point_clouds
from hanoi_robot.motion.prisms import FAR_MM, Prism
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.solids import stations

ROOM_MM = 5.0
"""What is left clear at the bound, for the errors of calibration and for overshoot."""
POINTS_ACROSS_A_TOWER = 3
"""The arm is tested at points that are this close, so that no tower fits between two."""


class Bound(NamedTuple):
    """The greatest drift of any one joint since calibration, either way."""

    zero_deg: float = 5.0
    sag_percent: float = 70.0

    def times(self, share: float) -> "Bound":
        """Return a share of this bound."""
        return Bound(share * self.zero_deg, share * self.sag_percent)

    def used_by(self, drift: Drift) -> float:
        """Return the greatest share of the bound that any joint has used. Over 1 is beyond it."""
        zeros = (abs(zero_deg) / self.zero_deg for zero_deg in drift.zeros_deg.values())
        sags = (abs(percent) / self.sag_percent for percent in drift.sags_percent.values())
        return max([0.0, *zeros, *sags])

    def extremes(self, rig: Rig, poses: Floats) -> Floats:
        """Return where each pose may really be at this bound: shape (extremes, poses, fields).

        Every loaded joint is taken to either end. The base is also taken midway, since a tower
        can stand between its two ends.
        """
        give = Give.of(rig, poses, directions=1.0)
        most_give_deg = np.abs(give.weight_deg) + give.friction_deg
        most_deg = self.zero_deg + self.sag_percent / 100 * most_give_deg
        signs = itertools.product((-1, 0, 1), *[(-1, 1)] * len(rig.arm.loaded_joints))
        return turned(rig, poses, np.array(list(signs))[:, None] * most_deg)


def is_clear(rig: Rig, poses: Floats, bound: Bound) -> np.ndarray:
    """Say for each of a row of poses whether it is clear of everything, within a bound."""
    sprung_mm = 2 * rig.gripper.press_mm  # A magnet or a cup hangs this far out of its solid.
    things = puzzle_prisms(rig) + support_prisms(rig)
    return room_mm(rig, poses, things, bound) >= ROOM_MM + sprung_mm


def room_mm(rig: Rig, poses: Floats, things: Sequence[Prism], bound: Bound) -> Floats:
    """Return, for each pose, how near to some things the arm comes at any drift within a bound."""
    if not len(poses):
        return np.empty(0)
    extremes = bound.extremes(rig, poses)
    rows = extremes.reshape(-1, poses.shape[-1])
    spacing_mm = rig.disks.diameters_mm[-1] / POINTS_ACROSS_A_TOWER
    parts = point_clouds(rig, rows, np.zeros(len(rows)), spacing_mm)
    nearest_mm = np.min([gaps_mm(part, thing) for part in parts for thing in things], axis=0)
    return np.asarray(nearest_mm.reshape(extremes.shape[:2]).min(axis=0))


def puzzle_prisms(rig: Rig) -> list[Prism]:
    """Return the plinths, and round each peg a cylinder that holds any stack of disks."""
    disks = rig.disks
    radius_mm = disks.diameters_mm[-1] / 2 + rig.guide.play_mm
    tall_mm = max(disks.count * disks.thickness_mm + disks.cone_height_mm, rig.pegs.height_mm)
    towers = [
        Prism(peg.x_mm, peg.y_mm, -FAR_MM, peg.floor_mm + tall_mm, radius_mm)
        for peg in stations(rig).values()
    ]
    blocks = [shape for name, shape in _obstacles(rig) if name not in SUPPORTS and not shape.radius]
    return towers + blocks


def support_prisms(rig: Rig) -> list[Prism]:
    """Return the table and the rest block, on which the arm lies at rest."""
    return [shape for name, shape in _obstacles(rig) if name in SUPPORTS]


def _obstacles(rig: Rig) -> list[tuple[str, Prism]]:
    """Return the table and all that stands on it, with one disk on the first peg."""
    return obstacles(rig, Arrangement.tower(1, rig.pegs.names[0], rig.pegs.names), None)
