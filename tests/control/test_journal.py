import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import journal as journal_module
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import FILE_NAME, Journal, JournalError, read_journal, recall
from hanoi_robot.planner import Arrangement, Move, Rule
from testbed.rigs import edited, shipped

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1"
RIG = shipped("braccio")
TOWER = Belief(Arrangement.tower(3))
WRITER = """
import itertools, pathlib, sys
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import Journal
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
journal = Journal(pathlib.Path(sys.argv[1]), load_rig())
for number in itertools.count():
    journal.write(Belief(Arrangement.tower(number % 5 + 1)), str(number))
    print(number, flush=True)
"""


def written(folder, belief=TOWER):
    with closing(Journal(folder, RIG)) as journal:
        journal.write(belief, "a test")
    return folder / FILE_NAME


def edit(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(statement)


def test_a_belief_reads_back_whole(tmp_path):
    start = Arrangement.parse("左:2 中:1", pegs=("左", "中", "右", "far right"))
    belief = Belief(start, Move(1, "中", "右"), False, False, start, Rule.CYCLIC, powered=True)
    written(tmp_path / "a #1? 100%", belief)
    assert read_journal(tmp_path / "a #1? 100%")[1:3] == ("a test", belief)


def test_reading_makes_no_file(tmp_path):
    assert read_journal(tmp_path / "arm") is None
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content"),
    [(FILE_NAME, b""), (FILE_NAME, b"S"), ("calibration.json", b"{}"), ("robot.log", b"moved")],
)
def test_an_empty_or_missing_journal_of_an_arm_that_has_run_knows_nothing(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    for _ in range(2):  # Opening it makes a new file, which must not pass for a new arm's.
        belief = recall(tmp_path, RIG).belief
        assert (belief.known, belief.parked, belief.powered) == (False, False, True)
        Journal(tmp_path, RIG).close()
    written(tmp_path)
    assert recall(tmp_path, RIG).belief == TOWER


def test_an_arm_that_was_taken_but_never_started_is_still_new(tmp_path):
    Journal(tmp_path, RIG).close()
    (tmp_path / "robot.log").write_text("took braccio")
    assert recall(tmp_path, RIG) is None


@pytest.mark.parametrize(
    ("changes", "known", "parked"),
    [
        (
            [("angle_deg = 16", "angle_deg = -16.0"), ("angle_deg = -16", "angle_deg = 16")],
            False,
            True,
        ),
        ([("[32, 38,", "[")], False, True),
        ([("[32, 38,", "[26, 32, 38,"), ("50, 56]", "50]")], False, True),
        ([("A = {", "Z = {")], False, True),
        ([("angle_deg = -40", "angle_deg = 40")], True, False),
        ([("angle_deg = 16", "angle_deg = 17"), ("[32, 38,", "[32.5, 37,")], True, True),
        ([("50, 56]", "]"), ("angle_deg = -40", "angle_deg = -41")], True, True),
    ],
    ids=["swapped", "smallest gone", "smaller", "renamed", "rest moved", "measured", "spares gone"],
)
def test_an_edit_that_changes_what_the_journal_means_is_noticed(tmp_path, changes, known, parked):
    written(tmp_path)
    belief = recall(tmp_path, edited(*changes)).belief
    assert (belief.known, belief.parked) == (known, parked)


@pytest.mark.parametrize(("backend", "synchronous"), [("gpio", 3), ("sim", 0)])
def test_a_real_arms_commits_wait_for_the_disk(backend, synchronous, mocker):
    opened = mocker.spy(journal_module.sqlite3, "connect")
    with assemble(choose_arm(RIG, backend), driver=mocker.Mock()):
        database = opened.spy_return
        assert database.execute("PRAGMA synchronous").fetchone() == (synchronous,)
        assert database.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_the_file_stops_growing(tmp_path, monkeypatch):
    monkeypatch.setattr(journal_module, "KEPT_ENTRIES", 100)
    sizes = []
    with closing(Journal(tmp_path, RIG, durable=False)) as journal:
        for _ in range(4):
            for _ in range(200):
                journal.write(TOWER, "a test")
            sizes.append(journal.path.stat().st_size)
    assert sizes[1] == sizes[3]


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_bytes(b"not a database, but long enough " * 9), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096), "damaged"),
        (lambda path: edit(path, "UPDATE entries SET belief = '[]'"), "damaged"),
        (lambda path: edit(path, "UPDATE entries SET time = 'noon'"), "damaged"),
        (lambda path: edit(path, "UPDATE entries SET belief = replace(belief, 2, 1)"), "damaged"),
        (lambda path: edit(path, "PRAGMA application_id = 0"), "damaged"),
        (lambda path: edit(path, "PRAGMA user_version = 3"), "newer release"),
    ],
)
def test_a_journal_that_cannot_be_trusted_is_refused_and_kept(tmp_path, spoil, said):
    path = written(tmp_path)
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(JournalError, match=said):
        Journal(tmp_path, RIG)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("setting", "said"), [("max_page_count = 2", "disk is full"), ("query_only = ON", "readonly")]
)
def test_a_write_that_fails_says_why_and_keeps_the_last_entry(tmp_path, setting, said):
    written(tmp_path)
    with closing(Journal(tmp_path, RIG)) as journal:
        journal._database.execute(f"PRAGMA {setting}")
        with pytest.raises(JournalError, match=f"cannot be written: .*{said}"):
            journal.write(Belief(Arrangement.tower(1)), "long " * 2000)
    assert read_journal(tmp_path).belief == TOWER


def test_a_writer_that_is_killed_loses_no_commit(tmp_path):
    chance = random.Random(0)
    for _ in range(2):
        command = [sys.executable, "-c", WRITER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            lines = [writer.stdout.readline()]
            time.sleep(chance.uniform(0, 0.05))
            writer.kill()
            confirmed = len(lines + writer.stdout.readlines()) - 1
        entry = read_journal(tmp_path)
        assert int(entry.event) in (confirmed, confirmed + 1)
        assert entry.belief.arrangement.disks == int(entry.event) % 5 + 1


@pytest.mark.parametrize("version", [1, 2])
def test_a_journal_of_each_format_still_resumes(cli, state_dir, version):
    (state_dir / "mearm/simulated").mkdir(parents=True)
    shutil.copy(FORMAT_1.with_name(f"format-{version}") / FILE_NAME, state_dir / "mearm/simulated")
    arm = ("--rig", FORMAT_1 / "rig.toml", "--json")
    status = json.loads(cli("status", *arm).out)
    assert status["arrangement"] == {"A": [3, 2], "B": [], "C": [1]}
    assert status["in_doubt"] == {"disk": 2, "from": "A", "to": "B"}
    result = json.loads(cli("resume", *arm, "--disk-on", "B", "--fast").out)
    assert (result["solved"], result["moves"], result["final"]["C"]) == (True, 5, [3, 2, 1])
