"""Works out from the engine's state which stack each disk is on, and what has gone wrong."""

import math
from collections.abc import Iterator
from itertools import pairwise

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.physics.engine_state import EngineState
from hanoi_robot.simulator.physics.guides import puzzle_model
from hanoi_robot.simulator.world import World

LANDING_S = 0.6
"""How long a loose disk has to come to lie on a stack. It falls a metre in less."""
FLAT_COSINE = math.cos(math.radians(10.0))
LEVEL_TOLERANCE = 0.25
"""A disk lies in its place if it is flat, and off that height by less than this share of itself."""


def mishap(code: FaultCode, sentence: str) -> Fault:
    """Return the fault for a mishap in the physics world, with what to do about it."""
    return Fault(code, f"{sentence}. Stack the disks again, and calibrate or check the rig.")


class Referee:
    """Follows the disks, from when they are stacked by hand, and reports their mishaps."""

    def __init__(self, rig: Rig, first: EngineState) -> None:
        self._rig = rig
        self._puzzle = puzzle_model(rig)
        self._widest_mm = rig.disks.diameters_mm[-1]
        self.world = self._world_of(first)
        self._lay_at_mm = {disk: place.z_mm for disk, place in enumerate(first.disks, 1)}
        """The height at which each disk last lay on a stack."""
        self._loose_s = dict.fromkeys(self._lay_at_mm, 0.0)
        """How long each disk has been neither held nor lying on a stack."""
        self._carried: int | None = None
        self._stuck_s = 0.0
        """How long the carried disk has stayed on a tool that was told to let it go."""
        self._waypoint_mm = first.grip_centre_mm
        self._widest_asked_mm = first.tool.asked_gap_mm
        """The widest gap that the tool was asked for near the waypoint."""
        self._came_down = False

    def watch(self, seen: EngineState) -> list[Fault]:
        """Update `world` from one frame, and return the mishaps that show in it."""
        self.world = self._world_of(seen)
        lying = set(self._lying_disks())
        for disk, place in enumerate(seen.disks, 1):
            if disk in lying:
                self._lay_at_mm[disk] = place.z_mm
            safe = disk in lying or disk == self.world.held
            self._loose_s[disk] = 0.0 if safe else self._loose_s[disk] + FRAME_S
        return [
            *self._carrying_faults(seen.tool.asked_gap_mm),
            *self._gripping_faults(seen.grip_centre_mm, seen.tool.asked_gap_mm),
            *self._stacking_faults(lying),
        ]

    def _world_of(self, seen: EngineState) -> World:
        """Return the world that a frame shows, with each free disk listed under its stack."""
        places = dict(enumerate(seen.disks, 1))
        upwards = sorted(places.keys() - {seen.tool.held}, key=lambda disk: places[disk].z_mm)
        stacks = {
            name: [disk for disk in upwards if self._puzzle.is_on_stack(peg, places[disk])]
            for name, peg in self._puzzle.pegs.items()
        }
        return World(
            seen.pose,
            seen.disks,
            stacks,
            seen.tool.held,
            disk_axes=seen.disk_axes,
            pull=seen.tool.pull,
        )

    def _lying_disks(self) -> Iterator[int]:
        """Yield the disks that lie flat, at the height of their place in a stack."""
        for name, stack in self.world.stacks.items():
            for level, disk in enumerate(stack):
                height_mm = self.world.disks[disk - 1].z_mm - self._puzzle.pegs[name].floor_mm
                flat = self.world.disk_axes[disk - 1][2] > FLAT_COSINE
                if flat and abs(height_mm / self._rig.disks.thickness_mm - level) < LEVEL_TOLERANCE:
                    yield disk

    def _carrying_faults(self, asked_gap_mm: float) -> Iterator[Fault]:
        """Yield a fault if the carried disk sticks to the tool, takes another along, or slips."""
        held = self.world.held
        lifted = {
            disk: place
            for disk, place in enumerate(self.world.disks, 1)
            if place.z_mm > self._lay_at_mm[disk] + self._rig.disks.thickness_mm / 2
        }
        if held in lifted:
            self._carried = held
            self._stuck_s = self._stuck_s + FRAME_S if asked_gap_mm > self._widest_mm else 0.0
            if self._stuck_s > LANDING_S:
                yield mishap(FaultCode.DISK_MISPLACED, f"Disk {held} stayed on after it was let go")
            for disk, place in lifted.items():
                # A disk that is further off was let go earlier, and is still falling.
                if disk != held and math.dist(place, lifted[held]) < self._widest_mm:
                    yield mishap(
                        FaultCode.TWO_DISKS,
                        f"The hand lifted disks {min(disk, held)} and {max(disk, held)} at once",
                    )
        elif self._carried and self._carried != held:
            firm_mm = self._rig.disks.diameter_mm(self._carried) - self._rig.motion.squeeze_mm / 2
            if asked_gap_mm < firm_mm:
                yield mishap(
                    FaultCode.DISK_DROPPED, f"Disk {self._carried} slipped out of the hand"
                )
            self._carried = None

    def _gripping_faults(self, hand_mm: tuple[float, ...], asked_gap_mm: float) -> Iterator[Fault]:
        """Yield a missed grip if the hand came down at a peg, closed, and now rises empty.

        The hand's path is followed from waypoint to waypoint, one disk's thickness apart.
        """
        stride_mm = self._rig.disks.thickness_mm
        if math.dist(hand_mm, self._waypoint_mm) < stride_mm:
            self._widest_asked_mm = max(self._widest_asked_mm, asked_gap_mm)
            return
        rise_mm = hand_mm[2] - self._waypoint_mm[2]
        closed = self._widest_asked_mm - asked_gap_mm > self._rig.motion.squeeze_mm
        if self._came_down and closed and rise_mm > stride_mm / 2 and self.world.held is None:
            for peg in self._puzzle.pegs.values():
                if math.dist(hand_mm[:2], (peg.x_mm, peg.y_mm)) < self._widest_mm:
                    yield mishap(
                        FaultCode.MISSED_GRIP,
                        f"The hand reached for a disk at {peg.name} and came up empty",
                    )
        self._waypoint_mm = hand_mm
        self._widest_asked_mm = asked_gap_mm
        self._came_down = rise_mm < -stride_mm / 2

    def _stacking_faults(self, lying: set[int]) -> Iterator[Fault]:
        """Yield a fault for each disk that has not landed in time, or lies on a smaller one."""
        for disk, loose_s in self._loose_s.items():
            if loose_s > LANDING_S:
                yield mishap(FaultCode.DISK_DROPPED, f"Disk {disk} did not land flat on a stack")
        for name, stack in self.world.stacks.items():
            for lower, upper in pairwise(stack):
                if upper > lower and upper in lying:
                    yield mishap(
                        FaultCode.LARGER_ON_SMALLER,
                        f"Disk {upper} lies on the smaller disk {lower} on peg {name}",
                    )
