"""The teaching page in Chromium, as its owner uses it."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack
from http.client import HTTPConnection
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.control.journal import recall
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.vision.camera_file import load_camera
from hanoi_robot.vision.overlay import jpeg
from hanoi_robot.vision.puzzle_view import marked_mm
from hanoi_robot.vision.teaching import syllabus
from hanoi_robot.workshop.camera.server import Page, serving
from hanoi_robot.workshop.camera.session import TeachingSession
from hanoi_robot.workshop.camera.sources import SimulatedTable
from testbed.browser import browse, chromium  # noqa: F401
from tests.exhibit.mailbox import soon

# ruff: noqa: F811
BRACCIO = load_rig("braccio")
RIG = BRACCIO.but(
    disks=BRACCIO.disks.but(diameters_mm=(32, 44, 56)),
    pegs=BRACCIO.pegs.but(
        at=dict(zip(("Środek", "左", "1"), BRACCIO.pegs.at.values(), strict=True))
    ),
)
NOTE_BUTTONS_AS_THEY_APPEAR = """() => {
    window.enabledAtOnce = {};
    const buttons = document.getElementById("buttons");
    new MutationObserver(() => {
        for (const each of buttons.children) enabledAtOnce[each.name] = !each.disabled;
    }).observe(buttons, { childList: true });
}"""


@pytest.fixture
def teaching(browse):
    """Start a session on a thread, and return its page and its future result."""
    with ExitStack() as stack:

        def start(arm, source):
            session, stored = TeachingSession(arm, source, ManualClock()), Future()
            address = stack.enter_context(serving(session.page, 0))
            threading.Thread(target=lambda: stored.set_result(session.run()), daemon=True).start()
            return browse(address), stored

        yield start


def press(page, label, then=None):
    page.get_by_role("button", name=label).first.click()
    if then:
        expect(page.locator("h1")).to_contain_text(then)


def mark(page, rig, order=slice(None)):
    expect(page.locator("#marks")).to_have_attribute("viewBox", "-0.5 -0.5 640 480")
    expect(page.locator("#prompt")).to_contain_text(f"base of peg {rig.pegs.names[0]}")
    box, pegs = page.locator("#live").bounding_box(), stations(rig).values()
    points = [(peg.x_mm, peg.y_mm, z) for peg in pegs for z in (peg.floor_mm, peg.tip_mm)]
    for x, y in (advised_viewpoint(rig).project(points)[order] + 0.5) * box["width"] / 640:
        page.mouse.click(box["x"] + x, box["y"] + y)


def test_without_pegs_the_cones_are_marked(teaching):
    crane = load_rig("crane")
    page, _ = teaching(choose_arm(crane), "sim")
    expect(page.locator("#marks")).to_have_attribute("viewBox", "-0.5 -0.5 640 480")
    box = page.locator("#live").bounding_box()
    for name, (top, _) in marked_mm(crane).items():
        expect(page.locator("#prompt")).to_contain_text(f"cone of plinth {name}")
        x, y = (advised_viewpoint(crane).project(top) + 0.5) * box["width"] / 640
        page.mouse.click(box["x"] + x, box["y"] + y)
    expect(page.locator("#prompt")).to_contain_text("stand on the plinths?")
    press(page, "Next")
    expect(page.locator("h1")).not_to_contain_text("Mark")


def test_the_owner_stacks_the_disks_gets_one_wrong_and_takes_it_again(teaching, cli, tmp_path):
    arm, file, course = choose_arm(RIG), tmp_path / "camera.png", list(syllabus(RIG))
    table = SimulatedTable(arm)

    def stack(arrangement):
        table.stack(arrangement)
        cv2.imwrite(str(tmp_path / "new.png"), table.camera.painter.paint(table.world))
        (tmp_path / "new.png").replace(file)

    stack(None)
    page, stored = teaching(arm, str(file))
    mark(page, RIG, [0, 1, 4, 5, 3, 2])
    expect(page.locator("#problem")).to_contain_text("The marks are up to")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    for _ in range(6):
        press(page, "Undo")
    mark(page, RIG)
    tip = page.locator("circle.chosen")
    before = float(tip.get_attribute("cx"))
    page.keyboard.press("ArrowRight")
    assert float(tip.get_attribute("cx")) == pytest.approx(before + 0.5)
    expect(page.locator("#marks polygon")).to_have_count(12)
    page.reload()
    expect(page.locator("#marks polygon")).to_have_count(12)
    file.unlink()
    expect(page.locator("#lost")).to_contain_text("Put the picture")
    press(page, "Next", "Show the disks")
    expect(page.get_by_role("button", name="The arm")).to_have_count(0)
    press(page, "I stack them")
    for number, arrangement in enumerate([*course[:-1], course[0]], start=1):
        expect(page.locator("h1")).to_contain_text(f"Picture {number}")
        stack(arrangement)
        press(page, "Next")
    expect(page.locator("#problem")).to_contain_text("failed its test")
    assert load_camera(real_arm_folder(RIG)) is None
    page.get_by_role("button", name="Take this again").last.click()
    expect(page.locator("#towers .name")).to_have_text(["Środek", "左", "1"])
    stack(course[-1])
    press(page, "Next", "The camera is taught")
    expect(page.locator("figure")).to_have_count(len(course))
    assert load_camera(stored.result(10).parent).source == str(file)


def test_the_arm_stacks_the_disks(teaching):
    arm = choose_arm(RIG)
    page, stored = teaching(arm, "sim")
    mark(page, RIG)
    press(page, "Next")
    press(page, "The arm stacks them", "Before the arm moves")
    assert recall(arm.folder, RIG) is None
    press(page, "all are clear", "The camera is taught")
    assert stored.result(10).parent == arm.folder
    belief = recall(arm.folder, RIG).belief
    assert belief.arrangement == list(syllabus(RIG))[-1]
    assert (belief.certain, belief.parked, belief.powered) == (True, True, False)


def test_stop_holds_the_arm_and_ctrl_c_parks_it(browse, cli, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    command = [sys.executable, "-m", "hanoi_robot.cli.app", "camera", "teach", "--camera", "sim"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        try:
            page = browse(program.stdout.readline().split()[-1])
            mark(page, BRACCIO)
            press(page, "Next")
            press(page, "The arm stacks them")
            press(page, "all are clear", "Picture")
            page.evaluate(NOTE_BUTTONS_AS_THEY_APPEAR)
            press(page, "Stop", "The arm has stopped")
            assert page.evaluate("enabledAtOnce.release") is False
            press(page, "Finish the move and park", "Show the disks")
            press(page, "The arm stacks them")
            press(page, "all are clear", "Picture 2")
            page.goto("about:blank")
            program.send_signal(signal.SIGINT)
            assert program.wait(30) == 130
        finally:
            program.kill()
    status = json.loads(cli("status", "--json").out)
    assert (status["parked"], status["known"], status["in_doubt"]) == (True, True, None)


def test_repeated_clicks_on_stop_do_not_let_the_arm_fall(browse):
    screen = Page(lambda: jpeg(np.zeros((48, 64, 3), np.uint8)), dict)
    screen.show("The arm is starting", "", {"stop": "Stop"})
    with serving(screen, 0) as address:
        page = browse(address)
        page.clock.install()
        page.get_by_role("button", name="Stop").hover()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        screen.show("The arm has stopped", "", {"release": "I hold it: let go"}, moves_arm=True)
        release = page.get_by_role("button", name="let go")
        while not release.count():
            page.clock.run_for(50)
        for _ in range(4):
            page.clock.run_for(600)
            expect(release).to_be_disabled(timeout=100)
            release.click(force=True)
        assert screen.pressed is None
        page.clock.resume()
        release.click()
        soon(lambda: screen.pressed == "release")
        page.goto("about:blank")


def test_the_real_arms_journal_stops_vouching_for_disks_moved_by_hand(teaching, cli, tmp_path):
    arm, file = choose_arm("braccio"), tmp_path / "camera.png"
    cv2.imwrite(str(file), SimulatedTable(arm).camera.latest().pixels)
    assert cli("status", "--backend", "serial", "--set", "B").status == 0
    page, _ = teaching(arm, str(file))
    expect(page.locator("h1")).to_have_text("Mark the pegs")
    page.goto("about:blank")
    assert not recall(real_arm_folder(arm.rig), arm.rig).belief.known


def test_only_the_printed_address_is_answered():
    with serving(Page(bytes, dict), 0) as address:
        url = urlsplit(address)

        def status(path, body=None, **headers):
            connection = HTTPConnection(url.netloc)
            connection.request("POST" if body else "GET", path, body, headers)
            return connection.getresponse().status

        assert status(url.path) == status(url.path, Host="localhost:9") == 200
        assert status("/") == status("/screen") == status(url.path, Host="other.example") == 404
        assert status(url.path + "press", "[]") == 400
