"""A small puzzle with awkward peg names, and the marks that its simulated camera needs."""

from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.viewpoint_fit import marked_mm
from testbed.rigs import shipped

BRACCIO = shipped("braccio")
PEG_NAMES = ["Środek", "左", "1"]
RIG = BRACCIO.but(
    disks=BRACCIO.disks.but(diameters_mm=(38, 56)),
    pegs=BRACCIO.pegs.but(at=dict(zip(PEG_NAMES, BRACCIO.pegs.at.values(), strict=True))),
)


def right_clicks(rig):
    """Return the pixels that the owner is asked to click, in order."""
    spots = len(guide_vision(rig).spots)
    points_mm = [point for points in marked_mm(rig).values() for point in points[:spots]]
    return advised_viewpoint(rig).project(points_mm)
