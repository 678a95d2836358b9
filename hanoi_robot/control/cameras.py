"""Which camera `--camera` means, and the observer that looks through it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.control.observers import CameraObserver
from hanoi_robot.control.scene import believed_world
from hanoi_robot.drivers.camera import Pixels, require_opencv
from hanoi_robot.drivers.cameras import open_camera
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import InputError, Part, blaming
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.pose import Floats
from hanoi_robot.simulator.world import Simulator
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera

if TYPE_CHECKING:
    from hanoi_robot.simulator.camera import SimulatedCamera
    from hanoi_robot.vision.reader import Reader

SIM, NONE = "sim", "none"
PICTURES = "pictures"


def camera_folder(arm: ArmChoice, source: str | None) -> Path:
    """Return where what a camera was taught is kept. A rehearsal never replaces the real one's."""
    return arm.folder if source == SIM else real_arm_folder(arm.rig)


def choose_camera(arm: ArmChoice, source: str | None) -> tuple[str, TaughtCamera | None]:
    """Return `NONE`, `SIM` or a real camera's name, and for a real one what it was taught.

    Without a `source`, it is the taught camera.
    """
    if source and source.lower() in (SIM, NONE):
        source = source.lower()
    with blaming(Part.TEACHING):
        taught = None if source in (SIM, NONE) else load_camera(arm.folder)
    if source is None:
        source = (taught and taught.source) or NONE
    if source == NONE:
        return source, None
    require_camera_fits(arm, source)
    if arm.backend.real and taught is None:
        raise InputError(
            f"No camera has been taught for {arm.rig.name}. Run `hanoi-robot camera teach` with "
            "the same --rig and --camera."
        )
    return source, taught if arm.backend.real else None


def require_camera_fits(arm: ArmChoice, source: str | None) -> None:
    """Raise InputError for a `--camera` that this arm can never use. No file or device is read."""
    if source is None or source.lower() == NONE:
        return
    require_opencv()
    simulated = source.lower() == SIM
    if arm.backend.real and simulated:
        raise InputError("The camera sim sees only a simulator. Name a real camera, or none.")
    if not arm.backend.real and not simulated:
        raise InputError(
            f"The camera {source} cannot see a simulator. Give `--camera sim`, or your real "
            "arm's --backend."
        )
    if "://" in source:
        scheme = source.partition("://")[0]  # The rest may hold a password.
        raise InputError(f"A camera cannot be a URL ({scheme}://...). Give a device or a file.")


def require_working_camera(arm: ArmChoice, source: str | None, clock: Clock) -> None:
    """Raise unless a real arm has a taught camera that gives a picture. No lock is taken."""
    if not arm.backend.real:
        return
    with blaming(Part.TEACHING):
        source, taught = choose_camera(arm, source)
        if taught is None:
            raise InputError(
                f"{arm.rig.name} no longer has a taught camera. Run `hanoi-robot camera teach`, "
                "or start again with `--camera none`."
            )
    real_observer(arm, source, taught, clock).close()


def real_observer(
    arm: ArmChoice, source: str, taught: TaughtCamera, clock: Clock
) -> CameraObserver:
    """Open a real camera with the settings that it was taught with."""
    with blaming(Part.TEACHING):
        reader = taught.reader(arm.rig)
    with blaming(Part.CAMERA):
        camera = open_camera(source, clock, taught.settings)
    return CameraObserver(camera, reader, clock, arm.folder / PICTURES)


def simulated_observer(
    arm: ArmChoice, true_rig: Rig, simulator: Simulator, clock: Clock, seed: int
) -> tuple["SimulatedCamera", CameraObserver]:
    """Point a camera at a simulator, and have it teach itself."""
    from hanoi_robot.simulator.camera import SimulatedCamera

    camera = SimulatedCamera(true_rig, simulator.world, clock, seed)
    reader = self_taught(arm.rig, true_rig, camera)
    return camera, CameraObserver(camera, reader, clock, arm.folder / PICTURES)


def self_taught(rig: Rig, true_rig: Rig, camera: "SimulatedCamera") -> "Reader":
    """Return the reader of a simulated camera whose owner marks to the nearest pixel."""
    rest = rest_pose(true_rig)
    return taught_by_script(
        rig,
        true_rig,
        lambda points_mm: camera.viewpoint.project(points_mm).round(),
        lambda each: camera.painter.paint(believed_world(true_rig, each, rest, None)),
    )


def taught_by_script(
    rig: Rig,
    true_rig: Rig,
    click: Callable[[Floats], Floats],
    show: Callable[[Arrangement], Pixels],
) -> "Reader":
    """Teach as an owner would: `click` finds points' pixels, and `show` takes a picture."""
    from hanoi_robot.vision.puzzle_view import PegMarks, marked_mm
    from hanoi_robot.vision.teaching import Sample, syllabus, teach

    marks = {}
    for name, points_mm in marked_mm(true_rig).items():
        base, tip = map(tuple, click(points_mm).tolist())
        marks[name] = PegMarks(base, tip if rig.pegs.height_mm else base)
    return teach(rig, marks, [Sample(a, show(a), test) for a, test in syllabus(rig).items()])
