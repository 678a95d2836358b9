"""Stop, a lost connection and letting go, on a crane that the page drives."""

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultError, HanoiError
from hanoi_robot.planner import Arrangement
from hanoi_robot.workshop.page.arm import taking_arm
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.page.seat import SILENCE_S

START = Arrangement.tower(2)
GOAL = Arrangement.tower(2, "C")
BRAKING_TICKS = 30


class Phone:
    """Follows a script, a step at a time. Each is a generator that yields to wait for a tick."""

    def __init__(self, arm):
        self.arm = arm
        self.page = arm.page
        self.controller = arm.machine.controller
        self.is_in_touch = True
        self.page.take_over("phone")

    def follow(self, script):
        def each_tick(_):
            if self.is_in_touch:
                self.news = self.page.news_for("phone", -1)
            next(script, None)

        self.controller.on_scene.append(each_tick)

    def until(self, title):
        for _ in range(3000):
            if self.page.screen.title == title:
                yield
                return
            yield
        raise AssertionError(f"{self.page.screen.title} is shown, and not {title}.")

    def until_a_disk_is_held(self):
        while not self.controller.scene.held:
            yield

    def see_it_hold(self):
        yield from range(BRAKING_TICKS)
        before = self.controller.scene.frame
        yield from range(100)
        scene = self.controller.scene
        assert (scene.frame, scene.energised) == (before, True)

    def press(self, button, ticked=False):
        news = self.page.news_for("phone", -1)
        return self.page.press(
            "phone", news["number"], button, seen_s=news["time_s"], ticked=ticked
        )


@pytest.fixture
def phone(mocker):
    for module in ("page", "arm"):
        mocker.patch(f"hanoi_robot.workshop.page.{module}.FRAME_S", 0)
    clock = ManualClock()
    with taking_arm(Page(clock), choose_arm("crane"), clock) as arm:
        arm.call(ask.Correct(START, "a test"))
        yield Phone(arm)


def solve(phone, script):
    phone.follow(script)
    with phone.arm.energised():
        phone.arm.call(ask.Solve(GOAL))


def test_a_lost_connection_holds_the_arm_until_the_owner_says_to_go_on(phone):
    def script():
        yield from phone.until_a_disk_is_held()
        phone.is_in_touch = False
        lost_s = phone.controller.clock.now()
        yield from phone.until("The arm holds still")
        assert phone.controller.clock.now() - lost_s < SILENCE_S + 0.1
        phone.is_in_touch = True
        yield from phone.see_it_hold()
        assert phone.press("go on")
        followed.append(True)

    followed = []
    solve(phone, script())
    assert (phone.controller.scene.stacks["C"], followed) == ([2, 1], [True])


def test_a_reload_holds_the_arm_at_once_and_giving_up_does_not_release_it(phone):
    def script():
        yield from phone.until_a_disk_is_held()
        phone.page.leave("phone")
        yield
        assert phone.page.screen.title == "The arm holds still"
        assert phone.press("give up")
        yield from phone.until("The arm has stopped")
        yield from phone.see_it_hold()
        assert phone.press("park")

    with pytest.raises(FaultError):
        solve(phone, script())
    belief = phone.controller.scene.belief
    assert (str(belief.arrangement), belief.parked, belief.powered) == ("A:2 B:1", True, False)


def test_stop_freezes_the_arm_and_only_a_ticked_press_lets_it_go(phone):
    def script():
        yield from phone.until_a_disk_is_held()
        phone.page.stop.set()
        yield from range(2)
        assert phone.controller.scene.state is ArmState.STOPPED
        yield from phone.until("The arm has stopped")
        assert phone.page.screen.held_back
        phone.page.stop.set()
        assert not phone.press("release")
        yield from phone.see_it_hold()
        assert phone.press("release", ticked=True)
        yield from phone.until("Lay the arm at rest")
        assert not phone.controller.scene.belief.powered
        assert phone.press("rest")

    with pytest.raises(HanoiError, match="told to stop"):
        solve(phone, script())
    assert phone.controller.scene.belief.parked


def test_stop_between_two_moves_keeps_the_next_from_starting(phone):
    def script():
        yield from phone.until("Ready?")
        assert phone.press("yes")
        phone.page.stop.set()
        yield from phone.until("The arm holds still")
        yield from phone.see_it_hold()
        assert phone.controller.scene.belief.in_doubt is None
        assert phone.press("go on")
        followed.append(True)

    followed = []
    phone.follow(script())
    with phone.arm.energised():
        phone.controller.run_until(lambda: phone.controller.scene.state is ArmState.IDLE)
        phone.arm.ask(Screen("Ready?", "", {"yes": Button("Yes")}))
        phone.controller.tick()
        phone.arm.call(ask.Solve(GOAL))
    assert followed


def test_a_stop_just_before_the_arm_is_switched_on_is_not_lost(phone):
    def script():
        yield from phone.until("The arm has stopped")
        assert phone.controller.scene.frame.pose == phone.controller.motion.rest.pose
        assert phone.press("park")

    phone.page.stop.set()
    phone.controller.tick()
    with pytest.raises(HanoiError, match="told to stop"):
        solve(phone, script())
