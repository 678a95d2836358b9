"""A museum makes the exhibit its own, and its staff are spared the programmer's words."""

import io
import json
import re
from datetime import date, datetime, timedelta

from PIL import Image
from playwright.sync_api import expect

from testbed.browser import watched_page
from testbed.exhibit.fingers import (
    button,
    click,
    enter,
    expected,
    hide_picture,
    press,
    sees,
    sign_in,
)
from tests.exhibit.browser.arms import with_arms
from tests.exhibit.browser.test_screens import AUDIT

POLISH = {
    "language": "Polski",
    "home.heading": "<img src=x onerror=alert(1)>",
    "disks": {"one": "{count} krążek", "few": "{count} krążki", "other": "{count} krążków"},
}
DARK_LOGO = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30">
<script>console.error("The logo ran.")</script><circle cx="15" cy="15" r="14"/></svg>"""
TRANSLATE = "async (call) => (await import('/page/i18n.js')).t(...call)"


def choose_logo(page, name, media_type, content):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a picture")
    chooser.value.set_files({"name": name, "mimeType": media_type, "buffer": content})


def test_a_dropped_in_language_reaches_visitors_and_a_damaged_one_is_named(state_dir, visit):
    page = visit()
    visitor = visit(second=True)
    (folder := state_dir / "languages").mkdir()
    (folder / "pl.json").write_text(json.dumps(POLISH))
    (folder / "nl.json").write_text('{\n"language": "Nederlands"\n"title": "Hanoi"}')
    sign_in(page)
    press(page, "Settings")
    sees(page, "nl.json is skipped. Check the commas and quotation marks at line 3")
    press(page, "Polski", "Save settings")
    press(visitor, "Language")
    expect(visitor.locator(".languages .chooser > *")).to_have_text(["English", "中文", "Polski"])
    press(visitor, "Polski")
    expect(visitor.locator("h2")).to_have_text(POLISH["home.heading"])
    sees(visitor, "Move the whole tower")
    disks = [visitor.evaluate(TRANSLATE, ["disks", {"count": n}]) for n in (1, 22, 12345)]
    assert disks == ["1 krążek", "22 krążki", "12\xa0345 krążków"]

    press(page, "Polski", "中文", "Save settings")
    sees(visitor, "Your turn?")
    expect(visitor.locator("#bar :is([lang], .languages)")).to_have_count(0)


def test_a_logo_a_colour_and_a_closed_date_reach_other_screens(exhibit, visit):
    today = date.today()
    exhibit.calendar.start = datetime.combine(today, datetime.min.time()) + timedelta(hours=10)
    page = visit()
    visitor = visit(second=True)
    sign_in(page)
    press(page, "Settings")
    choose_logo(page, "logo.png", "image/png", b"<script>alert(1)</script>")
    sees(page, "not a picture", ".field[data-marked]")
    choose_logo(page, "logo.svg", "image/svg+xml", DARK_LOGO)
    expect(visitor.locator(".logo")).to_be_visible()
    stored = Image.open(io.BytesIO(exhibit.client.get("/logo").content)).convert("RGBA")
    assert stored.getpixel((60, 64)) == (0, 0, 0, 255)
    assert stored.getpixel((250, 64)) == (255, 255, 255, 255)  # The card that a dark logo needs.
    press(page, "Remove")
    expect(visitor.locator(".logo")).to_have_count(0)

    page.get_by_label("Accent colour").fill("#002050")
    sees(page, "shown lighter")
    click(page.get_by_text("Closed on these dates"))
    press(page, f"{today:%B} {today.day}, {today.year}")
    assert not page.evaluate(AUDIT)
    press(page, "Save settings")
    sees(page, "saved")
    exhibit.wind(until=lambda show: show.status == "closed")
    sees(visitor, f"Next awake: {today + timedelta(days=1):%A}")
    colour = visitor.locator(".notice > .icon").evaluate("icon => getComputedStyle(icon).color")
    red, green, blue = map(int, re.findall(r"\d+", colour))
    assert red < green < blue
    assert not visitor.evaluate(AUDIT)


def test_every_accent_can_be_read(visit):
    worst = visit().evaluate("""async () => {
        const { legible, contrastOnPanel } = await import("/page/accent.js");
        const levels = ["00", "01", "40", "80", "c0", "ff"];
        const colours = levels.flatMap((r) => levels.flatMap((g) => levels.map((b) => r + g + b)));
        const channels = (colour) => colour.match(/\\w\\w/g).map((pair) => parseInt(pair, 16));
        return Math.min(...colours.map((each) => contrastOnPanel(channels(legible(`#${each}`)))));
    }""")
    assert 4.5 <= worst < 4.7


def test_a_refused_setting_and_an_address_that_fails_are_marked(box, visit):
    page = visit()
    sign_in(page)
    press(page, "Settings")
    addresses = page.get_by_label("Alert addresses")
    addresses.fill("\n".join([box.alert_url] * 6))
    press(page, "Save settings")
    sees(page, "Nothing was saved. Check “Alert addresses", ".top")
    expect(addresses).to_have_accessible_description("These are too many. Give at most 5.")
    expect(addresses).to_be_in_viewport()
    addresses.fill(f"{box.alert_url}\nthe front desk")
    expect(page.locator("[aria-invalid]")).to_have_count(0)
    press(page, "Save settings")
    sees(page, "Address 2 is not one that alerts can go to", ".field[data-marked]")
    expected(page, "422")

    box.status = 500
    addresses.fill(box.alert_url)
    press(page, "Save settings", "Send a test")
    sees(page, f"did not reach address 1 ({box.alert_url})", ".field[data-marked]")


@with_arms(disks=2)
def test_clearing_with_the_door_open_is_answered(exhibit, visit):
    page = visit()
    exhibit.wind(until=lambda show: show.arm.scene.moving)
    exhibit.inject("stop_switch")
    exhibit.pace = 2
    sees(page, "helping hand")
    sign_in(page)
    press(page, "Clear the fault")
    sees(page, "The guard door is still open", ".top")
    expected(page, "409")
    exhibit.mend()
    press(page, "Clear the fault")
    expect(button(page, "Start the show")).to_be_enabled()


def open_as(host, exhibit, chromium):
    """Return a new screen with a clock. The page takes `localhost.` for another computer."""
    url = exhibit.url.replace("127.0.0.1", host)
    page = watched_page(chromium, url, viewport={"width": 568, "height": 320}, has_touch=True)
    page.clock.install()
    page.goto(url)
    hide_picture(page)
    return page


def pinch_and_wait(page, exhibit):
    """Zoom in, and let 16 s pass in steps that the page does not take for a dead link."""
    page.context.new_cdp_session(page).send("Emulation.setPageScaleFactor", {"pageScaleFactor": 4})
    for title in "First", "Second":
        exhibit.set({"title": title})
        sees(page, title, "h1")
        page.evaluate("new Promise((done) => document.body.animate([], 50).onfinish = done)")
        page.clock.fast_forward(8000)


def test_a_shared_screen_undoes_a_pinch_and_back_never_leaves_it(exhibit, chromium):
    with open_as("127.0.0.1", exhibit, chromium) as page:
        enter(page, "The story")
        with page.expect_event("load"):
            pinch_and_wait(page, exhibit)
        sees(page, "Paris")
        assert page.evaluate("visualViewport.scale") == 1
        for _ in range(3):
            page.go_back()
            sees(page, "Your turn?")
        assert not page.complaints


def test_a_phone_keeps_its_zoom_and_back_leaves_only_from_home(exhibit, chromium):
    with open_as("localhost.", exhibit, chromium) as page:
        enter(page, "Race")
        press(page, "Start")
        sees(page, "building your tower")
        page.go_back()
        exhibit.wait_for(lambda state: not state["turn"])
        enter(page, "The story")
        pinch_and_wait(page, exhibit)
        page.go_back()
        sees(page, "Your turn?")
        assert page.evaluate("visualViewport.scale") == 4
        assert not page.complaints
        page.go_back()
        assert page.url == "about:blank"
