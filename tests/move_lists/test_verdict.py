"""What the judge works out for itself, what it says about that, and lists for a rig."""

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import IllegalListError, ListOptions, judge, load_moves
from hanoi_robot.planner import Arrangement, Rule, solve
from tests.move_lists.spellings import ONE, ZERO, lines, text

ARROW = "{s} -> {t}"


def arrows(moves):
    return "\n".join(f"{source} -> {target}" for _, source, target in moves)


@pytest.mark.parametrize(
    ("listing", "start", "goal", "note"),
    [
        (text(ARROW, "ACB"), "A:3,2,1", "B:3,2,1", "the goal is the tower on B (--goal)"),
        (text(ARROW, "CBA"), "C:3,2,1", "A:3,2,1", "the tower starts on C (--start)"),
        (text(ARROW, disks=4), "A:4,3,2,1", "C:4,3,2,1", "the puzzle has 4 disks (--disks)"),
        ("1 2", "1:1", "2:1", "the pegs are 1, 2, 3, in that order (--pegs)"),
        (text("{s} {t} {d}", ZERO), "0:3,2,1", "2:3,2,1", "from, to and disk"),
        (text("{n} {s} {t}", ONE), "1:3,2,1", "3:3,2,1", "counts the steps (--columns)"),
        ("disk 0: a->b\ndisk 1: a->c\ndisk 0: b->c", "A:2,1", "C:2,1", "counts disks from 0"),
        ("disk 2: a->b\ndisk 1: a->c\ndisk 2: b->c", "A:2,1", "C:2,1", "from the largest"),
        ("A>B A>C A>D C>D B>D", "A:3,2,1", "D:3,2,1", "the pegs are A, B, C, D"),
        ("Moving 3 disks from A to C\n" + text(ARROW), "A:3,2,1", "C:3,2,1", "line 1, 'Moving 3"),
    ],
)
def test_the_puzzle_is_worked_out_and_the_assumption_stated(listing, start, goal, note):
    verdict = judge(listing, ListOptions())
    assert (verdict.solved, str(verdict.start), str(verdict.goal)) == (True, start, goal)
    assert note in "\n".join(verdict.assumed)


@pytest.mark.parametrize("remark", ["(the big one!)", "- two to go", "(the end)", "(first try)"])
def test_beside_lettered_pegs_a_remark_may_use_words_that_can_name_pegs(remark):
    assert judge(f"a to b\na to c {remark}\nb to c", ListOptions(disks=2, goal="C")).solved


def test_a_pupil_who_hands_in_the_program_is_asked_for_its_output():
    program = "def hanoi(n, a, c, b):\n    if n>0:\n        hanoi(n-1, a, b, c)\n"
    with pytest.raises(InputError, match="give only what it prints"):
        judge(program, ListOptions(disks=4, start="A", goal="C"))


def test_what_is_given_is_not_assumed():
    verdict = judge(text(ARROW), ListOptions(disks=4, start="A", goal="B"))
    assert (verdict.error, verdict.solved, verdict.assumed) == (None, False, ())


@pytest.mark.parametrize("goal", ["3", "c", "C:3,2,1", "3:3,2,1"])
def test_options_may_use_the_lists_names_or_letters(goal):
    assert judge(text(ARROW, ONE), ListOptions(goal=goal)).solved


@pytest.mark.parametrize(
    ("listing", "known", "move", "message"),
    [
        ("B -> C", ListOptions(), 1, "Peg B is empty."),
        ("A -> C\nA -> A", ListOptions(), 2, "A move from A must go to another peg."),
        ("A>C A>B C>B A>D B>A B>C A>C", ListOptions(), 4, "no peg 'D'. The pegs are A, B, C. Give"),
        ("1: A>C\n3: A>B", ListOptions(), 2, "The top disk of A is 2, not 3."),
        (text("disk 1: {s}>{t}"), ListOptions(), 2, "The top disk of A is 2, not 1."),
        ("Move disk 99 from A to C", ListOptions(), 1, "The top disk of A is 1, not 99."),
        ("disk 1 to C\ndisk 5 to B", ListOptions(disks=3), 2, "There is no disk 5."),
        ("disk 1 to C\ndisk 3 to B", ListOptions(), 2, "The top disk of A is 2, not 3."),
        (text(ARROW), ListOptions(disks=2), 4, "Peg A is empty."),
        (
            text(ARROW),
            ListOptions(rule=Rule.ADJACENT),
            1,
            "adjacent rule allows no move from A to C",
        ),
        (text("{s} {t}", ZERO), ListOptions(pegs=("1", "2", "3")), 1, "no peg '0'"),
    ],
)
def test_the_first_illegal_move_is_explained(listing, known, move, message):
    error = judge(listing, known).error
    assert error.move == move
    assert message in error.message


def test_a_mistake_does_not_add_disks_that_the_list_is_too_short_to_reach():
    assert judge("A>C A>B C>B A>C B>C B>C A>C", ListOptions()).start.disks == 3


def test_named_pegs_are_not_taken_for_a_heading():
    pegs = "source", "aux", "target"
    assert judge(text("{s},{t}", pegs), ListOptions(pegs=pegs)).solved


def test_a_closing_summary_never_stands_in_for_a_missing_move():
    listing = "\n".join([*lines(ARROW)[:-1], "Moved 3 disks from A to C"])
    assert not judge(listing, ListOptions()).solved


def test_two_readings_that_differ_are_refused_and_the_flag_settles_them():
    with pytest.raises(InputError, match=r"from 0 or from 1.*\n.*--pegs 0,1,2"):
        judge("1 2", ListOptions(start="A:1 B:2"))
    assert judge("1 2", ListOptions(start="0:1 1:2", pegs=("0", "1", "2"))).moves == [(2, "1", "2")]
    assert judge("1 2", ListOptions(start="1:1 2:2", pegs=("1", "2", "3"))).moves == [(1, "1", "2")]


@pytest.mark.parametrize(
    ("spelling", "columns"),
    [
        ("Move disk {s} -> {t}", "from,to"),
        ("Move disk {d} -> {t}", "disk,to"),
        ("{t} {s}", "to,from"),
        ("{n} {s} {t} {d} 40", "step,from,to,disk,skip"),
    ],
)
def test_columns_say_what_each_value_is(spelling, columns):
    verdict = judge(text(spelling, ONE), ListOptions(columns=columns))
    assert (verdict.solved, str(verdict.end)) == (True, "3:3,2,1")


def test_a_list_for_a_rig_comes_back_in_the_rigs_peg_names(tmp_path):
    path = tmp_path / "moves.txt"
    path.write_text(text("{s} {t}", ZERO))
    loaded = load_moves(path, pegs=("A", "B", "C"))
    assert (loaded.start, loaded.moves) == (Arrangement.tower(3), list(solve(Arrangement.tower(3))))


def test_a_list_for_a_rig_may_start_anywhere_and_stop_short(tmp_path):
    start = Arrangement.parse("A:4 B:3,1 D:2", pegs="ABCD")
    moves = list(solve(start, rule="cyclic"))[:-1]
    (path := tmp_path / "moves.txt").write_text(arrows(moves))
    loaded = load_moves(path, pegs=start.pegs, start=start, rule="cyclic")
    assert (loaded.moves, loaded.solved) == (moves, False)


def test_a_list_for_a_rig_is_checked_to_its_last_move(tmp_path):
    (path := tmp_path / "moves.txt").write_text(text(ARROW) + "B -> A")
    with pytest.raises(IllegalListError, match=r"moves\.txt: Illegal at move 8, line 8: Peg B is"):
        load_moves(path, pegs=("A", "B", "C"))
