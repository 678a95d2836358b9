"""A list among prose, pictures and rivals gets its right verdict or a refusal, never another."""

import random
import re
from collections import Counter

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import ListOptions, judge
from tests.move_lists.mixtures import homework, homework_outcome, mixture, outcome
from tests.move_lists.spellings import ONE, lines, text

SENTENCE, GERMAN = "Move disk {d} from {s} to {t}", "Lege Ring {d} von {s} nach {t}"


def test_a_mixture_is_never_misjudged_and_seldom_refused_without_a_rival():
    outcomes = Counter()
    for seed in (*range(600), 11918):  # The last has rows of stacks with no empty peg.
        case = mixture(random.Random(seed))
        outcomes[case.has_rival, result := outcome(case)] += 1
        assert result != "wrong", case
    assert outcomes[False, "right"] > 10 * outcomes[False, "refused"]
    assert outcomes[True, "refused"] > 50


def test_homework_is_never_misjudged_with_copies_starting_stacks_and_unknown_names():
    outcomes = Counter()
    for seed in range(600):
        case = homework(random.Random(seed))
        result = homework_outcome(case)
        outcomes[case.has_unknown_names, result] += 1
        assert result != "wrong", case
    assert outcomes[False, "right"] > 10 * outcomes[False, "refused"]
    assert outcomes[True, "right"] == 0


def test_the_pegs_that_a_refusal_offers_settle_the_homework():
    on_the_helper = text("{s} -> {t}", ("origen", "destino", "auxiliar"))
    marking = {"start": "A:3,2,1", "goal": "C"}
    with pytest.raises(InputError, match="which of its pegs is C") as refusal:
        judge(on_the_helper, ListOptions(pegs=("A", "B", "C"), **marking))
    offered = dict(re.findall(r"if it is (\w+), use `--pegs (\S+)`", str(refusal.value)))
    solved = {
        last: judge(on_the_helper, ListOptions(pegs=tuple(pegs.split(",")), **marking)).solved
        for last, pegs in offered.items()
    }
    assert solved == {"destino": False, "auxiliar": True}
    assert not judge(on_the_helper, ListOptions(goal="destino")).solved


def test_a_bracketed_example_does_not_outrank_a_longer_list_with_a_damaged_line():
    rows = ["Like this: [[1, 0, 1], [2, 0, 2], [1, 1, 2]]", *lines(SENTENCE)]
    rows[4] = "Move disk 3 from A to"
    with pytest.raises(InputError, match="Line 5 looks like a move"):
        judge("\n".join(rows), ListOptions())


def test_a_solution_and_then_another_list_are_two_lists():
    with pytest.raises(InputError, match=r"--lines 1-7 .*\n.*--lines 9-13"):
        judge(text(SENTENCE) + "\n" + "\n".join(lines(SENTENCE)[:5]), ListOptions())


@pytest.mark.parametrize("joint", ["after", "between"])
@pytest.mark.parametrize("second", ["{s} -> {t}", "({d}, {s}, {t})", GERMAN])
def test_each_flag_that_a_refusal_offers_picks_its_list(second, joint):
    good, bad = lines(SENTENCE), lines(second, ONE)
    bad[3] = bad[2]
    rows = (
        good + bad
        if joint == "after"
        else [row for two in zip(good, bad, strict=True) for row in two]
    )
    with pytest.raises(InputError, match="More than one part") as refusal:
        judge("\n".join(rows), ListOptions())
    offered = re.findall(r"--lines (\d+-\d+) ", str(refusal.value))
    first, other = (judge("\n".join(rows), ListOptions(lines=span)) for span in offered)
    assert (first.solved, other.error[:2]) == (True, (4, 11 if joint == "after" else 8))


def test_two_kinds_that_say_the_same_need_no_choice():
    assert judge(text(SENTENCE) + text("({s}, {t})", ONE), ListOptions()).solved


@pytest.mark.parametrize("spelling", [GERMAN, "把1个盘子从{s}移到{t}", "{s} {t}"])
def test_a_prompt_on_the_first_move_s_line_is_passed_over(spelling):
    assert judge("n = " + text(spelling, ONE), ListOptions()).solved


def test_a_first_line_with_more_on_it_is_read_or_named():
    assert judge(text(GERMAN, ONE).replace("\n", " sehr gut\n", 1), ListOptions()).solved
    with pytest.raises(InputError, match="Line 1 looks like a move"):
        judge(text(GERMAN, ONE).replace("\n", " bei 77 Grad\n", 1), ListOptions())


def test_a_heading_that_restates_its_move_is_left_out():
    rows = lines("{n}. " + SENTENCE)
    rows.insert(3, "### Step 2: Move disk 3 from A to C")
    verdict = judge("\n".join(rows), ListOptions())
    assert (verdict.solved, verdict.assumed[0][:7]) == (True, "line 4,")


def test_ordinals_and_counts_beside_a_move_are_no_pegs():
    assert judge("First, " + text(SENTENCE + " (some moves left)"), ListOptions()).solved


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        (
            text(SENTENCE, disks=2) + "No. Again:\n" + text(SENTENCE),
            "--lines 1-3 .*\n.*--lines 5-11",
        ),
        (text(SENTENCE).replace("\n", "\nNow disk 3 goes from A to B\n", 1), "Line 2 is worded"),
        (text(SENTENCE).replace(lines(SENTENCE)[3], "..."), "Line 4 stands for moves"),
    ],
)
def test_a_layout_that_explains_an_illegal_move_is_named(listing, cause):
    with pytest.raises(InputError, match=cause):
        judge(listing, ListOptions())


def test_a_closing_remark_in_unknown_words_never_stands_in_for_a_missing_move():
    listing = "\n".join([*lines("{s} -> {t}")[:-1], "Ziel: A -> C"])
    with pytest.raises(InputError, match="--lines 1-6"):
        judge(listing, ListOptions())
    assert judge(listing, ListOptions(lines="1-")).solved


@pytest.mark.parametrize("spelling", [SENTENCE, "{s} {t}"])
@pytest.mark.parametrize("disks", [2, 3, 4])
def test_a_list_that_is_printed_twice_counts_once_unless_the_lines_are_joined(spelling, disks):
    twice = text(spelling, disks=disks) * 2
    moves = 2**disks - 1
    once = judge(twice, ListOptions())
    assert (once.solved, once.listed) == (True, moves)
    assert "the list is given 2 times, and counts once (--lines)" in once.assumed
    verdict = judge(twice, ListOptions(lines="1-"))
    assert verdict.error.move == moves + 1
    assert f"Move {moves} solves the puzzle" in verdict.describe_error()
    assert f"--lines 1-{moves}`" in verdict.describe_error()


def test_legal_moves_after_the_goal_are_pointed_out():
    verdict = judge(text("{s} {t}") + "C A", ListOptions())
    assert (verdict.error, verdict.solved) == (None, False)
    assert verdict.solved_early.startswith("Move 7 solves")


@pytest.mark.parametrize(
    ("spelling", "pegs"),
    [
        ("Scheibe {d} von {s} nach {t}", "links mitte rechts"),
        ("Диск {d}: со стержня {s} на {t}", "А Б В"),
        ("Disque {d} de {s} vers {t}", "D I A"),
        ("{s}에서 원반 {d}를 {t}로", "1 2 3"),
        ("Nach {t} kommt Scheibe {d} von {s}", "A B C"),
    ],
)
def test_pegs_and_their_order_in_any_language(spelling, pegs):
    verdict = judge(text(spelling, pegs.split()), ListOptions())
    assert (verdict.solved, verdict.listed) == (True, 7)


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("disk,from\n" + text("{d},{s}", ONE), "no column for the target peg"),
        ("Step;Target\n" + text("{n};{t}"), "no column for the source peg"),
        ("disk,from,to\n" + text("{d},{s}"), "every line, it has no target peg. Add the column"),
        (text("Lleva el aro {d} a {t}"), "no source peg"),
    ],
)
def test_a_missing_column_is_named(listing, cause):
    with pytest.raises(InputError, match=cause):
        judge(listing, ListOptions())


@pytest.mark.parametrize("span", ["0-3", "5-2", "8", "first", "", "1-2-3"])
def test_lines_that_the_file_does_not_have_are_refused(span):
    with pytest.raises(InputError, match="not a range within the text's 7 lines"):
        judge(text(SENTENCE), ListOptions(lines=span))
