"""Where each servo is read, where the marks are, and how the disks lie meanwhile.

Every mark is on a peg's axis, at the bottom or the top of the hand's working stroke, so the fit
never has to extrapolate to where the arm works.
"""

from typing import NamedTuple

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.calibration.models import model_for
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stack_top_mm, stations


class ServoTarget(NamedTuple):
    """Where one servo is put for a reading: an angle, and for the gripper the gap that gives it."""

    angle_deg: float
    grip_mm: float | None = None


def servo_targets(rig: Rig, name: str) -> list[ServoTarget]:
    """Return where a servo is read, in order. Two readings give its scale as well as its zero."""
    if not rig.servos[name].turns:
        return []
    if name == "gripper":
        sizes_mm = sorted({rig.disks.diameters_mm[0], rig.disks.diameters_mm[-1]}, reverse=True)
        return [ServoTarget(float(rig.gripper.servo_deg(size_mm)), size_mm) for size_mm in sizes_mm]
    if rig.servos[name].held:
        return [ServoTarget(rig.servos[name].centre_deg)]
    return [ServoTarget(angle_deg) for angle_deg in model_for(rig).reading_angles_deg(rig, name)]


def layout(rig: Rig) -> Arrangement:
    """Return how the disks lie while the marks are taught: one on each peg.

    Without peg tips to give the marks a second height, the other disks go on the second peg.
    """
    names = rig.pegs.names
    spare = 0 if "tip" in rig.guide.landmarks else max(rig.disks.count - len(names), 0)
    return Arrangement(names, names[: rig.disks.count] + (names[1],) * spare)


def landmark_height_mm(rig: Rig, mark: Mark) -> float:
    """Return how high a mark's peg tip, or the top of its stack, is above the plinth."""
    peg = stations(rig)[mark.peg]
    if mark.at == "tip":
        return peg.tip_mm - peg.floor_mm
    # With fewer disks than pegs, the person holds one on the empty plinth.
    top_mm = max(stack_top_mm(rig, layout(rig), mark.peg), peg.floor_mm + rig.disks.thickness_mm)
    return top_mm + rig.disks.cone_height_mm - peg.floor_mm


def spot_on_axis(rig: Rig, peg: str, height_mm: float) -> Spot:
    """Return the spot on a peg's axis that is `height_mm` above its plinth."""
    station = stations(rig)[peg]
    return Spot.at(station.x_mm, station.y_mm, station.floor_mm + height_mm)
