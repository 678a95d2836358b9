"""Seeded files that mix a move list with prose, pictures, a second list and invented words."""

import re
from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists import ListOptions, judge
from hanoi_robot.planner import Arrangement, IllegalMoveError, solve
from tests.move_lists.spellings import LETTERS, ONE, SPELLINGS, ZERO


class Mixture(NamedTuple):
    text: str
    verdicts: set
    """What all its lists do: the first illegal move, or else the length and whether it solves."""
    has_rival: bool


def mixture(chance):
    def words(least, most):
        syllables = [c + v for c in "bkrvz" for v in ("au", "ei", "oo")]
        count = chance.randint(least, most)
        return " ".join("".join(chance.choices(syllables, k=2)) for _ in range(count))

    def listing(pegs, picture):
        invented = f"{words(1, 2)} {{d}} {words(1, 1)} {{s}} {words(1, 2)} {{t}} {words(0, 1)}"
        spelling = chance.choice([invented, chance.choice([s for s in SPELLINGS if "{s}" in s])])
        moves = list(solve(now := Arrangement.tower(disks)))
        match chance.choice(["sound", "sound", "short", "illegal"]):
            case "short":
                moves = moves[: -chance.randint(1, 2)]
            case "illegal":
                at = chance.randrange(4, len(moves))
                moves[at] = moves[at - 1]
        rows, name, verdict = [], dict(zip("ABC", pegs, strict=True)), None
        for n, move in enumerate(moves, 1):
            rows.append(spelling.format(n=n, d=move.disk, s=name[move.source], t=name[move.target]))
            try:
                now = now.after(move)
            except IllegalMoveError:
                verdict = verdict or n
            rows += picture([now.stack(peg) for peg in "ABC"], pegs)
        return rows, verdict or (len(moves), len(now.stack("C")) == disks), spelling

    pictures = [
        lambda stacks, pegs: [],
        lambda stacks, pegs: [" ".join(str(list(stack)) for stack in stacks)],
        lambda stacks, pegs: [f"{p}: {list(stack)}" for p, stack in zip(pegs, stacks, strict=True)],
        lambda stacks, pegs: ["  ".join("=" * len(stack) for stack in stacks), "  ".join(pegs)],
    ]
    disks, pegs = chance.choice([3, 3, 4, 5]), chance.choice([LETTERS, ONE, ZERO])
    rows, verdict, spelling = listing(pegs, chance.choice(pictures[:1] * 2 + pictures))
    blocks, verdicts = [rows], {verdict}
    if chance.random() < 0.3:
        others, other_verdict, other = listing(chance.choice([LETTERS, ONE, ZERO]), pictures[0])
        if _words(other) != _words(spelling):  # One kind of line twice is one list.
            blocks.insert(chance.randint(0, 1), others)
            verdicts = verdicts & {other_verdict}
    has_rival = len(blocks) > 1
    remarks = [
        words(2, 9),
        f"{words(1, 3)}: {disks}",
        f"{words(1, 2)} {2**disks - 1} {words(1, 2)}",
    ]
    remarks += ["Tower of Hanoi", f"{words(1, 2)}: {pegs[0]} -> {pegs[2]}", ""]
    for remark in chance.sample(remarks, chance.randint(0, 2)):
        blocks.insert(chance.randint(0, len(blocks)), [remark])
        has_rival |= "->" in remark
    return Mixture("\n".join(row for block in blocks for row in block), verdicts, has_rival)


def _words(spelling):
    """What tells one kind of line from another. Punctuation does not, nor do Chinese particles."""
    known = re.sub(r"\x1b.*?m|//.*|&gt;|<br>|\b(the|top|of|a)\b", "", spelling.casefold())
    return set(re.findall("[a-z]{2,}|[从到移]", known))


def outcome(case):
    try:
        verdict = judge(case.text, ListOptions())
    except InputError:
        return "refused"
    return "right" if _said(verdict) in case.verdicts else "wrong"


class Homework(NamedTuple):
    text: str
    options: ListOptions
    verdict: object
    """The first illegal move, or else the list's length and whether it solves."""
    has_unknown_names: bool


UNKNOWN_NAMES = [("origen", "auxiliar", "destino"), ("source", "intermediate", "destination")]
STARTING_STACKS = [
    "",
    "Starting from [{tower}, [], []], the shortest way is:",
    "At the start:\n- Peg {first}: {tower}",
    "Initial state: {tower}",
    "{tower} [] []",
]
REMARKS = ["", "Read {example} as a move of disk 1.", "That is all. It goes to the last peg."]


def homework(chance):
    """Return an answer that is marked with the manual's flags, which leave nothing to guess."""
    disks = chance.choice([3, 3, 4])
    start = Arrangement.tower(disks)
    moves = list(solve(start, Arrangement.tower(disks, chance.choice("BCC"))))
    flaw = chance.choice(["none", "none", "short", "illegal"])
    if flaw == "short":
        moves = moves[:-2]
    verdict = len(moves), flaw == "none" and moves[-1].target == "C"
    if flaw == "illegal":
        verdict = chance.randrange(5, len(moves) + 1)
        moves[verdict - 1] = moves[verdict - 2]

    pegs = chance.choice([LETTERS, ONE, ZERO, chance.choice(UNKNOWN_NAMES)])
    name = dict(zip("ABC", pegs, strict=True))
    spelling = chance.choice(["[{d}, {s}, {t}]", "{s} -> {t}", "Move disk {d} from {s} to {t}"])
    rows = [
        spelling.format(d=disk, s=name[source], t=name[target]) for disk, source, target in moves
    ]
    answer = "\n".join(rows)
    remark = ""
    if spelling.startswith("[") and chance.random() < 0.7:
        answer = "moves = [" + chance.choice([", ", ",\n  ", ",  # from here\n"]).join(rows) + "]"
        remark = chance.choice(REMARKS).format(example=rows[0])
    stacks = chance.choice(STARTING_STACKS).format(tower=list(start.stack("A")), first=pegs[0])
    copies = "\n\nFinal answer:\n\n".join([answer] * chance.choice([1, 1, 2, 3]))
    options = ListOptions(pegs=("A", "B", "C"), start=str(start), goal="C")
    return Homework(f"{stacks}\n{copies}\n\n{remark}", options, verdict, pegs in UNKNOWN_NAMES)


def homework_outcome(case):
    try:
        verdict = judge(case.text, case.options)
    except InputError:
        return "refused"
    return "right" if _said(verdict) == case.verdict else "wrong"


def _said(verdict):
    return verdict.error.move if verdict.error else (verdict.listed, verdict.solved)
