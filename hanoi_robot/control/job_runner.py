"""Works through the jobs that the controller has accepted, in order."""

import logging
from collections import deque
from contextlib import suppress
from functools import partial

from hanoi_robot.control.events import Finished, NeedsHelp
from hanoi_robot.control.move_executor import MoveExecutor
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.requests import Park, Perform, Play, RearrangedError, Routine, Solve
from hanoi_robot.control.worker import Steps
from hanoi_robot.errors import FaultError, InputError
from hanoi_robot.motion import Stance
from hanoi_robot.planner import default_goal

log = logging.getLogger(__name__)


class JobRunner:
    """Runs the jobs of one energising. It reports through the sequencer's `events`."""

    def __init__(self, moves: MoveExecutor, homing: Steps[None]) -> None:
        """`homing` brings the arm to its rest pose, and runs before the first job."""
        self.sequencer = moves.sequencer
        self.queue: deque[Ticket] = deque()
        self._moves = moves
        self._working = True
        self._steps = self._run(homing)

    @property
    def busy(self) -> bool:
        """Whether any job, move or frame is still waiting or under way."""
        in_hand = self.sequencer.active or self._moves.observer.unseen_move
        return bool(
            self.queue or self._working or in_hand or not self.sequencer.timeline.all_played
        )

    def step(self) -> None:
        """Do this tick's work, up to the next thing that has to be waited for."""
        next(self._steps)

    def _run(self, homing: Steps[None]) -> Steps[None]:
        """Home the arm, then serve jobs for ever. With none waiting, see the last move through."""
        yield from homing
        self._working = False
        while True:
            unseen = self._moves.observer.unseen_move
            if self.queue:
                ticket = self.queue.popleft()
                yield from self._serve(ticket, self._do(ticket))
            elif unseen and not self.sequencer.active:
                yield from self._serve(unseen.ticket, self._moves.confirm_last(unseen.ticket))
            else:
                self.sequencer.finish_release_if_idle()
                yield

    def _serve(self, ticket: Ticket, work: Steps[None]) -> Steps[None]:
        """Run a job's work, and turn the errors that it raises into events for the controller."""
        self._working = True
        try:
            yield from work
        except (InputError, RearrangedError) as refusal:
            log.warning("refused: %s", refusal)
            self.sequencer.events.append(Finished(ticket, refusal))
            yield  # The controller may withdraw the jobs that were to follow.
        except FaultError as error:
            self.sequencer.events.append(NeedsHelp(error.fault))
            yield  # The controller switches the servos off.
        self._working = False

    def _do(self, ticket: Ticket) -> Steps[None]:
        """Queue all the motion of one job, unless it has been withdrawn."""
        sequencer = self.sequencer
        match ticket.job:
            case _ if ticket.withdrawn:
                return
            case Solve(goal, rule):
                goal = goal or default_goal(sequencer.arrangement)
                sequencer.store.note(goal=goal, rule=rule)
                yield from self._moves.solve(ticket, goal, rule)
            case Perform(moves, rule, goal):
                sequencer.store.note(goal=goal, rule=rule)
                yield from self._moves.perform(ticket, moves, len(moves), rule)
            case Play(frames):
                yield from sequencer.travel(frames, Stance(frames[-1].pose), ticket)
            case Routine(run):
                yield from self._park(ticket)
                yield from run(sequencer, ticket)
            case Park():
                yield from self._park(ticket)
        yield from sequencer.note_if_parked()
        yield from self._report_when_done(ticket)

    def _park(self, ticket: Ticket) -> Steps[None]:
        """See the last move through, and go to the rest pose."""
        with suppress(RearrangedError):  # The job before has been given this error.
            yield from self._moves.confirm_last(ticket)
        yield from self.sequencer.park(ticket)

    def _report_when_done(self, ticket: Ticket) -> Steps[None]:
        """Arrange for `Finished` to be reported once a job's queued motion is really done."""
        sequencer = self.sequencer
        last = self._moves.observer.unseen_move or sequencer.in_hand
        if ticket.job == Park(release=True):
            yield from sequencer.wait_until_played()
            sequencer.events.append(Finished(ticket))
            yield  # The controller switches the servos off, so no later job may begin.
        elif last and last.ticket is ticket:
            last.ends_job = True
        else:
            sequencer.finish_release()
            sequencer.timeline.then(partial(sequencer.events.append, Finished(ticket)))
