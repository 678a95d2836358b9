"""The physics world: the arm and the disks in MuJoCo. It shares no judging code with the twin."""

from hanoi_robot.simulator.physics.simulator import Physics

__all__ = ["Physics"]
