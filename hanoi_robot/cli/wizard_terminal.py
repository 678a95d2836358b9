"""The person at the terminal, as the calibration wizard's operator."""

import shutil
import signal
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.keyboard import Keys, keyboard
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.requests import Stop
from hanoi_robot.control.scene import ArmState, Scene
from hanoi_robot.control.signals import ENDING, SUSPENDING
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import FaultError
from hanoi_robot.workshop.calibration.questions import Jog, Key, Question

Describe = Callable[[Question], str]
_SAME_KEY = {"=": "+", "_": "-"}  # With or without Shift.
_STOPPING = (" ", "s", "escape")


class Terminal:
    """Keys that come while the arm moves are dropped, so a held key cannot run the hand on."""

    def __init__(self, controller: Controller, keys: Keys, describe: Describe | None) -> None:
        self._controller, self._keys, self._describe = controller, keys, describe
        self._shown: str | None = None
        self._asking = self._interrupted = self._terminated = False

    def tell(self, news: str) -> None:
        _redraw("")
        say(news)

    def ask(self, question: Question) -> Key:
        self._asking = True
        _redraw("")
        try:
            while self._keys():  # What was typed before the question is no answer to it.
                pass
            self._show(question)
            key = self._answer(question)
        finally:
            self._asking = False
            _redraw("")
        if key is Key.ENTER or not isinstance(question, Jog):
            self._shown = None
        return key

    def interrupt(self, number: int, _: FrameType | None) -> None:
        self._interrupted = True
        self._terminated |= number in ENDING

    def watch(self, scene: Scene) -> None:
        """Stop a moving arm at once for a person. It may be about to hit something."""
        if self._asking or scene.state not in (ArmState.MOVING, ArmState.STARTING):
            return
        if scene.state is ArmState.STARTING:  # A soft start takes seconds.
            _redraw("  powering up")
        if self._keys() in _STOPPING or (self._interrupted and not self._terminated):
            self._interrupted = self._terminated
            self._controller.post(Stop())

    def _show(self, question: Question) -> None:
        if question.text != self._shown:
            self._shown = question.text
            legend = [f"[{'/'.join(keys)}] {what}" for keys, what in question.legend.items()]
            unbroken = "  ".join(item.replace(" ", "\0") for item in [*legend, "[q] quit"])
            keys = textwrap.indent(textwrap.fill(unbroken, _width() - 2), "  ").replace("\0", " ")
            say(f"\n{_progress_bar(*question.progress)}\n{question.text}")
            if question.drawing:
                say(f"\n{question.drawing}\n")
            say(keys)
        notes = [f"step {question.step:g} {question.UNIT}"] if isinstance(question, Jog) else []
        if self._describe and (seen := self._describe(question)):
            notes.append(f"you see: {seen}")
        line = f"  {'; '.join(notes)}" if notes else " "
        if len(line) > _width() - 3:  # A line that wraps cannot be redrawn, so it stays above.
            say(line)
            line = " "
        _redraw(f"{line} > ")

    def _answer(self, question: Question) -> Key:
        fault = self._controller.scene.fault
        while not (self._interrupted or self._terminated):
            typed = (self._keys() or "").lower()
            if typed == "q":
                break
            if (typed := _SAME_KEY.get(typed, typed)) in question.keys:
                return Key(typed)
            scene = self._controller.tick()  # It is also the heartbeat.
            if scene.fault and not fault:
                raise FaultError(scene.fault)
            time.sleep(FRAME_S if self._controller.clock.real_time else FRAME_S / 10)
        self._interrupted = False
        raise KeyboardInterrupt


@contextmanager
def terminal(controller: Controller, describe: Describe | None) -> Iterator[Terminal]:
    """Take the keyboard, and the signals that would otherwise drop the arm."""
    with ExitStack() as stack:
        person = Terminal(controller, stack.enter_context(keyboard()), describe)
        controller.on_scene.append(person.watch)
        stack.callback(controller.on_scene.remove, person.watch)
        stack.enter_context(catching((signal.SIGINT, *ENDING, *SUSPENDING), person.interrupt))
        yield person


@contextmanager
def catching(
    numbers: tuple[int, ...], handler: Callable[[int, FrameType | None], None]
) -> Iterator[None]:
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


def _progress_bar(done: int, steps: int) -> str:
    return f"[{'#' * (20 * done // steps):-<20}] {done} of {steps} steps done"


def _width() -> int:
    return shutil.get_terminal_size().columns - 1


def _redraw(line: str) -> None:
    """Replace the line that the cursor is on. The classic Windows console knows no escapes."""
    say("", end=f"\r{' ' * _width()}\r{line}")
