import pytest

from testbed.stand_ins import sharing_plans


@pytest.fixture(autouse=True)
def plans_are_shared():
    """Plan each move once for all the tests, and not again for each machine."""
    with sharing_plans():
        yield
