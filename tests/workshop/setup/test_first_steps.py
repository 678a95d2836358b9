"""The kit, the puzzle and the rig file, with a scripted owner and a stand-in for the designer."""

import json
import shutil
import threading
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.loading import load_rig_strictly
from hanoi_robot.workshop.check.reliability import SolveRate
from hanoi_robot.workshop.design import OtherPuzzle, PuzzleKind
from hanoi_robot.workshop.measuring.kits import arm_kits
from testbed.rigs import edited_text
from tests.workshop.design.conftest import judge  # noqa: F401
from tests.workshop.setup.first_steps import BOUGHT, PASSED, PUZZLE_STEP, designing_the_kits_own
from tests.workshop.setup.scripted_owner import TICK, sitting

FOREARM = "arm.forearm_mm"
TO_THE_END = ("sixdof", "next", "pegs", "next", "sim")
VERSION_1 = Path(__file__).parents[2] / "fixtures" / "setup-1" / "setup.json"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my-arm.toml"


@pytest.fixture(autouse=True)
def design(mocker):
    return designing_the_kits_own(mocker)


@pytest.fixture(autouse=True)
def parts(mocker):
    """Spare the second that the parts take to draw."""
    return mocker.patch(
        "hanoi_robot.workshop.setup.layout_screen._parts", return_value=({}, {}, ())
    )


@pytest.mark.parametrize("kit", arm_kits())
def test_every_kit_gets_a_rig_file_in_five_presses(file, kit):
    page = sitting(file, kit, "next", "nesting" if kit == "crane" else "pegs", "next", "sim")
    assert page.screen.title == "Step 4"
    assert load_rig_strictly(file) == load_rig(kit).but(name="my-arm")
    assert ("owned" in page.asked[2].buttons) == (kit != "crane")


def test_the_drawing_follows_a_length_but_not_its_first_digit(file):
    def drawn_mm(typed):
        drawing = sitting(file, {FOREARM: typed}).form["drawing"]
        elbow, wrist = drawing["views"][FOREARM]["lines"][FOREARM]["ends_mm"]
        return sum((a - b) ** 2 for a, b in zip(elbow, wrist, strict=True)) ** 0.5

    sitting(file, "sixdof")
    assert drawn_mm("12 cm") == pytest.approx(120, abs=0.2)
    assert drawn_mm("1") == pytest.approx(98, abs=0.2)


def test_what_was_typed_outlives_a_crash_and_a_look_at_another_kit(file):
    sitting(file, "sixdof", {FOREARM: "10,"}, "back", "mearm", {FOREARM: "81"}, "back", "sixdof")
    assert sitting(file).screen.data["form"]["typed"] == {FOREARM: "10,"}
    sitting(file, {FOREARM: "100"}, "next", "owned", {"hole_mm": "<b>"})
    assert sitting(file).screen.data["form"]["typed"] == {"hole_mm": "<b>"}
    assert not file.exists()


def test_a_slip_is_refused_and_an_unusual_length_must_be_vouched_for(file):
    page = sitting(file, "sixdof", {FOREARM: "long"}, "next", {FOREARM: "9.8"}, "next")
    assert [screen.problem for screen in page.asked[2:]] == [
        "Look again at: forearm.",
        "This is unusual: forearm.",
    ]
    assert page.bench.progress.current.answers.arm is None
    page = sitting(file, "next", {FOREARM: "980"}, TICK, "next", TICK, "next")
    assert "forearm_mm = 980" in page.bench.progress.current.answers.arm.text


def test_a_bought_puzzle_needs_every_measurement(file, design):
    page = sitting(file, "sixdof", "next", "owned", BOUGHT | {"peg_mm": " "}, "next")
    assert page.screen.problem == "Look again at: peg diameter."
    design.assert_not_called()


def test_drilling_is_a_button_and_the_file_then_has_the_wider_holes(file, design, judge, mocker):  # noqa: F811
    mocker.stop(design)
    judge.trial_failures = lambda rig: 0 if rig.pegs.cone_mm else 20
    tight = BOUGHT | {"hole_mm": "8", "diameters_mm": "25 30 35"}
    page = sitting(file, "sixdof", "next", "owned", tight, "next", "accept")
    assert page.asked[-2].buttons["accept"].label == "I will drill the holes to 9 mm"
    assert sitting(file).screen.problem == "Remember to drill the holes to 9 mm."
    sitting(file, "next", "sim")
    assert (load_rig(file).disks.hole_mm, load_rig(file).pegs.capped_mm) == (9, 7)


def test_a_design_is_kept_for_the_same_wish_and_the_other_kind_is_one_press(file, design, mocker):
    other = OtherPuzzle(PuzzleKind.NESTING, 5, 1.1)
    mocker.patch(f"{PUZZLE_STEP}.other_puzzle", return_value=other)
    sitting(file, "sixdof", "next", "pegs", "back", "pegs")
    assert design.call_count == 1
    assert sitting(file, "other").asked[0].data["other"] == str(other)
    assert design.call_args.kwargs["puzzle"] is PuzzleKind.NESTING


def test_a_search_that_is_cancelled_ends(file, design):
    ended = threading.Event()

    def search_for_ever(*_, on_step, **__):
        try:
            while not ended.wait(0.002):
                on_step("Trying")
        finally:
            ended.set()

    design.side_effect = search_for_ever
    assert sitting(file, "sixdof", "next", "pegs", "cancel").screen.title == "Which puzzle?"
    assert ended.wait(30)


@pytest.mark.parametrize(("kit", "puzzle"), [("mearm", "pegs"), ("crane", "nesting")])
def test_the_parts_can_be_downloaded_and_say_what_needs_a_printer(file, parts, mocker, kit, puzzle):
    mocker.stop(parts)
    screen = sitting(file, kit, "next", puzzle).screen
    archive = ZipFile(BytesIO(screen.files["parts.zip"]().content))
    assert {*archive.namelist(), "parts.zip"} == set(screen.files)
    assert archive.read("template-letter.pdf").startswith(b"%PDF")
    printed = {part["file"] for part in screen.data["parts"]["list"] if not part["by_hand"]}
    cones = {"plinth.stl", *(f"disk-{number}.stl" for number in range(1, 6))}
    assert printed == (cones if kit == "crane" else set())


def test_a_corrected_length_keeps_the_built_puzzle_and_the_earlier_file(file, design, mocker):
    check = mocker.patch(f"{PUZZLE_STEP}.check_rig", return_value=PASSED)
    sitting(file, *TO_THE_END)
    before = file.read_bytes()
    page = sitting(file, "go to kit", {FOREARM: "100"}, "next", "keep", "next", "sim", "next")
    assert (design.call_count, check.call_args.args[0].arm.forearm_mm) == (1, 100)
    earlier = file.with_name("my-arm-earlier.toml")
    assert earlier.read_bytes() == before
    assert str(earlier) in page.asked[-2].text
    assert load_rig(file) == load_rig(earlier).but(arm=load_rig(earlier).arm.but(forearm_mm=100))


@pytest.mark.parametrize(("typed", "why"), [("100", "simulated arms fail"), ("40", "cannot reach")])
def test_a_built_puzzle_that_no_longer_works_is_not_kept(file, mocker, typed, why):
    failed = PASSED._replace(solves=SolveRate(20, 40, None))
    mocker.patch(f"{PUZZLE_STEP}.check_rig", return_value=failed)
    sitting(file, *TO_THE_END)
    screen = sitting(file, "go to kit", {FOREARM: typed}, "next", "keep").screen
    assert (why in screen.problem, list(screen.buttons)) == (True, ["anew"])


def test_going_back_and_changing_nothing_writes_nothing(file, design):
    sitting(file, *TO_THE_END)
    back = ("go to wiring", "back", "back", "back")
    assert sitting(file, *back, "next", "next", "sim").screen.title == "Step 4"
    assert (design.call_count, list(file.parent.glob("*.toml"))) == (1, [file])


@pytest.mark.parametrize("was_written_here", [False, True])
def test_a_persons_own_file_is_only_shown(file, was_written_here):
    if was_written_here:
        sitting(file, *TO_THE_END)
    text = edited_text(('name = "mearm"', 'name = "my-arm"'), name="mearm")
    file.write_text(text)
    page = sitting(file, "go to kit", "next", "next", "sim")
    assert page.titles[1:] == ["Your arm", "Make the parts", "What drives the servos?", "Step 4"]
    assert (file.read_text(), list(file.parent.glob("*.toml"))) == (text, [file])


def test_version_1_of_the_progress_opens_whole_and_goes_on_from_its_step(file, state_dir, design):
    stored = json.loads(VERSION_1.read_text())
    shutil.copytree(VERSION_1.parent, state_dir / "my-arm")
    file.write_text(stored["answers"]["written"])
    page = sitting(file)
    assert page.screen.title == "Step 4"
    assert {"version": 1} | page.bench.progress.current.model_dump(mode="json") == stored
    design.assert_not_called()
