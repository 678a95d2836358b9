"""Lists the cameras, and tries the one that is wanted."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from hanoi_robot import extras
from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.cameras import is_file, list_cameras, open_camera, stable_name, usb
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.vision.camera_file import load_camera
from hanoi_robot.workshop.doctor import linux
from hanoi_robot.workshop.doctor.finding import Finding, Level, problem


def examine_taught(folder: Path) -> Iterator[Finding]:
    """Examine the camera that was taught for the arm whose folder this is, if there is one."""
    try:
        taught = load_camera(folder)
    except HanoiError as error:
        taught = None
        yield _split_error("camera_file", error)
    yield from examine(taught.source if taught else None)


def examine(source: str | None) -> Iterator[Finding]:
    """Yield the list of cameras, and the findings on `source`. No other camera is opened."""
    if found := list_cameras():
        yield Finding(Level.NOTE, "cameras", f"Cameras found: {', '.join(found)}.")
    if source is None or source == "none":
        return
    if missing := extras.CAMERA.problem:
        yield problem("library_missing", missing, extras.CAMERA.remedy)
    elif source != "sim":
        yield from _take_a_picture(stable_name(source))


def _take_a_picture(name: str) -> Iterator[Finding]:
    """Open a camera, and yield the findings on its first picture and its exposure lock."""
    try:
        with closing(open_camera(name, WallClock())) as camera:
            height, width = camera.latest().pixels.shape[:2]
    except InputError as error:
        yield _split_error("no_camera", error)
    except NoPictureError as error:
        yield _split_error("no_picture", error)
    except SetupError as error:
        holders = linux.holders(str(usb.device_file(name))) if error.code == "camera_busy" else []
        held = "".join(f" {process} has it open." for process in holders)
        yield problem(error.code, error.problem + held, error.remedy)
    else:
        yield Finding(Level.OK, "camera", f"The camera {name} gives {width}x{height} pictures.")
        if not is_file(name) and "exposure" not in camera.settings:
            yield Finding(
                Level.WARNING,
                "exposure_unlocked",
                "Its exposure cannot be locked, so the disks' colours may drift.",
                "Keep the light steady, or use a camera with manual exposure, on Linux.",
            )


def _split_error(code: str, error: Exception) -> Finding:
    """Return a problem whose message is the error's first sentence, and its remedy the rest."""
    cause, _, remedy = str(error).replace(".\n", ". ").partition(". ")
    return problem(code, f"{cause}.", remedy)
