"""Lists the cameras, and tries the one that is wanted."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hanoi_robot.drivers.camera import NoPictureError, require_opencv
from hanoi_robot.drivers.cameras import is_file, list_cameras, open_camera, stable_name, usb
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.vision.camera_file import load_camera
from hanoi_robot.workshop.doctor import linux
from hanoi_robot.workshop.doctor.finding import Finding, Level


def examine_taught(folder: Path) -> Iterator[Finding]:
    """Examine the camera that was taught for the arm whose folder this is, if there is one."""
    try:
        taught = load_camera(folder)
    except HanoiError as error:
        taught = None
        yield _problem("camera_file", error)
    yield from examine(taught.source if taught else None)


def examine(source: str | None) -> Iterator[Finding]:
    """Yield the cameras found, if any, and how `source` fares. No other camera is opened."""
    if found := list_cameras():
        yield Finding(Level.NOTE, "cameras", f"Cameras found: {', '.join(found)}.")
    if source is None or source == "none":
        return
    try:
        require_opencv()
    except InputError as error:
        yield _problem("library_missing", error)
        return
    if source != "sim":
        yield from _try(stable_name(source))


def _try(name: str) -> Iterator[Finding]:
    try:
        with closing(open_camera(name, WallClock())) as camera:
            height, width = camera.latest().pixels.shape[:2]
    except InputError as error:
        yield _problem("no_camera", error)
    except NoPictureError as error:
        yield _problem("no_picture", error)
    except SetupError as error:
        holders = linux.holders(str(usb.node(name))) if error.code == "camera_busy" else []
        held = "".join(f" {process} has it open." for process in holders)
        yield Finding(Level.PROBLEM, error.code, error.problem + held, error.remedy)
    else:
        yield Finding(Level.OK, "camera", f"The camera {name} gives {width}x{height} pictures.")
        if not is_file(name) and "exposure" not in camera.settings:
            message = "Its exposure cannot be locked, so the disks' colours may drift."
            remedy = "Keep the light steady, or use a camera with manual exposure, on Linux."
            yield Finding(Level.WARNING, "exposure_unlocked", message, remedy)


def _problem(code: str, error: Exception) -> Finding:
    """Split an error into its first sentence, the cause, and the rest, the remedy."""
    cause, _, remedy = str(error).replace(".\n", ". ").partition(". ")
    return Finding(Level.PROBLEM, code, f"{cause}.", remedy)
