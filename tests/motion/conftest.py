import pytest


@pytest.fixture(autouse=True)
def costly_results_are_shared():
    """Share nothing, since these tests count the plans and patch what makes them."""
