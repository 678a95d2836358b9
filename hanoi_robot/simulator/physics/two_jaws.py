"""Two jaws in MuJoCo: each slides on the hand, tied to the other and, on a claw, to an arc."""

from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Jaws, TwoJaws
from hanoi_robot.simulator.physics.drives import Drive
from hanoi_robot.simulator.physics.engine_state import ToolReport, Touch
from hanoi_robot.simulator.physics.mjcf import add, add_hand_box, tie_curve

PAD_PATCH_M = 0.002
"""The size of the patch over which a pad touches a disk, and so resists its twisting."""


class PinchingModel:
    """What the `ToolModel`s of all jaws share. One servo drives `slides`, whose sum is the gap."""

    mass_share = 0.1

    def __init__(self, rig: Rig, jaws: Jaws, slides: tuple[str, ...]) -> None:
        travel_deg = jaws.servo_deg(jaws.opening_mm) - jaws.servo_deg(0.0)
        drive = Drive(
            rig,
            "gripper",
            position=lambda servo_deg: jaws.grip_mm(servo_deg) / 1000,
            per_deg=jaws.opening_mm / travel_deg / 1000,
            stall=jaws.force_n,  # Of one pad.
        )
        self.drives = {drive: slides}
        self._arm = rig.arm
        self._jaws: Any = jaws
        self._slides = slides
        self._asked_mm: float | None = None

    def act(self, data: Any, commands: tuple[float, ...], disks: int) -> None:
        """Note the gap at which the jaws' servo, the model's last actuator, is now aimed."""
        self._asked_mm = float(data.ctrl[-1] * 1000)

    def report(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport:
        """Return the jaws' state. They hold the smallest disk that is pinched from both sides."""
        gap_mm = sum(float(data.joint(name).qpos[0]) for name in self._slides) * 1000
        pushed_left = {touch.other for touch in touches if touch.pinch == 1}
        pinched = pushed_left & {touch.other for touch in touches if touch.pinch == -1}
        disks = [int(name.removeprefix("disk ")) for name in pinched if name.startswith("disk ")]
        asked_mm = gap_mm if self._asked_mm is None else self._asked_mm
        return ToolReport(gap_mm, asked_mm, min(disks, default=None), touches)

    def fumble(self) -> None:
        """Do nothing, since the engine itself lets the disk through the pads."""

    def _make_pad(self, shape: Element) -> None:
        """Give a shape the pads' friction, which overrides that of whatever it touches."""
        sliding = self._jaws.pad_friction
        shape.attrib.update(
            priority="1", condim="4", friction=f"{sliding} {sliding * PAD_PATCH_M} 0"
        )


class JawsModel(PinchingModel):
    """The `ToolModel` for two jaws that move alike."""

    def __init__(self, rig: Rig, jaws: TwoJaws) -> None:
        self.inward = {"left jaw": -1, "right jaw": 1}
        super().__init__(rig, jaws, tuple(self.inward))

    def add_to(self, model: Element, hand: Element) -> None:
        """Add two jaws that slide in step. Those of a claw also draw back as they open."""
        add(add(model, "equality"), "joint", joint1="left jaw", joint2="right jaw")
        for (name, inward), box in zip(self.inward.items(), self._jaws.solids(0.0), strict=True):
            jaw = add(hand, "body")
            add(jaw, "joint", name=name, type="slide", axis=(0, -inward, 0), range=(0, 1))
            if self._jaws.swing:
                add(jaw, "joint", name=f"{name} setback", type="slide", axis=(-1, 0, 0))
                gaps_mm = np.linspace(0, self._jaws.opening_mm)
                setbacks_m = self._jaws.setback_mm(gaps_mm) / 1000
                tie_curve(model, name, gaps_mm / 2 / 1000, f"{name} setback", setbacks_m)
            self._make_pad(add_hand_box(jaw, self._arm, name, box, self.mass_share / 2))

    def positions(self, grip_mm: float) -> dict[str, float]:
        """Return the positions, in metres, of the jaws' slides and their servo at an opening."""
        gap_m = grip_mm / 1000
        positions = dict.fromkeys(self._slides, gap_m / 2) | {"gripper rotor": gap_m}
        if self._jaws.swing:
            setback_m = self._jaws.setback_mm(grip_mm) / 1000
            positions |= {f"{name} setback": setback_m for name in self._slides}
        return positions
