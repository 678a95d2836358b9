"""The twin as a pulse output: each frame it moves the arm, then works out what the disks do."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from hanoi_robot.errors import FaultError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.simulator.twin.arm import Hand, ModelArm, ToolDrive
from hanoi_robot.simulator.twin.carried_disk import CarriedDisk
from hanoi_robot.simulator.twin.contacts import Contacts
from hanoi_robot.simulator.twin.guides import TWIN_STACKS
from hanoi_robot.simulator.twin.jaws import TwinJaws
from hanoi_robot.simulator.twin.lifter import TwinLifter
from hanoi_robot.simulator.twin.stack import Disk, Stack
from hanoi_robot.simulator.world import BaseSimulator, DiskPlace, World

STEP_MM = 5.0
"""A swing is judged at least this often, so that a jaw cannot pass through a peg unseen."""


class TwinTool(Protocol):
    """What one kind of tool does to the disks. It raises a mishap as FaultError."""

    def drive(self, gap_mm: float) -> ToolDrive:
        """Return the part of the tool that follows its commands, starting from this gap."""

    def try_grip(self, hand: Hand, stack: Stack) -> CarriedDisk | None:
        """Let the empty tool act on the nearest stack. Take off and return a disk it grips."""

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        """Say whether the disk that was held is now free."""


TWIN_TOOLS: dict[type[Tool], Callable[[Rig, Any], TwinTool]] = {
    TwoJaws: TwinJaws,
    SwingingFinger: TwinJaws,
    Magnet: TwinLifter,
    SuctionCup: TwinLifter,
}


class Twin(BaseSimulator):
    """The geometric `Simulator`. After a mishap the arm stays as it was, to be looked at.

    It does not model a falling arm: while a servo has no pulses a person is taken to hold it,
    and to lay it in its rest pose before the pulses start again.
    """

    def __init__(self, rig: Rig, arrangement: Arrangement) -> None:
        super().__init__(rig)
        self._contacts = Contacts(rig)
        self._aloft = False
        self._supported = False
        self._lying = True
        self.arrange(arrangement)
        self.place_arm(rest_pose(rig))

    def start(self, commands: tuple[int, ...]) -> None:
        """Have a person lay the arm at rest, unless its servos can tell the host where it is."""
        if not self._rig.reports:
            self.place_arm(rest_pose(self._rig))
            self._lying = True

    def write(self, commands: tuple[int, ...]) -> None:
        """Simulate one frame: loose disks fall, the arm moves, and what it touches is judged."""
        with self._lock:
            for disk in self._disks:
                if not self._carried or disk is not self._carried.disk:
                    disk.fall()
            if self._fault:
                return
            before = self._arm.pose
            load_g = self._carried.load_g if self._carried else 0.0
            self._arm.step(commands, load_g, supported=self._supported, lying=self._lying)
            try:
                if all(commands):  # Otherwise a person holds the arm, and keeps it clear.
                    self._judge_swing(before, self._arm.pose)
            except FaultError as error:
                self._report(error.fault)

    def end(self) -> None:
        """Do nothing, since the twin's arm stays where it is without power."""

    def world(self) -> World:
        """Return a snapshot of where the arm and the disks are."""
        with self._lock:
            return World(
                self._arm.pose.with_grip(max(self._arm.pose.grip_mm, self._least_gap_mm)),
                tuple(DiskPlace(disk.x_mm, disk.y_mm, disk.z_mm) for disk in self._disks),
                {stack.peg.name: [disk.number for disk in stack.disks] for stack in self._stacks},
                held=self._carried.disk.number if self._carried else None,
                pull=self._arm.tool.pull,
            )

    @contextmanager
    def supported(self) -> Iterator[None]:
        """Take gravity off the arm during the block, as if a person held it."""
        self._supported = True
        try:
            yield
        finally:
            self._supported = False

    def arrange(self, arrangement: Arrangement) -> None:
        """Empty the tool, stack the disks neatly in this arrangement, and clear any mishap."""
        guide = self._rig.guide
        with self._lock:
            self._stacks = [
                TWIN_STACKS[type(guide)](guide, peg, arrangement.stack(name))
                for name, peg in stations(self._rig).items()
            ]
            disks = [disk for stack in self._stacks for disk in stack.disks]
            self._disks = sorted(disks, key=lambda disk: disk.number)
            self._tool = TWIN_TOOLS[type(self._rig.gripper)](self._rig, self._rig.gripper)
            self._carried: CarriedDisk | None = None
            self._fumbled: CarriedDisk | None = None
            """A disk that has slipped, until the tool has risen clear of it."""
            self._fault = None

    def place_arm(self, pose: Pose) -> None:
        """Put the arm in a pose at once, standing still."""
        with self._lock:
            self._arm = ModelArm(self._rig, pose, self._tool.drive(pose.grip_mm))

    def fumble(self) -> None:
        """Drop the held disk, if there is one, although the tool stays closed."""
        with self._lock:
            if carried := self._carried:
                self._fumbled = carried
                self._carried = None
                try:
                    carried.let_go(self._nearest_stack(carried.disk.x_mm, carried.disk.y_mm))
                except FaultError as error:
                    self._report(error.fault)

    @property
    def _least_gap_mm(self) -> float:
        """How far a disk keeps the jaws apart: one that they hold, or that they are sliding off."""
        between = self._carried or self._fumbled
        return between.holding_mm if between else 0.0

    def _nearest_stack(self, x_mm: float, y_mm: float) -> Stack:
        """Return the stack that is nearest to a point on the table."""
        return min(self._stacks, key=lambda s: math.hypot(x_mm - s.peg.x_mm, y_mm - s.peg.y_mm))

    def _judge_swing(self, before: Pose, after: Pose) -> None:
        """Judge the arm's way from one pose to the next, in small steps unless it is high up."""
        hand = self._arm.hand(after, self._least_gap_mm)
        swung_mm = abs(math.radians(after.base_deg - before.base_deg) * hand.radius_mm)
        was_aloft = self._aloft
        self._aloft = self._contacts.is_aloft(hand)
        self._lying = self._contacts.is_lying(hand)
        steps = 1 if was_aloft and self._aloft else math.ceil(swung_mm / STEP_MM)
        for step in range(1, steps):
            pose = Pose(*(b + (a - b) * step / steps for b, a in zip(before, after, strict=True)))
            between = self._arm.hand(pose, self._least_gap_mm)
            self._judge(between, aloft=self._contacts.is_aloft(between))
        self._judge(hand, aloft=self._aloft)

    def _judge(self, hand: Hand, *, aloft: bool) -> None:
        """Grip, carry or release a disk with the hand at this place, and raise any mishap.

        An arm that is `aloft` is too high to hit anything, so its contacts are not checked.
        """
        stack = self._nearest_stack(*hand.to_table(0.0, 0.0))
        if self._fumbled:
            top_mm = stack.top_mm + self._rig.disks.cone_height_mm
            if hand.z_mm - self._rig.gripper.below_mm >= top_mm + self._rig.gripper.press_mm:
                self._fumbled = None
        elif carried := self._carried:
            carried.follow(hand, stack)
            if self._tool.lets_go(hand, carried.disk):
                self._carried = None
                carried.let_go(stack)
        else:
            self._carried = self._tool.try_grip(hand, stack)
        if not aloft:
            self._contacts.check(hand, max(hand.gap_mm, self._least_gap_mm), self._stacks)
