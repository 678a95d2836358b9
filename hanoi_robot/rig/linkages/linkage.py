"""The interface of every kind of arm: its joints, kinematics, gravity and inertia."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from hanoi_robot.rig.pose import Floats, Number, Pose, columns
from hanoi_robot.rig.servos import Joint
from hanoi_robot.rig.table import Length, LengthOrZero, Mass, Table

NM_PER_G_MM = 9.81e-6
KG_M2_PER_G_MM2 = 1e-9


class Link(NamedTuple):
    """A rod of the chain. Its mass is at its middle."""

    name: str
    length_mm: float
    mass_g: float
    root: str
    """What its inner end is called, such as the elbow."""


class Upright(NamedTuple):
    """A vertical square post under or around the chain's root, such as the base or a mast."""

    name: str
    bottom_mm: Floats | float
    top_mm: Floats | float
    width_mm: float


class Linkage(Table):
    """The `[arm]` table: a turning base, a chain of links in a vertical plane, and a level hand.

    A pose holds the angles of `pose_joints`, upward positive. A *driven* angle is one that a
    servo sets. The two differ where the mechanism couples its joints. Methods that take `poses`
    take one pose or an array.
    """

    pose_joints: ClassVar[tuple[str, ...]]
    """The names of a pose's angles, base first."""
    drives: ClassVar[Mapping[str, tuple[str, ...]]]
    """For each servo of the arm, base first: the `pose_joints` whose sum it sets."""
    limited_joints: ClassVar[tuple[str, ...]]
    """Whose speed and acceleration limits apply to each of `limited_deg`."""
    lift_joint: ClassVar[str]
    """The joint that does most to raise the hand."""
    hand_axes: ClassVar[tuple[str, ...]]
    """The ways that servos can move the hand, out of "tilt", "across", "out" and "up"."""
    aiming_note: ClassVar[str] = ""
    """What to tell a person who lines the hand up with a peg, about a way that it cannot move."""
    upward: ClassVar[Mapping[str, str]] = {}
    """How to ask whether a joint's angle grew, for each joint that swings no link upward."""
    lengths: ClassVar[Mapping[str, str]]
    """The keys of the lengths that place the hand, and between what each is measured."""
    drawing: ClassVar[str]
    """A side view in ASCII, indented as a block, with `lengths` numbered (1), (2) and so on."""

    kind: str
    hand_mm: Length
    link_width_mm: Length
    hand_width_mm: Length
    hand_height_mm: Length
    palm_from_mm: LengthOrZero = 0.0
    base_plate_mm: Length
    known_to_mm: Length = 6.0
    hand_g: Mass

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The joints that have a servo, in the order of driven angles."""
        return tuple(self.drives)

    @property
    def loaded_joints(self) -> tuple[str, ...]:
        """The joints that bear the arm's weight: all but the base."""
        return self.joint_names[1:]

    @property
    def span_mm(self) -> float:
        """The length of the outstretched chain."""
        return sum(link.length_mm for link in self.links)

    @property
    @abstractmethod
    def root_mm(self) -> tuple[float, float]:
        """The radius and the height at which the chain begins, with every joint at 0."""

    @property
    @abstractmethod
    def links(self) -> tuple[Link, ...]:
        """The chain from its root. The last link is the hand."""

    @property
    @abstractmethod
    def figures(self) -> tuple[float, ...]:
        """The values that a calibration depends on. Stored digests fix their order."""

    @abstractmethod
    def slopes_deg(self, angles_deg: Sequence[Number]) -> list[Number]:
        """Return each link's angle from the horizontal, given a pose's angles."""

    def links_at(self, joint: str) -> tuple[int | None, int]:
        """Return the indices in `links` between which a loaded joint's servo sets the angle.

        The first is None for an angle that counts from the horizontal.
        """
        hinges = [self.pose_joints[1:].index(name) for name in self.drives[joint]]
        return (hinges[0] - 1 if hinges[0] else None), hinges[-1]

    def tilt_deg(self, pose: Pose) -> float:
        """Return the hand's angle from the horizontal."""
        return self.slopes_deg(pose.angles_deg)[-1]

    def root_height_mm(self, angles_deg: Sequence[Number]) -> Number | float:
        """Return the height at which the chain begins, given a pose's angles."""
        return self.root_mm[1]

    def uprights(self, joints: Mapping[str, Joint], root_height_mm: Floats) -> list[Upright]:
        """Return what carries the chain, with its root at this height."""
        return [Upright("base", 0.0, self.root_mm[1], 2 * self.link_width_mm)]

    def traced_deg(self, pose: Pose) -> tuple[float, ...]:
        """Return a pose's base, shoulder, elbow and wrist columns for the `--trace` CSV file."""
        return pose.angles_deg

    def radii_mm(self, step_mm: float) -> Floats:
        """Return the radii to try when searching for the hand's reach, `step_mm` apart."""
        return np.arange(step_mm, self.root_mm[0] + self.span_mm, step_mm)

    def forward(self, poses: Floats, setback_mm: Floats | float) -> Floats:
        """Return x, y, z of each link's root and of the grip centre: shape (..., links + 1, 3).

        The grip centre is `setback_mm` short of the hand's full length.
        """
        pose = columns(poses)
        base = np.radians(pose.base_deg[..., None])
        slopes = np.radians(np.stack(self.slopes_deg(pose.angles_deg), axis=-1))
        lengths = np.broadcast_to([link.length_mm for link in self.links], slopes.shape).copy()
        lengths[..., -1] -= setback_mm

        def along_the_chain(first: Floats | float, steps: Floats) -> Floats:
            """Return a coordinate at each joint, from the root's and each link's step."""
            at_root = np.zeros_like(base) + np.asarray(first)[..., None]
            return np.cumsum(np.concatenate([at_root, steps], axis=-1), axis=-1)

        radii = along_the_chain(self.root_mm[0], lengths * np.cos(slopes))
        heights = along_the_chain(self.root_height_mm(pose.angles_deg), lengths * np.sin(slopes))
        return np.stack([radii * np.cos(base), radii * np.sin(base), heights], axis=-1)

    @abstractmethod
    def inverse(self, spots: Floats, setback_mm: float, tilt_deg: float) -> Floats:
        """Return the angles of `pose_joints` that put the grip centre on `Spot`s.

        A spot that the links cannot span gives NaN. Limits are not checked.
        """

    def driven_deg(self, poses: Floats) -> Floats:
        """Return the driven angles, in the order of `joint_names`."""
        return poses[..., :-1].copy()

    def pose_deg(self, driven_deg: Sequence[Number]) -> tuple[Number, ...]:
        """Undo `driven_deg`: return the angles of `pose_joints`."""
        return tuple(driven_deg)

    def limited_deg(self, poses: Floats) -> Floats:
        """Return the angles to which the limits of `limited_joints` apply."""
        return self.driven_deg(poses)

    def margins_deg(self, joints: Mapping[str, Joint], poses: Floats) -> Floats:
        """Return how far each of `joint_names` is inside its range. Negative is outside.

        On an arm with a shoulder, a range may slide with the shoulder's angle.
        """
        angles_deg = dict(zip(self.pose_joints, columns(poses).angles_deg, strict=True))
        shoulder = np.nan_to_num(angles_deg.get("shoulder", 0.0))
        margins = []
        for name in self.joint_names:
            joint = joints[name]
            above_min = angles_deg[name] - joint.min_deg - joint.min_per_shoulder_deg * shoulder
            below_max = joint.max_deg + joint.max_per_shoulder_deg * shoulder - angles_deg[name]
            margins.append(np.minimum(above_min, below_max))
        return np.stack(margins, axis=-1)

    @abstractmethod
    def gravity_nm(self, angles_deg: Sequence[Number], load_g: Number) -> tuple[Number, ...]:
        """Return the torque with which weight pulls each of `loaded_joints` down.

        `angles_deg` are a pose's angles, and `load_g` hangs at the grip centre.
        """

    @abstractmethod
    def inertia_kg_m2(self, pose: Pose, load_g: float) -> Floats:
        """Return the mass matrix of the driven angles."""

    @abstractmethod
    def levers_mm(self, pose: Pose) -> Floats:
        """Return how far the grip centre rises for a radian of each of `loaded_joints`."""

    def in_words(self, joint: str, angle_deg: float) -> str | None:
        """Describe a joint's angle as a length to check with a ruler. A hinge gives None."""
        return None
