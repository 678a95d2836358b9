"""`hanoi-robot init`: start a rig file of your own, from a few measurements or as a copy."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.check_display import progress
from hanoi_robot.cli.design import design_command, say_written, show_design
from hanoi_robot.cli.dialogue import DeclinedError, say
from hanoi_robot.cli.init_questions import ask_kit, ask_lengths, ask_puzzle, ask_yes
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.rig_options import DEFAULT_RIG
from hanoi_robot.errors import HanoiError
from hanoi_robot.rig.loading import parse_rig, read_rig_text, rig_path, shipped_rigs
from hanoi_robot.workshop.command_line import command_line
from hanoi_robot.workshop.design import Design, NoDesignError, design_for
from hanoi_robot.workshop.measuring.bought_puzzle import with_puzzle
from hanoi_robot.workshop.new_files import require_new, unused_name, write_rig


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
    """Describe your arm in a rig file: give a few lengths, and those of any puzzle you own."""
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
    design = command_line("design", unused_name(file, "designed"), rig=file)
    print(
        f"Wrote {file}. Edit it, then run `{command_line('check', rig=file)}`.\n"
        f"To fit a puzzle to other lengths, run `{design}`.",
        file=sys.stderr,
    )


def _measure_and_design(file: Path) -> None:
    """Ask for the arm's kit and lengths, and for any puzzle's, and write a design to `file`.

    If none is written, the measurements go to a file beside it, from which `design` can write it.
    """
    try:
        kit = ask_kit()
        text = ask_lengths(kit)
        puzzle = ask_puzzle(kit)
    except DeclinedError:
        raise HanoiError(
            "The input ended before the last question, so nothing was written. Run `init` again."
        ) from None
    if puzzle:
        text = with_puzzle(text, puzzle)
    say("")

    def keep_measurements() -> str:
        """Write the measurements to a file of their own, and return how to go on from it."""
        draft = unused_name(file, "measured")
        write_rig(draft, text)
        command = design_command(file, draft, keep_puzzle=bool(puzzle))
        return f"Your measurements are kept in {draft}. To design from it, run:\n    {command}"

    try:
        found = _design(text, str(file), keep_puzzle=bool(puzzle))
    except HanoiError as error:
        raise HanoiError(f"{error}\n{keep_measurements()}") from error
    except KeyboardInterrupt:
        say(keep_measurements())
        raise
    write_rig(file, found.text)
    show_design(found)
    say_written(file)


def _design(text: str, source: str, *, keep_puzzle: bool) -> Design:
    """Return a design for a rig text. If it takes a change, ask whether the owner will make it.

    Raise HanoiError if there is no design, or if the owner will not.
    """
    try:
        with progress() as on_step:
            return design_for(text, source, keep_puzzle=keep_puzzle, on_step=on_step)
    except NoDesignError as error:
        if error.offer is None:
            raise
        say(error.finding)
        with suppress(DeclinedError):
            if ask_yes(f"Will you {error.offer.action}?"):
                return error.offer.design
        edits = ", ".join(error.offer.edits)
        raise HanoiError(f"If you do so later, set {edits} before you design again.") from error
