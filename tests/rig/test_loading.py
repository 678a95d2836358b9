import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig, linkages, load_rig, model, puzzle, servos, tools, wiring
from hanoi_robot.rig.loading import parse_rig
from testbed.rigs import SHIPPED, edited, edited_text, shipped

PEG_C = "C = { radius_mm = 360, angle_deg = 16 }"


def refusal(*changes):
    with pytest.raises(InputError) as refused:
        edited(*changes)
    return str(refused.value)


def test_the_reference_rig_has_its_published_figures():
    rig = shipped("braccio")
    links = rig.arm.shoulder_height_mm, rig.arm.upper_arm_mm, rig.arm.forearm_mm, rig.arm.hand_mm
    assert links == (71.5, 125, 125, 175)
    assert {(j.speed_deg_s, j.accel_deg_s2) for j in rig.joints.values()} == {(180, 900)}
    assert (rig.gripper.opening_mm, rig.gripper.speed_mm_s) == (70, 280)
    assert rig.disks.diameters_mm == (32, 38, 44, 50, 56)
    assert (rig.disks.thickness_mm, rig.disks.hole_mm, rig.pegs.height_mm) == (14, 20, 87)
    places = [(place.radius_mm, place.angle_deg) for place in rig.pegs.at.values()]
    assert places == [(360, -16), (360, 0), (360, 16)]
    assert list(rig.wiring.serial.pins.values()) == [11, 10, 9, 6, 5, 3]
    assert rig.servos["wrist_roll"].held


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_rigs_are_wired_for_every_pulse_backend_and_simulate_by_default(name):
    assert [backend for backend, table in shipped(name).wiring if not table] == ["feetech"]
    assert shipped(name).backend == "sim"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gbk"])
def test_a_rig_saved_on_windows_reads_the_same(tmp_path, encoding, line_end):
    text = edited_text(("# Assumed:", "# Assumed, at 20 °C:")).replace("\n", line_end)
    (path := tmp_path / "rig.toml").write_bytes(text.encode(encoding))
    assert load_rig(path) == shipped("braccio")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("forearm_mm", "forarm_mm", "arm.forarm_mm is unknown. Did you mean forearm_mm?"),
        ("[gripper]", "[griper]", "griper is unknown. Did you mean gripper?"),
        ("[servos.elbow]", "[servos.elbo]", "servos.elbo is unknown. Did you mean elbow?"),
        ("angle_deg = 16", "angel_deg = 16", "pegs.at.C.angel_deg is unknown. Did you mean angle"),
        ("soft_start", "softstart", "wiring.serial.softstart is unknown. Did you mean soft_start"),
        ("hand_g = 130", "hand_g = 130\ncolour = 1", "arm.colour is unknown. The keys here are"),
        ("hand_g = 130", "", "arm.hand_g is missing"),
        ("hand_mm = 175", 'hand_mm = "175 mm"', 'arm.hand_mm: "175 mm" will not do. Give a number'),
        ("hand_mm = 175", "hand_mm = true", "arm.hand_mm: true will not do"),
        ("hand_mm = 175", "hand_mm = nan", "arm.hand_mm: nan will not do. Give a finite number"),
        ("hand_mm = 175", "hand_mm = -5", "arm.hand_mm: -5 will not do. Give more than 0"),
        ("[32, 38,", "[32, inf,", "disks.diameters_mm[2]: inf will not do"),
        ("direction = 1 ", "direction = 2 ", "servos.base.direction: 2 will not do. Give 1 or -1"),
        ("= 71.5", "= 71,5", "shoulder_height_mm = 71,5 has a decimal comma. Write 71.5"),
        ("= 71.5", '= "71,5"', 'arm.shoulder_height_mm: "71,5" has a decimal comma'),
        ("angle_deg = 16", "angle_deg = 16,5", "angle_deg = 16,5 has a decimal comma"),
        ("[32, 38,", "[32,5, 38,", "not a decimal comma"),
        ("hand_mm = 175", "hand_mm = 175mm", "is not valid TOML"),
        (
            "elbow = 9,",
            "elbow = 10,",
            "wiring.serial: pin 10 is used twice, for shoulder and elbow",
        ),
        ("elbow = 2,", "elbow = 1,", "wiring.pca9685: channel 1 is used twice"),
        ("elbow = 9, ", "", "wiring.serial.pins.elbow is missing"),
        (PEG_C, PEG_C.replace("360", "452"), "pegs.at.C: peg C at 452 mm is out of reach; at"),
        (PEG_C, PEG_C.replace("16", "95"), "peg C at 95.0 degrees is out of reach"),
        (PEG_C, PEG_C.replace("16", "3"), "B and C are 19 mm apart"),
        (PEG_C, "C = { x_mm = 360, angle_deg = 16 }", "give either x_mm and y_mm, or radius_mm"),
        (PEG_C, "", "pegs.at: there are too few; give at least 3"),
        ("height_mm = 87", "height_mm = 60", "70 mm, is taller than its peg of 60 mm"),
        ("50, 56]", "50, 72]", "a disk of 72 mm is wider than the jaws"),
        ("hole_mm = 20", "hole_mm = 8", "does not go over a peg of 8 mm"),
        ("[32, 38, 44, 50, 56]", str(list(range(21, 86))), "the limit is 64"),
        ("version = 1", "version = 2", "version 2 is newer than this program reads"),
        ("version = 1", "", "version is missing"),
    ],
)
def test_one_slip_gets_one_message_that_names_the_file_and_the_key(old, new, said):
    message = refusal((old, new))
    assert message.startswith("rig.toml: ")
    assert said in message


def test_the_reach_that_a_refusal_quotes_is_the_true_one():
    def at(radius_mm):
        return PEG_C, PEG_C.replace("360", str(radius_mm))

    near, far = map(int, re.search(r"reaches (\d+) to (\d+) mm", refusal(at(452))).groups())
    assert edited(at(near)).pegs.at["C"].radius_mm == near
    assert edited(at(far)).pegs.at["C"].radius_mm == far
    assert "out of reach" in refusal(at(near - 1))
    assert "out of reach" in refusal(at(far + 1))


def test_all_problems_are_reported_at_once():
    message = refusal(
        ("soft_start", "softstart"),
        ("peg_mm = 1", "peg_mm = nan"),
        ("50, 56]", "50, 72]"),
        (PEG_C, PEG_C.replace("360", "452")),
    )
    assert message.startswith("rig.toml has 4 problems:")
    commas = refusal(("= 71.5", "= 71,5"), ("= 0.7", "= 0,7"))
    assert commas.count("decimal comma") == 2


def test_pasted_spaces_are_spaces(tmp_path):
    text = edited_text(('"braccio"', '"Zoë 的 arm"')).replace(" = ", "\u00a0=\u3000")
    (path := tmp_path / "rig.toml").write_text(text, encoding="utf-8")
    assert load_rig(path) == shipped("braccio").but(name="Zoë 的 arm")


def test_a_peg_may_be_placed_by_x_and_y():
    rig = edited((PEG_C, "C = { x_mm = 350, y_mm = 100 }"))
    assert rig.pegs.at["C"].xy_mm == (350, 100)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"#" * 1_000_001, "limit of 1 MB"),
        (b"", "not a rig file"),
        (b"\x89PNG\r\n\x1a\n\x00", "is not text"),
        (b"a = " + b"[" * 100_000, "nested"),
        (b"version = " + b"9" * 100_000, "long"),
    ],
    ids=["huge", "empty", "picture", "nested", "long"],
)
def test_other_files_are_refused(tmp_path, content, said):
    (path := tmp_path / "rig.toml").write_bytes(content)
    with pytest.raises(InputError, match=said):
        load_rig(path)


def test_a_missing_rig_suggests_a_shipped_one(tmp_path):
    with pytest.raises(InputError, match="Did you mean braccio"):
        load_rig("bracio")
    with pytest.raises(InputError, match="that you can read"):
        load_rig(tmp_path)


VALUES = ("0", "-1", "1e-9", "1999", "1e300", "nan", '""', "[]", "{}", "true", "1979-05-27", "[1]")


@settings(max_examples=150)
@given(st.sampled_from(SHIPPED), st.integers(0, 10_000), st.sampled_from(VALUES))
def test_any_value_anywhere_is_taken_or_refused_clearly(name, index, value):
    text = edited_text(name=name)
    numbers = list(re.finditer(r"(?<== )-?[\d.]+\b", text))
    spot = numbers[index % len(numbers)]
    try:
        outcome = parse_rig(text[: spot.start()] + value + text[spot.end() :], "rig.toml")
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, Rig) or outcome.startswith("rig.toml")


def test_the_manual_describes_every_key():
    manual = (Path(__file__).parents[2] / "docs" / "rig-file.md").read_text(encoding="utf-8")
    modules = (linkages, model, puzzle, servos, tools, wiring)
    tables = [t for module in modules for t in vars(module).values()]
    models = [t for t in tables if isinstance(t, type) and issubclass(t, BaseModel)]
    keys = {key for table in models for key in table.model_fields}
    assert [key for key in sorted(keys) if not re.search(rf"[`\[.]{key}[`\].]", manual)] == []


HEX = "0x" + "f" * 4000


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[servos.wrist_roll]", "[servos.held]\ncolour = 1", "servos.held.colour is unknown. The"),
        (PEG_C, "z_mm = { x_mm = 350, y_mm = 99, q = 1 }", "pegs.at.z_mm.q is unknown. The keys"),
        ("hand_mm = 175", f"hand_mm = {HEX}", "arm.hand_mm: the number is absurdly long"),
        ("version = 1", f"version = {HEX}", "version: the number is absurdly long"),
        ("[32, 38,", f"[32, {HEX},", "disks.diameters_mm.2: the number is absurdly long"),
        ("hand_mm =", "hand_mm" + ".a" * 1500 + " =", "nested over the limit of 8"),
        ("hand_mm = 175", "hand_mm = " + "{a.a.a.a.a.a.a.a = " * 200 + "1" + "}" * 200, "nested"),
    ],
    ids=["held", "z_mm", "hex", "hex version", "hex in a list", "deep key", "deep tables"],
)
def test_an_odd_name_or_size_gets_a_message_too(old, new, said):
    assert said in refusal((old, new))


@pytest.mark.parametrize("part", ["a.", '"#" . ', "'\"'."])
@pytest.mark.parametrize("line", ["{}a = 1", "[{}a]", "b = ['''#''', {{ {}a = 1 }}]"])
def test_a_deep_key_is_refused_before_it_is_parsed(monkeypatch, line, part):
    monkeypatch.delattr("tomllib.loads")
    with pytest.raises(InputError, match="line 2: a key is nested over the limit of 8 parts"):
        parse_rig("# It's 4\" long.\n" + line.format(part * 20_000), "rig.toml")


def test_dots_in_comments_and_names_are_no_keys():
    name = ".".join("abcdefghijkl")
    assert edited(('"braccio"', f'"{name}" # {name}')) == shipped("braccio").but(name=name)


@pytest.mark.parametrize(
    ("limit", "angle", "shown"), [(15.5, 16, "16.0"), (16, 16.04, "16.04"), (15.96, 16, "16.00")]
)
def test_a_peg_just_out_of_range_reads_as_out_of_range(limit, angle, shown):
    said = refusal(("max_deg = 90", f"max_deg = {limit}"), (PEG_C, PEG_C.replace("16", str(angle))))
    assert f"at {shown} degrees is out of reach; the base turns from -90 to {limit}. " in said


def test_choices_are_read_in_any_letter_case():
    choices = '"turn and lift"', '"rack"', '"switch"', '"pin"', '"magnet"'
    changes = [(f"= {choice}", f"= {choice.title()}") for choice in choices]
    text = edited_text(*changes, ('# backend = "serial"', 'backend = "SIM"'), name="crane")
    assert parse_rig(text, "rig.toml") == shipped("crane")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("heading", ["", "# 机械臂\n"])
def test_unmarked_utf_16_is_refused_with_its_cause(tmp_path, heading, encoding):
    path = tmp_path / "rig.toml"
    text = heading + edited_text()
    path.write_text(text, encoding=encoding)
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        load_rig(path)
    path.write_text(text, encoding="utf-8")
    assert load_rig(path) == load_rig("braccio")
