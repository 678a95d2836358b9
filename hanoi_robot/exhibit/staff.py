"""What staff can do to the show, and the steps that lead from any trouble back to running."""

import logging
import threading
from collections.abc import Callable, Mapping

from hanoi_robot.control import requests as ask
from hanoi_robot.control.recovery import RecoveryStep, request_for, steps
from hanoi_robot.control.scene import ArmState
from hanoi_robot.exhibit.documents import Action, Hold
from hanoi_robot.exhibit.hours import show_day
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.exhibit.settings_change import store_changes
from hanoi_robot.exhibit.show import Show
from hanoi_robot.planner import Arrangement
from hanoi_robot.web.errors import ApiError, ApiErrorCode

SOURCE = "the exhibit's staff"
log = logging.getLogger(__name__)


class Staff:
    """A method that returns the controller's answer has taken effect once that is done."""

    def __init__(self, show: Show) -> None:
        self._show, self._arm, self._saving = show, show.arm, threading.Lock()
        self._disks_unseen = show.hold is not None
        self._arm_unseen = show.hold is Hold.FIRST_START
        self._before_start: list[ask.Answer] = []

    @property
    def needs(self) -> list[Action]:
        """The steps back to a running show, in order."""
        scene, hold = self._arm.scene, self._show.hold
        if hold is None:
            return []
        may_fall = RecoveryStep.LAY_AT_REST in steps(
            scene, may_park=scene.energised
        )  # A falling arm can knock disks over.
        look = self._disks_unseen or may_fall or self._show.check_due
        left = steps(scene, check_arm=self._arm_unseen, check_disks=look, may_park=scene.energised)
        if (
            hold is not Hold.FAULT and RecoveryStep.PARK in left
        ):  # The show parks the arm by itself.
            left.remove(RecoveryStep.PARK)
        if scene.fault and not scene.fault.code.can_go_on:  # It stays on the page until `start`.
            left.remove(RecoveryStep.CLEAR)
        return [*map(Action, left), Action.START]

    @property
    def actions(self) -> list[Action]:
        """Hands belong near the disks only while the show is held and the servos are off."""
        scene, needs, held = self._arm.scene, self.needs, self._show.hold is not None
        halted, limp = scene.state is ArmState.PAUSED, held and self._arm.off
        settled = all(answer.done() for answer in self._before_start)
        allowed = {
            Action.STOP: True,
            Action.CLEAR: Action.CLEAR in needs or (limp and scene.fault is not None),
            Action.RELEASE: held
            and scene.belief.powered
            and (halted or scene.fault is not None or not scene.energised),
            Action.REST: limp,
            Action.DISKS: limp,
            Action.LOOK: limp and scene.camera is not None and Action.REST not in needs,
            Action.START: needs == [Action.START] and settled,
            Action.PARK: not scene.fault and (not held or halted or self._show.hold is Hold.HANDS),
        }
        return [action for action, offered in allowed.items() if offered]

    def stop(self) -> ask.Answer:
        """Freeze the arm and latch. One that is off has no fault, and is only kept from waking."""
        if not self._arm.off:
            return self._post(ask.Stop())
        log.info("staff: %s", Action.STOP)
        if self._show.hold in (None, Hold.HANDS):
            self._show.hold = Hold.PARKED
        return self._post(ask.Cancel())

    def clear(self) -> ask.Answer:
        """The arm then holds still until `start`, `park` or `release`."""
        return self._take(RecoveryStep.CLEAR)

    def release(self) -> ask.Answer:
        answer = self._take(RecoveryStep.POWER_OFF)
        self._disks_unseen, self._show.pause_left_s = True, None
        return answer

    def rest(self) -> ask.Answer:
        return self._take(RecoveryStep.LAY_AT_REST, lambda: setattr(self, "_arm_unseen", False))

    def set_disks(self, arrangement: Arrangement) -> ask.Answer:
        self._require(Action.DISKS)
        rig = self._show.machine.rig
        if arrangement.disks > rig.disks.count:
            message = f"arrangement: place at most {rig.disks.count} disks."
            raise ApiError(ApiErrorCode.BAD_REQUEST, message, field="arrangement")
        self._show.end_turn()
        return self._post(ask.Correct(arrangement, SOURCE), self._checked)

    def look(self) -> ask.Answer:
        """Have the camera take the `disks` step. The arm stays off until `start`."""
        self._require(Action.LOOK)
        self._show.end_turn()
        return self._await(self._arm.look(), self._checked)

    def start(self) -> ask.Answer:
        self._require(Action.START)
        self._show.hold = self._show.pause_left_s = None
        return self._arm.post(ask.Clear())

    def park(self) -> None:
        self._require(Action.PARK)
        self._show.hold, self._show.pause_left_s = Hold.PARKED, None

    def change_settings(self, changes: Mapping[str, object]) -> Settings:
        """Store, then apply. This waits for the disk, so it alone runs off the show's thread."""
        with self._saving:
            show = self._show
            has_camera = self._arm.camera is not None
            show.settings = store_changes(
                show.settings_file, show.settings, changes, has_camera=has_camera
            )
            return show.settings

    def _checked(self) -> None:
        self._show.figures.note_check(show_day(self._show.settings, self._show.calendar.now()))
        self._disks_unseen, self._show.checked_since_start = False, True

    def _take(self, step: RecoveryStep, when_done: Callable[[], None] = lambda: None) -> ask.Answer:
        self._require(Action(step))
        return self._post(request_for(step, SOURCE), when_done)

    def _post(
        self, request: ask.Request, when_done: Callable[[], None] = lambda: None
    ) -> ask.Answer:
        return self._await(self._arm.post(request), when_done)

    def _await(self, answer: ask.Answer, when_done: Callable[[], None]) -> ask.Answer:
        """`when_done` runs only on success. No `start` is taken until the answer has come."""
        answer.add_done_callback(lambda done: None if done.exception() else when_done())
        self._before_start = [*(each for each in self._before_start if not each.done()), answer]
        return answer

    def _require(self, action: Action) -> None:
        if action not in (actions := self.actions):
            message = f"{action} cannot be done now. These can: {', '.join(actions)}."
            raise ApiError(ApiErrorCode.NOT_NOW, message)
        log.info("staff: %s", action)
