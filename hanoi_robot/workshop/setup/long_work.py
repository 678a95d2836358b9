"""Work that takes a while, with its progress on the page."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import replace
from typing import TypeVar

from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Button, Screen

T = TypeVar("T")
Tell = Callable[[str], None]
"""Shows the owner what is being done now."""


class _WorkEnded(Exception):  # noqa: N818 - It is no error.
    """The work has come to its end while its screen waited for a press."""


def show_progress(page: Page, screen: Screen) -> Tell:
    """Show a screen that lists each stage of some work, and return what adds a stage."""
    tell = _stage_list(page)
    page.show(replace(screen, view="stages"))
    return tell


def work_or_cancel(page: Page, screen: Screen, work: Callable[[Tell], T]) -> T | None:
    """Do work on a thread of its own, and return its result, or None if the owner cancels.

    It must change nothing, since work that is left ends only when it next tells of its progress.
    """
    result: Future[T] = Future()
    is_left = threading.Event()
    show_stage = _stage_list(page)

    def tell(stage: str) -> None:
        """Show a stage, or end the work if nobody waits for it."""
        if is_left.is_set():
            raise CancelledError
        show_stage(stage)

    def run() -> None:
        """Do the work, and hand over its result or its error."""
        try:
            result.set_result(work(tell))
        except Exception as error:
            result.set_exception(error)

    def stop_asking_when_done() -> None:
        """Take the screen's question back once the work has ended."""
        if result.done():
            raise _WorkEnded

    threading.Thread(target=run, daemon=True).start()
    waiting = replace(screen, view="stages", buttons={"cancel": Button("Cancel")})
    try:
        page.ask(waiting, meanwhile=stop_asking_when_done)
    except _WorkEnded:
        return result.result()
    finally:
        is_left.set()
    return None


def _stage_list(page: Page) -> Tell:
    """Begin an empty list of stages on the page, and return what adds one that is new."""
    stages: list[str] = []
    page.live = {"stages": ()}

    def tell(stage: str) -> None:
        """Add a stage, unless it is the one in hand."""
        if stages[-1:] != [stage]:
            stages.append(stage)
            page.live = {"stages": tuple(stages)}

    return tell
