"""A magnet or a cup in MuJoCo: a face on a sprung slide, which pulls on the disks below it."""

import math
from typing import Any
from xml.etree.ElementTree import Element

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools.lifter import N_PER_G, Lifter
from hanoi_robot.simulator.holding_force import HoldingForce
from hanoi_robot.simulator.physics.drives import Drive
from hanoi_robot.simulator.physics.engine_state import ToolReport, Touch
from hanoi_robot.simulator.physics.mjcf import ARM, add, add_hand_box, metres

FACE = "tool's face"
FACE_HALF_MM = 3
FACE_SHARE = 0.3
BODY_SHARE = 0.05
"""The shares of the hand's mass that the sliding face has, and each fixed part."""
SPRING = {"stiffness": 20.0, "damping": 1.0, "springref": -0.005}
"""Assumed, in SI units. It is light, so the tool presses with little more than its own weight."""
LEAST_PULL = 0.1
"""A pull below this share of a disk's weight is left out, so that MuJoCo can let stacks sleep."""
LETS_ANY_DISK_GO_MM = 10_000.0


class LifterModel:
    """The `ToolModel` for a magnet or a cup. Its face pulls each disk, and friction holds that."""

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self.inward = dict.fromkeys((FACE, *(box.name for box in tool.solids(0.0))), 0)
        self.mass_share = FACE_SHARE + BODY_SHARE * len(tool.solids(0.0))
        self.drives: dict[Drive, tuple[str, ...]] = {}
        self._rig = rig
        self._tool = tool
        self._force = HoldingForce(rig, tool)
        self._held: int | None = None
        self._fumbled = False

    def add_to(self, model: Element, hand: Element) -> None:
        """Add the tool's fixed parts to the hand, and its face on a sprung slide."""
        arm = self._rig.arm
        for box in self._tool.solids(0.0):
            # A millimetre higher, they end above the face even when that is pressed right up.
            raised = box._replace(drop_mm=box.drop_mm - 1)
            add_hand_box(add(hand, "body"), arm, box.name, raised, BODY_SHARE)
        face = add(hand, "body", name=FACE, pos=metres(arm.hand_mm, 0, -self._tool.length_mm))
        add(
            face,
            "joint",
            type="slide",
            axis=(0, 0, 1),
            range=metres(0, self._tool.give_mm),
            **SPRING,
        )
        add(
            face,
            "geom",
            name=FACE,
            type="cylinder",
            pos=metres(0, 0, FACE_HALF_MM),
            size=metres(self._tool.diameter_mm / 2, FACE_HALF_MM),
            mass=FACE_SHARE * arm.hand_g / 1000,
            contype=ARM,
            condim=4,
        )

    def positions(self, grip_mm: float) -> dict[str, float]:
        """Return no joint positions, since the tool has no jaws to open."""
        return {}

    def act(self, data: Any, commands: tuple[float, ...], disks: int) -> None:
        """Apply this frame's pull between the face and each disk, and note which disk is held."""
        self._force.step(commands)
        if not self._force.switched_on:
            self._fumbled = False
        face = data.body(FACE)
        face.xfrc_applied[:] = 0
        lifting_n = {}
        for number in range(1, disks + 1):
            disk = data.body(f"disk {number}")
            pull_n = self._force.pull * self._full_pull_n(face, disk, number)
            weight_n = self._rig.disks.mass_g(number) * N_PER_G
            if self._fumbled or pull_n <= LEAST_PULL * weight_n:
                pull_n = 0.0
            disk.xfrc_applied[:3] = _up(face) * pull_n
            face.xfrc_applied[:3] -= _up(face) * pull_n
            if pull_n > weight_n:
                lifting_n[number] = pull_n
        self._held = max(lifting_n, key=lambda number: lifting_n[number], default=None)

    def report(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport:
        """Return the tool's state. The face's press on the disk that it holds is no contact."""
        others = tuple(t for t in touches if (t.one, t.other) != (FACE, f"disk {self._held}"))
        asked_gap_mm = 0.0 if self._force.switched_on else LETS_ANY_DISK_GO_MM
        return ToolReport(0.0, asked_gap_mm, self._held, others, self._force.pull)

    def fumble(self) -> None:
        """Stop pulling on the disks, until the tool has been switched off."""
        self._fumbled = True

    def _full_pull_n(self, face: Any, disk: Any, number: int) -> float:
        """Return the tool's pull at full force on a disk, given their two MuJoCo bodies."""
        top_m = (self._rig.disks.thickness_mm + self._rig.disks.cone_height_mm) / 1000
        apart_mm = (face.xpos - disk.xpos - _up(disk) * top_m) * 1000
        gap_mm = float(apart_mm @ _up(face))
        off_axis_mm = math.sqrt(max(apart_mm @ apart_mm - gap_mm**2, 0.0))
        return self._tool.pull_n(self._rig.guide, number, off_axis_mm, gap_mm)


def _up(body: Any) -> Any:
    """Return a MuJoCo body's own z axis, in world coordinates."""
    return body.xmat.reshape(3, 3)[:, 2]
