"""The optional dependencies, and what to tell a user who lacks one."""

import platform
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

from hanoi_robot.errors import InputError


class WheelGap(NamedTuple):
    """The computers on which pyproject.toml leaves a library out, because it has no wheel."""

    is_here: Callable[[], bool]
    remedy: str
    """What to do there, since installing the extra would change nothing."""


class Extra(NamedTuple):
    """One of the optional dependency groups in pyproject.toml."""

    name: str
    purpose: str
    """What needs it, as the subject of a sentence."""
    libraries: dict[str, str]
    """Each library's name, by the module that it installs."""
    gap: WheelGap | None = None

    @property
    def is_left_out(self) -> bool:
        """Whether installing this extra leaves its library out on this computer."""
        return self.gap is not None and self.gap.is_here()

    @property
    def problem(self) -> str | None:
        """A sentence that names a missing library, or None if all are installed."""
        for module, library in self.libraries.items():
            if find_spec(module) is None:
                return f"{self.purpose} needs {library}, which is not installed."
        return None

    @property
    def remedy(self) -> str:
        """A sentence that tells the user how to install this extra, or what to do instead."""
        if self.gap and self.is_left_out:
            return self.gap.remedy
        return f'In the folder of hanoi-robot\'s source, run `pip install ".[{self.name}]"`.'

    def require(self) -> None:
        """Raise InputError, with the remedy, if a library is missing."""
        if problem := self.problem:
            raise InputError(f"{problem} {self.remedy}")


ALERTS = Extra("alerts", "Sending alerts", {"apprise": "apprise"})
CAMERA = Extra("camera", "A camera", {"cv2": "OpenCV", "PIL": "Pillow"})
FEETECH = Extra(
    "feetech",
    "Talking to bus servos",
    {"rustypot": "rustypot"},
    WheelGap(
        lambda: sys.platform == "linux" and sys.version_info >= (3, 14),
        "On Linux, rustypot is built only for Python 3.11 to 3.13. Make a new virtual environment "
        'with one of those, and in it run `pip install ".[feetech]"` in the folder of '
        "hanoi-robot's source.",
    ),
)
PARTS = Extra(
    "parts",
    "Making parts",
    {"manifold3d": "manifold3d", "reportlab": "ReportLab", "font_roboto": "font-roboto"},
)
PHYSICS = Extra(
    "physics",
    "The physics backend",
    {"mujoco": "MuJoCo"},
    WheelGap(
        lambda: sys.platform == "darwin" and platform.machine() == "x86_64",
        "MuJoCo is not built for an Intel Mac, or for an Intel Python on Apple silicon. "
        "Use `--backend sim`, which needs no library.",
    ),
)
