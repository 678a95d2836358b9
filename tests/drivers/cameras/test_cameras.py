import os
import struct
import subprocess
import sys
import threading
import time
import zlib
from types import ModuleType

import cv2
import numpy as np
import pytest

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.camera import HARDWARE_TRANSFORMS, NoPictureError, require_opencv
from hanoi_robot.drivers.cameras import list_cameras, open_camera, read_picture, stable_name
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from tests.drivers.cameras.fakes import AUTO, AUTO_WB, BY_ID, EXPOSURE, HEIGHT, WIDTH, Capture
from tests.workshop.computer import troubles


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture(params=["0", "picamera"])
def live(request, computer):
    return request.param, computer.plug() if request.param == "0" else computer.ribbon()


def picture(path, level=100):
    path.write_bytes(cv2.imencode(".png", np.full((24, 32, 3), level, np.uint8))[1].tobytes())
    return str(path)


def video(path):
    """Ten seconds at 10 Hz. Frame n has the level 2n."""
    codec = "MJPG" if path.suffix == ".avi" else "mp4v"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, (32, 24))
    for index in range(100):
        writer.write(np.full((24, 32, 3), 2 * index, np.uint8))
    writer.release()
    return str(path)


def run(camera, clock, seconds):
    for _ in range(round(seconds * 20)):
        clock.sleep(0.05)
        camera.step()


@pytest.mark.parametrize("kind", ["usb", "ribbon", "picture", "video"])
def test_every_source_keeps_the_contract(kind, computer, clock, tmp_path):
    sensors = computer.plug(), computer.ribbon()
    files = {"picture": picture(tmp_path / "塔.png"), "video": video(tmp_path / "塔.avi")}
    camera = open_camera({"usb": "0", "ribbon": "picamera:0", **files}[kind], clock)
    first = camera.latest()
    assert (first.pixels.shape, first.pixels.dtype) == ((24, 32, 3), np.uint8)
    first.pixels[:] = 255
    sensors[0].failing_reads = 1  # So that the same picture comes again.
    assert camera.latest().pixels.max() < 255
    clock.sleep(0.2)
    assert first.time_s < camera.latest().time_s == pytest.approx(clock.now())
    assert ("exposure" in camera.settings) == (kind not in files)
    camera.close()
    camera.close()
    with pytest.raises(NoPictureError):
        camera.latest()
    assert not any(sensor.users for sensor in sensors)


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
    sensor.state, sensor.controls[EXPOSURE] = "live", 9
    computer.plug(2, sensor)
    run(camera, clock, 2)
    camera.latest()
    assert (other.opened, sensor.controls[AUTO], sensor.controls[EXPOSURE]) == (0, 1, 156)
    camera.close()
    assert (sensor.controls[AUTO], sensor.controls[AUTO_WB]) == (3, 1)


@pytest.mark.parametrize("flaw", ["refused", "ignored", "misreports"])
def test_an_exposure_that_will_not_lock_is_left_automatic(computer, clock, caplog, flaw):
    sensor = computer.plug()
    setattr(sensor, flaw, {"refused": {EXPOSURE}, "ignored": {AUTO}, "misreports": True}[flaw])
    assert open_camera("0", clock).settings == {"white_balance": 4600}
    assert sensor.controls[AUTO] == 3
    assert "cannot lock: exposure." in caplog.text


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


def test_opencv_is_told_not_to_seek_hardware_transforms_unless_the_owner_chose(monkeypatch):
    monkeypatch.setenv(HARDWARE_TRANSFORMS, "1")
    require_opencv()
    assert os.environ[HARDWARE_TRANSFORMS] == "1"
    monkeypatch.delenv(HARDWARE_TRANSFORMS)
    require_opencv()
    assert os.environ[HARDWARE_TRANSFORMS] == "0"


@pytest.mark.parametrize(("size", "sides_set"), [((640, 480), 0), ((1280, 720), 2)])
def test_a_webcams_size_is_set_only_if_it_is_another(computer, clock, mocker, size, sides_set):
    sensor = computer.plug()
    sensor.controls[WIDTH], sensor.controls[HEIGHT] = size
    spy = mocker.spy(Capture, "set")
    open_camera("0", clock)
    assert (sensor.controls[WIDTH], sensor.controls[HEIGHT]) == (640, 480)
    assert sum(call.args[1] in (WIDTH, HEIGHT) for call in spy.call_args_list) == sides_set


def test_a_ribbon_camera_uses_its_smallest_uncropped_mode(computer, clock):
    sensor = computer.ribbon()
    open_camera("picamera", clock)
    assert sensor.raw_size == (1640, 1232)


def test_a_clash_with_numpy_is_not_answered_with_the_advice_to_install(clock, monkeypatch):
    def clash(_):
        raise ValueError("numpy.dtype size changed, may indicate binary incompatibility.")

    library = ModuleType("picamera2")
    library.__getattr__ = clash
    monkeypatch.setitem(sys.modules, "picamera2", library)
    with pytest.raises(InputError, match=r"pip install .* simplejpeg") as raised:
        open_camera("picamera", clock)
    assert "apt install" not in str(raised.value)


@pytest.mark.parametrize("size", [(8001, 8000), (12_000, 9000), (32_000, 24_000)])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, mocker, recwarn, size):
    png = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    png[16:24] = struct.pack(">II", *size)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "vast.png").write_bytes(png)
    decode = mocker.spy(cv2, "imdecode")
    with pytest.raises(InputError, match=r"vast\.png has too many pixels.*64 million"):
        read_picture(tmp_path / "vast.png")
    assert not decode.called
    assert not recwarn


def test_the_limit_in_pixels_holds_for_a_video(clock, tmp_path, monkeypatch):
    monkeypatch.setattr("hanoi_robot.drivers.cameras.pictures.MAX_MEGAPIXELS", 0.0005)
    with pytest.raises(InputError, match="too many pixels, 32 by 24"):
        open_camera(video(tmp_path / "a.avi"), clock)


def test_names_and_the_list(computer, tmp_path, monkeypatch):
    by_path = "/dev/v4l/by-path/pci-usb-0:1:1.0-video-index0"
    computer.plug(0, links=(by_path + "x", BY_ID))
    computer.plug(1, links=(), index=1)
    computer.plug(2, links=(by_path,))
    computer.plug(10, links=(), bus="codec")
    computer.ribbon()
    assert list_cameras() == [BY_ID, by_path, "picamera:0"]
    monkeypatch.chdir(tmp_path)
    names = [*map(stable_name, ["0", "/dev/video2", "7", "a.png", "picamera"])]
    assert names == [BY_ID, by_path, "/dev/video7", str(tmp_path / "a.png"), "picamera"]


def test_other_systems_take_a_number_and_lock_nothing(computer, clock, monkeypatch):
    computer.plug()
    monkeypatch.setattr("hanoi_robot.drivers.cameras.usb.LINUX", False)
    assert (stable_name("0"), open_camera("0", clock).settings) == ("0", {})
    for source, cause in [("0", "privacy"), (BY_ID, "number")]:
        with pytest.raises(InputError, match=cause):
            open_camera(source, clock)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("3", "not plugged in"),
        ("picamera", "--system-site-packages"),
        ("rtsp://", "URL"),
        ("missing.mp4", "no file"),
        ("", "no file"),
        ("x" * 300, "no file"),
        ("empty.png", "is empty"),
        ("text.png", "not a picture"),
        ("text.mp4", "not a video"),
        ("huge.png", "50 MB"),
    ],
)
def test_a_bad_source_gets_its_cause_and_the_list(
    computer, clock, tmp_path, monkeypatch, source, cause
):
    computer.plug()
    monkeypatch.chdir(tmp_path)
    for name in ("empty.png", "text.png", "text.mp4", "huge.png"):
        (tmp_path / name).write_text("words" * name.startswith("text"))
    os.truncate("huge.png", 50_000_001)
    with pytest.raises(InputError, match=f"{cause}.*\nCameras found: {BY_ID}"):
        open_camera(source, clock)


def test_a_picture_file_is_always_new_and_follows_the_file(clock, tmp_path):
    camera = open_camera(picture(file := tmp_path / "é.png"), clock)
    assert camera.latest().time_s < camera.latest().time_s
    picture(file, 0)
    assert camera.latest().pixels.max() == read_picture(file).max() == 0
    file.unlink()
    with pytest.raises(NoPictureError):
        camera.latest()


@pytest.mark.parametrize("name", ["a.avi", "a.mp4"])
@pytest.mark.parametrize("waits_s", [(0.5, 1, 6, 2.4, 0.1), (1, 60)])
def test_a_video_plays_by_the_clock_and_ends(clock, tmp_path, name, waits_s):
    camera = open_camera(video(tmp_path / name), clock)
    for wait_s in waits_s[:-1]:
        clock.sleep(wait_s)
        assert camera.latest().pixels.mean() == pytest.approx(20 * clock.now(), abs=5)
    clock.sleep(waits_s[-1])
    with pytest.raises(NoPictureError, match="ended"):
        camera.latest()


def test_the_package_imports_without_opencv():
    script = "import sys; sys.modules['cv2'] = None; import hanoi_robot.drivers.cameras"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_doctor_only_lists_unless_given_a_source(cli, computer):
    assert "camera" not in cli("doctor").out.lower()
    sensor = computer.plug()
    assert BY_ID in cli("doctor").out
    assert not troubles(cli, "--camera", "none")
    assert not sensor.opened


def test_doctor_finds_each_trouble(cli, computer, monkeypatch, tmp_path):
    monkeypatch.setattr("hanoi_robot.workshop.doctor.camera.WallClock", ManualClock)
    sensor = computer.plug()

    def found(source="0"):
        return troubles(cli, "--camera", source)

    assert not found()
    assert not found(picture(tmp_path / "a.png"))
    assert [*found("4")] == [*found(tmp_path / "b.png")] == ["no_camera"]
    sensor.refused = {EXPOSURE}
    assert [*found()] == ["exposure_unlocked"]
    sensor.state = "black"
    assert "black" in found()["no_picture"].message
    sensor.busy = True
    operating_system.path("/proc/7/fd").mkdir(parents=True)
    operating_system.path("/proc/7/comm").write_text("motion")
    operating_system.path("/proc/7/fd/3").symlink_to(operating_system.path("/dev/video0"))
    assert "motion (process 7)" in found()["camera_busy"].message
    computer.ribbon().busy = True
    assert [*found("picamera")] == ["camera_busy"]
    assert [*found("picamera:5")] == ["no_camera"]
    monkeypatch.setattr(os, "access", lambda path, _: "video0" not in str(path))
    assert [*found()] == ["no_permission"]
    monkeypatch.setattr("hanoi_robot.drivers.camera.find_spec", lambda _: None)
    assert [*found()] == ["library_missing"]
