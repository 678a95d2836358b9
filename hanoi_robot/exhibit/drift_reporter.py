"""Describes an arm's drift for staff: the last check, the days before, and what needs mending."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from hanoi_robot.control.drift_watch import DriftWatch
from hanoi_robot.drift.report import DriftReport
from hanoi_robot.drift.store import DriftDay
from hanoi_robot.exhibit.drift_errand import DriftErrand
from hanoi_robot.exhibit.opening_hours import Calendar
from hanoi_robot.exhibit.schemas import (
    DailyDrift,
    DriftBound,
    DriftOverview,
    ErrandState,
    LastCheck,
    RecordState,
    StaffWarning,
    WarningKey,
    view_problem,
)
from hanoi_robot.rig import Rig


class _NotedCheck(NamedTuple):
    """A check's report, with its time and its picture as a JPEG."""

    report: DriftReport
    at: datetime
    picture: bytes | None


class DriftReporter:
    """Listens to an arm's `DriftWatch`. An arm with no camera has none, and nothing to report."""

    _noted: _NotedCheck | None = None

    def __init__(self, watch: DriftWatch | None, calendar: Calendar) -> None:
        """Start listening, and have the watch date its history by the show's calendar."""
        self._watch = watch
        self._calendar = calendar
        if watch:
            watch.today = lambda: calendar.now().date()
            watch.on_report.append(self._note)

    @property
    def picture(self) -> bytes | None:
        """The last check's picture as a JPEG, if it has one. Any thread may ask."""
        noted = self._last_check
        return noted.picture if noted else None

    @property
    def warnings(self) -> list[StaffWarning]:
        """What should be mended, though the show goes on: a stale record, drift, or a dot."""
        watch = self._watch
        if watch is None:
            return []
        dot_warning = watch.latest.warning if watch.latest else None
        messages: dict[WarningKey, str | None] = {}
        if watch.store.record is None:
            messages["drift_stale"] = watch.warning
        elif watch.warning != dot_warning:
            messages["drift_growing"] = watch.warning
        messages["drift_dot"] = dot_warning
        return [StaffWarning(key=key, message=text) for key, text in messages.items() if text]

    def status(self, errand: DriftErrand | None) -> DriftOverview:
        """Return all that the staff's Drift tab shows. `errand` is the staff's latest."""
        if self._watch is None:
            return DriftOverview(record=RecordState.NO_CAMERA)
        store = self._watch.store
        record = store.record
        unusable = RecordState.STALE if store.stale else RecordState.MISSING
        days = sorted(store.days, key=lambda each: each.day)  # The clock may have been set back.
        return DriftOverview(
            record=RecordState.READY if record else unusable,
            alarm_mm=record.alarm_mm if record else None,
            bound=DriftBound.model_validate(record.tour.bound) if record else None,
            last_check=self._describe_last_check(),
            errand=_errand_state(errand) if errand else None,
            days=[_daily_drift(day, store.rig) for day in days],
        )

    @property
    def _last_check(self) -> _NotedCheck | None:
        """The latest check, unless a new record has made it meaningless."""
        return self._noted if self._watch and self._watch.latest else None

    def _describe_last_check(self) -> LastCheck | None:
        """Return the latest check in the API's form, or None if there has been none."""
        if self._last_check is None:
            return None
        report, at, picture = self._last_check
        return LastCheck(
            at=at,
            outcome=report.outcome,
            passed=report.passed,
            mm=None if report.mm is None else round(report.mm, 2),
            message=report.message,
            has_picture=picture is not None,
        )

    def _note(self, report: DriftReport) -> None:
        """Keep a report with its picture, whose file the next attempt at a check overwrites."""
        picture = None
        if report.picture:
            with suppress(OSError):
                picture = report.picture.read_bytes()
        self._noted = _NotedCheck(report, self._calendar.now().replace(microsecond=0), picture)


def _errand_state(errand: DriftErrand) -> ErrandState:
    """Return the staff's errand in the API's form."""
    problem = view_problem(errand.problem)
    return ErrandState(action=errand.action, stage=errand.stage, problem=problem)


def _daily_drift(day: DriftDay, rig: Rig) -> DailyDrift:
    """Return a day's drift, with a zero for every joint and a sag for each that bears weight."""
    zeros_deg = day.drift.zeros_deg
    sags_percent = day.drift.sags_percent
    return DailyDrift(
        date=day.day,
        zeros_deg={name: round(zeros_deg.get(name, 0), 2) for name in rig.arm.joint_names},
        sags_percent={name: round(sags_percent.get(name, 0), 1) for name in rig.arm.loaded_joints},
    )
