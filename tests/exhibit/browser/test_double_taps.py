"""A second tap does nothing, whatever has come to lie under it."""

from playwright.sync_api import expect

from benchmarks.exhibit_taps import Crowd
from testbed.exhibit.fingers import (
    button,
    enter,
    expected,
    hold_the_arm,
    make,
    press,
    sees,
    sign_in,
    think,
    way_home,
)

SPY_ON_FETCH = """() => {
    window.realFetch ??= fetch;
    window.sent = [];
    window.fetch = (path, options) => {
        sent.push(options.method);
        return realFetch(path, options);
    };
}"""
RIGHT_THERE = """([from, to]) => {
    const { x, y, width, height } = from;
    to.style.cssText = `position: fixed; z-index: 9; left: ${x}px; top: ${y}px;
        width: ${width}px; height: ${height}px`;
}"""


def double_tap(page, first, second, meanwhile=lambda: None, aside_px=0, more=0):
    """Tap `first`, and 350 ms later `second`, which is put under the finger as some layout might.

    The taps carry their own times, so a busy machine cannot stretch the gap. `more` taps follow.
    """
    first.scroll_into_view_if_needed()
    if first.get_attribute("data-moves") is not None:
        page.wait_for_timeout(700)  # It has only just appeared.
    box = first.bounding_box()
    input_ = page.context.new_cdp_session(page)
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    began_s = page.evaluate("(performance.timeOrigin + performance.now()) / 1000")

    def tap_at(timestamp):
        for kind in "mousePressed", "mouseReleased":
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": timestamp}
            input_.send("Input.dispatchMouseEvent", event | place)

    page.keyboard.press("Shift")
    tap_at(began_s)
    meanwhile()
    place["x"] += aside_px
    box["x"] += aside_px
    expect(second).to_be_enabled()
    page.evaluate(RIGHT_THERE, [box, moved := second.element_handle()])
    page.evaluate(SPY_ON_FETCH)
    for count in range(1, 2 + more):
        tap_at(began_s + 0.35 * count)
    assert set(page.evaluate("sent")) <= {"GET"}
    moved.evaluate("control => control.style.cssText = ''")


def test_a_visitors_second_tap_neither_resumes_nor_undoes_nor_finishes(exhibit, visit):
    page = visit()
    double_tap(page, button(page, "Pause"), button(page, "Go on"), more=15)
    think(page)
    button(page, "Go on").press("Enter")
    expect(button(page, "Pause")).to_be_visible()
    page.keyboard.press("Enter")  # If that is ignored as a second tap, Pause takes the third.
    page.keyboard.press("Enter")
    sees(page, "Paused", "#caption")
    press(page, "Go on")

    def playing():
        exhibit.wait_for(lambda state: state["turn"] and state["turn"]["result"] is None)
        exhibit.wind(until=lambda show: show.turn.phase == "playing")

    enter(page, "Play")
    press(page, "2", "Start")
    playing()
    make(page, *way_home(exhibit)[:2])
    double_tap(page, button(page, "Undo"), button(page, "Undo"))
    exhibit.wind(until=lambda show: not show.turn.pending_moves)
    make(page, *way_home(exhibit))
    exhibit.wind(until=lambda show: show.turn.result)
    double_tap(page, button(page, "Play again"), button(page, "Finish it for me"), playing)


def test_staffs_second_tap_neither_starts_nor_drops_the_arm(exhibit, visit):
    page = visit()
    start = "Start the show"
    exhibit.pace = 2
    holding = page.get_by_label("I am holding the arm")
    sign_in(page)
    sees(page, "Move ", "#caption")
    double_tap(page, button(page, "Stop the arm"), page.locator("label.sure"))
    expect(holding).not_to_be_checked()
    hold_the_arm(page)
    double_tap(page, button(page, "Clear the fault"), button(page, start))
    press(page, start)
    sees(page, "The show is running")
    press(page, "Stop the arm")
    sees(page, "The arm was stopped")
    expect(holding).not_to_be_checked()
    hold_the_arm(page)
    press(page, "Switch the servos off", "The arm lies at rest", "Clear the fault")
    double_tap(page, button(page, "The table looks like this"), button(page, start))
    assert not exhibit.state()["energised"]


def test_a_tap_far_from_the_last_does_not_reach_a_control_that_has_just_appeared(exhibit, visit):
    page = visit()
    exhibit.pace = 4
    sign_in(page)
    sees(page, "Move ", "#caption")
    double_tap(page, button(page, "Stop the arm"), page.locator("label.sure"), aside_px=-40)
    expect(page.get_by_label("I am holding the arm")).not_to_be_checked()
    double_tap(page, button(page, "Clear the fault"), button(page, "Start the show"), aside_px=40)
    page.wait_for_timeout(700)
    button(page, "Start the show").click()
    sees(page, "The show is running")


def test_a_slice_of_the_random_crowd(exhibit, visit):
    page = visit()
    crowd = Crowd(page, exhibit, seed=1)
    for _ in range(12):
        crowd.step()
    assert not crowd.wrongs
    assert crowd.counts["claims checked"] > 12
    expected(page, "status of 4")
