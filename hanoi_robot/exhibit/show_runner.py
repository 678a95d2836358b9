"""Runs the show in step with its clock, and carries other threads' commands to it."""

import gc
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any

from hanoi_robot.control import requests as ask
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.exhibit import status_reports
from hanoi_robot.exhibit.health_monitor import HealthMonitor
from hanoi_robot.exhibit.notifier import Notifier
from hanoi_robot.exhibit.periodic import repeating
from hanoi_robot.exhibit.schemas import Health, StaffStatus
from hanoi_robot.exhibit.service import ExhibitService, T
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.staff_controls import StaffControls
from hanoi_robot.exhibit.systemd_watchdog import systemd_watchdog
from hanoi_robot.exhibit.visitor_controls import VisitorControls
from hanoi_robot.view import scene_json
from hanoi_robot.view.fault_place import fault_place
from hanoi_robot.web.errors import ApiError, ApiErrorCode

DRAW_PERIOD_S = 0.035
"""Screens get every second frame."""
SAVE_PERIOD_S = 60.0
"""A power cut loses this much of the statistics. Saving more often would wear an SD card."""


class ShowRunner(ExhibitService):
    """One thread calls `run`, and any other may `submit` a command."""

    _wait_for_recovery = False
    _aborted = False

    def __init__(self, show: Show, notifier: Notifier | None = None) -> None:
        """Prepare to run `show`. Pass a standby's `notifier` to carry on from its alerts."""
        machine = show.machine
        super().__init__(
            machine.drawn_rig, machine.disk_colours, show.settings_store, show.statistics
        )
        self.show = show
        self.visitors = VisitorControls(show)
        self.staff = StaffControls(show)
        self.monitor = HealthMonitor(show, notifier or Notifier(show.calendar))
        self._clock = machine.controller.clock
        self._commands: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._publish(status_reports.show_state(show, self.boot_id), self._draw_scene())

    @property
    def health(self) -> Health:
        """Whether the show is well, as its monitor last found."""
        return self.monitor.health

    def staff_status(self) -> StaffStatus:
        """Return what is wrong, if anything, and the steps back to a running show."""
        return status_reports.staff_status(self.show, self.staff)

    def stop(self) -> ask.Answer:
        """Stop the arm as staff, and return the controller's answer."""
        return self.staff.stop()

    def require_runner(self, error_code: ApiErrorCode) -> "ShowRunner":
        """Return this runner, since its show is running."""
        return self

    def submit(self, command: Callable[[], T]) -> Future[T]:
        """Run a command before the next tick. When its future is done, `latest` reflects it."""
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()  # A stop counts even if its sender hangs up.
        self._commands.put((command, outcome))
        if self.ended:
            self._refuse_queued_commands()
        return outcome

    def end(self, *, wait_for_recovery: bool = False) -> None:
        """Have `run` return once the arm is parked, or a fault keeps it from parking.

        With `wait_for_recovery`, a physical arm that a fault has stopped goes on holding its pose
        until staff have seen to it. This is safe in a signal handler.
        """
        self._wait_for_recovery = wait_for_recovery
        self.show.ending = True

    def abort(self) -> None:
        """Stop the arm where it is, and have `run` return."""
        self.show.arm.post(ask.Stop())
        self._aborted = True

    def run(self) -> None:
        """Tick the show every frame until it ends. Background threads save and send alerts."""
        try:
            with (
                repeating(self.statistics.save, SAVE_PERIOD_S, self.statistics.save_soon),
                self.monitor.polling(),
                systemd_watchdog(self._clock) as feed_watchdog,
            ):
                if self._clock.real_time:
                    # A full collection halts every thread, the player's too. Leave out all that
                    # was loaded at the start, or it would take as long as several frames.
                    gc.collect()
                    gc.freeze()
                while not self._should_return:
                    began_s = self._clock.now()
                    self.tick()
                    feed_watchdog()
                    self._clock.sleep(began_s + FRAME_S - self._clock.now())
                self.tick()
        finally:
            self.close()
            self._refuse_queued_commands()

    def tick(self) -> None:
        """Run the queued commands, tick the show, publish its state, then answer the commands."""
        replies = [_execute(*self._commands.get()) for _ in range(self._commands.qsize())]
        self.show.tick()
        self.monitor.tick()
        scene = self._draw_scene() if self._clock.now() - self._drawn_s >= DRAW_PERIOD_S else None
        if scene or replies:
            self._publish(status_reports.show_state(self.show, self.boot_id), scene)
        for reply in replies:
            reply()

    @property
    def is_holding_on(self) -> bool:
        """Whether a physical arm must stay energised after a fault, as exiting might drop it."""
        is_live = self.show.arm.scene.energised and self.show.machine.may_be_live
        return self._wait_for_recovery and is_live

    @property
    def _should_return(self) -> bool:
        """Whether `run` is done: it was aborted, or is ending and the arm is off or cannot park."""
        arm = self.show.arm
        is_stuck = arm.scene.fault is not None and not self.is_holding_on
        nothing_to_park = arm.is_off or arm.was_left_unparked or is_stuck
        return self._aborted or (self.show.ending and nothing_to_park)

    def _draw_scene(self) -> dict[str, Any]:
        """Return the positions of the arm and the disks for the screens, and note the time."""
        scene = self.show.arm.scene
        had_mishap = scene.fault is not None and not scene.belief.known
        self._drawn_s: float = self._clock.now()
        drawing = scene_json(self.drawn_rig, scene.pose, scene.disks, pull=scene.pull)
        return drawing | {"fault_mm": fault_place(self.drawn_rig, scene) if had_mishap else None}

    def _refuse_queued_commands(self) -> None:
        """Fail every queued command with an ApiError, since the show has ended."""
        while not self._commands.empty():
            _, outcome = self._commands.get()
            outcome.set_exception(
                ApiError(ApiErrorCode.UNAVAILABLE, "The exhibit is shutting down.")
            )


def _execute(command: Callable[[], T], outcome: Future[T]) -> Callable[[], None]:
    """Run a command now. Return a function that puts its result or exception into `outcome`."""
    try:
        return partial(outcome.set_result, command())
    except Exception as error:  # Not even a bug in a command may end the show.
        return partial(outcome.set_exception, error)
