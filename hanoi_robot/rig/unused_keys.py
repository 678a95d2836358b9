"""Keys that a rig file sets, and that have no effect on its kind of servo, tool or arm."""

from collections.abc import Iterable, Iterator

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.servos import Servo, Switch
from hanoi_robot.rig.table import Table

_LOAD_KEYS = ("play_deg", "sag_deg_per_nm", "stall_nm", "friction_nm", "friction_share")
_ERROR_KEYS = ("scatter_deg", "nonlinearity_deg", "nonlinearity_seed")
_SHAFT_KEYS = ("direction", "centre_deg", "gear_ratio", "speed_deg_s")
_JAW_KEYS = ("grip_height_mm", "jaw_clearance_mm", "squeeze_mm")
_SLIDING_RANGE_KEYS = ("min_per_shoulder_deg", "max_per_shoulder_deg")


def unused_keys(rig: Rig) -> list[str]:
    """Return a sentence for each key that is not at its default, and changes nothing."""
    found = [line for name, servo in rig.servos.items() for line in _in_servo(name, servo)]
    return [*found, *_in_arm(rig), *_in_puzzle(rig), *_in_wiring(rig)]


def _in_servo(name: str, servo: Servo) -> Iterator[str]:
    path = f"servos.{name}"
    if isinstance(servo, Switch):
        yield from _set(path, servo, _SHAFT_KEYS + _LOAD_KEYS + _ERROR_KEYS, "on a switch")
        if servo.output == "pin":
            yield from _set(path, servo, ["on_us", "off_us"], 'without output = "pulse"')
        return
    if servo.held:
        yield from _set(path, servo, _LOAD_KEYS + _ERROR_KEYS, "on a servo that is held")
        return
    if name == "base":
        yield from _set(path, servo, ["friction_share"], "on the base, which lifts no weight")
    if not (servo.nonlinearity_deg or servo.scatter_deg):
        why = "without nonlinearity_deg or scatter_deg"
        yield from _set(path, servo, ["nonlinearity_seed"], why)


def _in_arm(rig: Rig) -> Iterator[str]:
    if "shoulder" not in rig.arm.joint_names:
        for name, joint in rig.joints.items():
            yield from _set(f"joints.{name}", joint, _SLIDING_RANGE_KEYS, "without a shoulder")
    if rig.gripper.servo_kind == "switch":
        yield from _set("motion", rig.motion, _JAW_KEYS, "without jaws")
    if rig.reports:
        yield from _set("tolerances", rig.tolerances, ["scale_percent"], "on bus servos")


def _in_puzzle(rig: Rig) -> Iterator[str]:
    for table, keys in rig.guide.unused_keys.items():
        yield from _set(table, getattr(rig, table), keys, "without pegs")
    if (nest := rig.disks.nest) and not nest.washer_mm:
        yield from _set("disks.nest", nest, ["washer_thickness_mm"], "without washer_mm")


def _in_wiring(rig: Rig) -> Iterator[str]:
    kinds = {servo.command_kind for servo in rig.servos.values()}
    for backend, table in rig.wiring:
        if table is not None and table.servo_kind not in kinds:
            yield f"wiring.{backend} has no effect without {table.servo_kind} servos. Remove it."


def _set(path: str, table: Table, keys: Iterable[str], why: str) -> Iterator[str]:
    """Name those of these keys that are not at their defaults."""
    for key in keys:
        if getattr(table, key) != type(table).model_fields[key].default:
            yield f"{path}.{key} has no effect {why}. Remove it."
