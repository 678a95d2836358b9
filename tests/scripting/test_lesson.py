"""The lesson notebook, in a real kernel."""

import runpy
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from hanoi_robot import Arrangement, solve

CHECKOUT = Path(__file__).parents[2]


def test_the_lesson_runs_and_stands_up_to_a_pupil(tmp_path, monkeypatch):
    lesson = nbformat.read(CHECKOUT / "examples/lesson.ipynb", as_version=4)
    cells = [cell for cell in lesson.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    monkeypatch.setenv("JUPYTER_PATH", str(Path(sys.prefix, "share/jupyter")))  # Not the user's.
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    _, by_hand_cell, _, arm_cell, _, table_cell, _ = (cell.source for cell in cells)
    tries = [
        by_hand_cell.replace('"A", "B"', '"A", "C"'),
        arm_cell.replace("disks = 4", "disks = 2").replace('"C", "B")', '"B", "C")'),
        by_hand_cell,
        table_cell,
    ]
    mistake, on_b, _, table = pupils = [nbformat.v4.new_code_cell(each) for each in tries]
    mistake.metadata.tags = ["raises-exception"]
    lesson.cells += pupils
    NotebookClient(lesson, timeout=120).execute(cwd=tmp_path)
    own_line, message = mistake.outputs[0].traceback
    assert own_line == 'Line 3: by_hand.move("A", "C")'
    assert message.startswith("IllegalMoveError: Disk 2 would lie on disk 1")
    above, _, replay_on_b = on_b.outputs[0].data["text/html"].partition("<iframe")
    assert "The tower is on B, but should be on C" in above
    assert "The tower is on B, but should be on C" in replay_on_b
    assert len("".join(output.text for output in table.outputs).splitlines()) == 4
    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    tower, by_hand, _, replay, _, verdict = (output.data for output in outputs if "data" in output)
    assert "<title>A:3,2,1</title>" in tower["image/svg+xml"]
    assert "<title>A:3 B:2 C:1</title>" in by_hand["image/svg+xml"]
    assert "at C:4,3,2,1 after 15 moves" in replay["text/plain"]
    assert replay["text/html"].startswith("<iframe")
    assert verdict["text/plain"] == "True"


@pytest.mark.parametrize("disks", range(1, 7))
def test_the_model_answer_is_the_shortest_solution(disks):
    alternating = runpy.run_path(CHECKOUT / "examples/alternating.py")["alternating"]
    shortest = solve(Arrangement.tower(disks))
    assert alternating(disks) == [(move.source, move.target) for move in shortest]
