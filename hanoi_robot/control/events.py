"""The move in hand, the events that are reported to the controller, and lists of listeners."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.retries import RETRIES
from hanoi_robot.errors import Fault, InputError
from hanoi_robot.planner import Arrangement, Move

T = TypeVar("T")


class Listeners(list[Callable[[T], object]]):
    """The functions to call when something happens."""

    def notify(self, news: T) -> None:
        """Call each listener with `news`, in the order in which they were added."""
        for listener in self:
            listener(news)

    @contextmanager
    def attached(self, listener: Callable[[T], object]) -> Iterator[None]:
        """Have one more listener for the length of a `with` block."""
        self.append(listener)
        try:
            yield
        finally:
            self.remove(listener)


@dataclass
class ActiveMove:
    """A move that the arm is making, with the job that it belongs to."""

    ticket: Ticket
    move: Move
    before: Arrangement
    count: str
    """Its place in the job, such as "3 of 7", for the log."""
    retry: int = 0
    """How many grips on this disk have missed already."""
    ends_job: bool = False
    grips_after: int = field(default=0, init=False)
    """The number of the last frame before the grip. It is 0 until the grip is on the timeline."""
    carries_after: int = field(default=0, init=False)
    """The number of the grip's last frame, from which on the jaws should hold the disk."""


class Finished(NamedTuple):
    """A job has ended, with the error that ended it if it failed."""

    ticket: Ticket
    error: Exception | None = None


class Gripping(NamedTuple):
    """The hand begins to close on a move's disk."""

    move: Move


class Landed(NamedTuple):
    """A move has been made, and any sensor has confirmed it."""

    move: Move


class Missed(NamedTuple):
    """A grip has missed, so the disk is still on its peg."""

    move: Move
    retry: int

    def __str__(self) -> str:
        """Return a sentence about the miss, and one about the retry if there is to be one."""
        missed = f"The grip on disk {self.move.disk} at {self.move.source} missed."
        if self.retry > RETRIES:
            return missed
        return f"{missed} Trying again, {self.retry} of {RETRIES}."


class Rearranged(NamedTuple):
    """The disks have been seen in another legal arrangement than was believed."""

    seen: Arrangement
    believed: Arrangement

    @property
    def disks(self) -> list[int]:
        """The disks that are on other pegs than they should be."""
        disks = range(1, self.seen.disks + 1)
        return [disk for disk in disks if self.seen.peg_of(disk) != self.believed.peg_of(disk)]

    def __str__(self) -> str:
        return f"The disks have been moved: they are at {self.seen}, not {self.believed}."


class Replanned(NamedTuple):
    """Somebody has moved the disks, and this many moves now lead from there to the goal."""

    arrangement: Arrangement
    moves: int

    def __str__(self) -> str:
        return f"The disks have been moved, to {self.arrangement}. Going on from there."


class NeedsHelp(NamedTuple):
    """The arm is parked, and a person must put a disk right."""

    fault: Fault


class NoWayHome(NamedTuple):
    """No clear path leads from where the arm was energised to its rest pose."""

    refusal: InputError


Event = (
    Finished | Gripping | Landed | Missed | Rearranged | Replanned | NeedsHelp | NoWayHome | Fault
)
