"""Where every disk is, and which moves that allows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from hanoi_robot.errors import InputError
from hanoi_robot.planner import notation
from hanoi_robot.planner.moves import IllegalMoveError, IllegalReason, Move, Rule
from hanoi_robot.planner.picture import towers_svg


@dataclass(frozen=True)
class Arrangement:
    """A legal arrangement of the disks. Make one with `tower`, `parse` or `from_dict`."""

    pegs: tuple[str, ...]
    places: tuple[str, ...]
    """Each disk's peg, smallest disk first. The order on a peg follows from the sizes."""

    @classmethod
    def tower(
        cls, disks: int, peg: str = "A", pegs: Sequence[str] = notation.PEGS
    ) -> "Arrangement":
        """Return the arrangement with this many disks, all on one peg."""
        names = notation.check_pegs(pegs)
        return cls(names, (notation.peg_named(peg, names),) * notation.check_disk_count(disks))

    @classmethod
    def parse(
        cls, text: str, disks: int | None = None, pegs: Sequence[str] = notation.PEGS
    ) -> "Arrangement":
        """Read `A:3,1 B:2`, each peg from bottom to top. A bare peg name is a tower of `disks`."""
        names = notation.check_pegs(pegs)
        if not notation.is_bare_peg(text):
            return cls(
                names, _peg_of_each_disk(notation.read_stacks(text, names), disks, repr(text))
            )
        peg = notation.peg_named(text, names, advice=notation.how_to_type(names))
        if disks is None:
            raise InputError(f"{text!r} means a whole tower. Say how many disks it has.")
        return cls.tower(disks, peg, names)

    @classmethod
    def from_dict(cls, stacks: Mapping[str, Sequence[int]]) -> "Arrangement":
        """Read `{"A": [3, 1], "B": [2], "C": []}`. The keys are the pegs, in their order."""
        if not isinstance(stacks, Mapping) or not all(
            isinstance(stack, list | tuple) and all(type(disk) is int for disk in stack)
            for stack in stacks.values()
        ):
            raise InputError(
                'That is not an arrangement. List the disks by peg, like {"A": [3, 1], "B": [2], '
                '"C": []}.'
            )
        pegs = notation.check_pegs(list(stacks))
        return cls(pegs, _peg_of_each_disk(list(stacks.items()), None, "The arrangement"))

    def to_dict(self) -> dict[str, list[int]]:
        """Return every peg's disks from bottom to top, ready for JSON."""
        return {peg: list(self.stack(peg)) for peg in self.pegs}

    def __str__(self) -> str:
        """Return the form that `parse` reads, like `A:3,1 B:2`."""
        stacks = self.to_dict().items()
        return " ".join(f"{peg}:{','.join(map(str, disks))}" for peg, disks in stacks if disks)

    def __repr__(self) -> str:
        return f"Arrangement.from_dict({self.to_dict()})"

    def _repr_svg_(self) -> str:
        """Return the SVG picture of the towers that a Jupyter notebook shows."""
        return towers_svg(self.to_dict(), str(self))

    @property
    def disks(self) -> int:
        """The number of disks."""
        return len(self.places)

    def stack(self, peg: str) -> tuple[int, ...]:
        """Return the disks on a peg, from bottom to top."""
        if peg not in self.pegs:
            peg = notation.peg_named(peg, self.pegs)
        return tuple(disk for disk in range(self.disks, 0, -1) if self.places[disk - 1] == peg)

    def peg_of(self, disk: int) -> str:
        """Return the peg that holds a disk."""
        if not 1 <= disk <= self.disks:
            raise InputError(f"There is no disk {disk}. The disks are 1 to {self.disks}.")
        return self.places[disk - 1]

    def move(self, source: str, target: str, *, rule: str = "free") -> Move:
        """Return the move of the top disk of `source`, or raise IllegalMoveError."""
        return self._legal_move(source, target, None, Rule.named(rule))

    def after(self, move: Move, *, rule: str = "free") -> "Arrangement":
        """Return the arrangement that a move leads to, or raise IllegalMoveError."""
        disk, _, target = self._legal_move(move.source, move.target, move.disk, Rule.named(rule))
        return Arrangement(self.pegs, (*self.places[: disk - 1], target, *self.places[disk:]))

    def _top_disk(self, peg: str) -> int | None:
        """Return the number of the top disk on a peg, or None if the peg is empty."""
        return self.places.index(peg) + 1 if peg in self.places else None

    def _legal_move(self, source: str, target: str, named_disk: int | None, rule: Rule) -> Move:
        """Return the move of the top disk of `source`, or raise IllegalMoveError with the reason.

        `named_disk` is the disk that the caller expects on top, if it expects one.
        """
        disk = self._top_disk(source)
        below = self._top_disk(target)
        illegal = partial(IllegalMoveError, source=source, target=target, disk=disk)
        if message := notation.unknown_peg_message((source, target), self.pegs):
            raise illegal(message, IllegalReason.UNKNOWN_PEG)
        if source == target:
            raise illegal(f"A move from {source} must go to another peg.", IllegalReason.SAME_PEG)
        if disk is None:
            raise illegal(f"Peg {source} is empty.", IllegalReason.EMPTY_PEG)
        if named_disk not in (None, disk):
            message = f"The top disk of {source} is {disk}, not {named_disk}."
            raise illegal(message, IllegalReason.WRONG_DISK, other_disk=named_disk)
        if below is not None and below < disk:
            message = f"Disk {disk} would lie on disk {below}, which is smaller."
            raise illegal(message, IllegalReason.LARGER_ON_SMALLER, other_disk=below)
        if not rule.allows(self.pegs, source, target):
            message = f"The {rule} rule allows no move from {source} to {target}."
            raise illegal(message, IllegalReason.AGAINST_RULE)
        return Move(disk, source, target)


def _peg_of_each_disk(
    stacks: Sequence[tuple[str, Sequence[int]]], disks: int | None, subject: str
) -> tuple[str, ...]:
    """Return each disk's peg, smallest first. Raise InputError with all that is wrong, if any is.

    `stacks` pairs each peg with its disks from bottom to top. `subject` names them in a message.
    """
    places = {disk: peg for peg, stack in stacks for disk in stack}
    if strays := [disk for disk in places if not 1 <= disk <= notation.MAX_DISKS]:
        raise InputError(
            f"{subject} has a disk {strays[0]}. Disks are numbered from 1, the smallest, to at "
            f"most {notation.MAX_DISKS}."
        )
    count = max(places, default=1) if disks is None else notation.check_disk_count(disks)
    if problems := _stack_problems(stacks, count):
        raise InputError(
            f"{subject} is not legal: {'; '.join(problems)}.\n"
            f"List disks 1 to {count} once each, every peg from bottom (largest) to top."
        )
    return tuple(places[disk] for disk in range(1, count + 1))


def _stack_problems(stacks: Sequence[tuple[str, Sequence[int]]], count: int) -> list[str]:
    """Return a clause for each reason why stacks are not a legal arrangement of `count` disks."""
    pegs = Counter(peg for peg, _ in stacks)
    seen = Counter(disk for _, stack in stacks for disk in stack)
    problems = [f"peg {peg} is listed {times} times" for peg, times in pegs.items() if times > 1]
    problems += [
        f"disk {disk} is listed {times} times" for disk, times in seen.items() if times > 1
    ]
    missing = [str(disk) for disk in range(1, count + 1) if disk not in seen]
    if len(missing) == 1:
        problems.append(f"disk {missing[0]} is missing")
    elif missing:
        problems.append(f"disks {', '.join(missing)} are missing")
    if max(seen, default=0) > count:
        problems.append(f"it has a disk {max(seen)}, but the puzzle has {count} disks")
    return problems + [
        f"disk {upper} lies on the smaller disk {lower} on {peg}"
        for peg, stack in stacks
        for lower, upper in pairwise(stack)
        if upper > lower
    ]
