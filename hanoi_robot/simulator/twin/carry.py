"""What happens to the disk in the tool: it is threaded, pressed down, struck, or let go."""

import math

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import PegGuide
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.table import BRUSH_MM, YIELD_MM, Disk, Stack, mishap

SLIDING_SLOPE = 0.5
LOOSE_FALL_MM = 10.0
"""A disk that falls further than this with no peg to guide it may bounce anywhere."""


class Carried:
    """A disk in the tool: `left_mm` off its middle, and `hang_mm` below the hand's axis."""

    def __init__(self, rig: Rig, disk: Disk, hand: Hand, left_mm: float, hang_mm: float) -> None:
        self.disk, self.lifted, self.mass_g = disk, False, rig.disks.mass_g(disk.number)
        self._rig, self._threaded = rig, bool(rig.pegs.height_mm)
        self.holding_mm = rig.grasp(disk.number).holding_mm
        self._setback_mm = float(rig.gripper.setback_mm(self.holding_mm))
        self._ahead_mm = hand.local(disk.x_mm, disk.y_mm)[0] - self._swung_mm(hand)
        self._left_mm, self._hang_mm = left_mm, hang_mm

    def follow(self, hand: Hand, stack: Stack) -> None:
        """Move with the hand. `stack` is the nearest one."""
        disk = self.disk
        disk.x_mm, disk.y_mm = hand.placed(self._ahead_mm + self._swung_mm(hand), self._left_mm)
        disk.z_mm = hand.z_mm - self._hang_mm
        if self._rig.pegs.height_mm:
            self._meet_peg(stack)
        name, top_mm = self._beneath(stack)
        pressed_mm = top_mm - disk.z_mm
        give_mm = 2 * self._rig.gripper.press_mm
        if pressed_mm > (YIELD_MM + give_mm if self._is_seated(stack) else BRUSH_MM):
            raise mishap(FaultCode.COLLISION, f"disk {disk.number} was driven into {name}")
        disk.z_mm, self.lifted = max(disk.z_mm, top_mm), pressed_mm < 0

    def let_go(self, stack: Stack) -> None:
        disk, name = self.disk, stack.peg.name
        guided = self._threaded or disk.z_mm - stack.top_mm <= LOOSE_FALL_MM
        if not (self._is_seated(stack) and guided):
            disk.drop_to(min(self._beneath(stack)[1], disk.z_mm))
            off = f"{stack.distance_mm(disk.x_mm, disk.y_mm):.0f} mm from the middle of {name}"
            raise mishap(FaultCode.DISK_DROPPED, f"disk {disk.number} fell from the hand, {off}")
        if self._threaded:
            stack.confine(disk, self._rig.guide.play_mm)
        if self._rig.disks.nest:
            stack.confine(disk, 0.0)
        disk.drop_to(stack.top_mm)
        stack.disks.append(disk)
        if len(stack.disks) > 1 and (below := stack.disks[-2].number) < disk.number:
            what = f"disk {disk.number} was put on the smaller disk {below}, on {name}"
            raise mishap(FaultCode.LARGER_ON_SMALLER, what)

    def _swung_mm(self, hand: Hand) -> float:
        """Return how far the pads have swung off the disk within a frame. It does not follow."""
        return hand.setback_mm - self._setback_mm

    def _meet_peg(self, stack: Stack) -> None:
        rig, disk, name = self._rig, self.disk, stack.peg.name
        depth_mm, hole_mm = stack.peg.tip_mm - disk.z_mm, rig.disks.hole_mm / 2
        off_mm = stack.distance_mm(disk.x_mm, disk.y_mm)
        if depth_mm <= 0 or (
            not self._threaded and off_mm > disk.radius_mm + rig.pegs.diameter_mm / 2
        ):
            self._threaded = False
            return
        tip_mm = PegGuide(rig.disks, rig.pegs).radius_mm(0.0)
        if not self._threaded and off_mm > hole_mm - max(
            tip_mm, min(BRUSH_MM, rig.pegs.diameter_mm / 2)
        ):
            what = f"disk {disk.number} struck peg {name}, {off_mm:.0f} mm off its axis"
            raise mishap(FaultCode.COLLISION, what)
        self._threaded = True
        if (
            stack.confine(disk, hole_mm - PegGuide(rig.disks, rig.pegs).radius_mm(depth_mm))
            > YIELD_MM
        ):
            raise mishap(FaultCode.COLLISION, f"disk {disk.number} jammed on peg {name}")

    def _beneath(self, stack: Stack) -> tuple[str, float]:
        """Return the highest thing that the disk overhangs, and its top."""
        disk, nest = self.disk, self._rig.disks.nest
        off_mm = stack.distance_mm(disk.x_mm, disk.y_mm)
        if nest and off_mm < disk.radius_mm + nest.top_mm / 2 and not self._is_seated(stack):
            return f"the cone at {stack.peg.name}", stack.top_mm + nest.height_mm
        for other in reversed(stack.disks):
            apart_mm = math.hypot(disk.x_mm - other.x_mm, disk.y_mm - other.y_mm)
            if apart_mm < disk.radius_mm + other.radius_mm:
                top_mm = other.lands_at_mm + self._rig.disks.thickness_mm
                return f"disk {other.number} on {stack.peg.name}", top_mm
        if off_mm < disk.radius_mm + self._rig.pegs.plinth_width_mm / 2:
            return f"plinth {stack.peg.name}", stack.peg.floor_mm
        return "the table", 0.0

    def _is_seated(self, stack: Stack) -> bool:
        """Whether the disk would stay on this stack: on its peg, or well within what is below."""
        if self._rig.pegs.height_mm:
            return self._threaded
        x_mm, y_mm = self.disk.x_mm, self.disk.y_mm
        if nest := self._rig.disks.nest:  # It slides home only down a slope steeper than friction.
            slides = nest.height_mm > SLIDING_SLOPE * nest.capture_mm
            return stack.distance_mm(x_mm, y_mm) < slides * (nest.capture_mm - BRUSH_MM)
        return stack.distance_mm(x_mm, y_mm) < self._rig.pegs.plinth_width_mm / 4 and all(
            math.hypot(x_mm - other.x_mm, y_mm - other.y_mm) < other.radius_mm / 2
            for other in stack.disks
        )
