"""Each kind of arm as MuJoCo bodies and joints, without its servos or its tool."""

from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.linkages import Link, Linkage, ParallelArm, TurnAndLift, WristArm
from hanoi_robot.simulator.physics.drives import PIVOT_FRICTION, joint_drives
from hanoi_robot.simulator.physics.mjcf import ARM, add, add_light_body, metres, tie_curve, tie_sum

HORN_KG_M2 = 2e-4
"""The inertia of a bare horn. It is about a tenth of what its servo's own rotor adds."""
SHORTEST_ROD_MM = 0.01
"""MuJoCo refuses a rod of no length, such as the boom of a crane whose hand starts at the mast."""


class ChainModel:
    """An arm with a hinge at the root of every link, named as in `Linkage.pose_joints`."""

    def __init__(self, rig: Rig, arm: Any) -> None:
        self._rig = rig
        self._arm = arm
        self._friction = {drive.name: drive.stall * PIVOT_FRICTION for drive in joint_drives(rig)}

    def add_to(self, model: Element, turntable: Element) -> Element:
        """Add the joints and the links, and return the hand's body, which has no shapes yet."""
        add(turntable, "joint", name="base", axis=(0, 0, 1), frictionloss=self._friction["base"])
        return self._add_links(model, turntable)

    def positions(self, pose: Pose) -> dict[str, float]:
        """Return the position of each of the arm's MuJoCo joints in a pose."""
        return dict(zip(self._arm.pose_joints, np.radians(pose.angles_deg), strict=True))

    def _add_links(self, model: Element, turntable: Element) -> Element:
        """Add a hinge and a rod for each link, from the shoulder out. Return the hand's body."""
        radius_mm, height_mm = self._arm.root_mm
        body = add(turntable, "body", pos=metres(radius_mm, 0, height_mm))
        _, *hinges, wrist = self._arm.pose_joints
        for hinge, link in zip(hinges, self._arm.links, strict=False):
            self._add_hinge(body, hinge)
            body = self._add_rod(body, link)
        self._add_hinge(body, wrist)
        return body

    def _add_hinge(self, body: Element, name: str, **attributes: float) -> None:
        """Hinge a body so that a positive angle raises it. A driven hinge has some friction."""
        add(
            body,
            "joint",
            name=name,
            axis=(0, -1, 0),
            frictionloss=self._friction.get(name, 0),
            **attributes,
        )

    def _add_rod(self, body: Element, link: Link) -> Element:
        """Give a body the shape of a link, and return a new body at the link's far end."""
        add(
            body,
            "geom",
            name=link.name,
            type="capsule",
            fromto=metres(0, 0, 0, max(link.length_mm, SHORTEST_ROD_MM), 0, 0),
            size=metres(self._arm.link_width_mm / 2),
            mass=link.mass_g / 1000,
            contype=ARM,
        )
        return add(body, "body", pos=metres(link.length_mm, 0, 0))


class ParallelModel(ChainModel):
    """A chain whose parallelograms keep the hand level."""

    def _add_links(self, model: Element, turntable: Element) -> Element:
        """Add the chain with its hinges' angles tied to a sum of 0. Return the hand's body."""
        tie_sum(model, dict.fromkeys(self._arm.pose_joints[1:], 1), slack=0)
        return super()._add_links(model, turntable)


class CraneModel(ChainModel):
    """A rigid boom on a carriage, which rises as the lift's horn turns."""

    def positions(self, pose: Pose) -> dict[str, float]:
        """Return the angles of the base and the lift in a pose, and the carriage's rise."""
        _, lift_deg = pose.angles_deg
        return super().positions(pose) | {"carriage": self._arm.rise_mm(lift_deg) / 1000}

    def _add_links(self, model: Element, turntable: Element) -> Element:
        """Add the lift's horn, the carriage that it raises and the boom. Return the hand's body."""
        # MuJoCo's ties are soft between light bodies, so the horn needs its inertia.
        self._add_hinge(add_light_body(turntable), "lift", armature=HORN_KG_M2)
        carriage = add(turntable, "body", pos=metres(0, 0, self._arm.height_mm))
        add(carriage, "joint", name="carriage", type="slide", axis=(0, 0, 1))
        lift = self._rig.joints["lift"]
        angles_deg = np.linspace(lift.min_deg, lift.max_deg)
        rises_m = self._arm.rise_mm(angles_deg) / 1000
        tie_curve(model, "lift", np.radians(angles_deg), "carriage", rises_m)
        return self._add_rod(carriage, self._arm.links[0])


LINKAGE_MODELS: dict[type[Linkage], type[ChainModel]] = {
    WristArm: ChainModel,
    ParallelArm: ParallelModel,
    TurnAndLift: CraneModel,
}
