"""What `camera teach` learnt, and the file in which the program keeps it."""

import base64
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.cameras.pictures import MAX_MEGAPIXELS, decode_picture
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.files import write_atomically
from hanoi_robot.rig import Rig
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import Viewpoint

if TYPE_CHECKING:
    from hanoi_robot.vision.puzzle_view import View
    from hanoi_robot.vision.reader import Reader

FILE_NAME = "camera.json"
VERSION = 2
SAME_PUZZLE_MM = 3.0
"""A rig file whose puzzle is edited by less than this has been measured again, and not changed."""
_LEAST_SIDE_PX = 32
_FURTHEST = 1e6
"""No place, in mm or in pixels, is further out than this."""
_MOST_OVERHANG_PX = 20.0
"""Teaching keeps every tower in the crop. A puzzle that was measured again may leave it so far."""
_TEACH = "Run `hanoi-robot camera teach` again, or give `--camera none`."

Coordinate = Annotated[float, Field(ge=-_FURTHEST, le=_FURTHEST)]
Pixel = tuple[Coordinate, Coordinate]
Share = Annotated[float, Field(ge=0.01, le=1)]
Hue = Annotated[float, Field(ge=0, le=360)]


class TaughtCamera(BaseModel):
    """All that a `Reader` needs. Loading it takes no OpenCV."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[2] = 2
    source: Annotated[str, Field(pattern=r"^[^\x00]*$")] | None
    """Its stable name. One that was taught from a folder of pictures may have none."""
    settings: dict[str, float]
    puzzle_mm: dict[str, list[float]]
    """The rig file's pegs and disks, as they were."""
    marks: dict[str, tuple[Pixel, Pixel]]
    viewpoint: Viewpoint
    paints: list[tuple[Hue, Share, Share]] = Field(min_length=1)
    background_png: str
    thumbnail_png: str | None
    """The whole view. Version 1 did not keep it."""

    @field_validator("viewpoint")
    @classmethod
    def _is_a_camera(cls, viewpoint: Viewpoint) -> Viewpoint:
        size_px = viewpoint.size_px
        if min(size_px) < _LEAST_SIDE_PX or math.prod(size_px) > MAX_MEGAPIXELS * 1e6:
            raise ValueError("size_px is not that of a picture")
        if not 1 <= viewpoint.focal_px <= _FURTHEST:
            raise ValueError("focal_px is not that of a lens")
        if not all(abs(each) <= _FURTHEST for each in viewpoint.position_mm):
            raise ValueError("position_mm is out of sight of the puzzle")
        return viewpoint

    @classmethod
    def of(cls, reader: "Reader", source: str | None, settings: dict[str, float]) -> "TaughtCamera":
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

    def reader(self, rig: Rig) -> "Reader":
        """Return its reader. Raise InputError if it is damaged, or the puzzle has changed."""
        import cv2

        from hanoi_robot.vision.colours import Paint
        from hanoi_robot.vision.reader import Reader

        now = _puzzle_mm(rig)
        for name in sorted({*now, *self.puzzle_mm}):
            old, new = self.puzzle_mm.get(name, []), now.get(name, [])
            if len(old) != len(new) or math.dist(old, new) > SAME_PUZZLE_MM:
                raise InputError(f"The rig's {name} changed since the camera was taught. {_TEACH}")
        if len(self.paints) > rig.disks.count:
            raise _damaged("it has more paints than the rig has disks")
        view = self._view(rig)
        background = cv2.resize(_decoded("background_png", self.background_png), view.size)
        thumbnail = None
        if self.thumbnail_png is not None:
            thumbnail = _decoded("thumbnail_png", self.thumbnail_png)
        paints = [Paint(*paint) for paint in self.paints]
        try:
            return Reader(view, paints, np.asarray(background), thumbnail)
        except (ValueError, ZeroDivisionError, cv2.error):
            raise _damaged("its pegs cannot be found in its background") from None

    def save(self, folder: Path) -> Path:
        path = folder / FILE_NAME
        try:
            write_atomically(path, self.model_dump_json(indent=1) + "\n")
        except OSError as error:
            raise MachineError(f"{path} cannot be written: {error.strerror}. Mend that.") from error
        return path

    def _view(self, rig: Rig) -> "View":
        """Return its view, or raise InputError if no teaching could have given it."""
        from hanoi_robot.vision.puzzle_view import LEAST_PX_PER_MM, WORST_MARK_MM, PegMarks, View

        if self.marks.keys() != set(rig.pegs.names):
            raise _damaged("its marks are not those of the rig's pegs")
        view = View(rig, self.viewpoint, {n: PegMarks(*self.marks[n]) for n in rig.pegs.names})
        # Twice the limits of teaching, since the viewpoint is fitted again after those are checked.
        if view.px_per_mm < LEAST_PX_PER_MM / 2 or view.worst_mark_mm > 2 * WORST_MARK_MM:
            raise _damaged("its marks do not agree with its viewpoint")
        if max(map(view.overhang_px, rig.pegs.names)) > _MOST_OVERHANG_PX:
            raise _damaged("its marks put a tower outside the picture")
        return view


def load_camera(folder: Path) -> TaughtCamera | None:
    """Return the camera that was taught for an arm, if any. A damaged file is left as it is."""
    path = folder / FILE_NAME
    try:
        document = json.loads(path.read_bytes())
        if document["version"] > VERSION:
            raise InputError(f"{path} is from a newer release. Upgrade hanoi-robot.")
        return TaughtCamera.model_validate(_migrated(document))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise MachineError(f"{path} cannot be read: {error.strerror}. Mend that.") from error
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged, at {key}. {_TEACH}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged. {_TEACH}") from None


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    if document["version"] == 1:
        return document | {"version": 2, "thumbnail_png": None}
    return document


def _damaged(cause: str) -> InputError:
    return InputError(f"This arm's {FILE_NAME} is damaged: {cause}. {_TEACH}")


def _encoded(picture: Pixels) -> str:
    import cv2

    return base64.b64encode(cv2.imencode(".png", picture)[1].tobytes()).decode()


def _decoded(key: str, text: str) -> Pixels:
    try:
        return decode_picture(key, base64.b64decode(text))
    except (ValueError, InputError):
        raise _damaged(f"its {key} is no picture") from None


def _puzzle_mm(rig: Rig) -> dict[str, list[float]]:
    pegs = {f"peg {p.name}": [p.x_mm, p.y_mm, p.floor_mm, p.tip_mm] for p in stations(rig).values()}
    return pegs | {"disks": [rig.disks.thickness_mm, *rig.disks.diameters_mm]}
