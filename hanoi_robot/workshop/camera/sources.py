"""Which camera `camera teach` and `camera read` mean, and the simulated one that they can use."""

from contextlib import suppress

from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.cameras import NONE, SIM, choose_camera
from hanoi_robot.control.scene import believed_world
from hanoi_robot.drivers.cameras import list_cameras, stable_name
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.simulator.world import World
from hanoi_robot.vision.camera_file import load_camera


def named_source(arm: ArmChoice, source: str) -> str:
    """Return `SIM` or a real camera's stable name. A real one needs no real backend here."""
    if source.lower() in (NONE, ""):
        raise InputError("This command needs a camera. Name one, or leave out --camera.")
    return choose_camera(arm, SIM)[0] if source.lower() == SIM else stable_name(source)


def taught_source(arm: ArmChoice) -> str | None:
    """Return the name of the real arm's taught camera, if it has one."""
    with suppress(InputError):  # Teaching again is what mends a damaged file.
        if taught := load_camera(real_arm_folder(arm.rig)):
            return taught.source
    return None


def usual_source(arm: ArmChoice) -> str:
    """Return the taught camera, or the only one plugged in, or a simulator's if there is none."""
    if source := taught_source(arm):
        return source
    found = list_cameras()
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"There are several cameras: {', '.join(found)}. Name one with --camera.")
    if arm.backend.real:
        raise InputError("No camera was found. Plug one in, or give its number, as in --camera 0.")
    return SIM


class SimulatedTable:
    """A simulator's arm at rest, with disks that can be restacked, and the camera that sees it."""

    def __init__(self, arm: ArmChoice) -> None:
        with assemble(arm, journal="never") as machine:
            self.rig = machine.drawn_rig
        self.stack(None)
        self.camera = SimulatedCamera(self.rig, lambda: self.world, WallClock(), arm.seed or 0)

    def stack(self, arrangement: Arrangement | None) -> None:
        """Put the disks so or, with None, take them all away."""
        rest = rest_pose(self.rig)
        if arrangement is None:
            self.world = World(rest, (), {name: [] for name in self.rig.pegs.names}, None)
        else:
            self.world = believed_world(self.rig, arrangement, rest, None)
