"""Play one reading of a move list on the puzzle that it implies, up to the first illegal move."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, permutations
from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.listing import Listing
from hanoi_robot.move_lists.readings import DiskReading, PegReading
from hanoi_robot.move_lists.scanning import Entry
from hanoi_robot.planner.arrangement import Arrangement
from hanoi_robot.planner.formats import counted
from hanoi_robot.planner.moves import Move, Rule
from hanoi_robot.planner.notation import MAX_DISKS, fold
from hanoi_robot.planner.puzzle import default_goal, stated_disks


@dataclass(frozen=True)
class Given:
    """What the user has said about the puzzle. The rest is worked out from the list."""

    disks: int | None = None
    start: str | None = None
    goal: str | None = None
    pegs: tuple[str, ...] | None = None
    rule: Rule = Rule.FREE
    columns: str | None = None
    spelt_as: tuple[str, ...] | None = None
    """The list's own name for each of `pegs`."""
    lines: str | None = None
    """The first and last line of the list, like `8-14`."""


class PlayedMove(NamedTuple):
    """A move as a list gives it: the disk or the source may be left to the arrangement."""

    disk: int | None
    source: str | None
    target: str


class PlayedList:
    """One reading of a list, played. `moves` are the legal ones and `end` is where they lead."""

    def __init__(
        self, listing: Listing, pegs: PegReading, disks: DiskReading, given: Given, first_peg: str
    ) -> None:
        self.listing, self.given = listing, given
        self._pegs, self._disks, self._first_peg = pegs, disks, first_peg
        self._steps = {entry: self._step(entry) for entry in set(listing.entries)}
        self._stated_disks = self._count_stated_disks()
        count = self._count_disks() if self._stated_disks is None else self._stated_disks
        self.start = self._read(given.start, count) or Arrangement(pegs.pegs, (first_peg,) * count)
        self._stated_goal = self._read(given.goal, count)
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
        """The stated goal, or else a tower on the peg where the list took the largest disk."""
        if self._stated_goal:
            return self._stated_goal
        tower = Arrangement(self.end.pegs, self.end.places[-1:] * self.end.disks)
        heading_there = self.given.rule is Rule.FREE and tower.places[-1] != self.start.places[-1]
        arrived = tower == self.end != self.start
        return tower if arrived or heading_there else default_goal(self.start)

    @cached_property
    def solved_early(self) -> int | None:
        """The number of the move that first reaches the goal, if the list goes on after it."""
        wanted = self.goal.places
        astray = sum(map(str.__ne__, self.start.places, wanted))
        for made, (disk, source, target) in enumerate(self.moves, 1):
            astray += (source == wanted[disk - 1]) - (target == wanted[disk - 1])
            if not astray:
                return made if made < len(self.listing.entries) else None
        return None

    @property
    def assumed(self) -> list[str]:
        """What this reading takes for granted, each with the flag that says otherwise."""
        notes = [*self._pegs.assumed, *self._disks.assumed]
        if self._stated_disks is None:
            notes.append(f"the puzzle has {counted(self.start.disks, 'disk')} (--disks)")
        if self.given.start is None:
            notes.append(f"the tower starts on {self._first_peg} (--start)")
        return notes

    def why_illegal(self) -> str:
        """Return the reason why the move after the legal ones cannot be made."""
        disk, source, target = self._steps[self.listing.entries[len(self.moves)]]
        try:
            source = self.end.peg_of(disk or 0) if source is None else source
            top = self.end.stack(source)[-1:] if source in self.end.pegs else ()
            disk = (top[0] if top else 0) if disk is None else disk
            self.end.after(Move(disk, source, target), rule=self.given.rule)
        except InputError as error:
            is_stranger = not {source, target} <= {None, *self.end.pegs}
            return f"{error} Give the list's names with --pegs." if is_stranger else str(error)
        raise AssertionError("The replay stopped at a legal move.")

    def _step(self, entry: Entry) -> PlayedMove:
        source, target = (
            name and self._pegs.peg_of.get(name, name.upper() if len(name) == 1 else name)
            for name in (entry.source, entry.target)
        )
        return PlayedMove(self._disks.disk_of.get(entry), source, str(target))

    def _typed_pegs(self, text: str) -> tuple[str, ...]:
        """Return the pegs to read an option with: A, B, C serve for a list with other names."""
        letters = tuple("ABCDE"[: len(self._pegs.pegs)])
        in_letters = set(filter(str.isalpha, fold(text).upper()))
        foreign = not set(letters) & {peg.upper() for peg in self._pegs.pegs}
        return letters if foreign and in_letters and in_letters <= set(letters) else self._pegs.pegs

    def _count_stated_disks(self) -> int | None:
        disks = self.given.disks
        for text in self.given.start, self.given.goal:
            disks = stated_disks(text, disks=disks, pegs=self._typed_pegs(text or ""))
        return disks

    def _read(self, text: str | None, disks: int) -> Arrangement | None:
        if text is None:
            return None
        typed = Arrangement.parse(text, disks, self._typed_pegs(text))
        pegs = self._pegs.pegs
        return Arrangement(pegs, tuple(pegs[typed.pegs.index(peg)] for peg in typed.places))

    def _count_disks(self) -> int:
        """Return the largest disk named, or else the most that are ever off the first peg."""
        named = [disk for disk in self._disks.disk_of.values() if 1 < disk <= MAX_DISKS]
        if named and len(self._disks.disk_of) == len(self._steps):
            return max(named)
        tower = self._read(self.given.start, 1)
        home = tower.places[0] if tower else self._first_peg
        taken = {e: (s.source == home) - (s.target == home) for e, s in self._steps.items()}
        most = max(accumulate(map(taken.__getitem__, self.listing.entries)), default=1)
        listed = len(self.listing.entries)
        if len(self._pegs.pegs) == 3 and listed >= 7:
            # Uncovering disk n takes 2**(n-1) moves, so any more come from a mistake in the list.
            most = min(most, listed.bit_length())
        # A second solution begins again where a larger disk would first move.
        opening = self._lanes(0)
        most = next((n for n in range(2, min(most, 30)) if self._lanes(2**n - 1) == opening), most)
        return min(max(most, 1), MAX_DISKS)

    def _lanes(self, start: int) -> list[tuple[str | None, str]]:
        """Return the source and target of three moves in a row."""
        return [self._steps[entry][1:] for entry in self.listing.entries[start : start + 3]]

    def _play(self) -> tuple[list[Move], Arrangement]:
        """Make the moves on plain lists, which is many times quicker than `Arrangement.after`."""
        pegs, count = self.start.pegs, self.start.disks
        floor = count + 1
        stacks = {peg: [floor, *self.start.stack(peg)] for peg in pegs}
        places = dict(enumerate(self.start.places, 1))
        allowed = {
            (disk, *lane): Move(disk, *lane)
            for lane in permutations(pegs, 2)
            if self.given.rule.allows(pegs, *lane)
            for disk in places
        }
        moves = []
        for named, source, target in map(self._steps.__getitem__, self.listing.entries):
            source = source or places.get(named or 0, "")
            top = stacks[source][-1] if source in stacks else floor
            move = allowed.get((top, source, target))
            if move is None or named not in (None, top) or stacks[target][-1] < top:
                break
            stacks[target].append(stacks[source].pop())
            places[top] = target
            moves.append(move)
        return moves, Arrangement(pegs, tuple(places.values()))
