"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum

from hanoi_robot.drivers.operating_system import SetupError


class Level(StrEnum):
    """How serious a finding is."""

    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    PROBLEM = "problem"
    """The arm will not run until this is corrected."""


@dataclass(frozen=True)
class Finding:
    """The result of one check. The codes are stable; docs/doctor.md lists them."""

    level: Level
    code: str
    message: str
    remedy: str = ""
    """Its indented lines are to be copied as they are."""


def problem(code: str, message: str, remedy: str = "") -> Finding:
    """Return a finding that keeps the arm from running."""
    return Finding(Level.PROBLEM, code, message, remedy)


def problem_from(error: SetupError) -> Finding:
    """Return the finding for an error that already has a code, a problem and a remedy."""
    return problem(error.code, error.problem, error.remedy)
