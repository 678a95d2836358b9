"""Judge a move list: is it legal, does it solve the puzzle, and how far is it from the shortest."""

import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.files import decode_text
from hanoi_robot.move_lists.playthrough import ListOptions, Playthrough
from hanoi_robot.move_lists.records import quote_line
from hanoi_robot.move_lists.selection import select_list
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves
from hanoi_robot.planner.notation import check_disk_count, check_pegs
from hanoi_robot.planner.search import TooLargeToSearchError

MAX_MEGABYTES = 64
MAX_BYTES = MAX_MEGABYTES * 2**20


class IllegalListError(HanoiError):
    """A move list was read, and one of its moves is illegal. Nothing has moved."""


class BadMove(NamedTuple):
    """The first illegal move of a list: its number, its line and the reason."""

    move: int
    line: int
    message: str


@dataclass(frozen=True)
class Verdict:
    """What a move list does."""

    start: Arrangement
    goal: Arrangement
    rule: Rule
    listed: int
    """How many moves the list has, legal or not."""
    moves: Sequence[Move]
    """The moves before the first illegal one."""
    end: Arrangement
    """Where `moves` lead."""
    error: BadMove | None
    assumed: tuple[str, ...]
    """What was worked out from the list because the user did not say it, as clauses."""
    solved_early: str
    """A message, if the puzzle was solved before the list's end. Otherwise empty."""

    @property
    def solved(self) -> bool:
        """Whether every move is legal and the last one reaches the goal."""
        return self.error is None and self.end == self.goal

    def fewest_moves_from(self, arrangement: Arrangement) -> int | None:
        """Return the fewest moves to the goal, or None if the puzzle is too large to search."""
        try:
            return count_moves(arrangement, self.goal, rule=self.rule)
        except TooLargeToSearchError:
            return None

    def describe_error(self) -> str:
        """Return a message with the first illegal move, its reason and where the disks then are."""
        assert self.error is not None
        return (
            f"Illegal at move {self.error.move}, line {self.error.line}: {self.error.message}\n"
            f"The disks then: {self.end}\n{self.solved_early}"
        ).rstrip()


def judge(text: str, options: ListOptions) -> Verdict:
    """Find the move list in a text and judge it. Raise InputError if it has no clear reading."""
    played, skipped_lines = select_list(text, options)
    lines = played.listing.lines
    made = len(played.moves)
    return Verdict(
        start=played.start,
        goal=played.goal,
        rule=options.rule,
        listed=len(lines),
        moves=played.moves,
        end=played.end,
        error=None if played.legal else BadMove(made + 1, lines[made], played.why_illegal()),
        assumed=(*_skipped_lines_notes(text, skipped_lines), *played.assumed),
        solved_early=_solved_early_message(played),
    )


def judge_file(path: Path | str, options: ListOptions) -> Verdict:
    """Judge the move list in a file, or on standard input for `-`. Errors name the file."""
    if options.disks is not None:
        check_disk_count(options.disks)
    try:
        return judge(_read_text(path), options)
    except InputError as error:
        raise InputError(f"{_display_name(path)}: {error}") from None


def load_moves(
    path: Path | str,
    *,
    pegs: Sequence[str],
    start: Arrangement | str | None = None,
    goal: str | None = None,
    disks: int | None = None,
    rule: str = "free",
    columns: str | None = None,
    list_peg_names: tuple[str, ...] | None = None,
    lines: str | None = None,
) -> Verdict:
    """Read and check a whole list for a rig's pegs, so that its moves can be performed.

    Raise InputError if it cannot be read, and IllegalListError if a move is illegal. A legal list
    that stops short of the goal is returned. The keywords are the fields of `ListOptions`.
    """
    if list_peg_names and len(list_peg_names) != len(pegs):
        raise InputError(
            f"--pegs gives {len(list_peg_names)} names. Give the list's name for each of the rig's "
            f"pegs: {', '.join(pegs)}."
        )
    start = None if start is None else str(start)
    options = ListOptions(
        disks, start, goal, check_pegs(pegs), Rule.named(rule), columns, list_peg_names, lines
    )
    verdict = judge_file(path, options)
    if verdict.error:
        assumed = "".join(f"\nAssumed: {note}." for note in verdict.assumed)
        raise IllegalListError(f"{_display_name(path)}: {verdict.describe_error()}{assumed}")
    return verdict


def _skipped_lines_notes(text: str, lines: set[int]) -> list[str]:
    """Return a note that these lines of a text were not taken as moves, if there are any."""
    if not lines:
        return []
    note = f"line {min(lines)}, {quote_line(text, min(lines))}, is not a move"
    if len(lines) == 2:
        note += "; nor is 1 more line"
    elif len(lines) > 2:
        note += f"; nor are {len(lines) - 1} more lines"
    return [note]


def _solved_early_message(played: Playthrough) -> str:
    """Return a message if a list goes on after solving the puzzle, and otherwise nothing."""
    made = played.solved_early
    if not made:
        return ""
    lines = played.listing.lines
    message = f"Move {made} solves the puzzle, but the list goes on, as with a second solution."
    if lines[made - 1] < lines[made]:
        message += f" For the first alone, add `--lines {lines[0]}-{lines[made - 1]}`."
    return message


def _read_text(path: Path | str) -> str:
    """Return the text of a file, or of standard input for `-`, or raise InputError."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"A move list is at most {MAX_MEGABYTES} MB. Try it with fewer disks.")
    text = decode_text(data, "gb18030")  # Chinese Windows saves text as GBK, a subset of that.
    # A C program may print the null characters that end its strings.
    text = "\n".join(line.strip("\0") for line in text.split("\n"))
    if re.search("[\0-\6]", text):  # No text has these control characters.
        raise InputError(
            "The file is not text, or is UTF-16 without a byte-order mark. "
            "Save it as plain text or CSV, in UTF-8."
        )
    return text


def _display_name(path: Path | str) -> str:
    """Return what a message calls a file, where `-` is standard input."""
    return "Standard input" if str(path) == "-" else str(path)
