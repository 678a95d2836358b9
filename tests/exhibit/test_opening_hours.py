from datetime import date, datetime

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit.opening_hours import is_open, next_opening
from hanoi_robot.exhibit.settings import Settings
from testbed.exhibit.rigging import ClockCalendar

DAYTIME = Settings(hours="clock", closed_days=(1,))
EVENING = Settings(hours="clock", opens="18:00", closes="02:00", closed_days=(1,))


@pytest.mark.parametrize(
    ("settings", "now", "open_now", "opens"),
    [
        (DAYTIME, "03 08:59", False, "03 09:00"),
        (DAYTIME, "03 09:00", True, "04 09:00"),
        (DAYTIME, "03 16:57", True, "04 09:00"),
        (DAYTIME, "03 16:58", False, "04 09:00"),
        (DAYTIME, "01 20:00", False, "03 09:00"),  # 2 March 2026 is a Monday.
        (DAYTIME, "02 12:00", False, "03 09:00"),
        (EVENING, "02 01:00", True, "03 18:00"),  # Sunday's evening runs on into Monday.
        (EVENING, "03 01:00", False, "03 18:00"),
        (EVENING, "04 01:59", False, "04 18:00"),
    ],
)
def test_hours_by_the_clock(settings, now, open_now, opens):
    calendar = ClockCalendar(ManualClock(), datetime.fromisoformat(f"2026-03-{now}"))
    assert is_open(settings, calendar) == open_now
    assert next_opening(settings, calendar) == datetime.fromisoformat(f"2026-03-{opens}")


def test_closed_all_week():
    settings = Settings(hours="clock", closed_days=range(1, 8))
    calendar = ClockCalendar(ManualClock())
    assert (is_open(settings, calendar), next_opening(settings, calendar)) == (False, None)


def test_hours_after_boot_ignore_the_date():
    clock = ManualClock()
    settings = Settings(hours="after_boot", hours_after_boot=8)
    calendar = ClockCalendar(clock, datetime(1970, 1, 1))
    clock.sleep(8 * 3600 - 121)
    assert is_open(settings, calendar)
    clock.sleep(2)
    assert (is_open(settings, calendar), next_opening(settings, calendar)) == (False, None)


@pytest.mark.parametrize(
    ("settings", "now", "open_now", "opens"),
    [
        (DAYTIME, "03 12:00", True, "17 09:00"),  # The 16th is a Monday.
        (DAYTIME, "04 12:00", False, "17 09:00"),
        (EVENING, "04 01:00", True, "17 18:00"),
        (EVENING, "16 01:00", False, "17 18:00"),
        (Settings(), "03 23:57", True, None),
        (Settings(), "03 23:58", False, "16 00:00"),
        (Settings(), "15 23:59", False, "16 00:00"),
        (Settings(), "16 00:00", True, None),
        (Settings(hours="after_boot"), "04 12:00", True, None),
    ],
)
def test_closed_from_the_4th_to_the_15th(settings, now, open_now, opens):
    dates = tuple(date(2026, 3, day) for day in range(4, 16))
    settings = settings.model_copy(update={"closed_dates": dates})
    calendar = ClockCalendar(ManualClock(), datetime.fromisoformat(f"2026-03-{now}"))
    opening = next_opening(settings, calendar)
    assert (is_open(settings, calendar), opening and f"{opening:%d %H:%M}") == (open_now, opens)
