"""Checks that each disk has the size that its colour stands for.

Blur and a poorly known camera make every disk look a little too large or too small. So each is
judged together with its neighbour in size, for which those errors are alike.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hanoi_robot.vision.rims import RimMeasurement

_LEAST_SIGMA_MM = 0.3
"""However much of a rim is seen, shadows leave this uncertainty in its diameter."""
_MOST_SIGMA_STEPS = 0.35
"""Two sizes cannot be told apart if their uncertainty is over this share of their difference."""


class SizeTrouble(NamedTuple):
    """Disk `smaller` cannot be told from the next larger one by its size."""

    smaller: int
    exchanged: bool
    """Whether each plainly has the other's size. If not, a rim may only be hidden or askew."""


def size_trouble(
    rims: Mapping[int, RimMeasurement], diameters_mm: Sequence[float]
) -> SizeTrouble | None:
    """Return two consecutive disks whose measured sizes do not confirm their colours, if any.

    A pair whose sizes are plainly exchanged is returned before one that is only uncertain.
    """
    troubles = []
    for disk in (disk for disk in rims if disk + 1 in rims):
        smaller = rims[disk]
        larger = rims[disk + 1]
        step_mm = diameters_mm[disk] - diameters_mm[disk - 1]
        # Each error is in steps towards the other's size: 0 is right, and 1 is exchanged.
        errors = [smaller.oversize_mm / step_mm, -larger.oversize_mm / step_mm]
        weights = [1 / (rim.oversize_sigma_mm**2 + _LEAST_SIGMA_MM**2) for rim in (smaller, larger)]
        uncertain = sum(weights) ** -0.5 > _MOST_SIGMA_STEPS * step_mm
        if uncertain or np.average(errors, weights=weights) > 0.5:
            troubles.append(SizeTrouble(disk, exchanged=not uncertain and min(errors) > 1 / 3))
    return max(troubles, key=lambda trouble: trouble.exchanged, default=None)
