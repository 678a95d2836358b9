"""What `camera teach` learnt, and the file in which it is stored. Loading it needs no OpenCV."""

import base64
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.cameras.pictures import MAX_MEGAPIXELS, decode_picture
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.files import write_atomically
from hanoi_robot.rig import Rig
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import Viewpoint

if TYPE_CHECKING:
    from hanoi_robot.vision.reader import PictureReader

FILE_NAME = "camera.json"
VERSION = 2
_SAME_PUZZLE_MM = 3.0
"""A rig file whose puzzle is edited by less than this has been measured again, and not changed."""
_LEAST_SIDE_PX = 32
_FURTHEST = 1e6
"""No place, in mm or in pixels, is further out than this."""
_MOST_OVERHANG_PX = 20.0
"""Teaching keeps every tower in the crop. One that was measured again may leave it by this much."""
_REMEDY = "Run `hanoi-robot camera teach` again, or give `--camera none`."

Coordinate = Annotated[float, Field(ge=-_FURTHEST, le=_FURTHEST)]
Pixel = tuple[Coordinate, Coordinate]
Share = Annotated[float, Field(ge=0.01, le=1)]


def require_plausible(viewpoint: Viewpoint) -> Viewpoint:
    """Return a stored viewpoint, or raise ValueError if no real camera could have it."""
    plausible = (
        min(viewpoint.size_px) >= _LEAST_SIDE_PX
        and math.prod(viewpoint.size_px) <= MAX_MEGAPIXELS * 1e6
        and 1 <= viewpoint.focal_px <= _FURTHEST
        and all(abs(each) <= _FURTHEST for each in viewpoint.position_mm)
    )
    if not plausible:
        raise ValueError("No camera has this picture size, focal length and position.")
    return viewpoint


class TaughtCamera(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """`camera.json`: which camera was taught, and what a `PictureReader` needs."""

    version: Literal[2] = 2
    source: Annotated[str, Field(pattern=r"^[^\x00]*$")] | None
    """The camera's stable name. One that was taught from a folder of pictures may have none."""
    settings: dict[str, float]
    """The exposure and white balance that it was locked to."""
    puzzle_mm: dict[str, list[float]]
    """The rig file's pegs and disks, as they were."""
    marks: dict[str, tuple[Pixel, Pixel]]
    viewpoint: Viewpoint
    paints: list[tuple[Annotated[float, Field(ge=0, le=360)], Share, Share]] = Field(min_length=1)
    """Each disk's hue in degrees, saturation and value."""
    background_png: str
    thumbnail_png: str | None
    """The whole view. Version 1 did not store it."""

    _require_plausible = field_validator("viewpoint")(require_plausible)

    @classmethod
    def of(
        cls, reader: "PictureReader", source: str | None, settings: dict[str, float]
    ) -> "TaughtCamera":
        """Return what must be stored to make this reader again, with its camera's name."""
        return cls(
            source=source,
            settings=settings,
            puzzle_mm=_puzzle_mm(reader.view.rig),
            marks=dict(reader.view.marks),
            viewpoint=reader.view.viewpoint,
            paints=list(reader.paints),
            background_png=_encoded(reader.background),
            thumbnail_png=None if reader.thumbnail is None else _encoded(reader.thumbnail),
        )

    def reader(self, rig: Rig) -> "PictureReader":
        """Return a picture reader that is made from this stored teaching.

        Raise InputError if the rig's puzzle has changed since, or if no teaching could have stored
        these values.
        """
        import cv2

        from hanoi_robot.vision import colours, puzzle_view, viewpoint_fit
        from hanoi_robot.vision.reader import PictureReader

        self._require_same_puzzle(rig)
        if len(self.paints) > rig.disks.count:
            raise _damaged("it has more paints than the rig has disks")
        if self.marks.keys() != set(rig.pegs.names):
            raise _damaged("its marks are not those of the rig's pegs")
        marks = {peg: viewpoint_fit.PegMarks(*self.marks[peg]) for peg in rig.pegs.names}
        view = puzzle_view.PuzzleView(rig, self.viewpoint, marks)
        # Twice the limits of teaching, since the viewpoint is fitted again after those are checked.
        if (
            view.px_per_mm < puzzle_view.LEAST_PX_PER_MM / 2
            or view.worst_mark_mm > 2 * puzzle_view.WORST_MARK_MM
        ):
            raise _damaged("its marks do not agree with its viewpoint")
        if max(map(view.overhang_px, rig.pegs.names)) > _MOST_OVERHANG_PX:
            raise _damaged("its marks put a tower outside the picture")
        background = cv2.resize(_decoded("background_png", self.background_png), view.size)
        thumbnail = (
            None if self.thumbnail_png is None else _decoded("thumbnail_png", self.thumbnail_png)
        )
        try:
            return PictureReader(
                view, [colours.Paint(*p) for p in self.paints], background, thumbnail
            )
        except (ValueError, ZeroDivisionError, cv2.error):
            raise _damaged("its pegs cannot be found in its background") from None

    def save(self, folder: Path) -> Path:
        """Write `camera.json` in a state folder and return its path, or raise MachineError."""
        path = folder / FILE_NAME
        try:
            write_atomically(path, self.model_dump_json(indent=1) + "\n")
        except OSError as error:
            raise MachineError(
                f"{path} cannot be written: {error.strerror}. Check its folder's permissions and "
                "the free space, and teach the camera again."
            ) from error
        return path

    def _require_same_puzzle(self, rig: Rig) -> None:
        """Raise InputError if the rig's pegs or disks differ from those that were taught."""
        now = _puzzle_mm(rig)
        for name in sorted({*now, *self.puzzle_mm}):
            old, new = (sizes.get(name, []) for sizes in (self.puzzle_mm, now))
            if len(old) != len(new) or math.dist(old, new) > _SAME_PUZZLE_MM:
                raise InputError(f"The rig's {name} changed since the camera was taught. {_REMEDY}")


def load_camera(folder: Path) -> TaughtCamera | None:
    """Return the taught camera that is stored in an arm's state folder, or None if there is none.

    Raise InputError if the file is damaged or too new, and MachineError if it cannot be read. The
    file is never changed.
    """
    path = folder / FILE_NAME
    try:
        document = json.loads(path.read_bytes())
        if document["version"] > VERSION:
            raise InputError(f"{path} is from a newer release. Upgrade hanoi-robot.")
        if document["version"] == 1:
            document |= {"version": 2, "thumbnail_png": None}
        return TaughtCamera.model_validate(document)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MachineError(
            f"{path} cannot be read: {error.strerror}. Check its permissions."
        ) from error
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged, at {key}. {_REMEDY}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged. {_REMEDY}") from None


def _damaged(cause: str) -> InputError:
    """Return the error for a `camera.json` that loads, but whose values cannot be right."""
    return InputError(f"This arm's {FILE_NAME} is damaged: {cause}. {_REMEDY}")


def _encoded(picture: Pixels) -> str:
    """Return a picture as a PNG file in base 64."""
    import cv2

    return base64.b64encode(cv2.imencode(".png", picture)[1].tobytes()).decode()


def _decoded(key: str, text: str) -> Pixels:
    """Return the picture in base 64 text, or raise InputError that names the file's `key`."""
    try:
        return decode_picture(key, base64.b64decode(text))
    except (ValueError, InputError):
        raise _damaged(f"its {key} is not a picture") from None


def _puzzle_mm(rig: Rig) -> dict[str, list[float]]:
    """Return the places of the pegs and the sizes of the disks, by which a change is detected."""
    pegs = {f"peg {peg.name}": [*peg.foot_mm, peg.tip_mm] for peg in stations(rig).values()}
    return pegs | {"disks": [rig.disks.thickness_mm, *rig.disks.diameters_mm]}
