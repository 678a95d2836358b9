"""From a move to commands, to a path, to timed frames that are checked before they are sent."""

from hanoi_robot.motion.choreographer import Choreographer
from hanoi_robot.motion.frames import Stance
from hanoi_robot.motion.segment import MovePlan, Segment

__all__ = ["Choreographer", "MovePlan", "Segment", "Stance"]
