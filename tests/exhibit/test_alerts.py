"""Health, alerts, heartbeats and the hours in the figures, on a hand-wound clock."""

import shutil
import threading
from datetime import datetime
from pathlib import Path

import pytest

from hanoi_robot.control.events import Missed
from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.exhibit import alert_senders
from hanoi_robot.exhibit.alert_schedule import Alert, AlertSchedule, StaffNeed
from hanoi_robot.exhibit.notifier import KEPT_ALERTS, Notifier, try_addresses
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.exhibit.show_runner import ShowRunner
from hanoi_robot.planner import Move
from testbed.exhibit.hall import Hall
from testbed.exhibit.rigging import ClockCalendar
from tests.exhibit.mailbox import Mailbox, soon

FIXTURES = Path(__file__).parents[1] / "fixtures"


class WatchedHall(Hall):
    """Deliveries take no simulated time, unless it is told not to wait for them."""

    patience_s = 30

    def switch_on(self):
        super().switch_on()
        self.runner = ShowRunner(self.show)
        self.monitor = self.runner.monitor
        self.staff = self.runner.staff

    def tick(self):
        self.show.tick()
        self.monitor.tick()
        self.poll()
        self.clock.sleep(FRAME_S)

    def poll(self):
        self.monitor.poll()
        self.monitor.notifier.flush(self.patience_s)

    @property
    def health(self):
        return tuple(dict(self.monitor.health).values())


def test_each_kind_of_fault_raises_one_alert_and_word_when_it_is_over(box):
    with WatchedHall(**box.settings) as hall:
        for code in "stop_switch", "collision", "cable_unplugged", "host_silent":
            hall.until(lambda: hall.scene.moving)
            assert hall.health == (True, "open", None)
            hall.twin.inject(code)
            hall.run(0.5)
            assert hall.health == (False, "out_of_order", code)
            assert box.titles == [f"Staff are needed ({code})"]
            assert hall.scene.fault.message in box.alerts[0]["message"]
            hall.twin.door_open = False
            hall.recover()
            hall.run(3.5)
            assert box.titles[1:] == [f"Staff are no longer needed ({code})"]
            box.alerts.clear()


def test_a_fault_between_two_polls_is_not_missed(box):
    with WatchedHall(**box.settings) as hall:
        hall.until(lambda: hall.scene.moving)
        hall.poll = lambda: None
        hall.twin.inject("host_silent")
        hall.run(0.1)
        hall.recover()
        del hall.poll
        hall.poll()
        assert box.titles == ["Staff are needed (host_silent)"]


def test_a_power_cut_calls_staff_and_only_a_healthy_show_has_a_heartbeat(box, mocker):
    mocker.patch("hanoi_robot.exhibit.notifier.HEARTBEAT_S", 6)
    with WatchedHall(**box.settings) as hall:
        hall.run(6.1)
        assert len(box.beats) == 2
        hall.until(lambda: hall.scene.held)
        hall.restart()
        hall.run(6.1)
        assert hall.health == (False, "waiting", "power_cut")
        assert (box.titles, len(box.beats)) == (["Staff are needed (power_cut)"], 2)


def test_a_routine_wait_is_no_news_until_opening_time(box):
    start = datetime(2026, 3, 2, 8, 59, 55)
    with WatchedHall(start=start, hours="clock", auto_start=False, **box.settings) as hall:
        hall.restart()
        hall.run(4)
        assert (hall.health, box.titles) == ((True, "closed", None), [])
        hall.run(2)
        assert box.titles == ["Staff are needed (restart)"]


def test_a_camera_that_stays_blind_calls_staff(box, mocker):
    mocker.patch("hanoi_robot.exhibit.health_monitor.BLIND_S", 25)
    with WatchedHall(camera="sim", **box.settings) as hall:
        hall.until(lambda: hall.scene.moving)
        unplugged = NoPictureError("It is unplugged.")
        mocker.patch("hanoi_robot.simulator.camera.SimulatedCamera.latest", side_effect=unplugged)
        assert hall.until(lambda: box.alerts, within_s=60) >= 25
        assert box.titles == ["Staff are needed (camera)"]


def test_a_stalled_loop_is_unhealthy_and_calls_staff(box):
    with WatchedHall(**box.settings) as hall:
        hall.run(1)
        hall.clock.sleep(5)
        hall.poll()
        assert hall.health == (False, "out_of_order", "stalled")
        assert box.titles == ["Staff are needed (stalled)"]


def test_reminders_grow_rarer_and_a_failed_start_is_not_the_end():
    alarm = AlertSchedule()
    need = StaffNeed("collision", "", is_fault=True)
    told_h = [hour for hour in range(100) if alarm.update(need, hour * 3600)]
    assert told_h == [0, 1, 3, 7, 15, 31, 55, 79]
    assert alarm.update(None, 360_000) is None
    assert alarm.update(need, 360_001).title == "Staff are needed (collision)"


def test_a_server_that_hangs_changes_nothing_for_the_arm_or_another_address(box):
    def frames(**settings):
        with WatchedHall(**settings) as hall:
            hall.patience_s = 0
            played = []
            hall.machine.controller.on_frame.append(played.append)
            for _ in range(3):
                hall.run(4)
                hall.twin.inject("host_silent")
                hall.run(0.1)
                hall.recover()
            if settings:
                soon(lambda: hall.poll() or (len(box.alerts) == 5 and hung.alerts and hung.beats))
                assert (len(hung.alerts), len(hung.beats)) == (1, 1)
                assert sum(each.name == "alert" for each in threading.enumerate()) <= 3
        shutil.rmtree(hall.machine.folder)
        return played

    with Mailbox() as hung:
        hung.answering.clear()
        urls = [f"{hung.alert_url}?rto=600", box.alert_url]
        assert frames(alert_urls=urls, heartbeat_url=hung.heartbeat_url) == frames()


def test_the_newest_alerts_wait_for_a_server_that_is_down(box, caplog):
    notifier = Notifier(ClockCalendar(ManualClock()))
    settings = Settings(alert_urls=[box.alert_url])
    box.status = 500
    tried_s = []
    news = [Alert(str(number), "text") for number in range(15)]
    for now_s in range(0, 300, 10):
        notifier.send([] if now_s else news, settings, now_s)
        notifier.flush(30)
        tried_s += [now_s] * len(box.alerts)
        box.alerts.clear()
    assert tried_s == [0, 40, 110, 240]
    box.status = 200
    notifier.send([], settings, 1000)
    notifier.flush(30)
    assert box.titles == [alert.title for alert in news[-KEPT_ALERTS:]]
    assert caplog.text.count("alert address 1 cannot be reached") == 1


def test_the_test_of_a_server_that_hangs_ends(box, monkeypatch):
    monkeypatch.setattr(alert_senders, "TIMEOUT_S", 0.2)
    box.answering.clear()
    result = try_addresses(Settings(**box.settings))
    assert (result.alerts, result.failed_addresses, result.heartbeat) == ("failed", [1], "failed")


def test_the_test_of_several_addresses_fails_if_any_one_does(box):
    with Mailbox() as broken:
        broken.status = 500
        outcomes = try_addresses(Settings(alert_urls=[box.alert_url, broken.alert_url]))
    assert box.alerts
    assert (outcomes.alerts, outcomes.heartbeat) == ("failed", "off")


def test_the_figures_count_hours_on_each_day_and_retries():
    with WatchedHall(start=datetime(2026, 3, 2, 23, 59, 50)) as hall:
        hall.run(15)
        hall.staff.park()
        powered_s = 15 + hall.until(lambda: hall.show.arm.is_off)
        hall.run(30 - powered_s)
        for told in hall.machine.controller.on_surprise:
            told(Missed(Move(1, "A", "B"), 1))
        hall.restart()
        today, yesterday = hall.show.statistics.days
        assert [day.uptime_h * 3600 for day in (yesterday, today)] == pytest.approx([10, 20], abs=2)
        assert (today.powered_h + yesterday.powered_h) * 3600 == pytest.approx(powered_s, abs=1)
        assert (yesterday.retries, today.retries) == (0, 1)
