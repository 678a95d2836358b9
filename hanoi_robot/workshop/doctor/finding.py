"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from hanoi_robot.drivers.operating_system import SetupError


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    PROBLEM = "problem"
    """The arm will not run until this is mended."""


@dataclass(frozen=True)
class Finding:
    """The codes are stable; docs/doctor.md lists them."""

    level: Level
    code: str
    message: str
    remedy: str = ""
    """Its indented lines are to be copied as they are."""

    @classmethod
    def of(cls, error: SetupError) -> Self:
        return cls(Level.PROBLEM, error.code, error.problem, error.remedy)
