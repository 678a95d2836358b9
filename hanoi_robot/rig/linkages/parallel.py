"""An arm whose parallelograms keep its hand level, such as the MeArm and the EEZYbotARM.

Both link servos sit on the base, so the elbow's sets the forearm's angle from the horizontal.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np

from hanoi_robot.rig.linkages.two_link import TwoLinkArm
from hanoi_robot.rig.pose import Floats, Number


class ParallelArm(TwoLinkArm):
    """An arm with both link servos on its base, and no servo in its wrist."""

    kind: Literal["parallel"]

    drives: ClassVar = {
        "base": ("base",),
        "shoulder": ("shoulder",),
        "elbow": ("shoulder", "elbow"),
    }
    limited_joints = (*drives, "elbow")
    slopes_by_joint = np.eye(3, 2)
    hand_axes = ("across", "out", "up")
    drawing = r"""
                 .....O elbow             O is a pivot of the main links.
                .    / \ .                Ignore the thin rods (dotted).
               .    /   \ .
              . (2)/  (3)\ .
             .    /       O==================[pads]  claw shut
            .    /  wrist |                    |
        --- ....O         |<------- (4) ------>|
         ^      | shoulder
        (1)  [base]
      ___v______|______________________________________ table
    """

    def driven_deg(self, poses: Floats) -> Floats:
        """Return the base's angle, and the upper arm's and the forearm's from the horizontal."""
        angles = poses[..., :3].copy()
        angles[..., 2] += angles[..., 1]
        return angles

    def pose_deg(self, driven_deg: Sequence[Number]) -> tuple[Number, ...]:
        """Return the base's, shoulder's, elbow's and wrist's angles, from the three servos'."""
        base, upper, fore = driven_deg
        return base, upper, fore - upper, -fore

    def limited_deg(self, poses: Floats) -> Floats:
        """Return the driven angles, then the elbow's against the upper arm, limited as well."""
        return np.concatenate([self.driven_deg(poses), poses[..., 2:3]], axis=-1)

    def gravity_nm(self, angles_deg: Sequence[Number], load_g: Number) -> tuple[Number, ...]:
        """Return the two link servos' torques. The frame bears the hand's moment."""
        return self.moments_nm(angles_deg, load_g)[:2]
