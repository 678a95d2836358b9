"""Turns jobs into frames, and keeps the journal and the camera one step ahead of the arm.

Each step is a generator that yields while it waits, so the order of events reads top to bottom.
"""

import itertools
import logging
import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.events import (
    ActiveMove,
    Event,
    Finished,
    Landed,
    Missed,
    MovePhase,
    NeedsHelp,
    NoWayHome,
    Replanned,
)
from hanoi_robot.control.feel import Feel
from hanoi_robot.control.observers import Observer, Sensor
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.request_rules import is_rest
from hanoi_robot.control.requests import NoPathError, Park, Perform, Play, RearrangedError, Solve
from hanoi_robot.control.retries import RETRIES
from hanoi_robot.control.timeline import Timeline
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.errors import Fault, FaultCode, FaultError, InputError
from hanoi_robot.motion import Choreographer, MovePlan, Stance
from hanoi_robot.motion.homing import HOMING_SPEED
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, solve
from hanoi_robot.planner.puzzle import default_goal
from hanoi_robot.vision.observation import Doubt, Observation

T = TypeVar("T")
Steps = Generator[None, None, T]
log = logging.getLogger(__name__)

LAGS_TO_SETTLE = 3
"""After this many of its time constants, a servo has made 95 % of its last step."""
FALL_S = 0.3
"""Time for a disk that was let go to slide down its peg."""
LEAD_FRAMES = 5
"""The camera has until this many frames before a grip. A serial link needs them to keep up."""
GLANCE_S = 0.5
"""How long the arm waits at a peg for the camera, before it gets out of the way."""
_HELP = {
    Doubt.DISK_MISSING: FaultCode.DISK_DROPPED,
    Doubt.OFF_PEG: FaultCode.DISK_DROPPED,
    Doubt.ILLEGAL_STACK: FaultCode.LARGER_ON_SMALLER,
    Doubt.EXTRA_DISK: FaultCode.DISK_MISPLACED,
    Doubt.WRONG_SIZE: FaultCode.DISK_MISPLACED,
}


class Sequencer:
    """Serves the jobs of one energising. Its owner takes what it reports from `events`."""

    def __init__(
        self,
        motion: Choreographer,
        store: BeliefStore,
        planner: Worker,
        timeline: Timeline,
        observer: Observer,
        feel: Feel | None = None,
        way_home: Sequence[Frame] = (),
    ) -> None:
        """An arm that can `feel` first goes to its rest pose, by `way_home` if that is given."""
        self.motion, self.timeline = motion, timeline
        self.queue: deque[Ticket] = deque()
        self.events: deque[Event] = deque()
        self.active: ActiveMove | None = None
        self._store, self._planner, self._observer = store, planner, observer
        self._feel = feel
        self._way_home = way_home
        self._sensor = observer if isinstance(observer, Sensor) else None
        self._stance = Stance(timeline.last_added.pose)  # As at the end of the timeline.
        self._unconfirmed: ActiveMove | None = None  # From its grip until it is reported.
        self._ends_with_release = self._reaching = False
        self._working = feel is not None and not self._at_rest
        servos = motion.rig.servos.values()
        settling_s = max(LAGS_TO_SETTLE * servo.lag_s + servo.delay_s for servo in servos)
        self._settling = math.ceil(settling_s / FRAME_S)
        self._steps = self._work()
        self._hold(self._settling + round(FALL_S / FRAME_S))

    @property
    def busy(self) -> bool:
        in_hand = self.active or self._unconfirmed or not self.timeline.all_played
        return bool(self.queue or self._working or in_hand)

    def step(self) -> None:
        next(self._steps)

    def touched_disk(self, *, trust_count: bool) -> bool:
        """Whether the jaws may have begun on a disk. A lost board plays on, uncounted."""
        played = self.timeline.executed + 1 if trust_count else self.timeline.sent
        return self._in_hand is not None and played > self._in_hand.grips_after

    def _work(self) -> Steps[None]:
        if self._way_home:
            yield from self._set_off(self._way_home, self.motion.rest, None)
            yield from self._note_if_parked()
            self._working = False
        elif self._feel and self._working:
            yield from self._come_home(self._feel)
        while True:
            if self.queue:
                yield from self._serve(ticket := self.queue.popleft(), self._do(ticket))
            elif self._ends_with_release and self.timeline.executed == self.timeline.length:
                self._hold(self._settling + round(FALL_S / FRAME_S))
            elif (last := self._unconfirmed) and self._sensor and not self.active:
                yield from self._serve(last.ticket, self._confirm_last(last.ticket))
            else:
                yield

    def _serve(self, ticket: Ticket, work: Steps[None]) -> Steps[None]:
        self._working = True
        try:
            yield from work
        except (InputError, RearrangedError) as refusal:
            log.warning("refused: %s", refusal)
            self.events.append(Finished(ticket, refusal))
            yield  # The owner may withdraw what was to follow.
        except FaultError as error:
            self.events.append(NeedsHelp(error.fault))
            yield  # The owner switches the servos off.
        self._working = False

    def _do(self, ticket: Ticket) -> Steps[None]:
        match ticket.job:
            case _ if ticket.withdrawn:
                return
            case Solve(goal, rule):
                yield from self._solve(ticket, goal or default_goal(self._arrangement), rule)
            case Perform(moves, rule, goal):
                self._store.note(goal=goal, rule=rule)
                yield from self._perform(ticket, moves, len(moves), rule)
            case Play(frames):
                yield from self._set_off(frames, Stance(frames[-1].pose), ticket)
            case Park():
                with suppress(RearrangedError):  # The job before has been told.
                    yield from self._confirm_last(ticket)
                yield from self._go_home(ticket)
        yield from self._note_if_parked()
        if isinstance(ticket.job, Park) and ticket.job.release:
            yield from _until(lambda: self.timeline.all_played)
            self.events.append(Finished(ticket))
            yield  # The owner switches the servos off, so no later job may begin.
        elif (last := self._unconfirmed) and last.ticket is ticket:
            last.ends_job = True
        else:
            self._hold(self._settling * self._ends_with_release)
            self.timeline.then(partial(self.events.append, Finished(ticket)))

    def _solve(self, ticket: Ticket, goal: Arrangement, rule: Rule) -> Steps[None]:
        self._store.note(goal=goal, rule=rule)
        for attempt in itertools.count():
            disks = self._arrangement
            total = yield from self._planned(partial(count_moves, disks, goal, rule=rule))
            self.events.extend([Replanned(disks, total)] * bool(attempt))
            with suppress(RearrangedError):
                yield from self._perform(ticket, solve(disks, goal, rule=rule), total, rule)
                return (yield from self._confirm_last(ticket))

    def _perform(self, ticket: Ticket, moves: Iterable[Move], total: int, rule: str) -> Steps[None]:
        for number, move in enumerate(moves, start=1):
            before = self._arrangement
            before.after(move, rule=rule)
            yield from self._make(ActiveMove(ticket, move, before, f"{number} of {total}"))
            if ticket.withdrawn:
                return

    def _make(self, active: ActiveMove) -> Steps[None]:
        """Put a move on the timeline, once the table is as that move expects."""
        while not active.ticket.withdrawn:
            if self._feel and self._feel.hot:
                yield from self._cool_down(self._feel, active.ticket)
                continue
            what = self._stance, active.before, active.move
            task = partial(self.motion.move, *what)
            if active.retry:
                task = partial(self.motion.retry, *what, active.retry)
            try:
                plan = yield from self._planned(task)
            except InputError as refusal:
                raise NoPathError(f"{active.move}: {refusal}") from None
            if (yield from self._reach(active, plan)):
                return self._grip(active, plan)
            if not active.ticket.withdrawn:
                yield from self._look_from_home(active.ticket)

    def _reach(self, active: ActiveMove, plan: MovePlan) -> Steps[bool]:
        """Reach while the journal is written and the camera looks. Say if the grip may follow."""
        ticket, move = active.ticket, active.move
        if not (yield from self._set_off(plan.reach.frames, plan.reach.end, ticket)):
            return False
        self._reaching = True
        yield from _until(lambda: self.active is None)
        self.active = active
        yield from self._recorded(ticket, f"about to move disk {move.disk}", in_doubt=move)
        seen = yield from self._glance(ticket, len(plan.reach.frames) * FRAME_S)
        yield from _until(lambda: self.timeline.all_sent or ticket.withdrawn)
        self._reaching = False
        if seen and not ticket.withdrawn:
            return True
        self.active = None
        self._store.record(f"left disk {move.disk} alone", in_doubt=None)
        return False

    def _grip(self, active: ActiveMove, plan: MovePlan) -> None:
        active.phase, active.grips_after = MovePhase.GRIPPING, self.timeline.length
        self.timeline.add(plan.grip.frames)
        self.timeline.then(partial(setattr, active, "phase", MovePhase.CARRYING))
        self.timeline.add(plan.carry.frames)
        self._stance, self._unconfirmed, self._ends_with_release = plan.end, active, True

    def _go_home(self, ticket: Ticket | None = None) -> Steps[None]:
        if not self._at_rest:
            way = yield from self._planned(
                partial(self.motion.park, self._stance, self._arrangement)
            )
            yield from self._set_off(way.frames, way.end, ticket)

    def _note_if_parked(self) -> Steps[None]:
        if self._at_rest and not self._store.belief.parked:
            self._hold(self._settling)
            yield from _until(lambda: self.timeline.all_played)
            self._store.record("parked", parked=True)

    # With servos that report.

    def _come_home(self, feel: Feel) -> Steps[None]:
        """Go slowly to the rest pose. A disk that is in the jaws is first put on its target."""
        slow, belief = Choreographer(self.motion.rig, HOMING_SPEED), self._store.belief
        yield from _until(lambda: self.timeline.all_played)
        try:
            if (move := belief.in_doubt) and feel.holds(move.disk, self._stance.pose):
                way = yield from self._planned(
                    partial(slow.set_down, self._stance, belief.arrangement, move)
                )
                yield from self._set_off(
                    way.frames + way.frames[-1:] * self._settling, way.end, None
                )
                yield from _until(lambda: self.timeline.all_played)
                after = belief.arrangement.after(move)
                self._store.record(f"moved disk {move.disk}", arrangement=after, in_doubt=None)
            way = yield from self._planned(partial(slow.park, self._stance, self._arrangement))
        except InputError as refusal:
            self.events.append(NoWayHome(refusal))
            yield
        else:
            yield from self._set_off(way.frames, way.end, None)
            yield from self._note_if_parked()
        self._working = False

    def _cool_down(self, feel: Feel, ticket: Ticket) -> Steps[None]:
        """Lie at rest, with the table bearing the arm's weight, until the servos have cooled."""
        yield from self._confirm_last(ticket)
        yield from self._go_home()
        yield from self._note_if_parked()
        self._add(easing_off := self.motion.relax())
        yield from _until(lambda: not feel.hot or ticket.withdrawn)
        self._add(easing_off[::-1])

    # With a sensor.

    def _glance(self, ticket: Ticket, reach_s: float) -> Steps[bool]:
        """Look until the arm is about to need more frames. Say if the disks are as believed."""
        if (sensor := self._sensor) is None:
            return True
        timeline, expected, waited_s = self.timeline, self._store.belief.arrangement, 0.0
        while waited_s < GLANCE_S and not ticket.withdrawn:
            seen = sensor.glance(expected.disks, reach_s + GLANCE_S)
            if seen and timeline.length - timeline.executed <= LEAD_FRAMES:
                if seen != expected:
                    break
                sensor.confirmed()
                self._report_last()
                if self._objected():
                    yield  # The owner latches that.
                return True
            waited_s += FRAME_S * timeline.all_played
            yield
        return False

    def _confirm_last(self, ticket: Ticket) -> Steps[None]:
        """See the latest move through, when no reach follows during which to look."""
        while self._sensor and self._unconfirmed:
            self._hold(self._settling * self._ends_with_release)
            yield from _until(lambda: self.active is None)
            if ticket.withdrawn or self._unconfirmed.ticket.withdrawn:
                self._close_last(self._sensor.take_mishap())  # Whoever cancelled is not to wait.
            elif not (yield from self._glance(ticket, FALL_S)) and not ticket.withdrawn:
                yield from self._look_from_home(ticket)

    def _look_from_home(self, ticket: Ticket) -> Steps[None]:
        """Park, and wait for a clear view. Return once the disks are, or will be, as believed.

        Raise RearrangedError if they are in another legal arrangement, and FaultError for help.
        """
        sensor, expected = self._sensor, self._store.belief.arrangement
        assert sensor is not None
        yield from self._go_home()
        yield from self._note_if_parked()
        seen = yield from sensor.watch(expected.disks, lambda: ticket.withdrawn)
        if seen.arrangement == expected or ticket.withdrawn:
            return self._close_last(seen)
        last, self._unconfirmed = self._unconfirmed, None
        if seen.arrangement is None:
            assert seen.reason is not None
            raise FaultError(Fault(_HELP[seen.reason], seen.message + sensor.keep_picture()))
        self._store.correct(seen.arrangement, "its sensor")
        try:
            if last and seen.arrangement == last.before:
                return (yield from self._try_again(replace(last, retry=last.retry + 1), sensor))
            if last and seen.arrangement.peg_of(last.move.disk) == last.move.target:
                self.events.append(Landed(last.move))
            message = f"The disks have been moved: they are at {seen.arrangement}, not {expected}."
            raise RearrangedError(Fault(FaultCode.DISK_MISPLACED, message))
        except RearrangedError as error:
            if last and last.ticket is not ticket:
                self.events.append(Finished(last.ticket, error))
            raise

    def _close_last(self, seen: Observation | None) -> None:
        """Stop checking the latest move. It counts as made, unless it is known not to have been."""
        amiss = seen and (seen.arrangement or (seen.reason and seen.reason.about_a_disk))
        if seen and amiss and seen.arrangement != self._store.belief.arrangement:
            self._unconfirmed = None
            self._store.correct(seen.arrangement, "its sensor")
        self._report_last()

    def _try_again(self, active: ActiveMove, sensor: Sensor) -> Steps[None]:
        self.events.append(Missed(active.move, active.retry))
        if active.retry > RETRIES:
            message = (
                f"Disk {active.move.disk} stayed on {active.move.source} in {active.retry} grips. "
                f"Check the hand and the disk, or run `hanoi-robot calibrate --peg "
                f"{active.move.source}`."
            )
            raise FaultError(Fault(FaultCode.MISSED_GRIP, message + sensor.keep_picture()))
        yield from self._make(active)

    # The timeline and the journal.

    def _set_off(self, frames: Sequence[Frame], end: Stance, ticket: Ticket | None) -> Steps[bool]:
        """Add a stretch at the last moment, so that cancelling its job can still keep it back."""
        yield from _until(lambda: self.timeline.all_sent or bool(ticket and ticket.withdrawn))
        if ticket and self._store.belief.parked:
            yield from self._recorded(ticket, "left the rest pose", parked=False)
        if ticket and ticket.withdrawn:
            return False
        self._add(frames)
        self._stance = end
        return True

    def _add(self, frames: Sequence[Frame]) -> None:
        """Add frames. The disk before has landed once the jaws have had time to open."""
        self.timeline.add(frames[: self._settling])
        if self._ends_with_release:
            self.timeline.then(self._land)
        self.timeline.add(frames[self._settling :])
        self._ends_with_release = False

    def _hold(self, frames: int) -> None:
        self._add([self.timeline.last_added] * frames)

    def _land(self) -> None:
        landed = self.active
        assert landed is not None
        self._store.note(arrangement=self._arrangement, in_doubt=None)
        self.active = None
        if not self._reaching:  # Otherwise one commit tells of this move and of the next.
            self._store.record(f"moved disk {landed.move.disk}")
        if self._sensor:
            return self._sensor.forget(FALL_S / 2)
        self._report_last()
        self._objected()
        return None

    def _objected(self) -> bool:
        if difference := self._observer.objection(self._store.belief):
            self.events.append(Fault(FaultCode.DISK_MISPLACED, difference))
        return bool(difference)

    def _report_last(self) -> None:
        if last := self._unconfirmed:
            log.info("%s (%s)", last.move, last.count)
            self.events.append(Landed(last.move))
            self.events.extend([Finished(last.ticket)] * last.ends_job)
            self._unconfirmed = None

    def _recorded(self, ticket: Ticket, event: str, **changes: object) -> Steps[None]:
        """Wait for a commit. If it fails, latch, and try again once a person has cleared that."""
        while not ticket.withdrawn:
            before = {name: getattr(self._store.belief, name) for name in changes}
            commit = self._store.record(event, **changes)
            yield from _until(commit.done)
            if not (error := commit.exception()):
                return
            self._store.note(**before)
            self.events.append(Fault(FaultCode.JOURNAL_FAILED, str(error)))
            yield

    def _planned(self, task: Callable[[], T]) -> Steps[T]:
        outcome: Future[T] = self._planner.submit(task)
        yield from _until(outcome.done)
        return outcome.result()

    @property
    def _in_hand(self) -> ActiveMove | None:
        return self.active if self.active and self.active.phase is not MovePhase.REACHING else None

    @property
    def _arrangement(self) -> Arrangement:
        """Where the disks are at the end of the timeline."""
        believed = self._store.belief.arrangement
        return believed.after(self._in_hand.move) if self._in_hand else believed

    @property
    def _at_rest(self) -> bool:
        return is_rest(self.timeline.last_added, self.motion.rest.pose)


def _until(condition: Callable[[], bool]) -> Steps[None]:
    while not condition():
        yield
