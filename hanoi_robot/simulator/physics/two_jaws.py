"""Two jaws in MuJoCo: each slides on the hand, tied to the other and, on a claw, to an arc."""

import math
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Jaws, TwoJaws
from hanoi_robot.simulator.physics.drives import Drive
from hanoi_robot.simulator.physics.mjcf import add, add_hand_box
from hanoi_robot.simulator.physics.state import ToolReport, Touch


class PinchingModel:
    """What the `ToolModel`s of jaws share. One servo drives `joints`, which add up to the gap."""

    mass_share = 0.1

    def __init__(self, rig: Rig, jaws: Jaws, joints: tuple[str, ...]) -> None:
        travel_deg = jaws.servo_deg(jaws.opening_mm) - jaws.servo_deg(0.0)
        drive = Drive(
            "gripper",
            rig.servos["gripper"],
            position=lambda servo_deg: jaws.grip_mm(servo_deg) / 1000,
            per_deg=jaws.opening_mm / travel_deg / 1000,
            stall=jaws.force_n,  # Of one pad.
        )
        self.drives, self._joints, self._asked_mm = {drive: joints}, joints, math.nan

    def act(self, data: Any, commands: tuple[float, ...]) -> None:
        self._asked_mm = float(data.ctrl[-1] * 1000)

    def state(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport:
        gap_mm = sum(float(data.joint(name).qpos[0]) for name in self._joints) * 1000
        pinches = {(touch.pinch, touch.other) for touch in touches if touch.other[:5] == "disk "}
        held = [int(other[5:]) for way, other in pinches if way == 1 and (-1, other) in pinches]
        asked_mm = gap_mm if math.isnan(self._asked_mm) else self._asked_mm
        return ToolReport(gap_mm, asked_mm, min(held, default=None), touches)

    def fumble(self) -> None:
        """The engine lets the disk through the pads."""


def make_pad(shape: Element, jaws: Jaws) -> None:
    """Have the pad's own friction decide. It resists a twist over a patch of 2 mm or so."""
    friction = f"{jaws.pad_friction} {jaws.pad_friction * 0.002} 0"
    shape.attrib.update(priority="1", condim="4", friction=friction)


class JawsModel(PinchingModel):
    """A `ToolModel`. The two sliding joints add up to the gap."""

    def __init__(self, rig: Rig, jaws: TwoJaws) -> None:
        self._arm, self._jaws = rig.arm, jaws
        self.inward = {"left jaw": -1, "right jaw": 1}
        self.joints = tuple(self.inward)
        super().__init__(rig, jaws, self.joints)

    def add_to(self, model: Element, hand: Element) -> None:
        jaws, ties = self._jaws, add(model, "equality")
        add(ties, "joint", joint1=self.joints[0], joint2=self.joints[1])
        for (name, inward), box in zip(self.inward.items(), jaws.solids(0.0), strict=True):
            jaw = add(hand, "body")
            add(jaw, "joint", name=name, type="slide", axis=(0, -inward, 0), range=(0, 1))
            if jaws.swing:  # MuJoCo ties joints by a quartic, so one is fitted to the arc.
                gaps_mm = np.linspace(0, jaws.opening_mm)
                arc = np.polynomial.polynomial.polyfit(
                    gaps_mm / 2000, jaws.setback_mm(gaps_mm) / 1000, 4
                )
                add(jaw, "joint", name=f"{name} setback", type="slide", axis=(-1, 0, 0))
                add(ties, "joint", joint1=f"{name} setback", joint2=name, polycoef=arc)
            make_pad(add_hand_box(jaw, self._arm, name, box, self.mass_share / 2), jaws)

    def positions(self, grip_mm: float) -> dict[str, float]:
        setback = self._jaws.setback_mm(grip_mm) / 1000
        setbacks = {f"{name} setback": setback for name in self.joints if self._jaws.swing}
        rotor = {"gripper rotor": grip_mm / 1000}
        return dict.fromkeys(self.joints, grip_mm / 2000) | setbacks | rotor
