"""Decides when staff get an alert: at first, in ever rarer reminders, and when all is well."""

from dataclasses import dataclass, field
from typing import NamedTuple

FIRST_REMINDER_S = 3600.0
RAREST_REMINDER_S = 86_400.0
ALL_CLEAR_AFTER_S = 3.0
"""The show must run this long before staff hear that all is well: a start may fail at once."""
WARNING_GAP_S = 86_400.0


class StaffNeed(NamedTuple):
    """A problem that only staff can put right."""

    cause: str
    message: str
    is_fault: bool = False
    """Whether it gets an alert of its own even if staff have been called already."""
    alert_after_s: float = 0.0
    """How long it must last before it is worth an alert."""


class Alert(NamedTuple):
    """A message for staff who are elsewhere."""

    title: str
    body: str
    is_good_news: bool = False


@dataclass
class AlertSchedule:
    """Gives each fault one alert. The waits on the way back from it get none of their own."""

    _need: StaffNeed | None = None
    _reported: StaffNeed | None = None
    _cause: str | None = None
    _cause_since_s: float = 0.0
    _reported_s: float = 0.0
    _reminder_gap_s: float = 0.0

    def update(self, need: StaffNeed | None, now_s: float) -> Alert | None:
        """Take what staff are needed for now, or None, and return the alert that is due, if any."""
        previous = self._need
        self._need = need
        cause = need.cause if need else None
        if cause != self._cause:
            self._cause = cause
            self._cause_since_s = now_s
        lasted_s = now_s - self._cause_since_s
        if need is None:
            return self._all_clear() if lasted_s >= ALL_CLEAR_AFTER_S else None
        if lasted_s < need.alert_after_s:
            return None
        is_new_fault = need.is_fault and need != previous
        if self._reported is None or previous is None or is_new_fault:
            self._reported = need
            self._reminder_gap_s = FIRST_REMINDER_S
            title = f"Staff are needed ({need.cause})"
        elif now_s - self._reported_s >= self._reminder_gap_s:
            self._reminder_gap_s = min(2 * self._reminder_gap_s, RAREST_REMINDER_S)
            title = f"Staff are still needed ({need.cause})"
        else:
            return None
        self._reported_s = now_s
        return Alert(title, need.message)

    def _all_clear(self) -> Alert | None:
        """Return, only once, the alert that the reported problem is over. None if none was."""
        if self._reported is None:
            return None
        title = f"Staff are no longer needed ({self._reported.cause})"
        self._reported = None
        return Alert(title, "All is well.", is_good_news=True)


@dataclass
class WarningSchedule:
    """Gives each kind of warning one alert a day, however it comes, goes or changes its figures."""

    _due_s: dict[str, float] = field(default_factory=dict)

    def update(self, kind: str, message: str, now_s: float) -> Alert | None:
        """Take a warning that holds now, and return its alert if one is due."""
        if now_s < self._due_s.get(kind, now_s):
            return None
        self._due_s[kind] = now_s + WARNING_GAP_S
        return Alert(f"The arm needs attention soon ({kind})", message)
