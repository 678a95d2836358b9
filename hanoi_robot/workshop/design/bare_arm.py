"""Reads the arm from a rig file whose puzzle may be missing or invalid."""

import tomllib
from typing import Any

from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import parse_tables, rig_from

_PLACEHOLDERS = """
rest = { radius_mm = 200, angle_deg = -45, grip_mm = 0 }
disks = { diameters_mm = [30], thickness_mm = 10, hole_mm = 10 }
pegs = { diameter_mm = 5, height_mm = 50, plinth_width_mm = 40, plinth_height_mm = 10 }
motion = { grip_height_mm = 10, lift_clearance_mm = 10, jaw_clearance_mm = 10, squeeze_mm = 5 }
"""
_OWNERS_KEYS = (
    ("disks", "density_g_cm3"),
    ("motion", "hardware_speed"),
    ("motion", "accel_for_sag_deg_per_nm"),
)
"""The keys of those tables that the owner chooses, and that a design keeps."""


def read_bare_arm(text: str, source: str, *, keep_puzzle: bool) -> Rig:
    """Parse a rig file's text, with placeholders for all that a design will choose.

    The pegs keep their names. With `keep_puzzle`, `[disks]` and `[pegs]` are read as they are.
    """
    tables = parse_tables(text, source)
    chosen = tomllib.loads(_PLACEHOLDERS)
    given: dict[str, Any] = {
        name: tables[name] if type(tables.get(name)) is dict else {} for name in chosen
    }
    for name, key in _OWNERS_KEYS:
        if key in given[name]:
            chosen[name][key] = given[name][key]
    if given["rest"].get("tilt_deg"):  # How a tilted hand lies is a fact about the arm.
        chosen["rest"] = given["rest"]
    places = given["pegs"].get("at")
    names = places if isinstance(places, dict) and len(places) >= 3 else "ABC"
    chosen["pegs"]["at"] = {
        name: {"radius_mm": 200, "angle_deg": 20 * index} for index, name in enumerate(names)
    }
    if keep_puzzle:
        del chosen["disks"], chosen["pegs"]
    return rig_from(tables | chosen, source, feasible=False)
