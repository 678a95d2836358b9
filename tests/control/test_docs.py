import doctest
import re
from pathlib import Path

import hanoi_robot
from hanoi_robot.control.scene import ArmState
from hanoi_robot.errors import FaultCode

DOCS = Path(__file__).parents[2] / "docs"


def test_every_fault_has_a_row_that_agrees_with_the_code():
    text = (DOCS / "faults.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (yes|no) \| (yes|no) \| .+ \| .+ \|$", text, re.MULTILINE)
    assert {code: (known == "yes", on == "yes") for code, known, on in rows} == {
        code: (code.position_known, code.can_go_on) for code in FaultCode
    }


def test_every_state_has_a_row():
    text = (DOCS / "development.md").read_text(encoding="utf-8")
    assert [state for state in ArmState if f"\n| `{state}` |" not in text] == []


def test_the_python_page_names_all_that_is_public_and_its_examples_run():
    text = (DOCS / "python.md").read_text(encoding="utf-8")
    methods = [name for name in vars(hanoi_robot.Robot) if not name.startswith("_")]
    assert [name for name in hanoi_robot.__all__ + methods if f"`{name}" not in text] == []
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > 0
    assert not failed
