"""The procedure of a drift check.

A check shows the first stops. Past the alarm it shows more, tries a correction, and shows the first
stops again. Only a correction that this second look confirms is kept.
"""

from dataclasses import replace

import numpy as np

from hanoi_robot.control.drift_tour import TourRunner
from hanoi_robot.control.worker import Steps
from hanoi_robot.drift import report
from hanoi_robot.drift.diagnosis import Diagnosis, diagnose
from hanoi_robot.drift.effects import AtThePegs
from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.drift.report import DriftReport
from hanoi_robot.drift.store import corrected
from hanoi_robot.errors import InputError
from hanoi_robot.rig.calibration.reach import shortfalls
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import forward

CONFIRMED_ALARMS = 1.3
"""A second look may find this many alarms, since it adds the correction's error to its own."""
NEAR_PX = 5.0
"""A dot this near its recorded place, at the first stop, shows that the hand is high enough."""
SURELY_BEYOND = 1.4
"""The first stops alone may put a joint this many bounds off, when it is within one."""


class _CheckEndedError(Exception):
    """Ends a check early, with its report."""

    def __init__(self, outcome: DriftReport) -> None:
        self.outcome = outcome


class DriftCheck:
    """One check. It leaves the arm at a stop, and adopts a correction only once confirmed."""

    def __init__(self, runner: TourRunner, record: DriftRecord) -> None:
        self.shots: list[Shot] = []
        """What has been seen so far, from the first stop on."""
        self.first_look: Diagnosis | None = None
        """What the first stops showed, as far as the arm got."""
        self._runner = runner
        self._record = record
        self._rig = runner.store.rig
        self._before = runner.store.correction
        self._first = range(len(record.tour.first))

    def run(self) -> Steps[DriftReport]:
        """Check the arm, correct it if need be, and return the report."""
        try:
            outcome = yield from self._check()
        except _CheckEndedError as ended:
            outcome = ended.outcome
        return replace(outcome, measured_more=len(self.shots) > len(self._first))

    def _check(self) -> Steps[DriftReport]:
        """Return the report of a check that passes, or raise _CheckEndedError."""
        alarm_mm = self._record.alarm_mm
        self.shots += yield from self._runner.show(self._first[:1])
        yield from self._require_room_to_cross()
        self.shots += yield from self._runner.show(self._first[1:])
        found = yield from self._diagnose(self._before, self.shots)
        self.first_look = found
        self._require_clear_view(found)
        if found.mm <= alarm_mm and not found.loose_joint:
            self._require_sound_dots(found)
            return report.in_place(found, alarm_mm)

        yield from self._try_out(found, SURELY_BEYOND)
        more = range(len(self._first), len(self._record.tour.stops))
        self.shots += yield from self._runner.show(more)
        found = yield from self._diagnose(self._before, self.shots)
        self._require_clear_view(found)
        self._require_sound_dots(found)
        if found.loose_joint:
            return report.not_confirmed(found, found)
        if found.mm <= alarm_mm:
            return report.in_place(found, alarm_mm)
        if found.blames_the_puzzle:
            return report.puzzle_moved(found)

        yield from self._try_out(found, 1.0)
        second = yield from self._diagnose(found.drift, (yield from self._runner.show(self._first)))
        self._require_clear_view(second)
        if second.mm > CONFIRMED_ALARMS * alarm_mm or second.loose_joint:
            if second.blames_the_puzzle:
                return report.puzzle_moved(second)
            return report.not_confirmed(found, second)
        yield from self._runner.adopt()
        return report.corrected(found, self._before, second.mm)

    def _diagnose(self, assumed: Drift, shots: list[Shot]) -> Steps[Diagnosis]:
        """Work out what some shots show, on the planner's thread."""
        return self._runner.sequencer.plan(diagnose, self._rig, self._record, assumed, shots)

    def _require_room_to_cross(self) -> Steps[None]:
        """End the check if the first stop shows no hand, or one too low to cross the pegs."""
        [shot] = self.shots
        shifts_px = np.linalg.norm(shot.dots_px - self._record.seen[0].dots_px, axis=1)
        if (shifts_px < NEAR_PX).any():
            return
        found = yield from self._diagnose(self._before, self.shots)
        self.first_look = found
        self._require_clear_view(found)
        bound = self._record.tour.bound
        pegs = AtThePegs(self._rig)
        lowest_mm = forward(self._rig, bound.extremes(self._rig, pegs.poses))[..., -1, 2]
        if found.lowered_mm > (pegs.points_mm[:, 2] - lowest_mm).max():
            raise _CheckEndedError(report.beyond_bound(found, bound))

    def _require_clear_view(self, found: Diagnosis) -> None:
        """End the check if its pictures cannot be trusted."""
        if trouble := report.view_trouble(found):
            raise _CheckEndedError(report.cannot_see(trouble))

    def _require_sound_dots(self, found: Diagnosis) -> None:
        """End the check if a dot is missing or has moved, and that matters.

        One sound dot can show that the hand is in place, but is too little to correct it by.
        """
        alarm_mm = self._record.alarm_mm
        trouble = report.dot_trouble(found, alarm_mm)
        if trouble and (found.mm > alarm_mm or min(found.dots_mm) > report.KNOCK_ALARMS * alarm_mm):
            raise _CheckEndedError(report.dot_moved(trouble))

    def _try_out(self, found: Diagnosis, most_bounds: float) -> Steps[None]:
        """Have the arm make up for a drift, or end the check if that is too large."""
        bound = self._record.tour.bound
        if bound.used_by(found.drift) > most_bounds:
            raise _CheckEndedError(report.beyond_bound(found, bound))
        rig = yield from self._runner.sequencer.plan(corrected, self._rig, found.drift)
        known = {each.name for each in shortfalls(self._rig)}
        short = [each.name for each in shortfalls(rig) if each.name not in known]
        if short and most_bounds == 1:
            raise _CheckEndedError(report.out_of_travel(found, short[0]))
        try:
            yield from self._runner.try_out(found.drift)
        except InputError:
            raise _CheckEndedError(report.out_of_travel(found, found.likely_joint)) from None
