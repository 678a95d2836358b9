"""A snapshot of the arm and the puzzle, for any thread to read and to draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from hanoi_robot.control.belief import Belief
from hanoi_robot.drivers.driver import Feedback, Frame
from hanoi_robot.errors import Fault
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import held_disk_mm
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import Power
from hanoi_robot.simulator.world import DiskPlace, Simulator, World
from hanoi_robot.vision.observation import Observation

SQUEEZE_LIMIT_S = 30.0
GRIPPER_AT_RISK = f"The hand has held a disk for over {SQUEEZE_LIMIT_S:g} s, and may overheat."


class ArmState(StrEnum):
    """The controller's states. docs/development.md shows what leads from one to another."""

    OFF = "off"
    STARTING = "starting"
    IDLE = "idle"
    MOVING = "moving"
    PAUSED = "paused"
    STOPPED = "stopped"


class CameraStatus(NamedTuple):
    """What a scene shows about the camera."""

    looks: int
    """How many pictures have been read."""
    retries: Mapping[str, int]
    """The grips that missed, by peg."""
    advice: str | None
    """What to do about a peg at which many grips miss."""
    waiting: Observation | None
    """Why the arm waits with an empty hand, if it does."""


@dataclass(frozen=True, slots=True)
class Scene:
    """One tick's snapshot.

    `pose`, `disks`, `stacks` and `held` are a simulator's truth, or on a real arm what is believed.
    """

    time_s: float
    """On the controller's clock, since it was made."""
    state: ArmState
    pose: Pose
    disks: tuple[DiskPlace, ...]
    """Disk 1 first."""
    stacks: dict[str, list[int]]
    """The disks on each peg, bottom to top, without one that is held or was dropped."""
    held: int | None
    belief: Belief
    move: Move | None
    """The move that the arm is reaching for or making. `arrangement` is from before it."""
    missed: Move | None
    """The move whose grip a sensor has found to have missed, until the next grip."""
    fault: Fault | None
    frame: Frame
    """The last one executed."""
    energised: bool
    """Whether this process drives the arm. `belief.powered` says if the servos may be on."""
    moving: bool
    """False once the arm is still. A paused arm needs up to half a second for that."""
    speed: float
    can_start: bool
    """Whether the arm, if it is off, may be energised with nobody holding it."""
    no_way_home: bool
    """Whether parking was refused for want of a path, so that a person must take the arm."""
    gripper_at_risk: bool
    """Whether the arm has stood with a disk in its jaws for `SQUEEZE_LIMIT_S`."""
    camera: CameraStatus | None = None
    feedback: Feedback | None = None
    cooling: str | None = None
    """Why the arm rests, if a servo is hot."""
    pull: float = 0.0
    """The share of its full force with which a magnet or a cup holds."""

    @property
    def arrangement(self) -> Arrangement:
        """Where the disks are believed to be."""
        return self.belief.arrangement


def believed_world(
    rig: Rig, arrangement: Arrangement, pose: Pose, held: int | None, power: Power = Power.OFF
) -> World:
    """Return where the arm and each disk would be if all went as planned. `held` is in hand."""
    stacks = {peg: [d for d in stack if d != held] for peg, stack in arrangement.to_dict().items()}
    places = {}
    for name, peg in stations(rig).items():
        for level, disk in enumerate(stacks[name]):
            z_mm = peg.floor_mm + level * rig.disks.thickness_mm
            places[disk] = DiskPlace(peg.x_mm, peg.y_mm, z_mm)
    if held:
        pose = pose.with_grip(max(pose.grip_mm, rig.grasp(held).holding_mm))
        places[held] = DiskPlace(*held_disk_mm(rig, pose, held).tolist())
    disks = tuple(places[disk] for disk in sorted(places))
    return World(pose, disks, stacks, held, pull=1.0 if power is Power.ON else 0.0)


class BelievedWorld:
    """The world that a real arm's scenes show: all that the program has is its belief."""

    def snapshot(self, rig: Rig, believed: Arrangement, frame: Frame, held: int | None) -> World:
        """Return the places of the arm and the disks, given what is believed and was executed."""
        return believed_world(rig, believed, frame.pose, held, frame.power)

    def restack(self, arrangement: Arrangement) -> None:
        """Make the table match a correction to the belief. A real table does so already."""


@dataclass
class TrueWorld(BelievedWorld):
    """The world that a simulated arm's scenes show."""

    simulator: Simulator

    def snapshot(self, rig: Rig, believed: Arrangement, frame: Frame, held: int | None) -> World:
        """Return where the simulator really has the arm and the disks, whatever is believed."""
        return self.simulator.world()

    def restack(self, arrangement: Arrangement) -> None:
        """Stack the simulator's disks as given, as a person would a real arm's."""
        self.simulator.arrange(arrangement)
