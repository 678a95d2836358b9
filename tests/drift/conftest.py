import copy
from functools import cache

import pytest

from testbed.drift import DriftingArm
from testbed.rigs import shipped


@cache
def _recorded(name):
    return DriftingArm(shipped(name)).make_record()


@pytest.fixture
def recorded():
    """Return a function that gives a shipped arm with scatter, as it was just after its record."""
    return lambda name="braccio": copy.deepcopy(_recorded(name))
