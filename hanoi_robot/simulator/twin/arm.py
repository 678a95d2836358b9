"""The twin's arm: from servo commands to a pose, and from the pose to where its parts are."""

import math
from functools import lru_cache
from typing import NamedTuple, Protocol

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.simulator.command_path import CommandPath
from hanoi_robot.simulator.twin.servos import Joints

STEEP_RAD = math.radians(20)


class Hand(NamedTuple):
    """Where the hand and the links are. Radii and heights are in the plane that the base turns."""

    base_cos: float
    base_sin: float
    hinges: list[tuple[float, float]]
    """The radius and the height of each link's root. The last is the wrist."""
    radius_mm: float
    """Of the grip centre."""
    z_mm: float
    """Of the grip centre."""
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
    def lower_end_mm(self) -> float:
        """The height of the lower end of the hand's axis: the wrist or the grip centre."""
        return min(self.z_mm, self.hinges[-1][1])

    @property
    def steep(self) -> bool:
        """Whether the hand is far from level, as in an arm that is folded up."""
        return abs(self.tilt_rad) > STEEP_RAD

    def to_hand(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        """Return how far a table point is ahead of the middle of the opening, and to its left."""
        ahead_mm = x_mm * self.base_cos + y_mm * self.base_sin - self.radius_mm
        return ahead_mm, y_mm * self.base_cos - x_mm * self.base_sin - self.side_mm

    def to_table(self, ahead_mm: float, left_mm: float) -> tuple[float, float]:
        """Return x and y of a point that is given from the middle of the tool's opening."""
        out_mm = self.radius_mm + ahead_mm
        aside_mm = left_mm + self.side_mm
        return (
            out_mm * self.base_cos - aside_mm * self.base_sin,
            out_mm * self.base_sin + aside_mm * self.base_cos,
        )


class ToolDrive(Protocol):
    """The part of a simulated tool that follows its commands: a servo, or a switched force."""

    gap_mm: float
    """The gap that the jaws would have if they were empty."""
    pull: float
    """The share of its full force with which a magnet or a cup holds."""

    def step(self, commands: tuple[float, ...]) -> None:
        """Follow the commands for one frame."""


class ModelArm:
    """An arm that follows its servos' commands, starting still in a pose. It touches nothing."""

    def __init__(self, rig: Rig, pose: Pose, tool: ToolDrive) -> None:
        self.pose = pose
        self.tool = tool
        self._arm = rig.arm
        self._joints = Joints(rig, pose)
        self._command_path = CommandPath(rig)
        self._lengths_mm = [link.length_mm for link in rig.arm.links]
        # These two are slow, and the gap stays the same for most of a move.
        self._setback_mm = lru_cache(1)(rig.gripper.setback_mm)
        self._side_mm = lru_cache(1)(rig.gripper.side_mm)
        self._last_inputs: object = None

    def step(
        self, commands: tuple[float, ...], load_g: float, *, supported: bool, lying: bool
    ) -> None:
        """Follow the commands for one frame, with `load_g` in the tool, and update `pose`.

        The arm's weight may be `supported` by a person, or the arm `lying` on its resting place.
        """
        commands = self._command_path.step(commands)
        self.tool.step(commands)
        inputs = commands, load_g, supported, lying, self.pose, self.tool.gap_mm, self._joints.state
        if inputs == self._last_inputs:  # The last frame changed nothing, so neither will this.
            return
        self._last_inputs = inputs
        weights_nm = self._arm.gravity_nm(self.pose.angles_deg, load_g)
        if supported:
            weights_nm = (0.0,) * len(weights_nm)
        elif lying:
            weights_nm = self._joints.prop_up(weights_nm)
        driven_deg = self._joints.step(commands, self.pose, weights_nm, load_g)
        self.pose = Pose(*self._arm.pose_deg(driven_deg), self.tool.gap_mm)

    def hand(self, pose: Pose, least_gap_mm: float) -> Hand:
        """Return where the hand is in a pose. A held disk keeps the jaws `least_gap_mm` apart."""
        gap_mm = max(pose.grip_mm, least_gap_mm)
        setback_mm = float(self._setback_mm(gap_mm))
        lengths_mm = [*self._lengths_mm[:-1], self._lengths_mm[-1] - setback_mm]
        slopes = map(math.radians, self._arm.slopes_deg(pose.angles_deg))
        out_mm = self._arm.root_mm[0]
        up_mm = float(self._arm.root_height_mm(pose.angles_deg))
        hinges = []
        for length_mm, slope in zip(lengths_mm, slopes, strict=True):
            hinges.append((out_mm, up_mm))
            out_mm += length_mm * math.cos(slope)
            up_mm += length_mm * math.sin(slope)
        return Hand(
            base_cos=math.cos(math.radians(pose.base_deg)),
            base_sin=math.sin(math.radians(pose.base_deg)),
            hinges=hinges,
            radius_mm=out_mm,
            z_mm=up_mm,
            tilt_rad=slope,
            gap_mm=pose.grip_mm,
            setback_mm=setback_mm,
            side_mm=float(self._side_mm(gap_mm)),
            pull=self.tool.pull,
        )
