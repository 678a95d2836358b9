"""`hanoi-robot restore`: put a backup into the state folder, and say how to go on."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.backends import REAL_BACKENDS
from hanoi_robot.backends.choice import port_backend, real_arm_folder
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.next_step import say_command
from hanoi_robot.exhibit import pin
from hanoi_robot.exhibit.backup import restoring
from hanoi_robot.exhibit.backup.contents import PIN_MEMBER, RIG_MEMBER, Backup, stored_path
from hanoi_robot.files import STATE_VARIABLE, state_dir
from hanoi_robot.rig.calibration.calibration_file import load_calibration

_SIMULATED_ARM = re.compile(r"simulated|seed-(?P<seed>[0-9]+)")
"""The folder of a simulated arm that needs no --true-rig, whose file a backup does not have."""


def restore(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE.zip", help="An archive from `backup` or the staff's page."),
    ],
) -> None:
    """Put a backup in place, as on a new computer or card. What it replaces is kept."""
    backup, kept = restoring.restore(file)
    rig_file = stored_path(RIG_MEMBER, backup.rig).absolute()
    print(f"Restored {backup.rig.name}, as of {backup.made:%Y-%m-%d %H:%M}, into {state_dir()}")
    print(f"Its rig file is {rig_file}", flush=True)
    if kept:
        print(f"What it replaced is kept in {kept}", flush=True)
    if PIN_MEMBER in backup.files:
        say("The staff's PIN is now the one from the backup.")
    if os.environ.get(STATE_VARIABLE):
        say(f"Keep {STATE_VARIABLE} set as it is now.")
    say("A backup does not record where the disks are.")
    if not backup.arms:
        say_command("To run the simulated arm", "run", rig=rig_file)
    for arm in backup.arms:
        if arm == real_arm_folder(backup.rig).name:
            _advise_on_real_arm(backup, rig_file)
        elif match := _SIMULATED_ARM.fullmatch(arm):
            command = "exhibit" if _had_show(backup, arm) else "run"
            lead = f"To {command} the simulated arm"
            if match["seed"]:
                lead += f" with seed {match['seed']}"
            say_command(lead, command, rig=rig_file, arm_seed=match["seed"])


def _advise_on_real_arm(backup: Backup, rig_file: Path) -> None:
    """Print the commands that bring the real arm back, on the backend that it was calibrated on."""
    folder = real_arm_folder(backup.rig)
    calibration = load_calibration(folder)
    pulses_from = (calibration.pulses_from if calibration else None) or backup.rig.backend
    calibrated_on = (each for each in REAL_BACKENDS if pulses_from.startswith(each.name))
    flags = {"rig": rig_file, "backend": next(calibrated_on, port_backend(backup.rig)).name}
    if calibration is None:
        say_command("The real arm had no calibration. To make one", "calibrate", **flags)
        return
    say_command("To tell the real arm where the disks are", "resume", **flags)
    if _had_show(backup, folder.name) and pin.has_pin():
        say_command("Or start its show, and do that on the staff's page", "exhibit", **flags)
    else:
        say_command("Then, to solve", "run", **flags)


def _had_show(backup: Backup, arm: str) -> bool:
    """Return whether an arm had been exhibited when the backup was made."""
    return any(name.startswith("exhibit-") for name in backup.files_of(arm))
