"""`hanoi-robot design`: from an arm to a whole rig file that works."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.outputs import require_new, write_rig
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.reports import progress, report_rows, show_rows
from hanoi_robot.cli.rig_options import DEFAULT_RIG
from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import read_rig_text, rig_path
from hanoi_robot.workshop.check import Trials
from hanoi_robot.workshop.design import MOST_DISKS, design_for
from hanoi_robot.workshop.design.advice import advised
from hanoi_robot.workshop.design.placing import site_of


def design(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The rig file to write, such as my-rig.toml.")
    ],
    rig: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="The arm. Its puzzle may be missing, or not work."),
    ] = DEFAULT_RIG,
    disks: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_DISKS,
            metavar="N",
            help="Exactly so many. By default as many as work, up to five or those that you have.",
        ),
    ] = None,
    keep_puzzle: Annotated[
        bool, typer.Option("--keep-puzzle", help="Find a place for the rig's own disks and pegs.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Choose a puzzle, its place and the motion settings for an arm, and write them to a file."""
    text = read_rig_text(rig_path(rig))
    write_design(file, text, rig, disks=disks, keep_puzzle=keep_puzzle, as_json=as_json)


def write_design(
    file: Path,
    text: str,
    source: str,
    *,
    disks: int | None = None,
    keep_puzzle: bool = False,
    as_json: bool = False,
) -> None:
    """Design for the arm in a rig file's text. Raise MachineError if nothing works."""
    require_new(file)
    with progress() as on_step:
        found = design_for(text, source, disks=disks, keep_puzzle=keep_puzzle, on_step=on_step)
        report = advised(found.rig, 1.0, Trials(), found.report, on_step) if as_json else None
    write_rig(file, found.text)
    if report:
        print(json.dumps(report.as_json()))
    else:
        kept = found.source if keep_puzzle else None
        show_rows([*_choices(kept, found.rig), *report_rows(found.report)])
    say(f"Wrote {file}. It passes `hanoi-robot check`.")
    say_next("make the parts", "parts", "my-parts", rig=file)


def _choices(kept: Rig | None, rig: Rig) -> Iterator[tuple[str, str]]:
    disks, pegs, rest, site = rig.disks, rig.pegs, rig.rest, site_of(rig)
    sizes = f"{disks.count}, of {_listed(disks.diameters_mm)} mm"
    middle = "cones that centre them" if disks.nest else f"holes of {disks.hole_mm:g}"
    yield "Disks", f"{sizes}; {disks.thickness_mm:g} thick, with {middle}"
    if kept and (spare := kept.disks.diameters_mm[disks.count :]):
        yield "Leave out", f"those of {_listed(spare)} mm"
    if pegs.height_mm:
        yield "Pegs", f"{pegs.diameter_mm:g} mm thick, {pegs.height_mm:g} high, {site[2]:.0f} apart"
    if board := pegs.board:
        size = f"{board.length_mm:g} x {pegs.plinth_width_mm:g} x {board.thickness_mm:g} mm"
        where = f"its middle {site.radius_mm:g} mm from the base axis"
        yield "Board", f"{size}; {where}, and its top {site.floor_mm:g} above the table"
    else:
        size = f"{pegs.plinth_width_mm:g} mm square and {site.floor_mm:g} high"
        yield "Plinths", f"{size}, {site.radius_mm:g} from the base axis"
    lies_on = f"a block of {rest.support_height_mm:g} mm" if rest.support_height_mm else "the table"
    yield "Rest", f"{rest.radius_mm:g} mm out at {rest.angle_deg:g} degrees, on {lies_on}"
    if kept:
        wanted = {
            "cone caps for the pegs": pegs.capped_mm,
            "a riser with a cradle": board,
            "plinths": not board,
            "thin pads for the jaws": rig.gripper != kept.gripper,
            "the rest block": rest.support_height_mm,
        }
        yield "To print", ", ".join(part for part, needed in wanted.items() if needed)
    if (pace := rig.motion.pace) < 1:
        share = "half" if pace == 0.5 else f"{pace:.0%} of full"
        yield "Pace", f"only {share} speed is reliable, so the file keeps to that (motion.pace)"


def _listed(figures: tuple[float, ...]) -> str:
    return ", ".join(f"{figure:g}" for figure in figures)
