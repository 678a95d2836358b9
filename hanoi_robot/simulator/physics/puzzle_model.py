"""The table, plinths, pegs and disks in MuJoCo."""

from xml.etree.ElementTree import Element

import numpy as np

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import PegGuide
from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.shapes import Block
from hanoi_robot.rig.solids import plinths, rest_block, stations
from hanoi_robot.simulator.physics.mjcf import ARM, BORE, DISK, add, metres

WEDGES = 16
PEG_SIDES = 24
_CONE: dict[str, str | int] = {"type": "mesh", "mesh": "cone", "conaffinity": ARM | BORE}


def add_scenery(model: Element, rig: Rig) -> None:
    world = add(model, "worldbody")
    # A calibration can find the floor of a puzzle without plinths a little under the table.
    table_mm = min(0.0, *(peg.floor_mm for peg in stations(rig).values()))
    plane = {"size": (0, 0, 1), "pos": metres(0, 0, table_mm)}
    add(world, "geom", name="table", type="plane", **plane, conaffinity=ARM | DISK)
    for block in (*plinths(rig), rest_block(rig)):
        if block.top_mm > table_mm:
            _add_block(world, block)
    if nest := rig.disks.nest:
        around = np.linspace(0, 2 * np.pi, PEG_SIDES, endpoint=False)
        rings = _arc(nest.base_mm / 2, 0, around), _arc(nest.top_mm / 2, nest.height_mm, around)
        add(add(model, "asset"), "mesh", name="cone", vertex=np.vstack(rings).flat)
        for peg in stations(rig).values():
            foot = metres(peg.x_mm, peg.y_mm, peg.floor_mm)
            add(world, "geom", name=f"plinth {peg.name}'s cone", **_CONE, pos=foot)
    if rig.pegs.height_mm:
        add(add(model, "asset"), "mesh", name="peg", vertex=_peg_corners(rig).flat)
        for peg in stations(rig).values():
            shape = {"name": f"peg {peg.name}", "type": "mesh", "mesh": "peg"}
            foot = metres(peg.x_mm, peg.y_mm, peg.floor_mm)
            add(world, "geom", **shape, pos=foot, conaffinity=ARM | BORE)


def add_disks(model: Element, rig: Rig, arrangement: Arrangement) -> None:
    """Add the disks, smallest first. A disk's origin is the middle of its underside."""
    world = add(model, "worldbody")
    for disk in range(1, arrangement.disks + 1):
        peg = stations(rig)[arrangement.peg_of(disk)]
        z_mm = peg.floor_mm + arrangement.stack(peg.name).index(disk) * rig.disks.thickness_mm
        body = add(world, "body", name=f"disk {disk}", pos=metres(peg.x_mm, peg.y_mm, z_mm))
        add(body, "freejoint")
        _add_solid(body, rig, disk)
        if rig.pegs.height_mm:
            bore = (rig.disks.hole_mm, 0.0), (rig.disks.hole_mm, rig.disks.thickness_mm)
            _add_bore(model, body, rig, disk, bore)
        elif nest := rig.disks.nest:
            loose_mm = 2 * NEST_PLAY_MM
            hollow = (nest.base_mm + loose_mm, 0.0), (nest.top_mm + loose_mm, nest.height_mm)
            _add_bore(model, body, rig, disk, hollow)
            add(body, "geom", **_CONE, pos=metres(0, 0, rig.disks.thickness_mm))


def _add_block(world: Element, block: Block) -> None:
    """It reaches well below the table, so that nothing can be pressed through a thin one."""
    half_mm = abs(block.top_mm) / 2 + 20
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


def _add_solid(body: Element, rig: Rig, disk: int) -> None:
    """Everything but a peg meets a disk as a plain cylinder, which is far quicker than a ring."""
    disks = rig.disks
    radius, hole, half = metres(
        disks.diameter_mm(disk) / 2, disks.hole_mm / 2, disks.thickness_mm / 2
    )
    mass_kg = disks.mass_g(disk) / 1000
    spin = mass_kg * (radius**2 + hole**2) / 2
    tumble = spin / 2 + mass_kg * half**2 / 3
    add(body, "inertial", pos=(0, 0, half), mass=mass_kg, diaginertia=(tumble, tumble, spin))
    shape = {"pos": (0, 0, half), "size": (radius, half)}
    meets = {"contype": DISK, "conaffinity": ARM | DISK}
    add(body, "geom", name=f"disk {disk}", type="cylinder", **shape, **meets)


def _add_bore(
    model: Element, body: Element, rig: Rig, disk: int, bore_mm: tuple[tuple[float, float], ...]
) -> None:
    """MuJoCo's shapes are convex, so a peg or a cone meets a disk as a ring of wedges.

    `bore_mm` gives the hole's diameter and height, at its lower and at its upper end.
    """
    half_rad, rim_mm = np.pi / WEDGES, rig.disks.diameter_mm(disk) / 2
    # The flats touch the true hole, so that whatever fits the hole fits the ring.
    inner = [(hole_mm / 2 / np.cos(half_rad), z_mm) for hole_mm, z_mm in bore_mm]
    corners = [
        _arc(radius_mm, z_mm, np.array([-half_rad, half_rad]))
        for radius_mm, z_mm in (*inner, *((rim_mm, z_mm) for _, z_mm in inner))
    ]
    mesh = f"wedge {disk}"
    add(add(model, "asset"), "mesh", name=mesh, vertex=np.vstack(corners).flat)
    for wedge in range(WEDGES):
        add(body, "geom", type="mesh", mesh=mesh, euler=(0, 0, 2 * wedge * half_rad), contype=BORE)


def _peg_corners(rig: Rig) -> Floats:
    pegs, around = rig.pegs, np.linspace(0, 2 * np.pi, PEG_SIDES, endpoint=False)
    depths_mm = sorted({0.0, pegs.cone_mm, pegs.height_mm})
    return np.vstack(
        [
            _arc(PegGuide(rig.disks, pegs).radius_mm(d), pegs.height_mm - d, around)
            for d in depths_mm
        ]
    )


def _arc(radius_mm: float, z_mm: float, angles_rad: Floats) -> Floats:
    x_mm, y_mm = radius_mm * np.cos(angles_rad), radius_mm * np.sin(angles_rad)
    return np.column_stack([x_mm, y_mm, np.full_like(x_mm, z_mm)]) / 1000
