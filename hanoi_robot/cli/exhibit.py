"""`hanoi-robot exhibit`: run the show and serve its page until told to end."""

import getpass
import sys
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.rig_options import (
    DEFAULT_RIG,
    ArmSeedOption,
    BackendOption,
    CameraOption,
    MishapsOption,
    PortOption,
    RigOption,
    TrueDriftOption,
    TrueRigOption,
    UncalibratedOption,
)
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit import pin


def exhibit(
    rig: RigOption = DEFAULT_RIG,
    backend: BackendOption = None,
    port: PortOption = None,
    arm_seed: ArmSeedOption = None,
    true_rig: TrueRigOption = None,
    true_drift: TrueDriftOption = None,
    camera: CameraOption = None,
    mishaps: MishapsOption = 0.0,
    uncalibrated: UncalibratedOption = False,
    listen: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT",
            help="The address at which to serve the page. Host 0.0.0.0 serves every network.",
        ),
    ] = "127.0.0.1:8000",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Another host name by which screens may reach this computer."
        ),
    ] = None,
    watch_only: Annotated[
        bool, typer.Option("--watch-only", help="Other computers may watch, but not pause or play.")
    ] = False,
    set_pin: Annotated[
        bool, typer.Option("--set-pin", help="Ask for the staff's new PIN, store it and exit.")
    ] = False,
    unit: Annotated[
        Path | None,
        typer.Option(
            "--write-unit",
            metavar="FILE.service",
            help="Write a systemd unit that runs the exhibit with these flags at boot, and exit.",
        ),
    ] = None,
) -> None:
    """Run a show for visitors all day, with a touch-screen page and staff functions."""
    if set_pin:
        if unit:
            raise InputError("Give --set-pin and --write-unit in two separate commands.")
        _set_pin()
        return
    from hanoi_robot.cli import exhibit_session, exhibit_unit  # FastAPI is slow to import.
    from hanoi_robot.exhibit.backup.contents import RigFile

    arm = choose_arm(rig, backend, port, arm_seed, true_rig, true_drift)
    if unit is None:
        rig_file = RigFile.read(rig)
        exhibit_session.run_exhibit(
            arm, camera, mishaps, uncalibrated, listen, allow_host or [], watch_only, rig_file
        )
        return
    exhibit_unit.require_usable_flags(arm, camera, mishaps, listen)
    flags: exhibit_unit.Flags = {
        "--rig": rig,
        "--backend": arm.backend.name,
        "--port": port,
        "--arm-seed": arm_seed,
        "--true-rig": true_rig,
        "--true-drift": true_drift,
        "--camera": camera,
        "--mishaps": mishaps or None,
        "--uncalibrated": uncalibrated,
        "--listen": listen,
        "--allow-host": allow_host,
        "--watch-only": watch_only,
    }
    exhibit_unit.write_unit(unit, arm, flags)


def _set_pin() -> None:
    """Read a new staff PIN from the terminal or standard input, and store it.

    It is not an argument, which would stay in the shell's history.
    """
    try:
        typed = getpass.getpass("New PIN, 4 to 12 digits: ") if sys.stdin.isatty() else input()
        digits = pin.read_pin(typed)
        if sys.stdin.isatty() and getpass.getpass("Type it once more: ") != typed:
            raise InputError("The two PINs differ, so nothing was changed. Run the command again.")
    except (EOFError, UnicodeError):
        raise InputError("No PIN was given. Type it, or pipe it in as one line.") from None
    pin.set_pin(digits)
    say("The PIN is set.")
