"""`hanoi-robot camera`: teach a camera, and ask what it sees."""

import json
import os
import sys
import threading
import webbrowser
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from hanoi_robot.backends.choice import ArmChoice, choose_arm
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.puzzle_options import DisksOption, JsonOption
from hanoi_robot.control.cameras import SIM, camera_folder, self_taught
from hanoi_robot.control.journal import first_belief, recall
from hanoi_robot.control.output_paths import identity, require_outside_state
from hanoi_robot.drivers.camera import NoPictureError, Pixels, require_opencv
from hanoi_robot.drivers.cameras import open_camera, read_picture
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.errors import InputError
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera
from hanoi_robot.vision.observation import Doubt, Observation

if TYPE_CHECKING:
    from hanoi_robot.vision.reader import PictureReading, Reader

camera = typer.Typer(
    help="Teach a camera to see the disks, or ask what it sees.", no_args_is_help=True
)
SourceOption = Annotated[
    str | None,
    typer.Option(
        "--camera",
        metavar="SOURCE",
        help="A camera's name or number, or sim. By default the taught one, or the only one.",
    ),
]
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png")
_NO_DEFAULT = (
    "No camera is named, so the arm will not look unless it is given --camera. To have it always "
    "look, run this again with --camera."
)


@camera.command()
def teach(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    source: SourceOption = None,
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="FOLDER", help="Learn from its teach.json, with no page."),
    ] = None,
    listen: Annotated[
        int,
        typer.Option(metavar="PORT", min=0, max=65535, help="The page's port. 0 is any free one."),
    ] = 0,
) -> None:
    """Show a camera the pegs and the disks, on a web page."""
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    require_opencv()
    from hanoi_robot.vision import teaching
    from hanoi_robot.vision.picture_folder import read_folder
    from hanoi_robot.workshop.camera.sources import named_source, taught_source, usual_source

    source = None if source is None else named_source(arm, source)
    if folder is None:
        path = _teach_on_a_page(arm, source or usual_source(arm), listen)
    else:
        reader = teaching.teach(arm.rig, *read_folder(folder, arm.rig))
        source = source or taught_source(arm)
        path = TaughtCamera.of(reader, source, {}).save(camera_folder(arm, source))
        say(f"The arm will look through the camera {source}." if source else _NO_DEFAULT)
    print(f"The camera read every picture rightly. Saved in {path}")


def _teach_on_a_page(arm: ArmChoice, source: str, port: int) -> Path:
    from hanoi_robot.workshop.camera.server import serving
    from hanoi_robot.workshop.camera.session import TeachingSession

    with closing(TeachingSession(arm, source)) as session, serving(session.page, port) as address:
        print(f"Teach the camera {source} at {address}", flush=True)
        if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        tunnel = "{0}:127.0.0.1:{0}".format(urlsplit(address).port)
        say(f"From another computer, first run `ssh -L {tunnel} USER@THIS-COMPUTER`.")
        say("Ctrl-C ends it. An earlier teaching is kept until this one has passed its test.")
        return session.run()


@camera.command()
def read(
    pictures: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PICTURE]...", help="Files to read instead of the live camera."),
    ] = None,
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    source: SourceOption = None,
    disks: DisksOption = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE|FOLDER", help="Write the pictures with what was seen drawn in."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say where the disks are, or why the camera cannot tell. Nothing moves."""
    arm, pictures = choose_arm(rig, backend, port, arm_seed, true_rig), pictures or []
    require_opencv()
    from hanoi_robot.workshop.camera.sources import named_source, usual_source

    if source is not None:
        source = named_source(arm, source)
    elif not pictures:
        source = usual_source(arm)
    inputs = [*pictures, *(Path(name) for name in (rig, true_rig, source) if name)]
    outputs = _outputs(save, pictures, inputs) if save else []
    observations = []
    try:
        for index, reading in enumerate(_readings(arm, source, pictures, disks)):
            observations.append(reading.observation)
            if outputs:
                _save(reading, outputs[index])
    except NoPictureError as error:
        observations = [Observation(None, Doubt.NO_PICTURE, str(error))]
    for label, seen in zip([f"{p}: " for p in pictures] or [""], observations, strict=True):
        stacks = seen.arrangement.to_dict() if seen.arrangement else None
        as_line = f"{label}{seen}".replace("\n", " ")
        print(json.dumps({"arrangement": stacks, "reason": seen.reason}) if as_json else as_line)


def _readings(
    arm: ArmChoice, source: str | None, files: Sequence[Path], disks: int | None
) -> Iterator["PictureReading"]:
    """Read each file by itself or, without any, the camera's present picture.

    A reading holds on to its picture, so each is made only when it is asked for.
    """
    taught = load_camera(camera_folder(arm, source))
    if source is None:
        taught = taught or load_camera(arm.folder)
    if source == SIM and not (files and taught):
        reader, live = _simulated(arm)
    elif taught:
        reader, live = taught.reader(arm.rig), None
    else:
        raise InputError(
            f"No camera has been taught for {arm.rig.name}. Run `hanoi-robot camera teach` with "
            "the same --rig."
        )
    count = len(reader.paints) if disks is None else disks
    if not 1 <= count <= len(reader.paints):
        raise InputError(f"--disks {count} will not do. Give 1 to {len(reader.paints)}, as taught.")
    if not files and live is None:
        assert source is not None
        assert taught is not None
        live = _live_picture(source, taught)
    for picture in map(read_picture, files) if files or live is None else [live]:
        reader.bump = None
        yield reader.read(picture, count)


def _simulated(arm: ArmChoice) -> tuple["Reader", Pixels]:
    """Return a self-taught reader, and a picture of the arm at rest with its journal's disks."""
    from hanoi_robot.workshop.camera.sources import SimulatedTable

    table, entry = SimulatedTable(arm), recall(arm.folder, arm.rig)
    table.stack((entry.belief if entry else first_belief(arm.rig)).arrangement)
    return self_taught(arm.rig, table.rig, table.camera), table.camera.latest().pixels


def _live_picture(source: str, taught: TaughtCamera) -> Pixels:
    try:
        with closing(open_camera(source, WallClock(), taught.settings)) as device:
            return device.latest().pixels
    except InputError as error:
        if source != taught.source:
            raise
        raise NoPictureError(str(error)) from None  # Its name is right, so it is unplugged.


def _outputs(save: Path, pictures: Sequence[Path], inputs: Sequence[Path]) -> list[Path]:
    """Return where each drawn picture goes, or raise InputError if one may not be written."""
    if save.suffix.lower() in _PICTURE_SUFFIXES and not os.path.isdir(save):  # noqa: PTH112
        if len(pictures) > 1:
            raise InputError(f"--save {save} is one file, for several pictures. Name a folder.")
        paths = [save]
    else:
        paths, used = [], Counter[str]()
        for stem in [picture.stem for picture in pictures] or ["camera"]:
            used[stem.casefold()] += 1
            again = f"-{used[stem.casefold()]}" * (used[stem.casefold()] > 1)
            paths.append(save / f"{stem}-seen{again}.jpg")
    require_outside_state(*paths)
    kept = set(map(identity, inputs))
    if clash := next((path for path in paths if identity(path) in kept), None):
        raise InputError(f"--save would overwrite {clash}, which is an input. Name another place.")
    return paths


def _save(reading: "PictureReading", path: Path) -> None:
    import cv2

    from hanoi_robot.vision.overlay import annotated

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix.lower(), annotated(reading))[1].tobytes())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Change --save.") from None
