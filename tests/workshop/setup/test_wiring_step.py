"""The boards, their diagrams' data, and `doctor` and `flash` on the page."""

import re
from pathlib import Path

import pytest

from hanoi_robot.drivers.serial import probe
from hanoi_robot.errors import MachineError
from hanoi_robot.rig.boards import ARDUINO, PICO
from hanoi_robot.rig.loading import load_rig_strictly
from hanoi_robot.workshop import flash
from hanoi_robot.workshop.measuring.kits import arm_kits
from hanoi_robot.workshop.setup.boards import BOARD_CHOICES
from testbed.rigs import edited_text, shipped
from tests.workshop.computer import CH340, UNO, leave_unparked, plug_in
from tests.workshop.setup.first_steps import designing_the_kits_own
from tests.workshop.setup.scripted_owner import TICK, sitting

DOCS = Path(__file__).parents[3] / "docs"
PI = ["pca9685", "pwm", "gpio"]


@pytest.fixture
def file(tmp_path):
    """A rig file of the owner's own, with which `setup` begins at the wiring."""
    (tmp_path / "my-arm.toml").write_text(edited_text(name="sixdof"))
    return tmp_path / "my-arm.toml"


@pytest.fixture
def port(tmp_path, monkeypatch):
    (tmp_path / "ttyUSB0").touch()
    plug_in(monkeypatch, {tmp_path / "ttyUSB0": CH340})
    return str(tmp_path / "ttyUSB0")


@pytest.fixture(autouse=True)
def opened(mocker, monkeypatch):
    """Stands for opening a port. An Arduino with the firmware answers."""
    plug_in(monkeypatch, {})
    return mocker.patch.object(probe, "probe", return_value=probe.BoardReport(ARDUINO))


@pytest.fixture
def job(mocker, opened, port):
    """A blank clone, and the job that flashes it."""
    opened.side_effect = probe.NoFirmwareError(port)
    job = mocker.Mock(board=flash.BOARDS["nano"])
    job.hazard.return_value = None
    job.overwrite_warning.return_value = "Flashing erases its program."
    job.run.side_effect = lambda tell: opened.configure_mock(side_effect=None)

    def plan(rig, port, board=None):
        if board is None:
            raise flash.UnknownBoardError
        return job

    mocker.patch.object(flash, "plan", plan)
    return job


@pytest.mark.parametrize(
    ("kit", "real"),
    [
        ("braccio", ["arduino", *PI]),
        ("sixdof", ["arduino", "pico", *PI]),
        ("crane", ["arduino", "pico", *PI]),
        ("so101", ["feetech"]),
    ],
)
def test_only_boards_that_can_drive_the_kit_are_offered(kit, real):
    offered = [name for name, board in BOARD_CHOICES.items() if board.suits(shipped(kit))]
    assert offered == [*real, "sim"]


def test_the_diagram_has_the_rigs_own_pins(file):
    file.write_text(
        edited_text(("base = 11", "base = 4"), ("# stop_pin = 2\n", "stop_pin = 2\n"), name="crane")
    )
    data = sitting(file, "pico").screen.data
    assert [tuple(output.values()) for output in data["outputs"]] == [
        ("base", "GP4 (6)", None),
        ("lift", "GP10 (14)", None),
        ("gripper", "GP7 (10)", "magnet"),
    ]
    assert data["stop_pin"] == "GP2 (4)"


@pytest.mark.parametrize(("board", "image"), [("pwm", "pi"), ("arduino", "braccio")])
def test_the_pins_are_named_as_in_the_manual(board, image):
    drawn = (DOCS / f"images/wiring-{image}.svg").read_text("utf-8")
    for name, pin in BOARD_CHOICES[board].connections(shipped("braccio")).outputs.items():
        assert re.search(rf">{name}</text>\s*<text[^>]*>{re.escape(pin)}", drawn)


@pytest.mark.parametrize("kit", ["braccio", "eezybotarm", "mearm", "sixdof"])
def test_a_kits_supply_is_the_manuals(kit):
    supply = arm_kits()[kit].supply
    assert f"| {supply.rating} | {supply.fuse} |" in (DOCS / "wiring.md").read_text("utf-8")


def test_the_new_file_names_the_board_once_it_has_answered(file, opened, mocker, monkeypatch):
    file.unlink()
    designing_the_kits_own(mocker)
    mocker.patch("hanoi_robot.workshop.setup.layout_screen._parts", return_value=({}, {}, ()))
    page = sitting(file, "mearm", "next", "pegs", "next", "pico", "next")
    assert ("next" in page.screen.buttons, file.exists()) == (False, False)
    opened.return_value = probe.BoardReport(PICO)
    page = sitting(file, "next", "next", port=str(file.parent))
    rig = load_rig_strictly(file)
    assert (page.screen.title, rig.backend, rig.wiring.serial.board) == ("Step 4", "serial", "pico")


def test_a_brought_file_does_not_pass_with_another_board_than_was_chosen(file, opened, port):
    opened.return_value = probe.BoardReport(PICO, pulses_us=(1500,) * 6)
    assert "next" not in sitting(file, "arduino", "next").screen.buttons
    screen = sitting(file, "back", "pico", "next").screen
    assert screen.title == "The connection works"
    assert not re.search("Lay the arm|hanoi-robot", screen.text + str(screen.data))


def test_of_several_ports_only_the_chosen_one_is_opened(file, opened, monkeypatch, tmp_path):
    printer = str(tmp_path / "ttyUSB0")
    arm = str(tmp_path / "ttyACM0")
    plug_in(monkeypatch, {printer: CH340, arm: UNO})
    page = sitting(file, "arduino", "next", "again", arm, "next")
    assert {call.args[0] for call in opened.call_args_list} == {arm}
    assert page.bench.arm().port == arm


def test_a_port_that_would_drop_an_arm_stays_shut_until_it_is_held(file, opened, port):
    leave_unparked("sixdof")
    screen = sitting(file, "arduino", "next").screen
    assert (screen.held_back, opened.called, "next" in screen.buttons) == (True, False, False)
    assert sitting(file, "next", TICK, "supported").screen.title == "The connection works"


def test_a_blank_clone_is_flashed_after_its_model_and_a_warning(file, job):
    sitting(file, "arduino", "next", "flash", "nano", "back")
    job.run.assert_not_called()
    page = sitting(file, "next", "flash", "nano", "agree", "next")
    assert (job.run.call_count, page.screen.title) == (1, "Step 4")


def test_a_board_that_holds_an_arm_is_not_opened_for_flashing_unless_it_is_held(file, job):
    job.hazard.return_value = "Flashing would drop the arm."
    page = sitting(file, "arduino", "next", "flash", "nano", "back")
    assert page.asked[-2].buttons["agree"].only_if
    assert (job.overwrite_warning.called, job.run.called) == (False, False)


def test_a_failed_upload_is_shown_and_can_be_tried_again(file, job):
    job.run.side_effect = MachineError("The upload failed.")
    screen = sitting(file, "arduino", "next", "flash", "nano", "agree").screen
    assert (screen.problem, "flash" in screen.buttons) == ("The upload failed.", True)
