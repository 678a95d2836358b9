"""`hanoi-robot verify`: judge the move list that somebody's program printed."""

import json
from typing import Annotated

import typer

from hanoi_robot.cli.puzzle_options import (
    ColumnsOption,
    DisksOption,
    GoalOption,
    JsonOption,
    LinesOption,
    PegsOption,
    RuleOption,
    StartOption,
)
from hanoi_robot.move_lists import ListOptions, Verdict, judge_file
from hanoi_robot.planner import Rule
from hanoi_robot.planner.formats import counted, misplaced_tower
from hanoi_robot.planner.notation import read_pegs
from hanoi_robot.planner.solving import is_proved_shortest


def verify(
    file: Annotated[str, typer.Argument(metavar="FILE", help="The list, or - to pipe it in.")],
    disks: DisksOption = None,
    start: StartOption = None,
    goal: GoalOption = None,
    pegs: PegsOption = None,
    rule: RuleOption = Rule.FREE,
    columns: ColumnsOption = None,
    lines: LinesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that a move list is legal and solves the puzzle. Exit with 1 if it does not."""
    names = None if pegs is None else read_pegs(pegs)
    verdict = judge_file(file, ListOptions(disks, start, goal, names, rule, columns, lines=lines))
    if as_json:
        print(json.dumps(_as_dict(verdict)))
    else:
        print(_in_words(verdict))
        if verdict.solved_early and not verdict.error:
            print(verdict.solved_early)
        for note in verdict.assumed:
            print(f"Assumed: {note}.")
    raise typer.Exit(0 if verdict.solved else 1)


def _as_dict(verdict: Verdict) -> dict[str, object]:
    """Return a verdict as the object that `verify --json` prints."""
    return {
        "legal": verdict.error is None,
        "solved": verdict.solved,
        "moves": verdict.listed,
        "shortest": verdict.fewest_moves_from(verdict.start),
        "error": verdict.error and verdict.error._asdict(),
        "remaining": verdict.fewest_moves_from(verdict.end),
        "start": verdict.start.to_dict(),
        "goal": verdict.goal.to_dict(),
        "final": verdict.end.to_dict(),
        "assumed": verdict.assumed,
        "solved_early": verdict.solved_early or None,
    }


def _in_words(verdict: Verdict) -> str:
    """Return a message that says whether a move list is illegal, unfinished or a solution."""
    if verdict.error:
        return verdict.describe_error()
    moves = counted(verdict.listed, "move")
    if misplaced := misplaced_tower(verdict.end, verdict.goal):
        return f"Legal, but not solved after {moves}. {misplaced}."
    if not verdict.solved:
        left = verdict.fewest_moves_from(verdict.end)
        verb = "remains" if left == 1 else "remain"
        to_go = "" if left is None else f": {counted(left, 'move')} {verb} from there"
        return f"Legal, but not solved after {moves}{to_go}.\n{_left_behind(verdict)}"
    shortest = verdict.fewest_moves_from(verdict.start)
    if shortest is None:
        return f"Solved in {moves}. The puzzle is too large to search for the shortest solution."
    proved = is_proved_shortest(verdict.start, verdict.goal, rule=verdict.rule)
    best = "the shortest possible" if proved else "the shortest known"
    if verdict.listed == shortest:
        return f"Solved in {moves}, {best}."
    return f"Solved in {moves}, {verdict.listed - shortest:,} more than {best} ({shortest:,})."


def _left_behind(verdict: Verdict) -> str:
    """Return where an unfinished list leaves the disks, and whether it forgot the largest."""
    where = f"The disks then: {verdict.end}"
    largest = verdict.end.disks
    must_move = verdict.start.peg_of(largest) != verdict.goal.peg_of(largest)
    if must_move and all(move.disk != largest for move in verdict.moves):
        return f"{where}\nDisk {largest} never moved."
    return where
