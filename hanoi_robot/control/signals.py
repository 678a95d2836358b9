"""Turns Ctrl-C, SIGTERM and a dropped connection into requests, so that the arm ends up parked."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from hanoi_robot.control.controller import Controller
from hanoi_robot.control.requests import Answer, Cancel, GoOn, Park, Pause, Stop
from hanoi_robot.control.scene import Scene

INTERRUPTED = 130
"""The exit status of a command that a signal cut short."""
# Windows has no SIGHUP or SIGTSTP, and only Windows has SIGBREAK.
ENDING = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, n)]
SUSPENDING = [getattr(signal, n) for n in ("SIGTSTP",) if hasattr(signal, n)]


def handling_signals(
    numbers: tuple[int, ...], handler: Callable[[int, FrameType | None], None]
) -> ExitStack:
    """Install a handler for some signals, and return a context that restores the old ones.

    Python allows that on the main thread only. An ending signal that is ignored, as under nohup,
    stays ignored.
    """
    stack = ExitStack()
    if threading.current_thread() is threading.main_thread():
        for number in numbers:
            if number not in ENDING or signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, handler))
    return stack


def wind_down(controller: Controller) -> Answer:
    """Ask the arm to finish the move in hand, park and switch off. A stopped arm refuses."""
    controller.post(Cancel())
    controller.post(GoOn())
    return controller.post(Park(release=True))


class Interrupts:
    """Counts signals, and turns them into requests at the next tick of an energised arm."""

    def __init__(self, controller: Controller) -> None:
        self.presses = 0
        """How often Ctrl-C was pressed. The first press winds down, and the second stops."""
        self.terminated = False
        """Whether the system has asked the process to end, and so nobody is there to ask."""
        self._controller = controller
        self._winding_down = False
        self._stopping = False

    def __bool__(self) -> bool:
        """Return whether Ctrl-C was pressed, or the process was asked to end."""
        return self.terminated or self.presses > 0

    def forget(self) -> None:
        """Count Ctrl-C afresh, as when a person has chosen to go on."""
        self.presses = 0
        self._winding_down = False
        self._stopping = False

    def pass_on(self) -> None:
        """Raise what a caught signal would have raised, if any. Call it once the arm is safe."""
        if self.terminated:
            raise SystemExit(INTERRUPTED)
        if self.presses:
            raise KeyboardInterrupt

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Catch signals within the block."""
        with (
            self._controller.on_scene.attached(self._act),
            handling_signals((signal.SIGINT, *ENDING, *SUSPENDING), self._count),
        ):
            yield

    def _count(self, number: int, _: FrameType | None) -> None:
        """Handle a signal: count Ctrl-C, note a request to end, or pause for Ctrl-Z."""
        if number == signal.SIGINT:
            self.presses += 1
        elif number in ENDING:
            self.terminated = True
        else:  # Suspending the process would freeze a Pi's pulses in mid-swing.
            self._controller.post(Pause())

    def _act(self, scene: Scene) -> None:
        """After a signal, have an energised arm wind down. After a second Ctrl-C, stop it."""
        if not (self and scene.energised):
            return
        if not self._winding_down and not scene.fault:
            self._winding_down = True
            wind_down(self._controller)
        if self.presses > 1 and not self._stopping:
            self._stopping = True
            self._controller.post(Stop())
