"""Small JSON files. Each carries a version, and a damaged one is kept as a copy."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from hanoi_robot.errors import InputError
from hanoi_robot.files import write_atomically


class StrictModel(BaseModel):
    """Immutable data from a file or a request, in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    FORMAT_VERSION: ClassVar[int] = 1
    """The version of its file format, if it is stored."""
    PRIVATE: ClassVar[bool] = False
    """Whether only the file's owner may read it."""


Content = TypeVar("Content", bound=StrictModel)


@dataclass
class StoredFile(Generic[Content]):
    """A JSON file that holds one instance of `model`."""

    path: Path
    model: type[Content]
    damage: str | None = None
    """A sentence that says why the last `load` could not use the file."""

    def load(self) -> Content | None:
        """Return the file's content, or None if it is missing or damaged.

        Raise InputError if a newer release wrote it.
        """
        self.damage = None
        try:
            document = json.loads(self.path.read_bytes())
            if not isinstance(document, dict) or not isinstance(document.get("version"), int):
                raise ValueError("the file has no version number")
            if document.pop("version") > self.model.FORMAT_VERSION:
                raise InputError(
                    f"{self.path} is from a newer release. Upgrade hanoi-robot, or move the file "
                    "away."
                )
            return self.model.model_validate(document)
        except FileNotFoundError:
            pass
        except ValidationError as error:
            self.damage = f"{self.path} cannot be used ({first_problem(error)})."
        except (OSError, ValueError) as error:
            self.damage = f"{self.path} cannot be read ({error})."
        return None

    def save(self, content: Content) -> None:
        """Replace the file atomically, or raise OSError. A damaged file is first copied aside."""
        if self.damage and self.path.is_file():
            shutil.copy(self.path, self.path.with_suffix(".damaged.json"))
        document = {"version": content.FORMAT_VERSION, **content.model_dump(mode="json")}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self.path, text, private=content.PRIVATE)
        self.damage = None


def first_problem(error: ValidationError) -> str:
    """Return the first problem in a pydantic error, as `key: what is wrong`."""
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}"
