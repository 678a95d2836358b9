"""The result as text: how the arm differs from its rig file, and how well the marks were fitted."""

from collections.abc import Iterator

import numpy as np

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.reach import within_reach, working_poses
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.solids import stations
from hanoi_robot.workshop.calibration.methods import method_for

CELL_WIDTH = 10
LEAST_PAD_MM = 2.0
"""The pads must reach at least this far past a disk's middle to be sure of gripping it."""


def report(rig: Rig, fit: Fit) -> str:
    """Return tables of how the fitted servos, lengths and pegs differ from the rig file's."""
    rows = [
        ("servo", "zero", "scale", "sag", "play", "friction", "late"),
        *(_servo_row(rig, fit.rig, name) for name, servo in rig.servos.items() if servo.turns),
        ("",),
        ("length", "rig file", "fitted"),
        *_length_rows(rig, fit.rig),
        ("",),
        ("peg", "x", "y", "z", "left over"),
        *(_peg_row(rig, fit, name) for name in rig.pegs.names),
    ]
    width = max(len(row[0]) for row in rows)
    lines = [row[0].ljust(width) + "".join(c.rjust(CELL_WIDTH) for c in row[1:]) for row in rows]
    return "\n".join(
        [
            f"{rig.name}, against its rig file:",
            *map(str.rstrip, lines),
            "",
            f"Left over: {fit.rms_mm:.1f} mm (root mean square of {len(fit.residuals)} marks).",
            *method_for(rig).caveats,
            *reach_remarks(fit.rig),
        ]
    )


def _servo_row(rig: Rig, measured: Rig, name: str) -> tuple[str, ...]:
    """Return one servo's cells of the report. A figure that was not measured is left blank."""
    stated = rig.servos[name]
    found = measured.servos[name]
    columns = method_for(rig).joint_columns
    is_joint = name in rig.arm.joint_names
    return (
        name if found.direction == stated.direction else f"{name} (reversed)",
        f"{(found.encoding.centre - stated.encoding.centre) / found.scale:+.1f} deg",
        _percent_off(found.scale, stated.scale) if "scale" in columns and not stated.held else "",
        _percent_off(found.sag_deg_per_nm, stated.sag_deg_per_nm)
        if name in rig.arm.loaded_joints
        else "",
        f"{found.play_deg:.1f} deg" if name == "base" or (is_joint and "play" in columns) else "",
        f"{_friction_band_deg(measured, name):.1f} deg" if is_joint and found.has_friction else "",
        f"{1000 * found.lateness_s:.0f} ms" if is_joint and "late" in columns else "",
    )


def _friction_band_deg(rig: Rig, name: str) -> float:
    """Return how far apart a joint stops at the pegs, when it comes from one side or the other."""
    poses = working_poses(rig)
    half_bands_deg = offsets(rig, poses, np.zeros(len(poses)), np.zeros(len(poses))).friction_deg
    return 2 * float(half_bands_deg[:, rig.arm.joint_names.index(name)].mean())


def _percent_off(found: float, stated: float) -> str:
    """Format how far a measured value is from the stated one, as a signed percentage."""
    return f"{100 * (found / stated - 1):+.1f} %"


def _length_rows(rig: Rig, measured: Rig) -> Iterator[tuple[str, ...]]:
    """Yield each length's name, stated and fitted value, and how far any pads draw back."""
    for key in rig.arm.lengths:
        yield key, *(f"{getattr(each.arm, key):.1f} mm" for each in (rig, measured))
    if rig.gripper.leeway_mm:
        widest_mm = rig.disks.diameters_mm[-1]
        setbacks = (f"{each.gripper.setback_mm(widest_mm):.1f} mm" for each in (rig, measured))
        yield f"pads draw back at {widest_mm:g}", *setbacks


def _peg_row(rig: Rig, fit: Fit, name: str) -> tuple[str, ...]:
    """Return one peg's cells: how far it is from its stated place, and its worst residual."""
    shifts_mm = np.subtract(stations(fit.rig)[name].foot_mm, stations(rig)[name].foot_mm)
    worst_mm = max((each.distance_mm for each in fit.residuals if each.mark.peg == name), default=0)
    return name, *(f"{shift_mm:+.1f} mm" for shift_mm in shifts_mm), f"{worst_mm:.1f} mm"


def reach_remarks(measured: Rig) -> Iterator[str]:
    """Yield a sentence on each change of grip or resting place that the arm's reach needs."""
    working = within_reach(measured)
    depth_mm = working.motion.grip_depth_mm
    if depth_mm > measured.motion.grip_depth_mm:
        yield (
            f"This arm cannot fold far enough to centre its pads on the pegs, so it grips disk 1 "
            f"{depth_mm:.1f} mm further back. Pegs that much further out would be better."
        )
        if depth_mm + measured.guide.play_mm > measured.gripper.ahead_mm - LEAST_PAD_MM:
            yield "With the pegs where they are, the pads may miss a disk that has crept inward."
    if shift_mm := working.rest.radius_mm - measured.rest.radius_mm:
        way = "further out" if shift_mm > 0 else "further in"
        yield f"The arm cannot reach its resting place, so it rests {abs(shift_mm):.0f} mm {way}."
