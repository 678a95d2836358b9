import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement, IllegalMoveError, IllegalReason, Move, read_puzzle
from hanoi_robot.planner.notation import read_pegs

MIXED = Arrangement.from_dict({"A": [3, 1], "B": [2], "C": []})


def test_an_arrangement_tells_where_its_disks_are():
    assert (MIXED.pegs, MIXED.disks, str(MIXED)) == (("A", "B", "C"), 3, "A:3,1 B:2")
    assert [MIXED.stack(peg) for peg in "ABC"] == [(3, 1), (2,), ()]
    assert [MIXED.peg_of(disk) for disk in (1, 2, 3)] == ["A", "B", "A"]
    assert MIXED.to_dict() == {"A": [3, 1], "B": [2], "C": []}
    assert str(MIXED.after(MIXED.move("A", "B"))) == "A:3 B:2,1"


@pytest.mark.parametrize(
    "typed",
    [
        "A:3,1 B:2",
        " b : 2   a : 3 , 1 ",
        "A:3 1;B:2;C:",
        "A:3,1,B:2",
        "A:3,1B:2",
        "Ａ：３，１\u3000Ｂ：２",
        "A：3、1；B：2。",
        "A=[3, 1] B=[2]",
        '{"A": [3, 1], "B": [2], "C": []}',
    ],
)
def test_loose_typing_reads_the_same(typed):
    assert {Arrangement.parse(typed)} == {MIXED}


@pytest.mark.parametrize("names", ["1,2,3", "I II III", "左，中，右", "peg 1, peg 11, Peg-2"])
def test_any_peg_names_read_back(names):
    pegs = read_pegs(names)
    arrangement = Arrangement.from_dict(dict(zip(pegs, ([3], [2], [4, 1]), strict=True)))
    assert Arrangement.parse(str(arrangement), pegs=pegs) == arrangement


@pytest.mark.parametrize(
    ("typed", "disks", "message"),
    [
        ("A:1,2", None, "disk 2 lies on the smaller disk 1 on A"),
        ("A:3,1 B:1", None, "disk 1 is listed 2 times; disk 2 is missing"),
        ("A:2 A:1", None, "peg A is listed 2 times"),
        ("A:2,1", 3, "disk 3 is missing"),
        ("A:3", None, "disks 1, 2 are missing"),
        ("A:3,2,1", 2, "has a disk 3, but the puzzle has 2 disks"),
        ("A:", None, "disk 1 is missing"),
        ("A:1,0", None, "has a disk 0"),
        ("A:99999999999", None, "at most 64"),
        ("A:2,-1", None, "Cannot read '-1'"),
        ("3 A:2,1", None, "Cannot read '3'"),
        ("D:1", None, "no peg 'd'. The pegs are A, B, C"),
        ("A3,2,1", 3, 'like "A:3,1 B:2"'),
        ("", 3, "no peg ''"),
        ("B", None, "how many disks"),
        ("B", 0, "1 to 64 disks, not 0"),
        ("B", 65, "1 to 64 disks, not 65"),
        ("A:" + "1," * 5000, None, "at most 2000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_arrangements_are_refused_with_the_cause(typed, disks, message):
    with pytest.raises(InputError, match=message):
        Arrangement.parse(typed, disks)


@pytest.mark.parametrize(
    "stacks",
    [
        None,
        {"A": [1]},
        {"A": "1", "B": [], "C": []},
        {"A": [True], "B": [], "C": []},
        {"A": [1, 2], "B": [], "C": []},
        {"A": [1], "a": [], "C": []},
        {"A:": [1], "B": [], "C": []},
        {1: [1], 2: [], 3: []},
    ],
)
def test_bad_json_arrangements_are_refused(stacks):
    with pytest.raises(InputError):
        Arrangement.from_dict(stacks)


@pytest.mark.parametrize(
    ("move", "rule", "reason", "disks"),
    [
        (Move(1, "A", "D"), "free", IllegalReason.UNKNOWN_PEG, (1, None)),
        (Move(1, "A", "A"), "free", IllegalReason.SAME_PEG, (1, None)),
        (Move(1, "C", "A"), "free", IllegalReason.EMPTY_PEG, (None, None)),
        (Move(3, "A", "C"), "free", IllegalReason.WRONG_DISK, (1, 3)),
        (Move(2, "B", "A"), "free", IllegalReason.LARGER_ON_SMALLER, (2, 1)),
        (Move(1, "A", "C"), "adjacent", IllegalReason.AGAINST_RULE, (1, None)),
        (Move(1, "A", "C"), "cyclic", IllegalReason.AGAINST_RULE, (1, None)),
    ],
)
def test_an_illegal_move_carries_its_reason(move, rule, reason, disks):
    with pytest.raises(IllegalMoveError) as raised:
        MIXED.after(move, rule=rule)
    assert (raised.value.reason, (raised.value.disk, raised.value.other_disk)) == (reason, disks)


@pytest.mark.parametrize(
    ("start", "goal", "disks", "expected"),
    [
        (None, None, None, ("A:2,1", "C:2,1")),
        ("c", None, 1, ("C:1", "A:1")),
        ("B", "A:3 C:2,1", None, ("B:3,2,1", "A:3 C:2,1")),
        ("A:1 C:3,2", None, None, ("A:1 C:3,2", "C:3,2,1")),
    ],
)
def test_defaults_fill_in_the_puzzle(start, goal, disks, expected):
    assert tuple(map(str, read_puzzle(start, goal, disks=disks, default_disks=2))) == expected
