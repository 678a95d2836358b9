"""The forms that pupils' programs produce."""

from itertools import cycle

import numpy as np
import pytest

from hanoi_robot import Arrangement, InputError, Move, solve
from hanoi_robot.move_lists import MoveSequenceReader, collect_moves
from hanoi_robot.planner import Rule

SOLUTION = list(solve(Arrangement.tower(2)))


def read(moves, first_peg=None, pegs=("A", "B", "C")):
    tower = Arrangement.tower(2, pegs[0], pegs)
    return MoveSequenceReader(pegs, first_peg).read(
        collect_moves(moves), tower, Rule.named("free")
    )[0]


@pytest.mark.parametrize(
    "moves",
    [
        SOLUTION,
        [("A", "B"), ("A", "C"), ("B", "C")],
        [["a", "b"], ["a", "c"], ["b", "c"]],
        [(0, 1), (0, 2), (1, 2)],
        [(1, 2), (1, 3), (2, 3)],
        [("1", "2"), ("1", "3"), ("2", "3")],
        np.array([(0, 1), (0, 2), (1, 2)]),
        [(1, "A", "B"), (2, "A", "C"), (1, "B", "C")],
        [(1, 0, 1), (2, 0, 2), (1, 1, 2)],
        ["AB", "A -> C", "b to c"],
        ["0 1", "0,2", "１→２"],
        [str(move) for move in SOLUTION],
        ["01", "0-2", "1=>2"],
        ["B <- A", "to C from A", "从B移到C"],
    ],
)
def test_each_form_means_the_same_in_a_list_and_from_a_generator(moves):
    assert read(moves) == read(iter(moves)) == SOLUTION


@pytest.mark.parametrize(
    ("moves", "words"),
    [
        (None, "Does your function return its moves"),
        ("AB AC BC", "Give a list of moves"),
        ({("A", "B"), ("A", "C")}, "Give a list of moves"),
        (("A", "B"), "Move 1 of 2, 'A': That is not a move"),
        ([[], ("A", "C"), []], "That is a list inside your list"),
        ([[("A", "B"), ("A", "C")]], "That is a list inside your list"),
        ([iter([("A", "B")]), ("A", "C")], "with `yield from`"),
        ([{"A", "B"}], "not a move"),
        ([("A", "B"), None], "Move 2 of 2, None: That is not a move"),
        ([("A", "B", "C")], "not a move"),
        (["A->B A->C"], "not a move"),
        (["1. A->B"], "not a move"),
        (["nach B von A"], "not a move"),
        (["Move disk 1 to B"], "not a move"),
        (["Moving all disks from A to B"], "not a move"),
        (["Move disk 2 from A to B"], "top disk of A is 1, not 2"),
        ([("A", "D")], "no peg 'D'"),
        ([(0, -1)], "no peg '-1'"),
        ([(False, True)], "no peg 'False'"),
        ([(1, 2)], "do not show whether peg A is 0 or 1"),
        ([(0, 1), (1, 3)], "a peg 0 and a peg 3"),
        ([(2, "A", "B")], "top disk of A is 1, not 2"),
        ([(0, 1), (0, 1)], r"Move 2 of 2, \(0, 1\): Disk 2 would lie on disk 1"),
    ],
)
def test_a_mistake_is_named(moves, words):
    with pytest.raises(InputError, match=words):
        read(moves)


def test_a_generator_without_an_end_is_refused():
    with pytest.raises(InputError, match="Does your generator end"):
        read(cycle(["AB", "BA"]))


def test_pegs_that_are_named_by_numbers_keep_their_names():
    assert read([(3, 1)], pegs=("3", "2", "1")) == [Move(1, "3", "1")]


def test_text_with_two_readings_is_refused():
    with pytest.raises(InputError, match="not a move"):
        read(["aaa"], pegs=("a", "aa", "b"))


@pytest.mark.parametrize(
    "pegs",
    [("L", "M", "R"), ("left", "middle", "right"), ("peg 1", "peg 2", "peg 3"), ("左", "中", "右")],
)
@pytest.mark.parametrize(
    "spelling", ["{}{}", "{}->{}", "{} {}", "{} to {}", "Move disk 1 from {} to {}"]
)
def test_text_may_use_any_names_that_the_rig_has(spelling, pegs):
    assert read([spelling.format(pegs[0], pegs[1])], pegs=pegs) == [Move(1, pegs[0], pegs[1])]
