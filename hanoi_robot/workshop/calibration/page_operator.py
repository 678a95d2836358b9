"""The person at the workshop's page, as the calibration wizard's operator."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from hanoi_robot.control.requests import Stop
from hanoi_robot.control.scene import ArmState, Scene
from hanoi_robot.control.signals import ENDING, SUSPENDING, handling_signals
from hanoi_robot.errors import FaultError
from hanoi_robot.workshop.calibration.question_screen import QUIT, question_screen, read_press
from hanoi_robot.workshop.calibration.questions import Key, Question
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.arm import PageArm


class PageOperator:
    """The `Operator` at the page. It has a button for each size of step, and none to choose one."""

    def __init__(self, arm: PageArm) -> None:
        self._arm = arm
        machine = arm.machine
        self._controller = machine.controller
        self._view = None
        if machine.simulator and machine.true_rig:
            self._view = SimulatedView(machine.true_rig, machine.simulator, machine.arm.seed or 0)
        self.news: list[str] = []
        """What has been told since the last question."""
        self._tapped: tuple[Key, int] | None = None
        """A jog's key and the index of its size, until the jog has been brought to that size."""
        self._may_quit = True
        self._interrupted = False
        """Ctrl-C has come, and has not yet stopped the arm or ended a question."""
        self._terminated = False

    def tell(self, news: str) -> None:
        """Show a message at once, and again with the next question."""
        self.news.append(in_page_words(news))
        self._arm.activity = self.news[-1]

    def ask(self, question: Question) -> Key:
        """Show a question, and return the key that answers it.

        Raise KeyboardInterrupt to quit, and FaultError if the arm gets a new fault meanwhile.
        """
        key, size = self._tapped or self._ask_on_page(question)
        self._tapped = None
        if size is None or question.step is None or size == question.step.chosen:
            return key
        self._tapped = key, size
        return Key.FINER if size > question.step.chosen else Key.COARSER

    def _ask_on_page(self, question: Question) -> tuple[Key, int | None]:
        """Return the key that the owner taps and, for one that jogs, the index of its size."""
        earlier_fault = self._controller.scene.fault

        def require_no_trouble() -> None:
            """Give the question up for a new fault, or for a signal."""
            fault = self._controller.scene.fault
            if fault and not earlier_fault:
                raise FaultError(fault)
            if self._interrupted or self._terminated:
                self._interrupted = False
                raise KeyboardInterrupt

        # Once the arm is being handed over, there is nothing left to quit.
        self._may_quit = self._may_quit and not question.releases
        seen = self._view.attend_to(question) if self._view else None
        screen = question_screen(
            question, self._arm.machine, seen, " ".join(self.news), may_quit=self._may_quit
        )
        self._arm.activity = ""
        pressed = self._arm.ask(screen, require_no_trouble)
        self.news.clear()
        if pressed == QUIT:
            self._may_quit = False
            raise KeyboardInterrupt
        return read_press(pressed)

    def on_signal(self, number: int, _: FrameType | None) -> None:
        """Note a signal, to be acted on between two ticks of the controller."""
        self._arm.was_signalled = True
        self._interrupted = True
        if number in ENDING:
            self._terminated = True

    def on_scene(self, scene: Scene) -> None:
        """Stop the moving arm at once on Ctrl-C. It may be about to hit something."""
        is_moving = scene.state in (ArmState.MOVING, ArmState.STARTING)
        if is_moving and self._interrupted and not self._terminated:
            self._interrupted = False
            self._controller.post(Stop())


@contextmanager
def page_operator(arm: PageArm) -> Iterator[PageOperator]:
    """Yield the operator at the page, who also takes the signals that would drop the arm."""
    person = PageOperator(arm)
    with (
        handling_signals((signal.SIGINT, *ENDING, *SUSPENDING), person.on_signal),
        arm.machine.controller.on_scene.attached(person.on_scene),
    ):
        yield person
