"""How `calibrate` and `camera teach` end: by offering to make the drift record."""

import typer

from hanoi_robot.backends import BACKENDS
from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.cli.dialogue import DeclinedError, TerminalPresenter, ask, say
from hanoi_robot.cli.drift import record_drift
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.next_step import Flags, say_command
from hanoi_robot.cli.task import take_arm
from hanoi_robot.control.cameras import SIM, required_camera
from hanoi_robot.drivers.camera import require_opencv
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.workshop.calibration.stored_calibration import is_calibrated

_PURPOSE = "With a drift record, the camera notices when the arm drifts, and corrects it."
_DOTS = "two dots from `hanoi-robot parts`"


def offer_drift_record(arm: ArmChoice, flags: Flags, *, saved: str) -> None:
    """Record the arm if it is ready and a person says yes. Otherwise name the commands that do.

    No device is opened without that yes. A failure is only reported, with the news that what was
    `saved` is safe.
    """
    say(f"\n{_PURPOSE}")
    camera = _camera(arm)
    calibrated = is_calibrated(arm)
    if camera and calibrated and person_present():
        if _record_if_wanted(arm, camera):
            return
        say(f"No drift record was made. The {saved} is saved all the same.")
    if not calibrated:
        say_command("First calibrate the arm", "calibrate", **flags)
    if not camera:
        _advise_camera(arm, flags)
    _advise_recording(flags)


def advise_on_the_real_arm(arm: ArmChoice, flags: Flags) -> None:
    """Name the commands that record the real arm, whose camera was taught without its backend."""
    say(f"\n{_PURPOSE}")
    backend = _calibrated_backend(arm)
    real_flags = {"rig": flags["rig"], "backend": backend or "NAME"}
    real_arm = ArmChoice(arm.rig, BACKENDS[backend]) if backend else None
    if not (real_arm and is_calibrated(real_arm)):
        say_command("First calibrate the real arm, on its backend", "calibrate", **real_flags)
    _advise_recording(real_flags)


def _record_if_wanted(arm: ArmChoice, camera: str) -> bool:
    """Ask, and record the arm on a yes. Return whether there is a new record."""
    simulated = camera == SIM
    worn = " The simulated hand has them already." if simulated else ""
    say(f"For that, the {_DOTS} must be on the hand.{worn} The arm will move.")
    try:
        if ask("Record the arm now? [y/N] >", str.casefold) not in ("y", "yes"):
            return False
        with take_arm(arm, None, simulated, "always", camera) as machine:
            record_drift(machine, TerminalPresenter())
    except (DeclinedError, typer.Exit):  # Whatever went wrong has been said.
        return False
    except KeyboardInterrupt:
        say("")
        return False
    except HanoiError as error:
        say(str(error))
        return False
    return True


def _advise_camera(arm: ArmChoice, flags: Flags) -> None:
    """Say how an arm comes by the camera that it lacks."""
    try:
        require_opencv()
    except InputError as missing:
        say(str(missing))
    if arm.folder == real_arm_folder(arm.rig):
        say_command("First teach a camera", "camera", "teach", **flags)


def _advise_recording(flags: Flags) -> None:
    """Name the command that records the arm which some flags choose."""
    say_command(f"To record the arm, with the {_DOTS} on its hand", "drift", "--record", **flags)


def _camera(arm: ArmChoice) -> str | None:
    """Return the name of the camera that would record an arm, or None if none is ready."""
    try:
        require_opencv()
        return required_camera(arm, None)
    except HanoiError:
        return None


def _calibrated_backend(arm: ArmChoice) -> str | None:
    """Return the name of the backend on which the real arm was calibrated, if that is known."""
    try:
        stored = load_calibration(real_arm_folder(arm.rig))
    except InputError:
        return None
    if stored is None or stored.pulses_from is None:
        return None
    name, _, _ = stored.pulses_from.partition(" ")  # What follows the name says which chip.
    return name if name in BACKENDS else None
