"""From every trouble, the steps that the page is given lead back to a running show."""

from contextlib import suppress
from datetime import timedelta

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.journal import Journal, JournalError
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import FaultCode, InputError, MachineError
from hanoi_robot.exhibit.turn import Timeouts, TurnMode
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.rigs import shipped

GRAVE = ["release", "rest", "disks", "start"]


def runs_again(hall):
    moves = hall.show.statistics.today.moves
    hall.until(lambda: hall.show.statistics.today.moves == moves + 2, within_s=15)
    assert hall.state.status == "open"


def test_every_fault_stops_the_show_until_staff_have_seen_to_it():
    with Hall() as hall:
        for code in FaultCode:
            hall.until(lambda: hall.scene.held)
            hall.twin.inject(code)
            hall.run(0.2)
            pose = hall.scene.frame.pose
            hall.visitors.resume()
            hall.run(0.5)
            assert (hall.state.status, hall.scene.frame.pose) == ("out_of_order", pose)
            assert hall.staff_status.fault.code == code
            hall.twin.door_open = False
            assert hall.recover() == (["clear", "start"] if code.can_go_on else GRAVE)
            runs_again(hall)
        assert [fault.code for fault in hall.show.statistics.tally.faults] == list(FaultCode)[::-1]


def test_a_check_that_falls_due_during_a_fault_has_the_arm_parked_first():
    with Hall(check_each_morning=True) as hall:
        hall.tick()
        hall.recover()
        hall.until(lambda: hall.scene.held)
        hall.staff.stop()
        hall.calendar.start += timedelta(days=1)
        hall.run(0.2)
        assert hall.staff.needs == ["clear", "park", "disks", "start"]
        assert hall.recover() == ["clear", "park", "disks", "start"]
        runs_again(hall)


def test_an_open_door_cannot_be_cleared_and_ends_the_turn():
    with Hall() as hall:
        hall.visitors.play(TurnMode.RACE, None, "")
        hall.until(lambda: hall.scene.held)
        hall.twin.inject("stop_switch")
        hall.run(0.2)
        hall.staff.clear()
        hall.run(0.2)
        assert (hall.staff.needs, hall.state.turn) == (["clear", "start"], None)
        assert hall.show.statistics.today.faults == 1
        with pytest.raises(ApiError, match="start cannot be done now"):
            hall.staff.start()


def test_a_stop_is_not_undone_by_a_start_in_the_same_tick():
    with Hall() as hall:
        hall.staff.park()
        hall.staff.stop()
        with pytest.raises(ApiError):
            hall.staff.start()
        hall.tick()
        assert hall.staff.needs == ["start"]


@pytest.mark.parametrize("asked_by", ["staff", "shutdown"])
def test_a_cleared_arm_stays_still_until_it_is_asked_to_park(asked_by):
    with Hall(timeouts=Timeouts(pause_s=2)) as hall:
        hall.until(lambda: hall.scene.held)
        hall.staff.stop()
        hall.run(0.1)
        hall.staff.clear()
        pose = hall.scene.frame.pose
        for press in hall.visitors.resume, hall.visitors.pause:
            press()
            hall.run(5)
            assert (hall.scene.frame.pose, hall.state.paused_s) == (pose, None)
        if asked_by == "staff":
            hall.staff.park()
        else:
            hall.show.ending = True
        hall.until(lambda: not hall.scene.energised, within_s=8)
        assert hall.scene.belief.parked
        assert hall.staff.needs == ["start"]


def test_the_disk_count_changes_only_with_the_arm_parked():
    with Hall(rig=shipped("braccio")) as hall:
        hall.until(lambda: hall.scene.held)
        with pytest.raises(ApiError, match="steps are: stop, park"):
            hall.staff.set_disks(Arrangement.tower(4))
        hall.staff.park()
        hall.until(lambda: "disks" in hall.staff.actions)
        with pytest.raises(ApiError, match="at most 5 disks"):
            hall.staff.set_disks(Arrangement.tower(6))
        hall.staff.set_disks(Arrangement.tower(4, "B"))
        assert "start" not in hall.staff.actions  # Not before the controller knows of them.
        assert hall.recover() == ["start"]
        runs_again(hall)
        assert (len(hall.twin.world().disks), hall.state.moves_total) == (4, 15)


def test_speed_applies_to_the_running_show():
    with Hall() as hall:
        full_s = hall.state.seconds_per_move
        hall.show.settings_store.change({"speed": 0.5})
        took_s = hall.until(lambda: hall.state.moves_made == 3)
        assert hall.state.seconds_per_move == pytest.approx(2 * full_s, abs=0.02)
        assert took_s > 3 * 1.8 * full_s


def test_a_device_that_will_not_open_is_a_fault_and_is_tried_again_only_by_staff(mocker):
    with Hall() as hall:
        start = mocker.patch.object(hall.twin, "start", side_effect=MachineError("No board."))
        hall.run(2)
        assert (hall.staff_status.fault.message, start.call_count) == ("No board.", 1)
        mocker.stop(start)
        assert "clear" in hall.staff.actions
        assert hall.recover() == ["start"]
        runs_again(hall)


@pytest.mark.parametrize("after_s", [0, 1])
def test_a_full_card(mocker, after_s):
    with Hall() as hall:
        hall.run(after_s)
        write = mocker.patch.object(Journal, "write", side_effect=JournalError("It is full."))
        hall.until(lambda: hall.show.arm.scene.fault)
        assert hall.staff_status.fault.code == "journal_failed"
        mocker.stop(write)
        assert hall.recover() == ["clear", "start"]
        runs_again(hall)


def test_an_arm_with_no_way_home_is_released_by_hand(mocker):
    with Hall() as hall:
        hall.until(lambda: hall.scene.held)
        park = mocker.patch.object(Choreographer, "park", side_effect=InputError("No path."))
        hall.staff.park()
        hall.until(lambda: hall.show.arm.scene.fault)
        hall.run(1)
        assert park.call_count == 1
        assert hall.recover() == ["release", "rest", "clear", "disks", "start"]
        runs_again(hall)


class RealHall(Hall):
    """The program takes the twin for a real arm, whose disks it can neither see nor restack."""

    def assemble(self):
        player = Player(self.rig, self.twin, self.clock)
        return assemble(choose_arm(self.rig, "pwm"), clock=self.clock, driver=player)


def test_a_real_arm_waits_for_staff_at_first_and_after_a_crash_ends_its_old_pulses(mocker):
    with RealHall(auto_start=True) as hall:
        hall.run(1)
        status = hall.staff_status
        assert (status.reason, hall.scene.energised) == ("first_start", False)
        assert [warning.key for warning in status.warnings] == ["uncalibrated"]
        assert (hall.show.settings.speed, hall.show.settings.rest_min) == (0.5, 3)
        assert hall.recover() == ["rest", "disks", "start"]
        hall.until(lambda: hall.scene.moving)
        hall.run(0.3)
        hall.restart()
        start = mocker.spy(hall.twin, "start")
        end = mocker.spy(hall.twin, "end")
        assert hall.staff.actions == ["stop", "release"]
        assert hall.recover() == GRAVE
        assert (start.call_count, end.call_count) == (0, 1)
        runs_again(hall)


@pytest.fixture
def crashed():
    """A real arm's process has died in mid-move, and staff have pressed Stop."""
    with RealHall(auto_start=True) as hall:
        hall.recover()
        hall.until(lambda: hall.scene.moving)
        hall.restart()
        hall.staff.stop()
        hall.run(0.1)
        yield hall


def test_a_stop_after_a_crash_does_not_keep_the_servos_from_being_switched_off(crashed, mocker):
    end = mocker.spy(crashed.twin, "end")
    assert crashed.state.energised
    crashed.staff.release()
    crashed.run(0.1)
    assert (end.call_count, crashed.state.energised) == (1, False)
    assert crashed.recover() == ["rest", "clear", "disks", "start"]


def test_the_page_does_not_move_on_until_the_power_off_is_confirmed(crashed, mocker):
    end = mocker.patch.object(crashed.twin, "end", side_effect=OSError("the bus has gone"))
    crashed.staff.release()
    crashed.run(0.1)
    assert (crashed.staff.needs[0], crashed.staff.actions) == ("release", ["stop", "release"])
    assert "may still be on" in crashed.staff_status.fault.message
    mocker.stop(end)
    assert crashed.recover() == GRAVE


def test_an_arm_that_a_crash_left_holding_is_not_closed_until_its_servos_are_off(crashed):
    crashed.until(crashed.staff.release().done)
    crashed.recover()
    crashed.until(lambda: crashed.scene.moving)
    crashed.show.settings_store.change({"hours": "clock", "closes": "09:30"})
    crashed.restart()
    crashed.tick()
    assert (crashed.state.status, crashed.staff_status.reason) == ("waiting", "power_cut")
    crashed.until(crashed.staff.release().done)
    assert crashed.state.status == "closed"


def test_a_change_of_disks_that_was_never_confirmed_outlasts_a_restart_and_is_no_power_cut():
    with Hall() as hall:
        with pytest.raises(ApiError):
            hall.staff.doubt_disks()
        hall.staff.park()
        hall.until(lambda: "disks" in hall.staff.actions)
        hall.staff.doubt_disks()
        assert "start" not in hall.staff.actions
        hall.tick()
        hall.restart()
        hall.run(1)
        assert (hall.staff_status.reason, hall.staff.needs) == ("in_doubt", ["disks", "start"])


def test_a_check_of_the_disks_counts_only_once_it_is_stored(mocker):
    with RealHall() as hall:
        hall.staff.rest()
        hall.run(0.1)
        write = mocker.patch.object(Journal, "write", side_effect=JournalError("It is full."))
        hall.staff.set_disks(hall.table())
        hall.run(0.1)
        assert hall.staff.needs == ["disks", "start"]
        mocker.stop(write)
        assert hall.recover() == ["disks", "start"]


@pytest.mark.parametrize("rest_due", [True, False])
def test_renewed_pauses_cannot_keep_the_servos_under_load_for_ever(rest_due):
    with Hall(rest_min=1) as hall:
        hall.until(lambda: hall.scene.held)
        if rest_due:
            hall.tire_after(1)
        began_s = hall.clock.now()
        while hall.scene.energised if rest_due else hall.scene.held:
            with suppress(ApiError):
                hall.visitors.pause()
            hall.run(0.5)
            assert hall.clock.now() - began_s < (70 if rest_due else 100)
        assert hall.clock.now() - began_s > 60
