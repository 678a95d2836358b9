"""What a magnet or a cup does to the disks below it: lift one, lift two, miss, or not let go."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Pose
from hanoi_robot.rig.tools import Lifter
from hanoi_robot.rig.tools.lifter import LIFT_FACTOR, N_PER_G
from hanoi_robot.simulator.hold import Hold
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.table import BRUSH_MM, Disk, Stack, mishap

LEAVING_MM = 5.0
"""A hand that has risen this far from where it switched has moved on."""


class TwinLifter:
    """A `TwinTool`."""

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self._rig, self._tool, self._disks = rig, tool, rig.disks
        self._switched_at_mm: float | None = None
        self._guide = rig.guide
        self._why_not = ""

    @staticmethod
    def drive(rig: Rig, tool: Lifter, pose: Pose) -> Hold:
        return Hold(rig, tool)

    def close_on(self, hand: Hand, stack: Stack) -> Disk | None:
        disk, why_not = stack.disks[-1] if stack.disks else None, "there was no disk"
        if disk:
            off_mm, gap_mm = self._offset_mm(hand, disk)
            where = f"disk {disk.number} on {stack.peg.name}"
            if off_mm < disk.radius_mm and gap_mm < -self._tool.give_mm - BRUSH_MM:
                raise mishap(FaultCode.COLLISION, f"the tool was driven into {where}")
            if self._bears(hand, disk, LIFT_FACTOR):
                if len(stack.disks) > 1 and self._bears(hand, below := stack.disks[-2], 1.0):
                    what = f"the tool took {where} and disk {below.number} with it"
                    raise mishap(FaultCode.TWO_DISKS, what)
                self._switched_at_mm = None
                return disk
            why_not = f"disk {disk.number} was too heavy for it"
            if self._tool.pull_n(self._guide, disk.number, 0, gap_mm) < self._tool.hold_n / 2:
                why_not = f"it stayed {gap_mm:.1f} mm above disk {disk.number}"
            elif self._tool.pull_n(self._guide, disk.number, off_mm, 0) < self._tool.hold_n:
                why_not = f"it was {off_mm:.1f} mm off the middle of disk {disk.number}"
        if self._has_left(hand, since=hand.pull > 0.5, why_not=why_not):
            what = f"the tool came up empty at {stack.peg.name}: {self._why_not}"
            raise mishap(FaultCode.MISSED_GRIP, what)
        return None

    def seat(self, hand: Hand, disk: Disk) -> tuple[float, float]:
        hang_mm = self._tool.grip_height_mm(self._disks, self._rig.motion)
        return hand.local(disk.x_mm, disk.y_mm)[1], hang_mm

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        if not self._bears(hand, disk, 1.0):
            self._switched_at_mm = None
            return True
        if self._has_left(hand, since=hand.pull < 1):
            what = f"disk {disk.number} stayed on the tool after it was switched off"
            raise mishap(FaultCode.DISK_MISPLACED, what)
        return False

    def _offset_mm(self, hand: Hand, disk: Disk) -> tuple[float, float]:
        """Return how far the disk's top is off the tool's axis, and below its hanging face."""
        top_mm = disk.z_mm + self._disks.thickness_mm + self._disks.cone_height_mm
        drop_mm = self._tool.length_mm
        ahead_mm, left_mm = hand.local(disk.x_mm, disk.y_mm)
        return math.hypot(ahead_mm - hand.slope * drop_mm, left_mm), hand.z_mm - drop_mm - top_mm

    def _bears(self, hand: Hand, disk: Disk, times_its_weight: float) -> bool:
        pull_n = self._tool.pull_n(self._guide, disk.number, *self._offset_mm(hand, disk))
        return hand.pull * pull_n > times_its_weight * self._disks.mass_g(disk.number) * N_PER_G

    def _has_left(self, hand: Hand, *, since: bool, why_not: str = "") -> bool:
        """Say, once, that the hand has risen from its lowest point while `since` was true."""
        if not since:
            self._switched_at_mm = None
        elif self._switched_at_mm is None or math.inf > self._switched_at_mm >= hand.z_mm:
            self._switched_at_mm, self._why_not = hand.z_mm, why_not
        elif hand.z_mm > self._switched_at_mm + LEAVING_MM:
            self._switched_at_mm = math.inf
            return True
        return False
