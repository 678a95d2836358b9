"""`init` at a terminal: its questions, with the design mocked out, and then the whole way."""

import io
import re
import signal

import pytest

from hanoi_robot.cli.init_questions import millimetres
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.rig.linkages import LINKAGES
from hanoi_robot.rig.loading import parse_rig, read_rig, read_rig_text, rig_path, shipped_rigs
from tests.cli.test_terminal import PATIENCE_S, at_a_terminal
from tests.workshop.design.small_searches import use_few_arms

KEEP = [""] * 5


@pytest.fixture
def design(mocker):
    return mocker.patch("hanoi_robot.cli.design.write_design")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my-arm.toml"


@pytest.fixture
def init(cli, design, path, monkeypatch):
    """Run `init` with a person who types these lines."""

    def run(*lines, flags=(), shown=True):
        monkeypatch.setattr("hanoi_robot.cli.init.person_present", lambda: True)
        monkeypatch.setattr("sys.stderr.isatty", lambda: shown)
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        result = cli("init", path, *flags)
        return result._replace(err=" ".join(result.err.split()))

    return run


def measured(design):
    return parse_rig(design.call_args.args[1], "measured", feasible=False)


@pytest.mark.parametrize(
    "typed", ["105", "105.", "105 mm", "105MM", "10.5 cm", "10,5cm", "１０５", "4.134 in", '4.134"']
)
def test_a_length_is_read_as_people_type_it(typed):
    assert millimetres(typed) == 105


@pytest.mark.parametrize("typed", ["long", "-105", "nan", "1e2", "10 5", "1.0.5", "105 kg", "cm"])
def test_anything_else_is_no_length(typed):
    with pytest.raises(InputError, match="not a length"):
        millimetres(typed)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_drawing_numbers_every_length_and_fits_a_terminal(linkage):
    numbers = sorted(map(int, re.findall(r"\((\d)\)", linkage.drawing)))
    assert numbers == list(range(1, len(linkage.lengths) + 1))
    assert linkage.drawing.isascii()
    assert max(map(len, linkage.drawing.splitlines())) < 80


@pytest.mark.parametrize(("number", "kit"), list(enumerate(shipped_rigs(), 1)))
def test_enter_keeps_the_kits_file(init, design, number, kit):
    result = init(number, *KEEP)
    assert result.status == 0
    assert design.call_args.args[1] == read_rig_text(rig_path(kit))
    assert "puzzle" not in result.err.partition("Which kit")[0]


def test_measurements_change_their_own_lines_and_are_no_longer_assumed(init, design):
    assert init("7 dwarfs", "", "SixDof", "8,1 cm", "104", "96.5 mm", "", "60").status == 0
    rig, kit = measured(design), read_rig("sixdof")
    assert rig.arm == kit.arm.but(shoulder_height_mm=81, upper_arm_mm=104, forearm_mm=96.5)
    assert rig.gripper == kit.gripper.but(opening_mm=60)
    texts = design.call_args.args[1], read_rig_text(rig_path("sixdof"))
    changed = [new for new, old in zip(*map(str.splitlines, texts), strict=True) if new != old]
    assert [line[28:38] for line in changed] == ["# Measured"] * 4


@pytest.mark.parametrize(
    ("before", "slip", "reason"),
    [
        (0, "tall", "not a length"),
        (0, "0", "Give more than 0"),
        (1, "10.5", "10.5 mm is far from the kit's 105 mm"),
        (1, "105 cm", "1050 mm is far from"),
        (3, "52", "leaves nothing of the hand"),
        (4, "90", "cannot open 90 mm"),
    ],
)
def test_a_slip_is_asked_again_with_its_reason(init, design, before, slip, reason):
    assert reason in init("sixdof", *KEEP[:before], slip, *KEEP[before:]).err
    assert measured(design) == read_rig("sixdof")


def test_a_doubtful_length_is_taken_when_it_is_typed_again(init, design):
    init("sixdof", "300", "300", *KEEP[1:])
    assert measured(design).arm.shoulder_height_mm == 300


def test_measurements_are_kept_when_no_design_works(init, design, path):
    design.side_effect = HanoiError("The elbow is at fault.")
    result = init("sixdof", "", "60", *KEEP[2:])
    assert result.status == 1
    assert "The elbow is at fault. Your measurements are kept" in result.err
    assert (read_rig(path).name, read_rig(path).arm.upper_arm_mm) == ("my-arm", 60)


def test_the_end_of_input_writes_nothing(init, path):
    result = init("sixdof", "90")
    assert (result.status, path.exists()) == (1, False)
    assert "nothing was written" in result.err


def test_an_existing_file_is_refused_before_any_question(init, path):
    path.write_text("mine")
    result = init()
    assert (result.status, path.read_text()) == (2, "mine")
    assert "Which kit" not in result.err


@pytest.mark.parametrize("how", [{"flags": ("--rig", "braccio")}, {"shown": False}])
def test_a_named_rig_or_hidden_questions_make_a_plain_copy(init, design, path, how):
    assert "hanoi-robot design" in init(**how).err
    assert read_rig(path) == read_rig("braccio").but(name="my-arm")
    design.assert_not_called()


def test_ctrl_c_writes_nothing(path):
    with at_a_terminal("init", path) as (process, terminal, _):
        terminal.press("sixdof\n90\n")
        terminal.shows("(2) Upper arm")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 130
    assert not path.exists()


def test_from_a_ruler_to_a_solved_tower_with_no_file_edited(init, design, cli, path, mocker):
    mocker.stop(design)
    mocker.patch("hanoi_robot.workshop.design.USUAL_DISKS", 2)
    use_few_arms(mocker)
    assert "Wrote" in init("sixdof", "9 cm", "", "102", "14,5 cm", "58 mm").err
    assert read_rig(path).arm.hand_mm == 145
    arm = ("--rig", path, "--arm-seed", 1, "--fast")
    assert cli("calibrate", "--auto", *arm).status == 0
    assert "Solved in" in cli("run", *arm).out
