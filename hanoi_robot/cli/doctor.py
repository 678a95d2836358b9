"""`hanoi-robot doctor`: find out why a real arm does not answer."""

import json
import re
from dataclasses import asdict
from textwrap import indent
from typing import Annotated

import typer

from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.rig_options import DEFAULT_RIG, BackendOption, PortOption, RigOption
from hanoi_robot.workshop.command_line import command_line

_COLOURS = {"ok": "green", "note": "cyan", "warning": "yellow", "problem": "red"}
_MARGIN = 9


def doctor(
    rig: RigOption = DEFAULT_RIG,
    backend: BackendOption = None,
    port: PortOption = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE", help="The camera to test. By default, the one taught for this arm."
        ),
    ] = None,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes",
            "-y",
            help="Open an Arduino's port even if the arm was not parked. Support the arm first: "
            "the board resets and lets go of it. A Pico does not, and needs no --yes.",
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Check the connection to a real arm, and say how to fix each problem. Nothing moves."""
    from hanoi_robot.backends.choice import choose_arm, port_backend
    from hanoi_robot.rig import load_rig
    from hanoi_robot.workshop.doctor import EXAMINATIONS, Level, examine

    loaded = load_rig(rig)
    if port and not backend:
        backend = port_backend(loaded).name
    arm = choose_arm(loaded, backend, port)
    findings = []
    for finding in examine(arm, supported=yes, source=camera):
        findings.append(finding)
        if not as_json:
            label = typer.style(finding.level.ljust(_MARGIN), fg=_COLOURS[finding.level])
            typer.echo(label + finding.message)
            if finding.remedy:
                typer.echo(indent(_for_rig(finding.remedy, rig), " " * _MARGIN))
    ok = all(finding.level != Level.PROBLEM for finding in findings)
    command = EXAMINATIONS[arm.backend.name].next_command
    if as_json:
        result = {"ok": ok, "backend": arm.backend.name, "findings": [*map(asdict, findings)]}
        print(json.dumps(result))
    elif ok and command and all(finding.code != "arm_held" for finding in findings):
        say_next(
            f"{command} if you have not", command, rig=rig, backend=arm.backend.name, port=port
        )
    raise typer.Exit(0 if ok else 1)


def _for_rig(remedy: str, rig: str) -> str:
    """Return a remedy with --rig added to its commands, unless the rig is the default one."""
    if rig == DEFAULT_RIG:
        return remedy
    return re.sub(
        r"hanoi-robot (doctor|flash|resume)\b",
        lambda found: command_line(found[1], rig=rig),
        remedy,
    )
