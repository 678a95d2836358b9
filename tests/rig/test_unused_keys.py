"""No key of a rig file is ignored in silence."""

from pathlib import Path

import pytest
import tomlkit

from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig, read_rig, shipped_rigs
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.unused_keys import unused_keys
from testbed.rigs import edited_text, pegless, suction

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*/*.toml"))
USED_BY_A_SWITCH = {"kind", "held", "lag_s", "delay_s", "direction"}


def text_with(name, **changes):
    """Return a shipped rig file with these keys set. A double underscore stands for a dot."""
    tables = tomlkit.parse(edited_text(name=name)).unwrap()
    for path, value in changes.items():
        *outer, key = path.split("__")
        table = tables
        for step in outer:
            table = table.setdefault(step, {})
        table[key] = value
    return tomlkit.dumps(tables)


def named(rig):
    return [sentence.split()[0] for sentence in unused_keys(rig)]


@pytest.mark.parametrize("file", [*shipped_rigs().values(), *FIXTURES], ids=lambda file: file.stem)
def test_no_shipped_or_released_rig_has_one(file):
    assert unused_keys(read_rig(file)) == []


def test_design_leaves_none_when_it_takes_the_pegs_away():
    assert unused_keys(suction()) == []


def test_every_key_of_a_servo_is_either_used_by_a_switch_or_named():
    keys = Servo.model_fields.keys() - USED_BY_A_SWITCH
    changes = {f"servos__gripper__{key}": 60 if key == "speed_deg_s" else 2 for key in keys}
    rig = parse_rig(text_with("crane", **changes), "rig", feasible=False)
    assert set(named(rig)) == {f"servos.gripper.{key}" for key in keys}


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("crane", "servos__gripper__on_us", 2200),
        ("crane", "joints__lift__min_per_shoulder_deg", 1),
        ("crane", "motion__squeeze_mm", 3),
        ("crane", "motion__let_go_below_tip_mm", 20),
        ("braccio", "servos__wrist_roll__stall_nm", 0.3),
        ("braccio", "servos__base__friction_share", 0.3),
        ("braccio", "servos__elbow__nonlinearity_seed", 3),
        ("so101", "tolerances__scale_percent", 1),
        ("crane", "wiring__feetech", {"ids": {"base": 1, "lift": 2, "gripper": 3}}),
    ],
)
def test_a_key_without_effect_is_named(name, path, value):
    rig = parse_rig(text_with(name, **{path: value}), "rig", feasible=False)
    assert named(rig) == [path.replace("__", ".")]


def test_a_tolerance_that_any_servo_uses_is_not_named():
    rig = parse_rig(text_with("so101", tolerances__scale_percent=1), "rig", feasible=False)
    hobby_servo = read_rig("braccio").servos["gripper"]
    assert named(rig.but(servos=rig.servos | {"gripper": hobby_servo})) == []


def test_what_is_left_of_the_pegs_is_named():
    assert named(pegless()) == ["pegs.diameter_mm", "pegs.cone_mm", "motion.let_go_below_tip_mm"]


@pytest.mark.parametrize(
    ("name", "changes", "said"),
    [
        ("crane", {"servos__gripper__direction": -1}, "direction = -1 cannot invert.*MOSFET"),
        ("crane", {"servos__gripper__on_us": 500}, "on_us below off_us cannot invert"),
        ("crane", {"rest__tilt_deg": 5}, "rest.tilt_deg: this arm has no wrist"),
        ("mearm", {"rest__tilt_deg": 5}, "rest.tilt_deg: this arm has no wrist"),
    ],
)
def test_a_key_that_the_arm_would_disobey_is_refused(name, changes, said):
    with pytest.raises(InputError, match=said):
        parse_rig(text_with(name, **changes), "rig", feasible=False)


def test_check_refuses_what_other_commands_warn_of(cli, tmp_path):
    file = tmp_path / "rig.toml"
    file.write_text(
        text_with("crane", servos__gripper__output="pulse", servos__gripper__direction=-1)
    )
    said = f"{file}: servos.gripper.direction has no effect on a switch. Remove it.\n"
    assert cli("check", "--rig", file) == (2, "", said)
    opened = cli("status", "--rig", file)
    assert (opened.status, opened.err) == (0, f"Warning: {said}")
