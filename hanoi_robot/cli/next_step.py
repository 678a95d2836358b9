"""Suggest the next command to run, in a form that can be pasted."""

import sys

from hanoi_robot.workshop.command_line import command_line


def say_next(purpose: str, *arguments: object, **options: object) -> None:
    """Print "Next, PURPOSE:" and a `hanoi-robot` command on one line, to standard error."""
    say_command(f"Next, {purpose}", *arguments, **options)


def say_command(lead: str, *arguments: object, **options: object) -> None:
    """Print "LEAD:" and a `hanoi-robot` command on one line, to standard error."""
    sys.stdout.flush()  # In a shared pipe, the command's result comes first.
    print(f"{lead}:\n    {command_line(*arguments, **options)}", file=sys.stderr)
