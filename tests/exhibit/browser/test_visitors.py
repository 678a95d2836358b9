import math

import pytest
from playwright.sync_api import expect

from hanoi_robot.exhibit import status_reports
from hanoi_robot.planner import Move
from testbed.exhibit.fingers import (
    FAST,
    begin,
    enter,
    expected,
    hide_picture,
    make,
    press,
    sees,
    tap,
    think,
    way_home,
)
from tests.exhibit.mailbox import soon


def picture(page):
    return page.evaluate("document.getElementById('stage').toDataURL()")


def test_watching_shows_the_arm_its_count_and_its_reason_in_either_language(exhibit, visit):
    page = visit(picture=True)
    exhibit.wind(until=lambda show: show.arm.queue)
    sees(page, "Move 1 of 7", "#caption")
    sees(page, "2 disks go to B, so that disk 3 can reach C.", "#caption")
    press(page, "中文")
    sees(page, "先把 2 个小盘移到 B 柱，3 号盘才能去 C 柱。", "#caption")
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    before = picture(page)
    exhibit.wind(until=lambda show: show.arm.job.made)
    expect(page.locator("#caption")).not_to_contain_text("第 1 步")
    soon(lambda: picture(page) != before)  # It is drawn after the words.


def test_any_screen_pauses_the_arm_and_any_other_lets_it_go_on(exhibit, visit):
    one = visit()
    other = visit(second=True)
    enter(one, "The story")
    press(one, "Pause")
    sees(other, "Paused", "#caption")
    assert exhibit.state()["paused_s"]
    press(other, "Go on")
    expect(one.get_by_role("button", name="Pause")).to_be_visible()
    assert exhibit.state()["paused_s"] is None


def test_play_explains_illegal_moves_and_sets_the_result_against_the_fewest(exhibit, visit):
    page = visit()
    begin(page, exhibit, "Play", 2)
    page.locator("[data-peg=B]").tap()
    sees(page, "Peg B has no disk to lift.")
    make(page, Move(1, "A", "C"))
    tap(page, "A", "C")
    sees(page, "Disk 2 is larger than disk 1")
    press(page, "Undo")
    expect(page.locator(".figure b").first).to_have_text("0")
    make(page, Move(1, "A", "C"))
    press(page, "Hint")
    sees(page, "Try disk 1, from C to B.")
    make(page, *way_home(exhibit))
    sees(page, "You did it in 4 moves, 1 more than the shortest way.")
    assert exhibit.world().stacks == {"A": [3], "B": [], "C": [2, 1]}
    press(page, "Try 3 disks")
    expect(page.locator(".table[data-phase=playing] .disk")).to_have_count(3)


def test_a_challenge_is_built_on_the_table_while_another_screen_watches(exhibit, visit):
    page = visit()
    other = visit(second=True)
    enter(page, "Challenge")
    tap(page, "B", "C", "C")
    press(page, "Choose disk 1")
    tap(page, "B")
    press(page, "Build this!")
    sees(other, "Another visitor has the arm")
    expect(other.locator("[data-peg]")).to_have_count(0)
    exhibit.pace = FAST
    sees(page, f"The robot got there in {exhibit.state()['turn']['fewest']} moves")
    assert exhibit.world().stacks == {"A": [], "B": [3, 1], "C": [2]}
    sees(other, "Your turn?")


def test_a_race_is_lost_and_then_won_by_keyboard_alone(exhibit, visit):
    page = visit()

    def choose(label):
        for _ in range(12):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(label):
                think(page)
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {label}")

    def by_keys(page, source, target):
        page.keyboard.press(source.lower())
        page.keyboard.press(str("ABC".index(target) + 1))

    for label in "Race", "2", "Start":
        choose(label)
    sees(page, "Your moves")
    exhibit.pace = FAST
    sees(page, "The robot has finished. Keep going")
    make(page, *way_home(exhibit), touch=by_keys)
    sees(page, "The robot was first")
    exhibit.pace = 0
    choose("Play again")
    sees(page, "Race")
    exhibit.wait_for(lambda state: state["turn"]["result"] is None)
    exhibit.wind(until=lambda show: show.turn.phase == "playing")
    expect(page.locator(".table[data-phase=playing]")).to_be_visible()
    make(page, *way_home(exhibit), touch=by_keys)
    sees(page, "You win!")


def test_the_story_works_out_this_arms_time(exhibit, visit):
    page = visit()
    pace_s = exhibit.state()["seconds_per_move"]
    enter(page, "The story")
    sees(page, "1883")
    press(page, "How long?")
    sees(page, f"{2**64 - 1:,}")
    sees(page, f"{round(2**64 * pace_s / (13.8e9 * 365.25 * 86400))} times the age of the universe")
    page.get_by_role("slider").fill("10")
    sees(page, f"1,023moves{round(1023 * pace_s / 60)} minutes")
    page.keyboard.press("Escape")
    sees(page, "Your turn?")


@pytest.mark.parametrize("exhibit_options", [{"patient": False}])
def test_an_abandoned_turn_warns_and_then_ends(exhibit, visit):
    page = visit()
    enter(page, "Play")
    press(page, "Start")
    sees(page, "Your moves")
    exhibit.wind(until=lambda show: (show.turn.seconds_left or math.inf) <= 15)
    sees(page, "Your turn ends in")
    exhibit.wind(16)
    sees(page, "That turn has ended")


def test_an_idle_screen_goes_home_to_the_first_language(visit):
    page = visit(second=True)
    enter(page, "The story")
    press(page, "中文")
    page.clock.fast_forward("03:01")
    sees(page, "Your turn?")


def test_the_page_comes_back_after_a_restart_without_its_old_turn(exhibit, visit):
    page = visit()
    begin(page, exhibit, "Play")
    exhibit.pace = 0
    exhibit.stop()
    sees(page, "Looking for the robot")
    exhibit.start()
    sees(page, "Your turn?")
    exhibit.wind(until=lambda show: show.arm.queue)
    sees(page, "Move ", "#caption")
    hide_picture(page, hidden=False)
    expect(page.locator("#stage")).not_to_have_js_property("width", 0)
    before = picture(page)
    begin(page, exhibit, "Play", 2)
    exhibit.pace = 0
    make(page, *way_home(exhibit))
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "Perfect!")
    soon(lambda: picture(page) != before)  # It is drawn after the words.
    expected(page, "ERR_CONNECTION")


def test_a_stream_that_falls_silent_is_opened_again(visit):
    page = visit(second=True)
    press(page, "Pause")
    sees(page, "Paused", "#caption")
    with page.expect_response("**/stream") as reopened:
        page.clock.fast_forward(13_000)
    # By this header the server knows the kiosk's stream, which it closes last.
    assert reopened.value.request.header_value("sec-fetch-site") == "same-origin"
    press(page, "Go on")
    expect(page.locator("#caption")).not_to_contain_text("Paused")


def test_a_screen_that_may_only_watch_offers_no_turn_and_no_pause(visit, mocker, exhibit):
    state = status_reports.show_state
    mocker.patch.object(
        status_reports,
        "show_state",
        lambda *args: state(*args).model_copy(update={"watch_only": True}),
    )
    exhibit.wind(0.1)
    page = visit()
    sees(page, "This screen only watches")
    expect(page.locator(".door")).to_have_count(1)
    expect(page.get_by_role("button", name="Pause")).to_have_count(0)
