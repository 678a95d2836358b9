"""What empty jaws do to the disks between them: push one, grip one, grip two, or miss."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.tools import Jaws
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.servos import ToolServo
from hanoi_robot.simulator.twin.table import BRUSH_MM, YIELD_MM, Disk, Stack, mishap

PINCH_MM = 0.5
"""Jaws hold a disk once they would be this much narrower without it."""
LEAST_HOLD_MM = 1.5
"""Pads that overlap a disk's side by less than this slip off its edge."""
STROKE_MM = 10.0
"""Jaws that close this far, low over a peg and with the hand still, meant to grip something."""


class TwinJaws:
    """A `TwinTool`."""

    def __init__(self, rig: Rig, gripper: Jaws) -> None:
        self._rig, self._gripper = rig, gripper
        self._between: set[int] = set()
        self._stroke_from: Hand | None = None

    @staticmethod
    def drive(rig: Rig, tool: Jaws, pose: Pose) -> ToolServo:
        return ToolServo(rig, tool, pose)

    def close_on(self, hand: Hand, stack: Stack) -> Disk | None:
        touched = [(disk, self._overlap_mm(hand, disk)) for disk in stack.disks]
        touched = [(disk, overlap_mm) for disk, overlap_mm in touched if overlap_mm > 0]
        were_between, self._between = self._between, {disk.number for disk, _ in touched}
        for disk, overlap_mm in touched:  # From the bottom, so the widest comes first.
            if self._squeeze(hand, stack, disk, arriving=disk.number not in were_between):
                self._require_hold(hand, stack, disk, overlap_mm)
                self._stroke_from = None
                return disk
        self._watch_for_a_miss(hand, stack)
        return None

    def seat(self, hand: Hand, disk: Disk) -> tuple[float, float]:
        """The jaws centre a disk sideways, and hold it as high as they met it."""
        return 0.0, hand.z_mm - disk.z_mm

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        return hand.gap_mm > 2 * disk.radius_mm

    def _overlap_mm(self, hand: Hand, disk: Disk) -> float:
        """Return how much of the disk's side the pads span, if it is between them at all."""
        ahead_mm, left_mm = hand.local(disk.x_mm, disk.y_mm)
        gripper = self._gripper
        reach_mm = gripper.pad_length_mm / 2 + disk.radius_mm
        if abs(left_mm) > hand.gap_mm / 2 or not -gripper.throat_mm < ahead_mm < reach_mm:
            return 0.0
        middle_mm, half_mm = hand.z_mm + ahead_mm * hand.slope, gripper.pad_height_mm / 2
        top_mm = min(middle_mm + half_mm, disk.z_mm + self._rig.disks.thickness_mm)
        return top_mm - max(middle_mm - half_mm, disk.z_mm)

    def _squeeze(self, hand: Hand, stack: Stack, disk: Disk, *, arriving: bool) -> bool:
        """Let the nearer jaw push the disk, and say whether both now press on it."""
        ahead_mm, left_mm = hand.local(disk.x_mm, disk.y_mm)
        beyond_mm = max(ahead_mm - self._gripper.pad_length_mm / 2, 0.0)
        half_mm = math.sqrt(disk.radius_mm**2 - beyond_mm**2)
        push_mm = abs(left_mm) + half_mm - hand.gap_mm / 2
        if push_mm <= 0:
            return False
        where = f"disk {disk.number} on {stack.peg.name}"
        if arriving and push_mm > BRUSH_MM:
            raise mishap(FaultCode.COLLISION, f"a jaw came down on {where}")
        left_mm -= math.copysign(min(push_mm, abs(left_mm)), left_mm)
        disk.x_mm, disk.y_mm = hand.placed(ahead_mm, left_mm)
        if self._rig.pegs.height_mm and stack.confine(disk, self._rig.guide.play_mm) > YIELD_MM:
            raise mishap(FaultCode.COLLISION, f"a jaw jammed {where} against its peg")
        return hand.gap_mm < 2 * half_mm - PINCH_MM

    def _require_hold(self, hand: Hand, stack: Stack, disk: Disk, overlap_mm: float) -> None:
        gripper, where = self._gripper, f"disk {disk.number} on {stack.peg.name}"
        if disk is not stack.disks[-1]:
            above = stack.disks[stack.disks.index(disk) + 1].number
            raise mishap(
                FaultCode.TWO_DISKS, f"the jaws closed on {where}, with disk {above} on it"
            )
        off_mm = abs(hand.local(disk.x_mm, disk.y_mm)[0])
        if overlap_mm < LEAST_HOLD_MM or off_mm > gripper.pad_length_mm / 2 - BRUSH_MM:
            raise mishap(FaultCode.MISSED_GRIP, f"the pads caught only the edge of {where}")
        # A quick lift nearly doubles a disk's weight.
        if gripper.pad_friction * gripper.force_n < self._rig.disks.mass_g(disk.number) * 9.81e-3:
            raise mishap(FaultCode.MISSED_GRIP, f"{where} slipped through the pads")

    def _watch_for_a_miss(self, hand: Hand, stack: Stack) -> None:
        """Judge a closing stroke when the hand rises from it without a disk."""
        start = self._stroke_from
        if start is None or hand.gap_mm > start.gap_mm:
            self._stroke_from = hand
            return
        rise_mm = hand.z_mm - start.z_mm
        if abs(rise_mm) < STROKE_MM and math.hypot(*hand.local(*start.placed(0, 0))) < STROKE_MM:
            return
        self._stroke_from = hand
        widest_mm = self._rig.disks.diameters_mm[-1]
        meant_mm = 2 * stack.disks[-1].radius_mm if stack.disks else widest_mm
        if (
            rise_mm >= STROKE_MM
            and hand.gap_mm < min(start.gap_mm - STROKE_MM, meant_mm + 2 * BRUSH_MM)
            and stack.distance_mm(*start.placed(0, 0)) < widest_mm
            and start.z_mm < max(stack.top_mm, stack.peg.tip_mm) + widest_mm
        ):
            raise mishap(FaultCode.MISSED_GRIP, f"the jaws closed on nothing at {stack.peg.name}")
