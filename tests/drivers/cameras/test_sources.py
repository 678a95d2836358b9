"""What every kind of source promises, how each is named, and how a bad one is refused."""

import os
import subprocess
import sys

import numpy as np
import pytest

from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.cameras import list_cameras, open_camera, stable_name
from hanoi_robot.errors import InputError
from tests.drivers.cameras.fakes import (
    BY_ID,
    picture_file,
    video_file,
)


@pytest.mark.parametrize("kind", ["usb", "ribbon", "picture", "video"])
def test_every_source_keeps_the_contract(kind, computer, clock, tmp_path):
    sensors = computer.plug(), computer.ribbon()
    files = {"picture": picture_file(tmp_path / "塔.png"), "video": video_file(tmp_path / "塔.avi")}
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
    files = {"empty.png": "", "text.png": "words", "text.mp4": "words", "huge.png": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    os.truncate("huge.png", 50_000_001)
    with pytest.raises(InputError, match=f"{cause}.*\nCameras found: {BY_ID}"):
        open_camera(source, clock)


def test_the_package_imports_without_opencv():
    script = "import sys; sys.modules['cv2'] = None; import hanoi_robot.drivers.cameras"
    subprocess.run([sys.executable, "-c", script], check=True)
