"""Which arrangements a camera is shown, and which teachings are refused."""

import pytest

from benchmarks.pictures import Setup
from hanoi_robot.errors import InputError
from hanoi_robot.planner.colours import DISK_COLOURS
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm
from hanoi_robot.vision.teaching import teach, teaching_arrangements, view_from
from testbed.rigs import four_pegs, shipped
from tests.sights import braccio_reader
from tests.vision.scenes import LESSONS, RIG, labelled

YELLOW, BLUE, PINK, GREEN, PURPLE, *_ = DISK_COLOURS.values()


@pytest.mark.parametrize("rig", [RIG, shipped("mearm"), four_pegs()], ids=["5", "4", "8 disks"])
def test_the_syllabus_is_short_and_uncovers_every_disk_and_peg(rig):
    shown = teaching_arrangements(rig)
    stacks = [item for each, test in shown.items() if not test for item in each.to_dict().items()]
    assert {stack[-1] for _, stack in stacks if stack} == set(range(1, rig.disks.count + 1))
    assert {peg for peg, stack in stacks if not stack} == set(rig.pegs.names)
    assert sum(shown.values()) == 3
    assert len(shown) <= 9


@pytest.mark.parametrize(
    ("paints", "said"),
    [
        (((215, 180, 135),) * 5, "Disk 5 looks like the plinths"),
        ((YELLOW, BLUE, PINK, (35, 100, 215), PURPLE), "Disks 2 and 4 look alike"),
        ((YELLOW, BLUE, (240, 240, 240), GREEN, PURPLE), "Give disk 3 a strong colour"),
    ],
    ids=["plain wood", "two blues", "white"],
)
def test_colours_that_cannot_be_told_apart_are_refused(paints, said):
    with pytest.raises(InputError, match=said):
        Setup(0, disks=paints, plinth=(225, 205, 170), table=(190, 150, 105)).taught()


@pytest.mark.parametrize(
    ("distance_mm", "up_deg", "side_deg", "said"),
    [
        (480, 15, 80, "would hide each other"),
        (1500, 22, 0, "too small"),
        (200, 22, 0, "would be cut off"),
    ],
)
def test_a_view_that_will_not_do_is_refused(distance_mm, up_deg, side_deg, said):
    setup = Setup(0)
    setup.viewpoint = Viewpoint.facing(puzzle_centre_mm(RIG), distance_mm, up_deg, side_deg)
    with pytest.raises(InputError, match=said):
        setup.taught()


def test_marks_under_the_wrong_names_are_refused():
    marks = braccio_reader().view.marks
    with pytest.raises(InputError, match="Mark each peg under its own name"):
        view_from(RIG, marks | {"A": marks["B"], "B": marks["A"]}, (640, 480))


def test_a_disk_that_is_never_uncovered_and_a_failed_test_are_refused():
    marks = braccio_reader().view.marks
    with pytest.raises(InputError, match="No picture shows disk 4, 5 uncovered"):
        teach(RIG, marks, LESSONS[:1])
    with pytest.raises(InputError, match='it was shown B:5,4,3,2,1, and gave "A:5,4,3,2,1"'):
        teach(RIG, marks, [*LESSONS, labelled("B:5,4,3,2,1", "A:5,4,3,2,1")])
