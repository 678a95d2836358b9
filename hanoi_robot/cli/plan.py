"""`hanoi-robot plan`: the shortest solution, with no robot involved."""

import json
import sys
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, islice
from typing import Annotated

import typer

from hanoi_robot.cli.puzzle_options import (
    DisksOption,
    GoalOption,
    PegsOption,
    RuleOption,
    StartOption,
)
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, read_puzzle, solve
from hanoi_robot.planner.algorithms import Algorithm
from hanoi_robot.planner.explain import explain as explain_solution
from hanoi_robot.planner.formats import (
    Format,
    counted,
    duration_in_words,
    move_as_dict,
    write_moves,
)
from hanoi_robot.planner.notation import PEGS, read_pegs
from hanoi_robot.planner.solving import is_proved_shortest, move_at

DEFAULT_DISKS = 3
MAX_MOVE_S = 1e9


def plan(
    disks: DisksOption = None,
    start: StartOption = None,
    goal: GoalOption = None,
    pegs: PegsOption = None,
    rule: RuleOption = Rule.FREE,
    algorithm: Annotated[
        Algorithm | None,
        typer.Option(case_sensitive=False, help="Move a whole tower by a classic algorithm."),
    ] = None,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
    ] = Format.TEXT,
    count: Annotated[bool, typer.Option("--count", help="Print only the number of moves.")] = False,
    at: Annotated[
        int | None, typer.Option(metavar="K", help="Print move K and the arrangement after it.")
    ] = None,
    duration: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Print the whole time, at this many seconds a move."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print the tree of sub-goals behind the moves.")
    ] = False,
) -> None:
    """Print the shortest solution. By default three disks go from A to C."""
    names = PEGS if pegs is None else read_pegs(pegs)
    first, last = read_puzzle(start, goal, disks=disks, pegs=names, default_disks=DEFAULT_DISKS)
    _check_options(count, at, duration, explain, form)
    moves = solve(first, last, rule=rule, algorithm=algorithm)
    if not is_proved_shortest(first, last, rule=rule):
        print("On five pegs this solution is presumed shortest, not proved.", file=sys.stderr)
    total = count_moves(first, last, rule=rule)
    answers = [str(total)] if count else []
    if duration is not None:
        answers.append(_format_duration(total, duration, form))
    if at is not None:
        answers.append(_format_move(at, *move_at(at, first, last, rule=rule), form))
    if answers or explain:
        tree = explain_solution(first, last, rule=rule) if explain else ()
        _print_all(f"{line}\n" for line in chain(answers, tree))
    else:
        _print_all(write_moves(moves, form))
    if first == last:
        print("The disks are already at the goal.", file=sys.stderr)


def _check_options(
    count: bool, at: int | None, duration: float | None, explain: bool, form: Format
) -> None:
    """Raise InputError if an option of `plan` is out of range, or does not suit the format."""
    if duration is not None and not 0 < duration <= MAX_MOVE_S:
        raise InputError(
            f"--duration {duration:g} is out of range. Give the seconds that one move takes, "
            f"above 0 and at most {MAX_MOVE_S:g}."
        )
    if explain and form is not Format.TEXT:
        raise InputError("--explain can only print text. Leave out --format.")
    asked = [count, at is not None, duration is not None]
    if form is not Format.TEXT and asked.count(True) > 1:
        raise InputError(
            f"{form.upper()} output holds only one answer. "
            "Give one of --count, --at and --duration at a time."
        )


def _format_duration(moves: int, move_s: float, form: Format) -> str:
    """Return the total time of a solution at `move_s` seconds a move, as text, JSON or CSV."""
    seconds = moves * Fraction(str(move_s))  # A float would lose the last hour of 2**64 seconds.
    total = int(seconds) if seconds.denominator == 1 else float(seconds)
    if form is Format.JSON:
        return json.dumps({"moves": moves, "seconds": total, "words": duration_in_words(seconds)})
    if form is Format.CSV:
        return f"moves,seconds\n{moves},{total}"
    return f"{counted(moves, 'move')} at {move_s:g} s each: {duration_in_words(seconds)}"


def _format_move(number: int, move: Move, after: Arrangement, form: Format) -> str:
    """Return one numbered move and the arrangement after it, as text, JSON or CSV."""
    if form is Format.JSON:
        return json.dumps({"move": number, **move_as_dict(move), "after": after.to_dict()})
    if form is Format.CSV:
        return f'move,disk,from,to,after\n{number},{",".join(map(str, move))},"{after}"'
    return f"{move}\n{after}"


def _print_all(pieces: Iterable[str]) -> None:
    """Write text to standard output, until it ends or the output is closed.

    It writes in batches, because a write for each move would take longer than planning it.
    """
    pieces = iter(pieces)
    while sys.stdout.writable() and (batch := "".join(islice(pieces, 1024))):
        sys.stdout.write(batch)
