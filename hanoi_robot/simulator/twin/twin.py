"""The twin as a pulse output: each frame it moves the arm, then works out what the disks do."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from hanoi_robot.drivers.player import Readings
from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.simulator.twin.arm import Hand, ModelArm, ToolDrive
from hanoi_robot.simulator.twin.carry import Carried
from hanoi_robot.simulator.twin.contacts import Contacts
from hanoi_robot.simulator.twin.jaws import TwinJaws
from hanoi_robot.simulator.twin.lifter import TwinLifter
from hanoi_robot.simulator.twin.table import Disk, Stack, set_up
from hanoi_robot.simulator.world import DiskPlace, World, readings_at

STEP_MM = 5.0
"""A swing is judged at least this often, so that a jaw cannot pass through a peg unseen."""


class TwinTool(Protocol):
    """What one kind of tool does to the disks. It raises a mishap as FaultError."""

    def __init__(self, rig: Rig, tool: Any) -> None: ...

    @staticmethod
    def drive(rig: Rig, tool: Any, pose: Pose) -> ToolDrive:
        """Return what follows its commands, starting from a pose."""

    def close_on(self, hand: Hand, stack: Stack) -> Disk | None:
        """Act on the nearest stack while empty, and return the disk that is now held, if any."""

    def seat(self, hand: Hand, disk: Disk) -> tuple[float, float]:
        """Return how far to the left of the hand's axis, and how far below it, a disk is held."""

    def lets_go(self, hand: Hand, disk: Disk) -> bool:
        """Say whether the disk that was held is free."""


TWIN_TOOLS: dict[type[Tool], type[TwinTool]] = {
    TwoJaws: TwinJaws,
    SwingingFinger: TwinJaws,
    Magnet: TwinLifter,
    SuctionCup: TwinLifter,
}


class Twin:
    """A `Simulator`. After a mishap the arm and the disks stay as they were, to be looked at.

    It does not model a falling arm: while a servo has no pulses a person is taken to hold it,
    and to lay it in its rest pose before the pulses start again.
    """

    def __init__(self, rig: Rig, arrangement: Arrangement) -> None:
        self._rig, self._lock = rig, threading.Lock()
        self._arm, self._contacts = self._arm_in(rest_pose(rig)), Contacts(rig)
        self._carried: Carried | None = None
        self._fault: Fault | None = None
        self._aloft = self._supported = False
        self._lying = True
        self._overlooked: frozenset[FaultCode] = frozenset()
        self.arrange(arrangement)

    def start(self, commands: tuple[int, ...]) -> None:
        with self._lock:
            if not self._rig.reports:  # One that reports is driven from wherever it is.
                self._arm, self._lying = self._arm_in(rest_pose(self._rig)), True

    def write(self, commands: tuple[int, ...]) -> None:
        with self._lock:
            for disk in self._disks:
                if not self._carried or disk is not self._carried.disk:
                    disk.fall()
            if self._fault:
                return
            before, carried = self._arm.pose, self._carried
            load_g = carried.mass_g if carried and carried.lifted else 0
            self._arm.step(commands, load_g, carried=self._supported, lying=self._lying)
            try:
                if all(commands):
                    self._sweep(before, self._arm.pose)
            except FaultError as error:
                self._note(error.fault)

    def sense(self) -> Fault | None:
        return self._fault

    def measure(self) -> Readings:
        return readings_at(self._rig, self.world().pose)

    def end(self) -> None:
        """The arm lies where it is."""

    def close(self) -> None:
        """There is no device to let go of."""

    def world(self) -> World:
        with self._lock:
            pose, held = self._arm.pose, self._carried.disk.number if self._carried else None
            return World(
                pose.with_grip(max(pose.grip_mm, self._held_mm)),
                tuple(DiskPlace(disk.x_mm, disk.y_mm, disk.z_mm) for disk in self._disks),
                {stack.peg.name: [disk.number for disk in stack.disks] for stack in self._stacks},
                held,
                pull=self._arm.tool.pull,
            )

    @contextmanager
    def supported(self) -> Iterator[None]:
        self._supported = True
        try:
            yield
        finally:
            self._supported = False

    def arrange(self, arrangement: Arrangement) -> None:
        with self._lock:
            self._stacks, gripper = set_up(self._rig, arrangement), self._rig.gripper
            self._tool = TWIN_TOOLS[type(gripper)](self._rig, gripper)
            disks = [disk for stack in self._stacks for disk in stack.disks]
            self._disks = sorted(disks, key=lambda disk: disk.number)
            self._carried = self._fault = None
            self._fumbled_mm: float | None = None

    def guide(self, pose: Pose) -> None:
        with self._lock:
            self._arm = self._arm_in(pose)

    def fumble(self) -> None:
        with self._lock:
            try:
                if carried := self._carried:
                    self._fumbled_mm, self._carried = self._held_mm, None
                    carried.let_go(self._nearest(carried.disk.x_mm, carried.disk.y_mm))
            except FaultError as error:
                self._note(error.fault)

    def overlook(self, codes: frozenset[FaultCode]) -> None:
        self._overlooked = codes

    def _arm_in(self, pose: Pose) -> ModelArm:
        tool = self._rig.gripper
        return ModelArm(self._rig, pose, TWIN_TOOLS[type(tool)].drive(self._rig, tool, pose))

    def _note(self, fault: Fault) -> None:
        if fault.code not in self._overlooked:
            self._fault = fault

    @property
    def _held_mm(self) -> float:
        """What keeps the jaws apart: the disk that they hold, or that they are sliding off."""
        return self._carried.holding_mm if self._carried else self._fumbled_mm or 0.0

    def _nearest(self, x_mm: float, y_mm: float) -> Stack:
        return min(self._stacks, key=lambda stack: stack.distance_mm(x_mm, y_mm))

    def _sweep(self, before: Pose, after: Pose) -> None:
        hand = self._arm.hand(after, self._held_mm)
        swung_mm = abs(math.radians(after.base_deg - before.base_deg) * hand.radius_mm)
        was_aloft, self._aloft = self._aloft, self._contacts.aloft(hand)
        self._lying = self._contacts.lying(hand)
        steps = 1 if was_aloft and self._aloft else math.ceil(swung_mm / STEP_MM)
        for step in range(1, steps):
            pose = Pose(*(b + (a - b) * step / steps for b, a in zip(before, after, strict=True)))
            between = self._arm.hand(pose, self._held_mm)
            self._judge(between, self._contacts.aloft(between))
        self._judge(hand, self._aloft)

    def _judge(self, hand: Hand, aloft: bool) -> None:
        stack = self._nearest(*hand.placed(0.0, 0.0))
        if self._fumbled_mm is not None:
            tool, top_mm = self._rig.gripper, stack.top_mm + self._rig.disks.cone_height_mm
            if hand.z_mm - tool.below_mm >= top_mm + tool.press_mm:
                self._fumbled_mm = None
        elif carried := self._carried:
            carried.follow(hand, stack)
            if self._tool.lets_go(hand, carried.disk):
                self._carried = None
                carried.let_go(stack)
        elif disk := self._tool.close_on(hand, stack):
            self._carried = Carried(
                self._rig, stack.disks.pop(), hand, *self._tool.seat(hand, disk)
            )
        if not aloft:
            self._contacts.check(hand, max(hand.gap_mm, self._held_mm), self._stacks)
