"""The first three steps in Chromium, at a phone's size."""

import time
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from hanoi_robot.rig import load_rig
from hanoi_robot.workshop.setup.bench import SetupFlags, open_bench
from hanoi_robot.workshop.setup.journey import lead
from testbed.browser import browse, chromium  # noqa: F401
from testbed.setup_owner import CrashablePage, on_a_thread
from tests.workshop.setup.first_steps import designing_the_kits_own, through_first_steps
from tests.workshop.setup.scripted_owner import FIRST_STEPS

FOREARM = "input[name='arm.forearm_mm']"
PICTURE = "(sketch) => sketch.shadowRoot.querySelector('canvas').toDataURL()"


@pytest.fixture
def bench(tmp_path):
    return open_bench(CrashablePage(), tmp_path / "my-arm.toml", SetupFlags())


@pytest.fixture
def phone(bench, browse, mocker):  # noqa: F811
    designing_the_kits_own(mocker)
    with on_a_thread(lambda: lead(bench, FIRST_STEPS), bench.page) as (address, _):
        page = browse(address, width=360, height=640)
        yield page
        page.close()


def test_from_nothing_to_a_rig_file_and_back_to_the_parts_and_the_diagram(phone, bench):
    assert through_first_steps(phone, "mearm", {"arm.forearm_mm": "8,1 cm"}) == 6
    expect(phone.locator("h1")).to_have_text("Step 4")
    assert load_rig(bench.file).arm.forearm_mm == 81
    phone.get_by_label("Step 2").click()
    with phone.expect_download() as download:
        phone.get_by_text("Download everything").click()
    assert "peg.stl" in ZipFile(download.value.path()).namelist()
    phone.locator("button[name=next]").click()
    phone.locator("button[name=arduino]").click()
    expect(phone.get_by_role("img", name="elbow on D9, gripper on D6")).to_be_visible()
    assert phone.locator(".scroller").evaluate("(part) => part.scrollWidth") == 360


def test_typing_is_drawn_and_outlives_a_reload_and_a_lost_connection(phone, bench):
    phone.locator("button[name=sixdof]").click()
    phone.locator(FOREARM).press_sequentially("12")
    expect(phone.locator(".note")).to_have_count(0)
    sketch = phone.locator("arm-sketch")
    before = sketch.evaluate(PICTURE)
    phone.locator(FOREARM).press("0")
    deadline_s = time.monotonic() + 30
    while sketch.evaluate(PICTURE) == before:
        assert time.monotonic() < deadline_s
        phone.wait_for_timeout(50)
    phone.reload()
    expect(phone.locator(FOREARM)).to_have_value("120")

    phone.route("**/call/*", lambda route: route.abort())
    phone.locator(FOREARM).fill("101")
    expect(phone.locator("button[name=next]")).to_be_disabled()
    phone.unroute("**/call/*")
    phone.locator("button[name=next]").click()
    expect(phone.locator("h1")).to_have_text("Which puzzle?")
    assert "forearm_mm = 101" in bench.progress.current.answers.arm.text
    phone.complaints[:] = [each for each in phone.complaints if "ERR_FAILED" not in each]
