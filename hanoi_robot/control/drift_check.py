"""The procedure of a drift check.

A check shows the first stops. Past the alarm it shows more, tries a correction, and shows the first
stops again. Only a correction that this second look confirms is kept.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hanoi_robot.control.drift_tour import TourRunner
from hanoi_robot.control.worker import Steps
from hanoi_robot.drift import report
from hanoi_robot.drift.diagnosis import Diagnosis, diagnose
from hanoi_robot.drift.effects import AtThePegs
from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.drift.recording import blind_stops
from hanoi_robot.drift.report import DriftReport
from hanoi_robot.drift.store import corrected
from hanoi_robot.errors import InputError
from hanoi_robot.rig.calibration.reach import shortfalls
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import forward

CONFIRMED_ALARMS = 1.3
"""A second look may find this many alarms, since it adds the correction's error to its own."""
SUSPICIOUS_ALARMS = 0.5
"""The landings are evidence of their own. With them, this share of the alarm is enough."""
FAR_MOVED_ALARMS = 5.0
"""A puzzle that has moved by this many alarms may be in the way of the later stops."""
NEW_DOT_MM = 0.4
"""Nobody sticks two dots on again so exactly that the gap between them changes by less."""
LEAST_WHOLE_SHOTS = 2
"""The arm goes to the later stops only once this many shots have shown both dots."""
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

    def __init__(
        self, runner: TourRunner, record: DriftRecord, *, suspicious: bool, new_dots: bool
    ) -> None:
        """`suspicious` says that disks have been landing to one side.

        `new_dots` says that the dots may have been stuck on afresh. Two that are out of place alike
        look like a slipped wrist, so the least change between them then rules a correction out.
        """
        self.first_shots: list[Shot] = []
        self.first_look: Diagnosis | None = None
        """What the first stops showed before any correction, as far as the arm got."""
        self._shots: list[Shot] = []
        """The shots that count towards the diagnosis."""
        self._measured_more = False
        self._runner = runner
        self._record = record
        self._tolerated_mm = record.alarm_mm * (SUSPICIOUS_ALARMS if suspicious else 1.0)
        self._knocked_mm = NEW_DOT_MM if new_dots else record.alarm_mm
        self._rig = runner.store.rig
        self._before = runner.store.correction
        self._first = range(len(record.tour.first))

    def run(self) -> Steps[DriftReport]:
        """Check the arm, correct it if need be, and return the report."""
        try:
            outcome = yield from self._check()
        except _CheckEndedError as ended:
            outcome = ended.outcome
        return replace(outcome, measured_more=self._measured_more)

    def _check(self) -> Steps[DriftReport]:
        """Return the check's report, or raise _CheckEndedError with it."""
        alarm_mm = self._record.alarm_mm
        found = yield from self._take_first_look()
        if report.dot_trouble(found, self._knocked_mm):  # Measuring more would lead nowhere.
            self._tolerated_mm = alarm_mm
        if found.mm <= self._tolerated_mm and not found.loose_joint:
            self._require_explained(found)
            self._require_sound_dots(found)
            return report.in_place(found, alarm_mm)

        found = yield from self._measure_more(found)
        if found.loose_joint:
            return report.not_confirmed(found, found)
        if found.mm <= self._tolerated_mm:
            return report.in_place(found, alarm_mm)
        if found.blames_the_puzzle:
            if found.mm <= alarm_mm:  # Only a suspicious check has come this far.
                return report.in_place(found, alarm_mm)
            return report.puzzle_moved(found)
        return (yield from self._correct(found))

    def _take_first_look(self) -> Steps[Diagnosis]:
        """Show the first stops, and return what they say.

        Before the hand crosses the pegs, the very first must show that it is high enough.
        """
        self.first_shots += yield from self._runner.show(self._first[:1])
        shifts_px = self.first_shots[0].dots_px - self._record.seen[0].dots_px
        if not np.any(np.linalg.norm(shifts_px, axis=1) < NEAR_PX):
            self.first_look = yield from self._diagnose(self._before, self.first_shots)
            self._require_clear_view(self.first_look)
            self._require_room_to_cross(self.first_look)
        self.first_shots += yield from self._runner.show(self._first[1:])
        self.first_look = yield from self._diagnose(self._before, self.first_shots)
        self._require_clear_view(self.first_look)
        self._shots = list(self.first_shots)
        return self.first_look

    def _measure_more(self, found: Diagnosis) -> Steps[Diagnosis]:
        """Correct the arm roughly, show the later stops, and return what all the shots say."""
        self._measured_more = True
        if found.blames_the_puzzle and found.mm > FAR_MOVED_ALARMS * self._record.alarm_mm:
            raise _CheckEndedError(report.puzzle_moved(found))
        yield from self._try_out(found, SURELY_BEYOND)

        # A large drift can hide a dot, or strain the model. The later stops need a surer aim.
        doubtful = blind_stops(self._shots) if found.is_explained else set(self._first)
        if doubtful:
            self._shots = [shot for shot in self._shots if shot.stop not in doubtful]
            found = yield from self._look_at(sorted(doubtful, reverse=True))
            if len(self._first) - len(blind_stops(self._shots)) < LEAST_WHOLE_SHOTS:
                raise _CheckEndedError(report.cannot_see(report.DOTS_HIDDEN))
            yield from self._try_out(found, SURELY_BEYOND)
        return (yield from self._look_at(range(len(self._first), len(self._record.tour.stops))))

    def _correct(self, found: Diagnosis) -> Steps[DriftReport]:
        """Try a correction at the first stops, and adopt it if the hand is then in place."""
        yield from self._try_out(found, 1.0)
        shots = yield from self._runner.show(self._first)
        second = yield from self._diagnose(found.drift, shots)
        self._require_clear_view(second)
        if second.mm > CONFIRMED_ALARMS * self._record.alarm_mm or second.loose_joint:
            if second.blames_the_puzzle:
                return report.puzzle_moved(second)
            return report.not_confirmed(found, second)
        self._require_explained(second)

        # The second look has measured too, and takes a little more error out.
        refined = yield from self._diagnose(self._before, self._shots + shots)
        trusted = refined.is_explained and not report.view_trouble(refined)
        if trusted and self._record.tour.bound.used_by(refined.drift) <= 1:
            found = refined
            yield from self._try_out(found, 1.0)
        yield from self._runner.adopt()
        return report.corrected(found, self._before, second.mm)

    def _look_at(self, stops: Iterable[int]) -> Steps[Diagnosis]:
        """Show more stops, and return what all the shots say. End the check if that is doubtful."""
        self._shots += yield from self._runner.show(stops)
        found = yield from self._diagnose(self._before, self._shots)
        self._require_clear_view(found)
        self._require_explained(found)
        self._require_sound_dots(found)
        return found

    def _diagnose(self, assumed: Drift, shots: list[Shot]) -> Steps[Diagnosis]:
        """Work out what some shots show, on the planner's thread."""
        return self._runner.sequencer.plan(diagnose, self._rig, self._record, assumed, shots)

    def _require_room_to_cross(self, found: Diagnosis) -> None:
        """End the check if the hand is lower than any drift within the bound would put it."""
        bound = self._record.tour.bound
        pegs = AtThePegs(self._rig)
        lowest_mm = forward(self._rig, bound.extremes(self._rig, pegs.poses))[..., -1, 2]
        if found.lowered_mm > (pegs.points_mm[:, 2] - lowest_mm).max():
            raise _CheckEndedError(report.too_low(found))

    def _require_clear_view(self, found: Diagnosis) -> None:
        """End the check if its pictures cannot be trusted."""
        if trouble := report.view_trouble(found):
            raise _CheckEndedError(report.cannot_see(trouble))

    def _require_explained(self, found: Diagnosis) -> None:
        """End the check if nothing accounts for its shots, as far beyond the bound nothing does."""
        if found.is_explained:
            return
        bound = self._record.tour.bound
        if bound.used_by(found.drift) > SURELY_BEYOND:
            raise _CheckEndedError(report.beyond_bound(found, bound))
        raise _CheckEndedError(report.cannot_see(report.UNEXPLAINED))

    def _require_sound_dots(self, found: Diagnosis) -> None:
        """End the check if a dot is missing or has moved, and that matters.

        One sound dot can show that the hand is in place, but is too little to correct it by.
        """
        alarm_mm = self._record.alarm_mm
        trouble = report.dot_trouble(found, self._knocked_mm)
        if trouble and (found.mm > alarm_mm or min(found.dots_mm) > alarm_mm):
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
