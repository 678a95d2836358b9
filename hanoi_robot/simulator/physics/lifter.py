"""A magnet or a cup in MuJoCo: a face on a sprung slide, which pulls on the disks below it."""

import math
from typing import Any
from xml.etree.ElementTree import Element

from hanoi_robot.rig import Rig
from hanoi_robot.rig.tools import Lifter
from hanoi_robot.rig.tools.lifter import N_PER_G
from hanoi_robot.simulator.holding_force import HoldingForce
from hanoi_robot.simulator.physics.drives import Drive
from hanoi_robot.simulator.physics.mjcf import ARM, add, add_hand_box, metres
from hanoi_robot.simulator.physics.state import ToolReport, Touch

FACE_SHARE, BODY_SHARE = 0.3, 0.05
"""Of the hand's mass: the sliding face, and each fixed part."""
SPRING_N_PER_M, DAMPING_N_S_PER_M = 20.0, 1.0
"""Assumed. The spring is light, so the tool presses with little more than its own weight."""
LETS_ANY_DISK_GO_MM = 10_000.0
FACE = "tool's face"


class LifterModel:
    """A `ToolModel`. The pull is a force between the face and each disk; friction does the rest."""

    def __init__(self, rig: Rig, tool: Lifter) -> None:
        self._rig, self._tool, self._hold = rig, tool, HoldingForce(rig, tool)
        self.inward = dict.fromkeys((FACE, *(box.name for box in tool.solids(0.0))), 0)
        self.mass_share = FACE_SHARE + BODY_SHARE * len(tool.solids(0.0))
        self.drives: dict[Drive, tuple[str, ...]] = {}
        self._pulled: int | None = None
        self._fumbled = False
        self._guide = rig.guide

    def add_to(self, model: Element, hand: Element) -> None:
        arm, tool = self._rig.arm, self._tool
        for box in tool.solids(0.0):
            # They end above the face, even when that is pressed right up.
            box = box._replace(drop_mm=box.drop_mm - 1)
            add_hand_box(add(hand, "body"), arm, box.name, box, BODY_SHARE)
        face = add(hand, "body", name=FACE, pos=metres(arm.hand_mm, 0, -tool.length_mm))
        spring = {"stiffness": SPRING_N_PER_M, "damping": DAMPING_N_S_PER_M, "springref": -0.005}
        add(face, "joint", type="slide", axis=(0, 0, 1), range=metres(0, tool.give_mm), **spring)
        shape = {"pos": metres(0, 0, 3), "size": metres(tool.diameter_mm / 2, 3)}
        mass_kg = FACE_SHARE * arm.hand_g / 1000
        add(face, "geom", name=FACE, type="cylinder", **shape, mass=mass_kg, contype=ARM, condim=4)

    def positions(self, grip_mm: float) -> dict[str, float]:
        return {}

    def act(self, data: Any, commands: tuple[float, ...]) -> None:
        disks, face = self._rig.disks, data.body(FACE)
        self._hold.step(commands)
        self._fumbled &= self._hold.switched_on
        face.xfrc_applied[:], self._pulled, most_n = 0, None, 0.0
        up = face.xmat.reshape(3, 3)[:, 2]
        for number in range(1, disks.count + 1):
            if (disk := self._body(data, number)) is None:
                break
            top_m = (disks.thickness_mm + disks.cone_height_mm) / 1000
            apart_mm = (face.xpos - disk.xpos - disk.xmat.reshape(3, 3)[:, 2] * top_m) * 1000
            gap_mm = float(apart_mm @ up)
            off_mm = math.sqrt(max(apart_mm @ apart_mm - gap_mm**2, 0.0))
            pull_n = self._hold.pull * self._tool.pull_n(self._guide, number, off_mm, gap_mm)
            weight_n = disks.mass_g(number) * N_PER_G
            pull_n *= pull_n > weight_n / 10 and not self._fumbled  # Or no stack could fall asleep.
            disk.xfrc_applied[:3] = up * pull_n
            face.xfrc_applied[:3] -= up * pull_n
            if pull_n > max(weight_n, most_n):
                self._pulled, most_n = number, pull_n

    def state(self, data: Any, touches: tuple[Touch, ...]) -> ToolReport:
        """The press of the face on the disk that it pulls is the hold itself, and no collision."""
        others = tuple(t for t in touches if (t.one, t.other) != (FACE, f"disk {self._pulled}"))
        asked_gap_mm = 0.0 if self._hold.switched_on else LETS_ANY_DISK_GO_MM
        return ToolReport(0.0, asked_gap_mm, self._pulled, others, self._hold.pull)

    def fumble(self) -> None:
        self._fumbled = True

    @staticmethod
    def _body(data: Any, disk: int) -> Any:
        try:
            return data.body(f"disk {disk}")
        except KeyError:  # Fewer disks are in play than the rig has.
            return None
