import pytest

from tests.recorded_arms import recorded_arm


@pytest.fixture
def recorded():
    """Return a function that gives a shipped arm with scatter, as it was just after its record."""
    return recorded_arm
