"""`hanoi-robot design`: from an arm to a whole rig file that works."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.cli.check_display import progress, report_rows, show_rows
from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.new_files import require_new, write_rig
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.rig_options import DEFAULT_RIG
from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import read_rig_text, rig_path
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.design import MOST_DISKS, design_for
from hanoi_robot.workshop.design.advice import with_advice
from hanoi_robot.workshop.design.placement import site_of
from hanoi_robot.workshop.guides import workshop_guide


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
    as_json: JsonOption = False,
) -> None:
    """Choose a puzzle, its place and the motion settings for an arm, and write them to a file."""
    write_design(
        file,
        read_rig_text(rig_path(rig)),
        rig,
        disks=disks,
        keep_puzzle=keep_puzzle,
        as_json=as_json,
    )


def write_design(
    file: Path,
    text: str,
    source: str,
    *,
    disks: int | None = None,
    keep_puzzle: bool = False,
    as_json: bool = False,
) -> None:
    """Design for the arm in a rig file's text, write the result to `file`, and print a summary.

    Raise MachineError, and write nothing, if no design works.
    """
    require_new(file)
    with progress() as on_step:
        found = design_for(text, source, disks=disks, keep_puzzle=keep_puzzle, on_step=on_step)
        report = with_advice(found.rig, 1.0, Trials(), found.report, on_step) if as_json else None
    write_rig(file, found.text)
    if report:
        print(json.dumps(report.as_json()))
    else:
        show_rows([*_design_rows(found.rig, found.kept), *report_rows(found.report)])
    say(f"Wrote {file}. It passes `hanoi-robot check`.")
    say_next("make the parts", "parts", "my-parts", rig=file)


def _design_rows(rig: Rig, kept: Rig | None) -> Iterator[tuple[str, str]]:
    """Yield (label, text) rows on what was designed. `kept` is the rig whose puzzle was kept."""
    guide = workshop_guide(rig)
    site = site_of(rig)
    sizes = f"{rig.disks.count}, of {_comma_separated(rig.disks.diameters_mm)} mm"
    yield "Disks", f"{sizes}; {rig.disks.thickness_mm:g} thick, with {guide.describe_disk_centre()}"
    if kept and kept.disks.count > rig.disks.count:
        spare_mm = kept.disks.diameters_mm[rig.disks.count :]
        yield "Leave out", f"those of {_comma_separated(spare_mm)} mm"
    yield from guide.summary_rows(site.spacing_mm)
    if board := rig.pegs.board:
        size = f"{board.length_mm:g} x {rig.pegs.plinth_width_mm:g} x {board.thickness_mm:g} mm"
        where = f"its middle {site.radius_mm:g} mm from the base axis"
        yield "Board", f"{size}; {where}, and its top {site.floor_mm:g} above the table"
    else:
        size = f"{rig.pegs.plinth_width_mm:g} mm square and {site.floor_mm:g} high"
        yield "Plinths", f"{size}, {site.radius_mm:g} from the base axis"
    rest = rig.rest
    lies_on = f"a block of {rest.support_height_mm:g} mm" if rest.support_height_mm else "the table"
    yield "Rest", f"{rest.radius_mm:g} mm out at {rest.angle_deg:g} degrees, on {lies_on}"
    if kept:
        needed = {
            "cone caps for the pegs": rig.pegs.capped_mm,
            "a riser with a cradle" if board else "plinths": True,
            "thin pads for the jaws": rig.gripper != kept.gripper,
            "the rest block": rest.support_height_mm,
        }
        yield "To print", ", ".join(part for part in needed if needed[part])
    if rig.motion.pace < 1:
        share = "half" if rig.motion.pace == 0.5 else f"{rig.motion.pace:.0%} of full"
        yield "Pace", f"only {share} speed is reliable, so the file keeps to that (motion.pace)"


def _comma_separated(figures: tuple[float, ...]) -> str:
    """Format numbers as a list such as "32, 38.5, 44"."""
    return ", ".join(f"{figure:g}" for figure in figures)
