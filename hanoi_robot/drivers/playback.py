"""A queue of pulse frames, played at a rate that can ease to zero without leaving the path.

The firmware runs the same whole-number arithmetic, and the two share test vectors.
"""

from collections import deque
from itertools import accumulate
from typing import NamedTuple

from hanoi_robot.drivers.driver import Frame

ONE_FRAME = 1024
"""The rate that plays one frame a tick."""
EASE_TICKS = 22
"""Ticks from full rate to none. With joint speed at most a fifth of a second of acceleration
(`BRAKING_HEADROOM_S`), this keeps braking within 1.5 times the acceleration limit."""
RATES = tuple(
    ONE_FRAME * level * level * (3 * EASE_TICKS - 2 * level) // EASE_TICKS**3
    for level in range(EASE_TICKS + 1)
)
"""The playback rate at each easing level: a smoothstep from 0 to `ONE_FRAME`."""
RUNWAYS = tuple(accumulate(RATES))
"""For each level, the path that one tick at it and the braking afterwards use up."""
SETTING_OFF = 24 * ONE_FRAME
"""The path that must be queued before leaving a rest: twice the braking distance, or the first
frame to come late would already slow the arm."""


class Point(NamedTuple):
    """A frame converted to servo commands."""

    pulses_us: tuple[int, ...]
    at_rest: bool
    frame: Frame | None = None
    """What it was converted from."""


class Playback:
    """Steps through queued points, braking for a pause or when the queue is about to run dry."""

    def __init__(self, first: Point) -> None:
        self.queue: deque[Point] = deque()
        self.paused = False
        self.executed = 0
        self.last_played = first
        self._phase = 0  # How far from the point last passed to the next one.
        self._level = 0  # Index into RATES.

    @property
    def moving(self) -> bool:
        """Whether the arm is moving along its path, which includes braking."""
        return self._level > 0

    @property
    def position(self) -> float:
        """How far along the path the arm is, in frames."""
        return self.executed + self._phase / ONE_FRAME

    @property
    def waiting_at_rest(self) -> bool:
        """Whether everything sent has been played, and ended at rest."""
        return not self.queue and self.last_played.at_rest

    @property
    def about_to_set_off(self) -> bool:
        """Whether the arm stands at a rest, and the next tick will leave it."""
        return self._stands_at_rest and bool(self.queue) and self._may_use(SETTING_OFF)

    @property
    def pulses_us(self) -> tuple[int, ...]:
        """The commands for this tick, interpolated between the last point and the next."""
        if not self._phase:
            return self.last_played.pulses_us
        return tuple(
            here + ((there - here) * self._phase + ONE_FRAME // 2) // ONE_FRAME
            for here, there in zip(self.last_played.pulses_us, self.queue[0].pulses_us, strict=True)
        )

    def freeze(self) -> None:
        """Halt without braking. A later resume eases in from this very spot."""
        self.paused = True
        self._level = 0

    def tick(self) -> None:
        """Advance along the queue by 20 ms, at the rate that easing allows."""
        self._level = self._next_level()
        self._phase += RATES[self._level]
        if self._phase >= ONE_FRAME:
            self.last_played = self.queue.popleft()
            self.executed += 1
            self._phase -= ONE_FRAME
            if self.last_played.at_rest or not self.queue:
                self._phase = 0

    @property
    def _stands_at_rest(self) -> bool:
        """Whether the arm is exactly at a point where its joints stand still."""
        return self.last_played.at_rest and not self._phase

    def _next_level(self) -> int:
        """Return the highest easing level, within one step, from which it could still brake."""
        if not self.queue:
            return 0
        if self._stands_at_rest:  # Standing still needs no easing.
            return EASE_TICKS if self._may_use(SETTING_OFF) else 0
        for level in (min(self._level + 1, EASE_TICKS), self._level):
            if self._may_use(RUNWAYS[level]):
                return level
        return max(self._level - 1, 0)

    def _may_use(self, path: int) -> bool:
        """Return whether playback may advance by `path`, where `ONE_FRAME` is a whole frame.

        It must be unpaused, and have that much motion queued or a queue that ends at rest.
        """
        ahead = len(self.queue) * ONE_FRAME - self._phase
        return not self.paused and (self.queue[-1].at_rest or ahead >= path)
