"""A walk through every screen. To look at them: `python -m tests.exhibit.browser.tour FOLDER`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from testbed.browser import QUIET
from testbed.exhibit.fingers import (
    FAST,
    begin,
    enter,
    hold_the_arm,
    make,
    press,
    sees,
    sign_in,
    tap,
    way_home,
)
from testbed.exhibit.freezable import FreezableExhibit

SIZES = {
    "wide": {"width": 1920, "height": 1080},
    "tall": {"width": 1080, "height": 1920},
    "phone": {"width": 320, "height": 568},
    "phone-turned": {"width": 740, "height": 360},
}


def tour(page, exhibit):
    """Yield the name of each screen while it is showing, with the show's time standing still."""
    for part in watching, playing, competing, reading, attending, idling:
        for name in part(page, exhibit):
            pace = exhibit.pace
            exhibit.pace = 0
            yield name
            exhibit.pace = pace


def views(page, sizes):
    """Yield each size and language in turn. The page is left in English."""
    for size in sizes:
        page.set_viewport_size(SIZES[size])
        for language in "en", "zh":
            yield f"{size}-{language}"
            page.evaluate("document.querySelector('#bar [lang]').click()")


def watching(page, exhibit):
    exhibit.wind(until=lambda show: show.arm.queue)
    sees(page, "so that", "#caption")
    yield "home"
    press(page, "Pause")
    sees(page, "Paused", "#caption")
    yield "paused"
    press(page, "Go on")


def playing(page, exhibit):
    enter(page, "Play")
    yield "set-up"
    press(page, "Back")
    begin(page, exhibit, "Play")
    first = way_home(exhibit)[0]
    make(page, first)
    tap(page, first.source, first.target)
    sees(page, "is larger than")
    yield "illegal"
    press(page, "Hint")
    tap(page, first.source)
    sees(page, "Try disk 2")
    yield "hint"
    press(page, "Finish it for me")
    sees(page, "Solved together")
    yield "helped"
    press(page, "Leave")


def competing(page, exhibit):
    enter(page, "Challenge")
    tap(page, *"CABAC")
    yield "challenge"
    exhibit.pace = 0
    press(page, "Build this!")
    sees(page, "shortest way")
    yield "building"
    press(page, "Leave")
    enter(page, "Race")
    press(page, "Start")
    sees(page, "building your tower")
    yield "preparing"
    exhibit.wind(until=lambda show: show.turn.phase == "countdown")
    expect(page.locator(".countdown")).to_be_visible()
    yield "countdown"
    exhibit.wind(until=lambda show: show.turn.phase == "playing")
    expect(page.locator(".table[data-phase=playing]")).to_be_visible()
    *most, last = way_home(exhibit)
    make(page, *most)
    yield "race"
    make(page, last)
    yield "won"
    press(page, "Leave")
    token = exhibit.client.post("/turn", json={"mode": "race", "disks": 3}).json()["token"]
    sees(page, "Another visitor")
    yield "taken"
    exhibit.client.delete("/turn", headers={"Authorization": f"Bearer {token}"})


def reading(page, _):
    enter(page, "The story")
    for chapter in "The legend", "The trick", "How long?":
        press(page, chapter)
        yield chapter.lower().strip("?").replace(" ", "-")
    press(page, "Back")


def attending(page, exhibit):
    exhibit.pace = FAST
    exhibit.inject("collision")
    sees(page, "helping hand")
    exhibit.pace = 2
    yield "out-of-order"
    press(page, "Staff", "4", "7")
    yield "pin"
    press(page, "Back")
    sign_in(page)
    yield "fault"
    hold_the_arm(page)
    press(page, "Switch the servos off", "The arm lies at rest")
    sees(page, "cannot sense")
    yield "disks"
    press(page, "The table looks like this", "Figures")
    sees(page, "Recent faults")
    yield "figures"
    press(page, "Settings")
    page.get_by_label("Opening hours").select_option("By the clock")
    page.get_by_label("Opens at").select_option("03:00")
    page.get_by_label("Parked by").select_option("04:00")
    yield "settings"
    press(page, "Save settings")
    sees(page, "saved")
    press(page, "Arm", "Start the show", "Sign out")
    sees(page, "Next awake")
    yield "closed"


def idling(page, exhibit):
    sign_in(page)
    press(page, "Settings")
    page.get_by_label("Opening hours").select_option("Always open")
    page.get_by_label("Rest the servos for").select_option("60 minutes")
    press(page, "Save settings", "Arm")
    sees(page, "The show is running")
    yield "running"
    press(page, "Sign out")
    store = exhibit.runner.settings_store
    store.current = store.current.model_copy(update={"work_min": 0.01})
    exhibit.wind(until=lambda show: show.status == "resting" and show.arm.is_off)
    sees(page, "Back in")
    yield "resting"
    sign_in(page)
    press(page, "Park the arm", "Sign out")
    sees(page, "with you soon")
    yield "waiting"
    exhibit.stop()
    sees(page, "Looking for the robot")
    yield "offline"


def photograph(folder, sizes):
    with (
        FreezableExhibit(pace=0, disks=5, patient=True) as exhibit,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(reduced_motion="reduce")
        page.on("pageerror", lambda error: print(error.stack))
        page.goto(exhibit.url)
        for number, name in enumerate(tour(page, exhibit)):
            for view in views(page, sizes):
                page.screenshot(path=folder / f"{view}-{number:02}-{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HANOI_ROBOT_STATE_DIR"]:
        photograph(Path(sys.argv[1]), sys.argv[2:] or SIZES)
