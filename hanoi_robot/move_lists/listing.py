"""Which records of a file are moves, and whether they are one list or parts that may be rivals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.move_lists.grammar import NO_SOURCE, NO_TARGET, Form, Style
from hanoi_robot.move_lists.scanning import Entry, scan
from hanoi_robot.move_lists.tables import Columns
from hanoi_robot.move_lists.templates import REPEATED, counts_steps
from hanoi_robot.move_lists.text import plain, quote, refuse_other_forms

Places = dict[Style, list[int]]  # The indices of the entries of each style.


class Listing(NamedTuple):
    """Moves, and the line of each."""

    entries: list[Entry]
    lines: Sequence[int]


Parts = tuple[list[Listing], set[int]]  # Each could be the list. And the lines that resemble moves.


def list_moves(text: str, pegs: Sequence[str] = (), columns: Columns | None = None) -> Parts:
    """Return the moves of a text, or raise InputError at a line that looks like one and is not."""
    entries, lines = scan(folded := plain(text), pegs, columns)
    places = defaultdict[Style, list[int]](list)
    for index, style in enumerate(map(attrgetter("style"), entries)):
        places[style].append(index)
    parts = _parts(_kinds(entries, places).values())
    if not any(entries[part[0]].style.form <= Form.TEMPLATE for part in parts):
        refuse_other_forms(folded)
    if faults := _faults(entries, places, parts):
        line, problem = lines[min(faults)], faults[min(faults)]
        if not parts and len(faults) > 1 and set(faults.values()) in ({NO_SOURCE}, {NO_TARGET}):
            raise InputError(f"On every line, {problem}. Add the column, or join up each move.")
        said = f"Line {line} looks like a move, but {problem}: {quote(text, line)}."
        raise InputError(f"{said}\nMend the line or delete it.")
    alike = {lines[i] for style, at in places.items() if style.form < Form.PROSE for i in at}
    return [Listing([entries[i] for i in at], [lines[i] for i in at]) for at in parts], alike


def _kinds(entries: list[Entry], places: Places) -> dict[Form, list[list[int]]]:
    """Return where each kind of line that could be a move is, by its form."""
    kinds = defaultdict[Form, list[list[int]]](list)
    pairs = all(style.width == 2 for style in places if style.form is Form.NUMBERS)
    summaries = max([0, *(len(places[s]) for s in places if s[:2] == (Form.SUMMARY, ""))])
    for style in sorted((s for s in places if not s.problem), key=attrgetter("form")):
        form, at = style.form, places[style]
        numbered = any(str(entries[other[0]].source).isdigit() for other in kinds[Form.MOVE])
        if form is Form.NUMBERS and pairs and numbered:  # `1 2` beside `1 -> 3`, and no stacks.
            form = Form.MOVE
        plainer = [each for f in kinds if f < form for each in kinds[f] if len(each) > 1]
        for other in plainer:  # Amid a plainer list, these are its pictures or else its double.
            at = [i for i in at if not other[0] < i < other[-1] or len(other) == len(at)]
        if form is Form.NUMBERS and style.width > 2:  # One on every other line labels a picture.
            counts = Counter(map(entries.__getitem__, at))
            rest = [i for i in at if counts[entries[i]] < max(len(at) / 2, REPEATED)]
            at = rest if len(at) <= 2 * len(rest) + 1 else []  # Or some moves look just like it.
        is_doubtful = plainer and form > Form.TEMPLATE and not _vary([entries[i] for i in at[:50]])
        if form is Form.SUMMARY:  # Such lines are remarks, unless they repeat.
            is_doubtful = is_doubtful or (len(at) < REPEATED if plainer else summaries < 2)
        if at and not is_doubtful:
            kinds[form].append(at)
    return kinds


def _vary(rows: list[Entry]) -> bool:
    """Whether rows vary as moves do, and are not stacks, in which no number comes twice."""
    differ = all(e.loose and len({str(e.loose), e.source, e.target}) == 3 for e in rows)
    varying = {e.target if len(rows) == 2 else e.source for e in rows}
    return len(varying) > 1 and (not differ or counts_steps([e.loose or 0 for e in rows]))


def _parts(kinds: Iterable[list[list[int]]]) -> list[list[int]]:
    """Join the kinds of one form that alternate, and runs of lines that are each worded anew."""
    parts: list[list[int]] = []
    for alike in kinds:
        part, most = list[int](), 0
        for at in sorted(alike):
            is_apart = not part or (at[0] > part[-1] and max(len(at), most) >= REPEATED)
            if is_apart or len(at) == len(part) == most >= REPEATED:  # Or each move is said twice.
                parts.append(part := [])
            most, part[:] = max(len(at), most * bool(part)), sorted(part + at)
    return sorted(parts)


def _faults(entries: list[Entry], places: Places, parts: list[list[int]]) -> dict[int, str]:
    """Return what is wrong with each record that should have been a move."""
    kept = Counter(entries[index].style for part in parts for index in part)
    (usual, most), *_ = [*kept.most_common(1), (Style(Form.NUMBERS), 0)]
    first, last = (parts[0][0], max(part[-1] for part in parts)) if parts else (0, 0)
    own_part = places.get(usual, [])
    words, faults = frozenset[str]().union(*(style.words for style in kept)), dict[int, str]()
    for style, at in places.items():
        form, problem, width, own, _ = style
        is_alike = any(2 * len(own & other.words) > len(own | other.words) for other in kept)
        if form is usual.form is Form.NUMBERS and width != usual.width:
            at = at if len(parts) < 2 else [i for i in at if own_part[0] < i < own_part[-1]]
            problem = problem or f"it has {width} numbers where other lines have {usual.width}"
        elif form is Form.MOVE and most >= REPEATED and not own <= words:
            at = [i for i in at if first < i < last]  # Outside the list, it is a remark.
        elif form is not Form.MOVE and not (usual.form is Form.TEMPLATE and own >= usual.words):
            is_alike |= len(at) == 1 and usual.width > 0 and bool(own & usual.words)
            is_alike |= form is Form.SCRAP and not words
            # After the last move a lone number may be a count, but a lone peg is half a move.
            at = [i for i in at if is_alike and kept and first < i and (i < last or width)]
        faults |= dict.fromkeys(at if problem else (), problem)
    for part in parts:
        if 0 < len(lost := [index for index in part if not entries[index].source]) < len(part):
            faults[lost[0]] = NO_SOURCE
    return faults
