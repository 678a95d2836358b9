"""The table, the plinths and the disks in MuJoCo. `guides/` adds pegs or nesting cones to them."""

import math
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.shapes import Block, Station
from hanoi_robot.rig.solids import plinths, rest_block, stations
from hanoi_robot.simulator.physics.mjcf import ARM, BORE, DISK, add, metres
from hanoi_robot.simulator.world import DiskPlace

BORE_WEDGES = 16
POST_SIDES = 24
BURIED_MM = 20

Profile = list[tuple[float, float]]
"""The outline of a round shape: its radius and height, in millimetres, at each corner."""


class PuzzleModel:
    """A puzzle of plain disks on bare plinths. A subclass adds what centres the disks."""

    def __init__(self, rig: Rig, guide: Any) -> None:
        self.pegs = stations(rig)
        self._rig = rig
        self._guide = guide

    def add_to(self, model: Element, arrangement: Arrangement) -> None:
        """Add the table and all that stands on it to a MuJoCo model. The disks come last."""
        world = add(model, "worldbody")
        # A calibration can find the floor of a puzzle without plinths a little under the table.
        table_mm = min(0.0, *(peg.floor_mm for peg in self.pegs.values()))
        add(
            world,
            "geom",
            name="table",
            type="plane",
            size=(0, 0, 1),
            pos=metres(0, 0, table_mm),
            conaffinity=ARM | DISK,
        )
        for block in (*plinths(self._rig), rest_block(self._rig)):
            if block.top_mm > table_mm:
                _add_block(world, block)
        bodies = {n: self._add_disk(world, arrangement, n) for n in range(1, arrangement.disks + 1)}
        self._add_guide(model, world, bodies)

    def is_on_stack(self, peg: Station, disk: DiskPlace) -> bool:
        """Say whether a disk counts as on a stack: it is near the axis, and not off the plinth."""
        above_floor = disk.z_mm > peg.floor_mm - self._rig.disks.thickness_mm / 2
        return disk.off_axis_mm(peg) < self._rig.disks.diameters_mm[-1] / 2 and above_floor

    def _add_guide(self, model: Element, world: Element, disks: dict[int, Element]) -> None:
        """Add what centres the disks, to the scenery and to each disk's body. Here, nothing."""

    def _add_disk(self, world: Element, arrangement: Arrangement, number: int) -> Element:
        """Add a free disk on its stack. Return its body, whose origin is under its middle.

        Everything but a peg or a cone meets it as a plain cylinder, which is far quicker.
        """
        disks = self._rig.disks
        name = f"disk {number}"
        peg = self.pegs[arrangement.peg_of(number)]
        z_mm = peg.floor_mm + arrangement.stack(peg.name).index(number) * disks.thickness_mm
        body = add(world, "body", name=name, pos=metres(peg.x_mm, peg.y_mm, z_mm))
        add(body, "freejoint")
        radius, hole_radius, half = metres(
            disks.diameter_mm(number) / 2, disks.hole_mm / 2, disks.thickness_mm / 2
        )
        mass_kg = disks.mass_g(number) / 1000
        spin = mass_kg * (radius**2 + hole_radius**2) / 2
        tumble = spin / 2 + mass_kg * half**2 / 3
        add(body, "inertial", pos=(0, 0, half), mass=mass_kg, diaginertia=(tumble, tumble, spin))
        add(
            body,
            "geom",
            name=name,
            type="cylinder",
            pos=(0, 0, half),
            size=(radius, half),
            contype=DISK,
            conaffinity=ARM | DISK,
        )
        return body

    def _add_posts(self, model: Element, world: Element, name: str, profile: Profile) -> None:
        """Stand a peg or a cone on every plinth. `name` has a {} for the plinth's name."""
        _add_mesh(model, "post", profile, np.linspace(0, math.tau, POST_SIDES, endpoint=False))
        for peg in self.pegs.values():
            add_post(world, peg.foot_mm, name=name.format(peg.name))

    def _add_bore(self, model: Element, body: Element, number: int, bore: Profile) -> None:
        """Give a disk a hole or a hollow. MuJoCo's shapes are convex, so it is a ring of wedges."""
        half_rad = math.pi / BORE_WEDGES
        # The wedges' flats touch the true bore, so that whatever fits the bore fits the ring.
        inner = [(radius_mm / np.cos(half_rad), z_mm) for radius_mm, z_mm in bore]
        outer = [(self._rig.disks.diameter_mm(number) / 2, z_mm) for _, z_mm in bore]
        mesh = f"wedge {number}"
        _add_mesh(model, mesh, inner + outer, np.array([-half_rad, half_rad]))
        for wedge in range(BORE_WEDGES):
            add(
                body,
                "geom",
                type="mesh",
                mesh=mesh,
                euler=(0, 0, 2 * wedge * half_rad),
                contype=BORE,
            )


def add_post(body: Element, foot_mm: tuple[float, float, float], **attributes: str) -> None:
    """Stand the puzzle's peg or cone on a body. The arm and the disks' bores collide with it."""
    add(
        body,
        "geom",
        type="mesh",
        mesh="post",
        pos=metres(*foot_mm),
        conaffinity=ARM | BORE,
        **attributes,
    )


def _add_block(world: Element, block: Block) -> None:
    """Add a plinth or the rest block. It reaches below the table, so nothing presses through it."""
    half_mm = abs(block.top_mm) / 2 + BURIED_MM
    add(
        world,
        "geom",
        name=block.name,
        type="box",
        pos=metres(block.x_mm, block.y_mm, block.top_mm - half_mm),
        euler=(0, 0, block.heading_rad),
        size=metres(block.length_mm / 2, block.width_mm / 2, half_mm),
        conaffinity=ARM | DISK,
    )


def _add_mesh(model: Element, name: str, profile: Profile, angles_rad: np.ndarray) -> None:
    """Define a convex mesh by turning a profile about the z axis, to each of these angles."""
    corners_mm = [
        (radius_mm * np.cos(angle), radius_mm * np.sin(angle), z_mm)
        for radius_mm, z_mm in profile
        for angle in angles_rad
    ]
    add(add(model, "asset"), "mesh", name=name, vertex=np.ravel(corners_mm) / 1000)
