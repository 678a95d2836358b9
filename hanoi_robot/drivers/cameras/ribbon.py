"""A Raspberry Pi's ribbon camera, through Picamera2. Exposure is in microseconds."""

import math
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.cameras.live import REOPEN_S, SIZE_PX
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.errors import InputError

SOURCE = re.compile(r"picamera(?::([0-9]{1,3}))?")
_FULL_FIELD = 0.95
"""A mode that reads this share of the widest mode's area is not cropped, but for its border."""
_INSTALL = (
    "Run `sudo apt install python3-picamera2`, and make the environment with the system's Python: "
    "`python3 -m venv --system-site-packages .venv`."
)
_REPLACE_SIMPLEJPEG = (
    "The system's simplejpeg was built for an older NumPy than this environment's. Run "
    f"`{sys.executable} -m pip install --ignore-installed --no-deps simplejpeg`."
)


def _picamera2() -> Any:
    """Import and return the class `Picamera2`, or raise InputError that says how to get it."""
    try:
        from picamera2 import Picamera2
    except Exception as error:  # A package that was built for another NumPy raises ValueError.
        # pip brings NumPy 2 with OpenCV, and Pi OS Bookworm's simplejpeg is built for NumPy 1.
        remedy = _REPLACE_SIMPLEJPEG if "numpy" in str(error) else _INSTALL
        raise InputError(
            f"A ribbon camera needs Picamera2, which cannot be imported ({error}). {remedy}"
        ) from None
    return Picamera2


def plugged_in() -> list[str]:
    """Return the ribbon cameras' names. libcamera numbers USB ones too, which are left out."""
    with suppress(Exception):
        cameras = enumerate(_picamera2().global_camera_info())
        return [f"picamera:{number}" for number, info in cameras if "/usb" not in info["Id"]]
    return []


def _full_field_size(modes: Sequence[Mapping[str, Any]]) -> Any:
    """Return the size of the smallest, and so quickest, sensor mode that is not cropped.

    Left to itself, a Camera Module 2 gives 640 by 480 from the middle 40 % of its sensor's width.
    """
    areas = {mode["size"]: math.prod(mode["crop_limits"][2:]) for mode in modes}
    uncropped = [size for size, area in areas.items() if area >= _FULL_FIELD * max(areas.values())]
    return min(uncropped, key=math.prod)


class RibbonDevice:
    """The `CaptureDevice` of a ribbon camera."""

    lockable: tuple[str, ...] = ("exposure", "gain", "red_gain", "blue_gain")

    def __init__(self, name: str) -> None:
        """Start the camera `picamera:N`. Raise InputError if it is absent, SetupError if busy."""
        number = int(name.partition(":")[2] or 0)
        if number >= len(_picamera2().global_camera_info()):
            raise InputError(
                f"The camera {name} is not plugged in. Switch the Pi off, and check the ribbon."
            )
        try:
            self._camera = _picamera2()(number)
        except RuntimeError as error:
            raise SetupError(
                "camera_busy",
                f"The camera {name} does not open: {error.__context__ or error}",
                "Close the program that uses it.",
            ) from None
        self._metadata: dict[str, Any] = {}
        try:
            self._camera.configure(
                self._camera.create_video_configuration(
                    {"size": SIZE_PX, "format": "RGB888"},  # In memory, that is blue, green, red.
                    raw={"size": _full_field_size(self._camera.sensor_modes)},
                )
            )
            self._camera.start()
        except Exception:
            self.close()
            raise

    def read(self) -> Pixels | None:
        """Wait for the next frame and keep its metadata. Return None if none comes in time."""
        try:
            request = self._camera.capture_request(wait=REOPEN_S)
        except TimeoutError:
            self._camera.cancel_all_and_flush()  # Or `close` would wait behind the capture.
            return None
        try:
            self._metadata = request.get_metadata()
            return np.asarray(request.make_array("main"))
        finally:
            request.release()

    def measure(self) -> dict[str, float]:
        """Return the exposure and the gains with which the last frame was taken."""
        values = (
            self._metadata.get("ExposureTime"),
            self._metadata.get("AnalogueGain"),
            *self._metadata.get("ColourGains", (None, None)),
        )
        return {
            name: float(value)
            for name, value in zip(self.lockable, values, strict=True)
            if value is not None
        }

    def lock(self, settings: Mapping[str, float]) -> set[str]:
        """Fix those of the settings that the camera has a control for, and return their names."""
        accepted: set[str] = set()
        for control, names, encode in (
            ("ExposureTime", ["exposure"], lambda values: round(values[0])),
            ("AnalogueGain", ["gain"], lambda values: float(values[0])),
            ("ColourGains", ["red_gain", "blue_gain"], tuple),
        ):
            if control in self._camera.camera_controls and settings.keys() >= set(names):
                self._camera.set_controls({control: encode([settings[name] for name in names])})
                accepted.update(names)
        return accepted

    def close(self) -> None:
        """Release the camera, so that it can be opened again."""
        self._camera.close()
