"""Which camera `camera teach` and `camera read` mean, and what each kind of camera looks at."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import ClassVar

from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.control import cameras
from hanoi_robot.control.assembly import assemble, correct_journal
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import initial_belief, recall
from hanoi_robot.control.scene import Scene, believed_world
from hanoi_robot.drivers.camera import Camera, NoPictureError, Pixels
from hanoi_robot.drivers.cameras import list_cameras, open_camera, stable_name
from hanoi_robot.drivers.cameras.pictures import read_picture
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.simulator.world import World
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera
from hanoi_robot.vision.reader import PictureReader

OWNER = "the person teaching the camera"
"""How the journal names the source of a change that is made during teaching."""


def named_source(arm: ArmChoice, name: str) -> cameras.CameraSource:
    """Return the camera that `--camera` names for `camera teach` or `camera read`.

    A real camera gets its stable name, and needs no real backend here. Raise InputError for `none`.
    """
    if name.lower() in (cameras.NONE, ""):
        raise InputError("This command needs a camera. Name one, or leave out --camera.")
    if name.lower() == cameras.SIM:
        return cameras.choose_source(arm, name)
    return cameras.DeviceSource(arm, stable_name(name))


def taught_source(arm: ArmChoice) -> cameras.CameraSource | None:
    """Return the camera that was taught for the real arm, or None if no such camera is named."""
    with suppress(InputError):  # Teaching again is what mends a damaged file.
        taught = load_camera(real_arm_folder(arm.rig))
        if taught and taught.source:
            return cameras.camera_source(arm, taught.source)
    return None


def usual_source(arm: ArmChoice) -> cameras.CameraSource:
    """Return the taught camera, or the only one plugged in, or a simulator's if there is none.

    Raise InputError if several are plugged in, or if a real arm has none.
    """
    if taught := taught_source(arm):
        return taught
    found = list_cameras()
    if len(found) > 1:
        raise InputError(f"There are several cameras: {', '.join(found)}. Name one with --camera.")
    source = cameras.camera_source(arm, found[0] if found else cameras.SIM)
    if not found and not source.sees_the_arm:
        raise InputError("No camera was found. Plug one in, or give its number, as in --camera 0.")
    return source


class CameraTable:
    """The table with the puzzle on it, and the camera that is being taught to see it."""

    camera: Camera
    stacking_advice: ClassVar[str]
    """What the owner is told when the page shows an arrangement."""

    def picture(self) -> Pixels:
        """Return the camera's present picture, on any thread, or raise NoPictureError."""
        return self.camera.latest().pixels

    def stack(self, arrangement: Arrangement | None) -> None:
        """Have simulated disks lie so, or with None take them away. A person moves real ones."""

    def follow(self, scene: Scene) -> None:
        """Have a simulated table show the arm's latest scene. A real one does so by itself."""

    def forget_disks(self) -> Belief | None:
        """Record that real disks are about to be moved by hand, so their places are unknown.

        Return what the real arm's journal believed, or None if there is no such journal.
        """
        return None


class RealTable(CameraTable):
    """The owner's own table, seen through a real camera or a file."""

    stacking_advice = "Stack the disks as drawn, take your hands away, and press Next."

    def __init__(self, source: cameras.CameraSource) -> None:
        """Open the camera on automatic, or raise what `open_camera` does."""
        self._rig = source.arm.rig
        self.camera = open_camera(source.name, WallClock())

    @staticmethod
    def look(
        source: cameras.CameraSource, files: Sequence[Path]
    ) -> tuple[PictureReader, Iterable[Pixels]]:
        """Return the stored reader, and the pictures in `files` or else one from the camera."""
        taught = cameras.taught_camera(source.arm.rig, source.folder)
        pictures = map(read_picture, files) if files else _live_picture(source.name, taught)
        return taught.reader(source.arm.rig), pictures

    def forget_disks(self) -> Belief | None:
        """Write in the real arm's journal that the disks' places are unknown.

        Return what it believed before, or None if the arm has no journal.
        """
        folder = real_arm_folder(self._rig)
        if recall(folder, self._rig) is None:
            return None
        return correct_journal(folder, self._rig, OWNER, decide=lambda _: None)


class SimulatedTable(CameraTable):
    """A simulator's arm at rest, with disks that can be restacked, and the camera that sees it."""

    camera: SimulatedCamera
    stacking_advice = "The simulated disks have been stacked for you, as drawn. Press Next."

    def __init__(self, source: cameras.CameraSource) -> None:
        """Lay the simulated arm at rest beside bare pegs, and point a camera at them."""
        with assemble(source.arm, journal="never") as machine:
            self.rig = machine.drawn_rig
        self._painting = threading.Lock()
        self.stack(None)
        self.camera = SimulatedCamera(
            self.rig, lambda: self._world, WallClock(), source.arm.seed or 0
        )

    @staticmethod
    def look(
        source: cameras.CameraSource, files: Sequence[Path]
    ) -> tuple[PictureReader, Iterable[Pixels]]:
        """Return a reader, and the pictures in `files` or else one of the disks in the journal.

        The reader teaches itself, unless files are to be read and a teaching is stored.
        """
        arm = source.arm
        taught = load_camera(source.folder)
        if taught and files:
            return taught.reader(arm.rig), map(read_picture, files)
        table = SimulatedTable(source)
        entry = recall(arm.folder, arm.rig)
        table.stack((entry.belief if entry else initial_belief(arm.rig)).arrangement)
        reader = cameras.self_taught(arm.rig, table.rig, table.camera)
        return reader, map(read_picture, files) if files else [table.picture()]

    def picture(self) -> Pixels:
        """Draw the simulated table as it is now, without the camera's usual delay."""
        with self._painting:
            return self.camera.painter.paint(self._world)

    def stack(self, arrangement: Arrangement | None) -> None:
        """Put the simulated disks in this arrangement or, with None, take them all away."""
        rest = rest_pose(self.rig)
        if arrangement is None:
            self._world = World(rest, (), {peg: [] for peg in self.rig.pegs.names}, None)
        else:
            self._world = believed_world(self.rig, arrangement, rest, None)

    def follow(self, scene: Scene) -> None:
        """Put the simulated arm and disks where a scene has them, if its arm is energised."""
        if scene.energised:
            self._world = World(scene.pose, scene.disks, scene.stacks, scene.held)


def _live_picture(name: str, taught: TaughtCamera) -> Iterator[Pixels]:
    """Open a real camera and yield one picture, or raise NoPictureError if it is unplugged."""
    try:
        with closing(open_camera(name, WallClock(), taught.settings)) as camera:
            yield camera.latest().pixels
    except InputError as error:
        if name != taught.source:
            raise
        raise NoPictureError(str(error)) from None  # Its name is right, so it is unplugged.


TABLES: dict[type[cameras.CameraSource], type[RealTable | SimulatedTable]] = {
    cameras.DeviceSource: RealTable,
    cameras.SimulatedSource: SimulatedTable,
}
