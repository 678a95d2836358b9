"""What a replay says of its run: a caption for each stretch of time, and marks for what befell."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from hanoi_robot.errors import Fault
from hanoi_robot.planner import Move
from hanoi_robot.simulator.world import DiskPlace


class Activity(StrEnum):
    """What the arm is doing. `web/captions.js` has the words for each."""

    READY = "ready"
    REACHING = "reaching"
    """It reaches for a disk. This becomes one of the next two, unless the run ends first."""
    MOVING = "moving"
    TURNING_BACK = "turning_back"
    """It reaches for a disk, leaves it alone, and goes to rest."""
    PARKING = "parking"
    CHECKING_DRIFT = "checking_drift"


class GripResult(StrEnum):
    """What came of a move on whose disk the hand has closed."""

    UNFINISHED = "unfinished"
    UNCONFIRMED = "unconfirmed"
    """The hand has let go, but no sensor has seen the disk arrive."""
    MADE = "made"
    MISSED = "missed"
    FAILED = "failed"


@dataclass
class Caption:
    """What the arm does from a time until the next caption."""

    time_s: float
    activity: Activity
    made: int
    """The number of moves that were made before it."""
    move: Move | None = None
    result: GripResult | None = None
    total: int | None = None
    """The number of moves in the plan of that time, or None if it is the run's last plan."""


class IncidentKind(StrEnum):
    """What an incident is. The first three are mishaps."""

    MISSED = "missed"
    MOVED = "moved"
    FAULT = "fault"
    """One that was cleared, so that the run went on."""
    WAITED = "waited"
    CHECKED = "checked"


@dataclass
class Incident:
    """Something that is marked on the timeline, and told for a while."""

    time_s: float
    kind: IncidentKind
    text: str
    rings_mm: Sequence[DiskPlace] = ()
    """The places to draw a ring round."""
    until_s: float | None = None
    """It is told up to this time, or with None to the end."""


@dataclass(frozen=True)
class Story:
    """All that is said of a run so far."""

    captions: Sequence[Caption]
    moves: int
    """The number of moves that the whole run should have, by its last plan."""
    incidents: Sequence[Incident] = ()
    solved: bool = False
    fault: Fault | None = None
    """What ended the run, at its last moment."""
    fault_mm: DiskPlace | None = None
    simulated: bool = True
    """If not, the pictures show what was intended and believed."""
    shortfall: str = ""
    """Where the disks are and where they should be, if that is known and the two differ."""
