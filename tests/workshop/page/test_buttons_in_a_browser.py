"""What the page itself does with taps, keys and a second screen."""

import pytest
from playwright.sync_api import expect

from hanoi_robot.workshop.page.arm import LET_GO
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.page.server import serving_page
from testbed.browser import browse, chromium  # noqa: F401
from tests.exhibit.mailbox import soon

# ruff: noqa: F811

ASK = Screen("Ask", "<b>Well?</b>", {"y": Button("Yes", key="y")})


@pytest.fixture
def served(browse):
    """Yield a page, and a function that opens it in a new tab."""
    page = Page()
    tabs = []
    with serving_page(page, "127.0.0.1", 0) as addresses:

        def open_tab():
            tabs.append(browse(addresses.here))
            return tabs[-1]

        yield page, open_tab
        for tab in tabs:
            tab.goto("about:blank")


def test_repeated_taps_on_stop_do_not_let_the_arm_fall(served):
    page, open_tab = served
    tab = open_tab()
    tab.clock.install()
    tab.get_by_role("button", name="Stop").click()
    soon(page.stop.is_set)
    tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 60)
    showing = page.show(Screen("The arm has stopped", "", {"release": LET_GO}, held_back=True))
    release = tab.get_by_role("button", name="Let go")
    tick = tab.get_by_role("checkbox")
    while not release.count():
        tab.clock.run_for(50)
    for _ in range(4):
        tab.clock.run_for(600)
        tick.click(force=True)
        release.click(force=True)
    assert (showing.pressed, tick.is_checked()) == (None, False)
    tab.clock.resume()
    expect(tick).to_be_enabled()
    expect(release).to_be_disabled()
    tick.check()
    release.click()
    soon(lambda: showing.pressed == "release")


def test_a_key_that_is_held_down_counts_once_and_escape_stops(served):
    page, open_tab = served
    first = page.show(ASK)
    tab = open_tab()
    expect(tab.get_by_text("<b>Well?</b>")).to_be_visible()
    tab.keyboard.down("y")
    soon(lambda: first.pressed)
    second = page.show(ASK)
    expect(tab.get_by_role("button", name="Yes")).to_be_enabled()
    tab.keyboard.down("y")
    tab.keyboard.press("Escape")
    soon(page.stop.is_set)
    assert second.pressed is None


def test_a_second_screen_can_stop_the_arm_and_must_take_it_over_to_move_it(served):
    page, open_tab = served
    page.show(ASK)
    desk = open_tab()
    desk.get_by_role("button", name="Yes").click()
    soon(lambda: not page.is_asking)
    showing = page.show(ASK)
    phone = open_tab()
    expect(phone.get_by_text("Another screen has the arm")).to_be_visible()
    phone.get_by_role("button", name="Stop").click()
    soon(page.stop.is_set)
    phone.get_by_role("button", name="Use this screen").click()
    expect(desk.get_by_role("button", name="Yes")).to_be_disabled()
    phone.get_by_role("button", name="Yes").click()
    soon(lambda: showing.pressed)
