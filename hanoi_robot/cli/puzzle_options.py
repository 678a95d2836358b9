"""The options that describe a puzzle, defined once for every command that takes them."""

from typing import Annotated

import typer

from hanoi_robot.planner import Rule

DisksOption = Annotated[
    int | None, typer.Option("--disks", metavar="N", help="Use disks 1 (the smallest) to N.")
]
StartOption = Annotated[
    str | None,
    typer.Option(
        "--start",
        metavar="ARR",
        help='Where the disks begin, bottom to top, like "A:3,1 B:2". A peg\'s name alone means'
        " that all the disks are on it.",
    ),
]
GoalOption = Annotated[
    str | None,
    typer.Option("--goal", metavar="ARR", help="Where the disks end, typed like --start."),
]
PegsOption = Annotated[
    str | None,
    typer.Option("--pegs", metavar="A,B,C", help="The names of three to five pegs, from the left."),
]
RuleOption = Annotated[
    Rule,
    typer.Option(
        "--rule",
        case_sensitive=False,
        help="Where a disk may go: to any peg (free), to a neighbouring peg (adjacent), or to the"
        " next peg, wrapping round (cyclic).",
    ),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="ROLES",
        help="What the values on a line of the move list are, like step,from,to. Roles: disk, from,"
        " to, step, skip.",
    ),
]
LinesOption = Annotated[
    str | None,
    typer.Option(
        "--lines", metavar="FIRST-LAST", help="Read only these lines of the move list, like 8-14."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
