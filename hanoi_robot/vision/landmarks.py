"""Short stretches of the plinths' and pegs' edges, which show a bump to a fraction of a pixel.

An edge stays where it is when the lamp moves, even if its contrast reverses. Each *landmark* shows
only how far it has moved across itself, so it takes a few hundred to place the camera.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.hulls import SIDES, block_box, column_hull
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import Column, Role
from hanoi_robot.rig.solids import plinths, standing_solids, stations
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.vision.alignment import LARGEST_BUMP_DEG, gradients, log_brightness
from hanoi_robot.vision.masks import filled, grown

_LENGTH_PX = 7
"""The length of a landmark along its edge."""
_STEP_PX = 0.5
_LEAST_SLOPE = 2.0
"""An edge changes the colours, out of 255, by at least this much from pixel to pixel."""
_FAINT_EDGE = 0.012
"""A change of log brightness from one pixel to the next that counts as half an edge."""
_MOST_ON_AN_EDGE = 8
"""More would add nothing, since a moved lamp shifts them all alike."""
_LEAST_APART_PX = 6.0
"""Of two edges that are nearer than this, another lamp may show the other."""
_FIRST_REACH_PX = 5.0
"""How far a real edge may be from where the rig file and the viewpoint put it."""
_REACH_PX = 2.5
"""How far it may be from where the search for a bump puts it."""
_STEADY_PX = 0.3
_STEADY_SHARE = 0.75
"""A landmark is kept if it is within `_STEADY_PX` of its place in this share of the pictures."""
_SPREAD_PX = 16
"""How far one plinth may have moved against the others, and still be found."""
_MOVED_GAIN = 1.15
_CHANCE_SCORE = 1.5
"""It has moved if its edges match this many times as well elsewhere, and by so many more."""


class Landmarks(NamedTuple):
    """A set of landmarks. Each array has a row for each."""

    points_mm: Floats
    pegs: NDArray[np.intp]
    """The index of the nearest peg, with which it moves."""
    pixels: Floats
    normals: Floats
    """The unit vector across the edge, in the picture."""

    def only(self, wanted: np.ndarray) -> "Landmarks":
        """Return the landmarks that an array of booleans picks."""
        return Landmarks(*(field[wanted] for field in self))


def choose_landmarks(
    rig: Rig, viewpoint: Viewpoint, arrangement: Arrangement, pictures: Sequence[Pixels]
) -> Landmarks:
    """Return the puzzle's edges that show steadily in pictures, and that no disk covers."""
    points_mm, normals = map(np.array, zip(*_points_on_edges(rig, viewpoint), strict=True))
    feet_mm = np.array([peg.foot_mm for peg in stations(rig).values()])
    pegs = np.linalg.norm(points_mm[:, None] - feet_mm, axis=2).argmin(axis=1)
    drawn = Landmarks(points_mm, pegs, viewpoint.project(points_mm), normals)
    drawn = drawn.only(_are_in_sight(rig, viewpoint, [arrangement], drawn.pixels))

    found = drawn._replace(pixels=_edges_px(typical_picture(pictures), drawn, _FIRST_REACH_PX))
    found = found.only(np.isfinite(found.pixels[:, 0]))
    sightings = np.array([_edges_px(picture, found, _REACH_PX) for picture in pictures])
    in_place = np.linalg.norm(sightings - found.pixels, axis=2) < _STEADY_PX
    return found.only(in_place.mean(axis=0) >= _STEADY_SHARE)


def find_landmarks(
    picture: Pixels, landmarks: Landmarks, sure: np.ndarray, focal_px: float
) -> Floats:
    """Return where each landmark's edge is in a picture, or NaN where none shows.

    The camera may have been bumped since, and each plinth may have been moved a little. The
    search for that uses only the `sure` landmarks, since disks make chance matches.
    """
    roughly = landmarks._replace(pixels=_rough_px(picture, landmarks, sure, focal_px))
    return _edges_px(picture, roughly, _REACH_PX)


def never_covered(rig: Rig, viewpoint: Viewpoint, landmarks: Landmarks) -> np.ndarray:
    """Say for each landmark whether it shows wherever the disks are."""
    towers = [Arrangement.tower(rig.disks.count, peg, rig.pegs.names) for peg in rig.pegs.names]
    return _are_in_sight(rig, viewpoint, towers, landmarks.pixels)


def wobble_px(pictures: Sequence[Pixels], landmarks: Landmarks) -> float:
    """Return the most by which the puzzle has shifted from these landmarks in any of the pictures.

    It is judged by the worse third of them, since an edge does not show a shift along itself.
    """
    sightings = np.array([_edges_px(picture, landmarks, _REACH_PX) for picture in pictures])
    shifts_px = np.linalg.norm(sightings - landmarks.pixels, axis=2)
    return float(np.quantile(np.nan_to_num(shifts_px, nan=_REACH_PX), 2 / 3, axis=1).max())


def typical_picture(pictures: Sequence[Pixels]) -> Pixels:
    """Return the median of pictures, which leaves out the arm and its shadow as they move."""
    return np.asarray(np.median(pictures, axis=0), np.uint8)


def _points_on_edges(rig: Rig, viewpoint: Viewpoint) -> Iterator[tuple[Floats, Floats]]:
    """Yield points along the edges that face the camera, each with its normal in the picture."""
    edges = [edge for block in plinths(rig) for edge in _box_edges(block_box(block), viewpoint)]
    for peg in stations(rig).values():
        edges += [edge for post in rig.guide.solids(peg) for edge in _outline(post, viewpoint)]
    ends_px = viewpoint.project(edges)
    for index, (start_mm, end_mm) in enumerate(edges):
        along_px = ends_px[index, 1] - ends_px[index, 0]
        others_px = np.delete(ends_px, index, axis=0)
        length_px = float(np.linalg.norm(along_px))
        count = min(int(length_px / _LENGTH_PX), _MOST_ON_AN_EDGE)
        for step in range(count):
            point_mm = start_mm + (end_mm - start_mm) * (step + 0.5) / count
            normal = np.array([along_px[1], -along_px[0]]) / length_px
            if not _has_a_twin(viewpoint.project(point_mm), normal, others_px):
                yield point_mm, normal


def _has_a_twin(pixel: Floats, normal: Floats, ends_px: Floats) -> bool:
    """Say whether any edge, given by its two ends, runs close alongside a landmark."""
    across_px = (ends_px - pixel) @ normal
    along_px = (ends_px - pixel) @ (-normal[1], normal[0])
    with np.errstate(divide="ignore", invalid="ignore"):
        slopes = np.diff(across_px)[:, 0] / np.diff(along_px)[:, 0]
        apart_px = across_px[:, 0] - slopes * along_px[:, 0]
    passes = along_px.prod(axis=1) < 0
    return bool(np.any(passes & (np.abs(slopes) < 0.5) & (np.abs(apart_px) < _LEAST_APART_PX)))


def _box_edges(corners_mm: Floats, viewpoint: Viewpoint) -> Iterator[tuple[Floats, Floats]]:
    """Yield the two ends of each edge of a box that borders a face which the camera sees."""
    middle_mm = corners_mm.mean(axis=0)
    cube = corners_mm.reshape(2, 2, 2, 3)
    seen = set()
    for axis, side in itertools.product(range(3), range(2)):
        face_mm = cube.take(side, axis).mean(axis=(0, 1))
        if (face_mm - middle_mm) @ (viewpoint.position_mm - face_mm) > 0:
            numbers = np.arange(8).reshape(2, 2, 2).take(side, axis)
            seen |= {tuple(ends) for ends in np.vstack([numbers, numbers.T]).tolist()}
    for start, end in sorted(seen):
        yield corners_mm[start], corners_mm[end]


def _outline(post: Column, viewpoint: Viewpoint) -> Iterator[tuple[Floats, Floats]]:
    """Yield the two ends of each straight piece of a peg's or a cone's left and right outline."""
    rings_mm = column_hull(post).reshape(-1, SIDES, 3)
    rightward_px = viewpoint.project(rings_mm[0])[:, 0]
    for side in (rightward_px.argmin(), rightward_px.argmax()):
        yield from itertools.pairwise(rings_mm[:, side])


def _are_in_sight(
    rig: Rig, viewpoint: Viewpoint, arrangements: Sequence[Arrangement], pixels: Floats
) -> np.ndarray:
    """Say for each pixel whether it is within the picture, and clear of all these disks."""
    play_mm = 2 * rig.guide.play_mm
    hulls = [
        viewpoint.project(column_hull(solid._replace(diameter_mm=solid.diameter_mm + play_mm)))
        for arrangement in arrangements
        for solid in standing_solids(rig, arrangement)
        if isinstance(solid, Column) and solid.role is Role.DISK
    ]
    covered = grown(filled(hulls, viewpoint.size_px), _REACH_PX)
    inside = (pixels > _LENGTH_PX) & (pixels < np.subtract(viewpoint.size_px, _LENGTH_PX))
    columns, rows = np.where(inside, pixels, 0).astype(int).T
    return np.asarray(inside.all(axis=1) & (covered[rows, columns] == 0))


def _edges_px(picture: Pixels, landmarks: Landmarks, reach_px: float) -> Floats:
    """Return the sharpest edge within `reach_px` across each landmark, or NaN if there is none."""
    if not len(landmarks.pixels):
        return landmarks.pixels
    across_px = np.arange(-reach_px - 1, reach_px + 1.1, _STEP_PX)
    along_px = np.arange(_LENGTH_PX) - _LENGTH_PX // 2
    normals = landmarks.normals[:, None, None]
    tangents = normals[..., ::-1] * (-1, 1)
    grid = normals * across_px[:, None, None] + tangents * along_px[:, None]
    grid = (grid + landmarks.pixels[:, None, None]).astype(np.float32)
    samples = cv2.remap(
        picture.astype(np.float32),
        grid.reshape(len(grid), -1, 2),
        None,
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    )
    profiles = samples.reshape(*grid.shape[:3], 3).mean(axis=2)
    slopes = np.sqrt(np.mean(np.gradient(profiles, _STEP_PX, axis=1) ** 2, axis=2))

    steepest = slopes.max(axis=1, keepdims=True)
    peaks_px = across_px[slopes.argmax(axis=1)]
    # The middle of the peak's upper half is steadier in noise than its highest sample.
    near_the_peak = np.abs(across_px - peaks_px[:, None]) < 2
    weights = np.maximum(slopes - steepest / 2, 1e-9) * near_the_peak
    offsets_px = weights @ across_px / weights.sum(axis=1)
    shows = (steepest[:, 0] > _LEAST_SLOPE) & (np.abs(peaks_px) <= reach_px)
    edges_px = landmarks.pixels + offsets_px[:, None] * landmarks.normals
    return np.where(shows[:, None], edges_px, np.nan)


def _edge_directions(picture: Pixels) -> Floats:
    """Return the cosine and sine of twice the angle of the edge at each pixel, faded if faint.

    Each colour counts, since a plinth in shade can be as bright as the table.
    """
    across, down = gradients(log_brightness(cv2.GaussianBlur(picture, (0, 0), 0.8)))
    tensor = [np.mean(each, axis=2) for each in (across**2, down**2, across * down)]
    strength = tensor[0] + tensor[1] + np.float32(_FAINT_EDGE**2)
    return np.dstack([(tensor[0] - tensor[1]) / strength, 2 * tensor[2] / strength])


def _rough_px(picture: Pixels, landmarks: Landmarks, sure: np.ndarray, focal_px: float) -> Floats:
    """Return each landmark's place to about a pixel, by sliding and rolling them over the edges."""
    reach_px = round(focal_px * math.tan(math.radians(LARGEST_BUMP_DEG)))
    border_px = 2 * reach_px
    edges = cv2.GaussianBlur(_edge_directions(picture), (0, 0), 1.0)
    edges = cv2.copyMakeBorder(edges, *[border_px] * 4, cv2.BORDER_CONSTANT)
    planes = np.ascontiguousarray(np.moveaxis(edges, 2, 0))
    doubled = 2 * np.arctan2(landmarks.normals[:, 1], landmarks.normals[:, 0])
    directions = np.column_stack([np.cos(doubled), np.sin(doubled)]).astype(np.float32)
    middle_px = landmarks.pixels.mean(axis=0)
    pegs = np.unique(landmarks.pegs)

    def rolled(roll_deg: float) -> tuple[Floats, Floats]:
        """Return the landmarks' pixels after a roll, and each peg's score for every shift."""
        turn = cv2.getRotationMatrix2D(middle_px.tolist(), roll_deg, 1.0)
        pixels = landmarks.pixels @ turn[:, :2].T + turn[:, 2]
        side = 2 * reach_px + 1
        scores = np.zeros((pegs.max() + 1, side, side), np.float32)
        corners = np.rint(pixels).astype(int) + border_px - reach_px
        rows = zip(landmarks.pegs[sure], corners[sure], directions[sure], strict=True)
        for peg, (left, top), (cos, sin) in rows:
            window = planes[:, top : top + side, left : left + side]
            scores[peg] += cos * window[0] + sin * window[1]
        return pixels, scores

    rolls_deg = np.arange(-LARGEST_BUMP_DEG, LARGEST_BUMP_DEG + 0.1).tolist()
    pixels, scores = max(map(rolled, rolls_deg), key=lambda each: each[1].sum(axis=0).max())
    together = scores.sum(axis=0)
    rows, columns = np.indices(together.shape)
    best_row, best_column = np.unravel_index(together.argmax(), together.shape)
    apart_px = np.hypot(rows - best_row, columns - best_column)
    for peg in pegs:
        _, with_the_others, _, shift = cv2.minMaxLoc(scores[peg], np.uint8(apart_px <= _REACH_PX))
        _, alone, _, own_shift = cv2.minMaxLoc(scores[peg], np.uint8(apart_px <= _SPREAD_PX))
        if alone > _MOVED_GAIN * with_the_others + _CHANCE_SCORE:
            shift = own_shift
        pixels[landmarks.pegs == peg] += np.subtract(shift, reach_px)
    return pixels
