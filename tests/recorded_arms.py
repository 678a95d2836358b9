"""Shipped arms with scatter and a drift record. Each is recorded only once in a process."""

import copy
from functools import cache

from testbed.drift import DriftingArm
from testbed.rigs import shipped


@cache
def _recorded(name):
    return DriftingArm(shipped(name)).make_record()


def recorded_arm(name="braccio"):
    """Return a copy of the arm, as it was just after its record."""
    return copy.deepcopy(_recorded(name))
