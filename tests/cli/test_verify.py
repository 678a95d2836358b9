import io
import json
import zipfile
from pathlib import Path

import pytest

from hanoi_robot.move_lists.verdict import MAX_BYTES

LISTS = Path(__file__).parents[1] / "move_lists/cases"
MARKING = ("--pegs", "A,B,C", "--start", "A:3,2,1", "--goal", "C")
UNUSUAL = {
    "larger-on-smaller.txt": (1, "move 2, line 2: Disk 2 would lie on disk 1"),
    "wrong-disk-named.txt": (1, "move 2, line 2: The top disk of A is 2, not 3"),
    "unfinished.txt": (1, "not solved after 5 moves: 2 moves remain"),
    "garbled-line.txt": (2, "Line 4 looks like a move, but it has no target peg"),
    "good-prose-then-illegal-list.txt": (2, "--lines 8  "),
    "two-solutions.txt": (0, "the list is given 2 times, and counts once"),
    "answer-repeated.txt": (0, "Solved in 3 moves"),
    "numbered-dict.txt": (0, "Solved in 3 moves"),
    "table-with-stacks.csv": (0, "Solved in 3 moves"),
    "two-lines-a-move.txt": (0, "Solved in 3 moves"),
    "stack-then-list.txt": (0, "Solved in 15 moves"),
    "ends-on-the-helper.txt": (2, "if it is destination, use `--pegs source,intermediate,dest"),
    "ends-on-the-helper-spanish.txt": (2, "if it is destino, use `--pegs origen,auxiliar,destino`"),
    "plan-as-strings.txt": (2, "PDDL plan"),
    "plan-names-what-is-underneath.txt": (2, "PDDL plan"),
    "stacks-only-grid.txt": (2, "only the stacks"),
    "stacks-only-lists.txt": (2, "only the stacks"),
    "stacks-only-named.txt": (2, "only the stacks"),
}


@pytest.fixture
def piped(cli, monkeypatch):
    def verify(text, *options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("verify", "-", *options)

    return verify


@pytest.mark.parametrize("name", sorted(p.name for p in LISTS.iterdir() if p.suffix != ".md"))
def test_every_sample_gets_its_right_answer(cli, name):
    status, words = UNUSUAL.get(name, (0, "Solved in 7 moves, the shortest possible."))
    result = cli("verify", LISTS / name, *(MARKING if name.startswith("ends-on") else ()))
    assert result.status == status
    assert words in result.out + result.err


def test_json_gives_the_first_bad_move_and_the_arrangement_before_it(cli):
    status, out, _ = cli("verify", LISTS / "larger-on-smaller.txt", "--disks", 3, "--json")
    assert status == 1
    assert json.loads(out) == {
        "legal": False,
        "solved": False,
        "moves": 2,
        "shortest": 7,
        "error": {"move": 2, "line": 2, "message": "Disk 2 would lie on disk 1, which is smaller."},
        "remaining": 6,
        "start": {"A": [3, 2, 1], "B": [], "C": []},
        "goal": {"A": [], "B": [], "C": [3, 2, 1]},
        "final": {"A": [3, 2], "B": [], "C": [1]},
        "solved_early": None,
        "assumed": ["the tower starts on A (--start)", "the goal is the tower on C (--goal)"],
    }


def test_a_detour_is_measured_against_the_shortest_under_the_rule(cli, piped):
    plan = cli("plan", "--rule", "adjacent").out
    assert piped(plan).out.startswith("Solved in 26 moves, 19 more than the shortest possible (7).")
    assert piped(plan, "--rule", "adjacent").out.startswith("Solved in 26 moves, the shortest")


def test_five_pegs_claim_only_the_shortest_known(cli, piped):
    plan = cli("plan", "--disks", 12, "--pegs", "A,B,C,D,E").out
    assert piped(plan).out.startswith("Solved in 47 moves, the shortest known.")


def test_a_list_beyond_the_search_is_still_judged(piped):
    options = "--disks", 20, "--pegs", "A,B,C,D", "--rule", "cyclic", "--json"
    verdict = json.loads(piped("A -> B", *options).out)
    assert (verdict["legal"], verdict["solved"], verdict["shortest"]) == (True, False, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--disks 0", "1 to 64 disks"),
        ("--start A:1,2", "lies on the smaller disk"),
        ("--goal Q", "no peg 'Q'"),
        ("--columns disk,from", "disk, from, to, step, skip"),
    ],
)
def test_bad_options(piped, options, message):
    status, out, err = piped("A -> C", *options.split())
    assert (status, out) == (2, "")
    assert message in err


def test_files_that_cannot_be_read_are_refused_by_name(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "moves.xlsx", "w") as book:
        book.writestr(zipfile.ZipInfo("sheet.xml"), "A -> C\n")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    causes = {"moves.xlsx": "not text", "huge.txt": "at most 64 MB", "none": "cannot be read"}
    for name, cause in causes.items():
        status, _, err = cli("verify", tmp_path / name)
        assert status == 2
        assert name in err
        assert cause in err


def test_a_mistake_in_a_flag_is_not_blamed_on_the_pupil(cli, tmp_path):
    (tmp_path / "amy.txt").write_text("A->B\nA->C\nB->C")
    result = cli("verify", tmp_path / "amy.txt", "--start", "A:1,2")
    assert "Check --start. 'A:1,2' is not legal" in result.err


@pytest.mark.parametrize(("disks", "forgot_one"), [(3, True), (2, False)])
def test_an_answer_to_a_smaller_puzzle_is_told_apart(cli, tmp_path, disks, forgot_one):
    (tmp_path / "ella.txt").write_text("A->B\nA->C")
    result = cli("verify", tmp_path / "ella.txt", "--disks", disks, "--start", "A", "--goal", "C")
    assert (result.status, "never moved" in result.out) == (1, forgot_one)
