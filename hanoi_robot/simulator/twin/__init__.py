"""The twin: a geometric, cautious simulator of an arm, quick enough for thousands of runs."""

from hanoi_robot.simulator.twin.twin import Twin

__all__ = ["Twin"]
