"""Finds what has moved: a joint, the camera, the puzzle or a dot.

Many mixtures of those fit the same pictures. So each *explanation* lets only a few things move by
much, and is weighed by how likely it makes what was seen (its Bayesian evidence). That favours one
slipped horn over a coincidence of several changes.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.effects import worst_mm
from hanoi_robot.drift.model import Changes, CheckModel
from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.rig import Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.landmarks import find_landmarks, never_covered, typical_picture, wobble_px

ROUNDS = 4
NUDGE = 1e-3
"""The step of a numerical derivative, as a share of the widest standard deviation."""
STRAY_SIGMAS = 1.5
"""A landmark that misses by more than this is likely a shadow's edge, or a disk's."""
LEAST_FOUND_SHARE = 0.2
"""A peg is found if as many of its landmarks fit as this share of those that no disk covers."""
MOST_WOBBLE_PX = 0.6
MISFIT_SIGMAS = 8.0
"""Nothing explains the pictures if the hand's chi squared is this far above its mean."""
RECORD_SCATTER = 1.15
"""The record's own mean has scatter too, which widens that of every comparison by this factor."""
LOOSE_DEG = 1.0
"""The scatter of a joint that is loose."""
PUZZLE_SHARE = 0.5
"""After a bump to the camera, a pushed puzzle can pass in part for a slip of the base."""


class Explanation(NamedTuple):
    """Something that may have happened: how often it does, and how far it moves what."""

    chance: float
    sigmas: Changes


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
    camera_deg: float
    """How far the camera has turned."""
    lost_pegs: tuple[str, ...]
    """The pegs whose edges were not found."""
    steady: bool
    """Whether the camera stood still from picture to picture, and something explains them all."""
    due_px: Floats
    """For each shot, where the dots would be if only the camera had moved."""

    @property
    def blames_the_puzzle(self) -> bool:
        """Whether a peg has moved so far that it, and not the joints, may be the whole cause."""
        return max(self.pegs_mm.values()) > PUZZLE_SHARE * self.joints_mm


def diagnose(rig: Rig, record: DriftRecord, assumed: Drift, shots: Sequence[Shot]) -> Diagnosis:
    """Return what has moved, for a calibrated `rig` whose drift was `assumed` before."""
    pictures = [shot.picture for shot in shots]
    landmarks = record.landmarks
    sure = never_covered(rig, record.viewpoint, landmarks)
    edges_px = find_landmarks(typical_picture(pictures), landmarks, sure, record.viewpoint.focal_px)
    model = CheckModel(rig, record, assumed, shots, edges_px)
    still = _still(rig, record, len(shots))
    explanations = list(_explanations(rig, still))
    widest = np.max([each.sigmas.flat() for each in explanations], axis=0)
    fit = _linearised(model, still.with_values(widest))

    estimates, weights = zip(*map(fit.under, explanations), strict=True)
    chances = np.exp(np.subtract(weights, max(weights)))
    changes = still.with_values(np.average(estimates, axis=0, weights=chances))
    likeliest = explanations[chances.argmax()].sigmas

    edge_misses, hand_misses = model.misses(changes)
    fitting = np.isfinite(edges_px[:, 0])
    fitting[fitting] = np.abs(edge_misses) < STRAY_SIGMAS
    found = landmarks._replace(pixels=edges_px)
    lost_pegs = _lost_pegs(rig, landmarks.pegs[sure], landmarks.pegs[fitting])
    steady = not lost_pegs and wobble_px(pictures, found.only(fitting)) < MOST_WOBBLE_PX

    turns_deg = model.joint_turns_deg(changes)
    puzzle_mm = model.puzzle_shifts_mm(changes)
    hand_mm = model.pegs.shifts_mm(turns_deg)
    joints = rig.arm.joint_names
    alone_mm = [worst_mm(model.pegs.shifts_mm(turns_deg * only)) for only in np.eye(len(joints))]
    likely = int(np.argmax(alone_mm))
    by_sag_deg = np.abs(turns_deg[:, likely] - changes.zeros_deg[likely]).max()
    loose = np.flatnonzero(likeliest.scatter_deg[0] > still.scatter_deg[0])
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
        loose_joint=joints[loose[0]] if len(loose) else None,
        camera_deg=float(np.linalg.norm(changes.camera_deg)),
        lost_pegs=lost_pegs,
        steady=steady and _is_explained(hand_misses, changes.scatter_deg / likeliest.scatter_deg),
        due_px=model.due_px(changes),
    )


def _still(rig: Rig, record: DriftRecord, shots: int) -> Changes:
    """Return the standard deviations of how far things seem to move when nothing has happened."""
    return _widened(
        Changes.none(rig, shots),
        camera_deg=0.01,
        camera_mm=0.05,
        barrel=0.05,
        puzzle_mm=0.01,
        puzzle_deg=0.001,
        pegs_mm=0.05,
        shading_px=0.3,
        dots_mm=0.05,
        zeros_deg=0.1,
        sags_percent=2.0,
        every_sag_percent=3.0,
        frictions_percent=4.0,
        scatter_deg=RECORD_SCATTER * record.scatter_deg,
    )


def _widened(sigmas: Changes, **wider: Floats | float) -> Changes:
    """Return standard deviations that are at least the given ones."""
    return sigmas._replace(
        **{name: np.maximum(getattr(sigmas, name), sigma) for name, sigma in wider.items()}
    )


def _explanations(rig: Rig, still: Changes) -> Iterator[Explanation]:
    """Yield every mixture of what may happen to the camera, to the joints and to other things.

    The chances and sizes are assumed. Pictures outweigh them, unless two explanations fit alike.
    """

    def event(chance: float, **sigmas: Floats | float) -> Explanation:
        """Return the explanation in which only these things move by much."""
        return Explanation(chance, _widened(still, **sigmas))

    each_joint = np.eye(len(rig.arm.joint_names))
    camera = [event(0.7), event(0.3, camera_deg=1.5, camera_mm=3.0)]
    joints = [
        event(0.5),
        event(0.1, zeros_deg=0.35, sags_percent=5.0, every_sag_percent=8.0),
        *(event(0.05, zeros_deg=2.0 * only) for only in each_joint),
        *(event(0.01, sags_percent=35.0 * only) for only in each_joint[1:]),
        event(0.05, every_sag_percent=30.0),
        event(0.01, frictions_percent=25.0),
        event(0.05, zeros_deg=2.5, sags_percent=22.0, every_sag_percent=25.0),
    ]
    each_dot = [*np.eye(2), np.ones(2)]
    others = [
        event(0.9),
        event(0.05, shading_px=0.8),
        event(0.01, puzzle_mm=8.0, puzzle_deg=1.5),
        *(event(0.005, pegs_mm=np.outer(only, (5, 5, 1))) for only in np.eye(len(rig.pegs.names))),
        *(event(0.005, dots_mm=np.outer(only, (1.5, 4, 4))) for only in each_dot),
        *(event(0.0005, scatter_deg=LOOSE_DEG * only) for only in each_joint),
    ]
    for events in itertools.product(camera, joints, others):
        sigmas = np.max([each.sigmas.flat() for each in events], axis=0)
        yield Explanation(math.prod(each.chance for each in events), still.with_values(sigmas))


class _LinearFit(NamedTuple):
    """The normal equations of a model that is linear in the changes."""

    information: Floats
    pull: Floats

    def under(self, explanation: Explanation) -> tuple[Floats, float]:
        """Return the likeliest changes under an explanation, and the logarithm of its weight."""
        sigmas = explanation.sigmas.flat()
        precision = self.information * np.outer(sigmas, sigmas) + np.eye(len(sigmas))
        estimate = sigmas * np.linalg.solve(precision, sigmas * self.pull)
        _, log_volume = np.linalg.slogdet(precision)
        return estimate, math.log(explanation.chance) + (self.pull @ estimate - log_volume) / 2


def _linearised(model: CheckModel, widest: Changes) -> _LinearFit:
    """Fit a model in which everything may have moved, and return it linearised about that fit.

    This is Gauss-Newton, with less and less weight on the landmarks that do not fit.
    """
    sigmas = widest.flat()
    values = np.zeros_like(sigmas)

    def misses(at: Floats) -> Floats:
        """Return the landmarks' and the hand's misses in one vector."""
        return np.concatenate(model.misses(widest.with_values(at)))

    edges = len(model.landmarks.pegs)
    for number in range(ROUNDS):
        here = misses(values)
        steps = np.diag(NUDGE * sigmas)
        slopes = (
            np.column_stack([here - misses(values + step) for step in steps]) / steps.diagonal()
        )
        weights = np.ones_like(here)
        if number > 0:
            weights[:edges] = (1 + (here[:edges] / STRAY_SIGMAS) ** 2) ** -2
        weighted = slopes.T * weights
        fit = _LinearFit(weighted @ slopes, weighted @ (here + slopes @ values))
        values, _ = fit.under(Explanation(1.0, widest))
    return fit


def _lost_pegs(rig: Rig, due: np.ndarray, fitting: np.ndarray) -> tuple[str, ...]:
    """Return the pegs that have too few landmarks, given the peg of each that is due or fits."""
    names = rig.pegs.names
    counts = [np.bincount(pegs, minlength=len(names)) for pegs in (due, fitting)]
    return tuple(itertools.compress(names, counts[1] < LEAST_FOUND_SHARE * counts[0]))


def _dots_moved_mm(changes: Changes, shots: Sequence[Shot]) -> tuple[float, ...]:
    """Return how far each dot has moved on the hand, or infinity if most shots do not show it."""
    shown = np.mean([np.isfinite(shot.dots_px[:, 0]) for shot in shots], axis=0) > 0.5
    return tuple(np.where(shown, np.linalg.norm(changes.dots_mm, axis=1), np.inf).tolist())


def _is_explained(hand_misses: Floats, scatters: Floats) -> bool:
    """Say whether the hand's misses and the joints' scatter, in sigmas, are as small as chance."""
    count = len(hand_misses)
    chi_squared = np.sum(hand_misses**2) + np.sum(scatters**2)
    return bool(chi_squared <= count + MISFIT_SIGMAS * math.sqrt(2 * count))
