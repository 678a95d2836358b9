"""What USB and ribbon cameras share: opening, noticing a failure, and coming back."""

import threading
import time

import pytest

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.cameras import open_camera
from hanoi_robot.drivers.clock import ManualClock
from tests.drivers.cameras.fakes import AUTO, AUTO_WB, BY_ID, EXPOSURE


@pytest.fixture(params=["0", "picamera"])
def live(request, computer):
    return request.param, computer.plug() if request.param == "0" else computer.ribbon()


def run(camera, clock, seconds):
    for _ in range(round(seconds * 20)):
        clock.sleep(0.05)
        camera.step()


@pytest.mark.parametrize(
    ("state", "cause"),
    [("frozen", "frozen"), ("black", "black"), ("silent", "USB port"), ("raising", "failed")],
)
def test_a_failure_is_named_and_the_camera_returns_as_it_was(live, clock, state, cause):
    source, sensor = live
    camera = open_camera(source, clock, {"exposure": 77})
    sensor.state = state
    for seconds in (0.6, 8):
        run(camera, clock, seconds)
        with pytest.raises(NoPictureError, match=cause):
            camera.latest()
    sensor.state = "live"
    run(camera, clock, 3)
    assert camera.latest().time_s == pytest.approx(clock.now())
    assert sensor.opened > 1
    assert camera.settings == {"exposure": 77}


@pytest.mark.parametrize("state", ["frozen", "black", "silent"])
def test_opening_gives_up_and_lets_go(live, clock, state):
    source, sensor = live
    sensor.state = state
    with pytest.raises(NoPictureError, match=state.replace("silent", "no picture")):
        open_camera(source, clock)
    assert clock.now() < 10.1
    assert not sensor.users


def test_failed_first_reads_and_late_frames_are_borne(live, clock):
    source, sensor = live
    sensor.failing_reads = 40
    camera = open_camera(source, clock)
    before = camera.latest()
    sensor.state = "silent"
    run(camera, clock, 0.4)
    assert (camera.latest().time_s, sensor.opened) == (before.time_s, 1)


def test_a_camera_that_swaps_its_number_is_found_with_its_settings(computer, clock):
    sensor = computer.plug()
    camera = open_camera("0", clock)
    assert clock.now() > 2
    assert camera.settings == {"exposure": 156, "gain": 0, "white_balance": 4600}
    sensor.state = "silent"
    operating_system.path(BY_ID).unlink()
    other = computer.plug(0, links=())
    run(camera, clock, 4)
    with pytest.raises(NoPictureError, match="not plugged in"):
        camera.latest()
    sensor.state = "live"
    sensor.controls[EXPOSURE] = 9
    computer.plug(2, sensor)
    run(camera, clock, 2)
    camera.latest()
    assert (other.opened, sensor.controls[AUTO], sensor.controls[EXPOSURE]) == (0, 1, 156)
    camera.close()
    assert (sensor.controls[AUTO], sensor.controls[AUTO_WB]) == (3, 1)


def test_settings_are_as_read_back(computer, clock):
    computer.plug()
    assert open_camera("0", clock, {"exposure": 9999}).settings == {"exposure": 5000}
    sensor = computer.ribbon()
    sensor.refused = {"ColourGains"}
    assert open_camera("picamera", clock).settings == {"exposure": 9000, "gain": 2}
    assert sensor.fixed == {"ExposureTime": 9000, "AnalogueGain": 2}


class Hurried(ManualClock):
    """Threads run, and time passes when the opener waits."""

    real_time = True

    def sleep(self, seconds):
        super().sleep(seconds)
        time.sleep(0.002)


def test_a_stalled_read_blocks_nobody(live):
    source, sensor = live
    camera = open_camera(source, clock := Hurried(), {"exposure": 77})
    sensor.state = "stalled"
    assert sensor.stalled.wait(5)
    clock.sleep(0.6)
    with pytest.raises(NoPictureError, match="no picture"):
        camera.latest()
    camera.close()
    assert sensor.users
    sensor.resume.set()
    camera.close()
    assert not sensor.users


def test_the_first_opening_is_on_the_callers_thread(live):
    source, sensor = live
    threads = []
    sensor.on_open = lambda: threads.append(threading.current_thread())
    open_camera(source, Hurried(), {"exposure": 77}).close()
    assert threads == [threading.current_thread()]


def test_a_slow_opening_is_not_taken_for_a_bad_cable(live, clock):
    source, sensor = live
    sensor.on_open = lambda: clock.sleep(45)
    assert open_camera(source, clock).latest().time_s > 45
