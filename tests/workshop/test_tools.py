"""Each tool's part in designing a puzzle."""

import pytest

from hanoi_robot.workshop.guides.kinds import PuzzleKind
from hanoi_robot.workshop.tools import workshop_tool
from testbed.rigs import shipped


@pytest.mark.parametrize(("widest_mm", "taken"), [(65, True), (66, False)])
def test_open_jaws_must_leave_a_gap_beside_a_bought_disk(widest_mm, taken):
    rig = shipped("braccio")
    rig = rig.but(disks=rig.disks.but(diameters_mm=(32, widest_mm)))
    assert workshop_tool(rig).adapted_to_disks() == (rig if taken else None)


def test_a_magnet_is_offered_only_disks_that_it_can_lift():
    crane = shipped("crane")
    for hold_n, puzzles in ((crane.gripper.hold_n, 2), (0.01, 0)):
        tool = workshop_tool(crane.but(gripper=crane.gripper.but(hold_n=hold_n)))
        assert len(list(tool.new_puzzles(5, PuzzleKind.NESTING))) == puzzles


def test_new_disks_leave_a_gap_beside_the_open_jaws():
    rig = shipped("braccio")
    puzzles = workshop_tool(rig).new_puzzles(3, PuzzleKind.PEGS)
    widest_mm = max(new.disks.diameters_mm[-1] for new in puzzles)
    assert widest_mm == rig.gripper.opening_mm - 2 * 5
