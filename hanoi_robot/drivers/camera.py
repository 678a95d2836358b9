"""The interface of any camera: a source of pictures, and nothing else."""

import os
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hanoi_robot import extras
from hanoi_robot.errors import MachineError

Pixels = NDArray[np.uint8]
"""Rows, columns, and blue, green, red: OpenCV's order."""
HARDWARE_TRANSFORMS = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
"""OpenCV's environment variable. Unless it is 0, some webcams take minutes to open on Windows."""


class Picture(NamedTuple):
    """One frame from a camera."""

    pixels: Pixels
    time_s: float
    """When it arrived, on the program's clock. No two pictures have the same time."""


class NoPictureError(MachineError):
    """The camera is unplugged, frozen or black. It is picked up again when it returns."""


class Camera(Protocol):
    """An open camera. Any thread may ask it for a picture."""

    settings: dict[str, float]
    """Its locked exposure and white balance, as read back. Empty if they cannot be locked."""

    def latest(self) -> Picture:
        """Return the newest picture at once, or raise NoPictureError if none can be trusted."""

    def close(self) -> None:
        """Release the device, so that another program can open it."""


def require_opencv() -> None:
    """Raise InputError unless the `camera` extra is installed. Call it before importing cv2."""
    extras.CAMERA.require()
    # OpenCV may miss a variable that is set after it has been imported.
    os.environ.setdefault(HARDWARE_TRANSFORMS, "0")
