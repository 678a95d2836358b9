"""How the camera's observer weighs readings. They are scripted, so no picture is drawn."""

import pytest

from hanoi_robot.control.observers import camera as observers
from hanoi_robot.drivers.camera import Picture
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.planner import Arrangement
from hanoi_robot.vision.observation import Doubt, Observation
from tests.sights import WorldReading

TOWER = Arrangement.tower(2)
CLEAR = Observation(TOWER)
HAND_BESIDE = Observation(TOWER, intruder=True)
HAND_IN_FRONT = Observation(None, Doubt.HIDDEN, "Disk 1 is hidden.", 1, intruder=True)


class Script:
    """Stands in for both the camera and its reader. Every reading is `seen`."""

    def __init__(self, pictures):
        self.clock = ManualClock()
        self.seen = CLEAR
        self.scenery = []
        self.observer = observers.CameraObserver(self, self, self.clock, pictures)

    def latest(self):
        return Picture(None, self.clock.now())

    def read(self, *_):
        return WorldReading(self.seen)

    def accept_as_scenery(self, reading):
        self.scenery.append(reading.observation)

    def glance(self, seen):
        """Show this during one reach, and return the arrangement if the arm may then grip."""
        self.seen = seen
        self.observer.forget()
        for _ in range(5):
            self.clock.sleep(observers.INTERVAL_S)
            arrangement = self.observer.glance(TOWER, max_age_s=1)
        return arrangement

    def watch(self, seen, for_s=1.0):
        """Show this to the parked arm."""
        self.seen = seen
        until_s = self.clock.now() + for_s
        for _ in self.observer.watch(TOWER.disks, lambda: self.clock.now() > until_s):
            self.clock.sleep(observers.INTERVAL_S)


@pytest.fixture
def script(tmp_path):
    return Script(tmp_path)


def test_a_hand_that_is_gone_whenever_the_arm_parks_is_soon_taken_for_the_arm(script):
    for _ in range(observers.FALSE_ALARMS):
        assert script.glance(HAND_BESIDE) is None
        script.watch(CLEAR)
    assert script.glance(HAND_BESIDE) == TOWER


def test_a_hand_that_the_parked_arm_also_sees_is_never_a_false_alarm(script):
    for _ in range(observers.FALSE_ALARMS + 2):
        assert script.glance(HAND_BESIDE) is None
        script.watch(HAND_BESIDE)


def test_a_thing_that_hides_no_disk_becomes_scenery_but_not_at_once(script):
    script.watch(HAND_BESIDE, for_s=observers.SCENERY_S - 1)
    assert not script.scenery
    script.watch(HAND_BESIDE, for_s=observers.SCENERY_S + 1)
    assert script.scenery


def test_a_thing_that_hides_a_disk_never_becomes_scenery(script):
    script.watch(HAND_IN_FRONT, for_s=3 * observers.SCENERY_S)
    assert not script.scenery


def test_an_agreement_that_is_older_than_the_reach_lets_no_grip_follow(script):
    assert script.glance(CLEAR) == TOWER
    script.seen = Observation(None, Doubt.HIDDEN, "The arm hides disk 1.", 1)
    script.clock.sleep(2)
    assert script.observer.glance(TOWER, max_age_s=3) == TOWER
    assert script.observer.glance(TOWER, max_age_s=1) is None
