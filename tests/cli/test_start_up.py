"""No start is taken, and no success reported, that the table contradicts."""

import io
import json
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.crashes import Crash
from benchmarks.start_up import CAMERA, RIGS, Owner, tally_of
from hanoi_robot import Arrangement, InputError, MachineError, extras, open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.journal import read_journal
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.exhibit import pin
from hanoi_robot.exhibit.unattended_start import start_up
from hanoi_robot.motion import Choreographer, Stance
from hanoi_robot.rig import Pose
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.vision.camera_file import TaughtCamera
from hanoi_robot.workshop.camera.demonstration import Demonstration
from hanoi_robot.workshop.page.arm import taking_arm
from hanoi_robot.workshop.page.page import Page
from testbed.arms import BusArm
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware
from tests.left_out import skip_without
from tests.sights import braccio_reader, without_pictures

pytestmark = pytest.mark.filterwarnings("ignore:This arm is not calibrated")
ARM = ("--backend", "gpio")
GO = (*ARM, "--yes", "--speed", 1, "--uncalibrated")


@pytest.fixture
def twin():
    twin = WatchedTwin(shipped("braccio"), Arrangement.tower(2))
    with standing_in_for_hardware(twin):
        yield twin


@pytest.mark.parametrize("name", RIGS)
def test_every_reported_success_is_true(name):
    assert tally_of(name, RIGS.index(name), 7, has_camera=False)["run", "succeeded"]


@pytest.mark.parametrize("name", ["braccio", "so101"])
def test_every_reported_success_is_true_with_a_camera(name, monkeypatch):
    def teach(owner, *_):
        taught.save(owner.state_folder / name / "real")

    taught = TaughtCamera.of(braccio_reader(), CAMERA, {})
    monkeypatch.setattr(Owner, "_take_pictures", lambda _: None)
    monkeypatch.setattr(Owner, "teach", teach)
    with without_pictures():
        assert tally_of(name, RIGS.index(name) + 4, 7, has_camera=True)["run", "succeeded"]


def test_an_owner_teaches_a_camera_from_pictures_and_then_runs_by_it():
    assert tally_of("braccio", 4, 0, has_camera=True)["run", "succeeded"]


@pytest.mark.parametrize("command", ["run", "resume"])
def test_a_start_that_contradicts_a_sure_journal_is_refused(cli, twin, command):
    assert cli("run", *GO, "--start", "A:2,1").status == 0
    again = cli(command, *GO, "--start", "A:2,1")
    assert (again.status, len(twin.starts)) == (2, 1)
    assert 'status --set "A:2,1"' in again.err

    twin.arrange(Arrangement.tower(2))
    assert cli("status", *ARM, "--set", "A:2,1").status == 0
    assert cli(command, *GO, "--start", "A:2,1").status == 0
    assert twin.world().stacks["C"] == [2, 1]


@pytest.mark.parametrize(("answer", "status", "believed"), [("y", 0, "C"), ("n", 1, "B")])
def test_at_a_terminal_a_person_settles_it(cli, twin, monkeypatch, answer, status, believed):
    cli("status", *ARM, "--set", "B:2,1")
    monkeypatch.setattr("hanoi_robot.cli.dialogue.person_present", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{answer}\n"))
    result = cli("run", *GO, "--start", "A:2,1")
    assert (result.status, "moved by hand" in result.err) == (status, True)
    assert json.loads(cli("status", *ARM, "--json").out)["arrangement"][believed] == [2, 1]


def test_a_script_that_is_run_twice_is_refused(twin):
    options = {"backend": "gpio", "start": "A:2,1", "speed": 1, "uncalibrated": True}
    with open_robot(**options) as robot:
        robot.solve("C")
    with pytest.raises(InputError, match="status --set"):
        open_robot(**options)
    assert len(twin.starts) == 1


def killed_holding(disk, name, folder):
    """Return the owner of an arm whose run was killed as soon as it had gripped this disk."""
    owner = Owner(name, 0, folder, has_camera=False)
    write = owner.twin.write

    def kill_once_gripped(commands):
        if owner.twin.world().held == disk:
            raise Crash
        write(commands)

    owner.twin.write = kill_once_gripped
    assert owner.command("run", *owner.moving) is None
    owner.twin.write = write
    return owner


@pytest.mark.parametrize("command", [("resume",), ("run",), ("run", "--goal", "A")], ids=" ".join)
def test_a_start_from_before_the_arm_set_its_disk_down_is_refused(tmp_path, command):
    owner = killed_holding(1, "so101", tmp_path)
    assert owner.command(*command, *owner.moving, "--start", "A:2,1") == 2
    assert "Disk 1 was in the jaws, and is now on B" in owner.said
    assert str(owner.table) == "A:2 B:1"
    assert owner.command("resume", *owner.moving) == 0
    assert str(owner.table) == "C:2,1"


def test_one_disk_in_doubt_does_not_let_a_start_overrule_the_others(tmp_path):
    owner = killed_holding(2, "so101", tmp_path)
    assert owner.command("run", *owner.moving, "--start", "A:2,1") == 2
    assert owner.twin.world().held == 2


def test_the_journal_is_not_corrected_while_a_disk_may_be_in_the_jaws(tmp_path):
    owner = killed_holding(1, "so101", tmp_path)
    assert owner.command("status", *owner.moving[:6], "--set", "A:2,1") == 2
    assert owner.command("resume", *owner.moving) == 0
    assert str(owner.table) == "C:2,1"


def test_an_arm_that_collides_on_its_way_home_is_handed_to_a_person(tmp_path, monkeypatch):
    owner = killed_holding(1, "so101", tmp_path)
    write = owner.twin.write
    owner.twin.write = lambda commands: None  # Something holds the arm where it is.
    assert owner.command("resume", *owner.moving) == 1
    assert ("at a terminal" in owner.said, owner.twin.powered) == (True, True)

    def typed():
        if not owner.twin.powered:
            owner.twin.write = write
            owner.twin.arrange(Arrangement.tower(2))
            owner.twin.place_arm(rest_pose(owner.rig))
        return "y\n"

    monkeypatch.setattr("hanoi_robot.cli.dialogue.person_present", lambda: True)
    monkeypatch.setattr("sys.stdin", SimpleNamespace(readline=typed, isatty=lambda: False))
    flags = [flag for flag in owner.moving if flag != "--yes"]
    assert owner.command("resume", *flags, "--start", "A:2,1") == 0, owner.said
    assert "Are you supporting the arm" in owner.said
    assert str(owner.table) == "C:2,1"


def test_an_arm_that_was_never_calibrated_is_refused(cli, twin):
    assert cli("status", *ARM, "--set", "A:2,1").status == 0
    pin.set_pin("1234")
    twin.switch_open = True
    assert cli("run", *GO).status == 1  # It leaves a goal to resume.
    twin.switch_open = False
    for words in (("run", "--yes"), ("resume", "--yes"), ("exhibit", "--listen", "127.0.0.1:0")):
        result = cli(*words, *ARM)
        assert (result.status, "--uncalibrated" in result.err) == (2, True)
    with pytest.raises(InputError, match="uncalibrated=True"):
        open_robot(backend="gpio")
    assert not twin.starts


def test_an_arm_that_was_never_calibrated_does_not_stack_disks_for_the_camera(twin, mocker):
    with taking_arm(Page(), choose_arm("braccio", "gpio"), None) as arm:
        problem = Demonstration(arm, mocker.Mock()).show([Arrangement.tower(2)], bool)
    assert ("not calibrated" in problem, twin.starts) == (True, [])


def test_a_first_start_asks_the_servos_whether_they_are_on():
    rig = shipped("so101")
    pin.set_pin("1234")
    with closing(BusArm(rig)) as arm:
        motion = Choreographer(rig)
        lifted = Pose(*np.add(rest_pose(rig), (0, 12, 0, 0, 0)))
        arm.driver.energise(motion.frame(Stance(lifted)))  # As another program would leave it.
        arm.driver.close()
        with assemble(choose_arm(rig, "feetech", arm.bus.device)) as machine:
            start_up(machine, uncalibrated=True)
            left = steps(machine.controller.scene, check_arm=True, may_park=False)
    assert left[:2] == [RecoveryStep.POWER_OFF, RecoveryStep.LAY_AT_REST]


@pytest.mark.parametrize(("rig", "backend"), [("braccio", "serial"), ("so101", "feetech")])
def test_a_port_that_does_not_exist_leaves_the_servos_known_to_be_off(rig, backend, tmp_path):
    if backend == "feetech":
        skip_without(extras.FEETECH)
    with pytest.raises(MachineError, match="no-port"):
        open_robot(rig, backend=backend, port=tmp_path / "no-port", disks=2, uncalibrated=True)
    belief = read_journal(choose_arm(rig, backend).folder).belief
    assert (belief.powered, belief.parked) == (False, True)


@pytest.mark.parametrize(
    ("name", "given"),
    [("speed", "0.5"), ("disks", "3"), ("mishaps", "0"), ("arm_seed", 1.5), ("backend", 1)],
)
def test_an_argument_of_the_wrong_kind_is_named(name, given):
    with pytest.raises(InputError, match=f"{name} takes"):
        open_robot(fast=True, **{name: given})


def test_a_camera_may_be_a_path():
    with pytest.raises(InputError, match=r"camera table.png cannot see a simulator"):
        open_robot(fast=True, camera=Path("table.png"))
