"""What the twin's jaws do to the disks between them: push one, grip one, grip two, or miss."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Jaws
from hanoi_robot.rig.tools.lifter import N_PER_G
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.carried_disk import CarriedDisk
from hanoi_robot.simulator.twin.servos import ToolServo
from hanoi_robot.simulator.twin.stack import BRUSH_MM, YIELD_MM, Disk, Stack, mishap

PINCH_MM = 0.5
"""Jaws hold a disk once they would be this much narrower without it."""
LEAST_HOLD_MM = 1.5
"""Pads that overlap a disk's side by less than this slip off its edge."""
STROKE_MM = 10.0
"""Jaws that close this far, low over a peg and with the hand still, meant to grip something."""


class TwinJaws:
    """The `TwinTool` for jaws of any kind."""

    def __init__(self, rig: Rig, jaws: Jaws) -> None:
        self._rig = rig
        self._jaws = jaws
        self._between: list[Disk] = []
        """The disks that were between the pads when last judged."""
        self._stroke_start: Hand | None = None
        """The hand when its jaws were last at their widest, in the place where it now is."""

    def drive(self, gap_mm: float) -> ToolServo:
        """Return the jaws' servo, standing still at this gap."""
        return ToolServo(self._rig, gap_mm)

    def try_grip(self, hand: Hand, stack: Stack) -> CarriedDisk | None:
        """Let empty jaws push the stack's disks. Take off and return one that they now hold."""
        were_between = self._between
        self._between = [disk for disk in stack.disks if self._overlap_mm(hand, disk) > 0]
        for disk in self._between:  # From the bottom, so the widest comes first.
            overlap_mm = self._overlap_mm(hand, disk)
            if self._squeeze(hand, stack, disk, arriving=disk not in were_between):
                self._require_firm_grip(hand, stack, disk, overlap_mm)
                self._stroke_start = None
                # Jaws centre a disk sideways, and hold it at the height at which they met it.
                return CarriedDisk(self._rig, stack.disks.pop(), hand, 0.0, hand.z_mm - disk.z_mm)
        self._watch_for_a_miss(hand, stack)
        return None

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        """Say whether the jaws have opened wider than the disk."""
        return hand.gap_mm > 2 * disk.radius_mm

    def _overlap_mm(self, hand: Hand, disk: Disk) -> float:
        """Return how much of a disk's height the pads span: at most 0 if it is not between them."""
        ahead_mm, left_mm = hand.to_hand(disk.x_mm, disk.y_mm)
        reach_mm = self._jaws.pad_length_mm / 2 + disk.radius_mm
        if abs(left_mm) > hand.gap_mm / 2 or not -self._jaws.throat_mm < ahead_mm < reach_mm:
            return 0.0
        middle_mm = hand.z_mm + ahead_mm * math.tan(hand.tilt_rad)
        half_mm = self._jaws.pad_height_mm / 2
        top_mm = min(middle_mm + half_mm, disk.z_mm + self._rig.disks.thickness_mm)
        return top_mm - max(middle_mm - half_mm, disk.z_mm)

    def _squeeze(self, hand: Hand, stack: Stack, disk: Disk, *, arriving: bool) -> bool:
        """Let the nearer jaw push a disk sideways, and say whether both jaws now press on it.

        Raise a collision if the disk jams, or if a jaw that is only now `arriving` lands on it.
        """
        ahead_mm, left_mm = hand.to_hand(disk.x_mm, disk.y_mm)
        beyond_pads_mm = max(ahead_mm - self._jaws.pad_length_mm / 2, 0.0)
        half_chord_mm = math.sqrt(disk.radius_mm**2 - beyond_pads_mm**2)
        push_mm = abs(left_mm) + half_chord_mm - hand.gap_mm / 2
        if push_mm <= 0:
            return False
        name = f"disk {disk.number} on {stack.peg.name}"
        if arriving and push_mm > BRUSH_MM:
            raise mishap(FaultCode.COLLISION, f"a jaw came down on {name}")
        left_mm -= math.copysign(min(push_mm, abs(left_mm)), left_mm)
        disk.x_mm, disk.y_mm = hand.to_table(ahead_mm, left_mm)
        if stack.restrain(disk) > YIELD_MM:
            raise mishap(FaultCode.COLLISION, f"a jaw jammed {name} against its peg")
        return hand.gap_mm < 2 * half_chord_mm - PINCH_MM

    def _require_firm_grip(self, hand: Hand, stack: Stack, disk: Disk, overlap_mm: float) -> None:
        """Raise a mishap unless the pinched disk is the top one, and the pads can lift it."""
        name = f"disk {disk.number} on {stack.peg.name}"
        if disk is not stack.disks[-1]:
            above = stack.disks[stack.disks.index(disk) + 1].number
            raise mishap(FaultCode.TWO_DISKS, f"the jaws closed on {name}, with disk {above} on it")
        ahead_mm, _ = hand.to_hand(disk.x_mm, disk.y_mm)
        if overlap_mm < LEAST_HOLD_MM or abs(ahead_mm) > self._jaws.pad_length_mm / 2 - BRUSH_MM:
            raise mishap(FaultCode.MISSED_GRIP, f"the pads caught only the edge of {name}")
        # A quick lift nearly doubles a disk's weight, so each of the two pads must bear all of it.
        weight_n = self._rig.disks.mass_g(disk.number) * N_PER_G
        if self._jaws.pad_friction * self._jaws.force_n < weight_n:
            raise mishap(FaultCode.MISSED_GRIP, f"{name} slipped through the pads")

    def _watch_for_a_miss(self, hand: Hand, stack: Stack) -> None:
        """Raise a missed grip if the jaws closed low over a stack, and the hand now rises empty."""
        start = self._stroke_start
        if start is None or hand.gap_mm > start.gap_mm:
            self._stroke_start = hand
            return
        rise_mm = hand.z_mm - start.z_mm
        start_xy = start.to_table(0, 0)
        if abs(rise_mm) < STROKE_MM and math.hypot(*hand.to_hand(*start_xy)) < STROKE_MM:
            return
        self._stroke_start = hand
        widest_mm = self._rig.disks.diameters_mm[-1]
        top_disk_mm = 2 * stack.disks[-1].radius_mm if stack.disks else widest_mm
        closed = hand.gap_mm < min(start.gap_mm - STROKE_MM, top_disk_mm + 2 * BRUSH_MM)
        at_the_stack = (
            math.dist(start_xy, (stack.peg.x_mm, stack.peg.y_mm)) < widest_mm
            and start.z_mm < max(stack.top_mm, stack.peg.tip_mm) + widest_mm
        )
        if closed and at_the_stack and rise_mm >= STROKE_MM:
            raise mishap(FaultCode.MISSED_GRIP, f"the jaws closed on nothing at {stack.peg.name}")
