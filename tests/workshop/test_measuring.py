import re

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.workshop.measuring.bought_puzzle import (
    PUZZLE_DIMENSIONS,
    PUZZLE_DRAWING,
    BoughtPuzzle,
    read_measurement,
    takes_bought_puzzles,
    with_puzzle,
)
from hanoi_robot.workshop.measuring.kits import arm_kits
from hanoi_robot.workshop.measuring.lengths import millimetres, several_millimetres
from tests.workshop.design.rig_files import SHOP_PUZZLE

DIMENSIONS = {dimension.key: dimension for dimension in PUZZLE_DIMENSIONS}


@pytest.mark.parametrize(
    "typed", ["105", "105.", "105 mm", "105MM", "10.5 cm", "10,5cm", "１０５", "4.134 in", '4.134"']
)
def test_a_length_is_read_as_people_type_it(typed):
    assert millimetres(typed) == 105


@pytest.mark.parametrize("typed", ["long", "-105", "nan", "1e2", "10 5", "1.0.5", "105 kg", "cm"])
def test_anything_else_is_no_length(typed):
    with pytest.raises(InputError, match="not a length"):
        millimetres(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "25 30.5 35",
        "25, 30.5, 35",
        "25,30.5,35",
        "25 30,5 35 mm",
        "2,5; 3,05; 3,5 cm",
        "25mm 3.05cm 35",
    ],
)
def test_several_lengths_are_read_as_people_type_them(typed):
    assert several_millimetres(typed) == [25, 30.5, 35]


@pytest.mark.parametrize(
    "typed", ["", "25 to 55", "25-55", "25 30 big", "1.2.3 4", "1" * 5000 + "x"]
)
def test_anything_else_is_no_list_of_lengths(typed):
    with pytest.raises(InputError, match="not a list"):
        several_millimetres(typed)


@pytest.mark.parametrize(
    ("key", "typed", "reason"),
    [
        ("diameters_mm", "25,30", "every disk"),
        ("diameters_mm", "25 30 30", "the same"),
        ("diameters_mm", "0 25 30", "more than 0"),
        ("thickness_mm", "9" * 400, "at most 1000"),
        ("hole_mm", "25", "narrower than the smallest disk"),
        ("peg_mm", "10", "thinner than the holes"),
        ("peg_height_mm", "23", "at least 3 disks"),
        ("spacing_mm", "35", "side by side"),
        ("board_length_mm", "140", "longer than its row"),
        ("board_width_mm", "7", "wider than a peg"),
    ],
)
def test_a_measurement_that_no_puzzle_could_have_is_refused(key, typed, reason):
    with pytest.raises(InputError, match=reason):
        read_measurement(DIMENSIONS[key], typed, SHOP_PUZZLE._asdict())


def test_the_drawing_numbers_every_measurement_of_a_puzzle():
    assert tuple(DIMENSIONS) == BoughtPuzzle._fields
    assert sorted(re.findall(r"\((\d)\)", PUZZLE_DRAWING)) == list("123456789")


@pytest.mark.parametrize("kit", arm_kits().values(), ids=list(arm_kits()))
def test_a_bought_puzzle_replaces_a_kits_own_and_nothing_else(kit):
    assert takes_bought_puzzles(kit.rig) == (kit.name != "crane")
    rig = parse_rig(with_puzzle(kit.text, SHOP_PUZZLE), "measured", feasible=False)
    assert rig.but(disks=kit.rig.disks, pegs=kit.rig.pegs) == kit.rig
    assert (rig.disks.diameters_mm, rig.disks.hole_mm) == ((25, 30, 35, 40), 10)
    assert [place.y_mm for place in rig.pegs.at.values()] == [-70, 0, 70]
    assert (rig.pegs.board.length_mm, rig.pegs.plinth_width_mm) == (220, 75)
