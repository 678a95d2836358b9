"""The Braccio's puzzle, as its simulated camera sees it."""

from dataclasses import replace

from hanoi_robot.control.scene import believed_world
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.simulator.world import DiskPlace
from hanoi_robot.vision.teaching import LabelledPicture
from testbed.rigs import shipped

RIG = shipped("braccio")
DISKS = Arrangement.parse("A:5,2 B:4,3,1")
CAMERA = SimulatedCamera(RIG, None, ManualClock(), 0)
REST = rest_pose(RIG)


def world(disks=DISKS, pose=REST, moved=None, **changes):
    """Return a world with this arrangement, except for the places of the disks in `moved`."""
    laid = believed_world(RIG, disks, pose, None)
    places = dict(enumerate(laid.disks, start=1)) | (moved or {})
    return replace(laid, disks=tuple(DiskPlace(*place) for place in places.values()), **changes)


def labelled(text, truth=None):
    """Return a picture to learn an arrangement from, or a test that really shows `truth`."""
    picture = CAMERA.painter.paint(world(Arrangement.parse(truth or text)))
    return LabelledPicture(Arrangement.parse(text), picture, test=truth is not None)


LESSONS = [labelled("A:5,4,3 B:2 C:1"), labelled("A:5 B:3,2,1 C:4"), labelled("C:5,4,3,2,1")]
