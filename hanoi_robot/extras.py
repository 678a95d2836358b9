"""The optional dependencies, and what to tell a user who lacks one."""

from importlib.util import find_spec
from typing import NamedTuple

from hanoi_robot.errors import InputError


class Extra(NamedTuple):
    """One of the optional dependency groups in pyproject.toml."""

    name: str
    purpose: str
    """What needs it, as the subject of a sentence."""
    libraries: dict[str, str]
    """Each library's name, by the module that it installs."""

    @property
    def problem(self) -> str | None:
        """A sentence that names a missing library, or None if all are installed."""
        for module, library in self.libraries.items():
            if find_spec(module) is None:
                return f"{self.purpose} needs {library}, which is not installed."
        return None

    @property
    def remedy(self) -> str:
        """A sentence that tells the user how to install this extra."""
        return f'In the folder of hanoi-robot\'s source, run `pip install ".[{self.name}]"`.'

    def require(self) -> None:
        """Raise InputError, with the command that installs it, if a library is missing."""
        if problem := self.problem:
            raise InputError(f"{problem} {self.remedy}")


ALERTS = Extra("alerts", "Sending alerts", {"apprise": "apprise"})
CAMERA = Extra("camera", "A camera", {"cv2": "OpenCV", "PIL": "Pillow"})
FEETECH = Extra("feetech", "Talking to bus servos", {"rustypot": "rustypot"})
PARTS = Extra(
    "parts",
    "Making parts",
    {"manifold3d": "manifold3d", "reportlab": "ReportLab", "font_roboto": "font-roboto"},
)
PHYSICS = Extra("physics", "The physics backend", {"mujoco": "MuJoCo"})
