"""Finds out why an arm does not answer, and what to do about it. Nothing is ever moved."""

import platform
from collections.abc import Callable, Iterator
from importlib.util import find_spec

from hanoi_robot.backends import REAL_BACKENDS
from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers.serial.ports import candidates, unfit_board
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.doctor import arduino, camera, feetech, held_arm, raspberry_pi
from hanoi_robot.workshop.doctor.finding import Finding, Level

__all__ = ["Finding", "Level", "examine"]


def examine(arm: ArmChoice, *, supported: bool, source: str | None = None) -> Iterator[Finding]:
    """Yield findings as they are made.

    `supported` says that a person holds an unparked arm. `source` is the camera to try, by
    default the one that was taught for this arm.
    """
    computer = f"{platform.system()} with Python {platform.python_version()}"
    yield Finding(Level.OK, "rig", f"The rig {arm.rig.name} loads, on {computer}.")
    if arm.backend.real and held_arm.in_use(arm.rig):
        message = f"Another hanoi-robot process is driving the arm {arm.rig.name}."
        remedy = "Let it finish, or end it with Ctrl-C or SIGTERM: it parks first."
        yield Finding(Level.PROBLEM, "arm_in_use", message, remedy)
        return
    if arm.backend.real:
        yield from held_arm.left_on(arm.rig)
    yield from EXAMINATIONS[arm.backend.name](arm, supported)
    yield from camera.examine(source) if source else camera.examine_taught(arm.folder)
    if not arm.backend.real:
        yield _no_real_backend(arm.rig)


def _needs_no_hardware(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    yield Finding(Level.OK, "simulator", f"The backend {arm.backend.name} needs no hardware.")


def _physics(arm: ArmChoice, supported: bool) -> Iterator[Finding]:
    if find_spec("mujoco"):
        yield from _needs_no_hardware(arm, supported)
    else:
        remedy = 'In the folder of hanoi-robot\'s source, run:\n    pip install ".[physics]"'
        yield Finding(Level.PROBLEM, "library_missing", "MuJoCo is not installed.", remedy)


def _no_real_backend(rig: Rig) -> Finding:
    seen = "".join(f" {port} could be an arm's." for port in candidates())
    if unfit := unfit_board():
        seen += f" {unfit}"
    usable = [each.name for each in REAL_BACKENDS if each.can_drive(rig) and each.can_run_here()]
    commands = [f"hanoi-robot doctor --backend {name}" for name in EXAMINATIONS if name in usable]
    remedy = "\n    ".join(["To examine one, name its backend:", *commands])
    return Finding(Level.NOTE, "no_real_backend", f"No real arm was examined.{seen}", remedy)


EXAMINATIONS: dict[str, Callable[[ArmChoice, bool], Iterator[Finding]]] = {
    "sim": _needs_no_hardware,
    "physics": _physics,
    "serial": arduino.examine,
    "pca9685": raspberry_pi.examine_pca9685,
    "pwm": raspberry_pi.examine_pwm,
    "gpio": raspberry_pi.examine_gpio,
    "feetech": feetech.examine,
}
"""By backend. The real ones are in the order in which they are recommended."""
