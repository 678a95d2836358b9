"""The kinds of arm, one file each. All other code asks a `Linkage`, and never which kind it is."""

from hanoi_robot.rig.linkages.linkage import Link, Linkage
from hanoi_robot.rig.linkages.parallel import ParallelArm
from hanoi_robot.rig.linkages.turn_and_lift import TurnAndLift
from hanoi_robot.rig.linkages.wrist import WristArm

LINKAGES = (WristArm, ParallelArm, TurnAndLift)

__all__ = ["LINKAGES", "Link", "Linkage", "ParallelArm", "TurnAndLift", "WristArm"]
