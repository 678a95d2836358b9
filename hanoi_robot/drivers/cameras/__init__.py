"""The real cameras: USB, a Pi's ribbon camera, a picture file and a video file."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from hanoi_robot.drivers.camera import Camera, require_opencv
from hanoi_robot.drivers.cameras import files, ribbon, usb
from hanoi_robot.drivers.cameras.live import LiveCamera
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import InputError

_URL = re.compile(r".{2,}?://")  # One letter would be a drive on Windows.


def open_camera(source: str, clock: Clock, settings: Mapping[str, float] | None = None) -> Camera:
    """Return a camera that has a picture, locked to `settings` or else to what it settles on.

    Raise InputError for a bad source, SetupError for one that is busy or forbidden, and
    NoPictureError if no picture comes within `live.FIRST_PICTURE_S` of its opening. Files have no
    settings. Call it on the main thread: macOS asks for permission only from there.
    """
    require_opencv()
    name = stable_name(source)
    try:
        require_not_url(name)
        if is_file(name):
            is_video = Path(name).suffix.lower() in files.VIDEO_SUFFIXES
            return (files.VideoFile if is_video else files.PictureFile)(Path(name), clock)
        device = usb.UsbDevice if usb.SOURCE.fullmatch(name) else ribbon.RibbonDevice
        return LiveCamera(name, partial(device, name), clock, settings).start()
    except InputError as error:
        raise InputError(
            f"{error}\nCameras found: {', '.join(list_cameras()) or 'none'}."
        ) from None


def require_not_url(source: str) -> None:
    """Raise InputError if a camera's name is a URL. The message omits any password in it."""
    if scheme := _URL.match(source):
        raise InputError(f"A camera cannot be a URL ({scheme[0]}...). Give a device or a file.")


def is_file(source: str) -> bool:
    """Say whether a camera's name has the form of a file's, rather than a device's or a URL's."""
    return not (
        usb.SOURCE.fullmatch(source) or ribbon.SOURCE.fullmatch(source) or _URL.match(source)
    )


def stable_name(source: str) -> str:
    """Return the name that means the same camera or file after a reboot, and from any folder."""
    if usb.SOURCE.fullmatch(source):
        return usb.stable_name(source)
    return str(Path(source).absolute()) if is_file(source) else source


def list_cameras() -> list[str]:
    """Return the stable names of the cameras that are plugged in, without starting any.

    Only Linux can list them. Elsewhere the list is empty.
    """
    return usb.plugged_in() + ribbon.plugged_in()
