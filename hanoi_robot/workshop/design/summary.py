"""What a design chose, in words, for the terminal and for the set-up page."""

from collections.abc import Iterator

from hanoi_robot.rig import Rig
from hanoi_robot.workshop.design.placement import site_of
from hanoi_robot.workshop.guides import workshop_guide


def design_rows(rig: Rig, kept: Rig | None) -> Iterator[tuple[str, str]]:
    """Yield (label, text) rows on what was designed. `kept` is the rig whose puzzle was kept."""
    guide = workshop_guide(rig)
    site = site_of(rig)
    across = f"{_comma_separated(rig.disks.diameters_mm)} mm across"
    thick = f"{rig.disks.thickness_mm:g} mm thick"
    yield "Disks", f"{across}, and {thick}, with {guide.describe_disk_centre()}"
    if kept and kept.disks.count > rig.disks.count:
        spare_mm = kept.disks.diameters_mm[rig.disks.count :]
        yield "Leave out", f"those of {_comma_separated(spare_mm)} mm"
    yield from guide.summary_rows(site.spacing_mm)
    if board := rig.pegs.board:
        size = f"{board.length_mm:g} x {rig.pegs.plinth_width_mm:g} x {board.thickness_mm:g} mm"
        where = f"its middle {site.radius_mm:g} mm from the base axis"
        yield "Board", f"{size}; {where}, and its top {site.floor_mm:g} mm above the table"
    else:
        size = f"{rig.pegs.plinth_width_mm:g} mm square and {site.floor_mm:g} mm high"
        yield "Plinths", f"{size}, {site.radius_mm:g} mm from the base axis"
    rest = rig.rest
    lies_on = f"a {rest.support_height_mm:g} mm block" if rest.support_height_mm else "the table"
    place = f"{rest.radius_mm:g} mm from the base axis, at {rest.angle_deg:g} degrees"
    yield "Rest", f"the hand lies on {lies_on}, {place}"
    if kept:
        needed = {
            "cone caps for the pegs": rig.pegs.capped_mm,
            "a riser with a cradle" if board else "plinths": True,
            "thin pads for the jaws": rig.gripper != kept.gripper,
            "the rest block": rest.support_height_mm,
        }
        yield "To print", ", ".join(part for part in needed if needed[part])
    if rig.motion.pace < 1:
        share = "half" if rig.motion.pace == 0.5 else f"{rig.motion.pace:.0%} of full"
        yield "Pace", f"only {share} speed is reliable, so the file keeps to that (motion.pace)"


def _comma_separated(figures: tuple[float, ...]) -> str:
    """Format numbers as a list such as "32, 38.5, 44"."""
    return ", ".join(f"{figure:g}" for figure in figures)
