"""The exhibit's small JSON files. Each carries a version, and one that is damaged is kept."""

import json
import shutil
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from hanoi_robot.errors import InputError
from hanoi_robot.files import write_atomically


class Record(BaseModel):
    """Immutable data in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    FORMAT_VERSION: ClassVar[int] = 1
    """That of its file, if it has one."""
    PRIVATE: ClassVar[bool] = False
    """Whether only the file's owner may read it."""


Content = TypeVar("Content", bound=Record)


class StoredFile(Generic[Content]):
    """One record on the disk. `damage` says why the last `load` could not use it."""

    def __init__(self, path: Path, kind: type[Content]) -> None:
        self.path, self._kind = path, kind
        self.damage: str | None = None

    def load(self) -> Content | None:
        """Return None if the file is missing or damaged. A newer release's is an InputError."""
        self.damage = None
        try:
            return self._parse(json.loads(self.path.read_bytes()))
        except FileNotFoundError:
            return None
        except ValidationError as error:
            self.damage = f"{self.path} cannot be used ({first_problem(error)})."
        except (OSError, ValueError) as error:
            self.damage = f"{self.path} cannot be read ({error})."
        return None

    def save(self, content: Content) -> None:
        """Replace the file, or raise OSError."""
        if self.damage and self.path.is_file():
            shutil.copy(self.path, self.path.with_suffix(".damaged.json"))
        document = {"version": content.FORMAT_VERSION, **content.model_dump(mode="json")}
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self.path, text, private=content.PRIVATE)
        self.damage = None

    def _parse(self, document: object) -> Content:
        if not isinstance(document, dict) or not isinstance(document.get("version"), int):
            raise ValueError("it has no version")
        if document.pop("version") > self._kind.FORMAT_VERSION:
            raise InputError(
                f"{self.path} is from a newer release. Upgrade hanoi-robot, or move the file away."
            )
        return self._kind.model_validate(document)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
