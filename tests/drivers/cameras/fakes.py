"""A computer with cameras, modelled on OpenCV's cap_v4l.cpp, udev's rules and Picamera2."""

import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from hanoi_robot.drivers import operating_system

BY_ID = "/dev/v4l/by-id/usb-Acme-video-index0"
AUTO = cv2.CAP_PROP_AUTO_EXPOSURE
EXPOSURE = cv2.CAP_PROP_EXPOSURE
AUTO_WB = cv2.CAP_PROP_AUTO_WB
WB = cv2.CAP_PROP_WB_TEMPERATURE
WIDTH = cv2.CAP_PROP_FRAME_WIDTH
HEIGHT = cv2.CAP_PROP_FRAME_HEIGHT
MODULE_2_MODES = [
    {"size": (640, 480), "crop_limits": (1000, 752, 1280, 960)},
    {"size": (1640, 1232), "crop_limits": (0, 0, 3280, 2464)},
    {"size": (1920, 1080), "crop_limits": (680, 692, 1920, 1080)},
    {"size": (3280, 2464), "crop_limits": (0, 0, 3280, 2464)},
]
"""As a Camera Module 2 reports them, in picamera2#683."""


class Sensor:
    """What a test can do to either kind of camera."""

    def __init__(self):
        self.state = "live"
        self.busy = False
        self.misreports = False
        self.opened = 0
        self.users = 0
        self.failing_reads = 0
        self.controls = {AUTO: 3, EXPOSURE: 156, cv2.CAP_PROP_GAIN: 0, AUTO_WB: 1, WB: 4600}
        self.refused = set()
        self.ignored = set()
        self.fixed = {}
        self.stalled = threading.Event()
        self.resume = threading.Event()
        self.on_open = lambda: None
        self._random = np.random.default_rng(0)
        self._frame = None

    def acquire(self):
        self.on_open()
        if self.busy or self.users:
            return False
        self.opened += 1
        self.users = 1
        return True

    def frame(self):
        self.failing_reads -= 1
        if self.state == "stalled":
            self.stalled.set()
            self.resume.wait(10)
        if self.state == "raising":
            raise cv2.error("select() failed")
        if self.state == "silent" or self.failing_reads >= 0:
            return None
        if self.state != "frozen" or self._frame is None:
            dark = self.state == "black" or (self.misreports and self.controls[AUTO] == 1)
            self._frame = self._random.integers(0, 9, (24, 32, 3), np.uint8)
            self._frame += 0 if dark else 100
        return self._frame.copy()


class Capture:
    def __init__(self, sensor):
        self.sensor = sensor
        self.open = sensor.acquire()

    def isOpened(self):  # noqa: N802
        return self.open

    def read(self):
        frame = self.sensor.frame()
        return frame is not None, frame

    def get(self, control):
        return float(self.sensor.controls.get(control, -1))

    def set(self, control, value):
        controls = self.sensor.controls
        inactive = (control == EXPOSURE and controls[AUTO] != 1) or (
            control == WB and controls[AUTO_WB]
        )
        inactive = inactive and not self.sensor.ignored  # Such a camera says yes to anything.
        if control not in controls or control in self.sensor.refused or inactive:
            return False
        if control not in self.sensor.ignored:
            controls[control] = min(round(value), 5000)
        return True

    def release(self):
        self.sensor.users = 0


class Computer:
    def __init__(self, monkeypatch, root):
        self.nodes = {}
        self._patch = monkeypatch
        monkeypatch.setattr(operating_system, "ROOT", root)
        monkeypatch.setattr("hanoi_robot.drivers.cameras.usb.LINUX", True)
        monkeypatch.setitem(sys.modules, "picamera2", None)
        real = cv2.VideoCapture

        def capture(name, backend=cv2.CAP_ANY):
            if isinstance(name, int):
                return Capture(self.nodes[f"video{name}"])
            if Path(name).parent == root / "dev":
                assert backend == cv2.CAP_V4L2
                return Capture(self.nodes[Path(name).name])
            assert Path(name).is_relative_to(root.parent)
            return real(name)

        monkeypatch.setattr(cv2, "VideoCapture", capture)

    def plug(self, number=0, sensor=None, links=(BY_ID,), bus="usb1", index=0):
        node = f"video{number}"
        self.nodes[node] = sensor or Sensor()
        self._made(f"/dev/{node}").touch()
        (file := self._made(f"/sys/devices/{bus}/{node}/index")).write_text(f"{index}\n")
        self._made(f"/sys/class/video4linux/{node}").symlink_to(file.parent)
        for link in links:
            self._made(link).symlink_to(f"../../{node}")
        return self.nodes[node]

    def _made(self, name):
        (file := operating_system.path(name)).parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        return file

    def ribbon(self):
        sensor = Sensor()
        automatic = {"ExposureTime": 9000, "AnalogueGain": 2.0, "ColourGains": (1.5, 1.8)}

        class Picamera2:
            sensor_modes = MODULE_2_MODES

            @staticmethod
            def global_camera_info():
                return [{"Id": "/base/soc/i2c0mux/i2c@1/ov5647@36"}, {"Id": "/base/axi/usb@2-1"}]

            def __init__(self, number):
                if not sensor.acquire():
                    raise RuntimeError("Camera __init__ sequence did not complete.")
                self.camera_controls = automatic.keys() - sensor.refused
                self.set_controls = sensor.fixed.update
                self.pending = False
                sensor.fixed.clear()

            def create_video_configuration(self, main, raw):
                sensor.raw_size = raw["size"]
                return main

            def configure(self, main):
                assert main == {"size": (640, 480), "format": "RGB888"}

            def start(self):
                pass

            def capture_request(self, wait):
                if (frame := sensor.frame()) is None:
                    self.pending = True
                    raise TimeoutError
                return SimpleNamespace(
                    make_array=lambda _: frame,
                    get_metadata=lambda: automatic | sensor.fixed,
                    release=lambda: None,
                )

            def cancel_all_and_flush(self):
                self.pending = False

            def close(self):
                sensor.users = int(self.pending)

        self._patch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=Picamera2))
        return sensor


def picture_file(path, level=100):
    path.write_bytes(cv2.imencode(".png", np.full((24, 32, 3), level, np.uint8))[1].tobytes())
    return str(path)


def video_file(path):
    """Ten seconds at 10 Hz. Frame n has the level 2n."""
    codec = "MJPG" if path.suffix == ".avi" else "mp4v"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 10, (32, 24))
    for index in range(100):
        writer.write(np.full((24, 32, 3), 2 * index, np.uint8))
    writer.release()
    return str(path)
