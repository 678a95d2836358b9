"""`hanoi-robot design`: from an arm to a whole rig file that works."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.check_display import progress, show_rows
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.rig_options import DEFAULT_RIG
from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import read_rig_text, rig_path
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.check.summary import report_rows
from hanoi_robot.workshop.command_line import command_line
from hanoi_robot.workshop.design import (
    MOST_DISKS,
    Design,
    OtherPuzzle,
    PuzzleKind,
    design_for,
    other_puzzle,
)
from hanoi_robot.workshop.design.advice import with_advice
from hanoi_robot.workshop.design.summary import design_rows
from hanoi_robot.workshop.new_files import require_new, unused_name, write_rig


def design(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The rig file to write, such as my-rig.toml.")
    ],
    rig: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="The rig that describes your arm. Its puzzle may be missing or out of reach.",
        ),
    ] = DEFAULT_RIG,
    disks: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_DISKS,
            metavar="N",
            help="Use exactly this many disks. By default, as many as work: up to five, or with "
            "--keep-puzzle up to as many as you have.",
        ),
    ] = None,
    keep_puzzle: Annotated[
        bool,
        typer.Option(
            "--keep-puzzle",
            help="Keep the rig's own disks and pegs, and only find a place for them.",
        ),
    ] = False,
    puzzle: Annotated[
        PuzzleKind | None,
        typer.Option(
            help="The kind of new puzzle. Disks that nest need no pegs, and are much quicker to "
            "move. By default a claw gets pegs, and a magnet or a suction cup gets nesting disks.",
            show_default=False,
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Choose a puzzle, its place and the motion settings for an arm, and write them to a file."""
    _require_new_design(file, keep_puzzle=keep_puzzle)
    text = read_rig_text(rig_path(rig))
    with progress() as on_step:
        found = design_for(
            text, rig, disks=disks, keep_puzzle=keep_puzzle, puzzle=puzzle, on_step=on_step
        )
        other = None if as_json else other_puzzle(found, on_step)
        report = with_advice(found.rig, 1.0, Trials(), found.report, on_step) if as_json else None
    write_rig(file, found.text)
    if report:
        print(json.dumps(report.as_json()))
    else:
        show_design(found, other)
    say_written(file)


def show_design(found: Design, other: OtherPuzzle | None = None) -> None:
    """Print what a design chose, what its check found, and what any `other` puzzle would give."""
    rows = [*design_rows(found.rig, found.kept), *report_rows(found.report)]
    if other:
        rows.append(("Other puzzle", f"{other} For that, design with --puzzle {other.puzzle}."))
    show_rows(rows)


def say_written(file: Path) -> None:
    """Say that a designed rig file has been written, and what to do with it next."""
    say(f"Wrote {file}. It passes `hanoi-robot check`. Give it as --rig from now on.")
    say_next("make the parts", "parts", "my-parts", rig=file)


def design_command(file: Path, source: Path, *, keep_puzzle: bool) -> str:
    """Return the command line that designs `file` from the rig file `source`."""
    flags = ["--keep-puzzle"] if keep_puzzle else []
    return command_line("design", file, "--rig", source, *flags)


def _require_new_design(file: Path, *, keep_puzzle: bool) -> None:
    """Raise InputError unless `file` can be written. If it exists, say how to design from it."""
    if file.is_file():
        command = design_command(unused_name(file, "designed"), file, keep_puzzle=keep_puzzle)
        raise InputError(
            f"{file} already exists, and is left alone. Give another name. To design for the arm "
            f"in it, run:\n    {command}"
        )
    require_new(file)
