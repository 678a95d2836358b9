"""What the wrist arm and the parallel-link arm share: an upper arm, a forearm and a hand."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

import numpy as np

from hanoi_robot.rig.linkages.linkage import KG_M2_PER_G_MM2, NM_PER_G_MM, Link, Linkage
from hanoi_robot.rig.pose import Floats, Number, Pose, cos_deg
from hanoi_robot.rig.table import Coordinate, Length, Mass


class TwoLinkArm(Linkage):
    """The geometry and the masses. A subclass says which angles its servos set."""

    slopes_by_joint: ClassVar[Floats]
    """How far each link's slope (rows) turns for a degree of each of `loaded_joints`."""
    pose_joints = ("base", "shoulder", "elbow", "wrist")
    """The shoulder is measured from the horizontal, and each later hinge from the link before."""
    lift_joint = "shoulder"
    lengths: ClassVar = {
        "shoulder_height_mm": "from the table to the shoulder's axis",
        "upper_arm_mm": "from the shoulder's axis to the elbow's",
        "forearm_mm": "from the elbow's axis to the wrist's",
        "hand_mm": "from the wrist's axis to the middle of the pads",
    }

    shoulder_height_mm: Length
    shoulder_offset_mm: Coordinate = 0.0
    upper_arm_mm: Length
    forearm_mm: Length
    upper_arm_g: Mass
    forearm_g: Mass

    @property
    def root_mm(self) -> tuple[float, float]:
        """The radius and the height of the shoulder's axis."""
        return self.shoulder_offset_mm, self.shoulder_height_mm

    @property
    def links(self) -> tuple[Link, ...]:
        """The upper arm, the forearm and the hand, each with the hinge at its root."""
        return (
            Link("upper arm", self.upper_arm_mm, self.upper_arm_g, "shoulder"),
            Link("forearm", self.forearm_mm, self.forearm_g, "elbow"),
            Link("hand", self.hand_mm, self.hand_g, "wrist"),
        )

    @property
    def figures(self) -> tuple[float, ...]:
        """The values of the arm that a stored calibration depends on, in a fixed order."""
        _, lengths_mm, masses_g, _ = zip(*self.links, strict=True)
        return self.shoulder_height_mm, self.shoulder_offset_mm, *lengths_mm, *masses_g

    def slopes_deg(self, angles_deg: Sequence[Number]) -> list[Number]:
        """Return each link's angle from the horizontal: the sum of the hinges up to it."""
        return list(accumulate(angles_deg[1:]))

    def inverse(self, spots: Floats, setback_mm: float, tilt_deg: float) -> Floats:
        """Solve the two links' triangle with the elbow up, and give the hand its tilt."""
        upper = self.upper_arm_mm
        fore = self.forearm_mm
        tilt = math.radians(tilt_deg)
        hand = self.hand_mm - setback_mm
        out = spots[..., 1] - self.shoulder_offset_mm - hand * math.cos(tilt)
        up = spots[..., 2] - self.shoulder_height_mm - hand * math.sin(tilt)
        with np.errstate(invalid="ignore"):
            bend = np.arccos((out**2 + up**2 - upper**2 - fore**2) / (2 * upper * fore))
        above_the_wrist = np.arctan2(fore * np.sin(bend), upper + fore * np.cos(bend))
        shoulder = np.arctan2(up, out) + above_the_wrist
        hinges_deg = np.degrees([shoulder, -bend, bend - shoulder + tilt])
        return np.stack([spots[..., 0], *hinges_deg], axis=-1)

    def moments_nm(
        self, angles_deg: Sequence[Number], load_g: Number
    ) -> tuple[Number, Number, Number]:
        """Return the torque that it takes to raise each link's slope while the others stay."""
        upper, fore, hand = (cos_deg(slope) for slope in self.slopes_deg(angles_deg))
        beyond_wrist_g = self.hand_g + load_g
        beyond_elbow_g = self.forearm_g + beyond_wrist_g
        return (
            upper * self.upper_arm_mm * (self.upper_arm_g / 2 + beyond_elbow_g) * NM_PER_G_MM,
            fore * self.forearm_mm * (self.forearm_g / 2 + beyond_wrist_g) * NM_PER_G_MM,
            hand * self.hand_mm * (self.hand_g / 2 + load_g) * NM_PER_G_MM,
        )

    def inertia_kg_m2(self, pose: Pose, load_g: float) -> Floats:
        """Return the mass matrix, taking each link as a rod and the load as a point at the end."""
        _, lengths_mm, masses_g, _ = zip(*self.links, strict=True)
        l1, l2, l3 = lengths_mm
        m1, m2, m3 = masses_g
        _, _, elbow, wrist = map(math.radians, pose.angles_deg)
        at_elbow = l1 * l2 * (m2 / 2 + m3 + load_g) * math.cos(elbow)
        at_wrist = l2 * l3 * (m3 / 2 + load_g) * math.cos(wrist)
        across = l1 * l3 * (m3 / 2 + load_g) * math.cos(elbow + wrist)
        links = [
            [l1 * l1 * (m1 / 3 + m2 + m3 + load_g), at_elbow, across],
            [at_elbow, l2 * l2 * (m2 / 3 + m3 + load_g), at_wrist],
            [across, at_wrist, l3 * l3 * (m3 / 3 + load_g)],
        ]
        radii = list(accumulate(self._runs_mm(pose), initial=self.shoulder_offset_mm))
        rods = zip(masses_g, pairwise(radii), strict=True)

        matrix = np.zeros((len(self.drives),) * 2)
        matrix[0, 0] = (
            sum(m * (a * a + a * b + b * b) / 3 for m, (a, b) in rods) + load_g * radii[-1] ** 2
        )
        matrix[1:, 1:] = self.slopes_by_joint.T @ links @ self.slopes_by_joint
        return matrix * KG_M2_PER_G_MM2

    def levers_mm(self, pose: Pose) -> Floats:
        """Return how far the grip centre rises for a radian of each joint that bears weight."""
        return self._runs_mm(pose) @ self.slopes_by_joint

    def _runs_mm(self, pose: Pose) -> list[float]:
        """Return each link's length as seen from above."""
        slopes_deg = self.slopes_deg(pose.angles_deg)
        return [k.length_mm * cos_deg(s) for k, s in zip(self.links, slopes_deg, strict=True)]
