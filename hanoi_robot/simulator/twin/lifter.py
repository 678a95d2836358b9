"""What the twin's magnet or cup does to the disks: lift one, lift two, miss, or not let go."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools.lifter import LIFT_FACTOR, N_PER_G, Lifter
from hanoi_robot.simulator.holding_force import HoldingForce
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.carried_disk import CarriedDisk
from hanoi_robot.simulator.twin.stack import BRUSH_MM, Disk, Stack, mishap

LEAVING_MM = 5.0
"""A hand that has risen this far from its lowest point has moved on."""
REPORTED = math.inf
"""Stands for the hand's lowest point once its rise from there has been reported."""


class TwinLifter:
    """The `TwinTool` for a magnet or a suction cup."""

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self._rig = rig
        self._tool = tool
        self._guide = rig.guide
        self._lowest_mm: float | None = None
        """The hand's least height since the tool was switched."""
        self._miss_reason = ""
        """Why the tool took no disk at that height."""

    def drive(self, gap_mm: float) -> HoldingForce:
        """Return a model of the magnet's or cup's hold, switched off. It has no jaws to set."""
        return HoldingForce(self._rig, self._tool)

    def try_grip(self, hand: Hand, stack: Stack) -> CarriedDisk | None:
        """Take off and return the stack's top disk, if the empty tool now lifts it.

        Raise a missed grip once a tool that is switched on has risen without a disk.
        """
        if stack.disks and self._lifts_top_disk(hand, stack):
            self._lowest_mm = None
            disk = stack.disks.pop()
            _, left_mm = hand.to_hand(disk.x_mm, disk.y_mm)  # Unlike jaws, it centres nothing.
            return CarriedDisk(self._rig, disk, hand, left_mm, self._rig.grip_height_mm)
        if self._has_risen(hand, watching=hand.pull > 0.5):
            raise mishap(
                FaultCode.MISSED_GRIP,
                f"the tool came up empty at {stack.peg.name}: {self._miss_reason}",
            )
        if hand.z_mm == self._lowest_mm:
            self._miss_reason = self._explain_miss(hand, stack)
        return None

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        """Say whether the disk falls off. Raise a mishap if it rises with a tool that is off."""
        if not self._bears(hand, disk, 1.0):
            self._lowest_mm = None
            return True
        if self._has_risen(hand, watching=hand.pull < 1):
            raise mishap(
                FaultCode.DISK_MISPLACED,
                f"disk {disk.number} stayed on the tool after it was switched off",
            )
        return False

    def _lifts_top_disk(self, hand: Hand, stack: Stack) -> bool:
        """Say whether the tool lifts the top disk. Raise a mishap if it rams it, or lifts two."""
        *lower, disk = stack.disks
        name = f"disk {disk.number} on {stack.peg.name}"
        off_axis_mm, gap_mm = self._offset_mm(hand, disk)
        if off_axis_mm < disk.radius_mm and gap_mm < -self._tool.give_mm - BRUSH_MM:
            raise mishap(FaultCode.COLLISION, f"the tool was driven into {name}")
        lifts = self._bears(hand, disk, LIFT_FACTOR)
        if lifts and lower and self._bears(hand, lower[-1], 1.0):
            raise mishap(
                FaultCode.TWO_DISKS, f"the tool took {name} and disk {lower[-1].number} with it"
            )
        return lifts

    def _explain_miss(self, hand: Hand, stack: Stack) -> str:
        """Return a clause that says why the tool does not lift the stack's top disk from here."""
        if not stack.disks:
            return "there was no disk"
        number = stack.disks[-1].number
        off_axis_mm, gap_mm = self._offset_mm(hand, stack.disks[-1])
        if self._tool.pull_n(self._guide, number, 0, gap_mm) < self._tool.hold_n / 2:
            return f"it stayed {gap_mm:.1f} mm above disk {number}"
        if self._tool.pull_n(self._guide, number, off_axis_mm, 0) < self._tool.hold_n:
            return f"it was {off_axis_mm:.1f} mm off the middle of disk {number}"
        return f"disk {number} was too heavy for it"

    def _offset_mm(self, hand: Hand, disk: Disk) -> tuple[float, float]:
        """Return how far a disk's top is off the tool's axis, and below its unpressed face."""
        top_mm = disk.z_mm + self._rig.disks.thickness_mm + self._rig.disks.cone_height_mm
        ahead_mm, left_mm = hand.to_hand(disk.x_mm, disk.y_mm)
        ahead_mm -= math.tan(hand.tilt_rad) * self._tool.length_mm
        return math.hypot(ahead_mm, left_mm), hand.z_mm - self._tool.length_mm - top_mm

    def _bears(self, hand: Hand, disk: Disk, times_its_weight: float) -> bool:
        """Say whether the tool now pulls on a disk with more than this multiple of its weight."""
        full_n = self._tool.pull_n(self._guide, disk.number, *self._offset_mm(hand, disk))
        return hand.pull * full_n > times_its_weight * self._rig.disks.mass_g(disk.number) * N_PER_G

    def _has_risen(self, hand: Hand, *, watching: bool) -> bool:
        """Track the hand's lowest point while `watching`. Return True once, as it leaves that."""
        if not watching:
            self._lowest_mm = None
        elif self._lowest_mm is None or hand.z_mm <= self._lowest_mm < REPORTED:
            self._lowest_mm = hand.z_mm
        elif hand.z_mm > self._lowest_mm + LEAVING_MM:
            self._lowest_mm = REPORTED
            return True
        return False
