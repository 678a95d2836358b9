"""The move in hand, and all that the sequencer reports to the controller."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.retries import RETRIES
from hanoi_robot.errors import Fault, InputError
from hanoi_robot.planner import Arrangement, Move


class MovePhase(Enum):
    REACHING = auto()
    """The journal names the move, and no frame that touches its disk is on the timeline."""
    GRIPPING = auto()
    CARRYING = auto()


@dataclass
class ActiveMove:
    """The move that the arm is making, until its disk has landed. The next may be reaching."""

    ticket: Ticket
    move: Move
    before: Arrangement
    count: str
    retry: int = 0
    ends_job: bool = False
    phase: MovePhase = field(default=MovePhase.REACHING, init=False)
    grips_after: int = field(default=0, init=False)
    """The number of the last frame before the grip."""


class Finished(NamedTuple):
    ticket: Ticket
    error: Exception | None = None


class Landed(NamedTuple):
    """A move has been made. With a camera, it has been seen to be."""

    move: Move


class Missed(NamedTuple):
    """A disk is still on its peg."""

    move: Move
    retry: int

    def __str__(self) -> str:
        again = f" Trying again, {self.retry} of {RETRIES}." * (self.retry <= RETRIES)
        return f"The grip on disk {self.move.disk} at {self.move.source} missed.{again}"


class Replanned(NamedTuple):
    arrangement: Arrangement
    moves: int

    def __str__(self) -> str:
        return f"The disks have been moved, to {self.arrangement}. Going on from there."


class NeedsHelp(NamedTuple):
    """The arm is parked, and a person must put a disk right."""

    fault: Fault


class NoWayHome(NamedTuple):
    refusal: InputError


Event = Finished | Landed | Missed | Replanned | NeedsHelp | NoWayHome | Fault
