"""Keys that a rig file sets, and that have no effect on its kind of servo, tool or arm."""

from collections.abc import Iterable, Iterator

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.table import Table

_SLIDING_RANGE_KEYS = ("min_per_shoulder_deg", "max_per_shoulder_deg")


def unused_keys(rig: Rig) -> list[str]:
    """Return a sentence for each key that is not at its default, and yet changes nothing."""
    return list(_unused_keys(rig))


def _unused_keys(rig: Rig) -> Iterator[str]:
    """Yield a warning for each key that the rig's servos, arm, tool, guide or wiring ignore."""
    for name, servo in rig.servos.items():
        for why, keys in servo.unused_keys(name).items():
            yield from _if_set(f"servos.{name}", servo, keys, why)
    if "shoulder" not in rig.arm.joint_names:
        for name, joint in rig.joints.items():
            yield from _if_set(f"joints.{name}", joint, _SLIDING_RANGE_KEYS, "without a shoulder")
    yield from _if_set("motion", rig.motion, rig.gripper.unused_settings, "without jaws")
    exact = set.intersection(*(set(servo.unused_tolerances) for servo in rig.servos.values()))
    yield from _if_set("tolerances", rig.tolerances, sorted(exact), "on bus servos")

    for table, keys in rig.guide.unused_keys.items():
        yield from _if_set(table, getattr(rig, table), keys, "without pegs")
    nest = rig.disks.nest
    if nest and not nest.washer_mm:
        yield from _if_set("disks.nest", nest, ["washer_thickness_mm"], "without washer_mm")

    kinds = {servo.command_kind for servo in rig.servos.values()}
    for backend, wiring in rig.wiring:
        if wiring is not None and wiring.servo_kind not in kinds:
            yield f"wiring.{backend} has no effect without {wiring.servo_kind} servos. Remove it."


def _if_set(path: str, table: Table, keys: Iterable[str], why: str) -> Iterator[str]:
    """Yield a sentence that it has no effect, for each of these keys that is not at its default."""
    for key in keys:
        if getattr(table, key) != type(table).model_fields[key].default:
            yield f"{path}.{key} has no effect {why}. Remove it."
