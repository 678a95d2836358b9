"""Reads a rig file for its arm, whatever has become of its puzzle."""

import tomllib
from typing import Any

from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import parse_tables, rig_from

_STAND_INS = tomllib.loads("""
rest = { radius_mm = 200, angle_deg = -45, grip_mm = 0 }
disks = { diameters_mm = [30], thickness_mm = 10, hole_mm = 10 }
pegs = { diameter_mm = 5, height_mm = 50, plinth_width_mm = 40, plinth_height_mm = 10 }
motion = { grip_height_mm = 10, lift_clearance_mm = 10, jaw_clearance_mm = 10, squeeze_mm = 5 }
""")
_KEPT = {"disks": ("density_g_cm3",), "motion": ("hardware_speed", "accel_for_sag_deg_per_nm")}
"""What is the owner's to say, and not the design's."""


def arm_of(text: str, source: str, *, keep_puzzle: bool) -> Rig:
    """Return the file's rig, with stand-ins for all that a design will choose."""
    tables = parse_tables(text, source)
    given: dict[str, Any] = {
        key: tables[key] for key in _STAND_INS if type(tables.get(key)) is dict
    }
    chosen = {
        name: table | {k: given[name][k] for k in _KEPT.get(name, ()) if k in given.get(name, ())}
        for name, table in _STAND_INS.items()
    }
    if given.get("rest", {}).get("tilt_deg"):
        chosen["rest"] = given["rest"]
    places = given.get("pegs", {}).get("at")
    names = places if isinstance(places, dict) and len(places) >= 3 else "ABC"
    arc = {name: {"radius_mm": 200, "angle_deg": 20 * n} for n, name in enumerate(names)}
    chosen["pegs"] |= {"at": arc}
    if keep_puzzle:
        del chosen["disks"], chosen["pegs"]
    return rig_from(tables | chosen, source, feasible=False)
