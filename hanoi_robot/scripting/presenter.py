"""Presents start-up to a program, which may pass questions on through a function like `input`."""

import warnings
from collections.abc import Callable

from hanoi_robot.control.presenter import RUN_RESUME, OptionNames, ReadAnswer
from hanoi_robot.control.requests import CannotSeeError
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement

AskPerson = Callable[[str], str]
"""Shows a person a question and returns their answer, as `input` does."""
RECOVER = "Add recover=input to open_robot(...), and answer its questions"
MAX_TRIES = 3
"""A question is asked at most this many times, since a program may always give one answer."""


class ScriptPresenter:
    """The `Presenter` of `open_robot`. It never answers a question on a person's behalf."""

    spelling = OptionNames(
        "start=", "uncalibrated=True", f"{RECOVER}. Or, at a terminal: {RUN_RESUME}"
    )

    def __init__(self, ask: AskPerson | None) -> None:
        """`ask` puts a question to a person. Without it, start-up refuses instead of asking."""
        self._ask = ask
        self.can_ask = ask is not None
        self.confirms = self.can_ask
        self.source = "the person at a script" if ask else "a script"

    def tell(self, news: str) -> None:
        """Drop a notice of what the arm is about to do, since a script has no use for it."""

    def warn(self, warning: str) -> None:
        """Issue a Python warning."""
        warnings.warn(warning, stacklevel=2)

    def confirm(self, statement: str, question: str) -> None:
        """Ask a yes-or-no question, and raise InputError unless the answer is yes."""
        if self._put_question(f"{statement} {question} [y/N]").casefold() not in ("y", "yes"):
            raise InputError("The answer was not yes, so the arm was not energised.")

    def ask(self, question: str, read: ReadAnswer) -> Arrangement:
        """Ask where the disks are until `read` accepts the answer, or else raise InputError."""
        problem = ""
        for _ in range(MAX_TRIES):
            answer = self._put_question(f"{problem} {question}".lstrip())
            try:
                return read(answer)
            except InputError as error:
                problem = str(error)
        raise InputError(f"{problem} The arm was not energised.")

    def wait_until_mended(self, error: CannotSeeError) -> None:
        """Raise the camera's error, since a script cannot wait for a person to fix the view."""
        raise error

    def _put_question(self, question: str) -> str:
        """Pass a question to the script's `recover` function, and return the stripped answer."""
        assert self._ask is not None
        return str(self._ask(f"{question} ")).strip()
