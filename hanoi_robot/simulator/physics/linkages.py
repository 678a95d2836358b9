"""Each kind of arm as MuJoCo bodies and joints, without its servos or its tool."""

from abc import ABC, abstractmethod
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.linkages import Link
from hanoi_robot.simulator.physics.drives import PIVOT_FRICTION, joint_drives
from hanoi_robot.simulator.physics.mjcf import ARM, add, make_light, metres, tie

HORN_KG_M2 = 2e-4
"""For a bare horn. It is about a tenth of what its servo's own rotor adds."""


class LinkageModel(ABC):
    """Has a MuJoCo joint for each of `Linkage.pose_joints`, under the same name."""

    def __init__(self, rig: Rig, arm: Any) -> None:
        self._rig = rig
        self._arm = arm
        self._friction = {drive.name: drive.stall * PIVOT_FRICTION for drive in joint_drives(rig)}

    def add_to(self, model: Element, turntable: Element) -> Element:
        """Add the joints and the links, and return the hand's body, which has no shapes yet."""
        add(turntable, "joint", name="base", axis=(0, 0, 1), frictionloss=self._friction["base"])
        return self._add_links(model, turntable)

    def positions(self, pose: Pose) -> dict[str, float]:
        """Return where each of its MuJoCo joints is in a pose."""
        return dict(zip(self._arm.pose_joints, np.radians(pose.angles_deg), strict=True))

    @abstractmethod
    def _add_links(self, model: Element, turntable: Element) -> Element: ...

    def _add_hinge(self, body: Element, name: str) -> Element:
        friction = self._friction.get(name, 0)
        return add(body, "joint", name=name, axis=(0, -1, 0), frictionloss=friction)

    def _add_rod(self, body: Element, link: Link) -> Element:
        """Give a body the shape of a link, and return a new body at the link's far end."""
        end = metres(link.length_mm, 0, 0)
        shape = {"fromto": (0, 0, 0, *end), "size": metres(self._arm.link_width_mm / 2)}
        mass_kg = link.mass_g / 1000
        add(body, "geom", name=link.name, type="capsule", **shape, mass=mass_kg, contype=ARM)
        return add(body, "body", pos=end)


class ChainModel(LinkageModel):
    """An arm with a hinge at the root of every link."""

    def _add_links(self, model: Element, turntable: Element) -> Element:
        radius_mm, height_mm = self._arm.root_mm
        body = add(turntable, "body", pos=metres(radius_mm, 0, height_mm))
        _, *hinges, wrist = self._arm.pose_joints
        for hinge, link in zip(hinges, self._arm.links, strict=False):
            self._add_hinge(body, hinge)
            body = self._add_rod(body, link)
        self._add_hinge(body, wrist)
        return body


class ParallelModel(ChainModel):
    """A chain whose parallelograms keep the hand level."""

    def _add_links(self, model: Element, turntable: Element) -> Element:
        tie(model, dict.fromkeys(self._arm.pose_joints[1:], 1), slack=0)
        return super()._add_links(model, turntable)


class CraneModel(LinkageModel):
    """A rigid boom on a carriage, which rises as the lift's horn turns."""

    def positions(self, pose: Pose) -> dict[str, float]:
        _, lift_deg = pose.angles_deg
        return super().positions(pose) | {"carriage": self._arm.rise_mm(lift_deg) / 1000}

    def _add_links(self, model: Element, turntable: Element) -> Element:
        horn = self._add_hinge(make_light(add(turntable, "body")), "lift")
        horn.set("armature", str(HORN_KG_M2))  # MuJoCo's ties are soft between light bodies.
        carriage = add(turntable, "body", pos=metres(0, 0, self._arm.height_mm))
        add(carriage, "joint", name="carriage", type="slide", axis=(0, 0, 1))

        # MuJoCo ties two joints by a quartic.
        lift = self._rig.joints["lift"]
        angles_deg = np.linspace(lift.min_deg, lift.max_deg)
        rises_m = self._arm.rise_mm(angles_deg) / 1000
        quartic = np.polynomial.polynomial.polyfit(np.radians(angles_deg), rises_m, 4)
        add(add(model, "equality"), "joint", joint1="carriage", joint2="lift", polycoef=quartic)
        return self._add_rod(carriage, self._arm.links[0])
