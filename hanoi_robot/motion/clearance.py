"""How near the hand's path comes to the pegs, stacks and table."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanoi_robot.motion.prisms import FAR_MM, Prism, combined_mm, plan_distance_mm, upright_gap_mm
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward, held_disk_mm, rest_pose
from hanoi_robot.rig.pose import Floats, columns
from hanoi_robot.rig.shapes import Block, Role
from hanoi_robot.rig.solids import arm_solids, standing_solids

STEP_MM = 4.0
"""The path is sampled at least this closely, which is less than a jaw and a peg are thick."""
MOST_CYLINDERS_IN_A_LINK = 8
ON_AXIS_MM = 2.0
"""A carried disk that is this near a stack's axis may be set down on that stack."""
TABLE = "the table"
REST_BLOCK = "the rest block"


class Clearance(NamedTuple):
    """The nearest approach of a moving part to a standing one. Negative is an overlap."""

    distance_mm: float
    part: str
    obstacle: str


class Sweep:
    """The space that the moving parts pass through along a path of the level hand.

    One sweep can be checked against many arrangements. `disk` is in the hand, and so not on its
    peg. With `only`, just the part of that name counts.
    """

    def __init__(self, rig: Rig, poses: Floats, disk: int | None = None, only: str = "") -> None:
        poses = _resampled(rig, poses)
        if disk:
            columns(poses).grip_mm[:] = rig.grasp(disk).holding_mm
        parts = [(name, part) for name, part in _moving(rig, poses, disk) if only in ("", name)]

        # Each field has the axes (pose, part, obstacle), so that all distances come from one call.
        fields = np.empty((len(Prism._fields), len(poses), len(parts), 1))
        for index, (_, part) in enumerate(parts):
            for field, values in zip(fields, part, strict=True):
                field[:, index, 0] = values
        self._rig = rig
        self._disk = disk
        self._part_names = [name for name, _ in parts]
        self._parts = Prism(*fields)
        self._resting = _over_the_resting_place(rig, poses)
        self._measured: dict[tuple[str, Prism], Clearance] = {}

    def least_clearance(self, arrangement: Arrangement) -> Clearance:
        """Return the nearest that any moving part comes to any obstacle, with these stacks."""
        standing = obstacles(self._rig, arrangement, self._disk)
        new = [obstacle for obstacle in standing if obstacle not in self._measured]
        if new:
            self._measured.update(zip(new, self._clearances(new), strict=True))
        return min((self._measured[each] for each in standing), key=lambda c: c.distance_mm)

    def _clearances(self, standing: list[tuple[str, Prism]]) -> list[Clearance]:
        """Return the nearest approach to each obstacle. Touches that are meant do not count."""
        names, shapes = zip(*standing, strict=True)
        fixed = Prism(*np.array(shapes).T)
        across_mm = plan_distance_mm(self._parts, fixed)
        if self._disk:
            disk = Prism(*np.array(self._parts)[:, :, -1])
            across_mm[:, -1] = _allowing_for_stacking(
                self._rig, disk, fixed, names, across_mm[:, -1]
            )
        distances_mm = combined_mm(across_mm, upright_gap_mm(self._parts, fixed))
        lain_on = self._resting[:, None, None] & np.isin(names, (TABLE, REST_BLOCK))
        by_part = np.where(lain_on, FAR_MM, distances_mm).min(axis=0)
        return [
            Clearance(float(column.min()), self._part_names[int(column.argmin())], name)
            for name, column in zip(names, by_part.T, strict=True)
        ]


def _resampled(rig: Rig, poses: Floats) -> Floats:
    """Return poses along the same path, between which no jaw moves more than `STEP_MM`."""
    moved_mm = np.linalg.norm(np.diff(forward(rig, poses)[:, -1], axis=0), axis=1)
    opened_mm = np.abs(np.diff(columns(poses).grip_mm))
    along_mm = np.append(0.0, np.cumsum(moved_mm + opened_mm / 2 + 1e-6))
    wanted_mm = np.linspace(0, along_mm[-1], math.ceil(along_mm[-1] / STEP_MM) + 1)
    return np.stack([np.interp(wanted_mm, along_mm, column) for column in poses.T], axis=-1)


def _moving(rig: Rig, poses: Floats, disk: int | None) -> list[tuple[str, Prism]]:
    """Return the links, the hand and last the carried disk, as named prisms in each pose.

    A sloping link is no upright prism, so a row of cylinders stands for it.
    """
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

    Cones are left out: the tool and the disks are meant to meet them, and an arch's hurdles lift
    the hand over them.
    """
    things = [(TABLE, Prism(0.0, 0.0, -FAR_MM, 0.0, FAR_MM))]
    for solid in standing_solids(rig, arrangement, held):
        if isinstance(solid, Block):
            name = solid.name if solid.name.startswith("plinth") else f"the {solid.name}"
            outline = solid.heading_rad, solid.length_mm / 2, solid.width_mm / 2
            things.append((name, Prism(solid.x_mm, solid.y_mm, -FAR_MM, solid.top_mm, 0, *outline)))
        elif solid.role is not Role.CONE:
            place = solid.x_mm, solid.y_mm, solid.bottom_mm, solid.top_mm
            things.append((solid.name, Prism(*place, solid.diameter_mm / 2)))
    return things


def _allowing_for_stacking(
    rig: Rig, disk: Prism, fixed: Prism, names: tuple[str, ...], across_mm: Floats
) -> Floats:
    """Correct a carried disk's distances from obstacles, as seen from above, in each pose.

    A peg may be inside the disk's hole. A disk that is over a stack may touch what it will lie on.
    """
    is_peg = [name.startswith("peg ") for name in names]
    off_axis_mm = np.hypot(disk.x - fixed.x, disk.y - fixed.y)
    inside_hole_mm = rig.disks.hole_mm / 2 - fixed.radius - off_axis_mm

    axes_x, axes_y = np.transpose([place.xy_mm for place in rig.pegs.at.values()])
    over_a_stack = np.hypot(disk.x - axes_x, disk.y - axes_y).min(axis=1)[:, None] < ON_AXIS_MM
    lies_on_it = over_a_stack & (disk.bottom - fixed.top > -0.1 - rig.gripper.press_mm)
    from_others_mm = np.where(lies_on_it, FAR_MM, across_mm)
    return np.where(is_peg, np.maximum(across_mm, inside_hole_mm), from_others_mm)


def _over_the_resting_place(rig: Rig, poses: Floats) -> NDArray[np.bool_]:
    """Say for each pose whether the wrist is at its place of rest, or straight above it."""
    x_mm, y_mm, z_mm = (forward(rig, poses)[:, -2] - forward(rig, rest_pose(rig))[-2]).T
    over: NDArray[np.bool_] = (np.hypot(x_mm, y_mm) < 1.0) & (z_mm > -0.5)
    return over
