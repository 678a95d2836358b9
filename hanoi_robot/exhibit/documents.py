"""What the show tells the screens: data and keys, never a visitor's sentence. See docs/api.md."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, Strict

from hanoi_robot.errors import FaultCode, Part
from hanoi_robot.exhibit.settings import Language
from hanoi_robot.exhibit.turn import Mode, Phase, Result
from hanoi_robot.planner import Move
from hanoi_robot.vision.observation import Doubt, Observation

Stacks = Annotated[
    dict[str, list[Annotated[int, Strict()]]],
    Field(
        description="Each peg's disks, bottom to top.", examples=[{"A": [3, 1], "B": [2], "C": []}]
    ),
]
WarningKey = Literal[
    "uncalibrated", "settings_unreadable", "figures_unreadable", "gripper_at_risk", "cannot_save"
]
Cause = Doubt | Literal["hand"]


def cause_of(seen: Observation | None) -> Cause | None:
    """Return the key for what is wrong with a view, if anything is."""
    return None if seen is None else "hand" if seen.intruder else seen.reason


class Status(StrEnum):
    """What visitors are told."""

    OPEN = "open"
    RESTING = "resting"
    CLOSED = "closed"
    WAITING = "waiting"
    OUT_OF_ORDER = "out_of_order"


class Hold(StrEnum):
    """Why the show waits for staff."""

    FAULT = "fault"
    FIRST_START = "first_start"
    RESTART = "restart"
    POWER_CUT = "power_cut"
    CHECK = "check"
    PARKED = "parked"
    SETTINGS = "settings"
    DISKS = "disks"
    HANDS = "hands"
    DOOR = "door"
    CANNOT_START = "cannot_start"
    MENDED = "mended"


class Action(StrEnum):
    """Something that staff can do. Each is a route under /staff/."""

    STOP = "stop"
    CLEAR = "clear"
    RELEASE = "release"
    REST = "rest"
    DISKS = "disks"
    LOOK = "look"
    START = "start"
    PARK = "park"


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, populate_by_name=True)


class DiskMove(Document):
    disk: int
    source: Annotated[str, Field(alias="from")]
    target: Annotated[str, Field(alias="to")]

    @classmethod
    def of(cls, move: Move | None) -> Self | None:
        return cls(**move._asdict()) if move else None


class Purpose(Document):
    """Disks 1 to `disks` go to `peg`, so that a larger disk can make its move."""

    disks: int
    peg: str
    so_that: DiskMove


class TurnState(Document):
    id: int
    tag: str
    """The first characters of the turn's token, by which a screen knows its own turn."""
    mode: Mode
    phase: Phase
    board: Stacks
    goal: Stacks
    moves: int
    fewest: int
    hints: int
    hint: DiskMove | None
    can_move: bool
    can_undo: bool
    seconds_left: int | None
    """Until the race starts, the turn times out, or its result leaves the screen."""
    out_of_time: bool
    """Whether `seconds_left` runs to the limit of the whole turn, which no move puts off."""
    robot_moves: int
    """The arm's moves in a race, until the visitor finishes."""
    seconds: int
    """The visitor's time in a race."""
    winner: Literal["visitor", "robot"] | None
    result: Result | None
    can_go: bool
    problem: Cause | None
    """Why the camera turned down the latest Go."""


class State(Document):
    """All that a visitor's screen shows, apart from the drawing."""

    boot: str
    """Changes when the server restarts, which ends every token."""
    status: Status
    back_in_s: int | None
    opens_at: str | None
    needs_staff: bool
    """Whether the arm will wait for staff, now or at `opens_at`."""
    paused_s: int | None
    """Seconds until a visitor's pause lapses."""
    moving: bool
    energised: bool
    """False only when the servos are known to be off."""
    title: str
    notice: str
    language: Language
    simulated: bool
    arrangement: Stacks
    goal: Stacks | None
    move: DiskMove | None
    why: Purpose | None
    moves_made: int
    moves_total: int
    seconds_per_move: float
    turn: TurnState | None
    camera_wait: Cause | None
    """Why the arm waits for the camera, if it does."""
    can_stack: bool
    """Whether the supervised mode is on offer."""
    watch_only: bool = False
    """Whether this screen is refused pauses and turns."""


class FaultReport(Document):
    code: FaultCode
    message: str
    position_known: bool


class Obstacle(Document):
    """What keeps the show from starting."""

    part: Part
    message: str
    """The cause and the next step, in English."""


class StaffWarning(Document):
    key: WarningKey
    message: str


class StaffStatus(Document):
    """What staff need to get the show running."""

    needs: list[Action]
    """The steps back to a running show, in order."""
    actions: list[Action]
    """The steps that would be taken now."""
    reason: Hold | None
    fault: FaultReport | None
    obstacle: Obstacle | None = None
    arrangement: Stacks
    """Where the disks are believed to be."""
    known: bool
    in_doubt: DiskMove | None
    max_disks: int
    warnings: list[StaffWarning]
    camera: bool


class CameraReport(Document):
    problem: Cause | None
    """What is wrong with the latest picture. With `no_picture`, the view is old or missing."""
    retries: dict[str, int]
    """The grips that missed at each peg, since the program started."""
    advice: str | None
    pictures: list[str]
    """The names of those kept of faults, newest first."""
