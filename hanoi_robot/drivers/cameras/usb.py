"""A USB camera, through OpenCV. Settings are in V4L2's units, and are locked only on Linux."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.cameras.live import SIZE
from hanoi_robot.errors import InputError

SOURCE = re.compile(r"[0-9]{1,3}|/dev/video.*|/dev/v4l/.*")
LINUX = sys.platform == "linux"
# V4L2's exposure modes. A camera may offer only one of the two automatic ones.
_AUTO, _MANUAL, _APERTURE_PRIORITY = 0, 1, 3


def node(name: str) -> Path:
    """Return the device file that a name leads to now."""
    return Path(os.path.realpath(operating_system.path(name)))


def stable_name(source: str) -> str:
    if not LINUX or source.startswith("/dev/v4l/"):
        return source
    name = f"/dev/video{int(source)}" if source.isdigit() else source
    for folder in ("/dev/v4l/by-id", "/dev/v4l/by-path"):
        for link in sorted(operating_system.path(folder).glob("*")):
            if link.resolve() == node(name):
                return f"{folder}/{link.name}"
    return name


def plugged_in() -> list[str]:
    """Return each USB camera's first node. That leaves out metadata nodes and a Pi's codecs."""
    return [
        stable_name(f"/dev/{folder.name}")
        for folder in sorted(operating_system.path("/sys/class/video4linux").glob("video*"))
        if "/usb" in folder.resolve().as_posix()
        and operating_system.read_text(folder / "index") == "0"
    ]


class UsbDevice:
    lockable: tuple[str, ...] = ("exposure", "white_balance")

    def __init__(self, name: str) -> None:
        import cv2

        if LINUX:
            if not (file := node(name)).exists():
                raise InputError(f"The camera {name} is not plugged in. Check its cable.")
            if not os.access(file, os.R_OK | os.W_OK):
                raise operating_system.no_permission(file)
            self._capture = cv2.VideoCapture(str(file), cv2.CAP_V4L2)
        elif name.isdigit():
            self._capture = cv2.VideoCapture(int(name))
        else:
            raise InputError(f"{name} is a name on Linux. Give the camera's number, such as 0.")
        if not self._capture.isOpened():
            if not LINUX:
                raise InputError(
                    f"The camera {name} does not open. Check its number, close other programs "
                    "that use it, and allow cameras in the system's privacy settings. If the "
                    "system has just asked for permission, give it and run this again."
                )
            raise operating_system.SetupError(
                "camera_busy",
                f"The camera {name} does not open: it is busy, or this node gives no video.",
                "Close the program that uses it, or choose one that `hanoi-robot doctor` lists.",
            )
        sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
        # On Windows, setting a side can take as long as the opening did.
        if tuple(map(self._capture.get, sides)) != SIZE:
            for side, length_px in zip(sides, SIZE, strict=True):
                self._capture.set(side, length_px)
        # Each setting's property, and the switch and position that make it manual.
        controls = {
            "exposure": (cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL),
            "gain": (cv2.CAP_PROP_GAIN, cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL),
            "white_balance": (cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_AUTO_WB, 0),
        }
        self._controls = controls if LINUX else {}
        self._automatic("exposure", "white_balance")  # V4L2 keeps what the last program set.

    def read(self) -> Pixels | None:
        came, pixels = self._capture.read()
        return cast(Pixels, pixels) if came else None

    def measure(self) -> dict[str, float]:
        values = {name: self._capture.get(control[0]) for name, control in self._controls.items()}
        return {name: value for name, value in values.items() if value >= 0}  # -1: it has none.

    def lock(self, settings: Mapping[str, float]) -> set[str]:
        capture, accepted = self._capture, set()
        for name, (value, switch, manual) in self._controls.items():
            if name not in settings or (name == "gain" and "exposure" not in accepted):
                continue
            capture.set(switch, manual)
            if capture.get(switch) == manual and capture.set(value, settings[name]):
                accepted.add(name)
            else:
                self._automatic(name)
        return accepted

    def close(self) -> None:
        try:
            self._automatic("exposure", "white_balance")
        finally:
            self._capture.release()

    def _automatic(self, *names: str) -> None:
        modes = {"exposure": (_APERTURE_PRIORITY, _AUTO), "white_balance": (1,), "gain": ()}
        for name in self._controls.keys() & names:
            any(self._capture.set(self._controls[name][1], mode) for mode in modes[name])
