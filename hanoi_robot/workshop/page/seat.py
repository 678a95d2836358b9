"""Which browser tab has the arm. Only one has at a time, and only while it keeps in touch."""

from hanoi_robot.drivers.clock import Clock

SILENCE_S = 2.5
"""A tab asks for news at least twice a second. One that is silent this long has gone."""


class Seat:
    """The tab that may answer. Any other may only watch, stop the arm, or take the seat."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._tab: str | None = None
        self._heard_s = 0.0

    @property
    def is_attended(self) -> bool:
        """Whether some tab has the seat and is in touch, so that its Stop button would work."""
        return self._tab is not None and self._clock.now() - self._heard_s < SILENCE_S

    def is_free_for(self, tab: str) -> bool:
        """Return whether a tab has the seat, or may have it without taking it from another."""
        return tab == self._tab or not self.is_attended

    def hear_from(self, tab: str) -> None:
        """Note that a tab is in touch."""
        if tab == self._tab:
            self._heard_s = self._clock.now()

    def give_to(self, tab: str) -> None:
        """Seat a tab, in place of any other."""
        self._tab = tab
        self.hear_from(tab)

    def leave(self, tab: str) -> None:
        """Free the seat if this tab, which is being closed or reloaded, has it."""
        if tab == self._tab:
            self._tab = None
