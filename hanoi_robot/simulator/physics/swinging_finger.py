"""A fixed and a swinging finger in MuJoCo. Each step of a finger's face is a box."""

from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import SwingingFinger
from hanoi_robot.simulator.physics.mjcf import ARM, add, add_light_body, metres
from hanoi_robot.simulator.physics.two_jaws import PinchingModel

FINGERS = {"fixed": 1, "moving": -1}
"""The way that each finger presses on a disk: 1 is to the arm's left."""


class FingerModel(PinchingModel):
    """The `ToolModel` for a swinging finger. Its hinge follows a slide that stands for the gap."""

    def __init__(self, rig: Rig, tool: SwingingFinger) -> None:
        super().__init__(rig, tool, ("opening",))
        self.inward = {
            f"{finger} finger {step}": way
            for finger, way in FINGERS.items()
            for step in range(1, len(tool.faces) + 1)
        }
        gaps_mm = np.linspace(rig.disks.diameters_mm[0] / 2, tool.opening_mm)
        angles_rad = np.radians(tool.servo_deg(gaps_mm))
        self._hinge_rad = np.polynomial.Polynomial.fit(gaps_mm / 1000, angles_rad, 4).convert()

    def add_to(self, model: Element, hand: Element) -> None:
        """Add the slide that the servo drives, and both fingers, the moving one on its hinge."""
        slide = add_light_body(hand)
        add(slide, "joint", name="opening", type="slide", axis=(0, 1, 0), armature=0.02)
        self._add_finger(hand, "fixed")
        add(self._add_finger(hand, "moving"), "joint", name="finger", axis=(0, 0, 1), armature=1e-4)
        add(
            add(model, "equality"),
            "joint",
            joint1="finger",
            joint2="opening",
            polycoef=self._hinge_rad.coef,
        )

    def positions(self, grip_mm: float) -> dict[str, float]:
        """Return the positions of the slide, its servo and the finger's hinge at an opening."""
        gap_m = grip_mm / 1000
        return {"opening": gap_m, "gripper rotor": gap_m, "finger": float(self._hinge_rad(gap_m))}

    def _add_finger(self, hand: Element, name: str) -> Element:
        """Add the "fixed" or the "moving" finger as a row of boxes, and return its body."""
        tool = self._jaws
        pivot_ahead_mm, pivot_left_mm = tool.pivot_mm
        finger = add(hand, "body", pos=metres(self._arm.hand_mm + pivot_ahead_mm, pivot_left_mm, 0))
        for step, (start_mm, end_mm, off_axis_mm) in enumerate(tool.faces, start=1):
            left_mm = -FINGERS[name] * (off_axis_mm + tool.pad_thickness_mm / 2)
            sizes = metres(end_mm - start_mm, tool.pad_thickness_mm, tool.pad_height_mm)
            box = add(
                finger,
                "geom",
                name=f"{name} finger {step}",
                type="box",
                pos=metres((start_mm + end_mm) / 2 - pivot_ahead_mm, left_mm - pivot_left_mm, 0),
                size=np.divide(sizes, 2),
                mass=self.mass_share * self._arm.hand_g / 1000 / len(self.inward),
                contype=ARM,
            )
            self._make_pad(box)
        return finger
