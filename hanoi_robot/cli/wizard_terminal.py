"""The person at the terminal, as the calibration wizard's operator."""

import shutil
import signal
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.keyboard import Keys, keyboard
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.requests import Stop
from hanoi_robot.control.scene import ArmState, Scene
from hanoi_robot.control.signals import ENDING, SUSPENDING, handling_signals
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import FaultError
from hanoi_robot.workshop.calibration.questions import Key, Question
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView

_SAME_KEY = {"=": "+", "_": "-"}  # With or without Shift.
_STOP_KEYS = (" ", "s", "escape")
_PROMPT = " > "
PROGRESS_BAR_WIDTH = 20


@dataclass
class Terminal:
    """The `Operator` at a terminal.

    Keys that come while the arm moves are dropped, so a held key cannot run the hand on.
    """

    controller: Controller
    read_key: Keys
    view: SimulatedView | None
    """In a rehearsal, it says what a person would see of the simulated arm."""
    _shown: tuple[str, str] | None = None
    """The title and the text of the jog that is under way."""
    _asking: bool = False
    _interrupted: bool = False
    """Ctrl-C or Ctrl-Z has come, and has not yet stopped the arm or ended a question."""
    _terminated: bool = False
    """The process has been told to end, so every question from now on is given up."""

    def tell(self, news: str) -> None:
        """Print a message in place of the prompt line."""
        _redraw("")
        say(news)

    def ask(self, question: Question) -> Key:
        """Show a question and return the key that answers it. Raise KeyboardInterrupt to quit."""
        self._asking = True
        _redraw("")
        try:
            while self.read_key():  # What was typed before the question is no answer to it.
                pass
            if (question.title, question.text) != self._shown:  # A jog shows its text only once.
                _print_question(question)
            self._show_prompt(question)
            key = self._wait_for_key(question)
        finally:
            self._asking = False
            _redraw("")
        is_under_way = question.step and key is not Key.ENTER
        self._shown = (question.title, question.text) if is_under_way else None
        return key

    def on_signal(self, number: int, _: FrameType | None) -> None:
        """Note a signal, to be acted on between two ticks of the controller."""
        self._interrupted = True
        if number in ENDING:
            self._terminated = True

    def on_scene(self, scene: Scene) -> None:
        """Stop the moving arm at once on a stop key or Ctrl-C. It may be about to hit something."""
        if self._asking or scene.state not in (ArmState.MOVING, ArmState.STARTING):
            return
        if scene.state is ArmState.STARTING:  # A soft start takes seconds.
            _redraw("  powering up")
        if self.read_key() in _STOP_KEYS or (self._interrupted and not self._terminated):
            self._interrupted = False
            self.controller.post(Stop())

    def _show_prompt(self, question: Question) -> None:
        """Draw the prompt line, with the size of a jog's step and a rehearsal's hint."""
        notes = [f"step {question.step.size:g} {question.step.unit}"] if question.step else []
        if self.view and (seen := self.view.describe(question)):
            notes.append(f"you see: {seen}")
        line = f"  {'; '.join(notes)}" if notes else " "
        if len(line + _PROMPT) > _width():  # A line that wraps cannot be redrawn, so it goes above.
            say(line)
            line = " "
        _redraw(line + _PROMPT)

    def _wait_for_key(self, question: Question) -> Key:
        """Keep the controller ticking until one of a question's keys is pressed, and return it.

        Raise KeyboardInterrupt on `q` or a signal, and FaultError if the arm gets a new fault.
        """
        earlier_fault = self.controller.scene.fault
        while not (self._interrupted or self._terminated):
            typed = (self.read_key() or "").lower()
            typed = _SAME_KEY.get(typed, typed)
            if typed == "q":
                break
            if typed in question.keys:
                return Key(typed)
            fault = self.controller.tick().fault  # The tick is also the board's heartbeat.
            if fault and not earlier_fault:
                raise FaultError(fault)
            time.sleep(FRAME_S if self.controller.clock.real_time else FRAME_S / 10)
        self._interrupted = False
        raise KeyboardInterrupt


@contextmanager
def terminal_operator(controller: Controller, view: SimulatedView | None) -> Iterator[Terminal]:
    """Yield the operator at this terminal, who has the keyboard until the block ends.

    It also takes the signals that would otherwise end the process and drop the arm.
    """
    with keyboard() as read_key:
        person = Terminal(controller, read_key, view)
        with (
            handling_signals((signal.SIGINT, *ENDING, *SUSPENDING), person.on_signal),
            controller.on_scene.attached(person.on_scene),
        ):
            yield person


def _print_question(question: Question) -> None:
    """Print a progress bar, and a question's text, sketch and keys."""
    done, steps = question.progress
    bar = ("#" * (PROGRESS_BAR_WIDTH * done // steps)).ljust(PROGRESS_BAR_WIDTH, "-")
    title = f"{question.title}. " if question.title else ""
    say(f"\n[{bar}] {done} of {steps} steps done\n{title}{question.text}")
    if question.sketch:
        say(f"\n{question.sketch}\n")
    legend = [f"[{'/'.join(keys)}] {label}" for keys, label in question.legend.items()]
    # NUL stands for the spaces inside an item, so that lines break only between items.
    items = "  ".join(item.replace(" ", "\0") for item in [*legend, "[q] quit"])
    lines = textwrap.fill(items, _width(), initial_indent="  ", subsequent_indent="  ")
    say(lines.replace("\0", " "))


def _width() -> int:
    """Return how many characters fit on a line of the terminal without wrapping."""
    return shutil.get_terminal_size().columns - 1


def _redraw(line: str) -> None:
    """Replace the line that the cursor is on. The classic Windows console knows no escapes."""
    say("", end=f"\r{' ' * _width()}\r{line}")
