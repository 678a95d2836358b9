"""A whole teaching, with a script in the owner's place and no browser."""

import signal
from functools import partial

import cv2
import pytest

from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.control.cameras import camera_source
from hanoi_robot.control.journal import recall
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.vision.teaching import teaching_arrangements
from hanoi_robot.workshop.camera import session
from hanoi_robot.workshop.camera.session import TeachingSession
from hanoi_robot.workshop.page.page import Page
from tests.vision.scenes import LESSONS
from tests.workshop.camera.puzzle import BRACCIO, RIG, right_clicks


class EndOfScriptError(Exception):
    """The scripted owner has seen all that the test is about."""


@pytest.fixture
def owner(monkeypatch):
    """Return a function that sets the owner's script, and returns the steps that are still to do.

    A step is a screen's title, and the button to press there or a function to call with the page.
    A screen that waits for an answer must be the next step's.
    """
    script = []
    show = Page.show

    def show_and_answer(page, screen):
        showing = show(page, screen)
        if script and screen.title.startswith(script[0][0]):
            _, answer = script.pop(0)
            showing.pressed = answer(page) if callable(answer) else answer
            showing.answered.set()
        else:
            assert not screen.buttons, screen
        return showing

    def follow(*steps):
        script.extend(steps)
        return script

    monkeypatch.setattr(Page, "show", show_and_answer)
    monkeypatch.setattr(Page, "is_attended", True)
    return follow


def mark(rig):
    """Return the step in which the owner marks a rig's pegs rightly."""

    def click_and_go_on(page):
        assert page.screen.calls["marks"](list(map(tuple, right_clicks(rig))))["outlines"]
        return "next"

    return "Mark the", click_and_go_on


def test_the_arm_stacks_the_disks(owner):
    arm = choose_arm(RIG)

    def start(page):
        assert recall(arm.folder, RIG) is None
        assert page.screen.held_back
        assert page.screen.data["towers"]["peg_height_in_disks"] > 2
        return "start"

    left = owner(mark(RIG), ("Show the disks", "arm"), ("Before the arm moves", start))
    stored = TeachingSession(camera_source(arm, "sim"), Page(), ManualClock()).run()
    assert (stored.parent, left) == (arm.folder, [])
    belief = recall(arm.folder, RIG).belief
    assert belief.arrangement == list(teaching_arrangements(RIG))[-1]
    assert (belief.certain, belief.parked, belief.powered) == (True, True, False)


def test_stop_holds_the_arm_and_ctrl_c_parks_it(owner, cli, monkeypatch):
    arm = choose_arm(RIG)
    monkeypatch.setattr("hanoi_robot.cli.camera.choose_arm", lambda *_: arm)
    monkeypatch.setattr("webbrowser.open", lambda _: None)
    monkeypatch.setattr(
        session, "TeachingSession", partial(TeachingSession, arm_clock=ManualClock())
    )

    def park(page):
        assert page.screen.held_back, "The button that lets the arm fall must be held back."
        assert list(page.screen.buttons) == ["park", "release"]
        return "park"

    by_arm = [("Show the disks", "arm"), ("Before the arm moves", "start")]
    left = owner(
        mark(RIG),
        *by_arm,
        ("Picture 2", lambda page: page.stop.set()),
        ("The arm has stopped", park),
        *by_arm,
        ("Picture 2", lambda _: signal.raise_signal(signal.SIGINT)),
    )
    result = cli("camera", "teach", "--camera", "sim")
    assert (result.status, left) == (130, [])
    assert result.out.startswith("Teach the camera sim at http://127.0.0.1:")
    belief = recall(arm.folder, RIG).belief
    assert (belief.certain, belief.parked, belief.powered) == (True, True, False)


def test_the_real_arms_journal_stops_vouching_for_disks_moved_by_hand(owner, cli, tmp_path):
    def leave(_):
        raise EndOfScriptError

    file = str(tmp_path / "camera.png")
    cv2.imwrite(file, LESSONS[0].picture)
    assert cli("status", "--backend", "serial", "--set", "B").status == 0
    owner(("Mark the pegs", leave))
    with pytest.raises(EndOfScriptError):
        TeachingSession(camera_source(choose_arm(BRACCIO), file), Page()).run()
    assert not recall(real_arm_folder(BRACCIO), BRACCIO).belief.known
