"""What visitors and staff see of a drift check."""

import pytest
from playwright.sync_api import expect

from testbed.exhibit.claims import disagreements
from testbed.exhibit.fingers import button, click, enter, press, sees, sign_in
from testbed.exhibit.hall import THREE_DISKS
from testbed.exhibit.recorded import add_history, drift_record
from tests.exhibit.browser.test_screens import AUDIT, SIZES
from tests.exhibit.clients import staff


@pytest.fixture
def exhibit_options():
    return {"disks": 2, "camera": "sim", "rig": THREE_DISKS}


def test_visitors_see_a_check_and_staff_its_outcome(exhibit, visit):
    watch = exhibit.runner.show.machine.drift
    watch.store.record = drift_record()
    add_history(watch.store, 40)
    key = staff(exhibit)
    page = visit()

    def flaws():
        status = exhibit.client.get("/staff/status", headers=key).json()
        return page.evaluate(AUDIT) + disagreements(page, exhibit.state(), status)[1]

    assert exhibit.client.get("/staff/drift/picture", headers=key).status_code == 404
    exhibit.wind(until=lambda show: watch.activity and show.arm.scene.moving)
    sees(page, "checking its aim", "#caption")
    enter(page, "Play")
    press(page, "Start")
    sees(page, "Your turn will wait")
    assert not flaws()
    press(page, "Leave")

    exhibit.wind(2.5)  # The picture from before the check is now too old to show.
    sign_in(page)
    sees(page, "The arm is checking itself")
    press(page, "Camera")
    exhibit.pace = 1
    sees(page, "may hide the disks")
    expect(page.locator(".view img")).to_be_visible()
    exhibit.pace = 0
    press(page, "Drift")
    expect(button(page, "Check now")).to_be_disabled()
    exhibit.wind(until=lambda show: not show.checking)
    sees(page, "The aim is true")
    expect(page.locator("img.checked")).to_be_visible()
    chart = page.get_by_role("img", name="The bound is 5° either way")
    expect(chart.locator("path.line")).to_have_count(4)
    click(page.get_by_text("The latest days as a table"))
    expect(page.get_by_role("row", name="Mar 1 +0.8° -3.4° +0.3° 0°")).to_be_visible()
    page.set_viewport_size(SIZES["phone"])
    assert not flaws()

    expect(button(page, "Record again")).to_be_disabled()
    click(page.get_by_label("Both dots are on"))
    press(page, "Record again")
    sees(page, "being recorded")
