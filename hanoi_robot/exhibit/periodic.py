"""Runs a task at intervals on a background thread, so that it never delays the arm."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def repeating(task: Callable[[], None], period_s: float, wake: threading.Event) -> Iterator[None]:
    """Call `task` on a thread every `period_s`, whenever `wake` is set, and when the block ends."""

    def repeat() -> None:
        """Call the task at each interval until the block has ended, and then once more."""
        while not done.is_set():
            wake.wait(period_s)
            wake.clear()
            task()
        task()

    done = threading.Event()
    thread = threading.Thread(target=repeat, name=task.__name__)
    thread.start()
    try:
        yield
    finally:
        done.set()
        wake.set()
        thread.join()
