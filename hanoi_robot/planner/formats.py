"""Write moves as text, JSON or CSV, and a length of time in words."""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from fractions import Fraction
from functools import cache

from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.moves import Move

_UNITS_S = {"year": 365 * 86400, "day": 86400, "hour": 3600, "minute": 60}


class Format(StrEnum):
    """The ways to print a plan. `verify` reads each of them."""

    TEXT = "text"
    JSON = "json"
    CSV = "csv"


def move_as_dict(move: Move) -> dict[str, int | str]:
    """Return a move in its JSON form."""
    return {"disk": move.disk, "from": move.source, "to": move.target}


def misplaced_tower(now: Arrangement, goal: Arrangement) -> str | None:
    """Return words for a tower that stands whole on the wrong peg, or None in any other case."""
    if now != goal and len({*now.places}) == len({*goal.places}) == 1:
        return f"The tower is on {now.places[0]}, but should be on {goal.places[0]}"
    return None


def shortfall(now: Arrangement, goal: Arrangement) -> str:
    """Return a sentence that says where the disks are, and where they should be."""
    in_general = f"Not solved: the disks are at {now}, but should be at {goal}"
    return misplaced_tower(now, goal) or in_general


def write_moves(moves: Iterable[Move], form: Format) -> Iterator[str]:
    """Yield a list of moves as text, JSON or CSV, piece by piece.

    So even the first of 2**64 moves appears at once. Each distinct move is formatted only once.
    """
    if form is Format.JSON:
        items = map(cache(lambda move: json.dumps(move_as_dict(move))), moves)
        yield "[" + next(items, "")
        yield from (f",\n {item}" for item in items)
        yield "]\n"
    elif form is Format.CSV:
        yield "disk,from,to\n"  # A peg's name holds nothing that CSV must quote.
        yield from map(cache(lambda move: ",".join(map(str, move)) + "\n"), moves)
    else:
        yield from map(cache(lambda move: f"{move}\n"), moves)


def duration_in_words(seconds: Fraction) -> str:
    """Return a time such as `2 days, 7 hours, 1.5 seconds`. A year has 365 days."""
    seconds = round(seconds, 6)
    amounts = []
    for unit, unit_s in _UNITS_S.items():
        whole, seconds = divmod(seconds, unit_s)
        if whole:
            amounts.append(counted(whole, unit))
    if seconds or not amounts:
        digits = f"{float(seconds):.6f}".rstrip("0").rstrip(".")
        amounts.append("1 second" if seconds == 1 else f"{digits} seconds")
    return ", ".join(amounts)


def counted(count: int, noun: str) -> str:
    """Return a count with its noun in the singular or plural: `1 move`, `1,023 moves`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
