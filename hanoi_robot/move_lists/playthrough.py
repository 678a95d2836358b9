"""Play one interpretation of a move list on the puzzle that it implies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.entries import ListEntry, Listing
from hanoi_robot.planner import Arrangement, Move, Rule, default_goal
from hanoi_robot.planner.formats import counted
from hanoi_robot.planner.notation import MAX_DISKS, fold
from hanoi_robot.planner.puzzle import stated_disks


@dataclass(frozen=True)
class ListOptions:
    """What the user has said about a list and its puzzle. The rest is worked out from the list."""

    disks: int | None = None
    start: str | None = None
    goal: str | None = None
    pegs: tuple[str, ...] | None = None
    rule: Rule = Rule.FREE
    columns: str | None = None
    """The role of each value on a line, like `step,from,to`."""
    list_peg_names: tuple[str, ...] | None = None
    """The list's own name for each of `pegs`."""
    lines: str | None = None
    """The first and last line of the list, like `8-14`."""


class PegMapping(NamedTuple):
    """The puzzle's pegs, the peg for each name in a list, and the assumptions behind that."""

    names: tuple[str, ...]
    peg_of: dict[str, str]
    assumed: tuple[str, ...] = ()
    is_by_use: bool = False
    """Whether the list's names have no known order, and were put in order by its own moves."""


class DiskMapping(NamedTuple):
    """The disk of each entry that names one, and the assumptions behind that."""

    disk_of: dict[ListEntry, int]
    assumed: tuple[str, ...] = ()


class ListedMove(NamedTuple):
    """A move in the puzzle's own names. A list may leave out its disk or its source."""

    disk: int | None
    source: str | None
    target: str


@dataclass
class Playthrough:
    """A list, played up to its first illegal move. `moves` are the legal ones, and lead to `end`.

    Making one raises InputError if the stated start or goal does not fit its pegs.
    """

    listing: Listing
    pegs: PegMapping
    disks: DiskMapping
    options: ListOptions
    first_peg: str
    """Where the tower stands if the options give no start."""
    copies: int = 1
    """How many times the text gives this same list."""

    def __post_init__(self) -> None:
        """Work out the puzzle's size, start and stated goal, and play the list on it."""
        self._move_of = {entry: self._translate(entry) for entry in set(self.listing.entries)}
        self._stated_disks = self.options.disks
        for flag, text in ("--start", self.options.start), ("--goal", self.options.goal):
            with _blaming(flag):
                names = self.names_used_in(text or "")
                self._stated_disks = stated_disks(text, disks=self._stated_disks, pegs=names)
        count = self._infer_disk_count() if self._stated_disks is None else self._stated_disks
        tower = Arrangement(self.pegs.names, (self.first_peg,) * count)
        with _blaming("--start"):
            self.start = self._parse_option(self.options.start, count) or tower
        with _blaming("--goal"):
            self._stated_goal = self._parse_option(self.options.goal, count)
        self.moves, self.end = self._play()

    @property
    def legal(self) -> bool:
        """Whether every move of the list could be made."""
        return len(self.moves) == len(self.listing.entries)

    @property
    def solved(self) -> bool:
        """Whether the whole list is legal and ends on the goal."""
        return self.legal and self.end == self.goal

    @cached_property
    def goal(self) -> Arrangement:
        """The stated goal, else a tower where the list took the largest disk, else the default."""
        if self._stated_goal:
            return self._stated_goal
        peg = self.end.places[-1]
        tower = Arrangement(self.end.pegs, (peg,) * self.end.disks)
        # Under the other rules, the largest disk may only be passing through.
        heading_there = self.options.rule is Rule.FREE and peg != self.start.places[-1]
        arrived = tower == self.end != self.start
        return tower if arrived or heading_there else default_goal(self.start)

    @cached_property
    def solved_early(self) -> int | None:
        """The number of the move that first reaches the goal, if the list goes on after it."""
        places = list(self.start.places)
        wanted = list(self.goal.places)
        for number, move in enumerate(self.moves, 1):
            places[move.disk - 1] = move.target
            if places == wanted:
                return number if number < len(self.listing.entries) else None
        return None

    @property
    def assumed(self) -> list[str]:
        """What was assumed about the list, as clauses that each name the flag to override it."""
        notes = [*self.pegs.assumed, *self.disks.assumed]
        if self.copies > 1:
            notes.append(f"the list is given {self.copies} times, and counts once (--lines)")
        if self._stated_disks is None:
            notes.append(f"the puzzle has {counted(self.start.disks, 'disk')} (--disks)")
        if self.options.start is None:
            notes.append(f"the tower starts on {self.first_peg} (--start)")
        if self.options.goal is None:
            notes.append(f"the goal is the tower on {self.goal.places[0]} (--goal)")
        return notes

    def why_illegal(self) -> str:
        """Return a sentence that says why the list's first illegal move cannot be made."""
        disk, source, target = self._move_of[self.listing.entries[len(self.moves)]]
        try:
            if source is None:
                source = self.end.peg_of(disk or 0)
            if disk is None:
                self.end.move(source, target, rule=self.options.rule)
            else:
                self.end.after(Move(disk, source, target), rule=self.options.rule)
        except InputError as error:
            pegs_are_known = {source, target} <= {None, *self.end.pegs}
            return str(error) if pegs_are_known else f"{error} Give the list's names with --pegs."
        raise AssertionError("The playthrough stopped at a legal move.")

    def _translate(self, entry: ListEntry) -> ListedMove:
        """Return an entry's move with the puzzle's peg names and disk numbers."""
        source = None if entry.source is None else self._peg_called(entry.source)
        target = self._peg_called(str(entry.target))
        return ListedMove(self.disks.disk_of.get(entry), source, target)

    def _peg_called(self, name: str) -> str:
        """Return the puzzle's peg for a name in the list. An unknown name is kept for a message."""
        return self.pegs.peg_of.get(name, name.upper() if len(name) == 1 else name)

    def names_used_in(self, option: str) -> tuple[str, ...]:
        """Return the peg names that the text of `--start` or `--goal` is written in.

        They are the list's own, or A, B, C if the list has other names and the option uses those.
        """
        letters = tuple("ABCDE"[: len(self.pegs.names)])
        typed = set(filter(str.isalpha, fold(option).upper()))
        letters_are_free = set(letters).isdisjoint(peg.upper() for peg in self.pegs.names)
        return letters if letters_are_free and typed and typed <= set(letters) else self.pegs.names

    def _parse_option(self, option: str | None, disks: int) -> Arrangement | None:
        """Read `--start` or `--goal` as an arrangement on the list's pegs, if it was given."""
        if option is None:
            return None
        typed = Arrangement.parse(option, disks, self.names_used_in(option))
        peg_of = dict(zip(typed.pegs, self.pegs.names, strict=True))
        return Arrangement(self.pegs.names, tuple(peg_of[peg] for peg in typed.places))

    def _infer_disk_count(self) -> int:
        """Return the largest disk that the list names, or else the most ever off the first peg."""
        named = [disk for disk in self.disks.disk_of.values() if 1 < disk <= MAX_DISKS]
        if named and len(self.disks.disk_of) == len(self._move_of):
            return max(named)
        count = self._most_disks_away()
        length = len(self.listing.entries)
        if len(self.pegs.names) == 3 and length >= 7:
            # Uncovering disk n takes 2**(n-1) moves, so any more come from a mistake in the list.
            count = min(count, length.bit_length())
        count = min(count, MAX_DISKS)
        for disks in range(2, count):
            # A second solution begins again where the next larger disk would first move.
            if self._three_moves_from(2**disks - 1) == self._three_moves_from(0):
                return disks
        return count

    def _most_disks_away(self) -> int:
        """Return the greatest number of disks that the list ever has off the starting peg."""
        tower = self._parse_option(self.options.start, 1)
        home = tower.places[0] if tower else self.first_peg
        away = 0
        most = 1
        for entry in self.listing.entries:
            if self._move_of[entry].source == home:
                away += 1
            if self._move_of[entry].target == home:
                away -= 1
            most = max(most, away)
        return most

    def _three_moves_from(self, index: int) -> list[tuple[str | None, str]]:
        """Return the source and target of the list's move at `index`, and of the next two."""
        moves = (self._move_of[entry] for entry in self.listing.entries[index : index + 3])
        return [(move.source, move.target) for move in moves]

    def _play(self) -> tuple[list[Move], Arrangement]:
        """Return the list's moves up to its first illegal one, and the arrangement after them.

        It works on plain lists, which is many times quicker than `Arrangement.after`.
        """
        pegs = self.start.pegs
        floor = self.start.disks + 1  # An empty peg behaves like a disk too large to move.
        stacks = {peg: [floor, *self.start.stack(peg)] for peg in pegs}
        peg_of = dict(enumerate(self.start.places, 1))
        allowed = {
            (disk, source, target): Move(disk, source, target)
            for source, target in permutations(pegs, 2)
            if self.options.rule.allows(pegs, source, target)
            for disk in peg_of
        }
        moves = []
        for entry in self.listing.entries:
            named_disk, source, target = self._move_of[entry]
            source = source or peg_of.get(named_disk or 0, "")
            top = stacks[source][-1] if source in stacks else floor
            move = allowed.get((top, source, target))
            if move is None or named_disk not in (None, top) or stacks[target][-1] < top:
                break
            stacks[target].append(stacks[source].pop())
            peg_of[top] = target
            moves.append(move)
        return moves, Arrangement(pegs, tuple(peg_of.values()))


@contextmanager
def _blaming(flag: str) -> Iterator[None]:
    """Name a flag in any InputError from the block, so that the list is not blamed for it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Check {flag}. {error}") from None
