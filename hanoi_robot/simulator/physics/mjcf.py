"""Helpers that write MuJoCo's model format, MJCF, and the solver's settings."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from hanoi_robot.rig.linkages import Linkage
from hanoi_robot.rig.tools import HandBox

STEP_S = 0.001
SURFACE_FRICTION = 0.3
"""Assumed for every pair of surfaces but the pads: smooth plastic or wood."""

# MuJoCo's own contacts and constraints are so soft that disks sink into each other.
QUICK_RESPONSE = (2.5 * STEP_S, 1)
FIRM_IMPEDANCE = (0.95, 0.99, 0.001)
RIGID_IMPEDANCE = (0.999, 0.999, 0.001)

# Contact classes. Two shapes meet if the `contype` of one is in the `conaffinity` of the other.
ARM = 1
DISK = 2
BORE = 4


def add(parent: Element, tag: str, **attributes: str | float | Iterable[float]) -> Element:
    """Append an XML element and return it. Its attributes may be numbers, or rows of them."""
    return SubElement(parent, tag, {key: _as_text(value) for key, value in attributes.items()})


def metres(*lengths_mm: float) -> tuple[float, ...]:
    """Convert lengths from millimetres to metres."""
    return tuple(length_mm / 1000 for length_mm in lengths_mm)


def empty_model() -> Element:
    """Return a MuJoCo model that has the solver's settings and the defaults, but no bodies."""
    model = Element("mujoco")
    add(model, "compiler", angle="radian", inertiafromgeom="auto")
    option = add(
        model, "option", timestep=STEP_S, integrator="implicitfast", cone="elliptic", impratio=10
    )
    add(option, "flag", sleep="enable")  # A still stack costs nothing until something touches it.
    default = add(model, "default")
    add(
        default,
        "geom",
        solref=QUICK_RESPONSE,
        solimp=FIRM_IMPEDANCE,
        friction=(SURFACE_FRICTION, 0.002, 0),
        contype=0,
        conaffinity=0,
    )
    limits = {"solreflimit": QUICK_RESPONSE, "solimplimit": RIGID_IMPEDANCE}
    add(default, "joint", **limits, solreffriction=QUICK_RESPONSE, solimpfriction=RIGID_IMPEDANCE)
    add(default, "tendon", **limits)
    add(default, "equality", solref=QUICK_RESPONSE, solimp=RIGID_IMPEDANCE)
    return model


def add_light_body(parent: Element, **attributes: str) -> Element:
    """Add a body that only carries a joint. It has a tiny mass, because MuJoCo needs some."""
    body = add(parent, "body", **attributes)
    add(body, "inertial", pos=(0, 0, 0), mass=1e-4, diaginertia=(1e-8, 1e-8, 1e-8))
    return body


def add_hand_box(
    body: Element, arm: Linkage, name: str, box: HandBox[float], mass_share: float
) -> Element:
    """Add a part of the hand, and return its shape. Its mass is spread along the whole hand."""
    mass_kg = mass_share * arm.hand_g / 1000
    x2, y2, z2 = np.square(metres(arm.hand_mm, arm.hand_width_mm, arm.hand_height_mm))
    inertia = mass_kg / 12 * np.array([y2 + z2, x2 + z2, x2 + y2])
    add(body, "inertial", pos=metres(arm.hand_mm / 2, 0, 0), mass=mass_kg, diaginertia=inertia)
    middle = metres(arm.hand_mm + (box.back_mm + box.front_mm) / 2, box.side_mm, -box.drop_mm)
    halves = metres((box.front_mm - box.back_mm) / 2, box.width_mm / 2, box.height_mm / 2)
    return add(body, "geom", name=name, type="box", pos=middle, size=halves, contype=ARM)


def tie_sum(model: Element, factors: dict[str, int], slack: float) -> None:
    """Keep a weighted sum of joints' positions at zero, give or take half the slack."""
    half = max(slack / 2, 1e-5)  # A range cannot be empty.
    tendon = add(add(model, "tendon"), "fixed", range=(-half, half))
    for joint, factor in factors.items():
        add(tendon, "joint", joint=joint, coef=factor)


def tie_curve(model: Element, leader: str, xs: ArrayLike, follower: str, ys: ArrayLike) -> None:
    """Make one joint follow another along the quartic that best fits these pairs of positions."""
    quartic = np.polynomial.polynomial.polyfit(np.asarray(xs), np.asarray(ys), 4)
    add(add(model, "equality"), "joint", joint1=follower, joint2=leader, polycoef=quartic)


def _as_text(value: str | float | Iterable[float]) -> str:
    """Return the text of an MJCF attribute. Numbers are separated by spaces."""
    if isinstance(value, str):
        return value
    return " ".join(f"{n:.9g}" for n in (value if isinstance(value, Iterable) else [value]))
