import pytest

from hanoi_robot import Arrangement
from hanoi_robot.scripting import exit_status, registry
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware


@pytest.fixture
def twin():
    """What stands in for a real arm with two disks. Robots left open are closed afterwards."""
    twin = WatchedTwin(shipped("braccio"), Arrangement.tower(2))
    with standing_in_for_hardware(twin):
        yield twin
        for connection in list(registry._open):
            connection.close()
    exit_status.arms_left_in_mid_air.clear()
