"""A teaching that fails because of its marks blames them, and not the paint."""

import numpy as np
import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.vision.teaching import teach, view_from
from hanoi_robot.vision.viewpoint_fit import PegMarks, marked_mm
from tests.vision.scenes import CAMERA, LESSONS, RIG


def clicked(place=lambda base, tip: (base, tip), names="ABC", aside_px=0):
    """Return marks under these names from left to right, at the points that `place` chooses."""
    marks = {}
    for name, points_mm in zip(names, marked_mm(RIG).values(), strict=True):
        pixels = CAMERA.viewpoint.project(np.array(place(*points_mm))) + np.array([aside_px, 0])
        marks[name] = PegMarks(*map(tuple, pixels.tolist()))
    return marks


def at_the_foot(base, tip):
    return (base[0] + RIG.pegs.plinth_width_mm / 2, base[1], 0), tip


@pytest.mark.parametrize(
    ("marks", "said"),
    [
        (clicked(names="CBA"), "in reverse order"),
        (clicked(lambda base, tip: (tip, base)), "base and tip exchanged"),
        (clicked(at_the_foot), "at the plinths' feet"),
        (clicked(aside_px=35), "not where the marks put them"),
    ],
    ids=["right to left", "base and tip", "feet", "beside the pegs"],
)
def test_the_mistake_is_named_with_the_order_of_the_pegs(marks, said):
    with pytest.raises(InputError, match=f"{said}.*the pegs are A, B, C from left to right"):
        teach(RIG, marks, LESSONS)


def test_marks_from_right_to_left_are_refused_before_any_picture_is_taken():
    with pytest.raises(InputError, match="in reverse order"):
        view_from(RIG, clicked(names="CBA"), (640, 480))


def test_a_mark_far_outside_the_picture_is_named():
    marks = clicked() | {"B": PegMarks((20800, 300), (320, 200))}
    with pytest.raises(InputError, match="peg B is far outside the picture"):
        teach(RIG, marks, LESSONS)
