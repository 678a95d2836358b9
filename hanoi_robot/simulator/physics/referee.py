"""From what the engine saw to where the disks are, and what went wrong with them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.physics.state import EngineState
from hanoi_robot.simulator.world import DiskPlace, World

LANDING_S = 0.6
"""How long a loose disk has to come to lie on a stack. It falls a metre in less."""
FLAT_DEG = 10.0


def mishap(code: FaultCode, what: str) -> Fault:
    return Fault(code, f"{what}. Stack the disks again, and calibrate or check the rig.")


class Referee:
    """Follows the disks from one stacking by hand to the next."""

    def __init__(self, rig: Rig, first: EngineState) -> None:
        self._rig, self._pegs = rig, stations(rig)
        self._seen = first
        self.world = self._world(first)
        self._seats_mm = {n: disk.z_mm for n, disk in enumerate(first.disks, 1)}
        """The height at which each disk last lay on a stack."""
        self._loose_s = dict.fromkeys(self._seats_mm, 0.0)
        self._carried: int | None = None
        self._stuck_s, self._widest_mm = 0.0, rig.disks.diameters_mm[-1]
        self._waypoint, self._came_down = first, False

    def watch(self, seen: EngineState) -> list[Fault]:
        """Take in one frame, and return what is wrong in it."""
        self._seen, self.world = seen, self._world(seen)
        lying = self._lying()
        for disk, place in enumerate(seen.disks, 1):
            if disk in lying:
                self._seats_mm[disk] = place.z_mm
            safe = disk in lying or disk == self.world.held
            self._loose_s[disk] = 0.0 if safe else self._loose_s[disk] + FRAME_S
        return [*self._carrying(), *self._gripping(), *self._stacking(lying)]

    def _world(self, seen: EngineState) -> World:
        places, held = dict(enumerate(seen.disks, 1)), seen.held
        upwards = sorted(places.keys() - {held}, key=lambda disk: places[disk].z_mm)
        stacks = {
            name: [disk for disk in upwards if self._is_on(peg, places[disk])]
            for name, peg in self._pegs.items()
        }
        return World(seen.pose, seen.disks, stacks, held, disk_axes=seen.disk_axes, pull=seen.pull)

    def _is_on(self, peg: Station, disk: DiskPlace) -> bool:
        disks = self._rig.disks
        off_axis_mm = math.hypot(disk.x_mm - peg.x_mm, disk.y_mm - peg.y_mm)
        if self._rig.pegs.height_mm:
            return off_axis_mm < disks.hole_mm / 2 and disk.z_mm < peg.tip_mm
        above_floor = disk.z_mm > peg.floor_mm - disks.thickness_mm / 2
        return off_axis_mm < disks.diameters_mm[-1] / 2 and above_floor

    def _lying(self) -> set[int]:
        """Return the disks that lie flat at the height of their place in a stack."""
        thickness_mm, seen = self._rig.disks.thickness_mm, self._seen
        return {
            disk
            for name, stack in self.world.stacks.items()
            for level, disk in enumerate(stack)
            if seen.tilts_deg[disk - 1] < FLAT_DEG
            and abs((seen.disks[disk - 1].z_mm - self._pegs[name].floor_mm) / thickness_mm - level)
            < 0.25
        }

    def _lifted(self) -> list[int]:
        half_mm = self._rig.disks.thickness_mm / 2
        places = enumerate(self._seen.disks, 1)
        return [disk for disk, place in places if place.z_mm > self._seats_mm[disk] + half_mm]

    def _carrying(self) -> Iterator[Fault]:
        held, lifted = self.world.held, self._lifted()
        if held in lifted:
            self._carried = held
            self._stuck_s = (self._stuck_s + FRAME_S) * (self._seen.asked_gap_mm > self._widest_mm)
            if self._stuck_s > LANDING_S:
                yield mishap(FaultCode.DISK_MISPLACED, f"Disk {held} stayed on after it was let go")
            # One that was let go and is still falling is no passenger.
            if others := [disk for disk in lifted if disk != held and self._is_beside(disk, held)]:
                one, other = sorted((held, others[0]))
                yield mishap(
                    FaultCode.TWO_DISKS, f"The hand lifted disks {one} and {other} at once"
                )
        elif (disk := self._carried) and disk != held:
            self._carried = None
            if (
                self._seen.asked_gap_mm
                < self._rig.disks.diameter_mm(disk) - self._rig.motion.squeeze_mm / 2
            ):
                yield mishap(FaultCode.DISK_DROPPED, f"Disk {disk} slipped out of the hand")

    def _is_beside(self, disk: int, held: int) -> bool:
        places = self._seen.disks
        return math.dist(places[disk - 1], places[held - 1]) < self._rig.disks.diameters_mm[-1]

    def _gripping(self) -> Iterator[Fault]:
        """A grip was missed if the hand came down at a peg, closed, and went up without a disk."""
        seen, before, stride_mm = self._seen, self._waypoint, self._rig.disks.thickness_mm
        if math.dist(seen.grip_centre_mm, before.grip_centre_mm) < stride_mm:
            self._waypoint = replace(
                before, asked_gap_mm=max(before.asked_gap_mm, seen.asked_gap_mm)
            )
            return
        rise = (seen.grip_centre_mm[2] - before.grip_centre_mm[2]) / stride_mm
        turned_back = self._came_down and rise > 0.5
        self._waypoint, self._came_down = seen, rise < -0.5
        closed = before.asked_gap_mm - seen.asked_gap_mm > self._rig.motion.squeeze_mm
        if turned_back and closed and self.world.held is None:
            for peg in self._pegs.values():
                off_axis_mm = math.dist(seen.grip_centre_mm[:2], (peg.x_mm, peg.y_mm))
                if off_axis_mm < self._rig.disks.diameters_mm[-1]:
                    what = f"The hand reached for a disk at {peg.name} and came up empty"
                    yield mishap(FaultCode.MISSED_GRIP, what)

    def _stacking(self, lying: set[int]) -> Iterator[Fault]:
        for disk, loose_s in self._loose_s.items():
            if loose_s > LANDING_S:
                yield mishap(FaultCode.DISK_DROPPED, f"Disk {disk} did not land flat on a stack")
        for name, stack in self.world.stacks.items():
            for lower, upper in pairwise(stack):
                if upper > lower and upper in lying:
                    what = f"Disk {upper} lies on the smaller disk {lower} on peg {name}"
                    yield mishap(FaultCode.LARGER_ON_SMALLER, what)
