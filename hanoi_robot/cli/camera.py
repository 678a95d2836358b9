"""`hanoi-robot camera`: teach a camera, and ask what it sees."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hanoi_robot.backends.choice import ArmChoice, choose_arm, real_arm_folder
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.drift_offer import advise_on_the_real_arm, offer_drift_record
from hanoi_robot.cli.next_step import arm_flags
from hanoi_robot.cli.puzzle_options import DisksOption, JsonOption
from hanoi_robot.control.cameras import CameraSource, taught_camera
from hanoi_robot.control.output_paths import file_identity, require_outside_state
from hanoi_robot.drivers.camera import NoPictureError, Pixels, require_opencv
from hanoi_robot.drivers.cameras.pictures import read_picture
from hanoi_robot.errors import InputError
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera
from hanoi_robot.vision.observation import Doubt, Observation

if TYPE_CHECKING:
    from hanoi_robot.vision.reader import PictureReading

camera = typer.Typer(
    help="Teach a camera to see the disks, or ask what it sees.", no_args_is_help=True
)
SourceOption = Annotated[
    str | None,
    typer.Option(
        "--camera",
        metavar="SOURCE",
        help="A camera's name or number, or sim. The default is the taught one, or the only one.",
    ),
]
_PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png")


@camera.command()
def teach(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    name: SourceOption = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="FOLDER",
            help="Learn from the pictures that this folder's teach.json lists, with no web page.",
        ),
    ] = None,
    listen: Annotated[
        int,
        typer.Option(metavar="PORT", min=0, max=65535, help="The page's port. 0 is any free one."),
    ] = 0,
) -> None:
    """Teach a camera where the pegs are and what the disks look like, on a web page."""
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    require_opencv()
    from hanoi_robot.workshop.camera import sources

    source = None if name is None else sources.named_source(arm, name)
    if folder is None:
        source = source or sources.usual_source(arm)
        path = _teach_on_a_page(source, listen)
    else:
        source = source or sources.taught_source(arm)
        path = _teach_from_folder(arm, source, folder)
    print(f"The camera read every picture rightly. Saved in {path}", flush=True)
    flags = arm_flags(rig, backend, port, arm_seed, true_rig)
    if source is None:
        say("Only then can `hanoi-robot drift --record` record the arm, so that drift is noticed.")
    elif source.sees_the_arm:
        offer_drift_record(arm, flags, saved="teaching")
    else:
        advise_on_the_real_arm(arm, flags)


def _teach_from_folder(arm: ArmChoice, source: CameraSource | None, folder: Path) -> Path:
    """Learn from a folder of pictures, make `source` the arm's camera, and return the file."""
    from hanoi_robot.vision import picture_folder, teaching

    reader = teaching.teach(arm.rig, *picture_folder.read_folder(folder, arm.rig))
    if source is None:
        path = TaughtCamera.of(reader, None, {}).save(real_arm_folder(arm.rig))
        say(
            "No camera is named, so the arm will not look unless it is given --camera. To have it "
            "always look, run this again with --camera."
        )
    else:
        path = TaughtCamera.of(reader, source.name, {}).save(source.folder)
        say(f"The arm will look through the camera {source.name}.")
    return path


def _teach_on_a_page(source: CameraSource, port: int) -> Path:
    """Serve the teaching page until the owner has finished, and return the saved file."""
    from hanoi_robot.cli.page_address import announce_page
    from hanoi_robot.web.server import LOOPBACK
    from hanoi_robot.workshop.camera import session
    from hanoi_robot.workshop.page.page import Page
    from hanoi_robot.workshop.page.server import serving_page

    page = Page()
    with (
        closing(session.TeachingSession(source, page)) as teaching,
        serving_page(page, LOOPBACK, port) as addresses,
    ):
        announce_page(f"Teach the camera {source.name} at", addresses)
        say("Press Ctrl-C to give up. An earlier teaching is kept until this one passes its test.")
        path = teaching.run()
        page.end_with(teaching.result_screen({}))
        return path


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
    name: SourceOption = None,
    disks: DisksOption = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE|FOLDER", help="Write the pictures with what was seen drawn in."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Say where the disks are, or why the camera cannot tell. Nothing moves."""
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    require_opencv()
    from hanoi_robot.workshop.camera import sources

    pictures = pictures or []
    source = None if name is None else sources.named_source(arm, name)
    if not pictures:
        source = source or sources.usual_source(arm)
    named_files = (rig, true_rig, source.name if source else None)
    inputs = [*pictures, *(Path(file) for file in named_files if file)]
    outputs = _output_paths(save, pictures, inputs) if save else []
    observations = []
    try:
        for index, reading in enumerate(_readings(arm, source, pictures, disks)):
            observations.append(reading.observation)
            if outputs:
                _save(reading, outputs[index])
    except NoPictureError as error:
        observations = [Observation(None, Doubt.NO_PICTURE, str(error))]
    labels = [f"{picture}: " for picture in pictures] or [""]
    for label, seen in zip(labels, observations, strict=True):
        if as_json:
            stacks = seen.arrangement.to_dict() if seen.arrangement else None
            print(json.dumps({"arrangement": stacks, "reason": seen.reason}))
        else:
            print(f"{label}{seen}".replace("\n", " "))


def _readings(
    arm: ArmChoice, source: CameraSource | None, files: Sequence[Path], disks: int | None
) -> Iterator["PictureReading"]:
    """Yield the reading of each file or, without any files, of the camera's present picture.

    A reading holds on to its picture, so each is made only when it is asked for.
    """
    from hanoi_robot.workshop.camera.sources import TABLES

    if source is None:
        taught = load_camera(real_arm_folder(arm.rig)) or taught_camera(arm.rig, arm.folder)
        reader = taught.reader(arm.rig)
        pictures: Iterable[Pixels] = map(read_picture, files)
    else:
        reader, pictures = TABLES[type(source)].look(source, files)
    most = len(reader.paints)
    count = most if disks is None else disks
    if not 1 <= count <= most:
        raise InputError(f"The camera was taught {most} disks. Give --disks from 1 to {most}.")
    for picture in pictures:
        reader.bump = None  # Each file may be from a different moment.
        yield reader.read(picture, count)


def _output_paths(save: Path, pictures: Sequence[Path], inputs: Sequence[Path]) -> list[Path]:
    """Return the file that `--save` writes for each picture, or for the live camera's.

    Raise InputError if one is in the state folder, or is among the command's `inputs`.
    """
    if save.suffix.lower() in _PICTURE_SUFFIXES and not os.path.isdir(save):  # noqa: PTH112
        if len(pictures) > 1:
            raise InputError(f"--save {save} is one file, for several pictures. Name a folder.")
        paths = [save]
    else:
        paths = []
        uses = Counter[str]()
        for stem in [picture.stem for picture in pictures] or ["camera"]:
            uses[stem.casefold()] += 1
            nth = uses[stem.casefold()]
            paths.append(save / (f"{stem}-seen.jpg" if nth == 1 else f"{stem}-seen-{nth}.jpg"))
    require_outside_state(*paths)
    protected = set(map(file_identity, inputs))
    for path in paths:
        if file_identity(path) in protected:
            raise InputError(f"--save would overwrite {path}, which is an input. Name another.")
    return paths


def _save(reading: "PictureReading", path: Path) -> None:
    """Write a picture with its reading drawn in, or raise InputError if that fails."""
    from hanoi_robot.vision import overlay

    try:
        overlay.save(reading, path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Change --save.") from None
