"""Skips the tests that need a library which has no wheel for this computer."""

import pytest


def skip_without(extra):
    """Skip the test if the extra leaves its library out here. Elsewhere, a missing one fails it."""
    __tracebackhide__ = True
    if extra.is_left_out and extra.problem:
        pytest.skip(f"{extra.problem} {extra.remedy}")
