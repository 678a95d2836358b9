import pytest

from hanoi_robot.drivers.clock import ManualClock
from tests.drivers.cameras.fakes import Computer


@pytest.fixture(autouse=True)
def computer(monkeypatch, tmp_path):
    """Keep every test away from real cameras."""
    return Computer(monkeypatch, tmp_path / "root")


@pytest.fixture
def clock():
    return ManualClock()
