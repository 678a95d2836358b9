"""The injected clock: real time for a real run, and a manual clock for tests and `--fast`."""

import time
from typing import Protocol


class Clock(Protocol):
    """A source of time."""

    @property
    def real_time(self) -> bool:
        """Whether time passes by itself. If not, nothing runs on a thread of its own."""

    def now(self) -> float:
        """Return seconds since an arbitrary start. It never runs backwards."""

    def sleep(self, seconds: float) -> None:
        """Wait for this many seconds. A negative time counts as none."""


class WallClock:
    """A clock that follows real time."""

    real_time = True

    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))


class ManualClock:
    """Simulated time, which advances only in `sleep`. That returns without waiting."""

    real_time = False

    def __init__(self) -> None:
        self._now_us = 0  # Whole microseconds, so that a day of 20 ms steps does not drift.

    def now(self) -> float:
        return self._now_us / 1e6

    def sleep(self, seconds: float) -> None:
        self._now_us += max(round(seconds * 1e6), 0)
