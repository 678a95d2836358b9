"""`run` on a real arm: where it starts from, and what it asks first."""

import pytest

from hanoi_robot.drivers.serial.ports import Candidate
from tests.cli.real_arm.helpers import GO, believed


def test_running_twice_moves_the_tower_there_and_back(cli, arm, twin):
    first = cli("run", "--backend", "gpio", *GO)
    assert "The disks are at A:2,1." in first.err
    assert "not calibrated" in first.err
    assert "50% of full speed" in first.err
    assert twin.world().stacks["C"] == believed(arm)["arrangement"]["C"] == [2, 1]
    assert arm("run", "--yes").status == 0
    assert twin.world().stacks["A"] == [2, 1]


def test_with_no_terminal_and_no_yes_it_refuses(arm, twin):
    status, _, err = arm("run")
    assert (status, twin.starts) == (2, [])
    assert "--yes" in err


@pytest.mark.parametrize(("lines", "status"), [(["Y"], 0), (["n"], 1), ([""], 1), ([], 1)])
def test_it_asks_before_it_energises(arm, twin, person, lines, status):
    arm("status", "--set", "B:1")
    person(*lines)
    assert arm("run", "--start", "A:2,1").status == status
    assert bool(twin.starts) == (status == 0)
    assert believed(arm)["arrangement"]["B"] == ([1] if status else [])


def test_another_disk_count_needs_a_person_to_say_where_they_are(arm, twin):
    arm("status", "--set", "C:3,2,1")
    assert "by hand" in arm("run", *GO).err
    assert not twin.starts
    assert arm("run", *GO, "--start", "A").status == 0


def test_a_move_list_starts_from_the_journal(arm, twin, tmp_path):
    arm("status", "--set", "B:2,1")
    (tmp_path / "list").write_text("A->B\nA->C\nB->C")
    assert "Peg A is empty" in arm("run", "--yes", "--moves", tmp_path / "list").err
    assert not twin.starts


def test_a_person_chooses_among_several_ports(cli, twin, person, monkeypatch, state_dir):
    found = [Candidate(f"/no/port{number}", "Arduino Uno", "uno") for number in (1, 2)]
    monkeypatch.setattr("hanoi_robot.drivers.serial.ports.candidates", lambda: found)
    assert "--port" in cli("run", "--backend", "serial", *GO).err
    person("3", "2")
    assert cli("run", "--backend", "serial", "--speed", 1, *GO).status == 0
    assert [lock.stem for lock in state_dir.glob(".devices/*.lock")] == ["no-port2"]
