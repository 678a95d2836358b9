"""How high the hand must lift, and how near its path comes to the pegs, stacks and table.

Every solid is an upright prism on a rectangle with rounded corners. A cylinder is one whose
rectangle is a point, and a link is a row of those, so one formula gives every distance.
"""

import math
from typing import NamedTuple

import numpy as np

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward, held_disk_mm, rest_pose
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.shapes import Block, Role
from hanoi_robot.rig.solids import arm_solids, rest_block, stack_top_mm, standing_solids, stations

STEP_MM = 4.0
"""The path is sampled at least this closely, which is less than a jaw and a peg are thick."""
FAR_MM = 1e4
MOST_CYLINDERS_IN_A_LINK = 8
ON_AXIS_MM = 2.0
"""A carried disk that is this near a stack's axis may be set down on that stack."""


class Clearance(NamedTuple):
    """The nearest approach of a moving part to a standing one. Negative is an overlap."""

    distance_mm: float
    part: str
    obstacle: str


class Prism(NamedTuple):
    x: Floats | float
    y: Floats | float
    bottom: Floats | float
    top: Floats | float
    radius: Floats | float = 0.0
    heading: Floats | float = 0.0
    half_length: Floats | float = 0.0
    half_width: Floats | float = 0.0


def clear_height_mm(
    rig: Rig,
    arrangement: Arrangement,
    start: Spot,
    end: Spot,
    disk: int | None,
    over_tips_mm: float,
) -> float:
    """Return the grip centre's height that clears what stands on the way, and only that."""
    tool, block, over_mm = rig.gripper, rest_block(rig), rig.motion.lift_clearance_mm
    standing = [(block.x_mm, block.y_mm, block.top_mm + over_mm, block.width_mm / 2)]
    for peg in stations(rig).values():
        stack_mm = stack_top_mm(rig, arrangement, peg.name)
        if disk and arrangement.peg_of(disk) == peg.name:
            stack_mm -= rig.disks.thickness_mm
        top_mm = max(peg.tip_mm + over_tips_mm, stack_mm + rig.disks.cone_height_mm + over_mm)
        standing.append((peg.x_mm, peg.y_mm, top_mm, rig.disks.diameters_mm[-1] / 2))

    tool_hangs_mm = max(tool.below_mm, rig.grip_height_mm if disk else 0.0)
    half_span_mm = max(tool.aside_mm(tool.opening_mm), rig.arm.hand_width_mm / 2)
    low_deg, high_deg = sorted((start.angle_deg, end.angle_deg))
    furthest_mm = max(start.radius_mm, end.radius_mm)
    needed_mm = [start.height_mm + 1, end.height_mm + 1]
    for x_mm, y_mm, top_mm, size_mm in standing:
        thing = Spot.at(x_mm, y_mm, top_mm)
        aside_deg = max(low_deg - thing.angle_deg, thing.angle_deg - high_deg, 0.0)
        aside_mm = math.radians(aside_deg) * thing.radius_mm
        if max(aside_mm, thing.radius_mm - furthest_mm) < half_span_mm + size_mm:
            under_palm = thing.radius_mm - size_mm < furthest_mm - tool.throat_mm
            hang_mm = max(tool_hangs_mm, rig.arm.hand_height_mm / 2 if under_palm else 0.0)
            needed_mm.append(top_mm + hang_mm)
    return max(needed_mm)


class Sweep:
    """Where the moving parts go along a path of the level hand, to be held against any stacks.

    `disk` is in the jaws, and so not on its peg. With `only`, just the part of that name counts.
    """

    def __init__(self, rig: Rig, poses: Floats, disk: int | None = None, only: str = "") -> None:
        poses = _resampled(rig, poses)
        if disk:
            columns(poses).grip_mm[:] = rig.grasp(disk).holding_mm
        moving = [(name, part) for name, part in _moving(rig, poses, disk) if only in ("", name)]
        self._rig, self._disk, self._parts = rig, disk, [name for name, _ in moving]
        fields = np.empty((len(Prism._fields), len(poses), len(moving), 1))
        for index, (_, part) in enumerate(moving):
            for field, values in zip(fields, part, strict=True):
                field[:, index, 0] = values
        self._movers, self._resting = Prism(*fields), _over_the_resting_place(rig, poses)
        self._known: dict[tuple[str, Prism], Clearance] = {}

    def least_clearance(self, arrangement: Arrangement) -> Clearance:
        standing = obstacles(self._rig, arrangement, self._disk)
        if new := [thing for thing in standing if thing not in self._known]:
            self._known.update(zip(new, self._clearances(new), strict=True))
        return min((self._known[thing] for thing in standing), key=lambda c: c.distance_mm)

    def _clearances(self, standing: list[tuple[str, Prism]]) -> list[Clearance]:
        names, movers = [name for name, _ in standing], self._movers
        fixed = Prism(*np.array([shape for _, shape in standing]).T)
        across = _distance_in_plan(movers, fixed)
        upright = np.maximum(movers.bottom - fixed.top, fixed.bottom - movers.top)
        if self._disk:
            disk = Prism(*np.array(movers)[:, :, -1, 0])
            _allow_for_the_hole(self._rig, disk, fixed, names, across[:, -1])
        distances = _combined(across, upright)
        lain_on = np.isin(names, ("the table", "the rest block"))
        by_part = np.where(self._resting[:, None, None] & lain_on, FAR_MM, distances).min(axis=0)
        return [
            Clearance(float(column.min()), self._parts[int(column.argmin())], name)
            for name, column in zip(names, by_part.T, strict=True)
        ]


def _resampled(rig: Rig, poses: Floats) -> Floats:
    moved_mm = np.linalg.norm(np.diff(forward(rig, poses)[:, -1], axis=0), axis=1)
    opened_mm = np.abs(np.diff(columns(poses).grip_mm))
    along_mm = np.append(0.0, np.cumsum(moved_mm + opened_mm / 2 + 1e-6))
    wanted_mm = np.linspace(0, along_mm[-1], math.ceil(along_mm[-1] / STEP_MM) + 1)
    return np.stack([np.interp(wanted_mm, along_mm, column) for column in poses.T], axis=-1)


def _moving(rig: Rig, poses: Floats, disk: int | None) -> list[tuple[str, Prism]]:
    """Return the links, the hand and the carried disk as prisms, with an entry for each pose."""
    parts = []
    heading = np.radians(columns(poses).base_deg)
    for beam in arm_solids(rig, poses):
        half_mm = beam.height_mm / 2
        if beam.role is Role.LINK:
            count = min(math.ceil(beam.length_mm / beam.width_mm), MOST_CYLINDERS_IN_A_LINK)
            for x, y, z in np.linspace(beam.start_mm.T, beam.end_mm.T, count + 1)[1:]:
                parts.append((beam.name, Prism(x, y, z - half_mm, z + half_mm, half_mm)))
        elif beam.role is Role.HAND:
            x, y, z = beam.middle_mm.T
            outline = heading, beam.length_mm / 2, beam.width_mm / 2
            parts.append((beam.name, Prism(x, y, z - half_mm, z + half_mm, 0.0, *outline)))
    if disk:
        x, y, bottom = held_disk_mm(rig, poses, disk).T
        radius = rig.disks.diameter_mm(disk) / 2
        parts.append((f"disk {disk}", Prism(x, y, bottom, bottom + rig.disks.thickness_mm, radius)))
    return parts


def obstacles(rig: Rig, arrangement: Arrangement, held: int | None) -> list[tuple[str, Prism]]:
    """Return the table and all that stands on it, each with its name as a message gives it.

    Cones are left out: the tool and the disks are meant to meet them, and `clear_height_mm` lifts
    the hand over them.
    """
    things = [("the table", Prism(0.0, 0.0, -FAR_MM, 0.0, FAR_MM))]
    for solid in standing_solids(rig, arrangement, held):
        if isinstance(solid, Block):
            name = solid.name if solid.name.startswith("plinth") else f"the {solid.name}"
            outline = solid.heading_rad, solid.length_mm / 2, solid.width_mm / 2
            things.append((name, Prism(solid.x_mm, solid.y_mm, -FAR_MM, solid.top_mm, 0, *outline)))
        elif solid.role is not Role.CONE:
            place = solid.x_mm, solid.y_mm, solid.bottom_mm, solid.top_mm
            things.append((solid.name, Prism(*place, solid.diameter_mm / 2)))
    return things


def distance_mm(one: Prism, other: Prism) -> Floats:
    """Return how far apart two solids are. Negative is an overlap."""
    upright = np.maximum(np.subtract(one.bottom, other.top), np.subtract(other.bottom, one.top))
    return _combined(_distance_in_plan(one, other), upright)


def _combined(across: Floats, upright: Floats) -> Floats:
    outside: Floats = np.hypot(np.maximum(across, 0), np.maximum(upright, 0))
    return outside + np.minimum(np.maximum(across, upright), 0)


def _distance_in_plan(one: Prism, other: Prism) -> Floats:
    """Exact if either is round. Between two rectangles it never overstates."""
    turn = one.heading - other.heading
    along, skew = np.abs(np.cos(turn)), np.abs(np.sin(turn))

    def seen_from(near: Prism, far: Prism) -> Floats:
        dx, dy, cos, sin = (
            far.x - near.x,
            far.y - near.y,
            np.cos(near.heading),
            np.sin(near.heading),
        )
        ahead = np.abs(dx * cos + dy * sin) - near.half_length
        ahead -= far.half_length * along + far.half_width * skew
        aside = np.abs(dy * cos - dx * sin) - near.half_width
        aside -= far.half_length * skew + far.half_width * along
        outside: Floats = np.sqrt(np.maximum(ahead, 0) ** 2 + np.maximum(aside, 0) ** 2)
        return outside + np.minimum(np.maximum(ahead, aside), 0)

    return np.maximum(seen_from(one, other), seen_from(other, one)) - one.radius - other.radius


def _allow_for_the_hole(
    rig: Rig, disk: Prism, fixed: Prism, names: list[str], across: Floats
) -> None:
    """A peg may be inside the carried disk, which may also touch what it lies on."""
    off_axis = np.hypot(np.subtract.outer(disk.x, fixed.x), np.subtract.outer(disk.y, fixed.y))
    is_peg = np.array([name.startswith("peg ") for name in names])
    axes_mm = np.array([place.xy_mm for place in rig.pegs.at.values()]).T
    apart_mm = np.hypot(
        np.subtract.outer(disk.x, axes_mm[0]), np.subtract.outer(disk.y, axes_mm[1])
    )
    on_an_axis = (apart_mm < ON_AXIS_MM).any(axis=1, keepdims=True)
    lies_on_it = on_an_axis & (
        np.subtract.outer(disk.bottom, fixed.top) > -0.1 - rig.gripper.press_mm
    )
    inside = rig.disks.hole_mm / 2 - fixed.radius - off_axis
    across[:] = np.where(is_peg, np.maximum(across, inside), np.where(lies_on_it, FAR_MM, across))


def _over_the_resting_place(rig: Rig, poses: Floats) -> np.typing.NDArray[np.bool_]:
    wrists, resting = forward(rig, poses)[:, -2], forward(rig, rest_pose(rig))[-2]
    near = np.hypot(*(wrists[:, :2] - resting[:2]).T) < 1.0
    over: np.typing.NDArray[np.bool_] = near & (wrists[:, 2] > resting[2] - 0.5)
    return over
