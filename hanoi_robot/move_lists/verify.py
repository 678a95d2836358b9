"""Judge a move list: is it legal, does it solve the puzzle, and how far is it from the shortest."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.files import decoded
from hanoi_robot.move_lists.choosing import choose
from hanoi_robot.move_lists.playthrough import Given
from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import Move, Rule
from hanoi_robot.planner.notation import check_disk_count, check_pegs
from hanoi_robot.planner.search import TooLargeToSearchError
from hanoi_robot.planner.solving import count_moves

MAX_BYTES = 64 * 2**20


class IllegalListError(HanoiError):
    """A move list was read, and one of its moves is illegal. Nothing has moved."""


class BadMove(NamedTuple):
    """The first illegal move of a list: its number, its line and the reason."""

    move: int
    line: int
    message: str


@dataclass(frozen=True)
class Verdict:
    """What a move list does. `moves` are the legal ones, and `end` is where they lead."""

    start: Arrangement
    goal: Arrangement
    rule: Rule
    listed: int
    moves: Sequence[Move]
    end: Arrangement
    error: BadMove | None
    assumed: tuple[str, ...]
    solved_early: str = ""
    """Word that the puzzle was solved before the list's end, if it was."""

    @property
    def solved(self) -> bool:
        """Whether every move is legal and the last one reaches the goal."""
        return self.error is None and self.end == self.goal

    def fewest_moves_from(self, arrangement: Arrangement) -> int | None:
        """Return the distance to the goal, or None if that is beyond the search."""
        try:
            return count_moves(arrangement, self.goal, rule=self.rule)
        except TooLargeToSearchError:
            return None

    def describe_error(self) -> str:
        """Return the first illegal move, its reason and the arrangement before it."""
        assert self.error is not None
        move, line, message = self.error
        said = f"Illegal at move {move}, line {line}: {message}\nThe disks then: {self.end}"
        return f"{said}\n{self.solved_early}".rstrip()


def load_moves(
    path: Path | str,
    *,
    pegs: Sequence[str],
    start: Arrangement | str | None = None,
    goal: Arrangement | str | None = None,
    disks: int | None = None,
    rule: str = "free",
    columns: str | None = None,
    spelt_as: tuple[str, ...] | None = None,
    lines: str | None = None,
) -> Verdict:
    """Read and check a whole list for a rig's pegs, so that its moves can be performed.

    A list that cannot be read raises InputError and an illegal one IllegalListError. A legal
    list that stops short of the goal is returned.
    """
    typed_start, typed_goal = (None if given is None else str(given) for given in (start, goal))
    if spelt_as and len(spelt_as) != len(pegs):
        raise InputError(
            f"--pegs gives {len(spelt_as)} names. Give the list's name for each of the rig's "
            f"pegs: {', '.join(pegs)}."
        )
    pegs = check_pegs(pegs)
    given = Given(disks, typed_start, typed_goal, pegs, Rule.named(rule), columns, spelt_as, lines)
    verdict = judge_file(path, given)
    if verdict.error:
        assumed = "".join(f"\nAssumed: {note}." for note in verdict.assumed)
        raise IllegalListError(f"{_name(path)}: {verdict.describe_error()}{assumed}")
    return verdict


def judge_file(path: Path | str, given: Given) -> Verdict:
    """Judge the list in a file, or on standard input for `-`."""
    if given.disks is not None:
        check_disk_count(given.disks)
    try:
        return judge(_read_text(path), given)
    except InputError as error:
        raise InputError(f"{_name(path)}: {error}") from None


def judge(text: str, given: Given) -> Verdict:
    """Judge a list, or raise InputError if it cannot be read in one clear way."""
    best, aside = choose(text, given)
    bad = len(best.moves)
    error = None if best.legal else BadMove(bad + 1, best.listing.lines[bad], best.why_illegal())
    assumed = [*aside, *best.assumed]
    if given.goal is None:
        assumed.append(f"the goal is the tower on {best.goal.places[0]} (--goal)")
    lines, early = best.listing.lines, ""
    if made := best.solved_early:
        early = f"Move {made} solves the puzzle, but the list goes on, as with a second solution."
        if lines[made - 1] < lines[made]:
            early += f" For the first alone, add `--lines {lines[0]}-{lines[made - 1]}`."
    return Verdict(
        best.start,
        best.goal,
        given.rule,
        len(lines),
        best.moves,
        best.end,
        error,
        tuple(assumed),
        early,
    )


def _read_text(path: Path | str) -> str:
    """Return the text of a file, or of standard input for `-`, with `\\n` for every line end."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"A move list is at most {MAX_BYTES >> 20} MB. Try it with fewer disks.")
    if re.search("[\1-\6]", text := decoded(data, "gb18030")):  # Only binary files have these.
        raise InputError("It is not text. Save it as plain text or CSV.")
    return text


def _name(path: Path | str) -> str:
    return "Standard input" if str(path) == "-" else str(path)
