"""The teaching page in Chromium, as its owner uses it."""

from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.control.cameras import camera_source
from hanoi_robot.vision.camera_file import load_camera
from hanoi_robot.vision.teaching import teaching_arrangements
from hanoi_robot.workshop.camera.session import TeachingSession
from hanoi_robot.workshop.camera.sources import SimulatedTable
from testbed.browser import browse, chromium  # noqa: F401
from testbed.rigs import shipped
from testbed.setup_owner import CrashablePage, on_a_thread
from tests.workshop.camera.puzzle import PEG_NAMES, RIG, right_clicks

# ruff: noqa: F811


@pytest.fixture
def teaching(browse, monkeypatch):
    """Return a function that starts a session on a thread, and returns its page and its result."""
    monkeypatch.setattr("hanoi_robot.workshop.camera.session.LATENCY_S", 0)
    with ExitStack() as stack:

        def start(arm, camera):
            screens = CrashablePage()
            session = TeachingSession(camera_source(arm, camera), screens)

            def teach():
                stored = session.run()
                screens.end_with(session.result_screen({}))
                return stored

            address, stored = stack.enter_context(on_a_thread(teach, screens))
            page = browse(address)
            stack.callback(page.goto, "about:blank")
            expect(page.locator(".marks")).to_have_attribute("viewBox", "-0.5 -0.5 640 480")
            return page, stored

        yield start


def press(page, label, then=None):
    page.get_by_role("button", name=label).first.click()
    if then:
        expect(page.locator("h1")).to_contain_text(then)


def click(page, *pixels):
    """Click on these pixels of the camera's picture."""
    box = page.locator(".camera img").bounding_box()
    for x, y in (np.array(pixels) + 0.5) * box["width"] / 640:
        page.mouse.click(box["x"] + x, box["y"] + y)


def test_without_pegs_the_cones_are_marked(teaching):
    crane = shipped("crane")
    page, _ = teaching(choose_arm(crane), "sim")
    for name, pixel in zip(crane.pegs.names, right_clicks(crane), strict=True):
        expect(page.locator(".prompt")).to_contain_text(f"cone of plinth {name}")
        click(page, pixel)
    expect(page.locator(".prompt")).to_contain_text("stand on the plinths?")
    press(page, "Next", "Show the disks")


def test_the_owner_stacks_the_disks_gets_one_wrong_and_takes_it_again(teaching, tmp_path):
    arm = choose_arm(RIG)
    file = tmp_path / "camera.png"
    course = list(teaching_arrangements(RIG))
    table = SimulatedTable(camera_source(arm, "sim"))

    def stack(arrangement):
        table.stack(arrangement)
        cv2.imwrite(str(tmp_path / "new.png"), table.picture())
        (tmp_path / "new.png").replace(file)

    stack(None)
    page, stored = teaching(arm, str(file))
    expect(page.locator(".prompt")).to_contain_text(f"base of peg {PEG_NAMES[0]}")
    clicks = right_clicks(RIG)
    click(page, *clicks[[0, 1, 4, 5, 3, 2]])
    expect(page.locator(".problem")).to_contain_text("The marks are up to")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    for _ in range(4):
        press(page, "Undo")
    click(page, *clicks[2:])
    tip = page.locator("circle.chosen")
    before = float(tip.get_attribute("cx"))
    page.keyboard.press("ArrowRight")
    assert float(tip.get_attribute("cx")) == pytest.approx(before + 0.5)
    expect(page.locator(".marks polygon")).to_have_count(9)
    page.reload()
    expect(page.locator(".marks polygon")).to_have_count(9)
    file.unlink()
    expect(page.locator(".problem")).to_contain_text("Put the picture")
    press(page, "Next", "Show the disks")
    expect(page.get_by_role("button", name="The arm")).to_have_count(0)
    press(page, "I stack them")
    for number, arrangement in enumerate([*course[:-1], course[0]], start=1):
        expect(page.locator("h1")).to_contain_text(f"Picture {number}")
        stack(arrangement)
        press(page, "Next")
    expect(page.locator(".problem")).to_contain_text("failed its test")
    assert load_camera(real_arm_folder(RIG)) is None
    page.get_by_role("button", name="Take this again").last.click()
    expect(page.locator(".towers .name")).to_have_text(PEG_NAMES)
    stack(course[-1])
    press(page, "Next", "The camera is taught")
    expect(page.locator("figure")).to_have_count(len(course))
    assert load_camera(stored.result(10).parent).source == str(file)
