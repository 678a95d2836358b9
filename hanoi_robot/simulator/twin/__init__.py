"""The twin: a geometric, cautious simulator of an arm, quick enough for thousands of runs.

It has no sliding friction, falling arm or tilting disk. Thresholds of depth and overlap stand in
for those. Like the physics world, it leaves out bending links, cables, supply voltage and heat.
"""

from hanoi_robot.simulator.twin.twin import Twin

__all__ = ["Twin"]
