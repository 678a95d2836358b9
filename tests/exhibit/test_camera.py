"""The show with a camera: looking before waking, waits, surprises, and the supervised mode."""

import pytest

from hanoi_robot.control.requests import CannotSeeError
from hanoi_robot.exhibit.turn import Timeouts, TurnMode
from hanoi_robot.planner import Arrangement
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall

SPREAD = Arrangement.from_dict({"A": [], "B": [2], "C": [1]})


@pytest.fixture
def hall():
    with Hall(camera="sim", timeouts=Timeouts(pause_s=1, stack_s=8), supervised=True) as hall:
        yield hall


def stays_off(hall, seconds):
    for _ in range(seconds * 50):
        hall.tick()
        assert not hall.scene.belief.powered


def drop_a_disk(hall):
    hall.until(lambda: hall.twin.world().held)
    start_mm = hall.twin.world().disks[0].y_mm
    hall.until(lambda: abs(hall.twin.world().disks[0].y_mm - start_mm) > 45)
    hall.twin.fumble()


def invited(hall):
    turn = hall.visitors.stack("")
    hall.until(lambda: turn.can_go)
    return turn


def test_it_looks_before_it_wakes_and_no_check_is_due(hall):
    hall.show.settings_store.change({"check_each_morning": True})
    hall.twin.arrange(SPREAD)
    hall.twin.hand = True
    stays_off(hall, 1)
    assert (hall.state.status, hall.state.camera_wait) == ("open", "hand")
    hall.twin.hand = False
    hall.until(lambda: hall.scene.energised)
    assert (hall.scene.arrangement, hall.state.camera_wait) == (SPREAD, None)


def test_moved_disks_end_a_turn_and_the_show_plans_again(hall):
    turn = hall.visitors.play(TurnMode.PLAY, 2, "")
    hall.until(lambda: hall.scene.state == "idle")
    hall.twin.arrange(SPREAD)
    hall.visitors.move(turn.token, "A", "B")
    hall.until(lambda: turn.result, 15)
    assert (hall.state.turn.result, hall.scene.arrangement) == ("rearranged", SPREAD)
    hall.visitors.leave(turn.token)
    hall.until(lambda: hall.show.statistics.today.solves)
    assert hall.table() == hall.scene.arrangement


@pytest.mark.parametrize("cause", ["rest", "closing", "patience"])
def test_a_wait_for_a_view_does_not_keep_the_servos_on(hall, cause, monkeypatch):
    turn = hall.visitors.challenge(SPREAD, "")
    hall.until(lambda: hall.twin.world().held)
    hall.twin.hand = True
    hall.until(lambda: hall.state.camera_wait == "hand")
    if cause == "rest":
        hall.show.settings_store.change({"rest_min": 3})
        hall.tire_after(1)
    elif cause == "closing":
        hall.show.settings_store.change({"hours": "clock", "closes": "09:30"})
    else:
        monkeypatch.setattr("hanoi_robot.exhibit.show.LONGEST_VIEW_WAIT_S", 2.5)
    hall.until(lambda: hall.show.arm.is_off, 4)
    stays_off(hall, 1)
    assert hall.scene.fault is None
    assert hall.show.turn is None or turn.result == "unseen"


def test_after_a_drop_staff_put_it_right_look_and_start(hall):
    drop_a_disk(hall)
    hall.until(lambda: hall.scene.fault)
    assert hall.staff.needs == ["disks", "start"]
    assert ".jpg" not in hall.state.model_dump_json()
    hall.until((answer := hall.staff.look()).done)
    assert isinstance(answer.exception(), CannotSeeError)
    assert hall.staff.needs == ["disks", "start"]
    hall.twin.arrange(SPREAD)
    hall.until(hall.staff.look().done)
    stays_off(hall, 1)
    assert (hall.recover(), hall.scene.arrangement) == (["start"], SPREAD)
    hall.until(lambda: hall.scene.energised)


def test_a_disk_too_many_at_waking_calls_staff():
    with Hall(camera="sim") as hall:
        hall.twin.arrange(Arrangement.from_dict({"A": [2, 1], "B": [3], "C": []}))
        hall.until(lambda: hall.show.wait_reason, 5)
        hall.twin.arrange(SPREAD)
        stays_off(hall, 1)
        assert (hall.staff_status.reason, hall.staff.needs) == ("disks", ["disks", "start"])
        with pytest.raises(ApiError):  # The setting is off.
            hall.visitors.stack("")


def test_stacking_needs_the_setting_and_the_setting_needs_a_camera():
    with Hall() as hall, pytest.raises(ApiError, match="needs a camera"):
        hall.show.settings_store.change({"supervised": True})
    with Hall(camera="sim") as hall, pytest.raises(ApiError, match="no new turn"):
        hall.visitors.stack("")


def test_a_visitor_stacks_the_disks_and_the_robot_solves(hall):
    hall.until(lambda: hall.twin.world().held)
    turn = hall.visitors.stack("")
    hall.until(lambda: turn.phase == "stacking")
    assert not hall.scene.belief.powered
    hall.run(0.35)
    with pytest.raises(ApiError):
        hall.visitors.own_unpaused_turn(turn.token).go()
    hall.twin.arrange(SPREAD)
    hall.twin.hand = True
    stays_off(hall, 1)
    hall.visitors.own_unpaused_turn(turn.token).go()
    stays_off(hall, 3)
    assert (turn.phase, hall.state.turn.problem) == ("stacking", "hand")
    hall.twin.hand = False
    hall.visitors.own_unpaused_turn(turn.token).go()
    stays_off(hall, 3)
    hall.until(lambda: turn.result)
    assert (turn.result, turn.board, hall.table()) == ("built", turn.goal, turn.goal)


@pytest.mark.parametrize("upset", ["hand", "moved", "pause"])
def test_an_upset_in_the_countdown_needs_another_go(hall, upset):
    turn = invited(hall)
    hall.visitors.own_unpaused_turn(turn.token).go()
    hall.until(lambda: turn.phase == "countdown")
    hall.twin.hand = upset == "hand"
    if upset == "moved":
        hall.twin.arrange(SPREAD)
    elif upset == "pause":
        hall.visitors.pause()
    stays_off(hall, 5)
    hall.twin.hand = False
    stays_off(hall, 1)
    assert turn.phase == "stacking"


def test_an_abandoned_turn_leaves_the_arm_off_until_go_or_staff(hall):
    turn = invited(hall)
    with pytest.raises(ApiError):
        hall.visitors.play(TurnMode.PLAY, 2, turn.token)
    stays_off(hall, 10)
    assert (hall.state.turn, hall.state.status, hall.state.can_stack) == (None, "waiting", True)
    turn = invited(hall)
    hall.visitors.own_unpaused_turn(turn.token).go()
    hall.until(lambda: turn.phase == "countdown")
    hall.visitors.leave(turn.token)
    stays_off(hall, 5)
    assert hall.recover() == ["disks", "start"]
    hall.until(lambda: hall.scene.energised)


def test_switching_the_mode_off_ends_a_turn_unless_the_arm_has_started(hall):
    for moment in ("preparing", "stacking", "paused", "looking", "countdown"):
        turn = hall.visitors.stack("") if moment == "preparing" else invited(hall)
        if moment == "paused":
            hall.visitors.pause()
        if moment in ("looking", "countdown"):
            hall.visitors.own_unpaused_turn(turn.token).go()
        if moment == "countdown":
            hall.until(lambda: hall.show.turn.phase == "countdown")
        hall.show.settings_store.change({"supervised": False})
        hall.tick()
        assert hall.state.turn is None, moment
        assert not hall.state.can_stack
        with pytest.raises(ApiError):
            hall.visitors.own_unpaused_turn(turn.token).go()
        stays_off(hall, 4)
        assert hall.staff_status.reason == "hands"
        assert hall.staff.needs == ["disks", "start"]
        hall.show.settings_store.change({"supervised": True})

    turn = invited(hall)
    hall.visitors.own_unpaused_turn(turn.token).go()
    hall.until(lambda: turn.phase == "finishing")
    hall.show.settings_store.change({"supervised": False})
    hall.run(0.1)
    assert hall.show.turn is turn


def test_a_restart_does_not_wake_the_arm_under_a_visitors_hands(hall):
    invited(hall)
    hall.restart()
    stays_off(hall, 2)
