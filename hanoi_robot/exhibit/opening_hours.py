"""Opening hours, by the calendar or by the time since the computer started."""

import time
from datetime import date, datetime, timedelta
from datetime import time as time_of_day

from hanoi_robot.exhibit.settings import Settings

WIND_DOWN = timedelta(minutes=2)
"""The show ends this long before closing: time for a forgotten pause, a move and the park."""
DAY = timedelta(days=1)
DAYS_A_WEEK = 7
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
    if settings.hours == "after_boot":  # Such a computer may not know the date.
        return calendar.uptime() < timedelta(hours=settings.hours_after_boot) - WIND_DOWN
    now = calendar.now()
    today = now.date()
    if settings.hours == "always":
        return {today, (now + WIND_DOWN).date()}.isdisjoint(settings.closed_dates)
    open_days = [day for day in (today - DAY, today) if _opens_on(settings, day)]
    return any(_opening(settings, day) <= now < _ending(settings, day) for day in open_days)


def next_opening(settings: Settings, calendar: Calendar) -> datetime | None:
    """Return when the show next opens, or None if the calendar does not decide that."""
    if settings.hours == "after_boot" or len(_closed_weekdays(settings)) == DAYS_A_WEEK:
        return None
    if settings.hours == "always" and is_open(settings, calendar):
        return None
    now = calendar.now()
    day = now.date()
    while not _opens_on(settings, day) or _opening(settings, day) <= now:
        day += DAY
    return _opening(settings, day)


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


def _closed_weekdays(settings: Settings) -> set[int]:
    """Return the weekdays on which the show stays closed. They count only by the clock."""
    return set(settings.closed_days) if settings.hours == "clock" else set()


def _opens_on(settings: Settings, day: date) -> bool:
    """Return whether a show begins on this day."""
    return day.isoweekday() not in _closed_weekdays(settings) and day not in settings.closed_dates


def _opening(settings: Settings, day: date) -> datetime:
    """Return when a day's show begins."""
    opens = settings.opens if settings.hours == "clock" else "00:00"
    return datetime.combine(day, time_of_day.fromisoformat(opens))


def _ending(settings: Settings, day: date) -> datetime:
    """Return when a day's show ends, if it goes by the clock."""
    closes = datetime.combine(day, time_of_day.fromisoformat(settings.closes))
    if closes <= _opening(settings, day):  # The show runs past midnight.
        closes += DAY
    return closes - WIND_DOWN
