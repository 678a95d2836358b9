"""A USB camera, through OpenCV. Settings are in V4L2's units, and are locked only on Linux."""

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.cameras.live import SIZE_PX
from hanoi_robot.errors import InputError

SOURCE = re.compile(r"[0-9]{1,3}|/dev/video.*|/dev/v4l/.*")
LINUX = sys.platform == "linux"


class _Control(NamedTuple):
    """How V4L2 fixes one setting: OpenCV's two properties for it, and the modes of the second."""

    value: int
    mode: int
    manual: int
    automatic: tuple[int, ...]
    """The modes that are tried in turn, since a camera may offer only one."""


def device_file(name: str) -> Path:
    """Return the device file, such as /dev/video0, that a camera's name leads to now."""
    return Path(os.path.realpath(operating_system.path(name)))


def stable_name(source: str) -> str:
    """Return a USB camera's link in /dev/v4l, which survives a reboot, if it has one."""
    if not LINUX or source.startswith("/dev/v4l/"):
        return source
    name = f"/dev/video{int(source)}" if source.isdigit() else source
    for folder in ("/dev/v4l/by-id", "/dev/v4l/by-path"):
        for link in sorted(operating_system.path(folder).glob("*")):
            if link.resolve() == device_file(name):
                return f"{folder}/{link.name}"
    return name


def plugged_in() -> list[str]:
    """Return the stable name of each USB camera, leaving out metadata nodes and a Pi's codecs."""
    return [
        stable_name(f"/dev/{folder.name}")
        for folder in sorted(operating_system.path("/sys/class/video4linux").glob("video*"))
        if "/usb" in folder.resolve().as_posix()
        and operating_system.read_text(folder / "index") == "0"
    ]


class UsbDevice:
    """The `CaptureDevice` of a USB camera."""

    lockable: tuple[str, ...] = ("exposure", "white_balance")

    def __init__(self, name: str) -> None:
        """Open the camera at 640 by 480, with automatic exposure and white balance."""
        import cv2

        self._capture = _open_on_linux(name) if LINUX else _open_by_number(name)
        sides = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        # On Windows, setting a side can take as long as the opening did.
        if tuple(map(self._capture.get, sides)) != SIZE_PX:
            for side, length_px in zip(sides, SIZE_PX, strict=True):
                self._capture.set(side, length_px)
        controls = {
            # V4L2's exposure mode 3 is aperture priority, and 0 is fully automatic.
            "exposure": _Control(
                cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE, manual=1, automatic=(3, 0)
            ),
            "gain": _Control(cv2.CAP_PROP_GAIN, cv2.CAP_PROP_AUTO_EXPOSURE, manual=1, automatic=()),
            "white_balance": _Control(
                cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_AUTO_WB, manual=0, automatic=(1,)
            ),
        }
        self._controls = controls if LINUX else {}
        self._make_automatic(*self._controls.values())  # V4L2 keeps what the last program set.

    def read(self) -> Pixels | None:
        """Wait for the next frame. Return None if none comes."""
        came, pixels = self._capture.read()
        return pixels if came else None

    def measure(self) -> dict[str, float]:
        """Return the settings that are in force, without those that the camera does not have."""
        values = {name: self._capture.get(each.value) for name, each in self._controls.items()}
        return {name: value for name, value in values.items() if value >= 0}

    def lock(self, settings: Mapping[str, float]) -> set[str]:
        """Fix these settings, and return the names of those accepted. The rest stay automatic.

        The gain is fixed only together with the exposure, since they share one mode.
        """
        accepted = set()
        for name, control in self._controls.items():
            if name in settings and (name != "gain" or "exposure" in accepted):
                self._capture.set(control.mode, control.manual)
                is_manual = self._capture.get(control.mode) == control.manual
                if is_manual and self._capture.set(control.value, settings[name]):
                    accepted.add(name)
                else:
                    self._make_automatic(control)
        return accepted

    def close(self) -> None:
        """Put the camera back on automatic for the next program, and release it."""
        try:
            self._make_automatic(*self._controls.values())
        finally:
            self._capture.release()

    def _make_automatic(self, *controls: _Control) -> None:
        """Put each control into the first of its automatic modes that the camera accepts."""
        for control in controls:
            for mode in control.automatic:
                if self._capture.set(control.mode, mode):
                    break


def _open_on_linux(name: str) -> Any:
    """Return OpenCV's capture of a V4L2 camera, or raise if it is absent, forbidden or busy."""
    import cv2

    file = device_file(name)
    if not file.exists():
        raise InputError(f"The camera {name} is not plugged in. Check its cable.")
    if not os.access(file, os.R_OK | os.W_OK):
        raise operating_system.no_permission(file)
    capture = cv2.VideoCapture(str(file), cv2.CAP_V4L2)
    if not capture.isOpened():
        raise operating_system.SetupError(
            "camera_busy",
            f"The camera {name} does not open: it is busy, or this node gives no video.",
            "Close the program that uses it, or choose one that `hanoi-robot doctor` lists.",
        )
    return capture


def _open_by_number(name: str) -> Any:
    """Return OpenCV's capture of a numbered camera on macOS or Windows, or raise InputError."""
    import cv2

    if not name.isdigit():
        raise InputError(
            f"{name} names a camera only on Linux. Give the camera's number, such as 0."
        )
    capture = cv2.VideoCapture(int(name))
    if not capture.isOpened():
        raise InputError(
            f"The camera {name} does not open. Check its number, close other programs that use "
            "it, and allow cameras in the system's privacy settings. If the system has just asked "
            "for permission, give it and run this again."
        )
    return capture
