"""How start-up reaches whoever starts the arm: at a terminal, in a script, or nobody at all."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from hanoi_robot.control.homing_plan import resting_place
from hanoi_robot.control.recovery import RecoveryStep
from hanoi_robot.control.requests import CannotSeeError
from hanoi_robot.control.scene import Scene
from hanoi_robot.errors import SAME_ARM, InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig

ReadAnswer = Callable[[str], Arrangement]
"""Reads what a person typed, or raises InputError."""
RUN_RESUME = f"Run `hanoi-robot resume` {SAME_ARM}"


class Spelling(NamedTuple):
    """What a message calls the ways on. The defaults are those of the command line."""

    start: str = "--start"
    uncalibrated: str = "--uncalibrated"
    recover: str = RUN_RESUME


class Presenter(Protocol):
    @property
    def source(self) -> str:
        """Whose word the journal says that it took."""

    @property
    def spelling(self) -> Spelling: ...

    @property
    def can_ask(self) -> bool:
        """Whether somebody is there to answer."""

    @property
    def confirms(self) -> bool:
        """Whether each step that moves or releases a real arm waits for a yes."""

    def tell(self, news: str) -> None:
        """Say what is about to happen. A program need not be told."""

    def warn(self, warning: str) -> None: ...

    def confirm(self, statement: str, question: str) -> None:
        """Return on a yes, and otherwise raise."""

    def ask(self, question: str, read: ReadAnswer) -> Arrangement:
        """Put a question until `read` takes the answer."""

    def have_mended(self, error: CannotSeeError) -> None:
        """Return once it is worth looking again, or raise the error."""


def require_somebody(presenter: Presenter) -> None:
    """Refuse to go on towards a real arm's start if a yes is wanted, and nobody can give it."""
    if presenter.confirms and not presenter.can_ask:
        raise InputError(
            "There is no terminal at which to ask before a real arm is energised. Add --yes."
        )


def question_before(step: RecoveryStep, scene: Scene, rig: Rig) -> tuple[str, str] | None:
    """Return what to tell a person before a step of recovery, and what they must say yes to."""
    if step is RecoveryStep.POWER_OFF and not scene.belief.parked:
        return (
            "The arm was not parked. Its servos may still hold it, and are about to let go.",
            "Are you supporting the arm, and any disk in its hand?",
        )
    if step is RecoveryStep.PARK:
        return (
            "The arm was not parked. It will go slowly to its rest pose, from where it is.",
            "Is everybody clear?",
        )
    if step is RecoveryStep.LAY_AT_REST:
        return (
            "The servos are off. Put any disk from the hand on a peg. Lay the hand on "
            f"its resting place: {resting_place(rig)}.",
            "Is the arm in its rest pose?",
        )
    return None
