"""`run` and `resume` with a camera."""

import io
import json

import pytest

from hanoi_robot.backends.choice import real_arm_folder
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.vision.camera_file import TaughtCamera
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware
from tests.sights import braccio_reader, without_pictures

RIG = shipped("braccio")
REAL = ("--backend", "gpio", "--speed", 1, "--yes", "--uncalibrated", "--json")


@pytest.fixture
def no_pictures():
    with without_pictures():
        yield


@pytest.fixture
def twin(monkeypatch):
    """A real arm, as far as the program can tell, with a taught camera that sees it."""
    twin = WatchedTwin(RIG, Arrangement.parse("A:1 B:2"))
    TaughtCamera.of(braccio_reader(), "/dev/v4l/by-id/webcam", {}).save(real_arm_folder(RIG))
    monkeypatch.setattr(
        "hanoi_robot.control.cameras.open_camera",
        lambda source, clock, settings: SimulatedCamera(RIG, twin.world, clock, 0),
    )
    with standing_in_for_hardware(twin):
        yield twin


def test_a_real_arm_starts_from_what_its_taught_camera_sees(cli, twin):
    result = json.loads(cli("run", *REAL, "--disks", 2, "--goal", "C").out)
    assert (result["solved"], result["moves"], result["retries"]) == (True, 2, 0)
    assert result["looks"] > 4
    assert twin.world().stacks["C"] == [2, 1]


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (("--start", "A:2,1"), 2, "but the camera sees A:1 B:2"),
        (("--disks", 3), 1, "Disk 3 is nowhere in view"),
        (("--camera", "sim"), 2, "sees only a simulator"),
        (("--mishaps", 0.1), 2, "is for simulators"),
    ],
)
def test_nothing_is_energised_on_a_start_that_cannot_be_right(cli, twin, flags, status, said):
    result = cli("run", *REAL, *flags)
    assert (result.status, twin.starts) == (status, [])
    assert said in result.err


def test_resume_asks_nothing_about_the_disks(cli, twin, no_pictures):
    twin.before_write = lambda: setattr(twin, "broken", twin.world().held == 2)
    assert cli("run", *REAL, "--disks", 2, "--goal", "C").status == 1
    twin.before_write, twin.broken = lambda: None, False
    twin.arrange(Arrangement.parse("B:1 C:2"))
    twin.place_arm(rest_pose(RIG))
    ran = cli("resume", *REAL)
    assert ran.status == 0, ran.err
    result = json.loads(ran.out)
    assert (result["solved"], result["moves"]) == (True, 1)


def test_camera_none_and_an_untaught_camera(cli, twin, state_dir):
    twin.arrange(Arrangement.tower(1))
    assert json.loads(cli("run", *REAL, "--start", "A:1", "--camera", "none").out)["looks"] == 0
    (real_arm_folder(RIG) / "camera.json").unlink()
    assert "camera teach" in cli("run", *REAL, "--camera", "0").err


@pytest.mark.parametrize("rate", ["-0.1", "2", "nan"])
def test_a_rate_that_is_no_chance_is_refused(cli, rate):
    result = cli("run", "--fast", "--mishaps", rate)
    assert (result.status, "0 to 1" in result.err) == (2, True)


@pytest.mark.parametrize("listed", [False, True], ids=["shortest way", "fixed list"])
@pytest.mark.parametrize("helped", [False, True], ids=["nobody there", "a person helps"])
def test_after_a_drop_it_goes_on_only_if_a_person_says_so(
    cli, monkeypatch, tmp_path, no_pictures, helped, listed
):
    from hanoi_robot.simulator.mishaps import Mishap, Mishaps

    def one_drop(self, *arguments):
        made(self, *arguments)
        self._rate, self._planned = 0, Mishap.DROP

    made = Mishaps.__init__
    monkeypatch.setattr(Mishaps, "__init__", one_drop)
    monkeypatch.setattr("hanoi_robot.cli.task.person_present", lambda: helped)
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    (moves := tmp_path / "moves.txt").write_text("A B\nA C\nB C\n")
    flags = ("--moves", moves) if listed else ("--disks", 2)
    ran = cli("run", "--fast", "--json", "--camera", "sim", "--mishaps", 1, *flags)
    result = json.loads(ran.out)
    assert (ran.status, result["solved"]) == (int(not helped), helped)
    assert (result["fault"] or {}).get("code") == (None if helped else "disk_dropped")
    assert "Disk 1 " in ran.err
