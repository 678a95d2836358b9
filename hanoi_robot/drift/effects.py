"""What a drift does to the arm's pose, and to its hand at the pegs.

Arrays of joint values have a column for each of `Linkage.joint_names`.
"""

from typing import NamedTuple

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import forward, inverse
from hanoi_robot.rig.mechanics import offsets, torques_nm
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.solids import stations, working_heights_mm


class Give(NamedTuple):
    """How far each joint stops short of its command, in each of a row of poses."""

    weight_deg: Floats
    friction_deg: Floats
    """It has the sign of the joint's last turn."""

    @classmethod
    def of(cls, rig: Rig, poses: Floats, directions: Floats | float = 0.0) -> "Give":
        """Return the empty arm's give, after its joints last turned in these directions."""
        still = np.zeros(len(poses))
        loads_nm = np.column_stack([still, *torques_nm(rig, poses, still).values()])
        sags = [rig.servos[name].sag_deg_per_nm for name in rig.arm.joint_names]
        return cls(loads_nm * sags, directions * offsets(rig, poses, still, still).friction_deg)

    @property
    def total_deg(self) -> Floats:
        """The whole give. A softer servo gives more to its friction too."""
        return self.weight_deg + self.friction_deg

    def turns_deg(self, zeros_deg: Floats, sags_percent: Floats) -> Floats:
        """Return how far a drift turns each joint from each pose."""
        return zeros_deg - sags_percent / 100 * self.total_deg


def by_joint(rig: Rig, drift: Drift) -> tuple[Floats, Floats]:
    """Return a drift's zeros and its sags as arrays."""
    names = rig.arm.joint_names
    zeros_deg = np.array([drift.zeros_deg.get(name, 0.0) for name in names])
    return zeros_deg, np.array([drift.sags_percent.get(name, 0.0) for name in names])


def turned(rig: Rig, poses: Floats, turns_deg: Floats) -> Floats:
    """Return the poses after each joint has turned by so much. The arrays are broadcast."""
    driven_deg = np.moveaxis(rig.arm.driven_deg(poses) + turns_deg, -1, 0)
    angles_deg = rig.arm.pose_deg(list(driven_deg))
    return np.stack(np.broadcast_arrays(*angles_deg, columns(poses).grip_mm), axis=-1)


def spots_of(rig: Rig, poses: Floats) -> Floats:
    """Return the angle, the radius and the height of the grip centre, for a row of poses."""
    x_mm, y_mm, z_mm = forward(rig, poses)[:, -1].T
    return np.column_stack([columns(poses).base_deg, np.hypot(x_mm, y_mm), z_mm])


class AtThePegs:
    """The poses in which aim matters: at each peg's lowest disk, and at the top of the lift."""

    def __init__(self, rig: Rig) -> None:
        pegs = stations(rig).values()
        spots = [Spot.at(p.x_mm, p.y_mm, z_mm) for p in pegs for z_mm in working_heights_mm(rig)]
        poses = inverse(rig, spots, rig.gripper.neutral_mm)
        # A calibrated peg may be a little off a crane's circle, or beyond an arm's span.
        at_the_rests_radius = [spot._replace(radius_mm=rig.rest.radius_mm) for spot in spots]
        nearby = inverse(rig, at_the_rests_radius, rig.gripper.neutral_mm)
        self._rig = rig
        self.poses = np.where(np.isnan(poses).any(axis=1, keepdims=True), nearby, poses)
        self.give = Give.of(rig, self.poses)
        self.pegs = np.repeat(np.arange(len(pegs)), 2)
        """The index of the peg in each pose."""
        self.points_mm = forward(rig, self.poses)[:, -1]

    def shifts_mm(self, turns_deg: Floats) -> Floats:
        """Return how far some turns of the joints shift the hand: x, y and z for each pose."""
        moved_mm = forward(self._rig, turned(self._rig, self.poses, turns_deg))[..., -1, :]
        return np.asarray(moved_mm - self.points_mm)

    def mm_per_deg(self) -> Floats:
        """Return the hand's shift for a degree of each joint: shape (poses, 3, joints)."""
        one_each = np.eye(len(self._rig.arm.joint_names))[:, None]
        return np.moveaxis(self.shifts_mm(one_each), 0, -1)


def worst_mm(shifts_mm: Floats) -> float:
    """Return the length of the longest of some shifts."""
    return float(np.linalg.norm(shifts_mm, axis=-1).max())
