"""The API's response models. They carry data and keys; the page has the words. See docs/api.md."""

import datetime as dt
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, Strict

from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.errors import FaultCode, FaultyPart
from hanoi_robot.exhibit.settings import Appearance, Language
from hanoi_robot.exhibit.turn import TurnMode, TurnPhase, TurnResult
from hanoi_robot.planner import Move
from hanoi_robot.vision.observation import Doubt, Observation

Stacks = Annotated[
    dict[str, list[Annotated[int, Strict()]]],
    Field(
        description="Each peg's disks, bottom to top.", examples=[{"A": [3, 1], "B": [2], "C": []}]
    ),
]
WarningKey = Literal[
    "uncalibrated",
    "settings_unreadable",
    "figures_unreadable",
    "gripper_at_risk",
    "cannot_save",
    "drift_growing",
    "drift_dot",
    "drift_stale",
]
ViewProblem = Doubt | Literal["hand"]


def view_problem(seen: Observation | None) -> ViewProblem | None:
    """Return the API's key for what is wrong with a camera's observation, or None if nothing is."""
    if seen is None:
        return None
    return "hand" if seen.intruder else seen.reason


class ShowStatus(StrEnum):
    """The show's overall condition, as visitors are told it."""

    OPEN = "open"
    RESTING = "resting"
    CLOSED = "closed"
    WAITING = "waiting"
    OUT_OF_ORDER = "out_of_order"


class WaitReason(StrEnum):
    """Why the show waits for staff."""

    FAULT = "fault"
    FIRST_START = "first_start"
    RESTART = "restart"
    POWER_CUT = "power_cut"
    IN_DOUBT = "in_doubt"
    CHECK = "check"
    PARKED = "parked"
    SETTINGS = "settings"
    DISKS = "disks"
    HANDS = "hands"
    DOOR = "door"
    CANNOT_START = "cannot_start"
    MENDED = "mended"
    DRIFT_CHECK = "drift_check"
    TEACHING = "teaching"


class StaffAction(StrEnum):
    """Something that staff can do. Each is a route under /staff/."""

    STOP = "stop"
    CLEAR = "clear"
    RELEASE = "release"
    REST = "rest"
    DISKS = "disks"
    LOOK = "look"
    START = "start"
    PARK = "park"
    CHECK_DRIFT = "check_drift"
    RECORD_DRIFT = "record_drift"
    TEACH = "teach"


class RecordState(StrEnum):
    """Whether the arm has a drift record to check itself against, or else why not."""

    READY = "ready"
    NO_CAMERA = "no_camera"
    MISSING = "missing"
    STALE = "stale"


class ErrandStage(StrEnum):
    """How far a drift check or a recording that staff asked for has got."""

    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    CANNOT_SEE = "cannot_see"


class ResponseModel(BaseModel):
    """The base of every response. Its attributes' docstrings go into the OpenAPI schema."""

    model_config = ConfigDict(
        frozen=True, use_attribute_docstrings=True, populate_by_name=True, from_attributes=True
    )


class DiskMove(ResponseModel):
    """A move of one disk between two pegs."""

    disk: int
    source: Annotated[str, Field(alias="from")]
    target: Annotated[str, Field(alias="to")]

    @classmethod
    def of(cls, move: Move | None) -> Self | None:
        """Return a planner's move in the API's form, or None if there is no move."""
        return cls.model_validate(move) if move else None


class MovePurpose(ResponseModel):
    """Disks 1 to `disks` go to `peg`, so that a larger disk can make its move."""

    disks: int
    peg: str
    so_that: DiskMove


class TurnState(ResponseModel):
    """The progress of the visitor's turn."""

    id: int
    tag: str
    """The first characters of the turn's token, by which a screen knows its own turn."""
    mode: TurnMode
    phase: TurnPhase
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
    result: TurnResult | None
    can_go: bool
    problem: ViewProblem | None
    """Why the camera turned down the latest Go."""


class TrueTable(ResponseModel):
    """Where a simulator's disks truly are, whatever is believed."""

    stacks: Stacks
    loose: list[int]
    """The disks that are on no peg: dropped, or still in the hand."""


class ShowState(ResponseModel):
    """All that a visitor's screen shows, apart from the drawing."""

    boot: str
    """Changes when the server restarts, which ends every token."""
    status: ShowStatus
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
    appearance: Appearance
    simulated: bool
    arrangement: Stacks
    goal: Stacks | None
    move: DiskMove | None
    why: MovePurpose | None
    moves_made: int
    moves_total: int
    seconds_per_move: float
    turn: TurnState | None
    camera_wait: ViewProblem | None
    """Why the arm waits for the camera, if it does."""
    checking: bool
    """Whether the arm is checking itself for drift, or making the record for that."""
    check_failed: bool
    """Whether such a check is what has put the show out of order."""
    can_stack: bool
    """Whether the supervised mode is on offer."""
    simulated_table: TrueTable | None = None
    """What a finger may rearrange. Null on a real arm, and while the servos may be on."""
    watch_only: bool = False
    """Whether this screen is refused pauses and turns."""


class FaultReport(ResponseModel):
    """The fault that has stopped the arm."""

    code: FaultCode
    message: str
    position_known: bool


class Obstacle(ResponseModel):
    """What keeps the show from starting."""

    part: FaultyPart
    message: str
    """The cause and the next step, in English."""


class StaffWarning(ResponseModel):
    """A problem that staff should know of, but that does not stop the show."""

    key: WarningKey
    message: str


class TeachableParts(ResponseModel):
    """The pegs and the servos that staff may teach again, by name."""

    pegs: list[str]
    servos: list[str]


class StaffStatus(ResponseModel):
    """What staff need to get the show running."""

    needs: list[StaffAction]
    """The steps back to a running show, in order."""
    actions: list[StaffAction]
    """The steps that staff may take now."""
    reason: WaitReason | None
    fault: FaultReport | None
    obstacle: Obstacle | None = None
    arrangement: Stacks
    """Where the disks are believed to be."""
    known: bool
    in_doubt: DiskMove | None
    max_disks: int
    warnings: list[StaffWarning]
    camera: bool
    teachable: TeachableParts | None = None
    """None if the arm has no calibration of its own."""


class Health(ResponseModel):
    """Whether the show needs staff, for a monitoring service."""

    ok: bool
    """True while the show is open, resting or closed."""
    status: ShowStatus
    cause: str | None
    """Unless `ok`: a fault's code, the reason why the show waits for staff, or `stalled`."""


class CameraReport(ResponseModel):
    """What the camera sees and has recorded, for staff."""

    problem: ViewProblem | None
    """What is wrong with the latest picture. With `no_picture`, the view is old or missing."""
    checking: bool
    """Whether the arm is checking itself. It may hide the disks then, which is no `problem`."""
    working: bool
    """Whether the picture is of the arm at work. A disk that it holds or hides is no `problem`."""
    retries: dict[str, int]
    """The grips that missed at each peg, since the program started."""
    advice: str | None
    pictures: list[str]
    """The file names of the pictures that were saved at faults, newest first."""


class DriftBound(ResponseModel):
    """The most drift that is corrected at any one joint, either way."""

    zero_deg: float
    sag_percent: float


class LastCheck(ResponseModel):
    """What the latest drift check found."""

    at: dt.datetime
    outcome: DriftOutcome
    passed: bool
    mm: float | None
    """How far off the hand was at the pegs before any correction, if that could be measured."""
    message: str
    """The finding and any next step, in English."""
    has_picture: bool


class ErrandState(ResponseModel):
    """The latest drift check or recording that staff asked for."""

    action: StaffAction
    stage: ErrandStage
    problem: ViewProblem | None
    """With `cannot_see`: what kept the arm from waking."""


class DailyDrift(ResponseModel):
    """Each joint's drift since calibration, as the last check of one day found it."""

    date: dt.date
    zeros_deg: dict[str, float]
    sags_percent: dict[str, float]


class DriftOverview(ResponseModel):
    """What is known of the arm's drift, for staff."""

    record: RecordState
    alarm_mm: float | None = None
    """A hand that is further off than this at the pegs is corrected."""
    bound: DriftBound | None = None
    last_check: LastCheck | None = None
    """Null until there has been a check, since the program started or the arm was recorded."""
    errand: ErrandState | None = None
    days: list[DailyDrift] = []
    """Oldest first."""
