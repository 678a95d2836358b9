"""The twin's arm: from servo commands to a pose, and from the pose to where its parts are."""

import math
from typing import NamedTuple, Protocol

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.simulator.command_path import CommandPath
from hanoi_robot.simulator.twin.servos import Joints

STEEP_RAD = math.radians(20)


class Hand(NamedTuple):
    """Where the arm's parts are. Radii and heights are in the plane that the base turns."""

    cos: float
    sin: float
    hinges: list[tuple[float, float]]
    """From the first to the wrist."""
    radius_mm: float
    z_mm: float
    tilt_rad: float
    gap_mm: float
    """The gap that the jaws would have if they were empty."""
    setback_mm: float
    """How far a claw has drawn the grip centre back towards the palm."""
    side_mm: float
    """How far the middle of the opening is to the left of the hand's axis."""
    pull: float
    """The share of its full force with which a magnet or a cup holds."""

    @property
    def wrist(self) -> tuple[float, float]:
        return self.hinges[-1]

    @property
    def slope(self) -> float:
        """The hand's rise over its run. It serves only while the hand is not `steep`."""
        return math.tan(self.tilt_rad)

    @property
    def steep(self) -> bool:
        """Whether the hand is far from level, as in an arm that is folded up."""
        return abs(self.tilt_rad) > STEEP_RAD

    def local(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        """Return how far a point is ahead of the middle of the opening, and to its left."""
        ahead_mm = x_mm * self.cos + y_mm * self.sin - self.radius_mm
        return ahead_mm, y_mm * self.cos - x_mm * self.sin - self.side_mm

    def placed(self, ahead_mm: float, left_mm: float) -> tuple[float, float]:
        """The reverse of `local`."""
        out_mm, left_mm = self.radius_mm + ahead_mm, left_mm + self.side_mm
        return out_mm * self.cos - left_mm * self.sin, out_mm * self.sin + left_mm * self.cos


class ToolDrive(Protocol):
    """What follows a tool's commands."""

    gap_mm: float
    """The gap that the jaws would have if they were empty."""
    pull: float
    """The share of its full force with which a magnet or a cup holds."""

    def step(self, commands: tuple[float, ...]) -> None:
        """Let a frame pass."""


class ModelArm:
    """Starts still in a pose."""

    def __init__(self, rig: Rig, pose: Pose, tool: ToolDrive) -> None:
        self._rig, self.pose, self.tool = rig, pose, tool
        self._joints = Joints(rig, driven_deg(rig, self.pose).tolist())
        self._command_path = CommandPath(rig)
        self._root_mm, self._lengths_mm = rig.arm.root_mm, [k.length_mm for k in rig.arm.links]

    def step(
        self, commands: tuple[float, ...], load_g: float, *, carried: bool, lying: bool
    ) -> None:
        """Let a frame pass. The arm may be `carried` by a person, or `lying` on its support."""
        arm = self._rig.arm
        commands = self._command_path.step(commands)
        weights_nm = arm.gravity_nm(self.pose.angles_deg, load_g)
        if carried:
            weights_nm = (0.0,) * len(weights_nm)
        elif lying:
            weights_nm = self._joints.prop_up(weights_nm)
        angles_deg = arm.pose_deg(self._joints.step(commands, self.pose, weights_nm, load_g))
        self.tool.step(commands)
        self.pose = Pose(*angles_deg, self.tool.gap_mm)

    def hand(self, pose: Pose, least_gap_mm: float) -> Hand:
        """Locate the parts. A disk in the jaws keeps a claw from closing further."""
        *lengths_mm, hand_mm = self._lengths_mm
        tool, gap_mm = self._rig.gripper, max(pose.grip_mm, least_gap_mm)
        setback_mm, side_mm = float(tool.setback_mm(gap_mm)), float(tool.side_mm(gap_mm))
        lengths_mm.append(hand_mm - setback_mm)
        (out_mm, up_mm), hinges = self._root_mm, []
        up_mm = float(self._rig.arm.root_height_mm(pose.angles_deg))
        slopes = map(math.radians, self._rig.arm.slopes_deg(pose.angles_deg))
        for length_mm, slope in zip(lengths_mm, slopes, strict=True):
            hinges.append((out_mm, up_mm))
            out_mm += length_mm * math.cos(slope)
            up_mm += length_mm * math.sin(slope)
        base = math.radians(pose.base_deg)
        heading = math.cos(base), math.sin(base)
        return Hand(
            *heading,
            hinges,
            out_mm,
            up_mm,
            slope,
            pose.grip_mm,
            setback_mm,
            side_mm,
            self.tool.pull,
        )
