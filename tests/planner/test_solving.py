"""Plans against a breadth-first search that shares no code with them, and published series.

The series are named by their numbers in the OEIS. They reach sizes that the search cannot.
"""

import json
from functools import cache
from itertools import islice, permutations, product
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.planner import total_distance
from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import ListOptions, judge
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, solve
from hanoi_robot.planner.explain import MoveReason, explain, why_next
from hanoi_robot.planner.formats import Format, write_moves
from hanoi_robot.planner.solving import move_at

CASES = json.loads((Path(__file__).parent / "cases" / "planner.json").read_text())
ALGORITHMS = [None, "recursive", "alternating", "binary"]
RULES = ["free", "adjacent", "cyclic"]
tower = Arrangement.tower


@cache
def neighbours(places, pegs, rule):
    """Return every legal move, with the places that it leads to."""
    steps = {"free": range(-4, 5), "adjacent": (-1, 1), "cyclic": (1, 1 - len(pegs))}[rule]
    return {
        (index + 1, source, target): (*places[:index], target, *places[index + 1 :])
        for index, source in enumerate(places)
        for target in pegs
        if target != source and pegs.index(target) - pegs.index(source) in steps
        if not {source, target} & set(places[:index])
    }


def distances(start, pegs, rule):
    found, queue = {start: 0}, [start]
    for places in queue:
        for after in neighbours(places, pegs, rule).values():
            if after not in found:
                found[after] = found[places] + 1
                queue.append(after)
    return found


def play(start, moves, rule):
    """Return the places after each move; KeyError for an illegal one."""
    trail = [start.places]
    for move in moves:
        trail.append(neighbours(trail[-1], start.pegs, rule)[move])
    return trail


@st.composite
def puzzles(draw, names=("ABC", "ABC", "ABCD", "ABCDE")):
    pegs = tuple(draw(st.sampled_from(names)))
    disks = draw(st.integers(1, {3: 7, 4: 5, 5: 4}[len(pegs)]))
    peg = st.sampled_from(pegs)
    places = st.tuples(*[peg] * disks) | peg.map(lambda name: (name,) * disks)
    start, goal = (Arrangement(pegs, draw(places)) for _ in range(2))
    return start, goal, draw(st.sampled_from(RULES))


@pytest.mark.parametrize(
    ("pegs", "rule", "disks"),
    [("ABC", "free", disks) for disks in range(1, 6)]
    + [("ABC", rule, 4) for rule in RULES[1:]]
    + [(pegs, rule, 2) for pegs in ("ABCD", "ABCDE") for rule in RULES],
)
def test_every_pair_gets_a_legal_plan_as_short_as_the_search_finds(pegs, rule, disks):
    pegs = tuple(pegs)
    for places in product(pegs, repeat=disks):
        if disks == 5 and places[-1] != "A":
            continue  # Under the free rule, the other starts are these with the pegs renamed.
        start = Arrangement(pegs, places)
        for end, distance in distances(places, pegs, rule).items():
            trail = play(start, solve(start, Arrangement(pegs, end), rule=rule), rule)
            assert (trail[-1], len(trail) - 1) == (end, distance)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("case", CASES["sequences"])
def test_known_sequences(case, algorithm):
    pegs = case["pegs"].split(",")
    start, goal = (tower(case["disks"], peg, pegs) for peg in (pegs[0], case["goal"]))
    moves = solve(start, goal, algorithm=algorithm)
    assert [f"{disk} {source} {target}" for disk, source, target in moves] == case["moves"]


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:])
def test_the_algorithms_agree_between_any_pegs(algorithm):
    for disks, (source, target) in product([1, 2, 3, 6, 11, 12, 64], permutations("ABC", 2)):
        ends = tower(disks, source), tower(disks, target)
        classic, default = solve(*ends, algorithm=algorithm), solve(*ends)
        assert list(islice(classic, 4096)) == list(islice(default, 4096))
    assert list(solve(tower(3), tower(3), algorithm=algorithm)) == []


@pytest.mark.parametrize("case", CASES["largest_disk_moves_twice"])
def test_the_largest_disk_moves_twice_when_that_is_shorter(case):
    start, goal = Arrangement.parse(case["start"]), Arrangement.parse(case["goal"])
    moves = list(solve(start, goal))
    assert len(moves) == case["moves"] < case["if_it_moved_once"]
    assert [move.disk for move in moves].count(start.disks) == 2


def series(name):
    (terms,) = (terms for title, terms in CASES["series"].items() if name in title)
    return list(enumerate(terms, 1))


@pytest.mark.parametrize(
    ("name", "pegs", "goal", "rule"),
    [
        ("A007664", "ABCD", "D", "free"),
        ("A007665", "ABCDE", "E", "free"),
        ("A005665", "ABC", "B", "cyclic"),
        ("A005666", "ABC", "C", "cyclic"),
        ("A024023", "ABC", "C", "adjacent"),
    ],
)
def test_towers_take_the_published_number_of_moves(name, pegs, goal, rule):
    for disks, moves in series(name):
        start, end = tower(disks, "A", pegs), tower(disks, goal, pegs)
        assert count_moves(start, end, rule=rule) == moves
        if moves < 7000:  # That is several of the batches in which `solve` streams.
            trail = play(start, solve(start, end, rule=rule), rule)
            assert (trail[-1], len(trail) - 1) == (end.places, moves)


def test_distances_over_all_pairs_sum_to_the_published_series():
    terms = series("A290004")[:6]  # `benchmarks.planner` checks the seventh.
    assert [(disks, total_distance(disks) // 2) for disks, _ in terms] == terms


@given(puzzles())
def test_plans_are_legal_and_shortest_and_move_at_agrees_with_them(puzzle):
    start, goal, rule = puzzle
    moves = list(solve(start, goal, rule=rule))
    trail = play(start, moves, rule)
    assert trail[-1] == goal.places
    assert len(moves) == distances(start.places, start.pegs, rule)[goal.places]
    assert len(moves) == count_moves(start, goal, rule=rule)
    for number in range(len(moves), 0, -1 - len(moves) // 30):
        move, after = move_at(number, start, goal, rule=rule)
        assert (move, after.places) == (moves[number - 1], trail[number])


@settings(max_examples=40)
@given(st.tuples(*[st.sampled_from("ABC")] * 128), st.sampled_from(RULES), st.data())
def test_any_move_of_sixty_four_disks_is_legal_and_one_nearer_the_goal(places, rule, data):
    start, goal = (Arrangement(("A", "B", "C"), places[half::2]) for half in (0, 1))
    total = count_moves(start, goal, rule=rule)
    if total > 1:
        number = data.draw(st.integers(2, total))
        _, before = move_at(number - 1, start, goal, rule=rule)
        move, after = move_at(number, start, goal, rule=rule)
        assert before.after(move, rule=rule) == after
        assert count_moves(after, goal, rule=rule) == total - number


NAMES = [
    "ABC",
    "ABCDE",
    "321",
    "CAB",
    "左中右",
    ["peg 1", "peg 2", "Ωmega"],
    ["red", "a", "I", "x"],
]


@example((Arrangement.parse("A:7,6,5,3,2,1 B:4"), tower(7, "B"), "free"), "explain")
@settings(max_examples=60)
@given(puzzles(NAMES), st.sampled_from([*Format, "explain"]))
def test_every_output_reads_back(puzzle, form):
    start, goal, rule = puzzle
    moves = list(solve(start, goal, rule=rule))
    if form == "explain":
        text = "\n".join(explain(start, goal, rule=rule))
    else:
        text = "".join(write_moves(moves, form))
    verdict = judge(text, ListOptions(None, str(start), str(goal), start.pegs, Rule(rule)))
    assert verdict.solved
    assert verdict.moves == moves


def test_the_next_move_has_its_reasons():
    assert why_next(tower(3)) == (
        MoveReason(2, "B", so_that=Move(3, "A", "C")),
        MoveReason(1, "C", so_that=Move(2, "A", "B")),
    )
    assert why_next(Arrangement.parse("A:3 B:2,1")) == ()
    assert why_next(tower(3), tower(3)) == ()


@given(puzzles(["ABC"]))
def test_every_reason_comes_true(puzzle):
    start, goal, rule = puzzle
    moves = list(solve(start, goal, rule=rule))
    trail = play(start, moves, rule)
    for disks, peg, so_that in why_next(start, goal, rule=rule):
        done = next(index for index, move in enumerate(moves) if move.disk > disks)
        assert (moves[done], trail[done][:disks]) == (so_that, (peg,) * disks)


@pytest.mark.parametrize(
    ("start", "options", "message"),
    [
        (tower(3), {"goal": tower(4)}, "same disks and pegs"),
        (tower(3), {"goal": "C"}, "not an Arrangement"),
        (tower(3), {"rule": "circular"}, "free, adjacent, cyclic"),
        (tower(3), {"algorithm": "greedy"}, "recursive, alternating, binary"),
        (tower(3), {"algorithm": "binary", "rule": "cyclic"}, "free rule"),
        (Arrangement.parse("A:2 B:1"), {"algorithm": "recursive"}, "whole tower"),
        (tower(10, "A", "ABCD"), {"rule": "cyclic"}, "on 4 pegs the search stops at 9"),
        (tower(9, "A", "ABCDE"), {"rule": "adjacent"}, "on 5 pegs the search stops at 8"),
    ],
)
def test_bad_requests_raise_at_the_call(start, options, message):
    with pytest.raises(InputError, match=message):
        solve(start, **options)
