"""Makes a record from several visits to each stop: where the dots were, and how surely."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hanoi_robot.drift.effects import AtThePegs, by_joint
from hanoi_robot.drift.model import DOT_SIGMA_PX, DotCamera
from hanoi_robot.drift.record import DriftRecord, SeenAtStop, Shot, Tour
from hanoi_robot.drift.store import layout_digest
from hanoi_robot.errors import MachineError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import DOT_COLOURS, dot_diameter_mm, dot_places_mm
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm
from hanoi_robot.vision.landmarks import Landmarks, choose_landmarks, wobble_px
from hanoi_robot.vision.reader import PictureReader
from hanoi_robot.vision.table_grain import choose_patches
from hanoi_robot.vision.viewpoint_fit import marked_mm

ROUNDS = 4
"""How often a recording visits each stop."""
WIDEST_PX = 800
"""A wider picture is shrunk to this, which bounds the time of a check."""
LEAST_FIRST_STOPS = 2
LEAST_STOPS = 4
LEAST_LANDMARKS = 6
"""For each peg."""
MOST_WOBBLE_PX = 0.6
MARK_SIGMA_PX = 1.5
"""How far a click, or a calibrated hand, may be from where the camera should see it."""
SCATTERS_DEG = np.geomspace(0.02, 2.0, 100)
"""The scatters among which the likeliest is chosen."""
ALARM_SCATTERS = 2.5
ALARM_PX = 1.1
"""The alarm is so many times the hand's scatter, and so many pixels for a bump, in quadrature."""
AGAIN = "record again"


def first_guess(rig: Rig, reader: PictureReader) -> tuple[DotCamera, Floats]:
    """Return the camera as its teaching and any later bump place it, and the pegs' marks in it."""
    view = reader.view
    taught = view.viewpoint
    marks_px = np.vstack([view.marks[peg] for peg in rig.pegs.names])
    if reader.bump is not None:
        rays = np.insert(marks_px * view.scale, 2, 1, axis=1) @ reader.bump.T
        marks_px = rays[:, :2] / rays[:, 2:] / view.scale
    shrink = min(WIDEST_PX / taught.size_px[0], 1.0)
    width, height = (round(side * shrink) for side in taught.size_px)
    viewpoint = replace(taught, focal_px=taught.focal_px * shrink, size_px=(width, height))
    camera = DotCamera(rig, viewpoint, dot_places_mm(rig))
    marks_px = (marks_px + 0.5) * shrink - 0.5
    return _fitted(camera, marks_px, np.empty((0, len(rig.arm.pose_joints) + 1)), []), marks_px


def blind_stops(shots: Sequence[Shot]) -> set[int]:
    """Return the numbers of the stops at which some shot lacks a dot."""
    return {shot.stop for shot in shots if np.isnan(shot.dots_px).any()}


def dots_not_seen(shots: Sequence[Shot]) -> MachineError:
    """Return the error for shots in too few of which both dots were found."""
    found = np.isfinite([shot.dots_px[:, 0] for shot in shots]).sum(axis=0)
    turquoise, lime = (
        f"the {colour} dot in {n}" for colour, n in zip(DOT_COLOURS, found, strict=True)
    )
    return MachineError(
        f"In {len(shots)} poses, the camera found {turquoise} and {lime}. Stick both on the hand "
        "as `hanoi-robot parts` shows, with the turquoise one on a visitor's left. Light them "
        f"from the front, keep the view clear, and {AGAIN}."
    )


def make_record(
    guess: DotCamera, marks_px: Floats, tour: Tour, shots: Sequence[Shot], disks: Arrangement
) -> DriftRecord:
    """Return the record of some shots, or raise MachineError if they cannot serve as one.

    A stop at which a dot was ever missing is left out.
    """
    rig = guess.rig
    kept = sorted(set(range(len(tour.stops))) - blind_stops(shots))
    first = tuple(stop for number, stop in enumerate(tour.first) if number in kept)
    more = tuple(tour.stops[number] for number in kept[len(first) :])
    if len(first) < LEAST_FIRST_STOPS or len(kept) < LEAST_STOPS:
        raise dots_not_seen(shots)
    visits = [[shot for shot in shots if shot.stop == number] for number in kept]
    dots_px = np.array([[shot.dots_px for shot in each] for each in visits])
    poses = np.array([tour.stops[number].pose for number in kept])
    camera = _fitted(guess, marks_px, poses, dots_px.mean(axis=1))
    landmarks = _steady_landmarks(camera, disks, shots)
    patches = choose_patches(rig, camera.viewpoint, [shot.picture for shot in shots])
    scatter_deg = _scatter_deg(camera, poses, dots_px)
    return DriftRecord(
        layout=layout_digest(rig),
        tour=Tour(bound=tour.bound, over_mm=tour.over_mm, first=first, more=more),
        seen=tuple(_mean_of(rig, each) for each in visits),
        viewpoint=camera.viewpoint,
        dot_places_mm=camera.dot_places_mm.round(2).tolist(),
        edges=tuple(zip(*(field.round(3).tolist() for field in landmarks), strict=True)),
        table=tuple(
            (point_mm.round(2).tolist(), pixel.tolist(), grain.tobytes().hex())
            for point_mm, pixel, grain in zip(*patches, strict=True)
        ),
        scatter_deg=round(scatter_deg, 3),
        alarm_mm=round(_alarm_mm(camera, scatter_deg), 1),
    )


def _mean_of(rig: Rig, visits: Sequence[Shot]) -> SeenAtStop:
    """Return the mean of the visits to one stop, with readings by the corrected zeros."""
    zeros_deg, _ = by_joint(rig, visits[0].correction)
    readings_deg = np.mean([shot.readings_deg for shot in visits], axis=0)
    readings_deg += zeros_deg[: len(readings_deg)]
    dots_px = np.mean([shot.dots_px for shot in visits], axis=0)
    return SeenAtStop(
        dots_px=dots_px.round(3).tolist(), readings_deg=readings_deg.round(3).tolist()
    )


def _fitted(
    guess: DotCamera, marks_px: Floats, poses: Floats, dots_px: Floats | Sequence[Floats]
) -> DotCamera:
    """Return the viewpoint and the dots' places that best explain the marks and the dots.

    The dots lie well above and behind the pegs, so they settle what marks in a row cannot.
    """
    from scipy.optimize import least_squares

    rig = guess.rig
    was = guess.viewpoint
    points_mm = np.vstack(list(marked_mm(rig).values()))
    distance_mm = math.dist(was.position_mm, puzzle_centre_mm(rig))

    def camera_at(sigmas: Floats) -> DotCamera:
        """Return the camera whose figures are so many standard deviations from the guess's."""
        shift, turn, zoom, dots = np.split(sigmas, [3, 6, 7])
        x_mm, y_mm, z_mm = (was.position_mm + 0.1 * distance_mm * shift).tolist()
        angles_deg = np.add((was.bearing_deg, was.down_deg, was.roll_deg), 5 * turn)
        bearing, down, roll = angles_deg.tolist()
        focal_px = was.focal_px * math.exp(0.1 * zoom[0])
        viewpoint = Viewpoint((x_mm, y_mm, z_mm), bearing, down, roll, focal_px, was.size_px)
        return DotCamera(
            rig, viewpoint, guess.dot_places_mm + dot_diameter_mm(rig) * dots.reshape(2, 3)
        )

    def residuals(sigmas: Floats) -> Floats:
        """Return the marks' and the dots' misses, and each figure's change, all in sigmas."""
        camera = camera_at(sigmas)
        mark_misses = camera.viewpoint.project(points_mm) - marks_px
        dot_misses = camera.dots_px(poses) - np.reshape(dots_px, (-1, 2, 2))
        return np.append(np.append(mark_misses, dot_misses) / MARK_SIGMA_PX, sigmas)

    return camera_at(least_squares(residuals, np.zeros(13)).x)


def _steady_landmarks(camera: DotCamera, disks: Arrangement, shots: Sequence[Shot]) -> Landmarks:
    """Return the puzzle's landmarks, or raise MachineError if they are few or the camera shook."""
    pictures = [shot.picture for shot in shots]
    landmarks = choose_landmarks(camera.rig, camera.viewpoint, disks, pictures)
    for index, peg in enumerate(camera.rig.pegs.names):
        if np.count_nonzero(landmarks.pegs == index) < LEAST_LANDMARKS:
            raise MachineError(
                f"The edges of peg {peg} and its plinth do not show steadily, so a bump to the "
                "camera could not be told from drift. Fix the camera firmly, stand the plinths "
                f"on a table of another shade, and {AGAIN}."
            )
    if wobble_px(pictures, landmarks) > MOST_WOBBLE_PX:
        raise MachineError(
            "The camera moved, or something came in front of the puzzle, during the recording. "
            f"Fix the camera firmly, keep the view clear, and {AGAIN}."
        )
    return landmarks


def _scatter_deg(camera: DotCamera, poses: Floats, dots_px: Floats) -> float:
    """Return the likeliest scatter of the joints, given the dots at each visit to each stop."""
    visits = dots_px.shape[1]
    strays_px = (dots_px - dots_px.mean(axis=1, keepdims=True)).reshape(len(poses), visits, 4)
    spreads = strays_px.swapaxes(1, 2) @ strays_px / (visits - 1)
    px_per_deg = camera.px_per_deg(poses)
    by_scatter = px_per_deg @ px_per_deg.swapaxes(1, 2)
    # Half of a dot's usual error is from a changed lamp, which a recording does not have.
    noises = SCATTERS_DEG[:, None, None, None] ** 2 * by_scatter + (DOT_SIGMA_PX / 2) ** 2 * np.eye(
        4
    )
    _, log_volumes = np.linalg.slogdet(noises)
    misfits = np.trace(np.linalg.solve(noises, spreads[None]), axis1=2, axis2=3)
    return float(SCATTERS_DEG[(log_volumes + misfits).sum(axis=1).argmin()])


def _alarm_mm(camera: DotCamera, scatter_deg: float) -> float:
    """Return how far off the hand must seem to be, for that not to be chance."""
    rig = camera.rig
    scatter_mm = scatter_deg * np.linalg.norm(AtThePegs(rig).mm_per_deg(), axis=(1, 2)).max()
    distance_mm = math.dist(camera.viewpoint.position_mm, puzzle_centre_mm(rig))
    pixel_mm = distance_mm / camera.viewpoint.focal_px
    return math.hypot(ALARM_SCATTERS * scatter_mm, ALARM_PX * pixel_mm)
