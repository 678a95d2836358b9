"""Cameras for tests: one that is taught only once, and one that needs no pictures at all."""

from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from hanoi_robot.control.cameras import self_taught
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.planner import Arrangement
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.vision.camera_file import TaughtCamera
from hanoi_robot.vision.observation import Doubt, Observation
from hanoi_robot.vision.reader import PictureReader
from testbed.rigs import shipped


@cache
def _taught():
    rig = shipped("braccio")
    return self_taught(rig, rig, SimulatedCamera(rig, None, ManualClock(), 0))


def braccio_reader(*_):
    """Return a new reader for the Braccio's simulated camera. It can stand in for `self_taught`."""
    taught = _taught()
    return PictureReader(taught.view, taught.paints, taught.background, taught.thumbnail)


@dataclass
class WorldReading:
    observation: Observation
    visitor_mm: tuple | None = None


class WorldReader:
    """Stands in for a `PictureReader`, and reads a simulator's `World` exactly."""

    paints = ()

    def __init__(self, *_):
        self.scenery_mm = None

    def read(self, world, disks, poses):
        intruder = world.visitor_mm not in (None, self.scenery_mm)
        lying = [disk for stack in world.stacks.values() for disk in stack]
        missing = [d for d in range(1, disks + 1) if d not in lying or d > len(world.disks)]
        if world.held:
            seen = Observation(None, Doubt.HIDDEN, "The arm hides a disk.", world.held, intruder)
        elif missing:
            text = f"Disk {missing[0]} is nowhere in view."
            seen = Observation(None, Doubt.DISK_MISSING, text, missing[0], intruder)
        else:
            seen = Observation(Arrangement.from_dict(world.stacks), intruder=intruder)
        return WorldReading(seen, world.visitor_mm)

    def accept_as_scenery(self, reading):
        self.scenery_mm = reading.visitor_mm


@contextmanager
def without_pictures():
    """Have simulated and taught cameras pass the world on undrawn, with their usual latency."""
    painter = SimpleNamespace(paint=lambda world: world)
    with (
        patch("hanoi_robot.simulator.camera.Painter", lambda *_: painter),
        patch("hanoi_robot.control.cameras.self_taught", WorldReader),
        patch.object(TaughtCamera, "reader", WorldReader),
        patch("hanoi_robot.control.observers.camera._write_picture"),
    ):
        yield
