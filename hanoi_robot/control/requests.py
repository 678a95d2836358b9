"""All that can be asked of a controller.

A `Job` waits its turn, and is answered when the arm has done it. Any other request acts at the
next tick. An answer is the scene at that moment, or a `HanoiError`.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hanoi_robot.control.scene import Scene
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import Frame
from hanoi_robot.errors import FaultCode, FaultError, HanoiError, InputError, MachineError
from hanoi_robot.planner import Arrangement, Move, Rule
from hanoi_robot.vision.observation import Observation

if TYPE_CHECKING:
    from hanoi_robot.control.request_queue import Ticket
    from hanoi_robot.control.sequencer import Sequencer

Answer = Future[Scene]


class RefusedError(InputError):
    """The request does not fit the controller's state. Nothing has changed."""


class NoPathError(InputError):
    """The arm has no clear path for a legal move, and parks instead."""


class RearrangedError(FaultError):
    """Somebody has moved the disks, so a fixed list cannot go on. No fault is latched."""


class CannotSeeError(MachineError):
    """A `Look` found no arrangement."""

    def __init__(self, observation: Observation) -> None:
        super().__init__(f"The camera cannot tell where the disks are. {observation.message}")
        self.observation = observation


class WithdrawnError(HanoiError):
    """A later request put an end to this job."""


@dataclass(frozen=True)
class Energise:
    """Start the pulses. The servos jump, so the arm must lie parked or be held by a person.

    One whose servos report starts from wherever it is, and goes slowly to its rest pose.
    """

    supported: bool = False
    """A person says that the arm is in the pose, and holds it there if that is not at rest."""
    frame: Frame | None = None
    """The rest pose, if not given. With a NaN target, the arm can only `Play` until released."""


@dataclass(frozen=True)
class Perform:
    """Make these moves. An illegal one ends the job when its turn comes."""

    moves: Sequence[Move]
    rule: Rule = Rule.FREE
    goal: Arrangement | None = None
    """Where `resume` is to take the disks if this is cut short."""


@dataclass(frozen=True)
class Solve:
    """Take the shortest way to a goal from wherever the jobs before leave the disks."""

    goal: Arrangement | None = None
    rule: Rule = Rule.FREE


@dataclass(frozen=True)
class Play:
    """Jog, by frames that the caller has planned from `Scene.frame`. The last must be at rest."""

    frames: Sequence[Frame]


@dataclass(frozen=True)
class Routine:
    """Park, and then do something that moves no disk, such as a drift check."""

    run: Callable[["Sequencer", "Ticket"], Steps[None]]
    """It is called as an `Interlude`'s `run` is."""


@dataclass(frozen=True)
class Park:
    """Go to the rest pose. To cut the work short, post `Cancel` first."""

    release: bool = False
    """Whether to switch the servos off once there."""


@dataclass(frozen=True)
class Cancel:
    """Withdraw every job. The move in hand is finished, and jobs posted later follow it."""


@dataclass(frozen=True)
class Withdraw:
    """Withdraw one job, unless it is too late to keep the hand from gripping its disk."""

    job: Answer
    """What `post` returned for that job."""


@dataclass(frozen=True)
class Pause:
    """Brake along the path, and begin nothing until `GoOn`."""


@dataclass(frozen=True)
class GoOn:
    """End a pause."""


@dataclass(frozen=True)
class Stop:
    """Freeze the pulses where they are, keep holding, and latch a fault."""

    reason: str = "The arm was told to stop."
    code: FaultCode = FaultCode.STOPPED


@dataclass(frozen=True)
class Clear:
    """Clear the latched fault. An energised arm is then paused.

    If the arm cannot go on after that fault, `PowerOff` must come first.
    """


@dataclass(frozen=True)
class PowerOff:
    """End any pulses, even an earlier process's. It is answered once the device confirms it."""

    supported: bool = False
    """A person holds the arm, or accepts its fall. Without this it must be parked."""


@dataclass(frozen=True)
class SetSpeed:
    """Set the fraction of full speed for motion that is not yet planned."""

    fraction: float


@dataclass(frozen=True)
class SetGoal:
    """Name the goal ahead of its job, so that `resume` knows it however early a run is cut short.

    The next commit stores it. If it has other disks than the belief, `Correct` must follow.
    """

    goal: Arrangement
    rule: Rule = Rule.FREE


@dataclass(frozen=True)
class Correct:
    """Say where the disks are, while the arm is off or has no job. It is answered once stored."""

    arrangement: Arrangement | None
    """None means that nobody knows."""
    source: str
    """Who says so, for the journal and the log."""


@dataclass(frozen=True)
class Look:
    """Have the camera say where the disks are, while the arm has no job. Park it first."""

    disks: int | None = None
    """How many are in play, if not as many as are believed to be."""
    patience_s: float = 3.0
    """How long to wait for a clear view."""


@dataclass(frozen=True)
class Locate:
    """Have `Scene.feedback` say where the servos are now, even while they are off."""


@dataclass(frozen=True)
class LaidAtRest:
    """Say that the limp arm has been put in its rest pose. It is answered once stored."""

    source: str


Job = Energise | Perform | Solve | Play | Routine | Park
Order = Cancel | Withdraw | Pause | GoOn | Stop | Clear | PowerOff | SetSpeed | SetGoal | Locate
Request = Job | Order | Correct | Look | LaidAtRest
