"""The show: a synchronous machine that decides, tick by tick, what the arm does next."""

import logging
from datetime import datetime

from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.scene import ArmState
from hanoi_robot.errors import Fault, InputError
from hanoi_robot.exhibit.arm import HELD_UP_S, QueuedMove, ShowArm
from hanoi_robot.exhibit.documents import Hold, Status
from hanoi_robot.exhibit.figures import Figures
from hanoi_robot.exhibit.hours import Calendar, is_open, show_day
from hanoi_robot.exhibit.json_store import StoredFile
from hanoi_robot.exhibit.settings import FILE_NAME, Settings, default_settings
from hanoi_robot.exhibit.turn import Phase, Timeouts, Turn
from hanoi_robot.planner import default_goal
from hanoi_robot.rig import Rig

BOW_S = 3.0
"""The attract loop leaves a finished tower standing this long."""
CLOSING_PAUSE_S = 10.0
"""Once the show is closing, a pause still brakes the arm, but must not keep it from parking."""
OVERDUE_PAUSES_S = 60.0
"""Once the servos need relief, pauses may put it off by this much in all."""
LONGEST_WAIT_S = 20.0
"""After waiting this long for a view, the arm goes on waiting with its servos off."""
SEARCHED_DISKS = 5
"""On more than three pegs each move takes a search, which must fit between two ticks."""
log = logging.getLogger(__name__)


class Rests:
    """Says when the arm is due a rest: a servo that holds a load warms up even when still.

    Any spell without power counts as a rest, if it is long enough.
    """

    def __init__(self) -> None:
        self.due = False
        self._worked_s = self._rested_s = 0.0

    def tick(self, seconds: float, settings: Settings, *, energised: bool) -> None:
        if energised:
            self._worked_s, self._rested_s = self._worked_s + seconds, 0.0
        else:
            self._rested_s += seconds
        if self.left_s(settings) <= 0:
            self._worked_s = 0.0
        self.due = self._worked_s >= settings.work_min * 60

    def left_s(self, settings: Settings) -> float:
        return settings.rest_min * 60 - self._rested_s


class Show:
    """One thread calls `tick` every 20 ms. `Visitors` and `Staff` act between ticks, on it too.

    The arm works only while the status is `open`. In any other it parks, unless a fault holds it.
    """

    def __init__(self, machine: Machine, calendar: Calendar, timeouts: Timeouts) -> None:
        require_quick_planning(machine.rig)
        self.machine, self.calendar, self.timeouts = machine, calendar, timeouts
        self.settings_file = StoredFile(machine.folder / FILE_NAME, Settings)
        defaults = default_settings(machine.rig, simulated=not machine.real)
        self.settings = self.settings_file.load() or defaults
        self.figures = Figures(machine.folder / "exhibit-figures.json", calendar)
        self.arm, self.rests = ShowArm(machine.controller, self._count_step), Rests()
        self.turn: Turn | None = None
        self.pause_left_s: float | None = None
        self.pause_budget_s = OVERDUE_PAUSES_S
        self.in_hours = is_open(self.settings, calendar)
        self.ending = self.checked_since_start = False
        self.hold = self._hold_at_start()
        """Why it waits for staff, if it does."""
        self._ticked_s, self._bowed_s = machine.controller.clock.now(), 0.0
        self._last_fault: Fault | None = None
        self._last_status: Status | None = None

    @property
    def status(self) -> Status:
        if self.arm.scene.fault:
            return Status.OUT_OF_ORDER
        if self.ending or not self.in_hours:
            return Status.CLOSED
        if self.hold:
            return Status.WAITING
        return Status.RESTING if self.rests.due and not self.mid_turn else Status.OPEN

    @property
    def mid_turn(self) -> bool:
        """Rests and checks wait for a visitor to finish."""
        return self.turn is not None and self.turn.phase is not Phase.DONE

    @property
    def hands_in(self) -> bool:
        return self.turn is not None and self.turn.hands_in

    @property
    def offers_stacking(self) -> bool:
        """Whether a visitor may stack the disks now: also where another has left off."""
        left_off = self.status is Status.WAITING and self.hold is Hold.HANDS
        awake = (self.status is Status.OPEN or left_off) and not self.rests.due
        return awake and self.settings.supervised and self.arm.camera is not None

    @property
    def check_due(self) -> bool:
        return self.check_due_at(self.calendar.now())

    def check_due_at(self, when: datetime) -> bool:
        if self.arm.camera:
            return False
        settings, tally = self.settings, self.figures.tally
        if 0 < settings.check_every_solves <= tally.solves_since_check:
            return True
        if settings.check_each_morning and settings.hours == "after_boot":
            return not self.checked_since_start  # The date cannot be trusted.
        return settings.check_each_morning and tally.checked_on != show_day(settings, when)

    def tick(self) -> None:
        now_s = self.machine.controller.clock.now()
        seconds, self._ticked_s = now_s - self._ticked_s, now_s
        self.arm.tick(seconds)
        self.in_hours = is_open(self.settings, self.calendar)
        self.rests.tick(seconds, self.settings, energised=not self.arm.off)
        if self.arm.off or not (self._needs_relief or self.arm.holding):
            self.pause_budget_s = OVERDUE_PAUSES_S
        self._heed_guard()
        self._heed_camera()
        if self.hands_in and not self.settings.supervised:
            self.end_turn()  # Even during a pause, and before a Go can energise the arm.
        if self.pause_left_s is None:
            self._tick_turn(seconds)
        else:
            self._tick_pause(self.pause_left_s - seconds, seconds)
        self._take_stock()
        self._steer(seconds)

    def pause(self, seconds: float) -> None:
        self.pause_left_s = seconds
        if self.turn:
            self.turn.pause()
        if self.arm.scene.state is not ArmState.PAUSED:
            self.arm.post(ask.Pause())

    def end_turn(self) -> None:
        """If hands were invited, the arm then stays off until another Go, or staff."""
        if self.hands_in:
            self.hold = self.hold or Hold.HANDS
            self.arm.doubt_the_disks()
        self.turn = self.arm.route = None

    @property
    def _needs_relief(self) -> bool:
        """Whether the servos are on when they should be off, or the jaws have squeezed long."""
        overdue = self.rests.due or self.status is not Status.OPEN
        return not self.arm.off and (overdue or self.arm.scene.gripper_at_risk)

    @property
    def _cleared(self) -> bool:
        """Staff have cleared a fault and may have their hands on the arm, so it waits for them."""
        return self.hold is Hold.FAULT and not (self.arm.scene.fault or self.ending)

    def _hold_at_start(self) -> Hold | None:
        belief = self.arm.scene.belief
        if not (belief.parked and belief.certain):
            return Hold.POWER_CUT
        if self.machine.real and not self.machine.remembered:
            return Hold.FIRST_START
        if self.settings_file.damage:
            return Hold.SETTINGS
        return None if self.settings.auto_start else Hold.RESTART

    def _heed_guard(self) -> None:
        """Whoever opens the door may move the disks. A camera looks before the arm next wakes."""
        if self.machine.controller.guard_was_opened() and not self.hands_in:
            self.arm.stop_waking()
            self.arm.doubt_the_disks()
            if self.arm.camera is None:
                self.hold = self.hold or Hold.DOOR

    def _heed_camera(self) -> None:
        arm, turn = self.arm, self.turn
        if arm.rearranged and turn and not turn.hands_in:
            turn.cut_short("rearranged")
        if arm.waited_s > (HELD_UP_S if self.rests.due else LONGEST_WAIT_S):
            if turn and not turn.hands_in:
                turn.cut_short("unseen")
            arm.park()
        if arm.unseen and arm.unseen.reason and arm.unseen.reason.about_a_disk:
            self.hold = self.hold or Hold.DISKS  # Whoever puts it right must not wake the arm.
            arm.stop_waking()
            arm.doubt_the_disks()

    def _tick_pause(self, left_s: float, seconds: float) -> None:
        if self._needs_relief:
            self.pause_budget_s -= seconds
            left_s = min(left_s, self.pause_budget_s)
        if self.status is Status.CLOSED:
            left_s = min(left_s, CLOSING_PAUSE_S)
        self.pause_left_s = left_s if left_s > 0 else None

    def _tick_turn(self, seconds: float) -> None:
        if self.hands_in and self.status is not Status.OPEN:
            self.end_turn()  # Before it can energise the arm.
        if turn := self.turn:
            turn.tick(seconds, self.arm.scene.arrangement, arm_idle=not self.arm.steps)
            if turn.over:
                self.end_turn()

    def _take_stock(self) -> None:
        if fault := self.arm.scene.fault:
            self.hold = Hold.FAULT
            if fault != self._last_fault:
                self.figures.note_fault(fault)
        elif not (self.hold or self.mid_turn) and self.check_due:
            self.hold = Hold.CHECK
        self._last_fault = fault
        if fault or self._cleared:  # The end of a pause would not set the arm going.
            self.pause_left_s = None
        if (status := self.status) is not self._last_status:
            log.info("the show is %s%s", status, f" ({self.hold})" if self.hold else "")
            self._last_status = status
        if status is not Status.OPEN and self.mid_turn:
            self.end_turn()

    def _steer(self, seconds: float) -> None:
        arm = self.arm
        if arm.scene.speed != self.settings.speed:
            arm.post(ask.SetSpeed(self.settings.speed))
        if self.pause_left_s is not None or self._cleared:
            arm.stop_waking()
            return
        if arm.scene.state is ArmState.PAUSED:
            arm.post(ask.GoOn())
        if self.status is not Status.OPEN or self.hands_in:
            arm.park()
        elif not arm.scene.energised:
            arm.wake()
            self._heed_camera()
        elif arm.ready and self.turn:
            self._serve(self.turn)
        elif arm.ready:
            self._attract(seconds)

    def _serve(self, turn: Turn) -> None:
        if turn.orders:
            self.arm.make(turn.orders.popleft())
        elif aim := turn.aim:
            self.arm.head_for(aim)

    def _attract(self, seconds: float) -> None:
        arm = self.arm
        if arm.route and arm.ahead != arm.route.goal:
            arm.head_for(arm.route.goal)
        elif arm.route and self._bowed_s < BOW_S:
            self._bowed_s += 0 if arm.steps else seconds
        else:
            self._bowed_s = 0.0
            arm.head_for(default_goal(arm.ahead))

    def _count_step(self, step: QueuedMove) -> None:
        self.figures.count("moves")
        if len(set(step.after.places)) == 1 and step.route and step.after == step.route.goal:
            self.figures.count("solves")


def require_quick_planning(rig: Rig) -> None:
    """Raise InputError for a puzzle whose moves cannot be found between two ticks."""
    if len(rig.pegs.names) > 3 and rig.disks.count > SEARCHED_DISKS:
        raise InputError(
            f"On {len(rig.pegs.names)} pegs the exhibit plays with at most {SEARCHED_DISKS} disks, "
            f"and the rig {rig.name} has {rig.disks.count}. List fewer under diameters_mm."
        )
