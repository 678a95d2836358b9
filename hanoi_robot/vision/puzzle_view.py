"""Where the puzzle is in a fixed camera's picture, and where each disk may appear in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.rig.hulls import RING, arm_boxes, block_box, cone_hull, cylinder, peg_hull
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import plinths, stations
from hanoi_robot.rig.viewpoint import Viewpoint

Mask = NDArray[np.uint8]
"""1 where something is, and 0 elsewhere."""

CROP_PIXELS = 90_000
"""The puzzle's part of a picture is shrunk to this, which bounds the time of a reading."""
CROP_MARGIN_MM = 20.0
SLACK_MM, SLACK_PX = 1.0, 1.5
"""What the clicks, the lens and a ruler may be out by, together."""
WORST_MARK_MM = 12.0
LEAST_PX_PER_MM = 0.5
SIGHTING_WEIGHT = 3.0
"""A disk's rim gives its middle to a third of a pixel, and a click is good to one."""
ARM_MARGIN_MM = 25.0
"""A real arm has servos and leads that stick out of the rig's boxes."""


class PegMarks(NamedTuple):
    """The pixels of a peg's axis, where it meets the plinth and at its tip.

    Without a peg they are one: the middle of the plinth's top, or of its cone's.
    """

    base: tuple[float, float]
    tip: tuple[float, float]


class Slot(NamedTuple):
    """One disk at one level of one peg. The masks cover `window`, which may overhang the crop."""

    window: tuple[int, int, int, int]
    """Left, top, width and height in the crop."""
    outline: Mask
    """The centred disk. It is smaller than the window by `shifts`' size, less one."""
    paint: Mask
    """The outline without the hole or the washer."""
    shifts: Mask
    """The places of `outline` in the window that the hole's play allows."""
    peg: Mask
    """The part of the peg that stands above the disk."""


class View:
    """The geometry of a *crop*: the puzzle's part of the picture, as it was when taught."""

    def __init__(self, rig: Rig, viewpoint: Viewpoint, marks: Mapping[str, PegMarks]) -> None:
        self.rig, self.viewpoint, self.marks, self.pegs = rig, viewpoint, marks, stations(rig)
        self._misses = {
            name: np.array(marks[name]) - viewpoint.project(points)
            for name, points in marked_mm(rig).items()
        }
        self.scale, self.corner = 1.0, np.zeros(2)
        extents = [self.on_peg(name, self._tower(name, CROP_MARGIN_MM)) for name in self.pegs]
        extents += [viewpoint.project(block_box(block)) for block in plinths(rig)]
        margin_px = CROP_MARGIN_MM / 2 * self.px_per_mm
        low = np.clip(np.vstack(extents).min(axis=0) - margin_px, 0, np.add(viewpoint.size_px, -8))
        high = np.clip(np.vstack(extents).max(axis=0) + margin_px, low + 8, viewpoint.size_px)
        self.scale = min(1.0, float(np.sqrt(CROP_PIXELS / np.prod(high - low))))
        self.corner = np.ceil(low * self.scale)
        width, height = (high * self.scale - self.corner).astype(int).tolist()
        self.size: tuple[int, int] = width, height
        self.slack_px = SLACK_PX + SLACK_MM * self.px_per_mm
        self.slot = cache(self._slot)

    @property
    def px_per_mm(self) -> float:
        middle = np.mean([(p.x_mm, p.y_mm, p.floor_mm) for p in self.pegs.values()], axis=0)
        distance_mm = np.linalg.norm(middle - self.viewpoint.position_mm)
        return float(self.scale * self.viewpoint.focal_px / distance_mm)

    @property
    def worst_mark_mm(self) -> float:
        """How far a mark lies from where the viewpoint puts its peg, at worst."""
        miss_px = np.linalg.norm(list(self._misses.values()), axis=-1).max()
        return float(miss_px * self.scale / self.px_per_mm)

    def shrunk(self, picture: Pixels) -> Pixels:
        """Return a whole picture at the crop's scale, whatever size the camera gave it."""
        width, height = (round(side * self.scale) for side in self.viewpoint.size_px)
        return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))

    def crop(self, shrunk: Pixels, bump: Floats | None = None) -> Pixels:
        """Cut out the puzzle. `bump` takes the taught picture's pixels to this one's."""
        (left, top), (width, height) = self.corner.astype(int), self.size
        if bump is None:
            return shrunk[top : top + height, left : left + width]
        to_picture = bump @ [[1, 0, left], [0, 1, top], [0, 0, 1]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        edge = cv2.BORDER_REPLICATE
        return np.asarray(cv2.warpPerspective(shrunk, to_picture, self.size, None, flags, edge))

    def on_peg(self, name: str, points_mm: Floats) -> Floats:
        """Project points near a peg into the crop, moved so that its axis meets its marks."""
        peg, (at_base, at_tip) = self.pegs[name], self._misses[name]
        share = (points_mm[..., 2:] - peg.floor_mm) / max(peg.tip_mm - peg.floor_mm, 1.0)
        miss = at_base + np.clip(share, 0, 1) * (at_tip - at_base)
        return self._in_crop(self.viewpoint.project(points_mm) + miss)

    def disk_hull(self, disk: int, name: str, level: int, wider_mm: float = 0.0) -> Floats:
        peg, disks = self.pegs[name], self.rig.disks
        foot = peg.x_mm, peg.y_mm, peg.floor_mm + level * disks.thickness_mm
        return cylinder(foot, disks.diameter_mm(disk) + 2 * wider_mm, disks.thickness_mm)

    def whole_hull(self, disk: int, name: str, level: int, wider_mm: float = 0.0) -> Floats:
        """Return `disk_hull`, followed by the disk's cone if it has one."""
        hull, nest = self.disk_hull(disk, name, level, wider_mm), self.rig.disks.nest
        return np.vstack([hull, cone_hull(nest, hull[len(RING) :].mean(axis=0))]) if nest else hull

    def axis(self, name: str) -> tuple[complex, complex]:
        """Return the lowest disk's middle in the crop, and the step to the next, as x + iy."""
        low, high = (self.on_peg(name, self.disk_hull(1, name, n).mean(axis=0)) for n in (0, 1))
        return complex(*low), complex(*(high - low))

    def is_side_on(self, name: str) -> bool:
        """Say whether a disk's height on this peg shows plainly in its place in the picture."""
        return abs(self.axis(name)[1]) > self.rig.disks.thickness_mm * self.px_per_mm / 2

    def column(self, name: str) -> Mask:
        """Return where any disk on this peg may appear."""
        return self.filled([self.on_peg(name, self._tower(name, self.play_mm))])

    def overhang_px(self, name: str) -> float:
        """Return how far a whole tower on this peg reaches out of the crop. Negative is inside."""
        count = self.rig.disks.count
        hulls = [self.whole_hull(count - level, name, level) for level in range(count)]
        tower = self.on_peg(name, np.vstack(hulls))
        return float(max(-tower.min(), (tower - self.size).max()))

    def envelope(self, stacks: Mapping[str, Sequence[int]]) -> Mask:
        """Return where these disks may appear, however they lie."""
        hulls = (
            self.on_peg(name, self.whole_hull(disk, name, level, self.play_mm))
            for name, stack in stacks.items()
            for level, disk in enumerate(stack)
        )
        return grown(self.filled(hulls), self.slack_px + 1)

    def arm(self, poses: Iterable[Pose], margin_mm: float = ARM_MARGIN_MM) -> Mask:
        """Return where the arm may appear, in any of these poses."""
        boxes = np.hstack([arm_boxes(self.rig, pose, margin_mm) for pose in poses])
        return self.filled(self._in_crop(self.viewpoint.project(boxes)))

    def filled(self, hulls: Iterable[Floats]) -> Mask:
        return _filled(hulls, self.size)

    @property
    def play_mm(self) -> float:
        """How far a disk may lie off its peg's axis."""
        rig = self.rig
        if rig.disks.nest:
            return NEST_PLAY_MM
        return rig.guide.play_mm if rig.pegs.height_mm else rig.disks.diameters_mm[0] / 4

    def in_picture(self, crop_px: Floats) -> Floats:
        """Return the picture's pixels for those of the crop."""
        return np.asarray((crop_px + self.corner + 0.5) / self.scale - 0.5)

    def _in_crop(self, pixels: Floats) -> Floats:
        cropped: Floats = (pixels + 0.5) * self.scale - 0.5 - self.corner
        return cropped

    def _tower(self, name: str, wider_mm: float) -> Floats:
        """Return a hull round every legal stack, and round the peg."""
        count, peg = self.rig.disks.count, self.pegs[name]
        disks = [self.whole_hull(count - level, name, level, wider_mm) for level in range(count)]
        return np.vstack([*disks, (peg.x_mm, peg.y_mm, peg.tip_mm)])

    def _slot(self, disk: int, name: str, level: int) -> Slot:
        rig, peg, hull = self.rig, self.pegs[name], self.disk_hull(disk, name, level)
        top = hull[len(RING) :].mean(axis=0)
        outline = self.on_peg(name, self.whole_hull(disk, name, level))
        middle, nest = self.on_peg(name, top), rig.disks.nest
        play = self.on_peg(name, top + RING * self.play_mm) - middle
        play = (play[:, None] + RING[::3, :2] * self.slack_px).reshape(-1, 2)
        reach = np.ceil(np.abs(play).max(axis=0))
        corner = np.floor(outline.min(axis=0)) - 1
        size = np.ceil(outline.max(axis=0)) + 2 - corner
        whole = _filled(outline.reshape(-1, len(hull), 2) - corner, size)
        bare = RING * (nest.washer_mm if nest else rig.disks.hole_mm) / 2
        hole = _filled(
            [self.on_peg(name, top + UP * rig.disks.cone_height_mm + bare) - corner], size
        )
        above = [self.on_peg(name, peg_hull(rig, peg, top[2], peg.tip_mm)) - corner + reach]
        shaft = _filled(above * int(top[2] < peg.tip_mm), size + 2 * reach)
        left, top_px, width, height = (int(n) for n in (*(corner - reach), *(size + 2 * reach)))
        shifts = _filled([play + reach], 2 * reach + 1)
        return Slot((left, top_px, width, height), whole, whole & ~hole, shifts, grown(shaft, 1))


def mark_off_the_picture(marks: Mapping[str, PegMarks], size_px: tuple[int, int]) -> str | None:
    """Return the name of a peg with a mark far outside the picture. A tip may be just outside."""
    size = np.array(size_px)
    for name, pixels in marks.items():
        if np.any(np.abs(pixels - size / 2) > size):
            return name
    return None


def marked_mm(rig: Rig) -> dict[str, Floats]:
    """Return the two points of each peg that its `PegMarks` are put on."""
    cone_mm = rig.disks.cone_height_mm
    return {
        name: np.array(
            [(peg.x_mm, peg.y_mm, z_mm + cone_mm) for z_mm in (peg.floor_mm, peg.tip_mm)]
        )
        for name, peg in stations(rig).items()
    }


def fit_viewpoint(
    rig: Rig,
    marks: Mapping[str, PegMarks],
    size_px: tuple[int, int],
    sizes: Iterable[tuple[Floats, Floats]] = (),
    sightings: Iterable[tuple[Floats, Floats]] = (),
    marked: Mapping[str, Floats] | None = None,
) -> tuple[Viewpoint, float]:
    """Return the camera that best explains the marks, and its worst miss in millimetres.

    Marks on a row of pegs say little about how high the camera is. `sizes` settle that: each is a
    solid's hull and its measured `breadths`. So do `sightings`, each a point and its pixel, which
    are surer than marks. `marked` is what was clicked, if not `marked_mm`.
    """
    from scipy.optimize import least_squares

    points = np.vstack(list((marked or marked_mm(rig)).values()))
    pixels = np.array([pixel for name in rig.pegs.names for pixel in marks[name]], dtype=float)
    middle, usual = points.mean(axis=0), Viewpoint.facing((0, 0, 0), 1, 0, size_px=size_px)
    px_per_mm = max(float(pixels.std(axis=0).max() / points.std(axis=0).max()), 1e-3)
    sizes = list(sizes)
    sightings = list(sightings)

    def camera(x: Floats) -> Viewpoint:
        """The first three figures are where the puzzle's middle is, as the camera sees it."""
        turned = Viewpoint((0, 0, 0), x[3], x[4], x[5], usual.focal_px * np.exp(x[6]), size_px)
        position = middle - x[:3] * [1, 1, np.exp(x[6])] @ turned.axes
        return replace(turned, position_mm=tuple(position.tolist()))

    def misses(x: Floats) -> Floats:
        seen = camera(x)
        off = [breadths(seen.project(hull)) - measured for hull, measured in sizes]
        off += [SIGHTING_WEIGHT * (seen.project(point) - pixel) for point, pixel in sightings]
        under_the_table = min(seen.position_mm[2] - middle[2], 0.0)
        return np.hstack([(seen.project(points) - pixels).ravel(), *off, 2 * x[6], under_the_table])

    starts = [(180, 25, 0), (0, 25, 0), (180, 25, 180), *((b, 80, 0) for b in range(0, 360, 90))]
    guesses = [np.array([0, 0, usual.focal_px / px_per_mm, *turn, 0.0]) for turn in starts]
    fits = [
        least_squares(misses, guess, x_scale=[10, 10, 50, 5, 5, 5, 0.2], max_nfev=30)
        for guess in sorted(guesses, key=lambda x: np.ptp(misses(x)[: pixels.size]))[:3]
    ]
    best = camera(min(fits, key=lambda fit: fit.cost).x)
    return best, float(np.linalg.norm(best.project(points) - pixels, axis=1).max() / px_per_mm)


def breadths(pixels: Floats) -> Floats:
    """Return a shape's breadth in four directions, 45 degrees apart."""
    return np.asarray(np.ptp(pixels @ RING[:12:3, :2].T, axis=0))


def grown(mask: Mask, by_px: float) -> Mask:
    """Return a mask widened all round or, by a negative amount, narrowed."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(abs(by_px)) + 1,) * 2)
    return np.asarray((cv2.dilate if by_px > 0 else cv2.erode)(mask, kernel))


def without_specks(mask: Mask, px: int) -> Mask:
    """Return a mask without what is thinner than `px`, such as the fringe between two colours."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((px, px), np.uint8)))


def _filled(hulls: Iterable[Floats], size: Iterable[float]) -> Mask:
    width, height = map(int, size)
    mask = np.zeros((height, width), np.uint8)
    for hull in hulls:
        corners = np.rint(np.clip(hull, -1e4, 1e4) * 16).astype(np.int32)
        cv2.fillConvexPoly(mask, cv2.convexHull(corners), 1, cv2.LINE_8, 4)
    return mask
