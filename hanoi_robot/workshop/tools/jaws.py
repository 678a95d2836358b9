"""The `ToolGuide` for jaws."""

import math
from collections.abc import Iterator

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.puzzle import Disks
from hanoi_robot.rig.tools.jaws import SNUG_MM

THICKNESS_MM = 14.0
WIDEST_MM, WIDEST_HOLE_MM = 60.0, 22.0
STEPS_MM = (2.0, 6.0)
"""The least and the most by which a disk is wider than the one before."""
RIM_MM = 3.0
"""The thinnest ring that is left of the smallest disk."""
SIDES_MM = (7.0, 9.0, 5.0, 14.0, 20.0)
"""What the open jaws leave on each side of the widest disk, the likeliest first."""
SNUG_PACE = 0.5
"""Disks that rub on their pegs solve cleanly in physics at this pace."""
LEAST_PEG_MM = 4.0
PALM_GAP_MM = 6.0
_ALONG_THE_PADS = (
    "halfway along them",
    "a quarter of the way from their back ends",
    "level with their back ends",
)


def puzzles(rig: Rig, count: int) -> Iterator[Rig]:
    return filter(None, (_for_jaws(rig, count, side_mm) for side_mm in SIDES_MM))


def _for_jaws(rig: Rig, count: int, side_mm: float) -> Rig | None:
    tool = rig.gripper
    widest_mm = math.floor(min(tool.opening_mm - 2 * side_mm, WIDEST_MM))
    while widest_mm > 0 and _before_the_palm_mm(rig, widest_mm) < widest_mm / 2 + PALM_GAP_MM:
        widest_mm -= 1
    roomy_mm = (widest_mm - WIDEST_HOLE_MM - 2 * RIM_MM) / max(count - 1, 1)
    step_mm = min(max(math.floor(2 * roomy_mm) / 2, STEPS_MM[0]), STEPS_MM[1])
    diameters_mm = tuple(widest_mm - step_mm * below for below in reversed(range(count)))
    hole_mm = float(math.floor(min(diameters_mm[0] - 2 * RIM_MM, WIDEST_HOLE_MM)))
    if hole_mm < 2 * LEAST_PEG_MM:
        return None
    # The jaws must open wider than a disk can wander on its peg.
    peg_mm = float(
        max(math.ceil(hole_mm - 2 * (side_mm - 1.5)), round(0.4 * hole_mm), LEAST_PEG_MM)
    )
    plinth_mm = min(widest_mm + hole_mm - peg_mm, 2 * (_before_the_palm_mm(rig, widest_mm) - 7))
    disks = Disks(
        diameters_mm=diameters_mm,
        thickness_mm=THICKNESS_MM,
        hole_mm=hole_mm,
        density_g_cm3=rig.disks.density_g_cm3,
    )
    pegs = rig.pegs.but(
        diameter_mm=peg_mm,
        height_mm=count * THICKNESS_MM + cone_mm(peg_mm),
        cone_mm=cone_mm(peg_mm),
        plinth_width_mm=float(max(math.floor(plinth_mm), 30)),
    )
    return with_first_settings(rig.but(disks=disks, pegs=pegs))


def with_first_settings(rig: Rig) -> Rig:
    disks, pegs = rig.disks, rig.pegs
    motion = rig.motion.but(
        grip_height_mm=rig.gripper.below_mm + disks.thickness_mm / 2,
        grip_depth_mm=0.0,
        lift_clearance_mm=12.0,
        jaw_clearance_mm=float(math.ceil(max(rig.guide.play_mm + 4, 8))),
        squeeze_mm=float(min(6, disks.diameters_mm[0] // 3)),
        set_down_mm=min(4.0, disks.thickness_mm // 3),
        let_go_below_tip_mm=pegs.cone_mm + disks.thickness_mm + 2 if pegs.height_mm else None,
        pace=SNUG_PACE if is_snug(rig) else 1.0,
    )
    rest = rig.rest if rig.rest.tilt_deg else rig.rest.but(grip_mm=rig.gripper.opening_mm // 2)
    return rig.but(motion=motion, rest=rest)


def is_snug(rig: Rig) -> bool:
    """Whether a held disk rubs on its peg.

    The twin has no friction, so this is a rule: it is let go just past the tip, and not hurried.
    """
    return bool(rig.pegs.height_mm) and rig.guide.play_mm < SNUG_MM


def improvements(rig: Rig) -> Iterator[tuple[str, Rig]]:
    tool = rig.gripper
    for by_mm in (5, 10, 20, 30, 45):
        wider = tool.but(opening_mm=tool.opening_mm + by_mm).with_swing(tool.swing)
        yield f"a claw that opens {wider.opening_mm:g} mm", rig.but(gripper=wider)
        if (throat_mm := tool.throat_mm + by_mm) < rig.arm.hand_mm:
            longer = rig.but(gripper=tool.but(throat_mm=throat_mm))
            yield f"{by_mm} mm more between the pads and the palm", longer


def aim(rig: Rig, mark: Mark, depth_mm: float) -> str:
    middle = f"peg {mark.peg}" if rig.pegs.height_mm else f"the middle of plinth {mark.peg}"
    edge = "the peg's tip" if mark.at == "tip" else "the top face of the disk"
    if mark.at == "disk" and rig.pegs.names.index(mark.peg) >= rig.disks.count:
        edge = "the top face of a disk that you hold on the plinth"
    return (
        f"Seen from above, {middle} is to be midway between the pads and "
        f"{_ALONG_THE_PADS[_quarters_back(rig, depth_mm)]}. Then, seen from the side, bring the "
        f"pads' lower edge level with {edge}."
    )


def drawing(rig: Rig, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
    row = 2 - _quarters_back(rig, depth_mm)
    centre = ("( o )" if mark.at == "disk" else "o") if rig.pegs.height_mm else "( + )"
    gap = 11 if mark.wide or mark.at == "disk" else 7
    above = [f"|{'':{gap}}|", *(f"#{centre * (n == row):^{gap}}#" for n in range(5))]
    pads, indent = "------#####", " " * (5 + row)
    if mark.at == "tip":
        side = ["", f"{pads} pads", *(f"{indent} {part}" for part in ("^", "|", "|", "|"))]
    else:
        peg = f"{indent} |" * bool(rig.pegs.height_mm)
        side = [peg, peg, f"{pads} pads", f"{indent[3:]}[=======] disk", "", ""]
    return list(zip(above, side, strict=True))


def _quarters_back(rig: Rig, depth_mm: float) -> int:
    return round(2 * depth_mm / rig.gripper.ahead_mm)


def _before_the_palm_mm(rig: Rig, diameter_mm: float) -> float:
    """Return how far the palm is from the middle of a held disk."""
    return rig.gripper.throat_mm - float(rig.gripper.setback_mm(diameter_mm))


def cone_mm(peg_mm: float) -> float:
    """Return the height of a cone tip for a peg of this diameter."""
    return float(min(max(round(1.5 * peg_mm), 8), 14))
