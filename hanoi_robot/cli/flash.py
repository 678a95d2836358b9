"""`hanoi-robot flash`: put the firmware on an Arduino or a Raspberry Pi Pico."""

import sys
from typing import Annotated

import typer

from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.rig_options import DEFAULT_RIG, PortOption, RigOption
from hanoi_robot.errors import HanoiError, InputError, MachineError


def flash(
    rig: RigOption = DEFAULT_RIG,
    backend: Annotated[str | None, typer.Option(hidden=True)] = None,
    port: PortOption = None,
    board: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The board's model: uno, nano, nano-old (the old bootloader), mega or pico. A "
            "Nano or a clone needs it; the others are recognised by their USB ids.",
        ),
    ] = None,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes",
            "-y",
            help="Overwrite the board's program without asking, even if the arm was not parked. "
            "Support the arm first: the board resets and lets go of it.",
        ),
    ] = False,
) -> None:
    """Build the firmware and upload it to an Arduino or a Pico, in place of what is there."""
    from hanoi_robot.backends import SERIAL
    from hanoi_robot.backends.choice import ArmChoice
    from hanoi_robot.cli.dialogue import choose_port
    from hanoi_robot.drivers.serial.messages import PROTOCOL_VERSION
    from hanoi_robot.drivers.serial.ports import SeveralPortsError
    from hanoi_robot.rig import load_rig
    from hanoi_robot.workshop.flash import plan

    if backend is not None and backend.lower() != SERIAL.name:
        raise InputError(f"Only the serial backend has firmware. Leave out --backend {backend}.")
    loaded = load_rig(rig)
    try:
        job = plan(loaded, port, board)
    except SeveralPortsError:
        job = plan(loaded, choose_port(ArmChoice(loaded, SERIAL, port)).port, board)
    if not yes:
        if hazard := job.hazard():
            raise MachineError(f"{hazard} Support the arm, then add --yes.")
        if warning := job.overwrite_warning():
            _confirm_overwriting(warning, job.place)
    port = job.run(lambda news: print(news, file=sys.stderr))
    print(f"The firmware is on {port}, and speaks protocol {PROTOCOL_VERSION}.")
    say_next("test the connection", "doctor", rig=rig, backend=SERIAL.name, port=port)


def _confirm_overwriting(warning: str, port: str) -> None:
    """Show the warning and ask whether to overwrite the device. Raise unless a person agrees."""
    from hanoi_robot.cli import dialogue, keyboard

    if not keyboard.person_present():
        raise InputError(
            f"{warning} If it is the arm's board, add `--port {port} --yes`. If not, choose the "
            "arm's port with --port."
        )
    dialogue.say(warning)
    try:
        dialogue.confirm(f"Overwrite the device on {port}?")
    except dialogue.DeclinedError:
        raise HanoiError("Nothing was uploaded. Choose the arm's port with --port.") from None
