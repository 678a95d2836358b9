"""`init` at a terminal: its questions, with the design mocked out, and then the whole way."""

import io
import re
import shlex
import signal

import pytest

from hanoi_robot.errors import HanoiError
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.linkages import LINKAGES
from hanoi_robot.rig.loading import parse_rig, read_rig, read_rig_text, rig_path, shipped_rigs
from tests.cli.test_terminal import PATIENCE_S, at_a_terminal
from tests.workshop.design.conftest import judge  # noqa: F401
from tests.workshop.design.rig_files import with_edits
from tests.workshop.design.small_searches import use_few_arms

KEEP = [""] * 6
"""Enter for each of five lengths, and for owning no puzzle."""
OWNED = [*KEEP[:5], "y"]
PUZZLE = ["35 25 30", "8", "10", "7", "7 cm", "70", "220", "75", "12"]
TIGHT_PUZZLE = [*PUZZLE[:2], "8", *PUZZLE[3:]]


@pytest.fixture
def design(mocker):
    """Stand in for the designer, with one that returns the file as it was measured."""
    mocker.patch("hanoi_robot.cli.init.show_design")
    return mocker.patch(
        "hanoi_robot.cli.init.design_for", side_effect=lambda text, *_, **__: mocker.Mock(text=text)
    )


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
    return parse_rig(design.call_args.args[0], "measured", feasible=False)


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
    assert design.call_args.args[0] == read_rig_text(rig_path(kit))
    assert "puzzle" not in result.err.partition("Which kit")[0]


def test_measurements_change_their_own_lines_and_are_no_longer_assumed(init, design):
    assert init("7 dwarfs", "", "SixDof", "8,1 cm", "104", "96.5 mm", "", "60", "no").status == 0
    rig, kit = measured(design), read_rig("sixdof")
    assert rig.arm == kit.arm.but(shoulder_height_mm=81, upper_arm_mm=104, forearm_mm=96.5)
    assert rig.gripper == kit.gripper.but(opening_mm=60)
    texts = design.call_args.args[0], read_rig_text(rig_path("sixdof"))
    changed = [new for new, old in zip(*map(str.splitlines, texts), strict=True) if new != old]
    assert [line[28:38] for line in changed] == ["# Measured"] * 4


@pytest.mark.parametrize(
    ("before", "slip", "reason"),
    [
        (0, "tall", "not a length"),
        (0, "0", "Give more than 0"),
        (1, "10.5", "10.5 mm is far from the usual 105 mm"),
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
    assert read_rig(path.with_name("my-arm-measured.toml")).arm.upper_arm_mm == 60
    assert not path.exists()


def test_measurements_are_kept_when_the_search_is_interrupted(init, design, path):
    design.side_effect = KeyboardInterrupt
    path.with_name("my-arm-measured.toml").write_text("mine")
    assert init("sixdof", *OWNED, *PUZZLE).status == 130
    assert read_rig(path.with_name("my-arm-measured-2.toml")).disks.hole_mm == 10


def test_an_owned_puzzle_is_measured_and_kept_and_a_slip_can_be_gone_back_to(init, design):
    slips = ["2.5 3 3.5", *PUZZLE[:2], "6", "7", "b"]
    said = init("sixdof", *KEEP[:5], "maybe", "yes", *slips, *PUZZLE[2:]).err
    assert "Type y or n." in said
    assert "2.5 mm is far from the usual" in said
    assert "thinner than the holes, of 6 mm" in said
    rig = measured(design)
    assert (rig.disks.diameters_mm, rig.disks.hole_mm, rig.pegs.height_mm) == ((25, 30, 35), 10, 70)
    assert design.call_args.kwargs["keep_puzzle"]


def test_a_crane_is_not_asked_for_a_puzzle_that_it_cannot_take(init):
    result = init("crane", *KEEP[:4])
    assert (result.status, "Do you own" in result.err) == (0, False)


@pytest.fixture
def needs_caps(design, judge, mocker):  # noqa: F811
    """Design for real, on a judge that fails every puzzle with flat pegs."""
    mocker.stop(design)
    judge.trial_failures = lambda rig: 0 if rig.pegs.cone_mm else 20


def test_an_owner_who_will_drill_gets_the_file_at_once(init, needs_caps, path):
    assert "Will you drill the holes to 9 mm?" in init("sixdof", *OWNED, *TIGHT_PUZZLE, "y").err
    assert (load_rig(path).disks.hole_mm, load_rig(path).pegs.capped_mm) == (9, 7)


def test_an_owner_who_drills_later_is_led_to_the_same_file(init, needs_caps, cli, path):
    result = init("sixdof", *OWNED, *TIGHT_PUZZLE, "n")
    assert (result.status, path.exists()) == (1, False)
    draft = path.with_name("my-arm-measured.toml")
    draft.write_text(with_edits(draft.read_text(), result.err))
    assert cli(*shlex.split(result.err.rpartition("hanoi-robot")[2])).status == 0
    assert (load_rig(path).name, load_rig(path).disks.hole_mm) == ("my-arm", 9)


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
    assert "Wrote" in init("sixdof", "9 cm", "", "102", "14,5 cm", "58 mm", "").err
    assert read_rig(path).arm.hand_mm == 145
    arm = ("--rig", path, "--arm-seed", 1, "--fast")
    assert cli("calibrate", "--auto", *arm).status == 0
    assert "Solved in" in cli("run", *arm).out
