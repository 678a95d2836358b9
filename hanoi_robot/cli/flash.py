"""`hanoi-robot flash`: put the firmware on an Arduino."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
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
            help="The Arduino's model: uno, nano, nano-old (the old bootloader) or mega. A Nano or "
            "a clone needs it; a genuine Uno or Mega is recognised by its USB id.",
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
    """Build the firmware and upload it to an Arduino, in place of the sketch that is there."""
    from hanoi_robot.backends import SERIAL
    from hanoi_robot.backends.choice import ArmChoice
    from hanoi_robot.cli.dialogue import choose_port
    from hanoi_robot.drivers.serial.messages import PROTOCOL_VERSION
    from hanoi_robot.drivers.serial.ports import WHAT_WORKS, SerialPort, unfit_board
    from hanoi_robot.drivers.serial.probe import probe
    from hanoi_robot.rig import load_rig
    from hanoi_robot.workshop import flash as flashing
    from hanoi_robot.workshop.doctor.held_arm import reset_hazard

    if backend is not None and backend.lower() != SERIAL.name:
        raise InputError(f"Only the serial backend has firmware. Leave out --backend {backend}.")
    loaded = load_rig(rig)
    named = flashing.board_named(board) if board else None
    tools = flashing.find_tools(named)
    port = SERIAL.find_port(loaded, choose_port(ArmChoice(loaded, SERIAL, port)).port)
    hazard = None if yes else reset_hazard(loaded, port)
    if hazard:
        raise MachineError(f"{hazard} Support the arm, then add --yes.")
    SerialPort(port).close()  # An uploader would ignore our lock, and explains failures poorly.
    target = named or flashing.board_on(port)
    warning = None if yes else flashing.overwrite_warning(port)
    if warning:
        _confirm_overwriting(warning, port)
    with TemporaryDirectory() as folder:
        print(f"Building for the {target.title} with {tools.name}...", file=sys.stderr)
        image = tools.build(target, Path(folder))
        print(f"Uploading to {port}...", file=sys.stderr)
        try:
            tools.upload(image, port)
        except MachineError as error:
            if unfit := unfit_board(port):
                raise MachineError(f"{unfit} {WHAT_WORKS}") from error
            raise
    probe(port)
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
