"""`hanoi-robot exhibit --write-unit`: write the systemd unit, and say how to install it."""

import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.cli.dialogue import say
from hanoi_robot.control.assembly import require_mishaps_possible
from hanoi_robot.control.cameras import NONE, SIM, require_camera_fits
from hanoi_robot.drivers.cameras import stable_name
from hanoi_robot.drivers.pi.header import LIBRARY_VARIABLE
from hanoi_robot.errors import SAME_ARM, InputError
from hanoi_robot.exhibit.arm_policies import policy_for
from hanoi_robot.exhibit.show import require_quick_planning
from hanoi_robot.exhibit.systemd_unit import UNIT_NAME, this_program, this_user, unit_text
from hanoi_robot.files import STATE_VARIABLE, state_dir, write_atomically
from hanoi_robot.rig.calibration.calibration_file import FINISHED
from hanoi_robot.rig.loading import shipped_rigs
from hanoi_robot.web.server import parse_address
from hanoi_robot.workshop.new_files import require_new

Flags = Mapping[str, str | float | bool | list[str] | None]
"""The value of each option of `exhibit`, by its flag."""


def require_usable_flags(arm: ArmChoice, camera: str | None, mishaps: float, address: str) -> None:
    """Raise InputError for flags with which the exhibit would fail at every start."""
    parse_address(address)
    require_quick_planning(arm.rig)
    require_mishaps_possible(arm, mishaps)
    require_camera_fits(arm, camera)


def write_unit(file: Path, arm: ArmChoice, flags: Flags) -> None:
    """Write a new unit that runs the exhibit with these flags, as this user would now."""
    if sys.platform != "linux":
        raise InputError("Only Linux has systemd. Write the unit on the exhibit's own computer.")
    require_new(file)
    state = state_dir().absolute()
    if "SUDO_USER" in os.environ and not state.exists():
        raise InputError(
            f"With sudo the state folder is {state}, which does not exist. Run this without sudo, "
            "as the user who set the arm up."
        )
    variables = {STATE_VARIABLE: str(state)}
    if library := os.environ.get(LIBRARY_VARIABLE):
        variables[LIBRARY_VARIABLE] = library
    user = this_user()
    text = unit_text(user, [*this_program(), "exhibit", *_words(flags)], variables, state)
    try:
        write_atomically(file, text)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Give a place that you can write to.") from None
    print(f"Wrote {file}. It runs the exhibit as {user}, with the state folder {state}", flush=True)
    _warn_if_not_set_up(arm, uncalibrated=bool(flags["--uncalibrated"]))
    print(
        "To start it now, and at every boot:",
        f"sudo cp {shlex.quote(str(file.absolute()))} /etc/systemd/system/{UNIT_NAME}",
        "sudo systemctl daemon-reload",
        "sudo systemctl enable hanoi-robot",
        "sudo systemctl restart hanoi-robot",
        sep="\n    ",
        file=sys.stderr,
    )


def _warn_if_not_set_up(arm: ArmChoice, *, uncalibrated: bool) -> None:
    """Say if the arm is simulated, or if a real one lacks the PIN or calibration that it needs."""
    policy = policy_for(arm)
    try:
        policy.require_staff()
    except InputError as error:
        say(f"Warning: {error}")
    if policy.simulated:
        say(
            "This exhibit will run the simulated arm. For a real one, give its rig file with --rig."
        )
    elif not (uncalibrated or (arm.folder / FINISHED).exists()):
        say(f"Warning: {arm.rig.name} has no calibration. Run `hanoi-robot calibrate` {SAME_ARM}.")


def _words(flags: Flags) -> list[str]:
    """Return the flags that are set as a command's words, which mean the same from any folder."""
    words = []
    for flag, value in flags.items():
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for each in value if isinstance(value, list) else [value]:
                words += [flag, _from_any_folder(flag, str(each))]
    return words


def _from_any_folder(flag: str, value: str) -> str:
    """Return a flag's value, made absolute if it names a file or a device."""
    if flag == "--camera" and value.lower() not in (NONE, SIM):
        return stable_name(value)
    is_rig_file = flag in ("--rig", "--true-rig") and value.lower() not in shipped_rigs()
    return str(Path(value).absolute()) if is_rig_file or flag == "--port" else value
