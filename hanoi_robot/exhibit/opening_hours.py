"""Opening hours, by the calendar or by the time since the computer started."""

import time
from datetime import date, datetime, timedelta
from datetime import time as time_of_day

from hanoi_robot.exhibit.settings import Settings

WIND_DOWN = timedelta(minutes=2)
"""The show ends this long before closing: time for a forgotten pause, a move and the park."""
DAY = timedelta(days=1)
DAY_BEGINS = "05:00"
"""When a new day begins for a show that never closes."""


class Calendar:
    """The computer's time of day. Unlike a `Clock` it may jump, so it never times the arm."""

    def now(self) -> datetime:
        """Return the local date and time."""
        return datetime.now()

    def uptime(self) -> timedelta:
        """Return the time since the computer started, which a restart of this program keeps."""
        return timedelta(seconds=time.monotonic())


def is_open(settings: Settings, calendar: Calendar) -> bool:
    """Return whether it is within opening hours. They end `WIND_DOWN` before closing time."""
    if settings.hours == "always":
        return True
    if settings.hours == "after_boot":
        return calendar.uptime() < timedelta(hours=settings.hours_after_boot) - WIND_DOWN
    now = calendar.now()
    return any(start <= now < end for start, end in _open_periods(settings, now, range(-1, 1)))


def next_opening(settings: Settings, calendar: Calendar) -> datetime | None:
    """Return when the show next opens, or None if it does not open by the clock within a week."""
    now = calendar.now()
    periods = _open_periods(settings, now, range(8)) if settings.hours == "clock" else []
    return next((start for start, _ in periods if start > now), None)


def show_day(settings: Settings, when: datetime) -> date:
    """Return the date of the show that `when` belongs to.

    An evening show that runs past midnight keeps its date until it closes.
    """
    begins = DAY_BEGINS
    if settings.hours == "clock":
        begins = settings.closes if settings.closes < settings.opens else "00:00"
    if when.time() < time_of_day.fromisoformat(begins):
        when -= DAY
    return when.date()


def _open_periods(
    settings: Settings, now: datetime, days: range
) -> list[tuple[datetime, datetime]]:
    """Return when the show starts and ends on each open day of `days`, where 0 is today."""
    opens = datetime.combine(now, time_of_day.fromisoformat(settings.opens))
    closes = datetime.combine(now, time_of_day.fromisoformat(settings.closes))
    if closes <= opens:  # The show runs past midnight.
        closes += DAY
    return [
        (opens + day * DAY, closes + day * DAY - WIND_DOWN)
        for day in days
        if (opens + day * DAY).isoweekday() not in settings.closed_days
    ]
