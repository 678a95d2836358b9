"""`teach.json`, which people type."""

import json
import shutil
from pathlib import Path

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.vision.picture_folder import read_folder
from tests.vision.scenes import RIG

FIXTURE = Path(__file__).parents[1] / "fixtures" / "camera-1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folders_listing_is_read_however_it_was_saved(tmp_path, encoding):
    shutil.copy(FIXTURE / "picture.jpg", tmp_path / "é.jpg")
    pegs = {name: {"base": [1, 2], "tip": [3, 4.5]} for name in "abc"}
    listing = json.dumps({"pegs": pegs, "pictures": {"é.jpg": "B"}}, ensure_ascii=False)
    (tmp_path / "teach.json").write_text(listing, encoding=encoding)
    marks, [only] = read_folder(tmp_path, RIG)
    assert (marks["C"].tip, only.arrangement) == ((3, 4.5), Arrangement.tower(5, "B"))


@pytest.mark.parametrize(
    ("marks_of_a", "said"),
    [
        ('{"base": [1, NaN], "tip": [3, 4]}', "pegs: A: base: 1: .*finite"),
        ('{"base": [1, 2], "tip": [3, 4], "top": [5, 6]}', "pegs: A: top: "),
        ('{"base": [1, 2]}', "pegs: A: tip: .*Give the file this form"),
        ('{"base": [1, 2], "tip": [3, 4],}', "is not JSON: .*line 1"),
        ('{"base": [1, 2], "tip": [3, 4]}', "has no base and tip for B, C"),
    ],
)
def test_a_mistake_in_the_marks_is_located(tmp_path, marks_of_a, said):
    text = '{"pegs": {"A": ' + marks_of_a + '}, "pictures": {"a.jpg": "A"}}'
    (tmp_path / "teach.json").write_text(text)
    with pytest.raises(InputError, match=said):
        read_folder(tmp_path, RIG)
