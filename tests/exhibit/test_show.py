"""The show left to itself: the attract loop, pauses, rests, hours, checks and restarts."""

from datetime import timedelta

import pytest

from benchmarks.exhibit_day import Day
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.turn import TurnMode
from testbed.exhibit.hall import Hall
from testbed.exhibit.rigging import MONDAY_MORNING
from testbed.rigs import edited, four_pegs


def parked(hall):
    return hall.scene.belief.parked and not hall.scene.energised


def test_the_attract_loop_goes_there_and_back_and_says_why():
    with Hall(3) as hall:
        hall.until(lambda: hall.state.move)
        why = hall.state.why.model_dump(by_alias=True)
        assert why == {"disks": 2, "peg": "B", "so_that": {"disk": 3, "from": "A", "to": "C"}}
        took_s = hall.until(lambda: hall.state.moves_made == 7)
        assert hall.twin.world().stacks["C"] == [3, 2, 1]
        assert took_s == pytest.approx(7 * hall.state.seconds_per_move, rel=0.1)  # No gaps.
        hall.until(lambda: hall.scene.arrangement.stack("A") == (3, 2, 1))
        today = hall.show.statistics.today
        assert (today.moves, today.solves, today.faults) == (14, 2, 0)


def test_a_pause_holds_the_arm_still_and_lapses_unless_renewed():
    with Hall() as hall:
        hall.until(lambda: hall.scene.held)
        hall.visitors.pause()
        hall.run(1)
        pose = hall.scene.frame.pose
        hall.run(29)
        assert hall.state.paused_s in (30, 31)
        hall.visitors.pause()
        assert hall.until(lambda: hall.scene.frame.pose != pose) == pytest.approx(60, abs=0.3)
        assert hall.show.statistics.today.pauses == 1


def test_hammering_pause_and_resume_loses_no_disk():
    with Hall() as hall:
        for ticks in [1, 1, 2, 7, 1, 13, 3] * 12:
            hall.visitors.pause()
            hall.run(ticks * 0.02)
            hall.visitors.resume()
            hall.run(ticks * 0.04)
        hall.until(lambda: hall.twin.world().stacks["C"] == [2, 1])
        assert hall.state.status == "open"


def test_a_pause_keeps_a_parked_arm_from_waking():
    with Hall() as hall:
        hall.visitors.pause()
        hall.run(5)
        assert not hall.scene.energised
        hall.visitors.resume()
        assert hall.until(lambda: hall.scene.energised) < 0.1


def test_it_is_parked_by_closing_time_despite_a_turn_a_forgotten_pause_and_the_lowest_speed():
    closing = MONDAY_MORNING.replace(hour=17)
    with Hall(start=closing - timedelta(seconds=135), hours="clock", speed=0.2) as hall:
        hall.visitors.play(TurnMode.RACE, None, "")
        hall.until(lambda: hall.state.status == "closed")
        assert hall.scene.moving
        assert hall.state.turn is None
        hall.visitors.pause()
        hall.until(lambda: parked(hall))
        assert hall.calendar.now() < closing - timedelta(seconds=60)
        assert hall.state.opens_at == "2026-03-03T09:00"
        hall.clock.sleep(16 * 3600 + 120)
        hall.until(lambda: hall.scene.moving, within_s=2)


def test_a_rest_releases_the_servos_but_waits_for_the_visitor():
    with Hall(rest_min=0.25) as hall:
        hall.tire_after(3)
        token = hall.visitors.play(TurnMode.PLAY, None, "").token
        hall.run(5)
        assert hall.state.status == "open"
        hall.visitors.leave(token)
        with pytest.raises(InputError, match="no new turn"):
            hall.visitors.play(TurnMode.PLAY, None, "")
        hall.until(lambda: parked(hall), within_s=8)
        assert (hall.state.status, hall.state.back_in_s) == ("resting", 15)
        assert hall.until(lambda: hall.scene.energised) == pytest.approx(15, abs=0.2)
        assert hall.state.status == "open"


def test_a_check_after_so_many_solves_outlasts_a_restart():
    with Hall(1, check_every_solves=2) as hall:
        hall.until(lambda: hall.state.status == "waiting" and parked(hall))
        assert hall.show.statistics.today.solves == 2
        hall.restart()
        hall.run(1)
        assert (hall.staff_status.reason, hall.scene.energised) == ("check", False)
        assert hall.recover() == ["disks", "start"]
        hall.until(lambda: hall.scene.moving, within_s=2)


@pytest.mark.parametrize(("hours", "asks_after_restart"), [("always", False), ("after_boot", True)])
def test_the_morning_check_goes_by_the_date_unless_there_is_no_clock(hours, asks_after_restart):
    with Hall(1, check_each_morning=True, hours=hours) as hall:
        hall.tick()
        assert hall.recover() == ["disks", "start"]
        hall.restart()
        hall.tick()
        assert (hall.show.wait_reason == "check") == asks_after_restart
        hall.calendar.start += timedelta(days=1)
        hall.tick()
        assert hall.show.wait_reason == "check"


@pytest.mark.parametrize(
    ("auto_start", "clean", "reason", "steps"),
    [
        (True, True, None, []),
        (False, True, "restart", ["disks", "start"]),
        (True, False, "power_cut", ["rest", "disks", "start"]),
    ],
)
def test_a_restart_moves_nothing_without_auto_start_and_a_clean_park(
    auto_start, clean, reason, steps
):
    with Hall(auto_start=auto_start) as hall:
        hall.until(lambda: hall.scene.held)
        if clean:
            hall.staff.park()
            hall.until(lambda: parked(hall))
        hall.restart()
        hall.run(2)
        assert (hall.staff_status.reason, hall.scene.energised) == (reason, reason is None)
        assert (hall.staff_status.in_doubt is None) == clean
        assert hall.recover() == steps
        hall.until(lambda: hall.twin.world().stacks["C"] == [2, 1])


def test_four_pegs_play_but_not_with_so_many_disks_that_a_search_would_stall_the_arm():
    with pytest.raises(InputError, match="at most 5 disks"):
        Hall(rig=four_pegs())
    last = "C = { radius_mm = 360, angle_deg = 16 }"
    rig = edited((last, last + "\nD = { radius_mm = 360, angle_deg = 32 }"))
    with Hall(3, rig=rig) as hall:
        hall.until(lambda: hall.state.moves_made == hall.state.moves_total == 5)
        assert hall.twin.world().stacks["D"] == [3, 2, 1]


def test_a_slice_of_the_simulated_day():
    day = Day(hours=0.1, seed=3, disks=3, trouble_every_s=5).live()
    assert set(day.faults) == {"stop_switch", "stopped", "collision"}
    assert day.events["power cuts"] >= 2
    assert day.hall.show.statistics.today.moves > 10
