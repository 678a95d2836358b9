"""Takes a browser through the kit, the puzzle and the wiring, and stands in for the designer."""

from playwright.sync_api import expect

from hanoi_robot.rig.loading import parse_rig, read_rig_text, rig_path
from hanoi_robot.workshop.check.move_survey import MoveSurvey
from hanoi_robot.workshop.check.reliability import SolveRate
from hanoi_robot.workshop.check.report import CheckReport
from hanoi_robot.workshop.design import Design
from hanoi_robot.workshop.design.rig_toml import with_tables

BOUGHT = {
    "diameters_mm": "25 30 35 40 45",
    "thickness_mm": "8",
    "hole_mm": "10",
    "peg_mm": "7",
    "peg_height_mm": "70",
    "spacing_mm": "70",
    "board_length_mm": "220",
    "board_width_mm": "75",
    "board_thickness_mm": "12",
}
"""A shop's puzzle, as its owner types it."""
PASSED = CheckReport(
    (0, 0), None, (0, "lift"), (), MoveSurvey(moves=1), 1.5, SolveRate(40, 40, None)
)
DESIGN_MS = 600_000
PUZZLE_STEP = "hanoi_robot.workshop.setup.steps.puzzle"


def through_first_steps(page, kit="sixdof", lengths=None, puzzle=BOUGHT, board="sim"):
    """Go from the first screen to the end of step 3, and return how many buttons were pressed.

    `lengths` is by key, such as "arm.forearm_mm". `puzzle` is a bought one's measurements, or
    "pegs" or "nesting". A remedy is accepted. A real `board` must answer, through `--port`.
    """
    pressed = []

    def press(title, name):
        expect(page.locator("h1")).to_contain_text(title)
        shown = page.locator("h1").inner_text()
        page.locator(f"button[name='{name}']").click()
        expect(page.locator("h1")).not_to_have_text(shown)
        pressed.append(name)

    def fill(title, typed):
        expect(page.locator("h1")).to_contain_text(title)
        for key, text in typed.items():
            page.locator(f"input[name='{key}']").fill(str(text))
        press(title, "next")

    press("Which arm", kit)
    fill("Measure your", lengths or {})
    if isinstance(puzzle, str):
        press("Which puzzle", puzzle)
    else:
        press("Which puzzle", "owned")
        fill("Measure your puzzle", puzzle)
    page.locator("button[name=accept], .downloads").wait_for(timeout=DESIGN_MS)
    if page.locator("button[name=accept]").count():
        press("One change", "accept")
    press("Make the parts", "next")
    press("What drives", board)
    if board != "sim":
        press("Wire it", "next")
        press("The connection works", "next")
    return len(pressed)


def with_smallest(rig, disks):
    """Return a rig with only so many of its disks, or with all of them for None."""
    return rig.but(disks=rig.disks.but(diameters_mm=rig.disks.diameters_mm[:disks]))


def designing_the_kits_own(mocker, disks=None):
    """Have every design be the kit's shipped puzzle, at once. Return the mock of `design_for`."""

    def design_for(text, source, *, on_step, keep_puzzle=False, puzzle=None):
        on_step("Making 5 disks reliable")
        name = parse_rig(text, source, feasible=False).name
        kit = with_smallest(parse_rig(read_rig_text(rig_path(name)), name), disks)
        text = with_tables(text, {"disks": kit.disks, "pegs": kit.pegs})
        return Design(text, parse_rig(text, source), PASSED, None)

    mocker.patch(f"{PUZZLE_STEP}.other_puzzle", return_value=None)
    return mocker.patch(f"{PUZZLE_STEP}.design_for", side_effect=design_for)
