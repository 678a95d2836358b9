"""`run` on a simulator."""

import csv
import json
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from hanoi_robot.cli.display import clock_time
from hanoi_robot.cli.tower_drawing import draw_towers
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.planner import Arrangement
from testbed.dry_run import solve_frames
from testbed.rigs import edited_text, shipped
from testbed.stand_ins import shared_motion, sharing_plans


@pytest.fixture
def run(cli):
    with sharing_plans():
        yield lambda *arguments: cli("run", "--fast", *arguments)


def test_piped_it_prints_a_line_a_move_and_the_result(run):
    status, out, err = run("--disks", 2)
    assert status == 0
    assert err.splitlines() == [
        "1/3 Move disk 1 from A to B",
        "2/3 Move disk 2 from A to C",
        "3/3 Move disk 1 from B to C",
    ]
    assert out.startswith("Solved in 3 moves and ")
    assert out.endswith(" simulated seconds: C:2,1\n")


@pytest.mark.parametrize(
    ("arguments", "moves", "final"),
    [
        (("--start", "a:3,1 b:2", "--goal", "B"), 6, {"A": [], "B": [3, 2, 1], "C": []}),
        (("--goal", "A:2 C:1"), 1, {"A": [2], "B": [], "C": [1]}),
        (("--start", "C:1"), 1, {"A": [1], "B": [], "C": []}),
        (("--disks", 1, "--rule", "adjacent"), 2, {"A": [], "B": [], "C": [1]}),
        (("--disks", 1, "--goal", "A"), 0, {"A": [1], "B": [], "C": []}),
    ],
)
def test_json(run, arguments, moves, final):
    status, out, _ = run(*arguments, "--json")
    result = json.loads(out)
    assert (status, result.pop("robot_seconds") > moves) == (0, True)
    assert (result.pop("retries"), result.pop("looks"), result.pop("drift")) == (0, 0, None)
    assert result == {"solved": True, "moves": moves, "final": final, "fault": None}


def test_a_simulated_run_always_starts_from_the_tower(run):
    assert run("--disks", 1) == run("--disks", 1)


def test_the_trace_has_every_frame_from_rest_to_rest(run, tmp_path):
    out = run("--disks", 2, "--trace", tmp_path / "trace.csv", "--json").out
    heading, *rows = csv.reader((tmp_path / "trace.csv").read_text().splitlines())
    rig = shipped("braccio")
    assert heading[:6] == ["t_s", "base_deg", "shoulder_deg", "elbow_deg", "wrist_deg", "grip_mm"]
    assert heading[6:] == [f"{name}_us" for name in rig.servos]
    assert {round(float(b[0]) - float(a[0]), 3) for a, b in pairwise(rows)} == {0.02}
    assert float(rows[-1][0]) == json.loads(out)["robot_seconds"]
    assert rows[0][1:] == rows[-1][1:]
    planned = solve_frames(shared_motion(rig), Arrangement.tower(2))
    pulses = [PulseMap(rig).point(frame).pulses_us for frame in planned]
    traced = [tuple(map(int, row[6:])) for row in rows]
    assert [p for p in traced if p != pulses[0]] == [p for p in pulses if p != pulses[0]]


def test_an_arm_out_of_the_box_fails_with_a_named_fault_that_the_replay_marks(run, tmp_path):
    status, out, err = run("--arm-seed", 1, "--disks", 3, "--json", "--replay", tmp_path / "r.html")
    result = json.loads(out)
    assert (status, result["solved"]) == (1, False)
    assert f"Fault {result['fault']['code']}" in err
    assert "calibrate" in err
    assert result["fault"]["message"] in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "status", "moves"),
    [("A->B\nA->C\nB->C", 0, 3), ("A->B\nB->A\nA->B\nA->C\nB->C", 0, 5), ("A->B\nA->C", 1, 2)],
)
def test_a_move_list_is_performed_as_written(run, tmp_path, text, status, moves):
    (tmp_path / "list").write_text(text)
    result = run("--moves", tmp_path / "list", "--json")
    assert (result.status, json.loads(result.out)["moves"]) == (status, moves)
    assert "Assumed:" in result.err
    assert ("the list ends at B:1 C:2, and the goal is C:2,1" in result.err) == (status == 1)


@pytest.mark.parametrize(
    ("text", "flag", "value", "move"),
    [
        ("1 2", "--pegs", "0,1,2", "disk 2 from B to C"),
        ("1 2", "--pegs", "1,2,3", "disk 1 from A to B"),
        ("Move disk 2 -> 3", "--columns", "from,to", "disk 2 from B to C"),
        ("Move disk 1 -> 3", "--columns", "disk,to", "disk 1 from A to C"),
    ],
)
def test_the_flag_that_a_refusal_names_settles_the_list(run, tmp_path, text, flag, value, move):
    (tmp_path / "list").write_text(text)
    arguments = ("--moves", tmp_path / "list", "--start", "A:1 B:2")
    refusal = run(*arguments)
    assert refusal.status == 2
    assert f"`{flag} {value}`" in refusal.err
    assert f"1/1 Move {move}" in run(*arguments, flag, value).err


def test_a_list_that_shares_only_some_names_with_the_rig_is_told_about_pegs(run, tmp_path):
    (tmp_path / "list").write_text("S -> A\nS -> D\nA -> D")
    assert "names with --pegs" in run("--moves", tmp_path / "list").err
    assert run("--moves", tmp_path / "list", "--pegs", "S,A,D").out.startswith("Solved in 3 moves")


def test_a_list_may_have_the_rigs_own_letters_in_another_order(run, tmp_path):
    (tmp_path / "list").write_text("c -> a")
    assert "disk 1 from A to C" in run("--moves", tmp_path / "list", "--pegs", "C,B,A").err


@pytest.mark.parametrize(
    ("text", "more", "status", "said"),
    [
        ("A->B\nA->C\nC->B", ("--disks", 2), 1, "line 3"),
        ("A->C", ("--rule", "adjacent"), 1, "adjacent"),
        ("A->C", ("--disks", 6), 2, "has 5 disks"),
    ],
)
def test_a_bad_list_moves_nothing(run, tmp_path, text, more, status, said):
    (tmp_path / "list").write_text(text)
    result = run("--moves", tmp_path / "list", *more)
    assert (result.status, result.out) == (status, "")
    assert said in result.err
    assert "1/" not in result.err.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--disks", 6), "has 5 disks, not 6"),
        (("--disks", 0), "1 to 64"),
        (("--start", "A:1,2"), "smaller"),
        (("--start", "A:2,1", "--goal", "C:3,2,1"), "2 disks"),
        (("--start", "A:2,1", "--disks", 3), "3"),
        (("--goal", "D"), "no peg"),
        (("--pegs", "A,B,C,D"), "Add --moves"),
        (("--moves", "kept", "--pegs", "A,B,C,D"), "4 names"),
        (("--speed", "nan"), "0.05 to 1"),
        (("--speed", 0), "0.05 to 1"),
        (("--backend", "usb"), "Choose from sim, physics, serial"),
        (("--port", "COM3"), "--backend serial"),
        (("--backend", "gpio"), "--fast is for simulators"),
        (("--backend", "gpio", "--arm-seed", 1), "is for simulators"),
        (("--arm-seed", -1), "arm seed"),
        (("--trace", "no/such/folder.csv"), "cannot be written"),
        (("--replay", "."), "cannot be written"),
        (("--trace", "kept", "--replay", "kept"), "named twice"),
        (("--moves", "kept", "--trace", "kept"), "named twice"),
        (("--trace", "kept", "--replay", "new", "--disks", 9), "has 5 disks"),
    ],
)
def test_bad_input_is_refused_and_no_file_is_touched(run, arguments, said, tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    (folder / "kept").write_text("A->C")
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert said in err
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"kept": "A->C"}


def test_a_path_that_would_strike_is_refused_before_the_first_move(run, tmp_path):
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_text(("hand_width_mm = ", "hand_width_mm = 400 #")))
    status, _, err = run("--rig", rig)
    assert status == 2
    assert "(move " in err
    assert "would strike" in err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_trace_that_fails_in_mid_run_is_reported_and_the_solve_goes_on(run):
    status, out, err = run("--disks", 1, "--trace", "/dev/full")
    assert (status, out[:6]) == (1, "Solved")
    assert "/dev/full cannot be written" in err


def test_a_simulator_needs_no_state_folder(run, state_dir):
    state_dir.write_text("in the way")
    assert run("--disks", 1).status == 0


def test_the_towers():
    drawn = draw_towers({"A": [2], "B": [], "C": []}, 2, 80, held=(1, "B")).plain
    assert [line.rstrip() for line in drawn.splitlines()] == [
        "         (1)",
        "   │      │      │",
        "   │      │      │",
        " ( 2 )    │      │",
        " ──┴──  ──┴──  ──┴──",
        "   A      B      C",
    ]
    assert draw_towers({"A": [2, 1], "B": []}, 2, columns=10).plain == "A: 2 1\nB: "
    assert (clock_time(59.6), clock_time(3723)) == ("1:00", "1:02:03")


def test_a_rig_name_finds_the_same_journal_in_any_locale(cli, tmp_path):
    rig = tmp_path / "机械臂.toml"
    rig.write_text(edited_text(('name = "braccio"', 'name = "Zoë 机械臂"')), "utf-8")
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "hanoi_robot.cli.app", "run", "--rig", rig, "--disks=1"]
    subprocess.run([*command, "--fast"], env=ascii_only, check=True, capture_output=True)
    assert json.loads(cli("status", "--rig", rig, "--json").out)["arrangement"]["C"] == [1]
