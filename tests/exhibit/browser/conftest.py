"""Loading the page costs more than most tests do, so they share two screens that stay open.

Each test has a new exhibit on the same port, which those screens take for a restarted server.
"""

import pytest
from playwright.sync_api import expect

from hanoi_robot.web.server import LOOPBACK, listen, url_of
from testbed.browser import browse, launched, watched_page  # noqa: F401
from testbed.exhibit.fingers import hide_picture
from testbed.exhibit.freezable import FreezableExhibit

SCREEN = {"width": 720, "height": 540}
# A hidden tab gives up its stream, and opens it again when it is shown.
SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { configurable: true, value: hidden });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
FORGET_ALL = """async () => (await import("/page/store.js")).update({
    state: null, language: null, screen: "home", local: {}, message: null, staff: null, drafts: {},
})"""


@pytest.fixture(scope="package")
def chromium(need):
    with launched(need) as browser:
        yield browser


@pytest.fixture(scope="package")
def listener():
    with listen(LOOPBACK, 0) as listener:
        yield listener


@pytest.fixture(scope="package")
def open_screens(chromium):
    return {}


@pytest.fixture
def exhibit_options():
    """What a test, or a module, wants to differ from three disks on A and patient timeouts."""
    return {}


@pytest.fixture
def exhibit(listener, exhibit_options):
    """The show's time stands still until a test sets a pace, or winds it on."""
    with FreezableExhibit(pace=0, listener=listener, **{"patient": True} | exhibit_options) as live:
        yield live


@pytest.fixture
def visit(exhibit, chromium, listener, open_screens):
    """Return a function that gives a screen as a new visitor finds it.

    The `second` screen also has `page.clock`. A console error on either fails the test.
    """
    used = []

    def open_screen(*, second=False, picture=False):
        was_open = second in open_screens
        if not was_open:
            url = url_of(listener)
            page = watched_page(
                chromium, url, viewport=SCREEN, reduced_motion="reduce", has_touch=True
            )
            if second:
                page.clock.install()
            page.goto(url)
            open_screens[second] = page
        else:
            page = open_screens[second]
            page.evaluate(FORGET_ALL)
            page.evaluate(SET_HIDDEN, False)
        used.append(page)
        hide_picture(page, hidden=not picture)
        expect(page.locator("section.home, section.turn, section.notice")).to_be_visible()
        if was_open:
            page.complaints.clear()  # They concern the end of the last test's exhibit.
        return page

    yield open_screen
    for page in used:
        page.evaluate(SET_HIDDEN, True)
        page.evaluate(FORGET_ALL)
        page.unroute_all()
        if page.viewport_size != SCREEN:
            page.set_viewport_size(SCREEN)
    assert not [complaint for page in used for complaint in page.complaints]
