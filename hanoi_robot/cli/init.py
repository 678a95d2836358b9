"""`hanoi-robot init`: start a rig file of your own, from a few measurements or as a copy."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.dialogue import DeclinedError, say
from hanoi_robot.cli.init_questions import ask_kit, ask_lengths
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.new_files import require_new, write_rig
from hanoi_robot.cli.next_step import command_line
from hanoi_robot.cli.rig_options import DEFAULT_RIG
from hanoi_robot.errors import HanoiError
from hanoi_robot.rig.loading import parse_rig, read_rig_text, rig_path, shipped_rigs


def init(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The rig file to write, such as my-arm.toml.")
    ],
    rig: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"Copy this shipped rig, and ask no questions: {', '.join(shipped_rigs())}. "
            f"Without a terminal, {DEFAULT_RIG} is copied.",
        ),
    ] = None,
) -> None:
    """Describe your arm in a rig file: give a few lengths, and a puzzle is designed for it."""
    require_new(file)
    # The questions go to standard error, and a script that hides it must not wait for answers.
    if rig is None and person_present() and sys.stderr.isatty():
        _measure_and_design(file)
    else:
        _copy(file, DEFAULT_RIG if rig is None else rig)


def _copy(file: Path, rig: str) -> None:
    """Check that a rig is valid, copy it to `file`, and say what to do next."""
    text = read_rig_text(rig_path(rig))
    parse_rig(text, rig)
    write_rig(file, text)
    print(
        f"Wrote {file}. Edit it, then run `{command_line('check', rig=file)}`.\n"
        f"To fit a puzzle to other lengths, run `{_design_command(file)}`.",
        file=sys.stderr,
    )


def _measure_and_design(file: Path) -> None:
    """Ask for the arm's kit and lengths, and write a design for it to `file`.

    If no design works, the measurements are written there instead, so that they are not lost.
    """
    from hanoi_robot.cli.design import write_design

    try:
        text = ask_lengths(read_rig_text(rig_path(ask_kit())))
    except DeclinedError:
        raise HanoiError(
            "The input ended before the last question, so nothing was written. Run `init` again."
        ) from None
    say("")
    try:
        write_design(file, text, str(file))
    except HanoiError as error:
        write_rig(file, text)
        raise HanoiError(
            f"{error}\nYour measurements are kept in {file}, with the kit's puzzle. "
            f"Correct that file, then run:\n    {_design_command(file)}"
        ) from error


def _design_command(file: Path) -> str:
    """Return the `design` command line that designs a new rig file from this one."""
    return command_line("design", file.with_name(f"{file.stem}-designed.toml"), rig=file)
