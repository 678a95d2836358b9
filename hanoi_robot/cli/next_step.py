"""Suggest the next command to run, in a form that can be pasted."""

import sys
from collections.abc import Mapping

from hanoi_robot.workshop.command_line import command_line

Flags = Mapping[str, object]
"""The options that chose an arm, by their names in Python."""


def arm_flags(
    rig: str,
    backend: str | None,
    port: str | None,
    arm_seed: int | None,
    true_rig: str | None,
    true_drift: str | None = None,
) -> Flags:
    """Return the options with which a suggested command chooses the same arm as this one did."""
    return {
        "rig": rig,
        "backend": backend,
        "port": port,
        "arm_seed": arm_seed,
        "true_rig": true_rig,
        "true_drift": true_drift,
    }


def say_next(purpose: str, *arguments: object, **options: object) -> None:
    """Print "Next, PURPOSE:" and a `hanoi-robot` command on one line, to standard error."""
    say_command(f"Next, {purpose}", *arguments, **options)


def say_command(lead: str, *arguments: object, **options: object) -> None:
    """Print "LEAD:" and a `hanoi-robot` command on one line, to standard error."""
    sys.stdout.flush()  # In a shared pipe, the command's result comes first.
    print(f"{lead}:\n    {command_line(*arguments, **options)}", file=sys.stderr)
