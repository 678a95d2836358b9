"""Finds what has moved, from a check's pictures: a joint, the camera, the puzzle or a dot."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hanoi_robot.drift.effects import worst_mm
from hanoi_robot.drift.explanations import STRAY_SIGMAS, explain
from hanoi_robot.drift.model import Changes, CheckModel
from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.rig import Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.landmarks import find_landmarks, never_covered, typical_picture, wobble_px
from hanoi_robot.vision.table_grain import find_patches

LEAST_FOUND_SHARE = 0.2
"""A peg is found if as many of its landmarks fit as this share of those that no disk covers."""
LONE_DOT_PX = 25.0
"""A dot without its partner that is further than this from its place may be something else."""
MOST_WOBBLE_PX = 0.6
LEAST_SHOWN_SHARE = 0.3
"""A dot that shows in no more than this share of the shots is missing."""
MISFIT_SIGMAS = 8.0
"""Nothing explains the pictures if the hand's chi squared is this far above its mean."""
PUZZLE_SHARE = 0.5
"""After a bump to the camera, a pushed puzzle can pass in part for a slip of the base."""


@dataclass(frozen=True)
class Diagnosis:
    """What a check's pictures show. Distances are the worst at any peg."""

    mm: float
    """How far the hand is off."""
    joints_mm: float
    """How much of that is the joints' doing."""
    drift: Drift
    """The joints' whole drift since calibration."""
    lowered_mm: float
    """How far the hand is too low."""
    likely_joint: str
    """The joint whose change moves the hand most."""
    sag_is_likelier: bool
    """Whether that joint's sag moves the hand more than its zero does."""
    pegs_mm: dict[str, float]
    """How far each peg has moved."""
    dots_mm: tuple[float, ...]
    """How far each dot has moved on the hand. It is infinite for one that was mostly not found."""
    loose_joint: str | None
    """A joint that stops in a different place each time, if there is one."""
    lost_pegs: tuple[str, ...]
    """The pegs whose edges were not found."""
    camera_shook: bool
    """Whether the camera moved from picture to picture."""
    is_explained: bool
    """Whether what has moved accounts for every shot."""
    due_px: Floats
    """For each shot, where the dots would be if only the camera had moved."""

    @property
    def blames_the_puzzle(self) -> bool:
        """Whether a peg has moved so far that it, and not the joints, may be the whole cause."""
        return max(self.pegs_mm.values()) > PUZZLE_SHARE * self.joints_mm


def diagnose(rig: Rig, record: DriftRecord, assumed: Drift, shots: Sequence[Shot]) -> Diagnosis:
    """Return what has moved, for a calibrated `rig` whose drift was `assumed` before."""
    shots = _without_doubtful_dots(record, shots)
    pictures = [shot.picture for shot in shots]
    landmarks = record.landmarks
    sure = never_covered(rig, record.viewpoint, landmarks)
    typical = typical_picture(pictures)
    edges_px = find_landmarks(typical, landmarks, sure, record.viewpoint.focal_px)
    shown = np.isfinite(edges_px[:, 0])
    patches_px = find_patches(typical, record.patches, landmarks.pixels[shown], edges_px[shown])
    model = CheckModel(rig, record, assumed, shots, edges_px, patches_px)
    changes, likeliest = explain(rig, model, record.scatter_deg, len(shots))

    edge_misses, _, hand_misses = model.misses(changes)
    fitting = shown.copy()
    fitting[shown] = np.abs(edge_misses) < STRAY_SIGMAS
    found = landmarks._replace(pixels=edges_px)
    lost_pegs = _lost_pegs(rig, landmarks.pegs[sure], landmarks.pegs[fitting])
    shook = not lost_pegs and wobble_px(pictures, found.only(fitting)) > MOST_WOBBLE_PX

    turns_deg = model.joint_turns_deg(changes)
    puzzle_mm = model.puzzle_shifts_mm(changes)
    hand_mm = model.pegs.shifts_mm(turns_deg)
    joints = rig.arm.joint_names
    alone_mm = [worst_mm(model.pegs.shifts_mm(turns_deg * only)) for only in np.eye(len(joints))]
    likely = int(np.argmax(alone_mm))
    by_sag_deg = np.abs(turns_deg[:, likely] - changes.zeros_deg[likely]).max()
    return Diagnosis(
        mm=worst_mm(hand_mm - puzzle_mm),
        joints_mm=worst_mm(hand_mm),
        drift=model.drift(changes),
        lowered_mm=float(-hand_mm[:, 2].min()),
        likely_joint=joints[likely],
        sag_is_likelier=bool(by_sag_deg > abs(changes.zeros_deg[likely])),
        pegs_mm={
            name: worst_mm(puzzle_mm[model.pegs.pegs == index])
            for index, name in enumerate(rig.pegs.names)
        },
        dots_mm=_dots_moved_mm(changes, shots),
        loose_joint=likeliest.loose_joint,
        lost_pegs=lost_pegs,
        camera_shook=shook,
        is_explained=_is_explained(hand_misses, changes.scatter_deg / likeliest.sigmas.scatter_deg),
        due_px=model.due_px(changes),
    )


def _without_doubtful_dots(record: DriftRecord, shots: Sequence[Shot]) -> Sequence[Shot]:
    """Leave out each lone dot that is far from its place, unless no shot has a pair to go by."""
    lone = [np.isnan(shot.dots_px).any() for shot in shots]
    if all(lone):
        return shots
    kept = []
    for shot, is_lone in zip(shots, lone, strict=True):
        shifts_px = np.linalg.norm(shot.dots_px - record.seen[shot.stop].dots_px, axis=1)
        is_doubtful = is_lone and np.any(shifts_px > LONE_DOT_PX)
        kept.append(shot._replace(dots_px=np.full((2, 2), np.nan)) if is_doubtful else shot)
    return kept


def _lost_pegs(rig: Rig, due: np.ndarray, fitting: np.ndarray) -> tuple[str, ...]:
    """Return the pegs that have too few landmarks, given the peg of each that is due or fits."""
    names = rig.pegs.names
    counts = [np.bincount(pegs, minlength=len(names)) for pegs in (due, fitting)]
    return tuple(itertools.compress(names, counts[1] < LEAST_FOUND_SHARE * counts[0]))


def _dots_moved_mm(changes: Changes, shots: Sequence[Shot]) -> tuple[float, ...]:
    """Return how far each dot has moved on the hand, or infinity if few shots show it."""
    shown = np.mean([np.isfinite(shot.dots_px[:, 0]) for shot in shots], axis=0) > LEAST_SHOWN_SHARE
    return tuple(np.where(shown, np.linalg.norm(changes.dots_mm, axis=1), np.inf).tolist())


def _is_explained(hand_misses: Floats, scatters: Floats) -> bool:
    """Say whether the hand's misses and the joints' scatter, in sigmas, are as small as chance."""
    count = len(hand_misses)
    chi_squared = np.sum(hand_misses**2) + np.sum(scatters**2)
    return bool(chi_squared <= count + MISFIT_SIGMAS * math.sqrt(2 * count))
