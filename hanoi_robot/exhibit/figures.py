"""The tally of each day's plays, moves and faults, and of the solves since staff last checked."""

import csv
import datetime as dt
import io
import logging
import threading
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import PlainSerializer

from hanoi_robot.errors import Fault
from hanoi_robot.exhibit.hours import Calendar
from hanoi_robot.exhibit.json_store import Record, StoredFile

DAYS_KEPT = 800
FAULTS_KEPT = 50
Event = Literal["plays", "challenges", "races", "solves", "moves", "pauses", "faults", "retries"]
Hours = Annotated[float, PlainSerializer(lambda hours: round(hours, 4), return_type=float)]
FILE_NAME = "exhibit-figures.json"
_COLUMNS = (
    *("date", "plays", "challenges", "races", "solves", "moves", "pauses", "faults", "exhibit"),
    *("uptime_h", "retries", "powered_h"),
)
"""A spreadsheet may read them by position, so new ones go last."""
log = logging.getLogger(__name__)


class Day(Record):
    """One day's figures. A solve is a whole tower that the arm has built by its own plan."""

    date: dt.date
    plays: int = 0
    challenges: int = 0
    races: int = 0
    solves: int = 0
    moves: int = 0
    pauses: int = 0
    faults: int = 0
    uptime_h: Hours = 0.0
    retries: int = 0
    powered_h: Hours = 0.0


class PastFault(Record):
    at: dt.datetime
    code: str
    message: str


class Tally(Record):
    """What is stored. Days and faults come newest first."""

    FORMAT_VERSION: ClassVar[int] = 2
    """The days of version 1 lack the hours and the retries, and are read with 0 for those."""

    days: tuple[Day, ...] = ()
    faults: tuple[PastFault, ...] = ()
    checked_on: dt.date | None = None
    solves_since_check: int = 0


class Figures:
    """The show counts in memory, and another thread saves, so a slow card never holds the arm."""

    def __init__(self, path: Path, calendar: Calendar) -> None:
        self.file, self._calendar = StoredFile(path, Tally), calendar
        self.tally = self._saved = self.file.load() or Tally()
        self.save_error: str | None = None
        self.urgent = threading.Event()
        """Set when the next save should not wait for its turn."""
        self._saving = threading.Lock()

    @property
    def today(self) -> Day:
        date = self._calendar.now().date()
        return next((day for day in self.tally.days if day.date == date), None) or Day(date=date)

    @property
    def days(self) -> tuple[Day, ...]:
        return self._days_with(self.today)

    def count(self, event: Event) -> None:
        today = self.today
        today = today.model_copy(update={event: getattr(today, event) + 1})
        solves = self.tally.solves_since_check + (event == "solves")
        self._change(days=self._days_with(today), solves_since_check=solves)

    def add_time(self, up_s: float, powered_s: float) -> None:
        """Add seconds for which the program ran, and those of them with the servos on."""
        today = self.today
        hours = {
            "uptime_h": today.uptime_h + up_s / 3600,
            "powered_h": today.powered_h + powered_s / 3600,
        }
        self._change(days=self._days_with(today.model_copy(update=hours)))

    def note_fault(self, fault: Fault) -> None:
        at = self._calendar.now().replace(microsecond=0)
        newest = PastFault(at=at, code=fault.code, message=fault.message)
        self._change(faults=(newest, *self.tally.faults)[:FAULTS_KEPT])
        self.count("faults")
        self.urgent.set()

    def note_check(self, day: dt.date) -> None:
        self._change(checked_on=day, solves_since_check=0)

    def save(self) -> None:
        """Write what has changed. Lost figures are no reason to stop a show, so nothing raises."""
        with self._saving:
            if (tally := self.tally) is self._saved:
                return
            try:
                self.file.save(tally)
                self._saved, self.save_error = tally, None
            except OSError as error:
                if not self.save_error:
                    log.warning("The figures cannot be saved: %s", error)
                self.save_error = f"The figures cannot be saved: {error}."

    def as_csv(self, title: str) -> str:
        """Return a row a day, oldest first. The mark in front makes Excel read it as UTF-8."""
        text = io.StringIO()
        rows = csv.DictWriter(text, _COLUMNS)
        rows.writeheader()
        rows.writerows(day.model_dump() | {"exhibit": _inert(title)} for day in reversed(self.days))
        return "\N{BYTE ORDER MARK}" + text.getvalue()

    def _days_with(self, today: Day) -> tuple[Day, ...]:
        """Today stays in front even if the clock was set back, so it is never the one dropped."""
        return (today, *(day for day in self.tally.days if day.date != today.date))[:DAYS_KEPT]

    def _change(self, **changes: object) -> None:
        self.tally = self.tally.model_copy(update=changes)


def _inert(text: str) -> str:
    """Keep a spreadsheet from running text as a formula, whichever separator it splits at."""
    text = " ".join(text.split()).replace(";", ",")
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
