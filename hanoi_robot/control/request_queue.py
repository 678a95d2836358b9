"""Where requests come in from any thread, and where each gets exactly one answer."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue

from hanoi_robot.control.requests import Answer, Job, Request
from hanoi_robot.control.scene import Scene

Outcome = Future[None] | Exception | None
"""A commit that the answer waits for, an error, or success."""


@dataclass(eq=False)
class Ticket:
    """A job that has been accepted."""

    job: Job
    answer: Answer
    withdrawn: bool = False


class RequestQueue:
    """Takes requests from any thread, and answers each once, with the scene that ends a tick."""

    def __init__(self) -> None:
        self.open: list[Ticket] = []
        """The jobs that have been accepted and not yet answered."""
        self._inbox: SimpleQueue[tuple[Request, Answer]] = SimpleQueue()
        self._outbox: list[tuple[Answer, Outcome]] = []

    def post(self, request: Request) -> Answer:
        """Queue a request, from any thread, and return the future that will hold its answer."""
        answer = Answer()
        answer.set_running_or_notify_cancel()  # Only the controller may end it.
        self._inbox.put((request, answer))
        return answer

    def arrivals(self) -> Iterator[tuple[Request, Answer]]:
        """Yield each request that has been posted since the last call, with its answer."""
        while not self._inbox.empty():
            yield self._inbox.get()

    def reply(self, answer: Answer, outcome: Outcome) -> None:
        """Have an answer sent at the end of this tick, or once its commit is done."""
        self._outbox.append((answer, outcome))

    def finish(self, ticket: Ticket, error: Exception | None = None) -> None:
        """Answer a job, with success or an error, unless it has been answered already."""
        if ticket in self.open:
            self.open.remove(ticket)
            self.reply(ticket.answer, error)

    def withdraw(self, error: Exception, keep: Ticket | None = None) -> None:
        """Mark every open job but `keep` as withdrawn, and answer each with the error."""
        for ticket in [ticket for ticket in self.open if ticket is not keep]:
            self.withdraw_one(ticket, error)

    def withdraw_one(self, ticket: Ticket, error: Exception) -> None:
        """Mark a job as withdrawn, and answer it with the error."""
        ticket.withdrawn = True
        self.finish(ticket, error)

    def owes(self, answer: Answer) -> bool:
        """Return whether this answer belongs to a job that is still open."""
        return any(ticket.answer is answer for ticket in self.open)

    def send_answers(self, scene: Scene) -> None:
        """Give each answer its error, or else this scene. Keep those that wait for a commit."""
        waiting = self._outbox
        self._outbox = []
        for answer, outcome in waiting:
            if isinstance(outcome, Future) and not outcome.done():
                self.reply(answer, outcome)
                continue
            error = outcome.exception() if isinstance(outcome, Future) else outcome
            if error:
                answer.set_exception(error)
            else:
                answer.set_result(scene)
