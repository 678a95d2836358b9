"""Read moves that a Python program gives one by one, and check them all before any is made."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice, product
from typing import TypeGuard

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.entries import parse_entries
from hanoi_robot.move_lists.grammar import RecordForm
from hanoi_robot.planner import Arrangement, IllegalMoveError, IllegalReason, Move, Rule
from hanoi_robot.planner.notation import fold, unknown_peg_message

MAX_GENERATED_MOVES = 1_000_000


def collect_moves(moves: object) -> list[object]:
    """Return the items of a list or generator of moves. Raise InputError for anything else."""
    if not _is_ordered(moves):
        hint = " Does your function return its moves?" if moves is None else ""
        raise InputError(
            f"Give a list of moves, like [('A', 'B'), ('A', 'C')], not {reprlib.repr(moves)}.{hint}"
        )
    if isinstance(moves, Sized):
        return list(moves)
    items = list(islice(moves, MAX_GENERATED_MOVES + 1))
    if len(items) > MAX_GENERATED_MOVES:
        raise InputError(f"The moves go on past {MAX_GENERATED_MOVES:,}. Does your generator end?")
    return items


class MoveSequenceReader:
    """Reads the moves that are given to one robot.

    Numbered pegs may count from 0 or from 1. It never guesses which, and once it knows, it keeps
    to that for later calls.
    """

    def __init__(self, pegs: tuple[str, ...], first_peg: int | None) -> None:
        """`first_peg` is the number of the first peg, 0 or 1, or None if the moves must show it."""
        if first_peg not in (None, 0, 1):
            raise InputError(f"first_peg is 0 or 1, not {first_peg!r}.")
        self._pegs = pegs
        self._first_peg = None if first_peg is None else int(first_peg)
        self._peg_by_name = {fold(peg): peg for peg in pegs}
        names_are_numbers = any(name.isdecimal() for name in self._peg_by_name)
        self._numbers = [] if names_are_numbers else [str(n) for n in range(len(pegs) + 1)]

    def read(
        self, items: list[object], arrangement: Arrangement, rule: Rule
    ) -> tuple[list[Move], Arrangement]:
        """Play tuples or strings as moves from an arrangement. Return them and where they lead.

        Raise InputError for the first item that is no move, or else for the first illegal one.
        """
        parsed = []
        for index, item in enumerate(items):
            with _naming_item(index, items):
                parsed.append(self._parse_item(item))
        first_peg = self._first_peg_number({name for _, *names in parsed for name in names})
        peg_of = self._peg_by_name | dict(
            zip(self._numbers[first_peg or 0 :], self._pegs, strict=False)
        )
        moves = []
        for index, (disk, source, target) in enumerate(parsed):
            with _naming_item(index, items):
                move = arrangement.move(peg_of[source], peg_of[target], rule=rule)
                stated = move if disk is None else move._replace(disk=disk)
                arrangement = arrangement.after(stated, rule=rule)
                moves.append(move)
        self._first_peg = first_peg  # Only now, because refused moves must not settle it.
        return moves, arrangement

    def _parse_item(self, item: object) -> tuple[int | None, str, str]:
        """Return the disk, source and target in a tuple or string, or raise InputError.

        The disk is None if it is not given. The pegs are folded names, or numbers as text.
        """
        parts: tuple[str, ...] = ()
        if isinstance(item, str):
            parts = _split_text(item.strip(), self._pegs)
        elif _is_ordered(item):
            values = list(islice(item, 4))  # A fourth shows that there are too many.
            if not values or any(map(_is_ordered, values)):
                raise InputError(
                    "That is a list inside your list. Join lists of moves with `+`, "
                    "or in a generator with `yield from`."
                )
            parts = tuple(map(str, values))
        has_disk = len(parts) == 3 and parts[0].isdecimal()
        if len(parts) != 2 and not has_disk:
            first, *_, last = self._pegs
            raise InputError(
                f"That is not a move. Write {(first, last)} or '{first}->{last}', or with the disk "
                f"first, {(1, first, last)}."
            )
        *_, source, target = parts
        known = (*self._peg_by_name, *self._numbers)
        strangers = [name for name in (source, target) if fold(name).strip() not in known]
        if message := unknown_peg_message(strangers, self._pegs):
            raise IllegalMoveError(message, IllegalReason.UNKNOWN_PEG, source, target)
        return int(parts[0]) if has_disk else None, fold(source).strip(), fold(target).strip()

    def _first_peg_number(self, used: set[str]) -> int | None:
        """Return the number of the first peg, 0 or 1, given the peg names that some moves use.

        A peg 0 shows that it is 0. On three pegs, a peg 3 shows that it is 1. Raise InputError if
        the numbering is unknown or contradictory. Return None if it is unknown but not needed.
        """
        count = len(self._pegs)
        numbers = used.intersection(self._numbers)
        if {"0", str(count)} <= numbers:
            raise InputError(
                f"The moves have a peg 0 and a peg {count}, but there are only {count} pegs. "
                "Count them all from 0, or all from 1."
            )
        if numbers.isdisjoint({"0", str(count)}):
            if numbers and self._first_peg is None:
                raise InputError(
                    f"These numbers do not show whether peg {self._pegs[0]} is 0 or 1. Name the "
                    "pegs, or add first_peg=0 or first_peg=1 to open_robot(...)."
                )
            return self._first_peg
        shown = 0 if "0" in numbers else 1
        if self._first_peg not in (None, shown):
            raise InputError(
                f"There is no peg {count if shown else 0}: for this robot, peg {self._pegs[0]} is "
                f"{self._first_peg}. To count from {shown}, use open_robot(first_peg={shown})."
            )
        return shown


@lru_cache(maxsize=1024)
def _split_text(text: str, pegs: tuple[str, ...]) -> tuple[str, ...]:
    """Split a string such as `A->C` into (source, target), or (disk, source, target).

    Return nothing unless it is one whole move whose meaning needs no guess.
    """
    if len(text) == 2:  # `AC` or `02`, as Python would unpack it.
        return tuple(text)
    run_together = [pair for pair in product(pegs, repeat=2) if fold("".join(pair)) == fold(text)]
    if len(run_together) == 1:  # `leftright`
        return run_together[0]
    entries = parse_entries(text, pegs).entries
    if len(entries) != 1:
        return ()
    (move,) = entries
    # In a file, the other lines would show what a stray number or an unknown word means.
    needs_guess = move.unlabelled is not None or (move.style.bare_values and move.style.words)
    if move.style.form > RecordForm.NUMBERS or needs_guess or not (move.source and move.target):
        return ()
    if move.disk is None:
        return move.source, move.target
    return str(move.disk), move.source, move.target


def _is_ordered(value: object) -> TypeGuard[Iterable[object]]:
    """Return whether a value is a collection with a meaningful order: no set, dict or string."""
    is_dict_view = hasattr(value, "mapping")  # It counts as a set, but keeps its order.
    is_unordered = isinstance(value, Set | Mapping) and not is_dict_view
    return isinstance(value, Iterable) and not (is_unordered or isinstance(value, str | bytes))


@contextmanager
def _naming_item(index: int, items: list[object]) -> Iterator[None]:
    """Prefix an InputError from the block with the number and value of the move at fault.

    A lone illegal move needs no prefix.
    """
    try:
        yield
    except InputError as error:
        if len(items) > 1 or not isinstance(error, IllegalMoveError):
            item = items[index]
            shown = reprlib.repr(tuple(item) if isinstance(item, Move) else item)
            error.args = (f"Move {index + 1} of {len(items)}, {shown}: {error}",)
        raise
