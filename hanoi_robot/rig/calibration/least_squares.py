"""Nonlinear least squares over named parameters, each with a Gaussian prior and bounds."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.pose import Floats

INSIDE_BOUNDS_SIGMAS = 0.01
"""The search starts at least this far inside each bound."""


class Prior(NamedTuple):
    """What is known of one parameter before the fit: its mean, standard deviation and bounds."""

    value: float
    sigma: float
    least: float = -math.inf
    most: float = math.inf


class Solution(NamedTuple):
    """The optimum of a fit. Parameters are in sigmas from their priors, and residuals in sigmas."""

    shifts: Floats
    covariance: Floats
    residuals: Floats
    jacobian: Floats

    def left_out(self, rows: slice) -> tuple[Floats, float]:
        """Return the residuals of some observations in a fit without them, and their chi squared.

        This is leave-one-out cross-validation. It is linearised, so nothing is fitted again.
        """
        residuals = self.residuals[rows]
        leverage = self.jacobian[rows] @ self.covariance @ self.jacobian[rows].T
        held_out = np.linalg.solve(np.eye(len(residuals)) - leverage, residuals)
        return np.asarray(held_out, dtype=float), float(residuals @ held_out)


def solve(
    residuals_of: Callable[[Mapping[str, float]], Floats], priors: Mapping[str, Prior]
) -> Solution:
    """Minimise the squared residuals plus the parameters' squared distances from their priors.

    `residuals_of` takes the parameters by name, and returns the residuals in sigmas.
    """
    from scipy.optimize import least_squares

    def with_prior_residuals(shifts: Floats) -> Floats:
        """Return the observations' residuals, followed by each parameter's shift from its prior."""
        return np.append(residuals_of(parameters_at(priors, shifts)), shifts)

    values, sigmas, least, most = np.array(list(priors.values())).T
    lower = (least - values) / sigmas
    upper = (most - values) / sigmas
    found = least_squares(
        with_prior_residuals,
        np.clip(0.0, lower + INSIDE_BOUNDS_SIGMAS, upper - INSIDE_BOUNDS_SIGMAS),
        bounds=(lower, upper),
        method="trf",  # "dogbox" can stall on a bound, where the swing of sliding jaws lies.
        ftol=1e-4,
    )
    jacobian = np.asarray(found.jac)
    covariance = np.asarray(np.linalg.inv(jacobian.T @ jacobian), dtype=float)
    observations = slice(-len(priors))
    return Solution(found.x, covariance, found.fun[observations], jacobian[observations])


def parameters_at(priors: Mapping[str, Prior], shifts: Floats) -> dict[str, float]:
    """Return the parameter values that lie `shifts` sigmas from their priors, within bounds."""
    return {
        name: min(max(prior.value + shift * prior.sigma, prior.least), prior.most)
        for (name, prior), shift in zip(priors.items(), shifts.tolist(), strict=True)
    }
