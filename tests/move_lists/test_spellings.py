"""Reading lists as people have them: the right moves come out, or the line at fault is named."""

import json
import random
import re

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import ListOptions, judge
from hanoi_robot.planner import Arrangement, solve
from tests.move_lists.spellings import LETTER_SPELLINGS, LETTERS, ONE, SPELLINGS, ZERO, lines, text

SOLUTION = list(solve(Arrangement.tower(3)))
SENTENCE = "Move disk {d} from {s} to {t}"


def read(listing, **given):
    """Return the moves of a legal list, with its pegs called A, B, C."""
    verdict = judge(listing, ListOptions(**given))
    assert verdict.error is None, verdict
    name = dict(zip(verdict.start.pegs, "ABCDE", strict=False))
    return [(disk, name[source], name[target]) for disk, source, target in verdict.moves]


def line_at_fault(listing):
    """Return the line that a refusal names, or the line of the first illegal move."""
    try:
        return judge(listing, ListOptions()).error.line
    except InputError as refusal:
        return int(re.match(r"Line (\d+) looks like a move", str(refusal))[1])


def check_damaged_line_is_named(spelling, pegs, hole):
    damaged = lines(spelling, pegs)
    damaged[3] = lines(spelling.replace(hole, ""), pegs)[3]
    if damaged[3].endswith("  a C"):  # The word `a` then passes for the source peg.
        with pytest.raises(InputError, match="--lines 4 "):
            judge("\n".join(damaged), ListOptions())
    else:
        assert line_at_fault("\n".join(damaged)) == 4, damaged


def check_illegal_move_is_found(spelling, pegs):
    listing = lines(spelling, pegs, disks=4)
    listing[9] = listing[8]
    assert judge("\n" + "\n".join(listing), ListOptions()).error[:2] == (10, 11), pegs


@pytest.mark.parametrize("spelling", SPELLINGS + LETTER_SPELLINGS)
def test_every_spelling_reads_and_no_damaged_line_or_illegal_move_slips_by(spelling):
    for pegs in [LETTERS] if spelling in LETTER_SPELLINGS else [LETTERS, ONE, ZERO]:
        assert read(text(spelling, pegs)) == SOLUTION, pegs
        check_illegal_move_is_found(spelling, pegs)
        for hole in "{s}", "{t}":
            if hole in spelling:
                check_damaged_line_is_named(spelling, pegs, hole)


@pytest.mark.parametrize("spelling", ["{s} -> {t}", SENTENCE, "把{d}号盘从{s}移到{t}"])
@pytest.mark.parametrize(
    "pegs",
    [
        "a b c",
        "X Y Z",
        "I II III",
        "Ⅰ Ⅱ Ⅲ",
        "Ａ Ｂ Ｃ",
        "T1 T2 T3",
        "peg0 peg1 peg2",
        "rod_A rod_B rod_C",
        "left middle right",
        "Left Center Right",
        "L M R",
        "source auxiliary target",
        "src helper dest",
        "source via target",
        "Start Temp End",
        "S A D",
        "S H D",
        "P Q R",
        "red green blue",
        "左 中 右",
        "甲柱 乙柱 丙柱",
        "起始柱 辅助柱 目标柱",
    ],
)
def test_pegs_by_any_name(spelling, pegs):
    assert read(text(spelling, pegs.split())) == SOLUTION
    assert read(text(spelling, pegs.split(), disks=4)) == list(solve(Arrangement.tower(4)))


@pytest.mark.parametrize(
    ("spelling", "pegs"),
    [(SENTENCE, LETTERS), ("{s}->{t}", ONE), ("{s} {t}", ONE), ("{s} {t}", LETTERS)],
)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Tower of Hanoi\n==============\n\n", "\nTotal moves: 7\n"),
        ("Welcome to the Tower of Hanoi!\nI am a student\n", "Have a nice day"),
        ("Moving 3 disks from A to C using B:\n", "Moved 3 disks from A to C in 7 moves."),
        ("Steps to solve it from peg 1 to peg 3\n", "All disks are moved to C"),
        ("Source: A, Target: C\n", "Done in 0.002 s"),
        ("Goal: A -> C\n", "2^3 - 1 = 7"),
        ("Enter the number of disks: ", "It took 7 steps"),
        ("Enter the number of disks: 3\nThe sequence of moves is:\n", "7"),
        ("How many disks? ", "Process finished with exit code 0"),
        ("请输入盘子的数量：", "一共移动了7次"),
        ("将3个盘子从A移动到C的步骤如下：\n", "总步数：7\n请按任意键继续. . ."),
        ("# From A to C\n", "// Move disk 1 from C to A"),
        ("```c\n", "```\n"),
        ("PS C:\\Users\\li> python hanoi.py\n", "PS C:\\Users\\li> "),
        ("$ ./a.out\n3\n", "$ "),
        (">>> hanoi(3, 'A', 'B', 'C')\n", ">>> "),
        ("# Li Wei, 2026-03-14\nn = 3\n", "Process exited after 1.52 seconds with return value 0"),
    ],
)
def test_headings_prompts_and_totals_are_not_moves(spelling, pegs, before, after):
    assert read(before + text(spelling, pegs) + after) == SOLUTION


@pytest.mark.parametrize(
    "stacks",
    ["A: [3, 2]\nB: []\nC: [1]", "Rod A: 3 2\nRod B: -\nRod C: 1", "[3, 2] [] [1]", "A=[3] B=[2]"],
)
def test_stacks_printed_between_the_moves(stacks):
    assert read(f"\n{stacks}\n-----\n".join(lines(SENTENCE))) == SOLUTION


@pytest.mark.parametrize("joint", [" ", ", ", "; "])
@pytest.mark.parametrize("spelling", ["{s}->{t}", SENTENCE, "{s}{t}", "({s},{t})", "{s} {t}"])
def test_all_moves_on_one_line(spelling, joint):
    assert read(joint.join(lines(spelling))) == SOLUTION


@pytest.mark.parametrize("indent", [None, 2, "\t"])
@pytest.mark.parametrize(
    "item",
    [
        lambda d, s, t: [s, t],
        lambda d, s, t: [d, s, t],
        lambda d, s, t: [d, ord(s) - 65, ord(t) - 65],
        lambda d, s, t: f"{s}→{t}",
        lambda d, s, t: {"disk": d, "from": s, "to": t},
        lambda d, s, t: {"from": ord(s) - 64, "disk": d, "to": ord(t) - 64},
        lambda d, s, t: {"src": s, "dst": t},
    ],
)
def test_json_in_any_layout(item, indent):
    moves = [item(*move) for move in SOLUTION]
    assert read(json.dumps(moves, indent=indent)) == SOLUTION
    assert read(json.dumps({"disks": 3, "moves": moves, "total": 7}, indent=indent)) == SOLUTION


@pytest.mark.parametrize("pegs", [LETTERS, ONE, ["red", "green", "blue"]])
@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("to,from", "{t},{s}"),
        ("Step\tSource\tTarget\tDisk", "{n}\t{s}\t{t}\t{d}"),
        (",disk,from,to", "{n},{d}.0,{s},{t}"),
        ('"From peg","To peg","Note"', '"{s}","{t}","ok, 3 left"'),
        ("| # | Disk | From | To |\n|---|---|---|---|", "| {n} | {d} | {s} | {t} |"),
        ("step,from,to,A,B,C", '{n},{s},{t},"[3, 2]",,1'),
        ("| Peg 0 | From | To | Moves to go |\n|-|-|-|-|", "| 3 2 | {s} | {t} | {n} |"),
        ("Move  Disk  From  To", "{n}     {d}     {s}     {t}"),
        ("步骤，盘号，起始柱，目标柱", "{n}，{d}，{s}，{t}"),
    ],
)
def test_a_heading_names_the_columns(heading, row, pegs):
    assert read(f"{heading}\n{text(row, pegs)}Total: 7\n") == SOLUTION


def test_spreadsheet_errors_do_not_change_the_moves():
    assert read("disk,from,to\n#DIV/0!" + text("{d},{s},{t}")[1:]) == SOLUTION


@pytest.mark.parametrize(
    ("listing", "problem"),
    [
        ("A -> C\nA -> B -> C", "Line 2 .* more than two pegs"),
        ("A -> C\nA -> B C B", "Line 2 .* more than two pegs"),
        ("A -> C\nA <-> B", "Line 2"),
        ("A -> C\nMove disk 2", "Line 2 .* no target peg"),
        ("A C\nA B\nC", "Line 3 .* does not name two pegs"),
        ("1 3\n1 2\n1 3 2\n1 3", "Line 3 .* 3 numbers where other lines have 2"),
        ("1 3 1 2 3 2", "Line 1 .* 6 numbers"),
        ("disk,from,to\n1,A,C\n2,,", "Line 3 .* no target peg"),
        ("Move disk 1 -> 3", "with a disk or a peg.*--columns"),
        ("", "holds no moves"),
        ("Traceback (most recent call last):\nRecursionError", "holds no moves"),
    ],
)
def test_refusals_name_the_line_and_the_problem(listing, problem):
    with pytest.raises(InputError, match=problem):
        judge(listing, ListOptions())


@pytest.mark.parametrize("spelling", ["{s}-->{t}", SENTENCE])
def test_moves_printed_without_a_line_end_are_not_misread(spelling):
    assert line_at_fault("".join(lines(spelling))) == 1


FRAGMENTS = [
    *re.split(" ", "A B C D a I 0 1 2 3 64 99 -> <- from to via disk disks peg step move 从 到 个"),
    *"[]{}(),;:=|\"' \n\n\n\t\r\0.²٣",
    "9" * 5000,
    "\\u000a",
    "\\u0000",
    "from,to\n",
    "A -> C\n",
]


OPTIONS = [
    ListOptions(),
    ListOptions(start="B", disks=2),
    ListOptions(pegs=("1", "b", "左")),
    ListOptions(columns="disk,to"),
]


def check_verdict_or_refusal(listing, options):
    try:
        verdict = judge(listing, options)
    except InputError as refusal:
        assert str(refusal).endswith(".")  # noqa: PT017
        return
    arrangement = verdict.start
    for move in verdict.moves:
        arrangement = arrangement.after(move)
    assert arrangement == verdict.end
    assert (verdict.error is None) == (len(verdict.moves) == verdict.listed)


def random_characters(chance):
    """Return text from all of Unicode but the surrogates, most of it from the commoner scripts."""
    limits = chance.choices([0x80, 0x800, 0xD800, 0x110000], k=chance.randint(0, 20))
    codes = (chance.randrange(limit) for limit in limits)
    return "".join(chr(code) for code in codes if not 0xD800 <= code < 0xE000)


def random_fragments(chance):
    return chance.choice(["", " "]).join(chance.choices(FRAGMENTS, k=chance.randint(1, 15)))


@pytest.mark.parametrize("make", [random_characters, random_fragments])
def test_random_text_gets_a_verdict_or_a_refusal(make):
    chance = random.Random(0)
    for _ in range(600):
        check_verdict_or_refusal(make(chance), chance.choice(OPTIONS))
