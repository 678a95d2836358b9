"""Stands in for a show that cannot open: it serves the page, raises the alert and tries again."""

import json
import logging
import secrets
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import replace

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import JournalError, first_belief, recall
from hanoi_robot.control.scene import believed_world
from hanoi_robot.errors import Part
from hanoi_robot.exhibit import figures
from hanoi_robot.exhibit.arm import mean_move_s
from hanoi_robot.exhibit.documents import Action, Hold, Obstacle, StaffStatus, State, Status
from hanoi_robot.exhibit.health import Health, Need
from hanoi_robot.exhibit.host import Snapshot, T
from hanoi_robot.exhibit.json_store import StoredFile
from hanoi_robot.exhibit.notifier import Notifier
from hanoi_robot.exhibit.opener import Opener
from hanoi_robot.exhibit.reports import file_warnings
from hanoi_robot.exhibit.settings import FILE_NAME, Settings, default_settings
from hanoi_robot.exhibit.settings_change import store_changes
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.watchdog import Watchdog
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.view import scene_json

RETRY_S = 2.0
STEP_S = 0.1
"""How soon it notices that it is to end."""
log = logging.getLogger(__name__)


class Standby:
    """A `Host` with no machine, so nothing that it is asked can move the arm.

    One thread calls `wait`, and another `poll`: an attempt on a silent camera takes seconds.
    """

    health = Health(ok=False, status=Status.OUT_OF_ORDER, cause=Hold.CANNOT_START)

    def __init__(self, opener: Opener, obstacle: Obstacle, *, watch_only: bool = False) -> None:
        arm = opener.arm
        self.watch_only = watch_only
        self.drawn_rig = arm.rig
        self.notifier = Notifier(opener.calendar)
        self.figures = figures.Figures(arm.folder / figures.FILE_NAME, opener.calendar)
        self.on_news: Callable[[], object] = lambda: None
        self.ending = False
        """Set it to have `wait` return. That is safe in a signal handler."""
        self.ended = False
        self._opener = opener
        self._settings_file = StoredFile(arm.folder / FILE_NAME, Settings)
        defaults = default_settings(arm.rig, simulated=not arm.backend.real)
        self.settings = self._settings_file.load() or defaults
        self._saving = threading.Lock()
        self._stopped = False
        self._boot = secrets.token_hex(4)
        self._full_speed_move_s = mean_move_s(Choreographer(arm.rig, 1.0))
        self._obstacle = obstacle
        self._belief = _last_belief(arm)
        self._alerted = {Part.LOCK}  # Whoever has the arm knows that already.
        self._publish()

    def wait(self, stack: ExitStack) -> Show | None:
        """Try again and again to open the show. Return it, or None if told to end first."""
        clock = self._opener.clock
        due_s = clock.now() + RETRY_S
        with closing(Watchdog(clock)) as watchdog:
            while not self.ending:
                watchdog.feed()
                clock.sleep(STEP_S)
                if clock.now() < due_s:
                    continue
                if show := self.retry(stack):
                    return show
                due_s = clock.now() + RETRY_S
        return None

    def retry(self, stack: ExitStack) -> Show | None:
        """Try once. Return the show, whose machine `stack` will close, or note the obstacle."""
        outcome = self._opener.attempt(stack)
        if isinstance(outcome, Show):
            return outcome
        if outcome != self._obstacle:
            log.info("the show cannot start: %s", outcome.message)
        self._obstacle = outcome
        self._belief = _last_belief(self._opener.arm)
        return None

    def poll(self) -> None:
        """Bring the screens up to date, and send any alert that is due: one for each part."""
        obstacle = self._obstacle
        is_news = obstacle.part not in self._alerted
        self._alerted.add(obstacle.part)
        need = Need(obstacle.part, f"The show cannot start. {obstacle.message}", is_fault=is_news)
        self.notifier.report([need], self.settings, self._opener.clock.now(), healthy=False)
        self._publish()

    def hand_over(self, show: Show) -> None:
        """Pass on what staff did here. Call it once requests go to the show, before that ticks."""
        with self._saving:
            show.settings = show.settings_file.load() or show.settings
        if self._stopped:
            show.hold = show.hold or Hold.PARKED
        self.close()

    def close(self) -> None:
        """End the screens' streams."""
        self.ended = True
        self.on_news()

    def change_settings(self, changes: Mapping[str, object]) -> Settings:
        with self._saving:
            file = self._settings_file
            self.settings = store_changes(file, self.settings, changes, has_camera=False)
            return self.settings

    def submit(self, command: Callable[[], T]) -> Future[T]:
        outcome: Future[T] = Future()
        outcome.set_result(command())
        return outcome

    def stop(self) -> None:
        log.info("staff: %s", Action.STOP)
        self._stopped = True

    def staff_status(self) -> StaffStatus:
        belief = self._belief
        return StaffStatus(
            needs=[],
            actions=[Action.STOP],
            reason=Hold.PARKED if self._stopped else Hold.CANNOT_START,
            fault=None,
            obstacle=self._obstacle,
            arrangement=belief.arrangement.to_dict(),
            known=belief.certain,
            in_doubt=None,
            max_disks=self.drawn_rig.disks.count,
            warnings=file_warnings(self._settings_file, self.figures),
            camera=False,
        )

    def _publish(self) -> None:
        rig = self.drawn_rig
        world = believed_world(rig, self._belief.arrangement, rest_pose(rig), None)
        scene = json.dumps(scene_json(rig, world.pose, world.disks), separators=(",", ":"))
        self.latest = Snapshot(self._state().model_dump_json(by_alias=True), scene)
        self.on_news()

    def _state(self) -> State:
        settings = self.settings
        real = self._opener.arm.backend.real
        return State(
            boot=self._boot,
            status=Status.OUT_OF_ORDER,
            back_in_s=None,
            opens_at=None,
            needs_staff=True,
            paused_s=None,
            moving=False,
            energised=real and self._belief.powered,
            title=settings.title,
            notice=settings.notice,
            language=settings.language,
            simulated=not real,
            arrangement=self._belief.arrangement.to_dict(),
            goal=None,
            move=None,
            why=None,
            moves_made=0,
            moves_total=0,
            seconds_per_move=round(self._full_speed_move_s / settings.speed, 2),
            turn=None,
            camera_wait=None,
            can_stack=False,
        )


def _last_belief(arm: ArmChoice) -> Belief:
    """Return the journal's belief. If that cannot be read, the servos may be on."""
    try:
        entry = recall(arm.folder, arm.rig)
    except (JournalError, OSError):
        return replace(first_belief(arm.rig), known=False, parked=False, powered=True)
    return entry.belief if entry else first_belief(arm.rig)
