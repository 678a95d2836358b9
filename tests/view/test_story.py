"""What a replay says, beside what the simulator did. benchmarks/replays.py has every rig."""

import json
from dataclasses import replace
from unittest.mock import Mock

import pytest

from hanoi_robot import open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.events import Listeners
from hanoi_robot.drift.report import DriftOutcome, DriftReport
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.simulator.mishaps import Mishap, Mishaps
from hanoi_robot.view.fault_place import fault_place
from hanoi_robot.view.narrator import Narrator
from testbed.replays import recording_in, untruths, watched_run

FIRST = Move(1, "A", "B")
SECOND = Move(2, "A", "C")


@pytest.fixture
def mishap(monkeypatch):
    """Have the first grip under `--mishaps` end in a mishap of some kind, and no other."""

    def plan(kind):
        start = Mishaps.__init__

        def start_with_one_planned(self, *arguments):
            start(self, *arguments)
            self._rate = 0
            self._planned = kind

        monkeypatch.setattr(Mishaps, "__init__", start_with_one_planned)

    return plan


@pytest.fixture
def machine():
    with assemble(choose_arm("braccio"), clock=ManualClock(), journal="never") as machine:
        machine.controller.call(ask.Correct(Arrangement.tower(2), "a test"))
        yield machine


class Script:
    """Plays scenes to a narrator, one a second."""

    def __init__(self, machine):
        self.controller = machine.controller
        self.drift = Mock(activity=None, on_report=Listeners())
        self.progress = Mock(robot_s=0.0, made=0, total=3)
        self._narrator = Narrator(replace(machine, drift=self.drift), self.progress)

    def show(self, **changes):
        self.progress.robot_s += 1
        self.controller.on_scene.notify(replace(self.controller.scene, **changes))

    def story(self):
        return self._narrator.story(None, solved=False)


def test_a_drop_that_a_person_has_mended_is_marked_at_the_disk(mishap):
    mishap(Mishap.DROP)
    run = watched_run("so101", disks=1, mishaps=1)
    assert run.strays_mm[0]
    assert untruths(run) == []


def test_the_judge_objects_to_a_wrong_number_disk_result_or_ring(mishap):
    mishap(Mishap.SLIP)
    run = watched_run("braccio", disks=1, mishaps=1)
    assert untruths(run) == []
    for true, false in [
        ('"made":0', '"made":1'),
        ('"disk":1', '"disk":2'),
        ('"result":"missed"', '"result":"made"'),
        ('"at_mm":[', '"at_mm":[0,0,'),
    ]:
        assert untruths(replace(run, page=run.page.replace(true, false)))


def test_a_move_whose_disk_stayed_behind_is_not_counted(cli, mishap):
    mishap(Mishap.SLIP)
    report = json.loads(cli("run", "--fast", "--disks", 1, "--mishaps", 1, "--json").out)
    assert (report["moves"], report["final"]["A"]) == (0, [1])


def test_a_list_that_a_visitor_upsets_ends_with_the_runs_own_fault(cli, mishap, tmp_path):
    mishap(Mishap.REARRANGEMENT)
    (tmp_path / "moves.txt").write_text("A B\nA C\nB C")
    ran = cli(
        *("run", "--fast", "--disks", 2, "--camera", "sim", "--mishaps", 1, "--json"),
        *("--moves", tmp_path / "moves.txt", "--replay", tmp_path / "run.html"),
    )
    report = json.loads(ran.out)
    said = recording_in((tmp_path / "run.html").read_text(encoding="utf-8"))
    assert said["fault"]["message"] == report["fault"]["message"]
    assert said["incidents"][-1]["kind"] == "moved"
    assert [caption["result"] for caption in said["captions"] if caption["move"]] == ["made"]
    assert said["captions"][-1]["made"] == report["moves"] == 1


def test_a_scripts_single_moves_are_counted_against_all_of_them(tmp_path):
    with open_robot("braccio", disks=1, fast=True, replay=tmp_path / "run.html") as robot:
        robot.move("A", "B")
        robot.move("B", "C")
    said = recording_in((tmp_path / "run.html").read_text(encoding="utf-8"))
    moves = [caption for caption in said["captions"] if caption["move"]]
    assert [(each["made"], each["total"] or said["moves"]) for each in moves] == [(0, 2), (1, 2)]


def test_a_drift_check_is_no_move_and_its_finding_is_told_until_the_next_grip(machine):
    script = Script(machine)
    script.drift.activity = "Checking the arm for drift."
    script.show()
    script.show()
    script.drift.activity = None
    script.drift.on_report.notify(DriftReport(DriftOutcome.CORRECTED, "It was 2 mm off."))
    script.show(move=FIRST)
    script.controller.on_grip.notify(FIRST)
    story = script.story()
    captions = [(caption.time_s, caption.activity) for caption in story.captions]
    assert captions == [(0, "ready"), (1, "checking_drift"), (3, "moving")]
    [finding] = story.incidents
    assert (finding.time_s, finding.until_s, finding.kind) == (2, 3, "checked")
    assert "2 mm off" in finding.text


def test_a_collision_in_the_next_reach_is_not_blamed_on_the_move_before(machine):
    script = Script(machine)
    script.show(move=FIRST)
    script.controller.on_grip.notify(FIRST)
    script.show(move=SECOND)
    script.show(move=SECOND, fault=Fault(FaultCode.COLLISION, "A jaw hit peg A."))
    told = [(caption.activity, caption.result) for caption in script.story().captions[1:]]
    assert told == [("moving", "unconfirmed"), ("reaching", None)]


def test_a_stop_that_was_cleared_and_a_rest_for_cooling_are_each_told_once(machine):
    script = Script(machine)
    for _ in range(2):
        script.show(fault=Fault(FaultCode.STOPPED, "It was told to stop."))
    assert script.story().incidents == []
    for _ in range(2):
        script.show(cooling="The elbow is hot.")
    told = [incident.text for incident in script.story().incidents]
    assert told == [
        "The run went on after the fault stopped: It was told to stop.",
        "The elbow is hot.",
    ]


@pytest.mark.parametrize(
    ("code", "stacks", "disk"),
    [
        (FaultCode.DISK_DROPPED, {"A": [2]}, 1),
        (FaultCode.LARGER_ON_SMALLER, {"B": [1, 2]}, 2),
        (FaultCode.DISK_MISPLACED, {"A": [1], "B": [2]}, 2),
        (FaultCode.DISK_DROPPED, {"A": [2, 1]}, None),  # A real arm's scene shows only its belief.
        (FaultCode.DRIFT, {"A": [2, 1]}, None),
    ],
)
def test_a_parked_arms_fault_is_at_the_disk_that_is_amiss_or_nowhere(machine, code, stacks, disk):
    scene = replace(machine.controller.scene, fault=Fault(code, ""), stacks=stacks)
    place = fault_place(machine.rig, scene)
    assert (place and place.z_mm) == (disk and scene.disks[disk - 1].z_mm + 7)
