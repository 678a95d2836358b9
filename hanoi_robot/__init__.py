"""Make a hobby servo arm solve the Tower of Hanoi. What `__all__` names is the public API."""

from typing import TYPE_CHECKING

from hanoi_robot.errors import Fault, FaultCode, FaultError, HanoiError, InputError, MachineError
from hanoi_robot.planner import Arrangement, IllegalMoveError, Move, count_moves, solve

if TYPE_CHECKING:
    from hanoi_robot.scripting import Robot, open_robot

__all__ = [
    "Arrangement",
    "Fault",
    "FaultCode",
    "FaultError",
    "HanoiError",
    "IllegalMoveError",
    "InputError",
    "MachineError",
    "Move",
    "Robot",
    "count_moves",
    "open_robot",
    "solve",
]


def __getattr__(name: str) -> object:
    """Import `Robot` and `open_robot` at first use, so that planning alone needs no NumPy."""
    if name not in ("Robot", "open_robot"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hanoi_robot import scripting

    return getattr(scripting, name)


def __dir__() -> list[str]:
    """List the package's names, with those that are not imported yet."""
    return sorted({*globals(), *__all__})
