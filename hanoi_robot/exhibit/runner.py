"""Keeps the show in step with its clock, and is all that other threads may touch of it."""

import gc
import json
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar

from hanoi_robot.control import requests as ask
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.exhibit import reports
from hanoi_robot.exhibit.documents import StaffStatus
from hanoi_robot.exhibit.health import Health
from hanoi_robot.exhibit.host import Snapshot
from hanoi_robot.exhibit.monitor import Monitor
from hanoi_robot.exhibit.notifier import Notifier
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.staff import Staff
from hanoi_robot.exhibit.visitors import Visitors
from hanoi_robot.exhibit.watchdog import Watchdog
from hanoi_robot.view import scene_json
from hanoi_robot.web.errors import ApiError, ApiErrorCode

T = TypeVar("T")
PICTURE_S = 0.035
"""Screens get every second frame."""
SAVE_S = 60.0
"""A power cut loses this much of the figures. Saving more often would wear an SD card."""


class Runner:
    """The `Host` of a show. One thread calls `run`, and any other may `submit` a command."""

    def __init__(
        self, show: Show, *, watch_only: bool = False, notifier: Notifier | None = None
    ) -> None:
        """With `watch_only`, other computers may not pause or play. A standby has a `notifier`."""
        self.monitor = Monitor(show, notifier)
        self.watch_only = watch_only
        self.drawn_rig = show.machine.drawn_rig
        self.figures = show.figures
        self.show, self.visitors, self.staff = show, Visitors(show), Staff(show)
        self.on_news: Callable[[], object] = lambda: None
        self.ended = False
        self._clock, self._boot = show.machine.controller.clock, secrets.token_hex(4)
        self._inbox: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._holding_on = self._leaving = False
        self._publish(self._draw())

    @property
    def health(self) -> Health:
        return self.monitor.health

    @property
    def settings(self) -> Settings:
        return self.show.settings

    def change_settings(self, changes: Mapping[str, object]) -> Settings:
        return self.staff.change_settings(changes)

    def staff_status(self) -> StaffStatus:
        return reports.staff_status(self.show, self.staff)

    def stop(self) -> ask.Answer:
        return self.staff.stop()

    def submit(self, command: Callable[[], T]) -> Future[T]:
        """Run a command before the next tick. Once it is answered, `latest` shows its effect."""
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()  # A stop counts even if its sender hangs up.
        self._inbox.put((command, outcome))
        if self.ended:
            self._turn_away()
        return outcome

    def end(self, *, hold_on: bool = False) -> None:
        """Have `run` return once the arm is parked. It returns too if a fault keeps the arm from
        parking, unless it is to hold on until staff have seen to that. Safe in a signal handler."""
        self._holding_on, self.show.ending = hold_on, True

    def leave(self) -> None:
        """Stop the arm where it is, and have `run` return."""
        self.show.arm.post(ask.Stop())
        self._leaving = True

    def run(self) -> None:
        try:
            with (
                self._saving_figures(),
                self.monitor.polling(),
                closing(Watchdog(self._clock)) as watchdog,
            ):
                if self._clock.real_time:
                    # A full collection halts every thread, the player's too. Leave out all that
                    # was loaded at the start, or it would take as long as several frames.
                    gc.collect()
                    gc.freeze()
                while not self._finished:
                    began_s = self._clock.now()
                    self.tick()
                    watchdog.feed()
                    self._clock.sleep(began_s + FRAME_S - self._clock.now())
                self.tick()
        finally:
            self.ended = True
            self._turn_away()
            self.on_news()

    def tick(self) -> None:
        commands = [self._inbox.get() for _ in range(self._inbox.qsize())]
        answers = [_attempt(command, outcome) for command, outcome in commands]
        self.show.tick()
        self.monitor.tick()
        if self._clock.now() - self._drawn_s >= PICTURE_S:
            self._publish(self._draw())
        elif answers:
            self._publish(self.latest.scene)
        for answer in answers:
            answer()

    @property
    def _finished(self) -> bool:
        arm = self.show.arm
        left_up = not (arm.scene.energised or arm.scene.belief.parked)  # By an earlier process.
        stuck = arm.scene.fault and not (self._holding_on and arm.scene.energised)
        return self._leaving or (self.show.ending and bool(arm.off or left_up or stuck))

    def _draw(self) -> str:
        scene, rig = self.show.arm.scene, self.show.machine.drawn_rig
        mishap = scene.fault is not None and not scene.belief.known
        picture = scene_json(rig, scene.pose, scene.disks, pull=scene.pull, faulted=mishap)
        self._drawn_s = self._clock.now()
        return json.dumps(picture, separators=(",", ":"))

    def _publish(self, scene: str) -> None:
        state = reports.state(self.show, self._boot).model_dump_json(by_alias=True)
        self.latest = Snapshot(state, scene)
        self.on_news()

    def _turn_away(self) -> None:
        while not self._inbox.empty():
            self._inbox.get()[1].set_exception(
                ApiError(ApiErrorCode.UNAVAILABLE, "The show is over.")
            )

    @contextmanager
    def _saving_figures(self) -> Iterator[None]:
        def keep_saving() -> None:
            while not done.is_set():
                figures.urgent.wait(SAVE_S)
                figures.urgent.clear()
                figures.save()
            figures.save()

        figures = self.show.figures
        done, saver = threading.Event(), threading.Thread(target=keep_saving, name="figures")
        saver.start()
        try:
            yield
        finally:
            done.set()
            figures.urgent.set()
            saver.join()


def _attempt(command: Callable[[], T], outcome: Future[T]) -> Callable[[], None]:
    """Run a command now, and return what answers it later."""
    try:
        result = command()
    except Exception as error:  # Not even a bug in a command may end the show.
        refusal = error
        return lambda: outcome.set_exception(refusal)
    return lambda: outcome.set_result(result)
