"""Weighs the explanations of a check's measurements against each other.

Many mixtures of changes fit the same pictures. So each *explanation* lets only a few things move by
much, and is weighed by how likely it makes what was seen (its Bayesian evidence). That favours one
slipped horn over a coincidence of several changes.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.model import Changes, CheckModel
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Floats

ROUGH_ROUNDS = 3
NUDGE = 1e-3
"""The step of a numerical derivative, as a share of the widest standard deviation."""
STRAY_SIGMAS = 1.5
"""A landmark that misses by more than this is likely a shadow's edge, or a disk's."""
RECORD_SCATTER = 1.15
"""The record's own mean has scatter too, which widens that of every comparison by this factor."""
LOOSE_DEG = 1.0
"""The scatter of a joint that is loose."""
SURE_OF_THE_PUZZLE = 0.8
"""Below this chance the puzzle is taken to be in place. A joint then fits the pictures about as
well, so correcting that puts the hand about right too, and needs nobody's help."""


class Explanation(NamedTuple):
    """Something that may have happened: how often it does, and how far it moves what."""

    chance: float
    sigmas: Changes
    moves_a_peg: bool = False
    loose_joint: str | None = None


class Explained(NamedTuple):
    """What has moved, as the mean of all explanations by their weights, and the likeliest one."""

    changes: Changes
    likeliest: Explanation


def explain(rig: Rig, model: CheckModel, scatter_deg: float, shots: int) -> Explained:
    """Return what best explains the shots of an arm whose joints have this scatter.

    This is Gauss-Newton: first with everything free to move, and then from the weighted mean.
    """
    still = _still(rig, scatter_deg, shots)
    explanations = list(_explanations(rig, still))
    widest = still.with_values(np.max([each.sigmas.flat() for each in explanations], axis=0))
    changes = Changes.none(rig, shots)
    for number in range(ROUGH_ROUNDS):
        fit = _linearised(model, changes, widest, discount_strays=number > 0)
        values, _ = fit.under(Explanation(1.0, widest))
        changes = still.with_values(values)
    changes, _ = _weighed(fit, explanations)
    return _weighed(_linearised(model, changes, widest, discount_strays=True), explanations)


def _still(rig: Rig, scatter_deg: float, shots: int) -> Changes:
    """Return the standard deviations of how far things seem to move when nothing has happened."""
    return _widened(
        Changes.none(rig, shots),
        camera_deg=0.01,
        camera_mm=0.05,
        barrel=0.05,
        puzzle_mm=0.01,
        puzzle_deg=0.001,
        table_mm=0.2,
        table_deg=0.02,
        pegs_mm=0.05,
        shading_px=0.17,
        dots_mm=0.05,
        zeros_deg=0.1,
        sags_percent=2.0,
        every_sag_percent=3.0,
        frictions_percent=4.0,
        scatter_deg=RECORD_SCATTER * scatter_deg,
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
    each_peg = np.eye(len(rig.pegs.names))
    each_dot_or_both = [*np.eye(2), np.ones(2)]
    camera = [
        event(0.5),
        event(0.25, camera_deg=0.15, camera_mm=0.5),
        event(0.23, camera_deg=1.0, camera_mm=1.2),
        event(0.02, camera_deg=3.0, camera_mm=6.0),
    ]
    joints = [
        event(0.5),
        event(0.1, zeros_deg=0.35, sags_percent=5.0, every_sag_percent=8.0),
        *(event(0.05, zeros_deg=2.0 * only) for only in each_joint),
        *(event(0.01, sags_percent=35.0 * only) for only in each_joint[1:]),
        event(0.05, every_sag_percent=30.0),
        event(0.01, frictions_percent=25.0),
        event(0.05, zeros_deg=2.5, sags_percent=22.0, every_sag_percent=25.0),
    ]
    pushes = [
        event(0.02, puzzle_mm=6.0, puzzle_deg=1.0),
        event(0.005, puzzle_mm=6.0, puzzle_deg=1.0, table_mm=8.0, table_deg=1.5),  # The arm's base.
        *(event(0.01, pegs_mm=np.outer(only, (5, 5, 0))) for only in each_peg),
    ]
    others = [
        event(0.85),
        event(0.05, shading_px=0.6),
        event(0.01, table_mm=8.0, table_deg=1.5),
        *(push._replace(moves_a_peg=True) for push in pushes),
        *(event(0.005, dots_mm=np.outer(only, (1.5, 4, 4))) for only in each_dot_or_both),
        *(
            event(0.0005, scatter_deg=LOOSE_DEG * only)._replace(loose_joint=name)
            for name, only in zip(rig.arm.joint_names, each_joint, strict=True)
        ),
    ]
    for events in itertools.product(camera, joints, others):
        sigmas = np.max([each.sigmas.flat() for each in events], axis=0)
        chance = math.prod(each.chance for each in events)
        yield events[-1]._replace(chance=chance, sigmas=still.with_values(sigmas))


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


def _linearised(
    model: CheckModel, about: Changes, widest: Changes, *, discount_strays: bool
) -> _LinearFit:
    """Return a model, linearised about some changes. Landmarks that miss there may count less."""

    def misses(values: Floats) -> Floats:
        """Return all the misses in one vector, with the hand's last."""
        return np.concatenate(model.misses(about.with_values(values)))

    values = about.flat()
    here = misses(values)
    steps = NUDGE * widest.flat()
    slopes = np.column_stack([here - misses(values + step) for step in np.diag(steps)]) / steps
    weights = np.ones_like(here)
    if discount_strays:
        scenery = len(here) - len(model.misses(about).hand)
        weights[:scenery] = (1 + (here[:scenery] / STRAY_SIGMAS) ** 2) ** -2
    weighted = slopes.T * weights
    return _LinearFit(weighted @ slopes, weighted @ (here + slopes @ values))


def _weighed(fit: _LinearFit, explanations: Sequence[Explanation]) -> Explained:
    """Return the mean of the explanations' changes by their weights, and the likeliest."""
    estimates, log_weights = zip(*map(fit.under, explanations), strict=True)
    weights = np.exp(np.subtract(log_weights, max(log_weights)))
    moves_a_peg = np.array([each.moves_a_peg for each in explanations])
    if weights[moves_a_peg].sum() < SURE_OF_THE_PUZZLE * weights.sum():
        weights[moves_a_peg] = 0.0
    likeliest = explanations[weights.argmax()]
    mean = np.average(estimates, axis=0, weights=weights)
    return Explained(likeliest.sigmas.with_values(mean), likeliest)
