"""Holds the belief, and has each change written without ever making the arm's thread wait."""

import logging
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import Journal, JournalError
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.planner import Arrangement

log = logging.getLogger(__name__)


class BeliefStore:
    """The current belief. Each write stores all of it, so one success mends earlier failures."""

    def __init__(self, belief: Belief, journal: Journal | None, clock: Clock) -> None:
        self.belief = belief
        self.failure: JournalError | None = None
        """Why the latest write failed, if it did."""
        self._journal = journal
        self._worker = Worker("journal", clock)

    def note(self, **changes: Any) -> None:
        """Change fields of the belief in memory only. The next `record` stores them."""
        self.belief = replace(self.belief, **changes)

    def record(self, event: str, **changes: Any) -> Future[None]:
        """Change the belief and start journalling it under `event`. Return the commit's future."""
        self.note(**changes)
        return self._worker.submit(partial(self._write, self.belief, event))

    def correct(self, arrangement: Arrangement | None, source: str) -> Future[None]:
        """Journal where `source` says that the disks are, or with None that nobody knows."""
        if arrangement is None:
            return self.record(f"unknown to {source}", known=False)
        log.info("%s says that the disks are at %s", source, arrangement)
        event = f"corrected by {source}"
        return self.record(event, arrangement=arrangement, in_doubt=None, known=True)

    def close(self) -> None:
        """Wait for the writes that are still under way."""
        self._worker.close()

    def _write(self, belief: Belief, event: str) -> None:
        """Write one entry, if there is a journal, and keep in `failure` whether that failed."""
        try:
            if self._journal:
                self._journal.write(belief, event)
        except JournalError as error:
            log.error("%s", error)
            self.failure = error
            raise
        self.failure = None
