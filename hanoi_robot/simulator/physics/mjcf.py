"""What the arm's and the puzzle's parts of the MuJoCo model have in common."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from hanoi_robot.rig.linkages import Linkage
from hanoi_robot.rig.tools import HandBox

STEP_S = 0.001
SURFACE_FRICTION = 0.3
"""Assumed for every pair of surfaces but the pads: smooth plastic or wood."""

# Contact classes. Two shapes meet if the `contype` of one is in the `conaffinity` of the other.
ARM, DISK, BORE = 1, 2, 4


def add(parent: Element, tag: str, **attributes: str | float | Iterable[float]) -> Element:
    """Append an element whose attributes may be numbers, or rows of them."""
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items()})


def metres(*lengths_mm: float) -> tuple[float, ...]:
    return tuple(length_mm / 1000 for length_mm in lengths_mm)


def add_hand_box(
    body: Element, arm: Linkage, name: str, box: HandBox[float], share: float
) -> Element:
    """Add a part of the hand. Its share of the mass lies along the whole hand, as a rod's does."""
    mass_kg = share * arm.hand_g / 1000
    x2, y2, z2 = np.square(metres(arm.hand_mm, arm.hand_width_mm, arm.hand_height_mm))
    inertia = mass_kg / 12 * np.array([y2 + z2, x2 + z2, x2 + y2])
    add(body, "inertial", pos=metres(arm.hand_mm / 2, 0, 0), mass=mass_kg, diaginertia=inertia)
    middle = metres(arm.hand_mm + (box.back_mm + box.front_mm) / 2, box.side_mm, -box.drop_mm)
    halves = metres((box.front_mm - box.back_mm) / 2, box.width_mm / 2, box.height_mm / 2)
    return add(body, "geom", name=name, type="box", pos=middle, size=halves, contype=ARM)


def empty_model() -> Element:
    """Return the solver's settings. MuJoCo's own are so soft that disks sink into each other."""
    model = Element("mujoco")
    add(model, "compiler", angle="radian", inertiafromgeom="auto")
    option = add(
        model, "option", timestep=STEP_S, integrator="implicitfast", cone="elliptic", impratio=10
    )
    add(option, "flag", sleep="enable")  # A still stack costs nothing until something touches it.
    default = add(model, "default")
    quick, firm, rigid = (2.5 * STEP_S, 1), (0.95, 0.99, 0.001), (0.999, 0.999, 0.001)
    friction = (SURFACE_FRICTION, 0.002, 0)
    add(default, "geom", solref=quick, solimp=firm, friction=friction, contype=0, conaffinity=0)
    limits = {"solreflimit": quick, "solimplimit": rigid}
    add(default, "joint", **limits, solreffriction=quick, solimpfriction=rigid)
    add(default, "tendon", **limits)
    add(default, "equality", solref=quick, solimp=rigid)
    return model


def _text(value: str | float | Iterable[float]) -> str:
    if isinstance(value, str):
        return value
    return " ".join(f"{n:.9g}" for n in (value if isinstance(value, Iterable) else [value]))


def add_spindle(world: Element) -> Element:
    """Add a body that only carries a joint, and that is always simulated."""
    return make_light(add(world, "body", sleep="never"))


def make_light(body: Element) -> Element:
    """Give a body next to no mass. MuJoCo refuses a moving body that has none."""
    add(body, "inertial", pos=(0, 0, 0), mass=1e-4, diaginertia=(1e-8, 1e-8, 1e-8))
    return body


def tie(model: Element, terms: dict[str, int], slack: float) -> None:
    """Keep a weighted sum of joints at zero, give or take half the slack."""
    half = max(slack / 2, 1e-5)  # A range cannot be empty.
    tendon = add(add(model, "tendon"), "fixed", range=(-half, half))
    for joint, factor in terms.items():
        add(tendon, "joint", joint=joint, coef=factor)
