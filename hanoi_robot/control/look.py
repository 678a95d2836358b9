"""Serves the `Look` request: the observer reads the table, and the journal takes its word."""

from collections.abc import Callable

from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.observers import Observer
from hanoi_robot.control.request_queue import Outcome
from hanoi_robot.control.requests import CannotSeeError, Look, WithdrawnError
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.clock import Clock


def look_for_disks(
    request: Look,
    observer: Observer,
    store: BeliefStore,
    clock: Clock,
    reply: Callable[[Outcome], None],
) -> Steps[None]:
    """Watch the table until the disks are seen or patience runs out, and journal what is seen.

    Once the generator has been started, `reply` is called exactly once, even if it is closed early.
    """
    outcome: Outcome = WithdrawnError("The camera's look was cancelled by a later request.")
    disks = request.disks or store.belief.arrangement.disks
    deadline_s = clock.now() + request.patience_s
    try:
        yield
        seen = yield from observer.watch(disks, lambda: clock.now() > deadline_s)
        if seen.arrangement:
            outcome = store.correct(seen.arrangement, "the camera")
        else:
            outcome = CannotSeeError(seen)
    finally:
        reply(outcome)
