"""Reads a folder of pictures with its `teach.json`: the input of `camera teach --from`."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hanoi_robot.drivers.cameras import read_picture
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import peg_named
from hanoi_robot.rig import Rig
from hanoi_robot.vision.puzzle_view import PegMarks
from hanoi_robot.vision.teaching import Sample

FILE_NAME = "teach.json"
MAX_FOLDER_MEGAPIXELS = 200
"""Teaching holds all its pictures at once, at three bytes a pixel."""


class _Marks(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    base: tuple[float, float]
    tip: tuple[float, float]


class _Listing(BaseModel):
    model_config = ConfigDict(extra="forbid")
    pegs: dict[str, _Marks]
    pictures: dict[str, str] = Field(min_length=1, max_length=50)


def read_folder(folder: Path, rig: Rig) -> tuple[dict[str, PegMarks], list[Sample]]:
    """Return the marks and the pictures, or raise InputError with what is wrong."""
    path, names = folder / FILE_NAME, rig.pegs.names
    try:
        listing = _Listing.model_validate(json.loads(path.read_bytes()))
        marks = {peg_named(n, names): PegMarks(m.base, m.tip) for n, m in listing.pegs.items()}
        shown = {
            file: Arrangement.parse(text, rig.disks.count if ":" not in text else None, names)
            for file, text in listing.pictures.items()
        }
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        raise InputError(f"{path}: {where}{problem['msg']}. See docs/camera.md.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the folder.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. Correct it.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if unmarked := [name for name in names if name not in marks]:
        raise InputError(f"{path} has no base and tip for {', '.join(unmarked)}. Add them.")
    samples = []
    megapixels = 0.0
    for file, arrangement in shown.items():
        picture = read_picture(folder / file)
        megapixels += picture.shape[0] * picture.shape[1] / 1e6
        if megapixels > MAX_FOLDER_MEGAPIXELS:
            raise InputError(
                f"The pictures in {path} have over {MAX_FOLDER_MEGAPIXELS} million pixels "
                "together. List fewer, or make them and the marks smaller."
            )
        samples.append(Sample(arrangement, picture))
    return marks, samples
