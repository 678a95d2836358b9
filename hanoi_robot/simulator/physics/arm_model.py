"""The arm in MuJoCo: a chain of free links, each tied to its servo's rotor with some slack."""

from collections.abc import Callable
from typing import Any, Protocol
from xml.etree.ElementTree import Element

from hanoi_robot.rig import Rig
from hanoi_robot.rig.linkages import Linkage, ParallelArm, TurnAndLift, WristArm
from hanoi_robot.rig.solids import palm_box
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.simulator.physics.drives import Drive, joint_drives
from hanoi_robot.simulator.physics.lifter import LifterModel
from hanoi_robot.simulator.physics.linkages import (
    ChainModel,
    CraneModel,
    LinkageModel,
    ParallelModel,
)
from hanoi_robot.simulator.physics.mjcf import add, add_hand_box, add_spindle, tie
from hanoi_robot.simulator.physics.state import ToolReport, Touch
from hanoi_robot.simulator.physics.swinging_finger import FingerModel
from hanoi_robot.simulator.physics.two_jaws import JawsModel


class ToolModel(Protocol):
    """One kind of tool in MuJoCo."""

    inward: dict[str, int]
    """For each of its shapes, the way that it presses on a disk: 1 is to the arm's left."""
    mass_share: float
    """Of the hand's mass."""
    drives: dict[Drive, tuple[str, ...]]
    """Its servos, each with the sliding joints whose sum it sets."""

    def add_to(self, model: Element, hand: Element) -> None: ...

    def positions(self, grip_mm: float) -> dict[str, float]:
        """Return where each of its joints is at an opening."""

    def act(self, data: Any, commands: tuple[float, ...]) -> None:
        """Take a frame's commands, once the servos have been aimed."""

    def state(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport: ...

    def fumble(self) -> None:
        """Lose hold of the disk."""


TOOL_MODELS: dict[type[Tool], Callable[[Rig, Any], ToolModel]] = {
    TwoJaws: JawsModel,
    SwingingFinger: FingerModel,
    Magnet: LifterModel,
    SuctionCup: LifterModel,
}


LINKAGE_MODELS: dict[type[Linkage], Callable[[Rig, Any], LinkageModel]] = {
    WristArm: ChainModel,
    ParallelArm: ParallelModel,
    TurnAndLift: CraneModel,
}


def add_arm(model: Element, rig: Rig) -> tuple[LinkageModel, ToolModel]:
    """Add the linkage, the tool and their servos, and return the first two."""
    arm, world = rig.arm, add(model, "worldbody")
    tool = TOOL_MODELS[type(rig.gripper)](rig, rig.gripper)
    linkage = LINKAGE_MODELS[type(arm)](rig, arm)
    hand = linkage.add_to(model, add_spindle(world))
    add_hand_box(hand, arm, "hand", palm_box(rig), 1 - tool.mass_share)
    tool.add_to(model, hand)
    for drive in joint_drives(rig):
        _add_servo(model, world, drive, arm.drives[drive.name], "hinge")
    for drive, joints in tool.drives.items():
        _add_servo(model, world, drive, joints, "slide")
    return linkage, tool


def _add_servo(
    model: Element, world: Element, drive: Drive, joints: tuple[str, ...], kind: str
) -> None:
    rotor = f"{drive.name} rotor"
    body = add_spindle(world)
    motor = {"armature": drive.inertia, "damping": drive.motor_damping}
    add(body, "joint", name=rotor, type=kind, axis=(1, 0, 0), range=drive.end_stops, **motor)
    tie(model, {**dict.fromkeys(joints, 1), rotor: -1}, slack=drive.play)
    add(
        add(model, "actuator"),
        "general",
        joint=rotor,
        gainprm=drive.stiffness,
        biastype="affine",
        biasprm=(0, -drive.stiffness, -drive.loop_damping),
        forcerange=(-drive.stall, drive.stall),
    )
