"""Puts frames on the timeline, and keeps the journal one step ahead of the arm."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.events import ActiveMove, Event, Gripping
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.timeline import Timeline, is_rest
from hanoi_robot.control.worker import P, Steps, T, Worker, wait_until
from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.motion import Choreographer, MovePlan, Stance
from hanoi_robot.planner import Arrangement, Move

LAGS_TO_ARRIVE = 3
"""After this many of its time constants, a servo has made 95 % of its last step."""
FALL_S = 0.3
"""Time for a disk that was let go to slide down its peg."""


@dataclass
class Sequencer:
    """The only writer of frames, from one energising until the arm is let go.

    No frame that leaves the rest pose for a job, or that touches a disk, is queued before the
    journal has committed an entry that says so.
    """

    motion: Choreographer
    store: BeliefStore
    planner: Worker
    timeline: Timeline
    events: deque[Event] = field(default_factory=deque)
    """What has happened since the controller last looked."""
    active: ActiveMove | None = None
    """The move that the journal has in doubt, from its reach until its disk has landed."""
    _landing: Callable[[], None] | None = None
    """What to do once the disk is down. It is set while the timeline ends with the jaws opening."""
    _reaching: bool = False
    """Whether the next move's reach is on the timeline, and its grip is not yet decided."""

    def __post_init__(self) -> None:
        """Work out how long the servos take to settle, and hold the first frame until they have."""
        self.stance = Stance(self.timeline.last_added.pose)  # As at the end of the timeline.
        servos = self.motion.rig.servos.values()
        settling_s = max(LAGS_TO_ARRIVE * servo.lag_s + servo.delay_s for servo in servos)
        self.settling_frames = math.ceil(settling_s / FRAME_S)
        self._hold(self.settling_frames + round(FALL_S / FRAME_S))

    @property
    def in_hand(self) -> ActiveMove | None:
        """The move whose grip is on the timeline and whose disk has not landed, if any."""
        return self.active if self.active and self.active.grips_after > 0 else None

    @property
    def carried(self) -> Move | None:
        """The move whose disk should be in the closed jaws now, if any."""
        in_hand = self.in_hand
        return in_hand.move if in_hand and self.timeline.executed >= in_hand.carries_after else None

    @property
    def arrangement(self) -> Arrangement:
        """Where the disks will be once every frame on the timeline has been played."""
        believed = self.store.belief.arrangement
        return believed.after(self.in_hand.move) if self.in_hand else believed

    def touched_disk(self, *, trust_count: bool) -> bool:
        """Return whether the jaws may have begun to close on the active move's disk.

        Without `trust_count`, assume that every frame that was sent has run: a board goes on
        playing its queue after the link to it is lost.
        """
        played = self.timeline.executed + 1 if trust_count else self.timeline.sent
        return self.in_hand is not None and played > self.in_hand.grips_after

    def plan(self, task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        """Call a function on the planner's thread, and wait for it. Return its result, or raise."""
        outcome = self.planner.submit(partial(task, *args, **kwargs))
        yield from wait_until(outcome.done)
        return outcome.result()

    def travel(
        self, frames: Sequence[Frame], end: Stance, ticket: Ticket | None = None
    ) -> Steps[bool]:
        """Queue frames that end at `end`. Return False instead if their job is withdrawn first.

        They are queued only when all earlier frames have been sent, so that a cancel can still
        keep them back. For a job, the journal is first told that the arm leaves its rest pose.
        """
        yield from wait_until(lambda: self.timeline.all_sent or bool(ticket and ticket.withdrawn))
        if ticket and self.store.belief.parked:
            yield from self._commit(ticket, "left the rest pose", parked=False)
        if ticket and ticket.withdrawn:
            return False
        self.add(frames)
        self.stance = end
        return True

    def reach(self, active: ActiveMove, plan: MovePlan, check: Steps[bool]) -> Steps[bool]:
        """Reach for a disk, and meanwhile journal the move and run `check` on the table.

        Return whether the grip may follow. If not, the move is taken out of the journal again.
        """
        ticket = active.ticket
        if not (yield from self.travel(plan.reach.frames, plan.reach.end, ticket)):
            return False
        self._reaching = True
        yield from self.wait_for_landing()
        self.active = active
        event = f"about to move disk {active.move.disk}"
        yield from self._commit(ticket, event, in_doubt=active.move)
        as_believed = yield from check
        yield from wait_until(lambda: self.timeline.all_sent or ticket.withdrawn)
        self._reaching = False
        if as_believed and not ticket.withdrawn:
            return True
        self.active = None
        self.store.record(f"left disk {active.move.disk} alone", in_doubt=None)
        return False

    def grip(
        self, active: ActiveMove, plan: MovePlan, on_landing: Callable[[ActiveMove], None]
    ) -> None:
        """Queue the grip, carry and release of a move. `on_landing` is called when it is down."""
        active.grips_after = self.timeline.length
        self.timeline.then(partial(self.events.append, Gripping(active.move)))
        self.timeline.add(plan.grip.frames)
        active.carries_after = self.timeline.length
        self.timeline.add(plan.carry.frames)
        self.stance = plan.end
        self._landing = partial(self._land, active, on_landing)

    def park(self, ticket: Ticket | None = None) -> Steps[None]:
        """Go to the rest pose, unless the arm is there, and journal that it has arrived."""
        if not self.ends_at_rest:
            way = yield from self.plan(self.motion.park, self.stance, self.arrangement)
            yield from self.travel(way.frames, way.end, ticket)
        yield from self.note_if_parked()

    def note_if_parked(self) -> Steps[None]:
        """If the timeline ends at rest, wait for the arm to settle there, and journal that."""
        if self.ends_at_rest and not self.store.belief.parked:
            self._hold(self.settling_frames)
            yield from self.wait_until_played()
            self.store.record("parked", parked=True)

    def finish_release(self) -> None:
        """If the timeline ends with the jaws opening, hold still until the disk counts as down."""
        if self._landing:
            self._hold(self.settling_frames)

    def finish_release_if_idle(self) -> None:
        """If the frames ran out just as the jaws opened, hold still while the disk slides down."""
        if self._landing and self.timeline.executed == self.timeline.length:
            self._hold(self.settling_frames + round(FALL_S / FRAME_S))

    def wait_for_landing(self) -> Steps[None]:
        """Wait until no move is active, which is when the last disk has been put down."""
        return wait_until(lambda: self.active is None)

    def wait_until_played(self) -> Steps[None]:
        """Wait until the arm has executed every frame on the timeline."""
        return wait_until(lambda: self.timeline.all_played)

    def add(self, frames: Sequence[Frame]) -> None:
        """Queue frames now. A disk that was just let go counts as down once the jaws are open."""
        self.timeline.add(frames[: self.settling_frames])
        if self._landing:
            self.timeline.then(self._landing)
        self.timeline.add(frames[self.settling_frames :])
        self._landing = None

    @property
    def ends_at_rest(self) -> bool:
        """Whether the last frame on the timeline is the rest pose."""
        return is_rest(self.timeline.last_added, self.motion.rest.pose)

    def _hold(self, count: int) -> None:
        """Keep the arm still for this many frames, by repeating the last one."""
        self.add([self.timeline.last_added] * count)

    def _land(self, landed: ActiveMove, on_landing: Callable[[ActiveMove], None]) -> None:
        """Believe that the active move has been made, and pass it to `on_landing`."""
        self.store.note(arrangement=self.arrangement, in_doubt=None)
        self.active = None
        if not self._reaching:  # Otherwise one commit tells of this move and of the next.
            self.store.record(f"moved disk {landed.move.disk}")
        on_landing(landed)

    def _commit(self, ticket: Ticket, event: str, **changes: object) -> Steps[None]:
        """Change the belief, and wait until the journal has it or the job is withdrawn.

        If the write fails, undo the change and report a fault. Try again once that is cleared.
        """
        while not ticket.withdrawn:
            before = {name: getattr(self.store.belief, name) for name in changes}
            commit = self.store.record(event, **changes)
            yield from wait_until(commit.done)
            if commit.exception() is None:
                return
            self.store.note(**before)
            self.events.append(Fault(FaultCode.JOURNAL_FAILED, str(commit.exception())))
            yield
