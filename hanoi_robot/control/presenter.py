"""How start-up talks to its user: a person at a terminal, a script, or an unattended exhibit."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from hanoi_robot.control.homing import resting_place
from hanoi_robot.control.recovery import RecoveryStep
from hanoi_robot.control.requests import CannotSeeError
from hanoi_robot.control.scene import Scene
from hanoi_robot.errors import SAME_ARM, InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig

ReadAnswer = Callable[[str], Arrangement]
"""Reads what a person typed, or raises InputError."""
RUN_RESUME = f"Run `hanoi-robot resume` {SAME_ARM}"


class OptionNames(NamedTuple):
    """How messages spell the options that they advise. The defaults are the command line's."""

    start: str = "--start"
    uncalibrated: str = "--uncalibrated"
    recover: str = RUN_RESUME


class Presenter(Protocol):
    """Shows start-up's news to a user, and puts its questions."""

    @property
    def source(self) -> str:
        """Who the journal names as the source of this user's answers."""

    @property
    def spelling(self) -> OptionNames:
        """How this user writes the options that a message advises."""

    @property
    def can_ask(self) -> bool:
        """Whether somebody is there to answer."""

    @property
    def confirms(self) -> bool:
        """Whether each step that moves or releases a real arm waits for a yes."""

    def tell(self, news: str) -> None:
        """Say what is about to happen. A program need not be told."""

    def warn(self, warning: str) -> None:
        """Show a warning, which even a program should see."""

    def confirm(self, statement: str, question: str) -> None:
        """Show a statement and ask a question. Return on a yes, and otherwise raise."""

    def ask(self, question: str, read: ReadAnswer) -> Arrangement:
        """Ask where the disks are until `read` accepts the answer, and return its result."""

    def wait_until_mended(self, error: CannotSeeError) -> None:
        """Ask a person to fix what the camera found, and return when they have. Or raise it."""


def require_somebody(presenter: Presenter) -> None:
    """Raise InputError if starting a real arm needs a yes, and nobody is there to give it."""
    if presenter.confirms and not presenter.can_ask:
        raise InputError(
            "There is no terminal at which to ask before a real arm is energised. Add --yes."
        )


def question_before(step: RecoveryStep, scene: Scene, rig: Rig) -> tuple[str, str] | None:
    """Return a statement and a yes-or-no question for a step of recovery, if it needs them."""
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
