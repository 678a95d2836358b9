"""Makes moves, has the observer confirm each, and mends what went wrong.

A move is checked during the next one's reach, so that looking costs no time. If the table is not
as believed, the arm parks for a clear view. It then retries a missed grip, re-plans for disks that
were moved by hand, or asks for help.
"""

import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Protocol

from hanoi_robot.control.events import ActiveMove, Finished, Landed, Missed, Rearranged, Replanned
from hanoi_robot.control.observers.observer import Observer, has_disk_amiss
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.requests import NoPathError, RearrangedError
from hanoi_robot.control.retries import RETRIES
from hanoi_robot.control.sequencer import FALL_S, Sequencer
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode, FaultError, InputError
from hanoi_robot.motion import MovePlan
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, solve
from hanoi_robot.vision.observation import Doubt, Observation

GLANCE_S = 0.5
"""How long the arm waits at a peg for the observer, before it parks to clear the view."""
SENSOR = "its sensor"
"""Who the journal says made a correction."""
_FAULT_CODES = {
    Doubt.DISK_MISSING: FaultCode.DISK_DROPPED,
    Doubt.OFF_PEG: FaultCode.DISK_DROPPED,
    Doubt.ILLEGAL_STACK: FaultCode.LARGER_ON_SMALLER,
    Doubt.EXTRA_DISK: FaultCode.DISK_MISPLACED,
    Doubt.WRONG_SIZE: FaultCode.DISK_MISPLACED,
}
log = logging.getLogger(__name__)


class Interlude(Protocol):
    """Something that the arm must do before its next grip, such as cooling down."""

    @property
    def due(self) -> bool:
        """Whether it must run now. This is asked before every grip, retries included."""

    def run(self, sequencer: Sequencer, ticket: Ticket) -> Steps[None]:
        """Do it, starting parked. End early if the ticket's job is withdrawn."""


@dataclass
class MoveExecutor:
    """Makes the moves of one energising.

    Its methods raise NoPathError for a move that the arm cannot make, and FaultError once the arm
    is parked and needs a person's help.
    """

    sequencer: Sequencer
    observer: Observer
    interludes: Sequence[Interlude]

    def solve(self, ticket: Ticket, goal: Arrangement, rule: Rule) -> Steps[None]:
        """Take the shortest way to a goal, planning anew whenever somebody moves the disks."""
        for attempt in count():
            start = self.sequencer.arrangement
            total = yield from self.sequencer.plan(count_moves, start, goal, rule=rule)
            if attempt > 0:
                self.sequencer.events.append(Replanned(start, total))
            with suppress(RearrangedError):
                yield from self.perform(ticket, solve(start, goal, rule=rule), total, rule)
                yield from self.confirm_last(ticket)
                return

    def perform(self, ticket: Ticket, moves: Iterable[Move], total: int, rule: Rule) -> Steps[None]:
        """Make a fixed list of moves. Raise RearrangedError if somebody moves the disks."""
        for number, move in enumerate(moves, start=1):
            before = self.sequencer.arrangement
            before.after(move, rule=rule)  # This raises for an illegal move.
            yield from self._make(ActiveMove(ticket, move, before, f"{number} of {total}"))
            if ticket.withdrawn:
                return

    def confirm_last(self, ticket: Ticket) -> Steps[None]:
        """Wait until the observer has seen the latest move. Use it when no other move follows."""
        while last := self.observer.unseen_move:
            self.sequencer.finish_release()
            yield from self.sequencer.wait_for_landing()
            if ticket.withdrawn or last.ticket.withdrawn:  # A cancel must not wait for a view.
                self._stop_checking(self.observer.take_mishap())
            elif not (yield from self._glance(ticket, FALL_S)) and not ticket.withdrawn:
                yield from self._look_from_rest(ticket)

    def _make(self, active: ActiveMove) -> Steps[None]:
        """Queue one move, once no interlude is due and the disks are seen to be as it expects."""
        ticket = active.ticket
        while not ticket.withdrawn:
            interlude = next((each for each in self.interludes if each.due), None)
            if interlude:
                yield from self.confirm_last(ticket)
                yield from self.sequencer.park()
                yield from interlude.run(self.sequencer, ticket)
                continue
            plan = yield from self._plan(active)
            glance = self._glance(ticket, len(plan.reach.frames) * FRAME_S)
            if (yield from self.sequencer.reach(active, plan, glance)):
                self.sequencer.grip(active, plan, self._on_landing)
                self.observer.expect(active)
                return
            if not ticket.withdrawn:
                yield from self._look_from_rest(ticket)

    def _plan(self, active: ActiveMove) -> Steps[MovePlan]:
        """Plan a move's frames, with a varied grip if it is a retry. Raise NoPathError if none."""
        motion = self.sequencer.motion
        arguments = self.sequencer.stance, active.before, active.move
        try:
            if active.retry:
                return (yield from self.sequencer.plan(motion.retry, *arguments, active.retry))
            return (yield from self.sequencer.plan(motion.move, *arguments))
        except InputError as refusal:
            raise NoPathError(f"{active.move}: {refusal}") from None

    def _glance(self, ticket: Ticket, reach_s: float) -> Steps[bool]:
        """Look until the arm is about to need more frames. Return whether all is as believed.

        What was seen during a reach of `reach_s` seconds still counts. If it agrees, the move
        before is reported as made.
        """
        timeline = self.sequencer.timeline
        believed = self.sequencer.store.belief.arrangement
        waited_s = 0.0
        while waited_s < GLANCE_S and not ticket.withdrawn:
            seen = self.observer.glance(believed, reach_s + GLANCE_S)
            if seen and timeline.length - timeline.executed <= self.observer.lead_frames:
                if seen != believed:
                    break
                self._report_unseen_move()
                if difference := self.observer.after_glance(self.sequencer.store.belief):
                    self.sequencer.events.append(Fault(FaultCode.DISK_MISPLACED, difference))
                    yield  # The controller latches that before any grip is queued.
                return True
            if timeline.all_played:
                waited_s += FRAME_S
            yield
        return False

    def _look_from_rest(self, ticket: Ticket) -> Steps[None]:
        """Park, wait for a clear view, and retry the latest move if its grip missed.

        Return once the disks are, or will be, as believed. Raise RearrangedError if they are in
        another legal arrangement, and FaultError if a person must put a disk right.
        """
        believed = self.sequencer.store.belief.arrangement
        yield from self.sequencer.park()
        last = self.observer.unseen_move

        def nobody_waits() -> bool:
            """Return whether this job is withdrawn, and so is any whose move is still unseen."""
            return ticket.withdrawn and (last is None or last.ticket.withdrawn)

        seen = yield from self.observer.watch(believed.disks, nobody_waits)
        if seen.arrangement == believed or nobody_waits():
            self._stop_checking(seen)
            return
        self.observer.unseen_move = None
        if seen.arrangement is None:
            assert seen.reason is not None
            raise self._call_for_help(_FAULT_CODES[seen.reason], seen.message)
        self.sequencer.store.correct(seen.arrangement, SENSOR)
        try:
            yield from self._mend(last, seen.arrangement, believed)
        except RearrangedError as error:
            if last and last.ticket is not ticket:  # That job was waiting for this look.
                self.sequencer.events.append(Finished(last.ticket, error))
            raise

    def _mend(
        self, last: ActiveMove | None, seen: Arrangement, believed: Arrangement
    ) -> Steps[None]:
        """Retry the last move if the disks are as before it. Otherwise raise RearrangedError."""
        if last and seen == last.before:
            yield from self._retry(replace(last, retry=last.retry + 1))
            return
        if last and seen.peg_of(last.move.disk) == last.move.target:
            self.sequencer.events.append(Landed(last.move))
        news = Rearranged(seen, believed)
        self.sequencer.events.append(news)
        raise RearrangedError(Fault(FaultCode.DISK_MISPLACED, str(news)))

    def _retry(self, active: ActiveMove) -> Steps[None]:
        """Report a missed grip and make the move again, or raise FaultError after too many."""
        self.sequencer.events.append(Missed(active.move, active.retry))
        if active.retry > RETRIES:
            raise self._call_for_help(
                FaultCode.MISSED_GRIP,
                f"Disk {active.move.disk} stayed on {active.move.source} in {active.retry} grips. "
                f"Check the hand and the disk, or run `hanoi-robot calibrate --peg "
                f"{active.move.source}`.",
            )
        yield  # An interlude may become due once the controller has reported the miss.
        yield from self._make(active)

    def _call_for_help(self, code: FaultCode, message: str) -> FaultError:
        """Keep any picture of a mishap, and return the error that reports it to a person."""
        return FaultError(Fault(code, message + self.observer.keep_picture()))

    def _stop_checking(self, seen: Observation | None) -> None:
        """Report the latest move as made, unless `seen` contradicts it. Then correct the belief."""
        store = self.sequencer.store
        conclusive = seen is not None and (seen.arrangement or has_disk_amiss(seen))
        if seen and conclusive and seen.arrangement != store.belief.arrangement:
            self.observer.unseen_move = None
            store.correct(seen.arrangement, SENSOR)
        self._report_unseen_move()

    def _on_landing(self, landed: ActiveMove) -> None:
        """Report a move whose disk is down, unless the observer has yet to see it, or denies it."""
        belief = self.sequencer.store.belief
        difference = self.observer.after_landing(belief)
        but_for_this_disk = replace(belief, in_doubt=landed.move)
        never_arrived = difference and not self.observer.after_landing(but_for_this_disk)
        if self.observer.unseen_move is None and not never_arrived:
            self._report(landed)
        if difference:
            self.sequencer.events.append(Fault(FaultCode.DISK_MISPLACED, difference))

    def _report_unseen_move(self) -> None:
        """Report the move that was waiting for the observer, if there is one, as made."""
        if self.observer.unseen_move:
            self._report(self.observer.unseen_move)
            self.observer.unseen_move = None

    def _report(self, made: ActiveMove) -> None:
        """Tell the controller that a move has been made, and if it ends its job, that too."""
        log.info("%s (%s)", made.move, made.count)
        self.sequencer.events.append(Landed(made.move))
        if made.ends_job:
            self.sequencer.events.append(Finished(made.ticket))
