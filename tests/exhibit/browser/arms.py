"""The three ways in which an arm knows of its disks, for tests that must hold with each."""

import pytest

ARMS = {
    "no sensor": {},
    "camera": {"camera": "sim"},
    "so101": {"rig": "so101"},
}


def with_arms(*names, **options):
    """Return a decorator that runs a test with each of these arms, or if none is named with all."""
    names = names or list(ARMS)
    exhibits = [ARMS[name] | options for name in names]
    return pytest.mark.parametrize("exhibit_options", exhibits, ids=names)
