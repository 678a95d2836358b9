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


def modules_in(folder):
    paths = [*folder.glob("*.py"), *(path.parent for path in folder.glob("*/__init__.py"))]
    return {path.stem for path in paths} - {"__init__", "__main__"}


def map_in(package):
    """Return the names that head the rows of a package's docstring, and those that it quotes."""
    docstring = ast.get_docstring(TREES[f"{package}/__init__.py"])
    heads = re.findall(r"^ *(\w+)  +\S", docstring, re.MULTILINE)
    return set(heads), set(re.findall(r"`([a-z_]+)`", docstring))


def has_a_map(package):
    """One module may be named as the way in. A docstring that names more must name them all."""
    heads, quoted = map_in(package)
    return bool(heads) or len(quoted & modules_in(PACKAGE / package)) > 1


PACKAGES = [name.removesuffix("/__init__.py") for name in SOURCES if name.endswith("/__init__.py")]


@pytest.mark.parametrize("package", [each for each in PACKAGES if has_a_map(each)])
def test_a_packages_map_names_all_its_modules_and_nothing_that_is_gone(package):
    modules = modules_in(PACKAGE / package)
    heads, quoted = map_in(package)
    assert modules - heads - quoted == set()
    assert heads - modules == set()

    # The text may also mention another package's module, or a function that this one exports.
    any_module = {part for name in SOURCES for part in name.removesuffix(".py").split("/")}
    exported = re.findall(r'"(\w+)"', SOURCES[f"{package}/__init__.py"])
    assert quoted - any_module - set(exported) == set()
