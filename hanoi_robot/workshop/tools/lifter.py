"""The `ToolGuide` for a magnet or a suction cup."""

from collections.abc import Iterator

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.guides import guide_for
from hanoi_robot.rig.puzzle import Disks, Nest
from hanoi_robot.rig.tools import Lifter

CAPTURE_MM, CONE_MM = 5.0, 4.0
"""A cone's run and its rise. That slope is well above any plastic's angle of friction."""
THICKNESS_MM, RIM_MM = 8.0, 2.0
STEPS_MM = (4.0, 2.0)


def puzzles(rig: Rig, count: int) -> Iterator[Rig]:
    tool = _lifter(rig)
    top_mm, washer_mm = tool.wanted_top_mm(CAPTURE_MM)
    base_mm = top_mm + 2 * CAPTURE_MM
    nest = Nest(top_mm=top_mm, base_mm=base_mm, height_mm=CONE_MM, washer_mm=washer_mm)
    for step_mm in STEPS_MM:
        disks = Disks(
            diameters_mm=tuple(base_mm + 2 * RIM_MM + step_mm * above for above in range(count)),
            thickness_mm=THICKNESS_MM,
            hole_mm=0.0,
            density_g_cm3=rig.disks.density_g_cm3,
            nest=nest,
        )
        width_mm = max(disks.diameters_mm[-1] - 2 * RIM_MM, base_mm + 16)  # Room for its screws.
        pegs = rig.pegs.but(
            diameter_mm=0.0, height_mm=0.0, cone_mm=0.0, capped_mm=None, plinth_width_mm=width_mm
        )
        if not any(tool.misfits(guide_for(disks, pegs), None)):
            yield with_first_settings(rig.but(disks=disks, pegs=pegs))


def with_first_settings(rig: Rig) -> Rig:
    for_jaws = dict.fromkeys(("grip_height_mm", "jaw_clearance_mm", "squeeze_mm"), 0.0)
    motion = rig.motion.but(**for_jaws, let_go_below_tip_mm=None)
    return rig.but(motion=motion.but(lift_clearance_mm=6.0, set_down_mm=2.0))


def improvements(rig: Rig) -> Iterator[tuple[str, Rig]]:
    tool = _lifter(rig)
    for times in (2, 4, 10):
        stronger = tool.but(hold_n=tool.hold_n * times)
        yield f"a tool that holds {stronger.hold_n:g} N", rig.but(gripper=stronger)
        if (give_mm := tool.give_mm + times) < tool.length_mm:
            yield f"{give_mm:g} mm of give", rig.but(gripper=tool.but(give_mm=give_mm))


def aim(rig: Rig, mark: Mark, depth_mm: float) -> str:
    there = rig.pegs.names.index(mark.peg) < rig.disks.count
    disk = f"the disk on {mark.peg}" if there else f"a disk that you put on {mark.peg}"
    return f"Centre the tool over {disk}. Then lower it until it just touches, and has not given."


def drawing(rig: Rig, mark: Mark, depth_mm: float) -> list[tuple[str, str]]:
    return [
        ("| |", "-------+"),
        (".-| |-.", "      [ ] tool"),
        ("(  (#)  )", "     _/-\\_"),
        ("'-----'", "   [=======] disk"),
    ]


def _lifter(rig: Rig) -> Lifter:
    assert isinstance(rig.gripper, Lifter)
    return rig.gripper
