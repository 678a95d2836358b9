"""From nothing to a solved tower by the page alone, in Chromium."""

import random
from contextlib import ExitStack
from functools import partial

import pytest
from playwright.sync_api import expect

from benchmarks.calibration import mismeasured
from hanoi_robot.backends import FEETECH, SERIAL
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.journal import recall
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.design import design_for
from hanoi_robot.workshop.setup.bench import SetupFlags, open_bench
from hanoi_robot.workshop.setup.journey import lead
from testbed.browser import browse, chromium  # noqa: F401
from testbed.dry_run import tower
from testbed.firmware.bench import Bench
from testbed.rigs import shipped
from testbed.setup_owner import CrashablePage, HandsOnWizardry, Owner, Wizardry, on_a_thread
from testbed.virtual_bus import VirtualBus
from tests.virtual_board import plugged_in
from tests.workshop.design.small_searches import use_few_arms
from tests.workshop.setup.first_steps import (
    BOUGHT,
    PUZZLE_STEP,
    designing_the_kits_own,
    through_first_steps,
    with_smallest,
)

# ruff: noqa: F811

TERMINAL_PRESSES = 195
"""What the same owner's first solve took in the terminal."""
DESK = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 740, "has_touch": True, "is_mobile": True}
TO_THE_END = (
    ("Is there a camera?", "none"),
    ("Simulated arms like yours solve it", "hover"),
    ("Was the hand centred on each peg?", "solve"),
    ("Did it work?", "yes"),
    ("Your arm has solved the tower", "finish"),
)
DOUBLE_TAP = """(button, gapMs) => new Promise((resolve) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  button.click();
  const tapAgain = () => document.elementFromPoint(x + width / 2, y + height / 2).click();
  setTimeout(() => resolve(tapAgain()), gapMs);
})"""
NO_PICTURES = """() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("arm-picture { display: none !important }");
  document.adoptedStyleSheets = [sheet];
}"""
"""Drawing is most of a journey's cost, and one journey is enough to draw every screen once."""
DRAW_ONCE = """async () => {
  const [sheet] = document.adoptedStyleSheets;
  sheet.disabled = true;
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  sheet.disabled = false;
}"""
MISPLACED = """() => [...document.querySelectorAll("header .stop, .controls button:not([hidden])")]
  .filter((button) => {
    const { left, top, right, bottom, width, height } = button.getBoundingClientRect();
    const isInView = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    return !isInView || Math.min(width, height) < 44;
  })
  .map((button) => button.textContent)"""


class ClumsyOwner(Owner):
    """Taps twice, reloads and loses the connection, at random."""

    def __init__(self, tab, seed):
        super().__init__(tab)
        self._chance = random.Random(seed)
        self._drops_left = 2

    def tap(self, button):
        luck = self._chance.random()
        if luck < 0.04:
            self.tab.reload()
        elif luck < 0.07 and self._drops_left:
            self._drops_left -= 1
            self.tab.context.set_offline(True)
            expect(self.tab.get_by_text("No connection")).to_be_visible()
            button.click(force=True)
            self.tab.context.set_offline(False)
        if luck < 0.3:
            expect(button).to_be_enabled()
            button.evaluate(DOUBLE_TAP, self._chance.randint(0, 450))
        else:
            super().tap(button)


@pytest.fixture
def begin(tmp_path, browse, mocker):
    """Return a function that starts `setup` and opens its page. It returns the tab and the end."""
    mocker.patch("hanoi_robot.workshop.setup.steps.first_solve.Trials", partial(Trials, 2))
    with ExitStack() as stack:

        def start(size, **flags):
            bench = open_bench(CrashablePage(), tmp_path / "my-arm.toml", SetupFlags(**flags))
            address, end = stack.enter_context(on_a_thread(lambda: lead(bench), bench.page))
            tab = browse(address, **size)
            tab.evaluate(NO_PICTURES)
            tab.add_init_script(f"({NO_PICTURES})()")
            stack.callback(tab.goto, "about:blank")
            return tab, end

        yield start


def finish(owner, wizardry, end, drawn=False):
    """Calibrate and solve. Stop must stay in one place, and every button within a thumb's reach."""
    stop_places = set()

    texts = set()

    def check_layout(title):
        if wizardry.question.text in texts:  # A jog asks the same after every press.
            return
        texts.add(wizardry.question.text)
        if drawn:
            owner.tab.evaluate(DRAW_ONCE)  # An error in drawing is one of the tab's complaints.
        stop_places.add(str(owner.tab.locator("header .stop").bounding_box()))
        assert owner.tab.evaluate(MISPLACED) == [], title

    with wizardry.watching():
        owner.go_through(("Calibrate the arm", "start"))
        owner.answer_the_wizard(wizardry, check_layout)
    owner.go_through(*TO_THE_END)
    end.result(30)
    assert len(stop_places) == 1
    assert wizardry.heard == owner.answers


_designs = {}


def design_once(*arguments, on_step, **options):
    """Search only for the first of the owners who type the same arm and puzzle."""
    key = repr((arguments, options))
    if key not in _designs:
        _designs[key] = design_for(*arguments, on_step=on_step, **options)
    return _designs[key]


@pytest.mark.parametrize(
    ("size", "make_owner", "seed"),
    [(DESK, Owner, 1), (PHONE, partial(ClumsyOwner, seed=2), 2)],
    ids=["at a desk", "clumsily on a phone"],
)
def test_a_mismeasured_sixdof_solves_a_bought_puzzle(
    size, make_owner, seed, begin, tmp_path, mocker
):
    use_few_arms(mocker)
    mocker.patch(f"{PUZZLE_STEP}.design_for", design_once)
    true_file = tmp_path / "true.toml"
    owner = make_owner(None)
    # The true arm can only be described once its puzzle has been placed.
    mocker.patch(
        "hanoi_robot.backends.choice.read_rig",
        side_effect=lambda _: mismeasured(load_rig(tmp_path / "my-arm.toml"), seed),
    )
    owner.tab, end = begin(size, true_rig=str(true_file), fast=True)
    puzzle = BOUGHT | {"diameters_mm": "25 33 41"}
    owner.presses = through_first_steps(owner.tab, "sixdof", {"arm.forearm_mm": 100}, puzzle)
    finish(owner, Wizardry(seed), end, drawn=size is DESK)

    arm = choose_arm(tmp_path / "my-arm.toml", true_rig=true_file)
    belief = recall(arm.folder, arm.rig).belief
    assert (str(belief.arrangement), belief.certain, belief.parked) == ("C:3,2,1", True, True)
    assert owner.presses < TERMINAL_PRESSES
    owner.tab.complaints[:] = [each for each in owner.tab.complaints if "DISCONNECTED" not in each]


def test_a_crane_solves_through_the_virtual_board(begin, tmp_path, mocker, need):
    need("g++", "g++")
    designing_the_kits_own(mocker, disks=4)
    true_rig = with_uncalibrated_errors(with_smallest(shipped("crane"), 4), 3)
    twin = Twin(true_rig, tower(true_rig))
    # `doctor` meets the board in real time. The arm then moves on the same firmware in lock-step.
    board = Bench(true_rig, twin)
    mocker.patch.object(SERIAL, "make_clock", return_value=board.clock)
    mocker.patch.object(SERIAL, "make_driver", lambda rig, port, clock: _on(board, rig, port))
    with plugged_in(tmp_path, "--rig", "crane") as (_, port, _):
        tab, end = begin(PHONE, port=str(port))
        through_first_steps(tab, "crane", puzzle="nesting", board="arduino")
        finish(Owner(tab), HandsOnWizardry(twin, true_rig, tries_speeds=False), end)
    assert (twin.world().stacks["C"], twin.sense()) == ([4, 3, 2, 1], None)
    assert board.pulses_us is None


def _on(board, rig, port):
    return SerialDriver(rig, board.clock, port, open_port=board.cable.open)


def test_an_so101_solves_through_the_virtual_bus(begin, mocker):
    designing_the_kits_own(mocker, disks=3)
    true_rig = with_uncalibrated_errors(with_smallest(shipped("so101"), 3), 3)
    twin = Twin(true_rig, tower(true_rig))
    with VirtualBus(true_rig, twin) as bus:
        mocker.patch.object(FEETECH, "make_clock", return_value=bus.clock)
        tab, end = begin(DESK, port=bus.device)
        through_first_steps(tab, "so101", puzzle="pegs", board="feetech")
        finish(Owner(tab), HandsOnWizardry(twin, true_rig, bus.lay, tries_speeds=False), end)
        assert not any(bus.commands)
    assert (twin.world().stacks["C"], twin.sense()) == ([3, 2, 1], None)
