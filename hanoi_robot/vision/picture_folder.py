"""Reads a folder of pictures with its `teach.json`: the input of `camera teach --from`."""

import json
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from hanoi_robot.drivers.cameras.pictures import read_picture
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import peg_named
from hanoi_robot.rig import Rig
from hanoi_robot.vision.teaching import LabelledPicture
from hanoi_robot.vision.viewpoint_fit import Marks, PegMarks

MAX_FOLDER_MEGAPIXELS = 200
"""Teaching holds all its pictures at once, at three bytes a pixel."""


class _TeachFile(BaseModel, extra="forbid", allow_inf_nan=False):
    """The content of `teach.json`: the marks by peg, and the arrangement in each picture file."""

    pegs: dict[str, PegMarks]
    pictures: dict[str, str] = Field(min_length=1, max_length=50)


def read_folder(folder: Path, rig: Rig) -> tuple[Marks, list[LabelledPicture]]:
    """Return the marks and the pictures that a folder's `teach.json` lists.

    Raise InputError if a file is missing or wrong, or if the pictures are too large together.
    """
    path = folder / "teach.json"
    marks, arrangements = _read_teach_file(path, rig)
    shown = []
    for file, arrangement in arrangements.items():
        shown.append(LabelledPicture(arrangement, read_picture(folder / file)))
        if sum(each.picture[..., 0].size for each in shown) > MAX_FOLDER_MEGAPIXELS * 1e6:
            raise InputError(
                f"The pictures in {path} have over {MAX_FOLDER_MEGAPIXELS} million pixels "
                "together. List fewer, or make them and the marks smaller."
            )
    return marks, shown


def _read_teach_file(path: Path, rig: Rig) -> tuple[Marks, dict[str, Arrangement]]:
    """Return each peg's marks and each picture file's arrangement, or raise InputError."""
    names = rig.pegs.names
    try:
        content = _TeachFile.model_validate(json.loads(path.read_bytes()))
        marks = {peg_named(peg, names): ends for peg, ends in content.pegs.items()}
        # A peg's name alone means the whole tower on it.
        arrangements = {
            file: Arrangement.parse(text, None if ":" in text else rig.disks.count, names)
            for file, text in content.pictures.items()
        }
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"])
        raise InputError(
            f"{path}: {where}{problem['msg']}. Give the file this form: "
            '{"pegs": {"A": {"base": [x, y], "tip": [x, y]}}, "pictures": {"a.jpg": "A:3,2,1"}}'
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the folder.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}. Correct it.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if unmarked := [name for name in names if name not in marks]:
        raise InputError(f"{path} has no base and tip for {', '.join(unmarked)}. Add them.")
    return marks, arrangements
