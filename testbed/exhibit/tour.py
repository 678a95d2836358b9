"""A walk through the screens of a live exhibit that has no camera."""

from playwright.sync_api import expect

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


def tour(page, exhibit):
    """Yield the name of each screen while it is showing, with the show's time standing still."""
    for part in watching, playing, competing, reading, attending, idling:
        for name in part(page, exhibit):
            pace = exhibit.pace
            exhibit.pace = 0
            yield name
            exhibit.pace = pace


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
    exhibit.wait_for(lambda state: state["turn"] and state["turn"]["mode"] == "challenge")
    exhibit.wind(until=lambda show: show.turn.phase == "finishing")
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
    sees(page, "Your turn?")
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
