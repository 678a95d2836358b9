"""How the shipped rig files have changed, for calibrations that were made on their earlier text."""

from collections.abc import Iterator
from typing import Any

from hanoi_robot.rig.model import Rig

Changes = dict[str, tuple[float, float]]
"""The old and the new value of some figures of one rig file, by their dotted keys."""

CORRECTIONS: tuple[Changes, ...] = (
    {  # braccio
        "gripper.finger_mm": (0.0, 40.0),
        "servos.wrist.sag_deg_per_nm": (14.3, 3.82),
        "servos.wrist.stall_nm": (0.35, 1.3),
    },
    {  # mearm
        "servos.base.direction": (-1, 1),
        "gripper.finger_mm": (35.0, 33.0),
        "gripper.parallel_gap_mm": (0.0, 9.0),
    },
    {  # eezybotarm
        "arm.hand_mm": (87.0, 96.0),
        "gripper.finger_mm": (35.0, 42.0),
        "gripper.servo_travel_deg": (80.0, 43.0),
    },
)
"""Figures that the first release's rig files had wrong. The arms themselves are the same, so the
marks that were taught on them still hold."""

_SO101_JOINT: Changes = {
    "sag_deg_per_nm": (3.22, 4.6),
    "lag_s": (0.035, 0.06),
    "play_deg": (0.5, 0.0),
    "speed_deg_s": (252.0, 270.0),
    "stall_nm": (1.62, 2.94),
}
_SO101_FROM_LOGS: Changes = {
    **{
        f"servos.{joint}.{key}": figures
        for joint in ("base", "shoulder", "elbow", "wrist")
        for key, figures in _SO101_JOINT.items()
    },
    "servos.gripper.sag_deg_per_nm": (3.22, 4.6),
    "servos.gripper.lag_s": (0.035, 0.06),
    "motion.accel_for_sag_deg_per_nm": (3.22, 5.5),
}
"""The figures of `so101` that changed when it took its friction from real logs."""
_SIXDOF_BRAKES_GENTLY: Changes = {
    "joints.base.accel_deg_s2": (900.0, 600.0),
    "servos.base.friction_nm": (0.0, 0.037),
    "servos.base.sag_deg_per_nm": (5.0, 5.0),
}
"""What changed in `sixdof` when it was given friction, and one more figure that identifies it."""


def before_friction(rig: Rig) -> Rig:
    """Return the rig as it was in the releases that modelled no friction or delay."""
    for changes in (_SO101_FROM_LOGS, _SIXDOF_BRAKES_GENTLY):
        rig = _undone(rig, changes) or rig
    return rig.but(
        servos={
            name: servo.but(friction_nm=0.0, friction_share=0.0, delay_s=0.0)
            for name, servo in rig.servos.items()
        }
    )


def before_corrections(rig: Rig) -> Iterator[Rig]:
    """Return the rigs that this rig's file may have described in the first release."""
    return filter(None, (_undone(rig, changes) for changes in CORRECTIONS))


def _undone(rig: Rig, changes: Changes) -> Rig | None:
    """Return the rig with the old values of `changes`, or None unless it has all the new ones."""
    if any(_figure(rig, key) != now for key, (_, now) in changes.items()):
        return None
    for key, (was, _) in changes.items():
        rig = _with_figure(rig, key, was)
    return rig


def _figure(table: Any, key: str) -> object:
    """Return the value at a dotted key in nested tables and dicts, or None if there is none."""
    for step in key.split("."):
        table = table.get(step) if isinstance(table, dict) else getattr(table, step, None)
    return table


def _with_figure(table: Any, key: str, value: float) -> Any:
    """Return a copy of nested tables and dicts with another value at a dotted key."""
    step, _, rest = key.partition(".")
    changed = {step: _with_figure(_figure(table, step), rest, value) if rest else value}
    return table | changed if isinstance(table, dict) else table.but(**changed)
