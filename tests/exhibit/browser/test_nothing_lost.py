"""Results, edits, taps and turns survive whatever else happens meanwhile."""

from playwright.sync_api import expect

from hanoi_robot.planner import Arrangement, Move
from testbed.exhibit.fingers import (
    begin,
    button,
    enter,
    expected,
    make,
    press,
    sees,
    sign_in,
    tap,
    way_home,
)
from tests.exhibit.mailbox import soon


def test_a_result_outlasts_a_rest_or_check(exhibit, visit):
    page = visit()
    show = exhibit.runner.show
    begin(page, exhibit, "Play", 2)
    exhibit.pace = 0
    exhibit.wind(until=lambda show: not show.arm.queue)
    show.settings_store.current = show.settings.model_copy(update={"work_min": 0.01, "rest_min": 3})
    make(page, *way_home(exhibit))
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "Perfect!")
    assert exhibit.state()["status"] == "resting"
    exhibit.set({"work_min": 1, "check_each_morning": True})
    exhibit.wait_for(lambda state: state["status"] == "waiting")
    press(page, "Back to the start")
    sees(page, "waiting for a member of staff")


def test_a_turn_outlives_a_lost_answer_and_with_its_language_a_reload(exhibit, visit):
    page = visit()
    page.route("**/api/v1/turn", lambda route: (route.fetch(), route.abort()), times=1)
    enter(page, "Play")
    press(page, "Start")
    expect(button(page, "Leave")).to_be_visible()
    sees(page, "building your tower")
    exhibit.wind(until=lambda show: show.turn.phase == "playing")
    expect(page.locator(".table[data-phase=playing]")).to_be_visible()
    make(page, Move(1, "A", "B"))
    press(page, "中文")
    page.reload()
    press(page, "English", "Finish it for me")
    sees(page, "The robot makes your moves first")
    exhibit.wind(until=lambda show: show.arm.job and show.arm.job.made)
    sees(page, "The robot is finishing")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "Solved together")
    assert exhibit.world().stacks["C"] == [3, 2, 1]
    press(page, "中文", "退出")
    sees(page, "你也来试试")
    expected(page, "ERR_FAILED")


def test_edits_outlive_tabs_escape_and_a_slow_save(exhibit, visit):
    page = visit()
    held = []
    title = page.get_by_label("Title")
    notice = page.get_by_label("Notice while")
    sign_in(page)
    press(page, "Disks", "Park the arm")
    exhibit.wait_for(lambda state: state["status"] == "waiting")
    exhibit.wind(until=lambda show: show.arm.is_off)
    tap(page, "B")
    press(page, "Settings")
    title.fill("Hall 3")
    page.keyboard.press("Escape")
    sign_in(page)
    sees(page, "are not confirmed")
    press(page, "Disks", "The table looks like this")
    exhibit.wait_for(lambda state: state["arrangement"]["B"] == [3])
    sees(page, "the arm will move")
    press(page, "Settings")
    expect(title).to_have_value("Hall 3")
    page.route(
        "**/staff/settings",
        lambda route: held.append(route) if route.request.method == "PATCH" else route.continue_(),
    )
    press(page, "Save settings")
    notice.fill("Closed today")
    soon(lambda: page.wait_for_timeout(10) or held)  # Playwright runs routes only while it waits.
    held.pop().continue_()
    sees(page, "not saved yet")
    sees(page, "Hall 3", "h1")
    expect(notice).to_have_value("Closed today")
    press(page, "Discard changes")
    expect(notice).to_have_value("")


def test_open_screens_follow_the_number_of_disks_and_the_figures(exhibit, visit):
    page = visit()
    staff = exhibit.runner.staff

    def lay_out(disks):
        exhibit.do(staff.park)
        exhibit.wind(until=lambda show: show.arm.is_off)
        exhibit.do(lambda: staff.set_disks(Arrangement.tower(disks))).result()
        exhibit.do(staff.start)

    for door, disks in ("Play", 2), ("Challenge", 4):
        enter(page, door)
        lay_out(disks)
        expect(page.locator(".board .disk")).to_have_count(disks)
        press(page, "Back")
    sign_in(page)
    press(page, "Figures")
    sees(page, "0Pauses")
    exhibit.client.post("/pause")
    sees(page, "1Pauses")
