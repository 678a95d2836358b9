"""Finds out why an arm does not answer, and what to do about it. Nothing is ever moved."""

import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hanoi_robot import extras
from hanoi_robot.backends import REAL_BACKENDS
from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers.serial.ports import candidates, unfit_board
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.doctor import arduino, camera, feetech, held_arm, raspberry_pi
from hanoi_robot.workshop.doctor.finding import Finding, Level, problem

__all__ = ["Finding", "Level", "examine"]


def examine(arm: ArmChoice, *, supported: bool, source: str | None = None) -> Iterator[Finding]:
    """Check an arm's backend and camera, and yield each finding as it is made.

    `supported` says that a person holds an unparked arm. `source` is the camera to try, by
    default the one that was taught for this arm.
    """
    yield Finding(
        Level.OK,
        "rig",
        f"The rig {arm.rig.name} loads, on {platform.system()} with Python "
        f"{platform.python_version()}.",
    )
    cameras = camera.examine(source) if source else camera.examine_taught(arm.folder)
    yield from EXAMINATIONS[arm.backend.name].findings(arm, supported, cameras)


@dataclass(frozen=True)
class RealExamination:
    """What `doctor` checks for a backend that drives a physical arm."""

    examine_device: Callable[[ArmChoice, bool], Iterator[Finding]]
    next_command = "calibrate"
    """The command to suggest when all is well."""

    def findings(
        self, arm: ArmChoice, supported: bool, cameras: Iterator[Finding]
    ) -> Iterator[Finding]:
        """Yield the findings on the tool, the device and the `cameras`, unless the arm is busy."""
        if held_arm.in_use(arm.rig):
            yield problem(
                "arm_in_use",
                f"Another hanoi-robot process is driving the arm {arm.rig.name}.",
                "Let it finish, or end it with Ctrl-C or SIGTERM: it parks first.",
            )
            return
        yield from held_arm.left_on(arm.rig)
        yield from self.examine_device(arm, supported)
        yield from cameras


@dataclass(frozen=True)
class SimulatorExamination:
    """What `doctor` checks for a simulator, which may need an optional library."""

    extra: extras.Extra | None = None
    next_command = None

    def findings(
        self, arm: ArmChoice, _supported: bool, cameras: Iterator[Finding]
    ) -> Iterator[Finding]:
        """Yield the findings on the library and the `cameras`, and how to examine a real arm."""
        if self.extra and self.extra.problem:
            yield problem("library_missing", self.extra.problem, self.extra.remedy)
        else:
            yield Finding(
                Level.OK, "simulator", f"The backend {arm.backend.name} needs no hardware."
            )
        yield from cameras
        yield _no_real_backend(arm.rig)


def _no_real_backend(rig: Rig) -> Finding:
    """Return a note that lists the likely ports, and the real backends that could be examined."""
    seen = "".join(f" {port} could be an arm's." for port in candidates())
    if unfit := unfit_board():
        seen += f" {unfit}"
    usable = [each.name for each in REAL_BACKENDS if each.can_drive(rig) and each.can_run_here()]
    commands = [f"hanoi-robot doctor --backend {name}" for name in EXAMINATIONS if name in usable]
    return Finding(
        Level.NOTE,
        "no_real_backend",
        f"No real arm was examined.{seen}",
        "\n    ".join(["To examine one, name its backend:", *commands]),
    )


EXAMINATIONS: dict[str, RealExamination | SimulatorExamination] = {
    "sim": SimulatorExamination(),
    "physics": SimulatorExamination(extras.PHYSICS),
    "serial": RealExamination(arduino.examine),
    "pca9685": RealExamination(raspberry_pi.examine_pca9685),
    "pwm": RealExamination(raspberry_pi.examine_pwm),
    "gpio": RealExamination(raspberry_pi.examine_gpio),
    "feetech": RealExamination(feetech.examine),
}
"""By backend. The real ones are in the order in which they are recommended."""
