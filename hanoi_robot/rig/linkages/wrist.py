"""An arm with a servo in every hinge, such as the Braccio. Its wrist's servo levels the hand."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np

from hanoi_robot.rig.linkages.two_link import TwoLinkArm
from hanoi_robot.rig.pose import Number


class WristArm(TwoLinkArm):
    """An arm with a servo in its shoulder, its elbow and its wrist."""

    kind: Literal["wrist"]

    drives: ClassVar = {name: (name,) for name in TwoLinkArm.pose_joints}
    limited_joints = TwoLinkArm.pose_joints
    slopes_by_joint = np.tri(3)  # A joint turns every link beyond it.
    hand_axes = ("tilt", "across", "out", "up")
    drawing = r"""
                      O elbow             O is a servo's shaft.
                     / \
                (2) /   \ (3)
                   /     \
                  /       O==================[pads]  claw shut
       shoulder  /  wrist |                    |
        ---     O         |<------- (4) ------>|
         ^      |
        (1)  [base]
      ___v______|______________________________________ table
    """

    def gravity_nm(self, angles_deg: Sequence[Number], load_g: Number) -> tuple[Number, ...]:
        """Return the shoulder's, elbow's and wrist's torques. Each bears the links beyond it."""
        upper, fore, hand = self.moments_nm(angles_deg, load_g)
        return upper + fore + hand, fore + hand, hand
