"""Decides when an arm checks itself for drift, and keeps what the checks found."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from hanoi_robot.control import events
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.observers import SCENERY_S, CameraObserver
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.requests import CannotSeeError, RefusedError, Routine, WithdrawnError
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Steps
from hanoi_robot.drift import report
from hanoi_robot.drift.landings import LandingWatch
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.drift.record import DriftRecord, Tour
from hanoi_robot.drift.report import DriftOutcome, DriftReport
from hanoi_robot.drift.store import DriftStore
from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import SAME_ARM, Fault, FaultCode, FaultError, InputError, MachineError
from hanoi_robot.planner import Move

if TYPE_CHECKING:
    from hanoi_robot.control.drift_check import DriftCheck
    from hanoi_robot.control.drift_tour import TourRunner

PICTURE_NAME = "drift.jpg"
ATTEMPTS = 3
"""A check that cannot see is made this many times, since somebody may only be in the way."""
LOOK_PATIENCE_S = SCENERY_S + 2
"""Long enough for something that has been left in view to count as background."""
UNMEASURED = (DriftOutcome.CANNOT_SEE, DriftOutcome.DOT_MOVED, DriftOutcome.NO_PATH)
"""The outcomes that leave it open whether the arm is in place."""
DOUBTFUL_FAULTS = (FaultCode.COLLISION, FaultCode.MISSED_GRIP, FaultCode.DRIFT)
NO_RECORD = f"This arm has no drift record. Run `hanoi-robot drift --record` {SAME_ARM}."
log = logging.getLogger(__name__)


class DriftWatch:
    """The `Interlude` of an arm with a camera. Without a record, it is never due.

    A check is due before the first grip after the servos were off or cooling, after a missed grip,
    and when the disks begin to land to one side.
    """

    activity: str | None = None
    """A sentence that says that the arm is checking or recording itself, while it is."""
    in_doubt = False
    """Whether the arm has collided, missed repeatedly or failed a check, and passed none since."""
    latest: DriftReport | None = None
    today: Callable[[], date] = date.today
    """The day under which the history notes a check."""
    _wanted = True

    def __init__(self, controller: Controller, observer: CameraObserver, store: DriftStore) -> None:
        """Join a controller's interludes, and listen to what it reports."""
        self.store = store
        self.on_report = events.Listeners[DriftReport]()
        self._controller = controller
        self._observer = observer
        self._landings = LandingWatch()
        self._worst_mm: float | None = None
        self._has_checked = False
        self._has_corrected = False
        controller.interludes.append(self)
        controller.on_scene.append(self._note_scene)
        controller.on_surprise.append(self._note_surprise)
        controller.on_move.append(self._note_landing)

    @property
    def due(self) -> bool:
        """Whether the arm must check itself before its next grip."""
        return self.store.record is not None and (self._wanted or self._landings.suspects_drift)

    @property
    def warning(self) -> str | None:
        """What should be mended before it stops the arm: a growing drift, or a dot."""
        if self.store.record is None:
            return self.store.stale
        growing = report.growth_warning(self.store.correction, self.store.record.tour.bound)
        return growing or (self.latest.warning if self.latest else None)

    @property
    def summary(self) -> dict[str, object] | None:
        """The checks so far, for JSON: the furthest that any found the hand off. None if none."""
        if not self._has_checked:
            return None
        mm = None if self._worst_mm is None else round(self._worst_mm, 2)
        return {"mm": mm, "corrected": self._has_corrected}

    def check_job(self) -> Routine:
        """Return the job of checking now, or raise RefusedError if there is no record to go by."""
        if self.store.record is None:
            raise RefusedError(self.store.stale or NO_RECORD)
        return Routine(self.run)

    def record_job(self, *, trust_aim: bool = False) -> Routine:
        """Return the job of recording the arm, in place of any earlier record.

        With `trust_aim`, it records even an arm that cannot be checked against that record.
        """
        return Routine(partial(self._record, trust_aim=trust_aim))

    def run(self, sequencer: Sequencer, ticket: Ticket) -> Steps[None]:
        """Check the parked arm, and park it again. Raise FaultError if it must not move disks."""
        if outcome := (yield from self._check(sequencer, ticket, new_dots=False)):
            yield from self._conclude(sequencer, outcome)

    def _check(
        self, sequencer: Sequencer, ticket: Ticket, *, new_dots: bool
    ) -> Steps[DriftReport | None]:
        """Make a check, and again if it cannot see. Return its report, or None if cancelled."""
        for _ in range(ATTEMPTS):
            outcome = yield from self._attempt(sequencer, ticket, new_dots=new_dots)
            if outcome is None or outcome.outcome is not DriftOutcome.CANNOT_SEE:
                break
        return outcome

    def _attempt(
        self, sequencer: Sequencer, ticket: Ticket, *, new_dots: bool
    ) -> Steps[DriftReport | None]:
        """Make one check, from rest to rest. Return its report, or None if it was cancelled."""
        from hanoi_robot.control.drift_check import DriftCheck

        record = self.store.record
        assert record is not None
        camera = DotCamera(self.store.rig, record.viewpoint, np.array(record.dot_places_mm))
        runner = self._runner(sequencer, ticket, camera, record.tour)
        check = DriftCheck(
            runner, record, suspicious=self._landings.suspects_drift, new_dots=new_dots
        )
        self.activity = "Checking the arm for drift."
        try:
            outcome = yield from check.run()
        except WithdrawnError:
            outcome = None
        except NoPictureError as error:
            outcome = report.cannot_see(str(error))
        except InputError as refusal:
            outcome = report.no_path(refusal)
        if outcome and outcome.drift and not outcome.passed:
            yield from runner.lie_down(outcome.drift)
        else:
            yield from runner.go_home(carefully=not (outcome and outcome.passed))
        self.activity = None
        if outcome and check.first_look:
            outcome = yield from sequencer.plan(self._with_picture, outcome, record, check)
        return outcome

    def _record(self, sequencer: Sequencer, ticket: Ticket, *, trust_aim: bool) -> Steps[None]:
        """Record the parked arm, and park it again. Raise FaultError if that cannot be done.

        An earlier record is checked first, so that no drift is recorded as the right aim.
        """
        if self.store.record:
            outcome = yield from self._check(sequencer, ticket, new_dots=True)
            if outcome is None:
                return
            if outcome.outcome not in UNMEASURED:
                yield from self._conclude(sequencer, outcome)
            elif not trust_aim:
                raise FaultError(Fault(FaultCode.DRIFT, report.not_recorded(outcome)))
        self.activity = "Recording the arm's poses."
        try:
            record = yield from self._new_record(sequencer, ticket)
            yield from sequencer.plan(self.store.take_record, record)
        except WithdrawnError:
            return
        except (InputError, MachineError) as error:
            raise FaultError(Fault(FaultCode.DRIFT, f"Nothing was recorded. {error}")) from None
        finally:
            self.activity = None
        self.latest = None
        self._trust_the_arm()

    def _new_record(self, sequencer: Sequencer, ticket: Ticket) -> Steps[DriftRecord]:
        """Have the camera find the disks, and then record the arm."""
        from hanoi_robot.control.drift_recording import record_arm

        ticks = count()  # A pause must not use up the patience, as it would on the clock.
        disks = sequencer.arrangement.disks
        seen = yield from self._observer.watch(
            disks, lambda: next(ticks) * FRAME_S > LOOK_PATIENCE_S
        )
        if seen.arrangement is None:
            raise CannotSeeError(seen)
        sequencer.store.correct(seen.arrangement, "the camera")
        runner_for = partial(self._runner, sequencer, ticket)
        return (yield from record_arm(sequencer, self.store.rig, self._observer.reader, runner_for))

    def _runner(
        self, sequencer: Sequencer, ticket: Ticket, camera: DotCamera, tour: Tour
    ) -> "TourRunner":
        """Return what takes the arm round a tour. It needs OpenCV, so it is imported only now."""
        from hanoi_robot.control.drift_tour import TourRunner

        return TourRunner(
            self._controller, sequencer, ticket, self._observer, self.store, camera, tour
        )

    def _with_picture(
        self, outcome: DriftReport, record: DriftRecord, check: "DriftCheck"
    ) -> DriftReport:
        """Save a check's picture in the arm's folder, and return the report with its path."""
        from hanoi_robot.drift.picture import draw_check
        from hanoi_robot.vision.overlay import encode_jpeg

        if self.store.folder is None or check.first_look is None:
            return outcome
        due_px = check.first_look.due_px
        picture = draw_check(record, check.first_shots[: len(due_px)], due_px, outcome.message)
        path = self.store.folder / PICTURE_NAME
        try:
            path.write_bytes(encode_jpeg(picture))
        except OSError as error:
            log.warning("The picture %s could not be kept: %s", path, error)
            return outcome
        return replace(outcome, picture=path)

    def _conclude(self, sequencer: Sequencer, outcome: DriftReport) -> Steps[None]:
        """Note a check's outcome, store it and report it. Raise FaultError if it failed."""
        log.info("drift check: %s", outcome)
        self.latest = outcome
        self._has_checked = True
        if outcome.mm is not None:
            self._worst_mm = max(outcome.mm, self._worst_mm or 0.0)
        if outcome.outcome is DriftOutcome.CORRECTED:
            self._has_corrected = True
        if outcome.passed:
            self._trust_the_arm()
        if outcome.drift and not outcome.is_rough:
            self.store.note_day(self.today(), outcome.drift)
            try:
                yield from sequencer.plan(self.store.save)
            except MachineError as error:  # The next process finds the same drift again.
                log.warning("%s", error)
        self.on_report.notify(outcome)
        if not outcome.passed:
            picture = f" What the camera saw is in {outcome.picture}" if outcome.picture else ""
            raise FaultError(Fault(FaultCode.DRIFT, outcome.message + picture))

    def _trust_the_arm(self) -> None:
        """Take the arm to be in place, and begin to watch its landings afresh."""
        self._wanted = False
        self.in_doubt = False
        self._landings = LandingWatch()
        self._observer.forget()

    def _note_scene(self, scene: Scene) -> None:
        """Want a check after any time without power or spent cooling, and after some faults."""
        if not scene.energised:
            self.activity = None
        if scene.cooling or not scene.energised:
            self._wanted = True
        if scene.fault and scene.fault.code in DOUBTFUL_FAULTS and self.store.record:
            self.in_doubt = True

    def _note_surprise(self, surprise: events.Missed | events.Replanned) -> None:
        """Want a check before the first retry of a grip."""
        if isinstance(surprise, events.Missed) and surprise.retry == 1:
            self._wanted = True

    def _note_landing(self, move: Move) -> None:
        """Note where the camera saw the disk of a move that it has just confirmed."""
        if self.store.record and self._observer.reading:
            self._landings.note(move, self._observer.reading, self._observer.reader.view)
