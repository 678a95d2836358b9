"""Where the puzzle is in a fixed camera's picture, and where each disk may appear in it.

The *crop* is the puzzle's part of the picture, shrunk to a bounded size. A *hull* is the corners of
a convex solid, in the rig's millimetres or projected into the crop. Level 0 is a stack's bottom.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.hulls import RING, arm_boxes, block_box, column_hull, cylinder
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import plinths, stations
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.vision.masks import Mask, filled, grown, rectangle
from hanoi_robot.vision.viewpoint_fit import (
    Marks,
    marked_mm,
)

WORST_MARK_MM = 12.0
"""A mark may lie this far from where the fitted camera puts its peg."""
LEAST_PX_PER_MM = 0.5
ARM_MARGIN_MM = 25.0
"""A real arm has servos and leads that stick this far out of the rig's boxes."""
_CROP_PIXELS = 90_000
"""The crop is shrunk to this many pixels, which bounds the time of a reading."""
_CROP_MARGIN_MM = 20.0
_SLACK_MM = 1.0
_SLACK_PX = 1.5
"""The clicks, the lens and a ruler may be out by the sum of these two."""


class Slot(NamedTuple):
    """The masks by which one disk is searched for at one level of one peg."""

    corner: Floats
    """The top left, in the crop, of the window that is searched. It may overhang the crop."""
    outline: Mask
    """The disk, in a mask that is just large enough."""
    paint: Mask
    """The outline without the hole or the washer."""
    shifts: Mask
    """The places in the window at which the guide lets the top left of `outline` lie."""
    peg: Mask
    """The whole window, with the part of the peg that stands above the disk."""


class PuzzleView:
    """Projects the rig's solids into the crop, as the camera stood when it was taught."""

    def __init__(self, rig: Rig, viewpoint: Viewpoint, marks: Marks) -> None:
        """Choose the crop so that it holds the plinths and every possible stack, with a margin."""
        self.rig = rig
        self.viewpoint = viewpoint
        self.marks = marks
        self.pegs = stations(rig)
        self._mark_misses_px = {
            peg: np.array(marks[peg]) - viewpoint.project(points)
            for peg, points in marked_mm(rig).items()
        }
        # Until the crop has been chosen, it is the whole picture.
        self.scale = 1.0
        self.corner = np.zeros(2)
        puzzle = np.vstack(
            [self._column_hull(peg, _CROP_MARGIN_MM) for peg in self.pegs]
            + [viewpoint.project(block_box(block)) for block in plinths(rig)]
        )
        margin_px = _CROP_MARGIN_MM / 2 * self.px_per_mm
        # Even with wild marks, 8 by 8 pixels of the picture are left.
        low = np.clip(puzzle.min(axis=0) - margin_px, 0, np.subtract(viewpoint.size_px, 8))
        high = np.clip(puzzle.max(axis=0) + margin_px, low + 8, viewpoint.size_px)
        self.scale = min(1.0, float(np.sqrt(_CROP_PIXELS / np.prod(high - low))))
        self.corner = np.ceil(low * self.scale)
        self.size = tuple((high * self.scale - self.corner).astype(int).tolist())
        """The crop's width and height."""
        self.slack_px = _SLACK_PX + _SLACK_MM * self.px_per_mm
        self.columns = {
            peg: filled([self._column_hull(peg, rig.guide.scatter_mm)], self.size)
            for peg in self.pegs
        }
        """For each peg, where any disk on it may appear."""
        self.slot = cache(self._slot)

    @property
    def px_per_mm(self) -> float:
        """How many of the crop's pixels a millimetre covers, at the middle of the puzzle."""
        middle = np.mean([peg.foot_mm for peg in self.pegs.values()], axis=0)
        distance_mm = np.linalg.norm(middle - self.viewpoint.position_mm)
        return float(self.scale * self.viewpoint.focal_px / distance_mm)

    @property
    def worst_mark_mm(self) -> float:
        """The largest distance between a mark and the place where the viewpoint puts its peg."""
        miss_px = np.linalg.norm(list(self._mark_misses_px.values()), axis=-1).max()
        return float(miss_px * self.scale / self.px_per_mm)

    def shrunk(self, picture: Pixels) -> Pixels:
        """Return a whole picture at the crop's scale, whatever size the camera gave it."""
        size = [round(side * self.scale) for side in self.viewpoint.size_px]
        return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))

    def crop(self, shrunk: Pixels, bump: Floats | None = None) -> Pixels:
        """Cut the puzzle out of a shrunk picture, undoing a `bump` to the camera.

        `bump` is the homography from the taught picture's pixels to this one's.
        """
        if bump is None:
            return shrunk[rectangle(self.corner, self.size)]
        left, top = self.corner
        return np.asarray(
            cv2.warpPerspective(
                shrunk,
                bump @ [[1, 0, left], [0, 1, top], [0, 0, 1]],
                self.size,
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        )

    def on_peg(self, peg: str, points_mm: Floats) -> Floats:
        """Project points near a peg into the crop, shifted so that its axis meets its marks."""
        station = self.pegs[peg]
        at_base, at_tip = self._mark_misses_px[peg]
        up = (points_mm[..., 2:] - station.floor_mm) / max(station.tip_mm - station.floor_mm, 1.0)
        miss_px = at_base + np.clip(up, 0, 1) * (at_tip - at_base)
        return self._in_crop(self.viewpoint.project(points_mm) + miss_px)

    def in_picture(self, crop_px: Floats) -> Floats:
        """Convert coordinates in the crop to those in the whole picture."""
        return np.asarray((crop_px + self.corner + 0.5) / self.scale - 0.5)

    def disk_hull(self, disk: int, peg: str, level: int, wider_mm: float = 0.0) -> Floats:
        """Return the lower and upper ring of a disk at a level of a peg, `wider_mm` in radius."""
        diameter_mm = self.rig.disks.diameter_mm(disk) + 2 * wider_mm
        return cylinder(self._foot_mm(peg, level), diameter_mm, self.rig.disks.thickness_mm)

    def disk_hulls(self, disk: int, peg: str, level: int, wider_mm: float = 0.0) -> list[Floats]:
        """Return the hull of a disk at a level of a peg, and then that of any cone on top of it."""
        on_top = [column_hull(s) + self._foot_mm(peg, level) for s in self.rig.guide.disk_solids()]
        return [self.disk_hull(disk, peg, level, wider_mm), *on_top]

    def tower_hulls(self, peg: str, wider_mm: float = 0.0) -> list[Floats]:
        """Return the hulls of all the rig's disks, stacked on one peg, `wider_mm` in radius."""
        disks = enumerate(range(self.rig.disks.count, 0, -1))
        return [
            hull for level, disk in disks for hull in self.disk_hulls(disk, peg, level, wider_mm)
        ]

    def axis(self, peg: str) -> tuple[complex, complex]:
        """Return the pixel of a peg's lowest disk and the step to the next one up, as x + iy."""
        low, high = (self.on_peg(peg, self.disk_hull(1, peg, n).mean(axis=0)) for n in (0, 1))
        return complex(*low), complex(*(high - low))

    def is_side_on(self, peg: str) -> bool:
        """Say whether a peg is seen enough from the side for a disk's height on it to show."""
        _, step = self.axis(peg)
        return abs(step) > self.rig.disks.thickness_mm * self.px_per_mm / 2

    def overhang_px(self, peg: str) -> float:
        """Return how far a whole tower on this peg reaches out of the crop. Negative is inside."""
        tower = self.on_peg(peg, np.vstack(self.tower_hulls(peg)))
        return float(max(-tower.min(), (tower - self.size).max()))

    def envelope(self, stacks: Mapping[str, Sequence[int]]) -> Mask:
        """Return where in the crop these stacks may appear, however off centre their disks lie."""
        hulls = (
            self.on_peg(
                peg, np.vstack(self.disk_hulls(disk, peg, level, self.rig.guide.scatter_mm))
            )
            for peg, stack in stacks.items()
            for level, disk in enumerate(stack)
        )
        return grown(filled(hulls, self.size), self.slack_px + 1)

    def arm(self, poses: Iterable[Pose], margin_mm: float = ARM_MARGIN_MM) -> Mask:
        """Return where in the crop the arm may appear, as it sweeps through these poses."""
        boxes = np.hstack([arm_boxes(self.rig, pose, margin_mm) for pose in poses])
        return filled(self._in_crop(self.viewpoint.project(boxes)), self.size)

    def _foot_mm(self, peg: str, level: int) -> Floats:
        """Return the centre of the underside of a disk at this level of a peg."""
        return np.asarray(self.pegs[peg].foot_mm + UP * level * self.rig.disks.thickness_mm)

    def _in_crop(self, picture_px: Floats) -> Floats:
        """Convert coordinates in the whole picture to those in the crop."""
        return np.asarray((picture_px + 0.5) * self.scale - 0.5 - self.corner)

    def _column_hull(self, peg: str, wider_mm: float) -> Floats:
        """Return a hull in the crop round a peg and every legal stack on it."""
        station = self.pegs[peg]
        tip_mm = (station.x_mm, station.y_mm, station.tip_mm)
        return self.on_peg(peg, np.vstack([*self.tower_hulls(peg, wider_mm), tip_mm]))

    def _slot(self, disk: int, peg: str, level: int) -> Slot:
        """Return the masks by which a disk is searched for at one level of a peg."""
        rig = self.rig
        top_mm = self._foot_mm(peg, level + 1)
        scatter = self.on_peg(peg, top_mm + RING * rig.guide.scatter_mm) - self.on_peg(peg, top_mm)
        shifts = (scatter[:, None] + RING[::3, :2] * self.slack_px).reshape(-1, 2)
        reach = np.ceil(np.abs(shifts).max(axis=0))

        parts = [self.on_peg(peg, hull) for hull in self.disk_hulls(disk, peg, level)]
        corner = np.floor(np.vstack(parts).min(axis=0)) - 1
        size = np.ceil(np.vstack(parts).max(axis=0)) + 2 - corner
        outline = filled([part - corner for part in parts], size)
        hole_or_washer = RING * max(rig.disks.hole_mm, rig.guide.washer_mm) / 2
        unpainted = self.on_peg(peg, top_mm + UP * rig.disks.cone_height_mm + hole_or_washer)

        above_disk = [
            self.on_peg(peg, column_hull(solid.between(top_mm[2], solid.top_mm))) - corner + reach
            for solid in rig.guide.solids(self.pegs[peg])
            if solid.top_mm > top_mm[2]
        ]
        return Slot(
            corner=corner - reach,
            outline=outline,
            paint=outline & ~filled([unpainted - corner], size),
            shifts=filled([shifts + reach], 2 * reach + 1),
            peg=grown(filled(above_disk, size + 2 * reach), by_px=1),
        )
