"""The show's drift checks: when they come, what they may not disturb, and the staff's part.

A few tests make real checks through the camera. The others script the check's outcome, while the
arm lies at rest, since every picture costs time.
"""

from datetime import date, datetime

import pytest

from hanoi_robot.control.drift_watch import DriftWatch
from hanoi_robot.control.worker import wait_until
from hanoi_robot.drift.report import DriftOutcome, DriftReport
from hanoi_robot.exhibit.alert_schedule import WARNING_GAP_S, WarningSchedule
from hanoi_robot.exhibit.turn import Timeouts, TurnMode
from hanoi_robot.rig.drift import Drift
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.exhibit.recorded import drift_record
from tests.exhibit.test_alerts import WatchedHall

IN_PLACE = DriftReport(DriftOutcome.IN_PLACE, "It is in place.", 0.4, Drift())
TOO_FAR = DriftReport(DriftOutcome.BEYOND_BOUND, "It is too far off.", 60.0)
LOOSE_DOT = DriftReport(
    DriftOutcome.IN_PLACE, "It is in place.", 0.4, Drift(), warning="A dot is loose."
)


def recorded(kind=Hall, **options):
    hall = kind(camera="sim", **options)
    hall.machine.drift.store.record = drift_record()
    return hall


class ScriptedChecks:
    """Stands in for the tour. Each check takes `seconds`, and ends with `outcome`."""

    outcome = IN_PLACE
    seconds = 0.5
    begun = 0

    def attempt(self, watch, sequencer, ticket):
        clock = watch._controller.clock
        ends_s = clock.now() + self.seconds
        self.begun += 1
        watch.activity = "Checking."
        yield from wait_until(lambda: clock.now() > ends_s or ticket.withdrawn)
        watch.activity = None
        return None if ticket.withdrawn else self.outcome


@pytest.fixture
def checks(monkeypatch):
    drift_record()
    checks = ScriptedChecks()
    monkeypatch.setattr(DriftWatch, "_attempt", lambda *given, **_: checks.attempt(*given))
    return checks


def drift_status(hall):
    return hall.show.drift_reporter.status(hall.show.errand)


def parked(hall):
    hall.staff.park()
    hall.until(lambda: "check_drift" in hall.staff.actions and hall.show.arm.is_off)


def stays_off(hall):
    for _ in range(50):
        hall.tick()
        assert not hall.scene.belief.powered


def test_a_drifted_arm_is_corrected_before_its_first_grip_through_a_pause_and_a_stop():
    with recorded(true_drift="base=2") as hall:
        hall.until(lambda: hall.state.checking and hall.scene.moving)
        hall.run(1)
        assert (hall.state.status, hall.state.move, hall.state.why) == ("open", None, None)
        hall.visitors.pause()
        hall.run(2)
        hall.visitors.resume()
        hall.run(2)
        hall.staff.stop()
        hall.run(1)
        assert not hall.state.checking
        assert hall.recover() == ["clear", "start"]
        hall.until(lambda: hall.state.checking)
        hall.until(lambda: not hall.state.checking)
        check = drift_status(hall).last_check
        assert (check.outcome, check.has_picture) == ("corrected", True)
        [day] = drift_status(hall).days
        assert day.date == date(2026, 3, 2)
        assert day.zeros_deg["base"] == pytest.approx(2, abs=0.4)
        hall.until(lambda: hall.show.statistics.today.moves)
        assert not hall.scene.fault


def test_the_end_of_the_program_cuts_a_check_short_and_parks():
    with recorded() as hall:
        hall.until(lambda: hall.state.checking and hall.scene.moving)
        hall.run(1)
        hall.show.ending = True
        hall.until(lambda: hall.show.arm.is_off, within_s=6)
        assert hall.scene.belief.parked
        assert hall.machine.drift.latest is None
        assert (hall.scene.fault, hall.state.checking) == (None, False)
        assert hall.show.statistics.today.moves == 0


def test_a_check_takes_none_of_a_visitors_time_or_moves(checks):
    checks.seconds = 25  # Longer than the arm would wait for a view.
    with recorded(timeouts=Timeouts(idle_s=15, turn_s=20)) as hall:
        turn = hall.visitors.play(TurnMode.PLAY, 2, "")
        hall.until(lambda: turn.can_move)
        for source, target in "AB", "AC":
            hall.visitors.move(turn.token, source, target)
        hall.until(lambda: hall.state.checking)
        hall.until(lambda: not hall.state.checking)
        assert turn.seconds_left > 14
        hall.visitors.move(turn.token, "B", "C")
        hall.until(lambda: turn.result)
        assert (turn.result, hall.table().to_dict()["C"]) == ("solved", [2, 1])


def test_a_rest_lets_a_check_finish_and_is_followed_by_another(checks):
    checks.seconds = 4
    with recorded(rest_min=0.02) as hall:
        hall.tire_after(1)
        hall.until(lambda: hall.state.status == "resting")
        assert hall.state.checking
        hall.until(lambda: checks.begun == 2)
        assert drift_status(hall).last_check.passed


@pytest.mark.parametrize("code", ["collision", "missed_grip"])
def test_recovery_includes_a_check_until_one_has_passed(checks, code):
    with recorded() as hall:
        hall.until(lambda: hall.state.checking)
        hall.twin.inject(code)
        hall.until(lambda: hall.scene.fault)
        assert hall.staff.needs[-2:] == ["check_drift", "start"]
        assert not {"check_drift", "record_drift", "start"} & set(hall.staff.actions)
        hall.until(hall.staff.release().done)
        hall.until(hall.staff.set_disks(hall.table()).done)

        checks.outcome = TOO_FAR
        hall.staff.check_drift()
        assert hall.staff.actions == ["stop"]  # Nobody is invited near an arm that is waking.
        hall.until(lambda: hall.state.check_failed)
        assert hall.staff.needs == ["check_drift", "start"]
        with pytest.raises(ApiError):
            hall.staff.start()

        checks.outcome = IN_PLACE
        hall.staff.check_drift()
        hall.until(lambda: hall.staff.needs == ["start"] and hall.show.arm.is_off)
        assert (hall.state.status, hall.staff_status.reason) == ("waiting", "drift_check")
        stays_off(hall)
        assert hall.recover() == ["start"]


def test_without_a_record_recovery_has_no_check():
    with Hall(camera="sim") as hall:
        hall.until(lambda: hall.scene.energised)
        hall.twin.inject("collision")
        hall.until(lambda: hall.scene.fault)
        assert "check_drift" not in hall.recover()
        assert drift_status(hall).record == "missing"
        assert {"check_drift", "record_drift"} & set(hall.staff.actions) == {"record_drift"}


def test_without_a_camera_there_is_nothing_to_ask_for():
    with Hall() as hall:
        assert drift_status(hall).record == "no_camera"
        for ask_for in hall.staff.check_drift, hall.staff.record_drift:
            with pytest.raises(ApiError, match="cannot be done now"):
                ask_for()


def test_staff_check_a_running_show_but_never_take_the_arm_from_a_visitor(checks):
    with recorded(supervised=True) as hall:
        turn = hall.visitors.play(TurnMode.PLAY, 2, "")
        assert "check_drift" not in hall.staff.actions
        hall.visitors.leave(turn.token)
        hall.visitors.pause()
        assert "check_drift" not in hall.staff.actions
        hall.visitors.resume()
        hall.staff.check_drift()
        assert not hall.state.can_stack
        race = hall.visitors.play(TurnMode.RACE, 2, "")
        hall.until(lambda: not hall.state.checking)
        assert drift_status(hall).errand.stage == "done"
        assert race.seconds_left > 2.9
        hall.until(lambda: hall.scene.move)
        assert checks.begun == 1


@pytest.mark.parametrize("cause", ["stop", "door", "hand"])
def test_an_errand_that_is_kept_from_waking_never_starts_later(checks, cause, monkeypatch):
    monkeypatch.setattr("hanoi_robot.exhibit.camera_arm.WAKING_PATIENCE_S", 0.5)
    with recorded() as hall:
        parked(hall)
        hall.twin.hand = True
        hall.staff.check_drift()
        hall.run(0.3)
        assert hall.state.checking
        if cause == "stop":
            hall.staff.stop()
        hall.twin.door_open = cause == "door"
        hall.run(0.4)
        hall.twin.hand = False
        hall.twin.door_open = False
        stays_off(hall)
        assert drift_status(hall).errand.stage == ("cannot_see" if cause == "hand" else "cancelled")


@pytest.mark.parametrize("cause", ["closing", "ending", "park"])
def test_an_errand_under_way_is_cut_short(checks, cause):
    checks.seconds = 60
    with recorded(hours="clock") as hall:
        hall.staff.check_drift()
        hall.until(lambda: checks.begun)
        if cause == "closing":
            hall.calendar.start = datetime(2026, 3, 2, 16, 58)
        elif cause == "park":
            hall.staff.park()
        hall.show.ending = cause == "ending"
        hall.until(lambda: hall.show.arm.is_off, within_s=2)
        assert drift_status(hall).errand.stage == "cancelled"


def test_staff_record_before_opening_and_the_arm_goes_back_to_sleep(checks, monkeypatch):
    def new_record(*_):
        yield
        return drift_record()

    monkeypatch.setattr(DriftWatch, "_new_record", new_record)
    with Hall(camera="sim", hours="clock", start=datetime(2026, 3, 2, 8)) as hall:
        hall.machine.drift.store.stale = "It is stale."
        hall.tick()
        assert drift_status(hall).record == "stale"
        assert [warning.key for warning in hall.staff_status.warnings] == ["drift_stale"]
        hall.staff.record_drift()
        hall.until(lambda: not hall.state.checking and hall.show.arm.is_off)
        assert (hall.state.status, hall.staff_status.warnings) == ("closed", [])
        hall.restart()
        assert drift_status(hall).record == "ready"


def test_growing_drift_and_a_loose_dot_each_raise_one_alert_and_the_show_goes_on(box, checks):
    checks.outcome = LOOSE_DOT
    with recorded(WatchedHall, **box.settings) as hall:
        for zero_deg in 1.0, 3.2, 3.6:
            hall.machine.drift.store.correction = Drift(
                zeros_deg={"elbow": zero_deg}, sags_percent={"elbow": 5}
            )
            hall.staff.check_drift()
            hall.until(lambda: not hall.state.checking)
        hall.run(1.1)
        assert [each.key for each in hall.staff_status.warnings] == ["drift_growing", "drift_dot"]
        assert hall.health == (True, "open", None)
    kinds = sorted(title.removeprefix("The arm needs attention soon ") for title in box.titles)
    assert kinds == ["(drift_dot)", "(drift_growing)"]
    assert any("the elbow has slipped" in alert["message"] for alert in box.alerts)


def test_a_warning_that_lasts_is_repeated_once_a_day():
    schedule = WarningSchedule()
    times_s = 0, 900, WARNING_GAP_S - 1, WARNING_GAP_S
    alerts = [schedule.update("drift_growing", f"At {now_s}", now_s) for now_s in times_s]
    assert list(map(bool, alerts)) == [True, False, False, True]
