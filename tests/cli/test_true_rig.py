"""`--true-rig`: the simulated arm is built from one file, and the controller is told another."""

import json

import pytest
import tomlkit

from hanoi_robot import FaultError, InputError, open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.rig.loading import read_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from testbed.rigs import edited_text, shipped

MOVED_PEG = ("A = { radius_mm = 360, angle_deg = -16 }", "A = { radius_mm = 360, angle_deg = -18 }")
MOVED_CRANE_PEG = ("angle_deg = -25 }", "angle_deg = -28.5 }")
RUN = ("run", "--fast", "--disks", 2, "--json")


@pytest.fixture
def true_rig(tmp_path):
    def write(*changes, name="braccio"):
        (tmp_path / "true.toml").write_text(edited_text(*changes, name=name), encoding="utf-8")
        return tmp_path / "true.toml"

    return write


@pytest.mark.parametrize("seed", [(), ("--arm-seed", 3)])
def test_a_wrong_rig_fails_until_that_very_arm_is_calibrated(cli, true_rig, seed, state_dir):
    flags = ("--rig", "crane", "--true-rig", true_rig(MOVED_CRANE_PEG, name="crane"), *seed)
    failed = cli(*RUN, *flags)
    assert failed.status == 1
    assert "not calibrated" in failed.err
    assert not json.loads(cli("status", "--json", *flags).out)["known"]
    calibrated = cli("calibrate", "--auto", *flags)
    assert calibrated.status == 0
    assert "hanoi-robot run --rig crane" in calibrated.err
    assert "--true-rig" in calibrated.err
    assert cli("run", "--fast", *flags).status == 0
    assert json.loads(cli("status", "--json", *flags).out)["arrangement"]["C"] == [5, 4, 3, 2, 1]
    assert cli("resume", "--fast", *flags).status == 0
    assert [folder.name[:5] for folder in (state_dir / "crane").iterdir()] == ["true-"]


def test_check_tries_that_very_arm(cli, true_rig, tmp_path, mocker):
    # The search for advice is slow, and has tests of its own. What it finds is still tried here.
    mocker.patch(
        "hanoi_robot.workshop.design.advice._improved_rig",
        lambda rig, *_: rig.but(motion=rig.motion.but(pace=0.5)),
    )
    two_disks = ("diameters_mm = [32, 36, 40, 44, 48]", "diameters_mm = [32, 36]")
    (tmp_path / "rig.toml").write_text(edited_text(two_disks, name="crane"), encoding="utf-8")
    moved = true_rig(two_disks, MOVED_CRANE_PEG, name="crane")
    result = cli("check", "--rig", tmp_path / "rig.toml", "--arms", 1, "--true-rig", moved)
    assert result.status == 1
    assert "This very arm" in result.out


def test_a_script_gets_it_too(true_rig):
    with (
        pytest.raises(FaultError),
        open_robot(true_rig=true_rig(MOVED_PEG), disks=2, fast=True) as robot,
    ):
        robot.solve()


def test_the_controller_is_not_told_and_the_seed_goes_on_top(true_rig):
    file = true_rig(("A = { radius_mm = 360", "A = { radius_mm = 900"))  # Far out of reach.
    with assemble(choose_arm("braccio", arm_seed=4, true_rig=file)) as machine:
        assert machine.rig == shipped("braccio")
        assert machine.true_rig == with_uncalibrated_errors(read_rig(file), 4)
        assert machine.drawn_rig == machine.true_rig


def test_each_arm_has_its_own_folder(true_rig):
    truths = (None, "braccio", true_rig(MOVED_PEG))
    folders = {
        choose_arm("braccio", arm_seed=seed, true_rig=truth).folder
        for truth in truths
        for seed in (None, 0, 1)
    }
    assert len(folders - {choose_arm("braccio", "serial").folder}) == 9


def test_only_its_values_count_not_its_path_comments_order_or_stated_defaults(tmp_path):
    tables = tomlkit.parse(edited_text()).unwrap()
    tables["servos"] = dict(reversed(tables["servos"].items()))
    tables["pegs"]["at"] = dict(reversed(tables["pegs"]["at"].items()))
    tables["pegs"]["at"]["A"] |= {"z_mm": 0, "radius_mm": 360.0}
    (tmp_path / "other.toml").write_text(tomlkit.dumps(tables), encoding="utf-8")
    one, other = (choose_arm("braccio", true_rig=t) for t in ("braccio", tmp_path / "other.toml"))
    assert one.folder == other.folder
    assert with_uncalibrated_errors(one.true_rig, 1) == with_uncalibrated_errors(other.true_rig, 1)
    assert list(other.true_rig.servos) == list(one.rig.servos)
    assert other.true_rig.pegs.names == one.rig.pegs.names


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("C = {", "D = {"), "the pegs A, B, D, but the rig braccio has the pegs A, B, C"),
        (("[32, 38, 44, 50, 56]", "[32, 38]"), "count of 2, but the rig braccio has a disk count"),
        (("forearm_mm = 125", "forearm_mm = 900"), "cannot reach its rest position"),
        (("forearm_mm = 125", "forearm_mm = -1"), "arm.forearm_mm"),
    ],
)
def test_a_file_that_cannot_stand_for_the_rig_is_refused(cli, true_rig, change, words):
    result = cli(*RUN, "--true-rig", true_rig(change))
    assert result.status == 2
    assert words in result.err


def test_so_is_another_kind_of_arm_or_other_servos():
    rig = shipped("braccio")
    with pytest.raises(InputError, match=r"kind parallel, but .* kind wrist"):
        choose_arm(rig, true_rig="mearm")
    moving = {name: servo for name, servo in rig.servos.items() if not servo.held}
    with pytest.raises(InputError, match=r"has the servos .* Make the true rig a copy"):
        choose_arm(rig, true_rig=rig.but(servos=moving))


@pytest.mark.parametrize("command", ["run", "resume", "status", "check", "calibrate", "exhibit"])
def test_a_real_backend_refuses_it(cli, command):
    result = cli(command, "--backend", "gpio", "--true-rig", "braccio")
    assert result.status == 2
    assert result.err == "--true-rig is for simulators. Leave it out for gpio.\n"


@pytest.mark.parametrize("command", ["run", "resume"])
@pytest.mark.parametrize("flag", ["--trace", "--replay"])
def test_a_recording_may_not_overwrite_it(cli, true_rig, command, flag):
    file = true_rig()
    result = cli(command, "--fast", "--true-rig", file, flag, file)
    assert (result.status, file.read_text(encoding="utf-8")) == (2, edited_text())
    assert "named twice" in result.err
