"""Paints a simulated world as a webcam would see it, with no screen and no graphics card."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner.colours import DISK_COLOURS, Colour
from hanoi_robot.rig import Rig, hulls
from hanoi_robot.rig.dots import (
    CARD_COLOUR,
    CARD_IN_DOTS,
    DOT_COLOURS,
    dot_diameter_mm,
    dot_places_mm,
    on_the_hand_mm,
)
from hanoi_robot.rig.pose import Floats, Pose
from hanoi_robot.rig.shapes import UP, Role
from hanoi_robot.rig.solids import palm_box, plinths, rest_block, stations
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.simulator.world import World

BOX_FACES = np.array(
    [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
)
"""The corners of each face of a box, as indices into `hulls.CORNERS`."""
BANDS = (np.arange(0, hulls.SIDES, 2)[:, None] + np.arange(3)) % hulls.SIDES
"""The flat bands in which a round wall is shaded, as indices into `hulls.RING`."""
SUBPIXEL_BITS = 4
NOISE_ROWS = 64
"""One image of noise serves for all pictures. Each takes it from one of this many top rows."""
GRAIN_CELLS = 48
SKIN = (214, 160, 130)
STEEL = (175, 180, 188)
WASHER_HOLE = 0.45
"""The size of a washer's hole, as a share of its diameter."""
IN_A_HOLE = -0.7
"""The share of the lamp's light in a hole. It is negative, since that is darker than a shadow."""

Drawable = tuple[ArrayLike, Floats, Callable[[], None]]
"""A solid's point by which it is sorted, its hull, and the function that draws it."""


@dataclass(frozen=True)
class PictureConditions:
    """The room's light, the colours of things, and the sensor. Colours are red, green and blue."""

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
    dots: tuple[Colour, ...] = tuple(DOT_COLOURS.values())
    dot_mm: float | None = None
    """The dots' diameter, if they were printed for another rig than the one that is painted."""
    dots_off_mm: tuple[tuple[float, float], ...] = ((0.0, 0.0), (0.0, 0.0))
    """How far each dot is from its advised place on the hand: to the arm's left, and up."""

    def relit(self, random: np.random.Generator) -> "PictureConditions":
        """Return these conditions with a random lamp, 30 to 80 degrees above the table."""
        bearing = random.uniform(-np.pi, np.pi)
        rise = np.radians(random.uniform(30, 80))
        lamp = np.cos(rise) * np.cos(bearing), np.cos(rise) * np.sin(bearing), np.sin(rise)
        return replace(self, lamp=lamp, ambient=random.uniform(0.4, 0.7))


class Painter:
    """Draws a rig's solids from the back to the front, each flat face in one shade."""

    def __init__(
        self, rig: Rig, viewpoint: Viewpoint, conditions: PictureConditions, seed: int
    ) -> None:
        self._rig = rig
        self._viewpoint = viewpoint
        self._conditions = conditions
        self._random = np.random.default_rng(seed)
        self._latest: tuple[World, Pixels] | None = None
        self._feet_mm = np.array([peg.foot_mm for peg in stations(rig).values()])
        self._posts = [post for peg in stations(rig).values() for post in rig.guide.solids(peg)]
        self._lamp = np.array(conditions.lamp) / np.linalg.norm(conditions.lamp)
        self._cards = _cards_mm(rig, conditions)
        self._lit_scenery = self._scenery(light=1.0)
        self._shaded_scenery = self._scenery(light=0.0)
        boxes = [hulls.block_box(block) for block in plinths(rig)]
        self._plinths = self._mask(boxes)
        self._plinth_tops = self._mask([box[1::2] for box in boxes])
        width, height = viewpoint.size_px
        self._noise = np.empty((height + NOISE_ROWS, width, 3), np.int8)
        cv2.setRNGSeed(seed % 2**31)
        cv2.randn(self._noise, (0,) * 3, (conditions.noise,) * 3)

    def paint(self, world: World) -> Pixels:
        """Return a picture of the world, with shadows, blur and noise, in blue, green and red."""
        if self._latest is None or world != self._latest[0]:  # A still world needs only new noise.
            self._latest = world, self._without_noise(world)
        _, picture = self._latest
        noise = self._noise[self._random.integers(NOISE_ROWS) :][: len(picture)]
        return np.asarray(cv2.add(picture, noise, dtype=cv2.CV_8U), np.uint8)

    def _without_noise(self, world: World) -> Pixels:
        """Return a picture of the world, with shadows and blur."""
        solids = [*self._arm_and_visitor(world), *self._disks(world), *self._post_pieces(world)]
        solids += self._dots(world.pose)
        solids.sort(key=lambda solid: -self._distance_mm(solid[0]))
        self._picture = self._lit_scenery.copy()
        self._cast_shadows([hull for _, hull, _ in solids])
        scenery = self._picture.copy()
        for middle_mm, _, draw in solids:
            draw()
            if self._is_behind_the_plinths(np.asarray(middle_mm)):
                cv2.copyTo(scenery, self._plinths, self._picture)
        return np.asarray(cv2.GaussianBlur(self._picture, (0, 0), self._conditions.blur_px))

    def _is_behind_the_plinths(self, point_mm: Floats) -> bool:
        """Say whether a point is lower than the nearest plinth's top, and beyond that plinth."""
        foot_mm = self._feet_mm[np.linalg.norm(self._feet_mm - point_mm, axis=1).argmin()]
        beyond = (point_mm - foot_mm)[:2] @ self._viewpoint.axes[2, :2] > 0
        return bool(beyond and point_mm[2] < foot_mm[2])

    def _arm_and_visitor(self, world: World) -> Iterator[Drawable]:
        """Yield the arm's parts, and the palm and forearm of any visitor."""
        for box in hulls.arm_boxes(self._rig, world.pose):
            yield box.mean(axis=0), box, partial(self._draw_box, box, self._conditions.arm)
        face = hulls.sliding_hull(self._rig, world.pose, world.disks)
        if face is not None:
            yield face.mean(axis=0), face, partial(self._draw_round, face, STEEL)
        if palm_mm := world.visitor_mm:  # The forearm reaches in from the nearer side.
            forearm_mm = np.add(palm_mm, (0.0, 170.0 if palm_mm[1] > 0 else -170.0, 10.0))
            for middle_mm, sizes_mm in ((palm_mm, (80, 100, 35)), (forearm_mm, (55, 250, 45))):
                box = middle_mm + hulls.CORNERS * sizes_mm
                yield middle_mm, box, partial(self._draw_box, box, SKIN)

    def _dots(self, pose: Pose) -> Iterator[Drawable]:
        """Yield the cards on the hand, each with its dot."""
        palm = palm_box(self._rig)
        ahead_mm = self._rig.arm.hand_mm + (palm.back_mm + palm.front_mm) / 2 + 1
        [before_palm_mm] = on_the_hand_mm(self._rig, pose, np.array([(ahead_mm, 0, 0)]))
        for card_mm, colour in zip(self._cards, self._conditions.dots, strict=True):
            corners, rim = np.split(on_the_hand_mm(self._rig, pose, card_mm), [4])
            # Seen from the side, a card may be further than the middle of the palm that it is on.
            sorted_by_mm = min(rim.mean(axis=0), before_palm_mm, key=self._distance_mm)
            yield sorted_by_mm, corners, partial(self._draw_card, corners, rim, colour)

    def _disks(self, world: World) -> Iterator[Drawable]:
        """Yield each disk. Those of one stack are sorted by its axis, so from the bottom up."""
        disks = self._rig.disks
        cones = self._rig.guide.disk_solids()
        socket_mm = max([disks.hole_mm, *(cone.diameter_mm for cone in cones)])
        for index, place in enumerate(world.disks):
            post = next((p for p in self._posts if place.off_axis_mm(p) < socket_mm / 2), place)
            middle_mm = post.x_mm, post.y_mm, place.z_mm + disks.thickness_mm / 2
            axis = world.disk_axes[index] if world.disk_axes else UP
            lay = partial(_lay, foot_mm=place, axis=axis)
            hull = lay(hulls.cylinder((0, 0, 0), disks.diameters_mm[index], disks.thickness_mm))
            colour = self._conditions.disks[index % len(self._conditions.disks)]
            yield middle_mm, hull, partial(self._draw_disk, hull, lay, colour)

    def _post_pieces(self, world: World) -> Iterator[Drawable]:
        """Yield the pegs or cones. A peg is cut into what shows between and above its disks."""
        painters = {Role.PEG: self._draw_silhouette, Role.CONE: self._draw_round}
        for post in self._posts:
            cuts_mm = [post.bottom_mm, np.inf]
            for place in world.disks:
                if place.off_axis_mm(post) < self._rig.disks.hole_mm / 2:
                    cuts_mm += [place.z_mm, place.z_mm + self._rig.disks.thickness_mm]
            for low_mm, high_mm in np.minimum(sorted(cuts_mm), post.top_mm).reshape(-1, 2):
                if high_mm - low_mm > 1:
                    hull = hulls.column_hull(post.between(low_mm, high_mm))
                    draw = partial(painters[post.role], hull, self._conditions.plinth)
                    yield (post.x_mm, post.y_mm, low_mm), hull, draw

    def _scenery(self, light: float) -> Pixels:
        """Return a picture of the table and the blocks on it, with this share of the lamp."""
        grain = np.random.default_rng(0).standard_normal((GRAIN_CELLS, GRAIN_CELLS))
        square = hulls.CORNERS[1::2]
        patch_mm = np.add((self._rig.rest.radius_mm, 0, 0), square * (300, 600, 0))
        on_to_the_table = cv2.getPerspectiveTransform(
            np.float32((square[:, :2] + 0.5) * (GRAIN_CELLS - 1)),
            np.float32(self._viewpoint.project(patch_mm)),
        )
        brightness = cv2.warpPerspective(
            1 + 0.03 * grain.astype(np.float32),
            on_to_the_table,
            self._viewpoint.size_px,
            borderMode=cv2.BORDER_REFLECT,
        )
        shade = self._shades(self._conditions.table, UP[None], np.zeros((1, 3)), light)[0]
        brightness = np.nan_to_num(brightness, nan=1.0)  # The horizon has no place on the table.
        table = brightness[..., None] * np.array(shade, np.float32)
        self._picture = np.clip(table, 0, 255).astype(np.uint8)
        blocks = plinths(self._rig)
        if self._rig.rest.support_height_mm:
            blocks.append(rest_block(self._rig))
        for box in sorted(map(hulls.block_box, blocks), key=self._distance_mm, reverse=True):
            self._draw_box(box, self._conditions.plinth, light)
        return np.asarray(self._picture)

    def _cast_shadows(self, solids: list[Floats]) -> None:
        """Darken the table and the plinths' tops where these hulls hide the lamp from them."""
        on_table, on_plinths = (
            self._mask(
                [
                    hull - np.maximum(hull[:, 2:] - plane_mm, 0) * self._lamp / self._lamp[2]
                    for hull in solids
                ]
            )
            for plane_mm in (0.0, self._feet_mm[:, 2].min())
        )
        cv2.copyTo(on_plinths & self._plinth_tops, self._plinths, on_table)  # They hide the table.
        cv2.copyTo(self._shaded_scenery, on_table, self._picture)

    def _draw_box(self, box: Floats, colour: Colour, light: float = 1.0) -> None:
        """Draw a box from its eight corners, with this share of the lamp's light."""
        faces = box[BOX_FACES]
        self._draw_faces(faces, faces.mean(axis=1) - box.mean(axis=0), colour, light)

    def _draw_disk(self, hull: Floats, lay: Callable[[Floats], Floats], colour: Colour) -> None:
        """Draw a disk, with any hole, cone and washer. `lay` moves its points to where it lies."""
        disks = self._rig.disks
        self._draw_round(hull, colour)
        for cone in self._rig.guide.disk_solids():
            self._draw_round(lay(hulls.column_hull(cone)), colour)
        washer_mm = self._rig.guide.washer_mm
        top_mm = UP * (disks.thickness_mm + disks.cone_height_mm)
        for diameter_mm, paint, light in (
            (disks.hole_mm, colour, IN_A_HOLE),
            (washer_mm, STEEL, 1.0),
            (WASHER_HOLE * washer_mm, colour, IN_A_HOLE),
        ):
            if diameter_mm:
                circle = lay(top_mm + hulls.RING * diameter_mm / 2)
                self._draw_faces(circle[None], hull[[hulls.SIDES]] - hull[[0]], paint, light)

    def _draw_card(self, corners: Floats, rim: Floats, colour: Colour) -> None:
        """Draw a black card and its dot, if they face the camera."""
        facing = np.cross(corners[1] - corners[0], corners[2] - corners[1])[None]
        self._draw_faces(corners[None], facing, CARD_COLOUR)
        self._draw_faces(rim[None], facing, colour)

    def _draw_round(self, hull: Floats, colour: Colour) -> None:
        """Draw a cylinder or a blunt cone, from its lower and its upper ring of points."""
        lower, upper = np.split(hull, 2)
        bands = np.concatenate([lower[BANDS], upper[BANDS[:, ::-1]]], axis=1)
        across = bands[:, 2] - bands[:, 0]
        slant = bands[:, 4] - bands[:, 1]
        self._draw_faces(bands, np.cross(across, slant), colour)
        axis = upper.mean(axis=0) - lower.mean(axis=0)
        self._draw_faces(np.stack([upper, lower]), np.stack([axis, -axis]), colour)

    def _draw_silhouette(self, hull: Floats, colour: Colour) -> None:
        """Fill the outline of a solid that is too thin to show any shading."""
        shade = self._shades(colour, UP[None], hull[:1], light=0.4)[0]
        cv2.fillConvexPoly(self._picture, self._outline(hull), shade, cv2.LINE_AA)

    def _draw_faces(
        self, faces: Floats, normals: Floats, colour: Colour, light: float = 1.0
    ) -> None:
        """Draw those of some flat polygons whose outward normals face the camera."""
        facing = np.sum(normals * (self._viewpoint.position_mm - faces[:, 0]), axis=1) > 0
        corners = self._viewpoint.project(faces[facing]) * 2**SUBPIXEL_BITS
        shades = self._shades(colour, normals[facing], faces[facing, 0], light)
        for polygon, shade in zip(np.rint(corners).astype(np.int32), shades, strict=True):
            cv2.fillConvexPoly(self._picture, polygon, shade, cv2.LINE_8, SUBPIXEL_BITS)

    def _shades(
        self, colour: Colour, normals: Floats, places: Floats, light: float
    ) -> list[list[float]]:
        """Return each face's blue, green and red, from diffuse light and a white highlight.

        `light` is the share of the lamp's light that reaches the faces.
        """
        conditions = self._conditions
        normals = _unit(normals)
        direct = light * np.maximum(normals @ self._lamp, 0)
        diffuse = conditions.ambient + (1 - conditions.ambient) * direct
        halfway = _unit(_unit(self._viewpoint.position_mm - places) + self._lamp)
        highlight = light * conditions.gloss * np.sum(normals * halfway, axis=1) ** 20
        rgb = np.outer(diffuse, colour) + 255 * np.where(direct > 0, highlight, 0.0)[:, None]
        shades: list[list[float]] = (rgb * conditions.gains)[:, ::-1].clip(0, 255).tolist()
        return shades

    def _mask(self, solids: list[Floats]) -> Pixels:
        """Return an image that is 1 where the camera sees any of these hulls, and 0 elsewhere."""
        mask = np.zeros(self._viewpoint.size_px[::-1], np.uint8)
        for hull in solids:
            cv2.fillConvexPoly(mask, self._outline(hull), 1)
        return mask

    def _outline(self, hull: Floats) -> np.ndarray:
        """Return the convex outline, in whole pixels, of points in space."""
        return np.asarray(cv2.convexHull(np.rint(self._viewpoint.project(hull)).astype(np.int32)))

    def _distance_mm(self, points_mm: ArrayLike) -> float:
        """Return the distance from the camera to a point, or to the mean of several."""
        middle = np.reshape(points_mm, (-1, 3)).mean(axis=0)
        return float(np.linalg.norm(middle - self._viewpoint.position_mm))


def _cards_mm(rig: Rig, conditions: PictureConditions) -> list[Floats]:
    """Return, for each dot, its card's four corners and then its rim, as places on the hand."""
    diameter_mm = conditions.dot_mm or dot_diameter_mm(rig)
    square = CARD_IN_DOTS * np.array([(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)])
    outlines_mm = np.vstack([square, hulls.RING[:, [2, 0, 1]]]) * diameter_mm / 2
    places = zip(dot_places_mm(rig, diameter_mm), conditions.dots_off_mm, strict=True)
    return [np.add(place_mm, (0, *off_mm)) + outlines_mm for place_mm, off_mm in places]


def _lay(points_mm: Floats, foot_mm: ArrayLike, axis: ArrayLike) -> Floats:
    """Move the points of a level disk at the origin to one at `foot_mm`, tilted to face `axis`."""
    x, y, z = np.asarray(axis)
    bearing = np.arctan2(y, x)
    hinge = np.array([-np.sin(bearing), np.cos(bearing), 0.0])
    rotation = cv2.Rodrigues(hinge * np.arctan2(np.hypot(x, y), z))[0]
    return np.asarray(points_mm @ rotation.T + foot_mm)


def _unit(vectors: Floats) -> Floats:
    """Return the vectors scaled to length 1. A zero vector stays zero."""
    return np.asarray(vectors / np.sqrt(np.sum(vectors**2, axis=-1, keepdims=True) + 1e-12))
