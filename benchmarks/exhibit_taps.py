"""Random visitors and staff double-tap every control of the exhibit's page, in Chromium.

No second tap may say that the arm is held, or send a command that does more than still it. After
each pair the show's time stands still, and what the screen claims is compared with the API.

python -m benchmarks.exhibit_taps [--seconds S] [--seed N]
"""

import argparse
import logging
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter

from playwright.sync_api import sync_playwright

from hanoi_robot.exhibit.turn import Timeouts
from testbed.browser import QUIET
from testbed.exhibit.claims import disagreements
from testbed.exhibit.fingers import hide_picture
from testbed.exhibit.freezable import FreezableExhibit
from testbed.exhibit.live import PIN

SIZES = (320, 568), (740, 360), (720, 540), (1280, 720)
TROUBLES = "collision", "stop_switch", "rest", "closing", "check"
BRISK = Timeouts(pause_s=20, idle_s=25, result_s=20, turn_s=70)
CONTROLS = "button:not([aria-disabled]), label.sure"
HARMLESS = {"/api/v1/pause", "/api/v1/staff/stop", "/api/v1/staff/doubt_disks"}
PAIRS_A_VISIT = 20

SPY = """() => {
    const real = fetch;
    window.done = [];
    window.fetch = (path, options) => {
        if (options.method !== "GET") done.push(path);
        return real(path, options);
    };
    addEventListener("change", ({ target }) => target.closest(".sure") && done.push("holding"));
}"""
LIST = """(all) => all.map((control) => ({
    name: control.dataset.peg ? "peg" : (control.ariaLabel ?? control.textContent),
    leads: control.matches("[data-kind=main], [data-kind=resume], .sure, .sure + *, [data-peg]"),
    leaves: control.matches("[data-kind=quiet], #bar *, .top *"),
}))"""
PLACE = """([selector, index]) => {
    const control = document.querySelectorAll(selector)[index];
    control?.scrollIntoView({ block: "center" });
    return control?.getBoundingClientRect().toJSON();
}"""
UNDER = """({ x, y }) => {
    done.length = 0;
    const control = document.elementFromPoint(x, y)?.closest("button:not([aria-disabled]), label");
    return control && (control.dataset.peg ?? control.textContent);
}"""


class Crowd:
    """The choices are seeded. The show's thread runs freely, so two runs may still part ways."""

    def __init__(self, page, exhibit, seed):
        self.page = page
        self.exhibit = exhibit
        self.dice = random.Random(seed)
        self.counts = Counter()
        self.tapped = Counter()
        self.claims = Counter()
        self.wrongs = []
        self._input = page.context.new_cdp_session(page)
        token = exhibit.client.post("/staff/session", json={"pin": PIN}).json()["token"]
        self._key = {"Authorization": f"Bearer {token}"}
        exhibit.runner.show.timeouts = BRISK
        page.evaluate(SPY)

    def step(self):
        dice = self.dice
        page = self.page
        if self.counts["double taps"] % PAIRS_A_VISIT == 0:
            width, height = dice.choice(SIZES)
            page.set_viewport_size({"width": width, "height": height})
        self._come_and_go()
        self.exhibit.pace = 10
        self._double_tap()
        self.exhibit.pace = 0
        self.exhibit.wind(dice.choice([0.1, 0.1, 1, 3, 8]))
        self._compare()

    def _come_and_go(self):
        """Staff are called when the show needs them, and leave some time after it runs again."""
        page = self.page
        dice = self.dice
        running = self.exhibit.state()["status"] == "open"
        at_desk = page.locator("section.staff").count()
        if running and dice.random() < 0.08:
            self._trouble(dice.choice(TROUBLES))
        elif not running and dice.random() < 0.4:
            self._mend()
            if not at_desk:
                page.keyboard.press("Shift")
                page.locator("#bar [data-kind=quiet]").click()
        elif running and page.locator(".staff, .story").count() and dice.random() < 0.3:
            page.keyboard.press("Escape")
        if page.locator("input.pin").count() and dice.random() < 0.8:
            page.evaluate(
                """(pin) => {
                    const field = document.querySelector("input.pin");
                    if (field) field.value = pin;
                    field?.dispatchEvent(new Event("input"));
                }""",
                PIN,
            )

    def _trouble(self, kind):
        show = self.exhibit.runner.show
        self.counts[f"trouble: {kind}"] += 1
        changes = {
            "rest": {"work_min": 0.02, "rest_min": 0.3},
            "closing": {"hours": "clock", "opens": "06:00", "closes": "07:00"},
            "check": {"check_every_solves": 1},
        }
        if kind in changes:
            show.settings_store.current = show.settings.model_copy(update=changes[kind])
        else:
            self.exhibit.inject(kind)

    def _mend(self):
        self.exhibit.mend()
        usual = {"work_min": 15, "rest_min": 0, "hours": "always", "check_every_solves": 0}
        self.exhibit.runner.show.settings_store.change(usual)

    def _double_tap(self):
        page = self.page
        dice = self.dice
        controls = page.eval_on_selector_all(CONTROLS, LIST)
        weights = [
            (8 if each["leads"] else 0.3 if each["leaves"] else 1)
            * (1 if self.tapped[each["name"]] else 3)
            for each in controls
        ]
        (index,) = dice.choices(range(len(controls)), weights)
        if not (box := page.evaluate(PLACE, [CONTROLS, index])):
            return
        place = {
            "x": box["x"] + box["width"] * dice.uniform(0.25, 0.75),
            "y": box["y"] + box["height"] * dice.uniform(0.25, 0.75),
        }
        name = controls[index]["name"]
        gap_s = dice.uniform(0.05, 0.5)
        began_s = time.time()
        page.keyboard.press("Shift")  # It ends the last pair, as a moment's thought would.
        first, _ = self._tap(place, began_s)
        page.wait_for_timeout(1000 * max(began_s + gap_s - time.time(), 0))
        place = {axis: at + dice.uniform(-6, 6) for axis, at in place.items()}
        second, effects = self._tap(place, began_s + gap_s)
        self.tapped[name] += 1
        self.counts["double taps"] += 1
        self.counts["second taps on a new control"] += second not in (None, first)
        if effects := set(effects) - HARMLESS:
            self.wrongs.append(f"A second tap after {name!r}, on {second!r}: {effects}")

    def _tap(self, place, timestamp):
        """Return the control that was hit, and the commands that it sent."""
        hit = self.page.evaluate(UNDER, place)
        for kind in "mousePressed", "mouseReleased":
            event = {"type": kind, "button": "left", "clickCount": 1, "timestamp": timestamp}
            self._input.send("Input.dispatchMouseEvent", event | place)
        return hit, self.page.evaluate("done")

    def _compare(self):
        """The screen gets two seconds to hear the news. No message lapses that soon."""
        client = self.exhibit.client
        deadline_s = time.monotonic() + 2
        while True:
            status = client.get("/staff/status", headers=self._key).raise_for_status().json()
            checked, wrong = disagreements(self.page, state := self.exhibit.state(), status)
            if not wrong or time.monotonic() > deadline_s:
                break
        self.claims.update(checked)
        self.counts["claims checked"] += len(checked)
        self.wrongs += [f"{claim} in {state}" for claim in wrong]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="At most 540: a session lapses.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logging.disable()
    with (
        tempfile.TemporaryDirectory() as os.environ["HANOI_ROBOT_STATE_DIR"],
        FreezableExhibit(pace=0) as exhibit,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(reduced_motion="reduce")
        page.goto(exhibit.url)
        page.wait_for_selector("section.home")
        hide_picture(page)
        crowd = Crowd(page, exhibit, options.seed)
        until_s = time.monotonic() + options.seconds
        page.on("pageerror", lambda error: crowd.wrongs.append(error.stack))
        while time.monotonic() < until_s:
            crowd.step()
    print("Counts:", dict(sorted(crowd.counts.items())))
    print(f"{len(crowd.tapped)} labels, in both languages:", dict(crowd.tapped))
    print(f"{len(crowd.claims)} kinds of claim:", dict(crowd.claims))
    print(f"{len(crowd.wrongs)} wrong", *crowd.wrongs, sep="\n")
    sys.exit(bool(crowd.wrongs))


if __name__ == "__main__":
    main()
