"""Reading lists as people have them: the right moves come out, or the line at fault is named."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanoi_robot.errors import InputError
from hanoi_robot.files import decoded
from hanoi_robot.move_lists.playthrough import Given
from hanoi_robot.move_lists.verify import judge
from hanoi_robot.planner import Arrangement, solve
from tests.planner.spellings import LETTER_SPELLINGS, LETTERS, ONE, SPELLINGS, ZERO, lines, text

SOLUTION = list(solve(Arrangement.tower(3)))
SENTENCE = "Move disk {d} from {s} to {t}"
EVERY_SPELLING = [(s, pegs) for s in SPELLINGS for pegs in (LETTERS, ONE, ZERO)] + [
    (s, LETTERS) for s in LETTER_SPELLINGS
]


def decode(data):
    return decoded(data, "gb18030")


def read(listing, **given):
    """Return the moves of a legal list, with its pegs called A, B, C."""
    verdict = judge(listing, Given(**given))
    assert verdict.error is None, verdict
    name = dict(zip(verdict.start.pegs, "ABCDE", strict=False))
    return [(disk, name[source], name[target]) for disk, source, target in verdict.moves]


def line_at_fault(listing):
    """Return the line that a refusal names, or the line of the first illegal move."""
    try:
        return judge(listing, Given()).error.line
    except InputError as refusal:
        return int(re.match(r"Line (\d+) looks like a move", str(refusal))[1])


@pytest.mark.parametrize(("spelling", "pegs"), EVERY_SPELLING)
def test_every_spelling_reads_and_no_damaged_line_slips_by(spelling, pegs):
    assert read(text(spelling, pegs)) == SOLUTION
    for hole in "{s}", "{t}":
        if hole in spelling:
            damaged = lines(spelling, pegs)
            damaged[3] = lines(spelling.replace(hole, ""), pegs)[3]
            if damaged[3].endswith("  a C"):  # The word `a` then passes for the source peg.
                with pytest.raises(InputError, match="--lines 4 "):
                    judge("\n".join(damaged), Given())
            else:
                assert line_at_fault("\n".join(damaged)) == 4


@pytest.mark.parametrize(("spelling", "pegs"), EVERY_SPELLING)
def test_every_spelling_shows_an_illegal_move_at_its_line(spelling, pegs):
    listing = lines(spelling, pegs, disks=4)
    listing[9] = listing[8]
    assert judge("\n" + "\n".join(listing), Given()).error[:2] == (10, 11)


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
        ("Move  Disk  From  To", "{n}     {d}     {s}     {t}"),
        ("步骤，盘号，起始柱，目标柱", "{n}，{d}，{s}，{t}"),
    ],
)
def test_a_heading_names_the_columns(heading, row, pegs):
    assert read(f"{heading}\n{text(row, pegs)}Total: 7\n") == SOLUTION


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-16-le", "\n"),
        ("utf-16-be", "\r"),
        ("gbk", "\r\r\n"),
    ],
)
def test_encodings_and_line_ends(encoding, line_end):
    listing = line_end.join(lines("把{d}号盘从{s}移到{t}"))
    assert decode(listing.encode(encoding)).lstrip("\ufeff") == listing.replace(line_end, "\n")
    assert read(decode(listing.encode(encoding))) == SOLUTION


def test_stray_bytes_and_spreadsheet_errors_do_not_change_the_moves():
    assert read(decode(text(SENTENCE + "\0").encode())) == SOLUTION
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
        judge(listing, Given())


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


@settings(max_examples=1000)
@given(
    st.text()
    | st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(FRAGMENTS))),
    st.sampled_from(
        [Given(), Given(start="B", disks=2), Given(pegs=("1", "b", "左")), Given(columns="disk,to")]
    ),
)
def test_random_text_gets_a_verdict_or_a_refusal(listing, known):
    try:
        verdict = judge(listing, known)
    except InputError as refusal:
        assert str(refusal).endswith(".")  # noqa: PT017
        return
    arrangement = verdict.start
    for move in verdict.moves:
        arrangement = arrangement.after(move)
    assert arrangement == verdict.end
    assert (verdict.error is None) == (len(verdict.moves) == verdict.listed)


@given(st.binary())
def test_random_bytes_are_decoded(data):
    assert not {"\0", "\r"} & set(decode(data))
