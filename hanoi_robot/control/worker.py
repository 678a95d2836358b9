"""Waiting without blocking the thread that ticks.

Slow work goes to a `Worker`. Code that waits is a generator of type `Steps`: each `yield` gives up
the rest of a tick, so the order of events reads from top to bottom.
"""

from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from hanoi_robot.drivers.clock import Clock

P = ParamSpec("P")
T = TypeVar("T")
Steps = Generator[None, None, T]


def wait_until(condition: Callable[[], bool]) -> Steps[None]:
    """Yield once a tick until the condition holds. If it holds already, do not yield."""
    while not condition():
        yield


class Worker:
    """Runs tasks in order: on a thread of its own in real time, and at once on a manual clock."""

    def __init__(self, name: str, clock: Clock) -> None:
        self._thread = ThreadPoolExecutor(1, name) if clock.real_time else None

    def submit(self, task: Callable[[], T]) -> Future[T]:
        """Run a task on the worker's thread, or at once if it has none. Return its future."""
        if self._thread:
            try:
                return self._thread.submit(task)
            except RuntimeError:  # Python ends its pools before the exit handler that parks an arm.
                self.close()
        outcome: Future[T] = Future()
        try:
            outcome.set_result(task())
        except Exception as error:
            outcome.set_exception(error)
        return outcome

    def close(self) -> None:
        """Wait for the tasks that are left, and end the thread."""
        if self._thread:
            self._thread.shutdown()
