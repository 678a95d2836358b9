"""The rules of docs/development.md that a linter does not check."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import hanoi_robot

PACKAGE = Path(hanoi_robot.__file__).parent
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8")
    for path in sorted(PACKAGE.rglob("*.py"))
}
TREES = {name: ast.parse(text) for name, text in SOURCES.items()}

# Each way to ask for a kind, and the files or folders that may: its seam, and what chooses a class.
QUESTIONS = {
    r"\b(if|not|and|or|bool\()\s*[\w.]*(pegs\.height_mm|disks\.nest)\b": ("rig/guides/",),
    r"\b(Peg|Cone|Flat)Guide\b": (
        "rig/guides/",
        "simulator/twin/guides/",
        "simulator/physics/guides/",
        "vision/guides/",
        "workshop/guides/",
    ),
    r"isinstance\([^)]*\b(Jaws|TwoJaws|SwingingFinger|Lifter|Magnet|SuctionCup)\b": (),
    r"isinstance\([^)]*\b(WristArm|ParallelArm|TurnAndLift|TwoLinkArm)\b": (),
    r"\.(arm|gripper)\.kind (==|!=|in)": (),
    r"\brig\.reports\b": (
        "control/assembly.py",
        "control/homing.py",
        "rig/calibration/models/__init__.py",
        "view/trace.py",
        "drivers/player.py",
        "simulator/twin/twin.py",
    ),
}


def nodes(kind):
    return [
        (f"{name}:{node.lineno}", node)
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


@pytest.mark.parametrize(("question", "allowed"), QUESTIONS.items())
def test_only_a_seam_asks_for_a_kind(question, allowed):
    asking = [name for name, text in SOURCES.items() if re.search(question, text)]
    assert [name for name in asking if not name.startswith(allowed)] == []


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_a_line_makes_one_assignment():
    def is_packed(node):
        both_tuples = isinstance(node.targets[0], ast.Tuple) and isinstance(node.value, ast.Tuple)
        return both_tuples or len(node.targets) > 1

    assert [place for place, node in nodes(ast.Assign) if is_packed(node)] == []
