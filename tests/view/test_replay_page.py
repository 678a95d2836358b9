import base64
import io
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.view import Replay
from hanoi_robot.view.replay import Keyframe
from testbed.dry_run import tower
from testbed.replays import recording_in, untruths, watched_run
from testbed.rigs import suction
from tests.view.recorded import idle_story, recorded, with_pegs

BRACCIO, CRANE = load_rig("braccio"), load_rig("crane")
RIGS = {
    "braccio": BRACCIO,
    "so101": load_rig("so101"),
    "mearm": load_rig("mearm"),
    "eezybotarm": load_rig("eezybotarm"),
    "crane": CRANE,
    **{
        lift: CRANE.but(arm=CRANE.arm.but(lift=lift, lift_radius_mm=radius_mm))
        for lift, radius_mm in (("drum", 30), ("lever", 48))
    },
    "suction": suction(),
    "pegless": BRACCIO.but(
        pegs=BRACCIO.pegs.but(height_mm=0.0), disks=BRACCIO.disks.but(hole_mm=0.0)
    ),
    "four pegs": with_pegs(BRACCIO, A=(360, -20), B=(360, -4), C=(360, 12), D=(360, 28)),
}
YELLOW = (240, 205, 30)


@cache
def solved(name):
    return recorded(RIGS[name], tower(RIGS[name], 2))


@pytest.fixture
def watch(browse, tmp_path):
    """Open a replay from a file. It starts paused, unless motion is asked for."""

    def open_replay(html, width=800, height=500, motion="reduce"):
        (tmp_path / "run.html").write_text(html, encoding="utf-8")
        return browse((tmp_path / "run.html").as_uri(), width, height, reduced_motion=motion)

    return open_replay


def pixels(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    address = page.evaluate("document.querySelector('canvas').toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))), dtype=int)


def across(picture, colour):
    """Return how far across the picture the things of this colour are, from 0 to 1."""
    found = (np.abs(picture - [*colour, 255]).max(axis=-1) < 20).nonzero()[1]
    assert found.size > 10
    return np.median(found) / picture.shape[1]


@pytest.mark.parametrize("name", RIGS)
def test_every_rig_is_drawn_whole_in_the_right_order_with_a_on_the_left(watch, name):
    page = watch(solved(name))
    start = pixels(page)
    page.keyboard.press("End")
    expect(page.locator("#caption")).to_contain_text("3 of 3 moves made")
    assert across(start, YELLOW) + 0.1 < across(pixels(page), YELLOW)

    for width, height in [(900, 360), (360, 740)]:
        page.set_viewport_size({"width": width, "height": height})
        page.keyboard.press("ArrowLeft")
        solid = pixels(page)[..., 3] == 255
        assert not solid[[0, -1]].any()
        assert not solid[:, [0, -1]].any()
        assert max(solid.any(axis=0).mean(), solid.any(axis=1).mean()) > 0.6

    judge = Path(__file__).with_name("ray_cast.js").read_text()
    rays = page.evaluate(judge, [0.1, 0.3, 0.5, 0.7, 0.9])
    assert rays["wrong"] < rays["hits"] / 2000
    if name not in ("crane", "drum", "lever"):  # Few of a crane's parts overlap.
        assert rays["wrongByDepth"] > rays["hits"] / 200  # So the judge can tell.


def test_a_magnets_lamp_is_lit_only_while_it_pulls(watch):
    def lit_pixels():
        return (np.abs(pixels(page) - [110, 255, 214, 255]).max(axis=-1) < 12).sum()

    replay = Replay(CRANE)
    for time_s, pull in ((0.0, 0.0), (1.0, 1.0)):
        replay.record(Keyframe(time_s, rest_pose(CRANE), [], pull=pull))
    page = watch(replay.html(idle_story()))
    assert lit_pixels() == 0
    page.keyboard.press("End")
    assert lit_pixels() > 10


def test_it_plays_by_itself_to_the_end_and_then_again(watch):
    page = watch(solved("braccio"), 360, 320, motion="no-preference")
    page.get_by_label("Speed").select_option("8")
    expect(page.locator("#words")).to_have_text("Done")
    page.get_by_label("Speed").select_option("0.1")
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").click()
    held = page.get_by_label("Time").input_value()
    pixels(page)
    assert page.get_by_label("Time").input_value() == held
    assert float(held) < 2


def test_keys_and_the_scrubber_move_through_the_run(watch):
    page = watch(solved("braccio"))
    for caption in ["Move 1 of 3 1from A to B", "Move 2 of 3 2from A to C"]:
        page.keyboard.press("ArrowRight")
        expect(page.locator("#caption")).to_have_text(caption)
    scrubber = page.get_by_label("Time")
    before = float(scrubber.input_value())
    page.keyboard.press(".")
    assert float(scrubber.input_value()) == pytest.approx(before + 0.04)
    page.keyboard.press("+")
    expect(page.get_by_label("Speed")).to_have_value("2")
    scrubber.click(position={"x": 0.75 * scrubber.bounding_box()["width"], "y": 20})
    expect(page.locator("#count")).to_have_text("Move 3 of 3")
    expect(page.locator("#fault")).to_be_hidden()


def test_a_fault_is_marked_where_and_when_it_happened(watch):
    moved = with_pegs(BRACCIO, A=(360, -16), B=(360, 0), C=(378, 16))
    page = watch(watched_run("braccio", disks=2, true_rig=moved).page)
    alarm = [255, 107, 107, 255]
    assert not (pixels(page) == alarm).all(axis=-1).any()
    page.locator("#fault").click()
    expect(page.locator("#count")).to_have_text("Move 2 of 3")
    expect(page.locator("#fault")).to_contain_text(" at 0:0")
    marked = pixels(page)
    ring = (marked == alarm).all(axis=-1).nonzero()[1] / marked.shape[1]
    assert across(marked, YELLOW) < (ring.min() + ring.max()) / 2  # At C, right of disk 1 on B.


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        ("A B\nA C\nB C", "Done"),
        ("A B\nA C", "Not solved: the disks are at B:1 C:2, but should be at C:2,1"),
    ],
)
def test_only_a_run_that_solves_the_tower_ends_with_done(watch, cli, tmp_path, moves, words):
    listed, replay = tmp_path / "moves.txt", tmp_path / "made.html"
    listed.write_text(moves)
    cli("run", "--fast", "--disks", 2, "--moves", listed, "--replay", replay)
    page = watch(replay.read_text(encoding="utf-8"))
    page.keyboard.press("End")
    expect(page.locator("#words")).to_have_text(words)


def test_comma_steps_back_from_a_fault_at_which_time_stood_still(watch):
    replay = Replay(BRACCIO)
    for time_s in 0.0, 0.04, 0.08, 0.08:
        replay.record(Keyframe(time_s, rest_pose(BRACCIO), [(360.0, 0.0, 50.0)]))
    page = watch(replay.html(idle_story(Fault(FaultCode.COLLISION, "A jaw hit a disk."))))
    page.locator("#fault").click()
    page.keyboard.press(",")
    expect(page.get_by_label("Time")).to_have_value("0.04")


def test_space_plays_and_pauses_whichever_control_was_used_last(watch):
    page = watch(solved("braccio"))
    page.get_by_label("Speed").select_option("0.1")
    for control in "#next", "#previous", "#scrubber", "#speed", "#play":
        page.locator(control).focus()
        for label in "Pause", "Play":
            page.keyboard.press(" ")
            expect(page.locator("#play")).to_have_accessible_name(label)
    page.keyboard.press("Home")
    page.locator("#next").press("Enter")
    expect(page.locator("#count")).to_have_text("Move 1 of 3")


SHOWN_AT = """times => times.map(time => {
    const scrubber = document.getElementById("scrubber");
    scrubber.value = time;
    scrubber.dispatchEvent(new Event("input"));
    const text = (id) => document.getElementById(id).innerText.trim();
    return ["count", "disk", "words", "result", "incident"].map(text);
})"""
BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const broken = [];
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            const boxes = [...range.getClientRects()];
            if (boxes.length > 1 || boxes.some(box => box.right > innerWidth)) broken.push(word[0]);
        }
    }
    return broken;
}"""


@pytest.mark.parametrize(
    ("rig", "options"),
    [
        ("braccio", {"disks": 3, "mishaps": 0.3, "seed": 2}),
        ("braccio", {"disks": 2, "mishaps": 0.4, "seed": 3, "camera": "sim"}),
        ("so101", {"disks": 2, "arm_seed": 2}),
    ],
    ids=["no sensor", "camera", "so101"],
)
def test_the_page_says_at_each_grip_what_the_simulator_did(watch, rig, options):
    run = watched_run(rig, **options)
    assert untruths(run) == []
    grips = run.onlooker.grips
    assert "missed" in [grip.result for grip in grips]
    page = watch(run.page, 568, 320)

    number = 1
    shown = page.evaluate(SHOWN_AT, [grip.time_s + 0.1 for grip in grips])
    for grip, (count, disk, words, result, told) in zip(grips, shown, strict=True):
        assert count.startswith(f"Move {number} of ")
        assert (disk, words) == (str(grip.disk), f"from {grip.source} to {grip.opened_at}")
        assert result == {"made": "", "missed": "missed"}[grip.result]
        is_mended = grip.result == "missed" and (rig == "so101" or "camera" in options)
        assert (f"disk {grip.disk} at {grip.source} missed" in told) == is_mended
        if grip.result == "made":
            number += 1

    if incidents := recording_in(run.page)["incidents"]:
        page.keyboard.press("Home")
        page.locator("#incident").click()
        assert (pixels(page) == [255, 180, 84, 255]).all(axis=-1).any()
        expect(page.locator("#marks i")).to_have_count(len(incidents))

    page.keyboard.press("End")
    picture = page.locator("canvas").bounding_box()
    assert picture["width"] > 280
    assert picture["height"] > 220
    assert page.evaluate("document.documentElement.scrollHeight") == 320
    assert page.evaluate(BROKEN_WORDS) == []
