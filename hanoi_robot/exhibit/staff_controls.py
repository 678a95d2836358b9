"""What staff can do to the show, and the steps that lead from any trouble back to running."""

import logging
from collections.abc import Callable

from hanoi_robot.control import requests as ask
from hanoi_robot.control.recovery import RecoveryStep, request_for, steps
from hanoi_robot.control.scene import ArmState
from hanoi_robot.exhibit.drift_errand import DriftErrand
from hanoi_robot.exhibit.opening_hours import show_day
from hanoi_robot.exhibit.reteaching import Reteaching
from hanoi_robot.exhibit.schemas import ShowStatus, StaffAction, TeachableParts, WaitReason
from hanoi_robot.exhibit.show import Show
from hanoi_robot.planner import Arrangement
from hanoi_robot.web.errors import ApiError, ApiErrorCode, bad_field

SOURCE = "the exhibit's staff"
log = logging.getLogger(__name__)


class StaffControls:
    """The staff's commands. One that returns an `Answer` has taken effect once that is done."""

    def __init__(self, show: Show) -> None:
        """Act on `show`. If it begins by waiting for staff, they must first confirm the disks."""
        self._show = show
        self._arm = show.arm
        self._drift = show.machine.drift
        self._must_check_disks = show.wait_reason is not None
        self._must_check_arm = show.wait_reason is WaitReason.FIRST_START
        self._answers: list[ask.Answer] = []
        self.reteaching: Reteaching | None = None
        """What staff have asked to teach again. The show ends for that."""

    @property
    def teachable(self) -> TeachableParts | None:
        """What staff may teach again, or None if the arm has no calibration of its own."""
        machine = self._show.machine
        if not (machine.calibrated and machine.arm.has_own_calibration):
            return None
        servos = [name for name, servo in machine.rig.servos.items() if servo.turns]
        return TeachableParts(pegs=list(machine.rig.pegs.names), servos=servos)

    @property
    def needs(self) -> list[StaffAction]:
        """The steps that staff must take to get the show running, in order."""
        if self._show.wait_reason is None:
            return []
        scene = self._arm.scene
        # A falling arm can knock disks over.
        may_fall = RecoveryStep.LAY_AT_REST in steps(scene, may_park=scene.energised)
        remaining = steps(
            scene,
            check_arm=self._must_check_arm,
            check_disks=self._must_check_disks or may_fall or self._show.disk_check_due(),
            check_drift=self._drift is not None and self._drift.in_doubt,
            may_park=scene.energised,
        )
        if self._show.wait_reason is not WaitReason.FAULT and RecoveryStep.PARK in remaining:
            remaining.remove(RecoveryStep.PARK)  # The show parks the arm by itself.
        if scene.fault and not scene.fault.code.can_go_on:
            remaining.remove(RecoveryStep.CLEAR)  # The fault stays on the page until `start`.
        return [*map(StaffAction, remaining), StaffAction.START]

    @property
    def actions(self) -> list[StaffAction]:
        """The actions that staff may take now.

        Those that put hands near the disks are offered only while the show waits with its servos
        off.
        """
        scene = self._arm.scene
        needs = self.needs
        is_waiting = self._show.wait_reason is not None
        is_paused = scene.state is ArmState.PAUSED
        on_errand = self._show.on_errand
        is_limp = is_waiting and self._arm.is_off and not on_errand
        is_still = is_paused or scene.fault is not None or not scene.energised
        is_settled = not on_errand and all(each.done() for each in self._answers)
        may_go_on_errand = is_settled and self._is_free_for_errand(needs)
        has_record = self._drift is not None and self._drift.store.record is not None
        allowed = {
            StaffAction.STOP: True,
            StaffAction.CLEAR: StaffAction.CLEAR in needs or (is_limp and scene.fault is not None),
            StaffAction.RELEASE: is_waiting and scene.belief.powered and is_still,
            StaffAction.REST: is_limp,
            StaffAction.DISKS: is_limp,
            StaffAction.LOOK: is_limp and self._arm.sees_disks and StaffAction.REST not in needs,
            StaffAction.START: needs == [StaffAction.START] and is_settled,
            StaffAction.PARK: (
                not scene.fault
                and (is_paused or on_errand or self._show.wait_reason in (None, WaitReason.HANDS))
            ),
            StaffAction.CHECK_DRIFT: may_go_on_errand and has_record,
            StaffAction.RECORD_DRIFT: may_go_on_errand and self._drift is not None,
            StaffAction.TEACH: (
                is_limp and is_settled and StaffAction.REST not in needs and bool(self.teachable)
            ),
        }
        if self.reteaching:
            return [StaffAction.STOP]
        return [action for action, offered in allowed.items() if offered]

    def stop(self) -> ask.Answer:
        """Freeze the arm and latch a fault. An arm that is off is only kept from waking."""
        self._show.cancel_errand()
        if not self._arm.is_off:
            return self._track(self._arm.post(ask.Stop()))
        log.info("staff: %s", StaffAction.STOP)
        if self._show.wait_reason in (None, WaitReason.HANDS):
            self._show.wait_reason = WaitReason.PARKED
        return self._track(self._arm.post(ask.Cancel()))

    def clear(self) -> ask.Answer:
        """Clear the latched fault. The arm then holds still until `start`, `park` or `release`."""
        return self._track(self._post_step(RecoveryStep.CLEAR))

    def release(self) -> ask.Answer:
        """Switch the servos off. The arm may fall, so the disks must be checked afterwards."""
        answer = self._track(self._post_step(RecoveryStep.POWER_OFF))
        self._must_check_disks = True
        self._show.cancel_errand()
        self._show.pause_left_s = None
        return answer

    def rest(self) -> ask.Answer:
        """Record the staff's word that the limp arm lies in its rest pose."""
        answer = self._post_step(RecoveryStep.LAY_AT_REST)
        self._show.hands.lay_arm_at_rest()
        return self._track(answer, self._on_arm_checked)

    def doubt_disks(self) -> ask.Answer:
        """Record that staff are changing the disks, so that `start` waits until they are confirmed.

        The journal has it, so that holds on every screen and after a restart.
        """
        self._require(StaffAction.DISKS)
        return self._track(self._arm.mark_disks_unknown())

    def put_disk(self, disk: int, peg: str) -> ask.Answer:
        """Move a simulated disk as a hand would. The disks must then be confirmed."""
        self._require(StaffAction.DISKS)
        self._show.hands.put_disk(disk, peg)
        return self._track(self._arm.mark_disks_unknown())

    def set_disks(self, arrangement: Arrangement) -> ask.Answer:
        """Record the staff's word on where the disks are, and so how many. Any turn ends."""
        self._require(StaffAction.DISKS)
        max_disks = self._show.machine.rig.disks.count
        if arrangement.disks > max_disks:
            raise bad_field(
                "arrangement", f"This rig has at most {max_disks} disks. List no more than that."
            )
        self._show.end_turn()
        return self._track(self._arm.post(ask.Correct(arrangement, SOURCE)), self._on_disks_checked)

    def look(self) -> ask.Answer:
        """Have the camera read where the disks are, in place of `set_disks`. The arm stays off."""
        self._require(StaffAction.LOOK)
        self._show.end_turn()
        return self._track(self._arm.require_camera().look(), self._on_disks_checked)

    def start(self) -> ask.Answer:
        """End the wait for staff and clear any fault, so that the show goes on."""
        self._require(StaffAction.START)
        self._show.wait_reason = None
        self._show.pause_left_s = None
        return self._arm.post(ask.Clear())

    def park(self) -> None:
        """Have the show park the arm, and wait until staff start it again."""
        self._require(StaffAction.PARK)
        self._show.cancel_errand()
        self._show.wait_reason = WaitReason.PARKED
        self._show.pause_left_s = None

    def check_drift(self) -> ask.Answer:
        """Clear any fault, and send the arm to check itself. The answer does not wait for that."""
        self._require(StaffAction.CHECK_DRIFT)
        return self._begin_errand(
            StaffAction.CHECK_DRIFT, self._arm.require_camera().drift.check_job()
        )

    def record_drift(self) -> ask.Answer:
        """Clear any fault, and send the arm to make a new drift record, as for `check_drift`.

        The page has staff confirm that the arm aims well, in case that cannot be checked.
        """
        self._require(StaffAction.RECORD_DRIFT)
        job = self._arm.require_camera().drift.record_job(trust_aim=True)
        return self._begin_errand(StaffAction.RECORD_DRIFT, job)

    def teach(self, peg: str | None, servo: str | None) -> Reteaching:
        """End the show, whose arm is limp, so that one peg or one servo can be taught again."""
        self._require(StaffAction.TEACH)
        parts = self.teachable
        assert parts is not None
        if peg in parts.pegs and servo is None:
            self.reteaching = Reteaching("peg", peg)
        elif servo in parts.servos and peg is None:
            self.reteaching = Reteaching("servo", servo)
        else:
            raise bad_field(
                "servo" if servo else "peg",
                f"Name one peg, out of {', '.join(parts.pegs)}, or else one servo, out of "
                f"{', '.join(parts.servos)}.",
            )
        self._show.ending = True
        return self.reteaching

    def _is_free_for_errand(self, needs: list[StaffAction]) -> bool:
        """Return whether the arm is as ready to move as for `start`, and nobody else has it."""
        show = self._show
        is_recovered = set(needs) <= {StaffAction.CHECK_DRIFT, StaffAction.START}
        is_taken = show.mid_turn or show.hands_in or show.checking
        must_keep_still = show.pause_left_s is not None or show.status is ShowStatus.RESTING
        return is_recovered and not (is_taken or must_keep_still or show.ending)

    def _begin_errand(self, action: StaffAction, routine: ask.Routine) -> ask.Answer:
        """Give the arm a routine. A show that waits for staff goes on waiting afterwards."""
        self._arm.cancel_waking()
        self._show.errand = DriftErrand(action, routine, self._arm)
        if self._show.wait_reason is WaitReason.FAULT:  # That reason keeps the arm still.
            self._show.wait_reason = WaitReason.DRIFT_CHECK
        return self._arm.post(ask.Clear())

    def _on_arm_checked(self) -> None:
        """Note that staff have confirmed the arm's pose, so that step is no longer needed."""
        self._must_check_arm = False

    def _on_disks_checked(self) -> None:
        """Note that the disks' places are confirmed, which also satisfies any routine check."""
        today = show_day(self._show.settings, self._show.calendar.now())
        self._show.statistics.record_disk_check(today)
        self._show.disks_checked_since_start = True
        self._must_check_disks = False

    def _post_step(self, step: RecoveryStep) -> ask.Answer:
        """Send the controller the request for a recovery step, or raise ApiError if not allowed."""
        self._require(StaffAction(step))
        return self._arm.post(request_for(step, SOURCE))

    def _track(
        self, answer: ask.Answer, on_success: Callable[[], None] = lambda: None
    ) -> ask.Answer:
        """Return `answer`, refusing `start` until it is done. Call `on_success` if it succeeds."""
        answer.add_done_callback(lambda done: None if done.exception() else on_success())
        self._answers = [*(each for each in self._answers if not each.done()), answer]
        return answer

    def _require(self, action: StaffAction) -> None:
        """Raise ApiError unless staff may take `action` now. Otherwise log that they did."""
        if action not in self.actions:
            possible = ", ".join(self.actions)
            raise ApiError(
                ApiErrorCode.NOT_NOW,
                f"The step {action} cannot be done now. The possible steps are: {possible}.",
            )
        log.info("staff: %s", action)
