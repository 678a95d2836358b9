"""What can be done for a puzzle that the owner has, and how much room any puzzle needs."""

from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import row_spacings_mm
from hanoi_robot.rig.puzzle import Board
from hanoi_robot.rig.tools import Jaws
from hanoi_robot.rig.tools.jaws import PRINTED_PAD_MM
from hanoi_robot.workshop.tools import guide, jaws

LEAST_JAW_GAP_MM = 2.5
"""On each side of the widest disk that is kept."""
CAP_WALL_MM, CAP_PLAY_MM = 0.4, 0.4
"""A cap's sleeve is one printed line thick, and a disk must pass it with this much on each side."""


def kept_puzzle(rig: Rig, count: int) -> Rig | None:
    """Return the smallest disks of the rig's puzzle, with what `parts` can add, if they fit."""
    disks, pegs, tool = rig.disks, rig.pegs, rig.gripper
    if isinstance(tool, Jaws) and disks.thickness_mm < tool.pad_height_mm and not tool.printed_pads:
        tool = tool.but(
            printed_pads=True,
            opening_mm=round(tool.opening_mm - 2 * PRINTED_PAD_MM, 1),
            pad_thickness_mm=round(tool.pad_thickness_mm + PRINTED_PAD_MM, 1),
        )
    if isinstance(tool, Jaws) and disks.diameter_mm(count) + 2 * LEAST_JAW_GAP_MM > tool.opening_mm:
        return None
    if (spacings_mm := row_spacings_mm(rig)) and not pegs.board and pegs.plinth_height_mm:
        length_mm = round(sum(spacings_mm) + pegs.plinth_width_mm, 1)
        pegs = pegs.but(board=Board(length_mm=length_mm, thickness_mm=pegs.plinth_height_mm))
    rig = rig.but(disks=disks.but(diameters_mm=disks.diameters_mm[:count]), pegs=pegs, gripper=tool)
    return guide(rig).with_first_settings(capped(rig) or rig)


def capped(rig: Rig) -> Rig | None:
    """Put cone caps on flat pegs, if the disks can pass over them."""
    pegs = rig.pegs
    outside_mm = round(pegs.diameter_mm + 2 * CAP_WALL_MM, 2)
    if pegs.cone_mm or not pegs.height_mm or outside_mm + 2 * CAP_PLAY_MM > rig.disks.hole_mm:
        return None
    cone_mm = jaws.cone_mm(pegs.diameter_mm)
    changes = {"diameter_mm": outside_mm, "height_mm": pegs.height_mm + cone_mm, "cone_mm": cone_mm}
    return rig.but(pegs=pegs.but(**changes, capped_mm=pegs.diameter_mm))


def sharpened(rig: Rig) -> Rig | None:
    """Cut the tips of flat pegs to cones, where the stack leaves room for that."""
    pegs = rig.pegs
    cone_mm = min(jaws.cone_mm(pegs.diameter_mm), pegs.height_mm / 4)
    return None if pegs.cone_mm or not cone_mm else rig.but(pegs=pegs.but(cone_mm=cone_mm))


def least_spacing_mm(rig: Rig) -> float:
    """Return the distance between pegs at which open jaws just miss the next stack."""
    jaws_mm = rig.gripper.aside_mm(rig.grasp(rig.disks.count).open.gap_mm)
    stack_mm = rig.disks.diameters_mm[-1] / 2 + rig.guide.play_mm
    return max(jaws_mm + stack_mm, rig.pegs.plinth_width_mm, rig.disks.diameters_mm[-1])
