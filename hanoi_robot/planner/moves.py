"""A move, the rules that say between which pegs it may go, and the ways it can be illegal."""

from enum import StrEnum
from typing import NamedTuple, Self

from hanoi_robot.errors import InputError


class Move(NamedTuple):
    """One disk carried from one peg to another. Disk 1 is the smallest."""

    disk: int
    source: str
    target: str

    def __str__(self) -> str:
        return f"Move disk {self.disk} from {self.source} to {self.target}"


class Rule(StrEnum):
    """Between which pegs a disk may travel."""

    FREE = "free"
    ADJACENT = "adjacent"  # To a neighbour in the row.
    CYCLIC = "cyclic"  # To the next peg, and from the last to the first.

    @classmethod
    def named(cls, name: str) -> Self:
        """Return the rule of that name, or raise InputError."""
        try:
            return cls(name)
        except ValueError:
            raise InputError(f"There is no rule {name!r}. Choose from {', '.join(cls)}.") from None

    def allows(self, pegs: tuple[str, ...], source: str, target: str) -> bool:
        """Return whether this rule lets a disk go straight from `source` to `target`."""
        step = pegs.index(target) - pegs.index(source)
        if self is Rule.ADJACENT:
            return abs(step) == 1
        if self is Rule.CYCLIC:
            return step % len(pegs) == 1
        return step != 0


class IllegalReason(StrEnum):
    """Why a move cannot be made."""

    UNKNOWN_PEG = "unknown_peg"
    SAME_PEG = "same_peg"
    EMPTY_PEG = "empty_peg"
    WRONG_DISK = "wrong_disk"
    LARGER_ON_SMALLER = "larger_on_smaller"
    AGAINST_RULE = "against_rule"


class IllegalMoveError(InputError):
    """A move that the puzzle forbids, with the reason as data.

    `disk` is the top disk of the source. `other_disk` is the smaller disk that it would lie on,
    or the disk that the move wrongly named. Either is None where the reason has no such disk.
    """

    def __init__(
        self,
        message: str,
        reason: IllegalReason,
        source: str,
        target: str,
        disk: int | None = None,
        other_disk: int | None = None,
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.source = source
        self.target = target
        self.disk = disk
        self.other_disk = other_disk
