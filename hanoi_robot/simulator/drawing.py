"""Paints a simulated world as a webcam would see it, with no screen and no graphics card."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig import Rig
from hanoi_robot.rig.hulls import (
    CORNERS,
    RING,
    SIDES,
    arm_boxes,
    block_box,
    cone_hull,
    cylinder,
    peg_hull,
    sliding_hull,
)
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.puzzle import DISK_COLOURS, Colour
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import plinths, rest_block, stations
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm
from hanoi_robot.simulator.world import World

_FACES = np.array(
    [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
)
_BANDS = (np.arange(0, SIDES, 2)[:, None] + np.arange(3)) % SIDES
"""A disk's side is shaded in this many flat bands."""
_FIXED_BITS = 4
_ORIGIN = np.zeros(3)
_SKIN, _STEEL = (214, 160, 130), (175, 180, 188)
_WASHER_HOLE = 0.45
"""As a share of its diameter."""


@dataclass(frozen=True)
class Conditions:
    """The room, the paint and the sensor. Colours are red, green and blue."""

    lamp: tuple[float, float, float] = (0.4, -0.3, 0.87)
    """The direction of the lamp."""
    ambient: float = 0.55
    """The share of the light that is left in a shadow."""
    gloss: float = 0.08
    gains: tuple[float, float, float] = (1.0, 1.0, 1.0)
    """Exposure and white balance."""
    blur_px: float = 0.7
    noise: float = 2.0
    table: Colour = (150, 150, 155)
    plinth: Colour = (225, 205, 170)
    arm: Colour = (240, 125, 35)
    disks: tuple[Colour, ...] = tuple(DISK_COLOURS.values())

    def relit(self, random: np.random.Generator) -> "Conditions":
        """Return the same things under another lamp, at least 30 degrees above the table."""
        round_, up = random.uniform(-np.pi, np.pi), np.radians(random.uniform(30, 80))
        lamp = np.cos(up) * np.cos(round_), np.cos(up) * np.sin(round_), np.sin(up)
        return replace(self, lamp=lamp, ambient=random.uniform(0.4, 0.7))


class Painter:
    """Draws the solids from the back to the front, each flat face in one shade."""

    def __init__(self, rig: Rig, viewpoint: Viewpoint, conditions: Conditions, seed: int) -> None:
        self._rig, self._viewpoint, self._conditions = rig, viewpoint, conditions
        self._random, self._pegs = np.random.default_rng(seed), stations(rig)
        self._feet = np.array([(peg.x_mm, peg.y_mm, peg.floor_mm) for peg in self._pegs.values()])
        self._lamp = np.array(conditions.lamp) / np.linalg.norm(conditions.lamp)
        width, height = viewpoint.size_px
        self._picture: Pixels = np.empty((height, width, 3), np.uint8)
        self._lit, self._shaded = self._scenery(1.0), self._scenery(0.0)
        self._plinth_tops = np.zeros((height, width), np.uint8)
        self._plinths = np.zeros_like(self._plinth_tops)
        for block in plinths(rig):
            cv2.fillConvexPoly(self._plinths, self._outline(block_box(block)), 1)
            cv2.fillConvexPoly(self._plinth_tops, self._outline(block_box(block)[1::2]), 1)
        self._noise = np.empty((height + 64, width, 3), np.int8)
        cv2.setRNGSeed(seed % 2**31)
        cv2.randn(self._noise, (0,) * 3, (conditions.noise,) * 3)

    def paint(self, world: World) -> Pixels:
        solids = sorted(self._solids(world), key=lambda solid: -self._distance_mm(solid[0]))
        self._picture = self._lit.copy()
        self._cast_shadows([hull for _, hull, _ in solids])
        scenery = self._picture.copy()
        for middle, _, draw in solids:
            draw()
            if self._is_behind_the_plinths(np.asarray(middle)):
                cv2.copyTo(scenery, self._plinths, self._picture)
        blurred = cv2.GaussianBlur(self._picture, (0, 0), self._conditions.blur_px)
        noise = self._noise[self._random.integers(64) :][: len(blurred)]
        return np.asarray(cv2.add(blurred, noise, dtype=cv2.CV_8U), np.uint8)

    def _is_behind_the_plinths(self, middle_mm: Floats) -> bool:
        """They are a part of the scenery, and yet hide what lies on the table beyond them."""
        x_mm, y_mm, floor_mm = self._feet[np.linalg.norm(self._feet - middle_mm, axis=1).argmin()]
        beyond = (middle_mm[:2] - (x_mm, y_mm)) @ self._viewpoint.axes[2, :2] > 0
        return bool(middle_mm[2] < floor_mm and beyond)

    def _solids(self, world: World) -> Iterator[tuple[ArrayLike, Floats, Callable[[], None]]]:
        """Yield each solid's middle, by which it is sorted, its hull, and what draws it."""
        rig, thickness_mm, colours = self._rig, self._rig.disks.thickness_mm, self._conditions
        for box in arm_boxes(rig, world.pose):
            yield box.mean(axis=0), box, partial(self._box, box, colours.arm)
        if (face := sliding_hull(rig, world.pose, world.disks)) is not None:
            yield face.mean(axis=0), face, partial(self._round, face, _STEEL)
        for box in _hand_boxes(world.visitor_mm):
            yield box.mean(axis=0), box, partial(self._box, box, _SKIN)
        cuts = {name: [peg.floor_mm] for name, peg in self._pegs.items()}
        stacked_within_mm = (rig.disks.nest.base_mm if rig.disks.nest else rig.disks.hole_mm) / 2
        for disk, place in enumerate(world.disks, start=1):
            middle = place
            for name, peg in self._pegs.items():
                off_mm = np.hypot(peg.x_mm - place.x_mm, peg.y_mm - place.y_mm)
                if off_mm < rig.disks.hole_mm / 2:
                    cuts[name] += [place.z_mm, place.z_mm + thickness_mm]
                # The disks of one stack are drawn from the bottom up, however far off they lie.
                if off_mm < stacked_within_mm:
                    middle = place._replace(x_mm=peg.x_mm, y_mm=peg.y_mm)
            axis = world.disk_axes[disk - 1] if world.disk_axes else UP
            laid = partial(_laid, foot_mm=place, axis=axis)
            hull = laid(cylinder(_ORIGIN, rig.disks.diameter_mm(disk), thickness_mm))
            colour = colours.disks[(disk - 1) % len(colours.disks)]
            yield middle + UP * thickness_mm / 2, hull, partial(self._disk, hull, laid, colour)
        for name, peg in self._pegs.items():  # A peg shows between and above its disks.
            if nest := rig.disks.nest:
                cone = cone_hull(nest, foot := (peg.x_mm, peg.y_mm, peg.floor_mm))
                yield foot, cone, partial(self._round, cone, colours.plinth)
            heights = np.minimum([*sorted(cuts[name]), np.inf], peg.tip_mm).reshape(-1, 2)
            for low_mm, high_mm in heights[heights[:, 1] - heights[:, 0] > 1]:
                hull = peg_hull(rig, peg, low_mm, high_mm)
                yield (peg.x_mm, peg.y_mm, low_mm), hull, partial(self._peg, hull)

    def _scenery(self, lamp: float) -> Pixels:
        """Return the table, with a faint grain, and the plinths, in the lamp's light or not."""
        conditions, (width, height) = self._conditions, self._viewpoint.size_px
        grain = 1 + 0.03 * np.random.default_rng(0).standard_normal((48, 48)).astype(np.float32)
        corners = puzzle_centre_mm(self._rig) * (1 - UP) + CORNERS[1::2] * (300, 600, 0)
        spread = cv2.getPerspectiveTransform(
            np.float32((CORNERS[1::2, :2] + 0.5) * 47), np.float32(self._viewpoint.project(corners))
        )
        table = cv2.warpPerspective(grain, spread, (width, height), borderMode=cv2.BORDER_REFLECT)
        shade = self._shades(conditions.table, UP[None], np.zeros((1, 3)), lamp)[0]
        self._picture = np.minimum(table[..., None] * np.array(shade, np.float32), 255).astype(
            np.uint8
        )
        blocks = plinths(self._rig)
        if self._rig.rest.support_height_mm:
            blocks = [*blocks, rest_block(self._rig)]
        for box in sorted(map(block_box, blocks), key=self._distance_mm)[::-1]:
            self._box(box, conditions.plinth, lamp)
        return np.asarray(self._picture)

    def _cast_shadows(self, hulls: list[Floats]) -> None:
        floor_mm = min(peg.floor_mm for peg in self._pegs.values())
        masks = []
        for plane_mm in (0.0, floor_mm):
            masks.append(mask := np.zeros_like(self._plinth_tops))
            for hull in hulls:
                cast = hull - np.maximum(hull[:, 2:] - plane_mm, 0) * self._lamp / self._lamp[2]
                cv2.fillConvexPoly(mask, self._outline(cast), 1)
        cv2.copyTo(masks[1] & self._plinth_tops, self._plinths, masks[0])  # They hide the table.
        cv2.copyTo(self._shaded, masks[0], self._picture)

    def _box(self, box: Floats, colour: Colour, lamp: float = 1.0) -> None:
        faces = box[_FACES]
        self._faces(faces, faces.mean(axis=1) - box.mean(axis=0), colour, lamp)

    def _disk(self, hull: Floats, laid: Callable[[Floats], Floats], colour: Colour) -> None:
        disks = self._rig.disks
        top = UP * disks.thickness_mm
        self._round(hull, colour)
        circles = [(disks.hole_mm, colour, -0.7)]
        if nest := disks.nest:
            self._round(laid(cone_hull(nest, top)), colour)
            circles = [(nest.washer_mm, _STEEL, 1.0), (_WASHER_HOLE * nest.washer_mm, colour, -0.7)]
        for diameter_mm, paint, lamp in circles:
            if diameter_mm:
                circle = laid(top + UP * disks.cone_height_mm + RING * diameter_mm / 2)
                self._faces(circle[None], hull[[SIDES]] - hull[[0]], paint, lamp)

    def _round(self, hull: Floats, colour: Colour) -> None:
        """Draw a cylinder, or a blunt cone."""
        lower, upper = hull[:SIDES], hull[SIDES:]
        bands = np.concatenate([lower[_BANDS], upper[_BANDS[:, ::-1]]], axis=1)
        across = bands[:, 2] - bands[:, 0]
        slant = bands[:, 4] - bands[:, 1]
        self._faces(bands, np.cross(across, slant), colour)
        axis = upper.mean(axis=0) - lower.mean(axis=0)
        self._faces(upper[None], axis[None], colour)
        self._faces(lower[None], -axis[None], colour)

    def _peg(self, hull: Floats) -> None:
        shade = self._shades(self._conditions.plinth, UP[None], hull[:1], 0.4)[0]
        cv2.fillConvexPoly(self._picture, self._outline(hull), shade, cv2.LINE_AA)

    def _faces(self, faces: Floats, normals: Floats, colour: Colour, lamp: float = 1.0) -> None:
        facing = np.sum(normals * (self._viewpoint.position_mm - faces[:, 0]), axis=1) > 0
        faces, normals = faces[facing], normals[facing]
        corners = np.rint(self._viewpoint.project(faces) * 2**_FIXED_BITS).astype(np.int32)
        shades = self._shades(colour, normals, faces[:, 0], lamp)
        for polygon, shade in zip(corners, shades, strict=True):
            cv2.fillConvexPoly(self._picture, polygon, shade, cv2.LINE_8, _FIXED_BITS)

    def _shades(
        self, colour: Colour, normals: Floats, places: Floats, lamp: float
    ) -> list[list[float]]:
        """Return each face's blue, green and red: diffuse light, and a white highlight."""
        conditions, normals = self._conditions, _unit(normals)
        halfway = _unit(_unit(self._viewpoint.position_mm - places) + self._lamp)
        direct = lamp * np.maximum(normals @ self._lamp, 0)
        diffuse = conditions.ambient + (1 - conditions.ambient) * direct
        highlight = max(lamp, 0) * conditions.gloss * np.sum(normals * halfway, axis=1) ** 20
        light = np.outer(diffuse, colour) + 255 * (highlight * (direct > 0))[:, None]
        shades: list[list[float]] = (light * conditions.gains)[:, ::-1].clip(0, 255).tolist()
        return shades

    def _outline(self, hull: Floats) -> np.ndarray:
        return np.asarray(cv2.convexHull(np.rint(self._viewpoint.project(hull)).astype(np.int32)))

    def _distance_mm(self, points_mm: ArrayLike) -> float:
        middle = np.reshape(points_mm, (-1, 3)).mean(axis=0)
        return float(np.linalg.norm(middle - self._viewpoint.position_mm))


def _hand_boxes(palm_mm: tuple[float, float, float] | None) -> list[Floats]:
    """Return a person's palm and forearm, which come from beside the puzzle."""
    if palm_mm is None:
        return []
    aside = np.array([0.0, 170.0 if palm_mm[1] > 0 else -170.0, 10.0])
    return [palm_mm + CORNERS * (80, 100, 35), palm_mm + aside + CORNERS * (55, 250, 45)]


def _laid(points_mm: Floats, foot_mm: ArrayLike, axis: ArrayLike) -> Floats:
    """Take the points of an upright disk at the origin to where that disk lies."""
    x, y, z = np.asarray(axis)
    bearing = np.arctan2(y, x)
    hinge = np.array([-np.sin(bearing), np.cos(bearing), 0.0])
    turn = cv2.Rodrigues(hinge * np.arctan2(np.hypot(x, y), z))[0]
    return np.asarray(points_mm @ turn.T + foot_mm)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.sqrt(np.sum(vectors**2, axis=-1, keepdims=True) + 1e-12)
    return units
