"""What a list's peg names and numbers stand for: the usual reading first, then the other ones."""

from collections.abc import Iterator
from typing import NamedTuple

from hanoi_robot.move_lists.scanning import Entry
from hanoi_robot.move_lists.templates import counts_steps
from hanoi_robot.move_lists.vocabulary import FAMILIES
from hanoi_robot.planner.notation import PEGS, fold

Family = tuple[tuple[str, ...], ...]  # The names of each peg, from the left.
_FROM_ONE, _FROM_ZERO = FAMILIES[1:3]


class PegReading(NamedTuple):
    """The puzzle's pegs, the peg for each name in the list, and what that takes for granted."""

    pegs: tuple[str, ...]
    peg_of: dict[str, str]
    assumed: tuple[str, ...] = ()


class DiskReading(NamedTuple):
    """The disk that each entry names, if it names one, and what that takes for granted."""

    disk_of: dict[Entry, int]
    assumed: tuple[str, ...] = ()


def peg_readings(entries: list[Entry], pegs: tuple[str, ...] | None) -> Iterator[PegReading]:
    """Yield the ways to place the list's pegs. `pegs` are the puzzle's, if they are known."""
    names = names_in(entries)
    if not names or (pegs and any(fold(peg) in names for peg in pegs)):
        yield PegReading(pegs or PEGS, {fold(peg): peg for peg in pegs or PEGS})
        return
    count = len(pegs or PEGS)
    family = max(FAMILIES, key=lambda f: (_known(names[:2], f), _known(names, f[:count])))
    is_usual = _known(names[:2], family) == len(names[:2]) and _known(names[:1], family[:count])
    if is_usual:
        yield _by_position(family[:count], names, pegs)
    if _known(names, family[:count]) == len(names):
        return
    if not pegs:
        for wider in (f[:size] for size in (4, 5) for f in FAMILIES if len(f) >= size):
            if _known(names, wider) == len(names):
                yield _by_position(wider, names, None)
                return
    if not is_usual or len(names) == count:
        yield _by_position(_by_use(names, str(entries[-1].target), count), names, pegs)


def names_in(entries: list[Entry]) -> list[str]:
    """Return the peg names of a list in the order of their first use."""
    pairs = ((entry.source, entry.target) for entry in dict.fromkeys(entries))
    return list(dict.fromkeys(name for pair in pairs for name in pair if name is not None))


def counted_from_zero(entries: list[Entry], pegs: tuple[str, ...] | None) -> PegReading | None:
    """Return the other reading of numbered pegs, if the list names neither the first nor last."""
    names, count = names_in(entries), len(pegs or PEGS)
    either = _known(names, _FROM_ONE[:count]) == _known(names, _FROM_ZERO[:count]) == len(names) > 0
    is_open = either and not any(peg.isdigit() for peg in pegs or ())
    return _by_position(_FROM_ZERO[:count], names, pegs) if is_open else None


def _known(names: list[str], family: Family) -> int:
    return sum(any(name in peg for peg in family) for name in names)


def _by_use(names: list[str], last_target: str, count: int) -> Family:
    """Order names of no known family: where the list begins, the others, and where it ends."""
    names = names[:count]
    last = last_target if last_target in names[1:] else names[-1]
    unused = [f"spare{n}" for n in range(count)]
    middle = [name for name in names[1:] if name != last] + unused
    order = [names[0], *middle[: count - 2], last if last != names[0] else unused[-1]]
    return tuple((name,) for name in order)


def _by_position(family: Family, names: list[str], pegs: tuple[str, ...] | None) -> PegReading:
    used = [next((name for name in names if name in peg), peg[0]) for peg in family]
    own = tuple(n.upper() if len(n) == 1 or n in ("ii", "iii", "iv") else n for n in used)
    pegs = pegs or (own + PEGS)[: max(len(own), 3)]
    peg_of = {name: peg for spellings, peg in zip(family, pegs, strict=False) for name in spellings}
    note = f"the pegs are {', '.join(own)}, in that order (--pegs)"
    if pegs != own:
        note = f"the list's pegs {', '.join(own)} are {', '.join(pegs)}"
    return PegReading(pegs, peg_of, () if pegs == own == PEGS else (note,))


def disk_readings(entries: list[Entry]) -> Iterator[DiskReading]:
    """Yield the ways to number the list's disks: from 1, from 0, or from the largest."""
    distinct, assumed = dict.fromkeys(entries), tuple[str, ...]()
    named = {entry: entry.disk for entry in distinct if entry.disk is not None}
    loose = {entry: entry.loose for entry in distinct if entry.loose is not None}
    if loose and not named:
        is_disk = len(loose) == len(distinct) and not counts_steps([loose[e] for e in entries[:50]])
        named = loose if is_disk else {}
        assumed = (f"the number beside each move is {'not ' * (not is_disk)}its disk (--columns)",)
    if not named:
        yield DiskReading({}, assumed)
        return
    first, lowest, highest = next(iter(named.values())), min(named.values()), max(named.values())
    if first != 0:
        yield DiskReading(named, assumed)
    if lowest == 0:
        note = "the list counts disks from 0, so its disk 0 is disk 1 here"
        yield DiskReading({entry: disk + 1 for entry, disk in named.items()}, (*assumed, note))
    if lowest < first == highest:
        note = f"the list counts disks from the largest, so its disk {highest} is disk 1 here"
        yield DiskReading({e: highest + 1 - disk for e, disk in named.items()}, (*assumed, note))
