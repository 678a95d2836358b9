"""The disk in the twin's tool, from the grip until it is let go."""

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.stack import BRUSH_MM, YIELD_MM, Disk, Stack, mishap


class CarriedDisk:
    """A disk in the tool: `left_mm` off its middle, and `hang_mm` below the hand's axis."""

    def __init__(self, rig: Rig, disk: Disk, hand: Hand, left_mm: float, hang_mm: float) -> None:
        self.disk = disk
        self.holding_mm = rig.grasp(disk.number).holding_mm
        """The gap of the jaws round it."""
        self.load_g = 0.0
        """The mass that the arm bears: the disk's, once it is off whatever it lay on."""
        self._rig = rig
        # A claw's pads swing back as it opens, and the disk does not go with them.
        self._ahead_mm = hand.to_hand(disk.x_mm, disk.y_mm)[0] - hand.setback_mm
        self._left_mm = left_mm
        self._hang_mm = hang_mm

    def follow(self, hand: Hand, stack: Stack) -> None:
        """Move the disk with the hand. Raise a collision if it runs into the nearest `stack`."""
        disk = self.disk
        disk.x_mm, disk.y_mm = hand.to_table(self._ahead_mm + hand.setback_mm, self._left_mm)
        disk.z_mm = hand.z_mm - self._hang_mm
        stack.steer(disk)
        surface, surface_mm = stack.surface_under(disk)
        allowed_mm = YIELD_MM + 2 * self._rig.gripper.press_mm if stack.seats(disk) else BRUSH_MM
        if surface_mm - disk.z_mm > allowed_mm:
            raise mishap(FaultCode.COLLISION, f"disk {disk.number} was driven into {surface}")
        self.load_g = self._rig.disks.mass_g(disk.number) if disk.z_mm > surface_mm else 0.0
        disk.z_mm = max(disk.z_mm, surface_mm)

    def let_go(self, stack: Stack) -> None:
        """Drop the disk on the nearest `stack`. Raise a mishap if it misses, or breaks the rule."""
        disk = self.disk
        if not stack.seats(disk) or disk.z_mm - stack.top_mm > stack.longest_fall_mm:
            disk.drop_to(min(stack.surface_under(disk)[1], disk.z_mm))
            raise mishap(
                FaultCode.DISK_DROPPED,
                f"disk {disk.number} fell from the hand, {disk.distance_mm(stack.peg):.0f} mm "
                f"from the middle of {stack.peg.name}",
            )
        stack.centre(disk)
        disk.drop_to(stack.top_mm)
        stack.disks.append(disk)
        if len(stack.disks) > 1 and stack.disks[-2].number < disk.number:
            raise mishap(
                FaultCode.LARGER_ON_SMALLER,
                f"disk {disk.number} was put on the smaller disk {stack.disks[-2].number}, "
                f"on {stack.peg.name}",
            )
