"""Where a picture should point, to show what a fault is about."""

from itertools import pairwise

from hanoi_robot.control.scene import Scene, believed_world
from hanoi_robot.errors import FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import forward, rest_pose
from hanoi_robot.simulator.world import DiskPlace


def fault_place(rig: Rig, scene: Scene) -> DiskPlace | None:
    """Return the place of the disk that a scene's fault is about, or else of the hand.

    Return None if there is no fault, or if the arm has parked and no disk is known to be amiss.
    """
    if scene.fault is None:
        return None
    code = scene.fault.code
    if code is FaultCode.MISSED_GRIP and (move := scene.move or scene.missed):
        return stacked_place(rig, scene.arrangement, move.disk)
    if disk := _disk_amiss(scene, code):
        return _middle(rig, scene.disks[disk - 1])
    return None if scene.belief.parked else DiskPlace(*forward(rig, scene.pose)[-1].tolist())


def stacked_place(rig: Rig, arrangement: Arrangement, disk: int) -> DiskPlace:
    """Return where the middle of a disk is, in an arrangement."""
    return _middle(rig, believed_world(rig, arrangement, rest_pose(rig), None).disks[disk - 1])


def _middle(rig: Rig, underside: DiskPlace) -> DiskPlace:
    """Return the middle of a disk, half way up, from that of its underside."""
    return underside._replace(z_mm=underside.z_mm + rig.disks.thickness_mm / 2)


def _disk_amiss(scene: Scene, code: FaultCode) -> int | None:
    """Return the disk that a fault with this code is about, if the scene shows one."""
    if code.position_known or code in (FaultCode.COLLISION, FaultCode.TWO_DISKS):
        return None
    pegs = {disk: peg for peg, stack in scene.stacks.items() for disk in stack}
    disks = range(1, len(scene.disks) + 1)
    dropped = [disk for disk in disks if disk not in pegs and disk != scene.held]
    on_smaller = [
        upper
        for stack in scene.stacks.values()
        for lower, upper in pairwise(stack)
        if upper > lower
    ]
    elsewhere = [
        disk
        for disk, peg in enumerate(scene.arrangement.places, start=1)
        if pegs.get(disk, peg) != peg
    ]
    return next(iter(dropped + on_smaller + elsewhere), None)
