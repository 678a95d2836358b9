"""Lets the tests of one process share the results of costly functions that have no side effects.

A result is reused only for equal arguments, so no test depends on which ran before it. A test that
patches what one of these functions calls must do without: see `tests/motion/conftest.py`.
"""

import hashlib
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import lru_cache
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np

from hanoi_robot.motion import Choreographer

FUNCTIONS = (
    "hanoi_robot.control.drift_recording.plan_tour",
    "hanoi_robot.vision.teaching.fit_viewpoint",
    "hanoi_robot.vision.teaching.teach",
    "hanoi_robot.workshop.calibration.notebook.fit",
)
"""Each is named where it is called."""
KEPT_PLANNERS = 32

_results = {}
_start_planner = Choreographer.__init__


def fingerprint(value):
    """Return something hashable that is equal only for equal values, whatever arrays they hold."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, dict):
        return fingerprint(list(value.items()))
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if is_dataclass(value):
        return fingerprint([getattr(value, field.name) for field in fields(value)])
    return repr(value)


def remembered(function):
    """Return a function that works out each result once, and gives every caller a copy of it."""

    def recall(*arguments, **options):
        key = function, fingerprint((arguments, options))
        if key not in _results:
            _results[key] = function(*arguments, **options)
        return deepcopy(_results[key])

    return recall


@lru_cache(KEPT_PLANNERS)
def _planner_for(settings):
    """Return a choreographer, not yet started, that stands for all with these settings."""
    return Choreographer.__new__(Choreographer)


def _start_with_shared_plans(self, rig, speed=1.0, **options):
    """Start a choreographer whose caches of plans are those of every other like it."""
    _start_planner(self, rig, speed, **options)
    planner = _planner_for(repr((rig, float(speed), self.stack_unconfirmed)))
    if not vars(planner):
        _start_planner(planner, rig, speed, **options)
    self.move = planner.move
    self._arch = planner._arch


@contextmanager
def remembering():
    """Share plans, fits and teachings within the block, and with every such block before it."""
    with ExitStack() as stack:
        stack.enter_context(patch.object(Choreographer, "__init__", _start_with_shared_plans))
        for name in FUNCTIONS:
            stack.enter_context(patch(name, remembered(resolve_name(name))))
        yield
