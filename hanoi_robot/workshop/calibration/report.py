"""The result as text: how the arm differs from its rig file, and what the fit leaves over."""

from collections.abc import Iterator

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.reach import within_reach, working_poses
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.solids import stations


def report(rig: Rig, fit: Fit) -> str:
    rows: list[tuple[str, ...]] = [("servo", "zero", "scale", "sag", "play", "friction", "late")]
    rows += [_servo_row(rig, fit.rig, name) for name, s in rig.servos.items() if s.turns]
    rows += [("",), ("length", "rig file", "fitted"), *_length_rows(rig, fit.rig)]
    rows += [("",), ("peg", "x", "y", "z", "left over")]
    rows += [_peg_row(rig, fit, name) for name in rig.pegs.names]
    width = max(len(row[0]) for row in rows)
    lines = [row[0].ljust(width) + "".join(cell.rjust(10) for cell in row[1:]) for row in rows]
    summary = f"Left over: {fit.rms_mm:.1f} mm (root mean square of {len(fit.residuals)} marks)."
    heading = f"{rig.name}, against its rig file:"
    return "\n".join([heading, *map(str.rstrip, lines), "", summary, *_allowances(fit.rig)])


def _servo_row(rig: Rig, measured: Rig, name: str) -> tuple[str, ...]:
    stated, found = rig.servos[name], measured.servos[name]
    loaded = name in rig.arm.loaded_joints
    is_joint = name in rig.arm.joint_names
    return (
        name + (" (reversed)" if found.direction != stated.direction else ""),
        f"{(found.encoding.centre - stated.encoding.centre) / found.scale:+.1f} deg",
        "" if stated.held or stated.reports else _percent(found.scale, stated.scale),
        _percent(found.sag_deg_per_nm, stated.sag_deg_per_nm) if loaded else "",
        f"{found.play_deg:.1f} deg" if name == "base" or (loaded and stated.reports) else "",
        f"{_friction_deg(measured, name):.1f} deg" if is_joint and found.has_friction else "",
        f"{1000 * found.lateness_s:.0f} ms" if is_joint and stated.reports else "",
    )


def _friction_deg(rig: Rig, name: str) -> float:
    """Return how far apart a joint stops at the pegs, when it comes from one side or the other."""
    poses = working_poses(rig)
    still = np.zeros(len(poses))
    half_bands_deg = offsets(rig, poses, still, still).friction_deg
    return 2 * float(half_bands_deg[:, rig.arm.joint_names.index(name)].mean())


def _percent(found: float, stated: float) -> str:
    return f"{100 * (found / stated - 1):+.1f} %"


def _length_rows(rig: Rig, measured: Rig) -> Iterator[tuple[str, ...]]:
    for key in rig.arm.lengths:
        yield key, *(f"{getattr(each.arm, key):.1f} mm" for each in (rig, measured))
    widest_mm = rig.disks.diameters_mm[-1]
    setbacks = (f"{each.gripper.setback_mm(widest_mm):.1f} mm" for each in (rig, measured))
    if rig.gripper.leeway_mm:
        yield f"pads draw back at {widest_mm:g}", *setbacks


def _peg_row(rig: Rig, fit: Fit, name: str) -> tuple[str, ...]:
    stated, found = stations(rig)[name], stations(fit.rig)[name]
    worst_mm = max((miss.distance_mm for miss in fit.residuals if miss.mark.peg == name), default=0)
    return (
        name,
        f"{found.x_mm - stated.x_mm:+.1f} mm",
        f"{found.y_mm - stated.y_mm:+.1f} mm",
        f"{found.floor_mm - stated.floor_mm:+.1f} mm",
        f"{worst_mm:.1f} mm",
    )


def _allowances(measured: Rig) -> Iterator[str]:
    """Say what the owner must know, such as what `within_reach` changes."""
    if measured.reports:
        yield "The servos cannot see a horn that slips. If the arm starts to miss, calibrate again."
    working = within_reach(measured)
    if (depth_mm := working.motion.grip_depth_mm) > measured.motion.grip_depth_mm:
        yield (
            f"This arm cannot fold far enough to centre its pads on the pegs, so it grips disk 1 "
            f"{depth_mm:.1f} mm further back. Pegs that much further out would be better."
        )
        if depth_mm + measured.guide.play_mm > measured.gripper.ahead_mm - 2:
            yield "As it is, the pads may miss a disk that has crept inward on its peg."
    if shift_mm := working.rest.radius_mm - measured.rest.radius_mm:
        way = "further out" if shift_mm > 0 else "further in"
        yield f"It cannot reach its resting place, so it rests {abs(shift_mm):.0f} mm {way}."
