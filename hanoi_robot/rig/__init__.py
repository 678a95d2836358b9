"""The rig file, and what follows from it: poses, kinematics, solids and calibration."""

from hanoi_robot.rig.loading import load_rig
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Pose

__all__ = ["Pose", "Rig", "load_rig"]
