"""What visitors read is so, and what they do counts, however the arm senses its disks."""

import re

import pytest
from playwright.sync_api import expect

from hanoi_robot.planner import Move
from testbed.exhibit.fingers import button, enter, expected, press, sees, tap, way_home
from tests.exhibit.browser.arms import with_arms
from tests.sights import without_pictures

# Each tap carries its own time, so that a busy machine cannot stretch the gaps.
TAP_AT = """(control, times) => {
    const { x, y } = control.getBoundingClientRect();
    for (const value of times) {
        const tap = new PointerEvent("pointerdown", { bubbles: true, clientX: x, clientY: y });
        control.dispatchEvent(Object.defineProperty(tap, "timeStamp", { value }));
        control.click();
    }
}"""


@pytest.fixture(autouse=True)
def _camera_reads_the_world(_share_costly_results):
    """Only the camera's timing matters here, and painting its pictures is most of a test's cost."""
    with without_pictures():
        yield


def begin(page, exhibit, mode, disks):
    """Start a game, and leave the show's time standing still at the visitor's first move."""
    enter(page, mode)
    press(page, str(disks), "Start")
    exhibit.wait_for(lambda state: state["turn"] and not state["turn"]["result"])
    exhibit.wind(until=lambda show: show.turn.phase == "playing")
    expect(page.locator(".table[data-phase=playing]")).to_be_visible()


def type_moves(page, moves):
    """Make moves by the keys, waiting for no answer."""
    page.keyboard.type("".join(move.source + move.target for move in moves))


def after_a_thought_ms(page):
    """Return a time at which a tap is a first one, and no control has only just appeared."""
    page.keyboard.press("Shift")
    return page.evaluate("performance.now() + 60000")


def moves_made(exhibit):
    made = []
    exhibit.runner.show.machine.controller.on_move.append(made.append)
    return made


@with_arms(disks=2)
def test_a_race_begins_with_no_count_and_goes_to_the_robot_if_it_was_just_first(exhibit, visit):
    page = visit()
    exhibit.wind(until=lambda show: show.arm.scene.held)
    begin(page, exhibit, "Race", 2)
    expect(page.locator("#caption")).not_to_contain_text(re.compile(r"Move (\d) of \1"))
    goal = exhibit.runner.show.turn.goal
    exhibit.wind(until=lambda show: show.arm.scene.arrangement == goal)
    type_moves(page, way_home(exhibit))
    exhibit.wait_for(lambda state: state["turn"]["moves"] == 3)
    expect(page.locator("#panel")).not_to_contain_text("You win!")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "The robot was first")


@with_arms("camera", "so101", disks=2)
def test_a_robot_whose_last_grip_missed_was_not_first(exhibit, visit):
    page = visit()
    begin(page, exhibit, "Race", 2)
    goal = exhibit.runner.show.turn.goal
    exhibit.wind(until=lambda show: show.turn.robot_moves == 2 and show.arm.scene.held)
    exhibit.do(exhibit.twin.fumble)
    exhibit.wind(until=lambda show: show.arm.scene.arrangement == goal)
    type_moves(page, way_home(exhibit))
    sees(page, "The robot is checking its last move")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "You win!")
    sees(page, "2Robot")


@with_arms()
def test_a_challenge_waits_only_for_the_disk_in_the_hand_and_counts_from_there(exhibit, visit):
    page = visit()
    made = moves_made(exhibit)

    def challenge(*pegs):
        enter(page, "Challenge")
        tap(page, *pegs)
        press(page, "Build this!")
        sees(page, "Leave")

    exhibit.wind(until=lambda show: show.arm.scene.move)  # It only reaches for that disk.
    challenge("A", "A", "B")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "The robot got there in one move")
    assert made == [Move(1, "A", "B")]

    press(page, "Back to the start")
    sees(page, "Your turn?")
    exhibit.wind(until=lambda show: show.arm.scene.held and len(show.arm.queue) == 2)
    made.clear()
    challenge("A", "C", "A")
    sees(page, "first finishes the move that it had begun")
    sees(page, "first finishes what it had begun", "#caption")
    expect(page.locator("#caption")).not_to_contain_text("Move ")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "got there in 3 moves, and there is no shorter way")
    assert made == [Move(1, "B", "C"), Move(1, "C", "B"), Move(2, "A", "C"), Move(1, "B", "A")]


@with_arms(disks=4)
def test_four_disks_at_a_move_a_second_lose_no_move(exhibit, visit):
    page = visit()
    exhibit.wind(until=lambda show: show.arm.scene.held)
    begin(page, exhibit, "Play", 4)
    expect(page.locator("#caption")).not_to_contain_text("Move ")  # Those built the tower.
    made = moves_made(exhibit)
    moves = way_home(exhibit)
    for count, move in enumerate(moves, start=1):
        type_moves(page, [move])
        expect(page.locator(".figure b").first).to_have_text(str(count))
        exhibit.wind(1)
    sees(page, "The arm is still making your moves")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "Perfect!")
    assert made == moves


@with_arms()
def test_hints_refusals_and_repeated_taps(exhibit, visit, monkeypatch):
    page = visit()
    lit = page.locator("[data-hint]")
    count = page.locator(".figure b").first
    begin(page, exhibit, "Play", 3)
    *first, last = way_home(exhibit)
    type_moves(page, first[:1])
    press(page, "Hint")
    expect(lit).to_have_attribute("data-peg", "A")
    page.keyboard.press("C")
    sees(page, "where disk 1 should go")
    expect(lit).to_have_count(0)
    page.keyboard.type("CA")
    expect(lit).to_have_attribute("data-peg", "B")
    page.keyboard.press("B")

    type_moves(page, first[2:])
    expect(count).to_have_text("6")
    with monkeypatch.context() as patch:
        ahead = exhibit.do(lambda: len(exhibit.runner.show.turn.pending_moves))
        patch.setattr("hanoi_robot.exhibit.turn.MAX_MOVES_AHEAD", ahead)
        type_moves(page, [last])
        sees(page, "Too quick!")
        exhibit.do(lambda: None)
        expect(button(page, "Undo")).to_be_disabled()
    exhibit.wind(0.1)
    expect(button(page, "Undo")).to_be_enabled()
    page.keyboard.press(last.source)
    expect(page.locator(".disk[data-marked]")).to_be_visible()
    sees(page, "Too quick!")
    expected(page, "409")

    began_ms = after_a_thought_ms(page)
    button(page, "Undo").evaluate(TAP_AT, [began_ms + 400 * each for each in range(6)])
    expect(count).to_have_text("3")

    pause = page.locator("#bar :is([data-kind=pause], [data-kind=resume])")
    press(page, "Pause")
    expect(pause).to_have_text("Go on")
    began_ms = after_a_thought_ms(page)
    pause.evaluate(TAP_AT, [began_ms])
    expect(pause).to_have_text("Pause")
    pause.evaluate(TAP_AT, [began_ms + 350])
    press(page, "Hint")  # By its answer, a pause would have arrived too.
    sees(page, "Try disk")
    assert exhibit.state()["paused_s"] is None
