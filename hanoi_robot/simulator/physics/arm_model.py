"""The arm in MuJoCo: a chain of free links, each tied to its servo's rotor with some slack."""

from collections.abc import Callable
from typing import Any, Protocol
from xml.etree.ElementTree import Element

from hanoi_robot.rig import Rig
from hanoi_robot.rig.mechanics import SPIN_UP_S
from hanoi_robot.rig.solids import palm_box
from hanoi_robot.rig.tools import Magnet, SuctionCup, SwingingFinger, Tool, TwoJaws
from hanoi_robot.simulator.physics.drives import Drive, joint_drives
from hanoi_robot.simulator.physics.engine_state import ToolReport, Touch
from hanoi_robot.simulator.physics.lifter import LifterModel
from hanoi_robot.simulator.physics.linkages import LINKAGE_MODELS, ChainModel
from hanoi_robot.simulator.physics.mjcf import add, add_hand_box, add_light_body, tie_sum
from hanoi_robot.simulator.physics.swinging_finger import FingerModel
from hanoi_robot.simulator.physics.two_jaws import JawsModel


class ToolModel(Protocol):
    """One kind of tool in MuJoCo. `data` is always the engine's `MjData`."""

    inward: dict[str, int]
    """For each of its shapes, the way that it pinches a disk: 1 is to the left, and 0 is none."""
    mass_share: float
    """Its share of the hand's mass."""
    drives: dict[Drive, tuple[str, ...]]
    """Its servos, each with the sliding joints whose sum it sets."""

    def add_to(self, model: Element, hand: Element) -> None:
        """Add the tool's bodies and joints to the hand's body."""

    def positions(self, grip_mm: float) -> dict[str, float]:
        """Return the position of each of the tool's joints at an opening."""

    def act(self, data: Any, commands: tuple[float, ...], disks: int) -> None:
        """Take a frame's commands, after the servos were aimed. This many `disks` are in play."""

    def report(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport:
        """Return the tool's state at the end of a frame that had these contacts."""

    def fumble(self) -> None:
        """Lose hold of the disk."""


TOOL_MODELS: dict[type[Tool], Callable[[Rig, Any], ToolModel]] = {
    TwoJaws: JawsModel,
    SwingingFinger: FingerModel,
    Magnet: LifterModel,
    SuctionCup: LifterModel,
}


def add_arm(model: Element, rig: Rig) -> tuple[ChainModel, ToolModel]:
    """Add the linkage, the tool and their servos to a MuJoCo model, and return the first two."""
    world = add(model, "worldbody")
    tool = TOOL_MODELS[type(rig.gripper)](rig, rig.gripper)
    linkage = LINKAGE_MODELS[type(rig.arm)](rig, rig.arm)
    hand = linkage.add_to(model, add_light_body(world, sleep="never"))
    add_hand_box(hand, rig.arm, "hand", palm_box(rig), 1 - tool.mass_share)
    tool.add_to(model, hand)
    for drive in joint_drives(rig):
        _add_servo(model, world, drive, rig.arm.drives[drive.name], "hinge")
    for drive, joints in tool.drives.items():
        _add_servo(model, world, drive, joints, "slide")
    return linkage, tool


def _add_servo(
    model: Element, world: Element, drive: Drive, joints: tuple[str, ...], joint_type: str
) -> None:
    """Add a rotor under a position loop, and tie the sum of `joints` to it, with play."""
    rotor = f"{drive.name} rotor"
    add(
        add_light_body(world, sleep="never"),
        "joint",
        name=rotor,
        type=joint_type,
        axis=(1, 0, 0),
        range=drive.end_stops,
        armature=drive.motor_damping * SPIN_UP_S,
        damping=drive.motor_damping,
    )
    tie_sum(model, dict.fromkeys(joints, 1) | {rotor: -1}, slack=drive.play)
    add(
        add(model, "actuator"),
        "general",
        joint=rotor,
        gainprm=drive.stiffness,
        biastype="affine",
        biasprm=(0, -drive.stiffness, -drive.loop_damping),
        forcerange=(-drive.stall, drive.stall),
    )
