"""Counts the grips that had to be tried again, for each peg."""

from collections import Counter, defaultdict, deque

RETRIES = 3
"""How often a missed grip is tried again before a person is asked for help."""
RECENT_GRIPS = 12
TOO_MANY = 3
"""This many misses among a peg's recent grips suggest that it needs calibrating."""


class RetryTally:
    """The missed grips at each peg, in all and among its most recent ones."""

    def __init__(self) -> None:
        self.by_peg: Counter[str] = Counter()
        self._recent: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=RECENT_GRIPS))

    def note(self, peg: str, *, missed: bool) -> None:
        """Count one grip at a peg."""
        self._recent[peg].append(missed)
        if missed:
            self.by_peg[peg] += 1

    @property
    def advice(self) -> str | None:
        """Advice to calibrate the first peg at which too many recent grips missed, or None."""
        for peg, recent in self._recent.items():
            if recent.count(True) >= TOO_MANY:
                return (
                    f"{recent.count(True)} of the last {len(recent)} grips at {peg} missed. Run "
                    f"`hanoi-robot calibrate --peg {peg}`."
                )
        return None
