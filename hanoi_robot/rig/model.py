"""The whole rig file. docs/rig-file.md describes every key."""

from typing import Annotated, Literal

from pydantic import Field

from hanoi_robot.rig.guides import Guide, guide_for
from hanoi_robot.rig.linkages import LINKAGES, Linkage
from hanoi_robot.rig.puzzle import Disks, MotionSettings, Pegs, Rest
from hanoi_robot.rig.servos import SERVOS, Joint, Servo
from hanoi_robot.rig.table import Kinds, Table
from hanoi_robot.rig.tools import TOOLS, Grasp, Tool
from hanoi_robot.rig.wiring import Wiring

FORMAT_VERSION = 1
BackendName = Literal["sim", "physics", "serial", "gpio", "pwm", "pca9685", "feetech"]
Percent = Annotated[float, Field(ge=0, le=90)]


class Tolerances(Table):
    """How far, either way, a real arm may differ from its description."""

    zero_deg: Annotated[float, Field(ge=0, le=20)] = 0.2
    scale_percent: Percent = 0.1
    play_deg: Annotated[float, Field(ge=0, le=10)] = 0.1
    sag_percent: Percent = 3.0
    lag_percent: Percent = 25.0
    friction_percent: Percent = 15.0
    peg_mm: Annotated[float, Field(ge=0, le=50)] = 1.0

    def times(self, factor: float) -> "Tolerances":
        """Return the tolerances scaled by a factor, except the lag's.

        Each is capped at 90, so that a percentage cannot turn the figure that it varies negative.
        """
        scaled = {key: min(value * factor, 90.0) for key, value in self if key != "lag_percent"}
        return self.but(**scaled)


class Rig(Table):
    """An arm, its puzzle and its wiring. A calibration, applied, gives another `Rig`."""

    version: Literal[1]
    name: Annotated[str, Field(pattern=r"^\w([\w. -]{0,62}\w)?$")]
    backend: BackendName = "sim"
    arm: Annotated[Linkage, Kinds(*LINKAGES)]
    joints: dict[str, Joint]
    servos: Annotated[dict[str, Annotated[Servo, Kinds(*SERVOS)]], Field(max_length=8)]
    gripper: Annotated[Tool, Kinds(*TOOLS)]
    rest: Rest
    disks: Disks
    pegs: Pegs
    motion: MotionSettings
    tolerances: Tolerances = Field(default_factory=Tolerances)
    wiring: Wiring = Field(default_factory=Wiring)

    def has_tables(self, *names: str) -> bool:
        """Say whether these tables exist. A file that is being checked lacks its invalid ones."""
        return all(hasattr(self, name) for name in names)

    @property
    def guide(self) -> Guide:
        """What centres the disks."""
        return guide_for(self.disks, self.pegs)

    @property
    def reports(self) -> bool:
        """Whether every servo tells where it is."""
        return all(servo.reports for servo in self.servos.values())

    @property
    def measured_joints(self) -> tuple[str, ...]:
        """The joints whose angles the host reads: all of them, or none if any servo cannot tell."""
        return self.arm.joint_names if self.reports else ()

    @property
    def has_friction(self) -> bool:
        """Whether the servo of any joint has friction."""
        return any(self.servos[name].has_friction for name in self.arm.joint_names)

    @property
    def closed_loop(self) -> bool:
        """Whether the servos' goals are trimmed from their readings. That needs their friction."""
        return self.reports and self.has_friction

    @property
    def may_start_tilted(self) -> bool:
        """Whether a travel may begin with a tilted hand: from rest, or from a measured pose."""
        return self.rest.tilt_deg > 0 or self.reports

    @property
    def grip_height_mm(self) -> float:
        """The grip centre's height above the underside of a disk that is carried."""
        return self.gripper.grip_height_mm(self.disks, self.motion)

    @property
    def lowest_grip_mm(self) -> float:
        """The grip centre's height above a disk's underside, while the tool takes hold of it."""
        return self.grip_height_mm - self.gripper.press_mm

    def grasp(self, disk: int) -> Grasp:
        """Return what the tool is told, to handle a disk."""
        return self.gripper.grasp(self.disks.diameter_mm(disk), self.guide.play_mm, self.motion)

    def grip_depth_mm(self, disk: int) -> float:
        """Return how far behind the grip centre a disk is held.

        The rig's setting is for the smallest disk. A claw draws back as it opens for a wider one,
        and that takes the place of some of the depth.
        """
        smallest_mm = self.gripper.setback_mm(self.disks.diameter_mm(1))
        drawn_back_mm = float(self.gripper.setback_mm(self.disks.diameter_mm(disk)) - smallest_mm)
        return max(self.motion.grip_depth_mm - max(drawn_back_mm, 0.0), 0.0)
