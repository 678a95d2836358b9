"""`hanoi-robot parts`: the files from which to make the puzzle and lay it out."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.rig_options import DEFAULT_RIG, RigOption
from hanoi_robot.control.output_paths import require_outside_state
from hanoi_robot.extras import PARTS
from hanoi_robot.rig import load_rig
from hanoi_robot.workshop.parts.paper import Paper


def parts(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="FOLDER", help="The folder for the files. It is created if it is missing."
        ),
    ],
    rig: RigOption = DEFAULT_RIG,
    paper: Annotated[
        Paper, typer.Option(case_sensitive=False, help="The template's paper size.")
    ] = Paper.A4,
    force: Annotated[
        bool,
        typer.Option("--force", help="Replace any existing files that differ from the new ones."),
    ] = False,
) -> None:
    """Write STL files of the puzzle, and a PDF with a placement template and cut patterns."""
    PARTS.require()
    from hanoi_robot.workshop.parts.kit import make_kit, write_kit

    kit = make_kit(load_rig(rig), paper)
    require_outside_state(folder, *(folder / file.name for file in kit.files))
    strays = write_kit(kit, folder, replace=force)
    width = max(len(str(folder / file.name)) for file in kit.files)
    for file in kit.files:
        print(f"{folder / file.name!s:{width}}  print {file.copies}  {file.description}")
    for warning in kit.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if strays:
        print(
            f"Warning: {folder} also holds parts of another rig, which this one does not need: "
            f"{', '.join(strays)}.",
            file=sys.stderr,
        )
    print(
        "Print the PDF at actual size. Its first page says how to build the puzzle.",
        file=sys.stderr,
    )
    say_next("once it is built and the arm is wired", "doctor", rig=rig)
