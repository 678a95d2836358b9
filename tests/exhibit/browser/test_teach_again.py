"""Staff teach a peg again from their page, on an exhibit that runs as the command does."""

import threading
from queue import SimpleQueue
from unittest.mock import patch

import httpx
import pytest
from playwright.sync_api import expect

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli import exhibit_session
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit import reteaching
from hanoi_robot.exhibit.api import teaching_door
from hanoi_robot.exhibit.pin import set_pin
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.workshop.calibration.on_page import calibrate_on_page
from testbed.exhibit.fingers import click, expected, press, sign_in
from testbed.exhibit.live import PIN
from testbed.setup_owner import Owner, Wizardry

ARM = ("--rig", "crane", "--arm-seed", 1)


@pytest.fixture
def starts(cli, mocker):
    """Run a calibrated crane's exhibit. Yield a queue of the runner and the URL of each start."""
    assert cli("calibrate", *ARM, "--auto").status == 0
    set_pin(PIN)
    starts = SimpleQueue()
    runners = []

    def note_start(runner, url):
        runners.append(runner)
        starts.put((runner, url))

    def teach_on_a_manual_clock(page, arm, _clock, **parts):
        """In real time, the wizard's slow moves and its trial take most of a minute."""
        return calibrate_on_page(page, arm, ManualClock(), **parts)

    mocker.patch.object(reteaching, "calibrate_on_page", teach_on_a_manual_clock)
    mocker.patch.object(exhibit_session, "_announce_start", note_start)
    arguments = (choose_arm("crane", arm_seed=1), None, 0.0, False, "0", [], False)
    thread = threading.Thread(target=exhibit_session.run_exhibit, args=arguments, daemon=True)
    thread.start()
    yield starts
    runners[-1].end()
    thread.join(30)


def marks_by_peg():
    sightings = load_calibration(choose_arm("crane", arm_seed=1).folder).notes.sightings
    return {peg: [each for each in sightings if each.mark.peg == peg] for peg in "ABC"}


def test_staff_teach_a_peg_again_and_only_the_pin_leads_there(starts, browse):
    _, url = starts.get(timeout=60)
    before = marks_by_peg()
    api = httpx.Client(base_url=url, trust_env=False)
    assert api.post("/api/v1/staff/teach", json={"peg": "B"}).status_code == 401
    assert api.get("/teach/news?tab=1").status_code == 404

    tab = browse(url, 1024, 600, reduced_motion="reduce")
    sign_in(tab)
    click(tab.get_by_text("Teach a peg or a servo again"))
    teach = tab.get_by_role("button", name="Teach peg B again")
    expect(teach).to_be_disabled()
    press(tab, "Park the arm")
    owner = Owner(tab)
    wizardry = Wizardry(seed=7, tries_speeds=False)
    with wizardry.watching():
        expect(teach).to_be_enabled()
        click(teach)
        assert owner.wait_out_holds() == "Lay out the disks"
        assert api.get("/api/v1/state").json()["status"] == "out_of_order"

        # Staff walk away, and the screen goes back to the visitors.
        lapsed = tab.url
        with patch.object(teaching_door, "IDLE_S", 0):
            tab.wait_for_url(f"{url}/")
        assert api.get(lapsed).status_code == 404
        sign_in(tab)
        press(tab, "Go on teaching")
        owner.answer_the_wizard(wizardry)
    owner.wait_out_holds()
    tab.get_by_role("button", name="Back to the show").click()
    tab.wait_for_url(f"{url}/")

    runner, _ = starts.get(timeout=60)
    status = runner.submit(runner.staff_status).result(30)
    assert (status.reason, status.needs) == ("teaching", ["disks", "start"])
    after = marks_by_peg()
    assert [after[peg] == before[peg] for peg in "ABC"] == [True, False, True]
    tab.goto("about:blank")
    api.close()
    expected(tab, "404", "409")  # The staff's page may ask for news just as the show stands aside.
