"""The exhibit's statistics: each day's turns, moves and faults, and the solves since a check."""

import csv
import datetime as dt
import io
import logging
import threading
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import PlainSerializer

from hanoi_robot.errors import Fault
from hanoi_robot.exhibit.opening_hours import Calendar
from hanoi_robot.json_store import StoredFile, StrictModel

DAYS_KEPT = 800
FAULTS_KEPT = 50
Hours = Annotated[float, PlainSerializer(lambda hours: round(hours, 4), return_type=float)]
FILE_NAME = "exhibit-figures.json"
_COLUMNS = (
    "date",
    "plays",
    "challenges",
    "races",
    "solves",
    "moves",
    "pauses",
    "faults",
    "exhibit",
    "uptime_h",
    "retries",
    "powered_h",
)
"""The CSV export's columns. A spreadsheet may read them by position, so new ones go last."""
log = logging.getLogger(__name__)


class DayCounts(StrictModel):
    """One day's counts. A solve is a whole tower that the arm has built by its own plan."""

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


class PastFault(StrictModel):
    """A fault, and when it happened."""

    at: dt.datetime
    code: str
    message: str


class Tally(StrictModel):
    """The content of the statistics file. Days and faults come newest first."""

    FORMAT_VERSION: ClassVar[int] = 2
    """The days of version 1 lack the hours and the retries, and are read with 0 for those."""

    days: tuple[DayCounts, ...] = ()
    faults: tuple[PastFault, ...] = ()
    checked_on: dt.date | None = None
    solves_since_check: int = 0


class Statistics:
    """The show counts in memory, and another thread saves, so a slow card never delays the arm."""

    def __init__(self, folder: Path, calendar: Calendar) -> None:
        """Load the statistics file from `folder`, or start from zero if there is none."""
        self.file = StoredFile(folder / FILE_NAME, Tally)
        self.tally = self.file.load() or Tally()
        self.save_error: str | None = None
        self.save_soon = threading.Event()
        """Set when the next save should not wait for its usual time."""
        self._calendar = calendar
        self._saved = self.tally
        self._saving = threading.Lock()

    @property
    def today(self) -> DayCounts:
        """Today's counts, which are all zero if nothing has been counted yet."""
        date = self._calendar.now().date()
        stored = next((day for day in self.tally.days if day.date == date), None)
        return stored or DayCounts(date=date)

    @property
    def days(self) -> tuple[DayCounts, ...]:
        """The counts of every day that is kept, today's first."""
        return self._days_with(self.today)

    def add(self, **amounts: float) -> None:
        """Add to today's counts, each named as in `DayCounts`: for example `add(moves=1)`."""
        today = self.today
        totals = {name: getattr(today, name) + amount for name, amount in amounts.items()}
        self._update(
            days=self._days_with(today.model_copy(update=totals)),
            solves_since_check=self.tally.solves_since_check + amounts.get("solves", 0),
        )

    def record_fault(self, fault: Fault) -> None:
        """Count a fault, add it to the list of recent ones, and ask for an early save."""
        at = self._calendar.now().replace(microsecond=0)
        newest = PastFault(at=at, code=fault.code, message=fault.message)
        self._update(faults=(newest, *self.tally.faults)[:FAULTS_KEPT])
        self.add(faults=1)
        self.save_soon.set()

    def record_disk_check(self, day: dt.date) -> None:
        """Record that staff confirmed the disks on `day`, and restart the count of solves since."""
        self._update(checked_on=day, solves_since_check=0)

    def save(self) -> None:
        """Write the file if anything has changed. A failure sets `save_error` and never raises."""
        with self._saving:
            tally = self.tally
            if tally is self._saved:
                return
            try:
                self.file.save(tally)
                self._saved = tally
                self.save_error = None
            except OSError as error:
                if not self.save_error:
                    log.warning("The figures cannot be saved: %s", error)
                self.save_error = f"The figures cannot be saved: {error}."

    def as_csv(self, title: str) -> str:
        """Return a CSV table with a row for each day, oldest first, naming the exhibit `title`."""
        text = io.StringIO()
        writer = csv.DictWriter(text, _COLUMNS)
        writer.writeheader()
        exhibit = _escape_formula(title)
        writer.writerows(day.model_dump() | {"exhibit": exhibit} for day in reversed(self.days))
        return "\N{BYTE ORDER MARK}" + text.getvalue()  # The mark makes Excel read it as UTF-8.

    def _days_with(self, today: DayCounts) -> tuple[DayCounts, ...]:
        """Return the stored days with `today` replacing its date's entry, at most `DAYS_KEPT`.

        Today goes first even if the clock was set back, so it is never the one dropped.
        """
        return (today, *(day for day in self.tally.days if day.date != today.date))[:DAYS_KEPT]

    def _update(self, **changes: object) -> None:
        """Replace the tally with a changed copy, so that other threads never see half a change."""
        self.tally = self.tally.model_copy(update=changes)


def _escape_formula(text: str) -> str:
    """Return text that a spreadsheet will not run as a formula, whichever separator it uses."""
    text = " ".join(text.split()).replace(";", ",")
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
